import random

import pytest

from plyground import IllegalMoveError, Position, Registry, SpecError, load_board, solve
from plyground.testing import check_board
from plyground_plugins.games.hex import HexPlayout
from tests.samples.reference import best_moves, perft, solution
from tests.support import ROOT, library

STRANGERS_HEX = ROOT / "tests/samples/plugins/hexgame.py"


def after(moves, spec="hex:size=3"):
    return Position.load(spec, moves).board


@pytest.mark.parametrize(
    ("spec", "counts"),
    [  # counted by OpenSpiel's Hex
        ("hex:size=2", [4, 12, 24, 12]),
        ("hex:size=3", [9, 72, 504, 3024, 15120, 54720]),
        ("hex:size=3,swap=true", [9, 81, 576, 3528, 18144, 69840]),
        ("hex", [49, 2352]),
    ],
)
def test_perft(spec, counts):
    assert [perft(load_board(spec), depth + 1) for depth in range(len(counts))] == counts


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("size", [2, 3, 4, 7, 11, 19])
def test_random_games_agree_with_openspiel(size, swap):
    game = library("pyspiel").load_game("hex", {"board_size": size, "swap": swap})
    rng = random.Random(size)
    for number in range(max(2, 60 // size**2)):
        board = load_board(f"hex:size={size},swap={swap}")
        state = game.new_initial_state()
        while not state.is_terminal():
            actions = {state.action_to_string(each): each for each in state.legal_actions()}
            assert board.legal_moves() == list(actions)
            assert board.to_move() == state.current_player()
            move = "swap" if "swap" in actions and number % 2 else rng.choice(list(actions))
            board = board.play(move)
            state.apply_action(actions[move])
        assert state.returns()[board.outcome().winner] == 1
        assert board.legal_moves() == []


def test_a_bot_sees_what_it_sees_in_a_strangers_hex():
    theirs = load_board("hex:size=5", registry=Registry.load([STRANGERS_HEX]))
    ours = load_board("hex:size=5")
    assert type(ours) is not type(theirs)
    rng = random.Random(1)
    while moves := theirs.legal_moves():
        assert ours.legal_moves() == moves
        move = rng.choice(moves)
        ours, theirs = ours.play(move), theirs.play(move)
        assert ours.view() == {**theirs.view(), "width": 5, "height": 5}
        assert ours.outcome() == theirs.outcome()
    assert ours.diagram().sides == theirs.diagram().sides


def test_on_3x3_the_short_diagonal_and_the_middle_row_win():
    board = after("")
    winning = {move for move in board.legal_moves() if solution(board.play(move))[0] == "loss"}
    assert winning == {"c1", "a2", "b2", "c2", "a3"}
    assert solve(board).value == "win"


def test_with_the_swap_rule_the_second_player_wins_3x3():
    board = after("", "hex:size=3,swap=true")
    assert solution(board)[0] == "loss"
    assert solve(board).value == "loss"
    assert best_moves(board.play("b2")) == {"swap"}


def test_a_swap_mirrors_the_stone_and_is_legal_only_as_the_second_move():
    spec = "hex:size=3,swap=true"
    board = after("b1 swap", spec)
    assert board.view()["rows"] == ["...", "O..", "..."]
    assert board.to_move() == 0
    for moves in ("", "b1 swap", "b1 swap b1", "b1 b2", "b1 b2 c3"):
        assert "swap" not in after(moves, spec).legal_moves()
    assert after("b1", spec).key() != after("b1").key()


def test_a_recorded_game():
    board = after("c2 swap c3 c2 a3 d4 b2 a4 d2 d1", "hex:size=4,swap=true")
    assert board.view()["rows"] == ["...O", ".XOX", "XOX.", "O..O"]
    assert (board.outcome().winner, board.outcome().reason) == (1, "joined_the_edges")
    assert sorted(board.diagram().winning_cells) == [(0, 3), (1, 2), (2, 1), (3, 0)]


@pytest.mark.parametrize(
    ("spec", "text", "told"),
    [
        ("hex", "a1", "a1 is taken"),
        ("hex", "h1", "not on the board.*a1 at the top left to g7"),
        ("hex", "", "not on the board"),
        ("hex", "swap", "no swap rule"),
        ("hex:swap=true", "swap", "second move"),
    ],
)
def test_a_bad_move_is_explained(spec, text, told):
    with pytest.raises(IllegalMoveError, match=told):
        after("A1 b2", spec).play(text)


@pytest.mark.parametrize("size", [1, 20])
def test_the_size_has_limits(size):
    with pytest.raises(SpecError, match="from 2 to 19"):
        load_board(f"hex:size={size}")


@pytest.mark.parametrize("spec", ["hex:size=2,swap=true", "hex:size=5"])
def test_it_keeps_the_contract(spec):
    check_board(load_board(spec), games=3)


def playout(board, seed):
    """Red's points, and the moves in the order that they were played."""
    empty = [move for move in board.legal_moves() if move != "swap"]
    by_key = dict(zip(HexPlayout().move_keys(board, empty), empty, strict=True))
    played = ([], [])
    points = HexPlayout().run(board, random.Random(seed), played)
    moves = [""] * len(empty)
    moves[0::2] = [by_key[key] for key in played[board.to_move()]]
    moves[1::2] = [by_key[key] for key in played[1 - board.to_move()]]
    assert sorted(moves) == sorted(empty)
    return points, moves


@pytest.mark.parametrize("size", [2, 3, 6])
@pytest.mark.parametrize("opening", ["", "a2", "a2 swap"])
def test_a_playout_is_a_legal_game_with_that_result(size, opening):
    start = after(opening, f"hex:size={size},swap=true")
    results = set()
    for seed in range(30):
        points, moves = playout(start, seed)
        board = start
        while not board.outcome():
            board = board.play(moves.pop(0))
        assert points == 1 - board.outcome().winner
        results.add(points)
    assert size == 2 or results == {0, 1}


@pytest.mark.parametrize(("opening", "reds_points"), [("b2", 1), ("a1 b2", 0)])
def test_a_playout_saves_bridges(opening, reds_points):
    # The centre of 3x3 has a bridge to each edge. Random moves would often lose one.
    points = [playout(after(opening), seed)[0] for seed in range(100)]
    assert points.count(reds_points) >= 95
