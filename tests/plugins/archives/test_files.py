"""PGN and PDN files, in and out. python-chess and pydraughts give the independent answers."""

import io
import json
import re
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from plyground import (
    Choice,
    Game,
    Position,
    Registry,
    SpecError,
    play_match,
    read_games,
    run_tournament,
)
from plyground.archives.books import read_book
from plyground.archives.reading import export
from plyground.text import one_line
from tests.support import library, public_data, run, run_json, write

MATE = '[White "René"]\n[Black "Bo"]\n[ECO "A00"]\n\n1. f3 e5 2. g4 {é} Qh4# 0-1'
ENDING = "4k3/8/8/8/8/8/p3P3/4K3 b - - 0 40"


def games_in(text, name="in.pdn"):
    return list(read_games(write(name, text)))


def exported(games, name):
    export(enumerate(games, 1), Path(name), Registry.load())
    return Path(name).read_text("utf-8")


def random_games(board, games):
    match = play_match("random", "random", board=board, games=games, seed=1, max_plies=120)
    return list(match.games)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
def test_encodings_and_line_endings(encoding, newline):
    Path("IN.PGN").write_text(f"{MATE}\n{MATE}", encoding, newline=newline)
    games = [(g.players, g.moves[-1], g.winner, g.reason) for g in read_games("IN.PGN")]
    assert games == [(("René", "Bo"), "d8h4", 1, "checkmate")] * 2


def test_real_games_are_read_but_for_the_one_with_a_bad_move(caplog):
    folder = public_data("checkers")
    assert len(list(read_games(folder / "OCA_2.0_excerpt.pdn"))) == 43
    games = {game.tags["Event"]: game for game in read_games(folder / "tinsley.pdn")}
    assert "line 5572 (game 541): move 123 ('32-28')" in caplog.messages[0]
    assert caplog.messages[1].endswith("and read 723")
    on_time = games["London 1992, game 18"]  # its last move has prose stuck to it
    assert on_time.moves[-1] == "26-22"
    assert on_time.result() == "MF Tinsley wins."


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ('[White "W"] [Black "B"] 1. 11-15 1-0', "B wins."),
        ('[Result "0-2"] [GameType "21"] 1. 11-15 *', "White wins."),
        ("1. 11-15 ½-½", "It is a draw."),
        ("1. 11-15 0-0", "The game is not over."),
        ('[FEN "B:W15:B11."] 1. 11x18 0-1', "Black wins (opponent cannot move)."),
    ],
)
def test_blacks_score_comes_first_and_the_rules_have_the_last_word(text, result, caplog):
    assert [game.result() for game in games_in(text)] == [result]
    assert ("not what the rules give" in caplog.text) == ("cannot move" in result)


def test_people_may_play_on_past_a_draw():
    shuffle = "Nf3 Nf6 Ng1 Ng8 " * 2
    games = games_in(f"{shuffle} 1/2-1/2 {shuffle} e4 1/2-1/2 {shuffle} 1-0", "in.pgn")
    assert [("play_on=true" in game.board, game.result()) for game in games] == [
        (False, "It is a draw (repetition)."),
        (True, "It is a draw."),
        (True, "White wins."),
    ]


