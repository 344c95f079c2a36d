import pytest

from plyground import IllegalMoveError, Position, Registry, SpecError, load_board, play_match
from plyground.testing import check_board
from tests.samples.reference import perft
from tests.support import write


def test_perft_matches_oeis_a124004():
    counts = [perft(load_board("othello"), depth) for depth in range(1, 9)]
    assert counts == [4, 12, 56, 244, 1396, 8200, 55092, 390216]


def test_the_shortest_game_wipes_white_out():
    board = Position.load("othello", "e6 f4 e3 f6 g5 d6 e7 f5 c5").board
    assert board.outcome().winner == 0
    assert board.view()["black"] == 13
    assert board.view()["white"] == 0


def test_a_side_with_nothing_to_flip_must_pass_and_nothing_wraps_round_an_edge():
    board = load_board(f"othello:fen=------OX-O{'-' * 54} O")
    assert board.legal_moves() == ["pass"]
    assert board.parse_move("PA") == "pass"
    assert board.play("pass").legal_moves() == ["f1"]
    assert board.play("pass").play("f1").outcome().winner == 0


@pytest.mark.parametrize(
    ("text", "told"),
    [("pass", "only when"), ("d4", "taken"), ("a1", "flip no disc"), ("i9", "top left")],
)
def test_a_bad_move_is_explained(text, told):
    with pytest.raises(IllegalMoveError, match=f"{told}.*d3, c4, f5, e6"):
        load_board("othello").parse_move(text)


def test_a_view_gives_the_fen_that_sets_it_up():
    board = Position.load("othello", "F5 6d c3").board
    assert load_board(f"othello:fen={board.view()['fen']}") == board
    with pytest.raises(SpecError, match="64 squares"):
        load_board("othello:fen=XO X")


def test_the_evaluation_beats_chance():
    assert play_match("minimax:depth=2", "random", board="othello", games=4, seed=1).score.wins == 4


def test_a_plugin_that_has_the_name_keeps_it():
    plugin = write(
        "mine.py",
        """
        import plyground

        @plyground.hookimpl
        def register_boards(register):
            register("othello", lambda: plyground.load_board("tictactoe"))
        """,
    )
    registry = Registry.load([plugin])
    assert len(load_board("othello", registry=registry).legal_moves()) == 9
    assert [entry.name for entry in registry.boards].count("othello") == 1


def test_contract():
    check_board("othello", games=2)
