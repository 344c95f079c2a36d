"""Other judges than our own search, and reviews as files that other programs read."""

import io
from pathlib import Path

import pytest

from plyground import Choice, Position, SpecError, play_game, read_games, review_game
from tests.framework.reviews.test_review import OPERA_GAME
from tests.support import library, run, run_json, tool, write

pytestmark = pytest.mark.slow

SCHOLARS_MATE = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7#"


@pytest.fixture
def stockfish():
    return f"uci:nodes=100000,run={tool('stockfish')}"


def test_stockfish_judges_the_opera_game(stockfish):
    write("opera.pgn", f"{OPERA_GAME} 1-0")
    arguments = "replay", "--file", "opera.pgn", "--engine", stockfish
    review = run_json(*arguments)["review"]
    errors = {each["name"] for each in review if each["verdict"]}
    assert errors & {"b5", "cxb5"}
    assert not any(each["verdict"] for each in review[::2])
    assert (review[-3]["name"], review[-3]["value"], review[-3]["plies"]) == ("Qb8+", "win", 3)


def test_a_judge_with_a_fixed_effort_is_not_cut_short(stockfish):
    game = Position.load("chess", "1. e4 e5 2. Nf3")
    hurried, patient = (review_game(game, engine=stockfish, seconds=s) for s in (0.001, 30))
    assert hurried == patient


@pytest.mark.parametrize("engine", [None, "stockfish"])
@pytest.mark.parametrize(
    ("fen", "move"), [("6k1/R7/8/7p/8/8/8/1R2K3 b", "h4"), ("7k/8/8/8/8/8/R7/1R2K3 w", "Rb6")]
)
def test_a_move_that_changes_no_result_is_not_marked(fen, move, engine, request):
    engine = engine and request.getfixturevalue(engine)
    (reviewed,) = review_game(Position.load(f"chess:fen={fen}", move), engine=engine)
    assert (reviewed.judged, reviewed.mark, reviewed.comment) == (True, "", "")


def test_a_judges_line_stops_before_an_illegal_move():
    def judge(turn):
        move = turn.board.legal_moves()[-1]
        return Choice(move, {"score": 0.5, "line": [move, move, "1"]})

    (reviewed,) = review_game(Position.load("tictactoe", "5"), engine=judge)
    assert reviewed.line == ("5", "9")


def test_a_program_must_be_named_with_its_protocol():
    with pytest.raises(SpecError, match="as in uci:run=/"):
        review_game(Position.load("chess", "e4"), engine=tool("stockfish"))


def test_a_player_that_gives_no_score_cannot_judge():
    with pytest.raises(SpecError, match="random did not give a move with a score"):
        review_game(Position.load("tictactoe", "5"), engine="random")


def test_python_chess_reads_the_marks_scores_and_variations():
    library("chess")
    import chess.pgn

    write("short.pgn", f'[White "Ada"]\n\n{SCHOLARS_MATE} 1-0')
    shown = run("replay", "--file", "short.pgn", "--review", "--export", "notes.pgn").stdout
    assert "The chances fell from" in shown
    assert "Then:   Qxf7#" in shown

    game = chess.pgn.read_game(io.StringIO(Path("notes.pgn").read_text()))
    assert not game.errors
    assert game.headers["White"] == "Ada"
    *_, before, blunder, mate = game.mainline()
    assert blunder.nags == {chess.pgn.NAG_BLUNDER}
    assert blunder.eval().white().mate() == 1
    assert abs(before.eval().white().score()) < 150
    assert before.variations[1].san() in ("g6", "Qe7", "Qf6")
    assert mate.board().is_checkmate()
    assert [each.moves for each in read_games("notes.pgn")] == [
        Position.load("chess", SCHOLARS_MATE).moves
    ]


def test_pydraughts_reads_an_annotated_game_of_checkers():
    pdn = library("draughts.PDN")
    moves = play_game("random", "random", board="checkers", seed=1, max_plies=14).moves
    write("game.pdn", f"{' '.join(moves)} *")
    run("replay", "--file", "game.pdn", "--export", "notes.pdn", "--seconds", "0.02")
    text = Path("notes.pdn").read_text()
    assert "??" in text.partition("\n\n")[2]
    assert "was better" in " ".join(text.split())
    assert tuple(pdn.PDNReader(pdn_text=text).games[0].moves) == moves
    assert [each.moves for each in read_games("notes.pdn")] == [moves]


def test_an_export_that_cannot_be_made_is_refused_before_the_review():
    write("short.pgn", f"{SCHOLARS_MATE} 1-0")
    write("mine.pgn", "my own notes")
    run("play", "random", "random")
    for arguments, message in [
        ("--file short.pgn --export notes.pdn", "end its name with .pgn"),
        ("--file short.pgn --export mine.pgn", "--force"),
        ("--file short.pgn --export short.pgn --force", "short.pgn"),
        ("--export notes.pgn", "no format holds a review of tictactoe; use --json"),
    ]:
        done = run("replay", *arguments.split(), code=2)
        assert message in " ".join(done.stderr.split())
        assert done.stdout == ""
    assert Path("mine.pgn").read_text() == "my own notes"