def test_a_later_move_settles_a_short_capture_and_nothing_else_does(caplog):
    start = '[FEN "B:W6,7,14,15:B2"] 1. 2x18'
    games = games_in(f"{start} 7-3 * {start} 6-1 * {start} *")
    assert [game.moves[0] for game in games] == ["2x9x18", "2x11x18"]
    assert "(game 3): move 1 ('2x18'): that could be" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.pdn", '[GameType "23"] 1. 11-15', "is pool checkers"),
        ("a.pdn", '[GameType "21,W,8,8,A0,0"] 1. 11-15', "its own layout"),
        ("a.pdn", "1. 32-28 19-23", "international"),
        ("a.pdn", '[FEN "W:W46:B5"] * [FEN "W:W22:B9"] *', "(game 2): it seems to be internat"),
        ("a.pdn", "1. c3-d4 d6-e5", "Russian"),
        ("a.pdn", "1. 21-17 12-15", "Italian"),
        ("a.pdn", "1. 11-15 23-49", "move 2 ('23-49')"),
        ("a.pdn", '[Result "1-0"] 1. 11-15 0-1', "Result tag is 1-0, but it ends in 0-1"),
        ("a.pdn", '1. 11-15 /FEN "W:W22:B9"/ 22-18', "part-way"),
        ("a.pgn", '[Variant "Atomic"] 1. e4', "a game of Atomic"),
        ("a.pgn", "1. e4 -- 2. d4", "null move"),
        ("a.pgn", '[FEN "8/8 w"] *', "fen cannot be read"),
    ],
)
def test_what_cannot_be_read_is_named_and_never_misread(name, text, cause, caplog):
    with pytest.raises(SpecError, match="none of the games"):
        games_in(text, name)
    assert cause in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("a.pgn", "", "has no games"), ("a.pgn", "PK\0", "not text"), ("a.sgf", "", r"\.pgn")],
)
def test_a_file_that_is_no_archive_is_refused(name, text, cause):
    with pytest.raises(SpecError, match=cause):
        games_in(text, name)


def test_python_chess_reads_what_is_written():
    pgn = library("chess.pgn")
    games = random_games("chess", 3) + random_games(f"chess:fen={ENDING}", 2)
    text = exported(games, "out.pgn")
    assert "\n40... " in text
    assert max(map(len, text.splitlines())) < 80
    stream = io.StringIO(text)
    for game, again in zip(games, read_games("out.pgn"), strict=True):
        theirs = pgn.read_game(stream)
        assert tuple(move.uci() for move in theirs.mainline_moves()) == game.moves
        assert theirs.headers["Result"] == {0: "1-0", 1: "0-1", None: "1/2-1/2"}[game.winner]
        assert again.board == game.board
        assert again.moves == game.moves
        assert again.reason == game.reason


def test_pydraughts_reads_what_is_written():
    draughts, pdn = library("draughts"), library("draughts.PDN")
    games = random_games("checkers", 2) + random_games("checkers:fen=W:W22 K30:B9 10", 1)
    read = pdn.PDNReader(pdn_text=exported(games, "out.pdn")).games
    for game, theirs in zip(games, read, strict=True):
        assert theirs.variant == "english"
        assert theirs.moves == [re.sub("x.*x", "x", move) for move in game.moves]
        assert theirs.game_ending == "*"
        assert theirs.tags["Result"] == {0: "1-0", 1: "0-1", None: "1/2-1/2"}[game.winner]
    assert [(g.moves, g.winner) for g in read_games("out.pdn")] == [
        (g.moves, g.winner) for g in games
    ]
    board = draughts.Board("english")
    for move in read[0].moves:
        board.push(draughts.Move(board, pdn_move=move))
    assert board.winner() == (draughts.BLACK, draughts.WHITE)[games[0].winner]


def test_pdn_gives_a_captures_path_only_if_its_ends_are_not_enough():
    games = games_in('[FEN "B:W6,7,14,15:B2"] 2x9x18 * [FEN "B:W6,14,32:B2"] 2x9x18 *')
    both_lose = replace(games[0], finished=True, forfeit="crash")
    text = exported([*games, both_lose], "out.pdn")
    assert re.findall(r"1\.\.\. (.*)", text) == ["2x9x18 *", "2x18 *", "2x9x18 *"]
    assert '[Result "0-0"]' in text


