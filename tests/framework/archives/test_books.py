import gzip
import json
import zipfile
from collections import Counter
from itertools import product
from pathlib import Path

import pytest

from plyground import SpecError, play_match, read_games, run_tournament
from plyground.archives import books
from plyground.archives.books import read_book
from plyground.files import textfiles
from plyground.grading.rubric import read_rubric
from plyground.positions.position import Position
from tests.support import run, run_json, write

AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"
LINES = list(product("1234567", repeat=2))
PAWNS = [(f"{a}2{a}4", f"{b}7{b}5") for a, b in product("abcd", "efgh")]


def lines_book(name="book.txt", lines=LINES):
    return write(name, "".join(f"{' '.join(line)}\n" for line in lines))


def taken(name, board, registry, pairs, seed=1, **options):
    book = read_book(name, board, pairs, registry, **options)
    return [book.opening(pair, seed).moves for pair in range(pairs)]


def played(file):
    return sorted((game.round, game.moves[: game.opening_plies]) for game in read_games(file))


@pytest.mark.parametrize(
    ("line", "counters"),
    [
        (f"{AFTER_E4} 3 9", "3 9"),
        (f"{AFTER_E4}  ", "0 1"),
        (f'{AFTER_E4} hmvc 0; fmvn 1; id "a";', "0 1"),
        (f'{AFTER_E4} bm e5 c5; c0 "#1, or; hmvc 9;"; fmvn 20; hmvc 7;', "7 20"),
        (f'{AFTER_E4} c0 "{"long " * 300}";', "0 1"),
        (f'{AFTER_E4} id "a"; hmvc 7', "7 1"),
        (f"{AFTER_E4} 3 9 ; from a game", "3 9"),
        (f'{AFTER_E4} 3 9 c9 "1-0";', "3 9"),
        (f"{AFTER_E4} 3 9 bm e5;", "3 9"),
        (f"{AFTER_E4} bm e5", "0 1"),
        (f'{AFTER_E4} Opening "x";', "0 1"),
    ],
)
def test_a_line_of_epd_sets_up_the_board(line, counters, registry):
    opening = read_book(write("book.epd", line), "chess", 1, registry).opening(0, seed=1)
    assert "e5" not in opening.board
    assert Position.load(*opening).board.view()["fen"] == f"{AFTER_E4} {counters}"


def test_games_with_no_tags_or_results_are_told_apart_by_their_first_moves(registry):
    file = write("a.pgn", "1. e4 e5 2. Nf3 (\n1. d4) Nc6\n1. d4 d5 2. c4\n\n1.c4\n1... e5\n")
    book = read_book(f"{file}:plies=2", "chess", 3, registry)
    assert [book.opening(pair, 1).moves[1] for pair in range(4)] == ["e7e5", "d7d5", "e7e5", "e7e5"]
    assert [book.opening(pair, 1).moves[0] for pair in range(4)] == ["e2e4", "d2d4", "c2c4", "e2e4"]


def test_an_archive_that_only_repeats_itself_is_not_read_to_its_end(registry, monkeypatch):
    monkeypatch.setattr("plyground.archives.books._MOST_REPEATS_IN_A_ROW", 3)
    moves = ["e4", "e4", "e4", "d4", "e4", "d4", "e4", "c4"]
    file = write("a.pgn", "".join(f"1. {move} *\n" for move in moves))
    book = read_book(file, "chess", 1, registry)
    assert [book.opening(pair, 1).moves for pair in range(3)] == [("e2e4",), ("d2d4",), ("e2e4",)]


def test_a_book_may_come_on_standard_input():
    match = run_json("play", "random", "random", "--openings", "-:order=random", input="5 1\n")
    assert match["games"][0]["moves"][:2] == ["5", "1"]


def test_a_move_after_epds_four_fields_is_not_taken_for_an_operation(registry):
    with pytest.raises(SpecError, match="moves follow the fen"):
        read_book(write("book.epd", f"{AFTER_E4} c5; a remark"), "chess", 1, registry)


def test_epd_on_a_board_with_no_fen_names_the_boards_that_have_one(registry):
    with pytest.raises(SpecError, match=r"line 1: tictactoe cannot be set up.*chess"):
        read_book(write("book.epd", AFTER_E4), "tictactoe", 1, registry)


def test_a_book_in_order_starts_over_and_plies_cut_its_lines(registry):
    assert taken(lines_book(), "connect4", registry, 98) == LINES * 2
    assert taken("book.txt:plies=1,order=sequential", "connect4", registry, 2) == [("1",)] * 2


def test_a_shuffled_book_repeats_nothing_until_it_is_used_up(registry):
    name = f"{lines_book()}:order=random"
    twice = taken(name, "connect4", registry, 98)
    assert sorted(twice[:49]) == sorted(twice[49:]) == LINES != twice[:49]
    assert taken(name, "connect4", registry, 5) == twice[:5]
    assert taken(name, "connect4", registry, 5, seed=2) != twice[:5]


