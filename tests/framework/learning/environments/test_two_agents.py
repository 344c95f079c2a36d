import copy
import pickle
import random
import sys

import pytest
from pettingzoo.test import api_test, seed_test

from plyground import IllegalMoveError, SpecError, load_board
from plyground.learning import pettingzoo_env
from tests.framework.learning.environments.conftest import ENDLESS
from tests.support import library, run


def played(board, actions, **keywords):
    env = pettingzoo_env(board, **keywords)
    env.reset()
    for action in actions:
        env.step(action)
    return env


def endings(env):
    """Each agent's last reward and flags, as it is retired."""
    seen = {}
    for agent in env.agent_iter():
        seen[agent] = env.last()[1:4]
        env.step(None)
    return seen


@pytest.mark.filterwarnings("error::UserWarning")
def test_it_passes_pettingzoos_own_tests(board, registry):
    env = pettingzoo_env(board, registry, max_plies=60)
    for agent in env.possible_agents:
        env.action_space(agent).seed(1)
    api_test(env)
    seed_test(lambda: pettingzoo_env(board, registry, max_plies=60))


def test_it_follows_the_boards_rules(board, registry):
    env, rng = pettingzoo_env(board, registry), random.Random(1)
    for _ in range(3):
        env.reset()
        mirror = load_board(board, registry=registry)
        for _ in range(500):
            if mirror.outcome():
                winner = mirror.outcome().winner
                rewards = {0: (1, -1), 1: (-1, 1), None: (0, 0)}[winner]
                assert endings(env) == {f"player_{n}": (rewards[n], True, False) for n in (0, 1)}
                break
            assert env.agent_selection == f"player_{mirror.to_move()}"
            assert not env.observe(f"player_{1 - mirror.to_move()}")["action_mask"].any()
            actions = env.last()[0]["action_mask"].nonzero()[0]
            assert len(actions) == len(mirror.legal_moves())
            action = rng.choice(actions.tolist())
            env.step(action)
            mirror = mirror.play(env.translator.move(mirror, action))


def test_an_agent_that_closes_a_box_moves_again():
    library("pyspiel")
    env = pettingzoo_env("openspiel:game=dots_and_boxes")
    board = env.translator.start.board
    opening = "P1_h_1_1 P2_h_2_0 P1_v_1_0 P2_v_1_2 P1_v_1_1 P2_h_2_1 P2_v_0_2 P1_h_1_0"
    for move in opening.split():
        actions = {move: action for action, move in env.translator.actions(board).items()}
        env.step(actions[move])
        board = board.play(move)
    assert env.agent_selection == "player_0"


def test_the_limit_truncates_only_a_game_that_the_rules_have_not_ended():
    cut = played("tictactoe", [0, 3, 1, 4, 8], max_plies=5)
    assert endings(cut) == {"player_0": (0, False, True), "player_1": (0, False, True)}
    won = played("tictactoe", [0, 3, 1, 4, 2], max_plies=5)
    assert endings(won) == {"player_0": (1, True, False), "player_1": (-1, True, False)}


@pytest.mark.slow
def test_a_game_that_cannot_end_is_truncated_where_a_match_would_be_drawn(registry):
    env = pettingzoo_env(ENDLESS, registry)
    for _ in range(2000):
        env.step(env.last()[0]["action_mask"].argmax())
    assert endings(env) == {"player_0": (0, False, True), "player_1": (0, False, True)}


def test_an_illegal_action_loses_and_earns_the_other_agent_nothing():
    env = played("tictactoe", [4, 4])
    assert endings(env) == {"player_0": (0, True, False), "player_1": (-1, True, False)}


@pytest.mark.parametrize("action", [-1, 9, None])
def test_what_is_no_action_is_refused_and_changes_nothing(action):
    env = played("tictactoe", [])
    with pytest.raises(IllegalMoveError, match="an action"):
        env.step(action)
    assert env.last()[0]["action_mask"].all()


def test_it_renders_as_text(capsys):
    text = str(load_board("tictactoe").play("5"))
    assert played("tictactoe", [4], render_mode="ansi").render() == text
    played("tictactoe", [4], render_mode="human")
    assert capsys.readouterr().out == f"{text}\n\n"
    with pytest.raises(SpecError, match="'ansi'"):
        pettingzoo_env("tictactoe", render_mode="rgb_array")


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_from_the_same_position(copied):
    env = played("tictactoe", [0, 3, 1, 4])
    twin = copied(env)
    twin.step(2)
    assert twin.rewards == {"player_0": 1, "player_1": -1}
    assert env.last()[0]["action_mask"].sum() == 5


@pytest.mark.slow
def test_the_environments_load_no_jax():
    script = (
        "import sys; from plyground.learning import gymnasium_env, pettingzoo_env;"
        "gymnasium_env('tictactoe').reset(); pettingzoo_env('connect4').last();"
        "print('jax' in sys.modules)"
    )
    assert run("-c", script, command=[sys.executable]).stdout == "False\n"