@pytest.mark.parametrize(
    ("info", "seconds", "comment"),
    [
        ({"score": 0.077, "centipawns": 31, "depth": 12}, 0.045, "+0.31/12 0.045s"),
        ({"score": -0.762, "depth": 3}, 61.5, "-4.00/3 61.500s"),
        ({"score": -0.0001, "simulations": 9}, None, "0.00"),
        ({"score": 1.0, "value": "win", "plies": 5, "depth": 9}, 0.0, "+M5/9 0.000s"),
        ({"score": -1.0, "value": "loss", "plies": 4}, None, "-M4"),
        ({"score": "} 1-0", "depth": 2}, 1.0, "1.000s"),
        ({"score": 0.0, "centipawns": 10**400, "depth": "}"}, None, "0.00"),
        (None, None, ""),
    ],
)
def test_a_moves_comment_is_as_fastchess_writes_it(info, seconds, comment):
    [game] = games_in("1. e4 e5 2. Nf3 *", "in.pgn")
    game = replace(game, opening_plies=1, infos=(None, info, None), times=(None, seconds, None))
    theirs = library("chess.pgn").read_game(io.StringIO(exported([game], "out.pgn")))
    assert ["".join(node.comments) for node in theirs.mainline()] == ["book", comment, ""]


def test_a_stored_game_is_written_with_all_that_is_known_of_it():
    def hopeful(turn):
        return Choice(turn.board.legal_moves()[0], {"score": 0.95})

    def hopeless(turn):
        return Choice(turn.board.legal_moves()[0], {"score": -0.95})

    days = {date.today()}
    flags = {"clock": "40/60+0.5", "adjudicate": "resign=0.9/1", "opening_plies": 0}
    run_tournament([hopeful, hopeless], board="chess", games=3, out="t.db", **flags)
    days.add(date.today())
    exported(read_games("t.db"), "out.jsonl")
    assert exported(read_games("out.jsonl"), "out.pgn") == exported(read_games("t.db"), "t.pgn")
    games = list(read_games("out.pgn"))
    assert [game.tags["Round"] for game in games] == ["1", "1", "2"]
    for game in games:
        assert (game.name(game.winner), game.reason) == ("hopeful", "adjudication")
        assert game.tags["Date"] in {f"{day:%Y.%m.%d}" for day in days}
        assert game.tags["TimeControl"] == "40/60+0.5"
        assert game.tags["Termination"] == "adjudication"
        assert game.tags["PlyCount"] == str(len(game.moves))


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ('[Black "Ada"]\n[Result "40-24"]\n\n1. F5 D6\n2. C3 D3\n40-24', "Ada wins."),
        ('[Result "0-64"]\n1. c4 c5', "White wins."),
        ("1. d3 c5 2. f6 32-32", "It is a draw."),
        ('[Variant "Reversi"] 1. c4 1-0', "Black wins."),
        ("1. e6 f4 *", "The game is not over."),
    ],
)
def test_a_pgn_file_may_hold_othello(text, result):
    [game] = games_in(text, "in.pgn")
    assert (game.board, game.result()) == ("othello", result)
    assert openings("in.pgn", "othello", games=1) == [("othello", game.moves)]


def test_a_start_that_othello_shares_is_chess():
    assert [game.board for game in games_in("1. c4 c5 * 1. d3 *", "in.pgn")] == ["chess"] * 2


@pytest.mark.parametrize(
    ("text", "fen"),
    [
        ('[FEN "W:W22,K30:B9:H0:F1"] *', "W:W22,K30:B9"),
        ('[FEN "W:W22:B9:H12."] *', "W:W22:B9"),
        ('[FEN "?:W22:B9"] *', "B:W22:B9"),
        ('[FEN "?:W22:B9"] 1. 9-13 *', "B:W22:B9"),
        ('[FEN "?:W22:B9"] 1. 22-18 *', "W:W22:B9"),
    ],
)
def test_a_checkers_fen_may_have_counters_or_no_mover(text, fen):
    [game] = games_in(text)
    assert Position.load(game.board).board.view()["fen"] == fen


def test_resignations_forfeits_and_awkward_names_come_back():
    game = Game("chess", "e4", seed=1)
    unfinished = replace(game.record(), players=('A "B" \\', "}\n[C"))
    game.apply(Choice(None))
    late = replace(game.record(), reason="forfeit", forfeit="timeout")
    games = [unfinished, game.record(), late, replace(late, winner=None)]
    text = exported(games, "out.pgn")
    assert '[Termination "time forfeit"]' in text
    assert "1. e4 {book, White wins: Black resigns.} 1-0" in text
    again = list(read_games("out.pgn"))
    assert [each.result() for each in again] == [each.result() for each in games]
    assert again[0].players == ('A "B" \\', "} [C")