def test_every_order_is_as_likely(registry):
    book = read_book(f"{lines_book(lines='123')}:order=random", "connect4", 3, registry)
    orders = Counter(tuple(book.opening(n, seed) for n in range(3)) for seed in range(600))
    chi_squared = sum((times - 100) ** 2 / 100 for times in orders.values())
    assert len(orders) == 6
    assert chi_squared < 20.5  # one chance in 1,000, with five degrees of freedom


def test_a_book_is_shuffled_alike_however_it_was_saved(registry, monkeypatch):
    text = Path(lines_book()).read_text()
    expected = taken("book.txt:order=random", "connect4", registry, 49)
    untidy = "# Peña's\n" + text.replace("\n", "\n\n,,\n", 9).strip()
    for name, encoding, newline in [
        ("a.txt", "utf-8-sig", "\r\n"),
        ("b.txt", "utf-16", "\r"),
        ("c.txt", "latin-1", "\n"),
    ]:
        Path(name).write_text(untidy, encoding, newline=newline)
    Path("book.gz").write_bytes(gzip.compress(Path("b.txt").read_bytes()))
    with zipfile.ZipFile("book.zip", "w") as packed:
        packed.write("a.txt")
    monkeypatch.setattr(textfiles, "_BLOCK_SIZE", 50)
    for name in ("a.txt", "b.txt", "c.txt", "book.gz", "book.zip"):
        assert taken(f"{name}:order=random", "connect4", registry, 49) == expected


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.pgn", '[Event "?"]\n[Result "*"]\n\n1. {} {{a 1-0\ngame}} {}\n2. Nf3 *\n\n'),
        ("a.pgn", '[Event "?"]\n1. {} {} 2. Nf3\n'),
        ("a.pgn", "1. {} {} 2. Nf3 1/2-1/2\n"),
        ("a.pgn", "1. {} {} 2. Nf3 * "),
        ("a.jsonl", '{{"board": "chess", "players": ["a", "b"], "moves": ["{}", "{}"]}}\n'),
    ],
)
def test_a_shuffled_archive_gives_each_opening_once(name, form, registry, caplog):
    write(name, "".join(form.format(*moves) for moves in PAWNS * 2))
    found = taken(f"{name}:plies=2,order=random", "chess", registry, 16)
    assert sorted(found) == PAWNS != found
    assert not caplog.text
    Path(name).write_text(Path(name).read_text().replace("\n", " \n").strip())
    assert taken(f"{name}:plies=2,order=random", "chess", registry, 16) == found


def test_a_bad_line_near_the_start_refuses_the_book_before_play(registry):
    file = lines_book(lines=[*LINES, "49"])
    with pytest.raises(SpecError, match="line 50: move 2"):
        read_book(f"{file}:order=random", "connect4", 1, registry)


@pytest.mark.parametrize("order", ["sequential", "random"])
def test_a_later_bad_line_is_named_and_skipped(order, registry, monkeypatch, caplog):
    monkeypatch.setattr(books, "CHECKED_BEFORE_PLAY", 2)
    name = f"{lines_book(lines=['1', '2', '', '# é', '3', '9', '4'])}:order={order}"
    match = play_match("random", "random", board="connect4", games=10, openings=name, seed=1)
    assert sorted(game.moves[0] for game in match.games[:8]) == list("11223344")
    assert not any(game.forfeit for game in match.games)
    [warning] = caplog.messages
    assert "line 6: move 1 ('9')" in warning
    with pytest.raises(SpecError, match="line 6"):
        taken(name, "connect4", registry, 5, strict=True)


def test_a_bad_game_of_a_shuffled_archive_is_named_by_its_line(registry, caplog):
    write("a.pgn", '[Event "A"]\n1. e4 *\n\n[Event "B"]\n1. d4 *\n\n[Event "C"]\n1. c4 ) *\n')
    assert set(taken("a.pgn:order=random", "chess", registry, 3)) == {("e2e4",), ("d2d4",)}
    assert "a.pgn, line 7: line 8 has a stray )" in caplog.text


def test_a_book_that_turns_to_rubbish_stops_the_run(registry, monkeypatch):
    monkeypatch.setattr(books, "CHECKED_BEFORE_PLAY", 1)
    monkeypatch.setattr(books, "_MOST_FLAWS_IN_A_ROW", 3)
    with pytest.raises(SpecError, match="line 4"):
        taken(lines_book(lines="19999"), "connect4", registry, 2)


