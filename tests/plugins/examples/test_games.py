import inspect
import random
import re

import pytest

from plyground import Position, Registry, load_board
from plyground.testing import check_board
from tests.samples.reference import perft
from tests.support import ROOT, library

NAMES = ("morris", "ultimate")


@pytest.fixture(scope="module")
def examples():
    return Registry.load([ROOT / f"plugins/examples/{name}.py" for name in (*NAMES, "kalah")])


@pytest.mark.parametrize(
    "spec", ["morris", "morris:men=4,flying=false", "morris:men=11", "ultimate"]
)
def test_random_games_agree_with_a_strangers_plugin(examples, spec):
    samples = Registry.load([ROOT / f"tests/samples/plugins/{name}.py" for name in NAMES])
    rng = random.Random(1)
    for _ in range(10):
        ours = load_board(spec, registry=examples)
        theirs = load_board(spec, registry=samples)
        assert type(ours) is not type(theirs)
        while moves := theirs.legal_moves():
            assert ours.legal_moves() == moves
            assert ours.evaluate() == theirs.evaluate()
            move = rng.choice(moves)
            ours, theirs = ours.play(move), theirs.play(move)
            assert ours.view() == theirs.view()
            assert (ours.to_move(), ours.outcome()) == (theirs.to_move(), theirs.outcome())
        assert ours.legal_moves() == []


def test_ultimate_agrees_with_openspiel(examples):
    game = library("pyspiel").load_game("ultimate_tic_tac_toe")
    rng = random.Random(1)
    for _ in range(20):
        board = load_board("ultimate", registry=examples)
        state = game.new_initial_state()
        while not state.is_terminal():
            # OpenSpiel makes the choice of a small board a move of its own.
            chooses = "Choose" in state.action_to_string(state.legal_actions()[0])
            starts = [state.child(each) for each in state.legal_actions()] if chooses else [state]
            children = {}
            for start in starts:
                for action in start.legal_actions():
                    small, row, column = map(int, re.findall(r"\d", start.action_to_string(action)))
                    name = f"{'abcdefghi'[small % 3 * 3 + column]}{9 - small // 3 * 3 - row}"
                    children[name] = start.child(action)
            assert board.legal_moves() == list(children)
            move = rng.choice(list(children))
            board, state = board.play(move), children[move]
        assert state.returns()[0] == {0: 1, 1: -1, None: 0}[board.outcome().winner]


def test_morris_agrees_with_openspiel_until_a_draw_rule_applies(examples):
    game = library("pyspiel").load_game("nine_mens_morris")
    points = load_board("morris", registry=examples).legal_moves()
    rng = random.Random(1)
    wins = 0
    for _ in range(10):
        board = load_board("morris", registry=examples)
        state = game.new_initial_state()
        while not (state.is_terminal() or board.outcome()):
            children = {}
            for action in state.legal_actions():
                numbers = re.findall(r"\d+", state.action_to_string(action))
                step = "-".join(points[int(number)] for number in numbers)
                child = state.child(action)
                if child.current_player() == state.current_player():  # a capture is its own move
                    for taken in child.legal_actions():
                        children[f"{step}x{points[taken]}"] = child.child(taken)
                else:
                    children[step] = child
            assert sorted(board.legal_moves()) == sorted(children)
            move = rng.choice(list(children))
            board, state = board.play(move), children[move]
        if any(state.returns()):
            assert state.returns()[board.outcome().winner] == 1
            wins += 1
    assert wins


def test_perft(examples):
    # Morris has no mill before the fifth ply. Ultimate's counts were made by OpenSpiel.
    assert perft(load_board("morris", registry=examples), 3) == 24 * 23 * 22
    ultimate = load_board("ultimate", registry=examples)
    assert [perft(ultimate, depth) for depth in (1, 2, 3, 4)] == [81, 720, 6336, 55080]


def test_a_recorded_game_of_morris(examples):
    board = Position.load("morris:men=3", "a7 b2 d7 d2 g7xb2", registry=examples).board
    assert (board.outcome().winner, board.outcome().reason) == (0, "two_men_left")
    assert board.diagram().pieces == {"a7": "X", "d7": "X", "g7": "X", "d2": "O"}


def test_a_won_small_board_has_a_large_mark(examples):
    board = Position.load("ultimate", "b8 d6 a8 a6 c8", registry=examples).board
    assert [mark for _, mark in board.diagram().regions] == ["X", *[""] * 8]


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_it_keeps_the_contract(examples, name):
    check_board(load_board(name, registry=examples), games=1)


@pytest.mark.parametrize("name", [*NAMES, "hex"])
def test_drawing_takes_at_most_25_lines(examples, name):
    lines, _ = inspect.getsourcelines(load_board(name, registry=examples).diagram)
    assert len(lines) <= 25