def test_export_says_what_it_left_out_and_writes_no_empty_file(caplog):
    games = random_games("tictactoe", 2) + random_games("checkers", 1)
    assert exported(games, "out.pdn").count("[Event") == 1
    assert "left out 2 games of tictactoe" in caplog.text
    with pytest.raises(SpecError, match="nothing was written"):
        exported(games, "out.pgn")
    assert not Path("out.pgn").exists()


def test_the_commands_list_replay_and_convert():
    file = write("in.pgn", f'[White "\x1b[2J"]\n1. e4 *\n\n1. e5 *\n{MATE}')
    listed = run("games", "--file", file)
    assert "    3  René against Bo, chess, 2 moves. Bo wins (checkmate)." in listed.stdout
    assert "in.pgn, line 4 (game 2)" in listed.stderr
    assert "\x1b" not in listed.text
    assert "plays Qh4#" in run("replay", "--file", file).stdout
    run("games", "--file", file, "--player", "Bo", "--export", "bo.jsonl")
    assert json.loads(Path("bo.jsonl").read_text()) == run_json("replay", 3, "--file", file)
    assert "another name" in run("games", "--file", file, "--export", file, code=2).stderr
    assert '[ECO "A00"]' in exported(read_games(file), "out.pgn")


def test_a_winner_that_is_no_side_makes_a_bad_game(caplog):
    plugin = """
        from plyground import GameRecord, hookimpl

        class Winners:
            def read(self, lines):
                game = {"board": "tictactoe", "players": "XO", "seed": 0, "moves": ("5",)}
                for number, line in enumerate(lines, 1):
                    yield number, GameRecord(**game, winner=int(line))

        @hookimpl
        def register_formats(register):
            register("won", lambda registry: Winners())
    """
    registry = Registry.load([write("winners.py", plugin)])
    games = read_games(write("a.won", "1\n2\n0\n"), registry=registry)
    assert [game.winner for game in games] == [1, 0]
    assert "a.won, line 2 (game 2): its format gave the winner 2" in caplog.text


def test_a_plugin_adds_a_format():
    plugin = """
        from plyground import GameRecord, hookimpl

        class Digits:
            def read(self, lines):
                for number, line in enumerate(lines, 1):
                    moves = tuple(line.split())
                    yield number, GameRecord(board="tictactoe", players="XO", seed=0, moves=moves)

            def write(self, game):
                return "".join(game.moves)

        @hookimpl
        def register_formats(register):
            register("ttt", lambda registry: Digits())
    """
    registry = Registry.load([write("digits.py", plugin)])
    [game] = read_games(write("a.ttt", "1 4 2 5 3"), registry=registry)
    assert game.result() == "X wins (made a line)."
    export([(1, game)], Path("b.ttt"), registry)
    assert Path("b.ttt").read_text() == "14253"
    opening = read_book("a.ttt:plies=2,order=random", "tictactoe", 1, registry).opening(0, seed=1)
    assert opening.moves == ("1", "4")


def openings(file, board="checkers", games=6):
    match = play_match(
        "random", "random", board=board, games=games, openings=file, max_plies=4, seed=1
    )
    return [(game.board, game.moves[: game.opening_plies]) for game in match.games[::2]]


def test_openings_are_games_cut_short_or_set_ups(caplog):
    book = "1. 11-15 23-19 * 1. 11-15 22-18 * 1. 11-20 * 1. 9-13 *"
    write("book.pdn", f'{book} [FEN "B:W15:B11"] 11x18 * [FEN "W:W22:B9."] *')
    usual = "checkers:fen=B:W21-32:B1-12"
    assert openings("book.pdn", games=2) == [(usual, ("11-15", "23-19"))]
    assert not caplog.text  # the rest was never read
    assert openings("book.pdn:plies=1") == [
        (usual, ("11-15",)),
        (usual, ("9-13",)),
        ("checkers:fen=W:W22:B9", ()),
    ]
    assert "(game 3): move 1" in caplog.text
    assert "(game 5): the game is over" in caplog.text