@pytest.mark.parametrize("later", ["Z0 4. O-O 1-0", "-- *", "( a6", "a6 ) *", "a6 0-1", "Ke9 *"])
def test_what_follows_the_plies_that_are_taken_may_be_wrong(later, registry):
    write("a.pgn", f'[Result "1-0"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 {later}')
    assert taken("a.pgn:plies=4", "chess", registry, 1) == [("e2e4", "e7e5", "g1f3", "b8c6")]


@pytest.mark.parametrize("text", ["1. e4 -- 2. d4 *", "1. e4 ) e5 *", "[FEN 'x']\n1. e4 e5 *"])
def test_the_plies_that_are_taken_may_not(text, registry):
    with pytest.raises(SpecError, match="none of the games"):
        read_book(write("a.pgn", text) + ":plies=2", "chess", 1, registry)


@pytest.mark.parametrize(
    ("options", "cause"), [("plys=2", "no option 'plys'"), ("order=any", "sequential or random")]
)
def test_a_misspelt_option_is_named(options, cause, registry):
    with pytest.raises(SpecError, match=cause):
        read_book(f"{write('o.pdn', '1. 11-15 *')}:{options}", "checkers", 1, registry)


def test_a_line_and_the_board_may_not_both_set_up_the_start(registry):
    file = write("book.txt", "W:W22:B9\n")
    assert read_book(file, "checkers", 1, registry).opening(0, 1).board == "checkers:fen=W:W22:B9"
    with pytest.raises(SpecError, match=r"line 1: .*both give the start"):
        read_book(file, "checkers:fen=B:W22:B11", 1, registry)


def test_a_rubrics_book_is_shuffled_by_its_seed(registry):
    text = f'board = "connect4"\nseed = 5\nopenings = "{lines_book()}:order=random"\n'
    text += '[[level]]\nopponent = "random"\nscore = 0.5\npoints = 1\n'
    rubric = read_rubric(Path(write("rubric.toml", text)), registry)
    start = Position.load("connect4")
    found = [rubric.openings.of_game(2 * n, start, rubric.seed, registry).moves for n in range(5)]
    assert found == taken("book.txt:order=random", "connect4", registry, 5, seed=5) != LINES[:5]


def test_a_tournament_goes_on_while_the_openings_that_it_played_are_unchanged(monkeypatch):
    def first(turn):
        return turn.board.legal_moves()[0]

    def last(turn):
        return turn.board.legal_moves()[-1]

    def go_on(games):
        flags = {"board": "connect4", "openings": "book.txt", "opening_plies": 1, "max_plies": 4}
        return run_tournament([first, last], games=games, out="t.db", update=True, **flags).played

    monkeypatch.setattr(books, "CHECKED_BEFORE_PLAY", 1)
    lines_book(lines="123")
    assert go_on(4) == 4
    lines_book(lines="1267")
    assert go_on(6) == 2
    assert [moves[0] for _, moves in played("t.db")] == list("112266")
    for lines in ("127", ["1", "2", "66"], "12"):
        lines_book(lines=lines)
        with pytest.raises(SpecError, match="`openings` has changed"):
            go_on(8)


@pytest.mark.slow
def test_a_shuffled_book_gives_the_same_games_on_any_workers_and_in_steps():
    book = ("--board", "connect4", "--openings", f"{lines_book()}:order=random")
    command = ("tournament", "random", "sensible", "mcts:simulations=2", *book)
    run(*command, "--games", 3, "--workers", 1, "--out", "steps.db")
    seed = run_json(*command, "--games", 40, "--workers", 2, "--out", "steps.db", "--update")[
        "seed"
    ]
    run(*command, "--games", 40, "--workers", 3, "--out", "once.db", "--seed", seed)
    assert played("steps.db") == played("once.db")
    by_round = dict(played("once.db"))
    assert len(set(played("once.db"))) == len(set(by_round.values())) == 20
    match = json.loads(run("play", "random", "random", *book, "--seed", seed, "--json").stdout)
    assert tuple(match["games"][0]["moves"][:2]) == by_round[1]


def archive_of(board, *moves):
    return write("a.jsonl", json.dumps({"board": board, "players": ["a", "b"], "moves": moves}))


def test_an_archive_of_another_size_of_board_is_refused(registry):
    book = archive_of("hex:size=5,swap=false", "c1", "e5")
    with pytest.raises(SpecError, match=r"games of hex:size=5,swap=false, not of hex:size=11"):
        play_match("random", "random", board="hex:size=11", openings=book)
    assert taken(book, "hex:size=5", registry, 1) == [("c1", "e5")]


@pytest.mark.parametrize(("theirs", "ours"), [("true", "false"), ("false", "true")])
def test_the_match_and_not_the_archive_says_whether_draws_are_claimed(theirs, ours, registry):
    book = archive_of(f"checkers:play_on={theirs}", "11-15")
    start = Position.load(f"checkers:play_on={ours}")
    assert read_book(book, start.spec, 1, registry).opening(0, 1) == (start.spec, ("11-15",))