@pytest.mark.parametrize(
    ("file", "board", "cause"),
    [
        ("book.pdn", "chess", "has games of checkers, not of chess"),
        ("book.pdn", "checkers:fen=B:W22:B11", "both give the start"),
        ("book.pdn:plies=few", "checkers", "whole number"),
        ("missing.pdn", "checkers", "cannot read"),
    ],
)
def test_openings_that_cannot_be_used_are_refused(file, board, cause):
    write("book.pdn", "1. 11-15 *")
    with pytest.raises(SpecError, match=cause):
        openings(file, board)


def test_a_set_up_that_no_game_reaches_is_read_but_opens_no_new_game(caplog):
    write("old.pgn", '[FEN "4k3/8/8/8/8/8/8/5KR1 w G - 0 1"] 1. Rg2 *')
    assert [game.moves for game in read_games("old.pgn")] == [("g1g2",)]
    with pytest.raises(SpecError, match="none of the games"):
        openings("old.pgn", "chess")
    assert "castl" in caplog.text


def test_a_strict_reader_of_openings_skips_none(registry):
    write("book.pdn", "1. 11-15 * 1. 11-20 *")
    with pytest.raises(SpecError, match=r"\(game 2\): move 1"):
        read_book("book.pdn", "checkers", None, registry, strict=True)


def test_a_whole_game_is_no_opening_unless_it_is_cut_short():
    game = max(random_games("checkers", 3), key=lambda game: len(game.moves))
    exported([replace(game, moves=game.moves[:41], reason="resignation")], "book.pdn")
    with pytest.raises(SpecError, match=r"whole game of 41 plies.*book.pdn:plies=8"):
        openings("book.pdn")
    assert openings("book.pdn:plies=3", games=2) == [(game.board, game.moves[:3])]


def test_a_repeated_game_from_a_set_up_is_no_new_evidence():
    def first(turn):
        return turn.board.legal_moves()[0]

    def last(turn):
        return turn.board.legal_moves()[-1]

    book = write("book.pdn", '[FEN "B:W22,30:B1,9"] * [FEN "W:W24,31:B2,10"] *')
    flags = {"board": "checkers", "openings": book, "games": 8, "max_plies": 10, "seed": 1}
    [score] = run_tournament([first, last], **flags).rows[0].against.values()
    assert score.counted == 4
    match = play_match(first, last, **flags)
    assert match.score.counted == 4
    assert match.to_json()["games"][2]["board"] == "checkers:fen=W:W24%2C31:B2%2C10"


@pytest.mark.parametrize(("board", "name"), [("chess", "out.pgn"), ("checkers", "out.pdn")])
def test_the_endings_and_names_of_people_are_read_back(board, name):
    [game] = random_games(board, 1)
    people = "山田\u3000太郎", "A\u00a0B\u200c\u200dC"
    begun = replace(game, players=people, people=frozenset({0, 1}), moves=game.moves[:4])
    agreed = replace(begun, winner=None, reason="agreement")
    late = replace(begun, winner=1, reason="forfeit", forfeit="timeout")
    assert late.result(("Ada", "Bo")) == "Bo wins: Ada ran out of time."
    text = " ".join(exported([agreed, late], name).split())
    assert "It is a draw (agreement)." in text
    assert '[Termination "time forfeit"]' in text
    assert "ran out of time." in text
    for ours, read in zip([agreed, late], read_games(name), strict=True):
        assert (read.winner, read.reason, read.forfeit) == (ours.winner, ours.reason, ours.forfeit)
        assert read.finished
        assert one_line(read.name(0)) == people[0]
        assert one_line(read.name(1)) == people[1]
