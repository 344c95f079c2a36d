import copy
from functools import partial

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from plyground import Choice, NoResult, SpecError
from plyground.learning import gymnasium_env
from tests.support import bot, survivors


def first_move(turn):
    return turn.board.legal_moves()[0]


def last_legal(env):
    return env.action_masks().nonzero()[0][-1]


def episode(env, seed=None):
    """Play the last legal action to the end, and give the side and all that was seen."""
    observation, info = env.reset(seed=seed)
    seen, is_over = [observation.tolist()], False
    while not is_over:
        assert info["action_mask"].tolist() == env.action_masks().tolist()
        observation, reward, terminated, truncated, info = env.step(last_legal(env))
        seen.append((observation.tolist(), reward))
        is_over = terminated or truncated
    return info["side"], seen


@pytest.mark.filterwarnings("error::UserWarning")
def test_it_passes_gymnasiums_own_test(board, registry):
    with gymnasium_env(board, "random", registry) as env:
        env.action_space.seed(1)
        check_env(env)


@pytest.mark.parametrize(("side", "actions"), [(0, [8, 7, 5]), (1, [8, 7])])
def test_an_opponent_that_wins_inside_a_step_gives_a_loss(side, actions):
    env = gymnasium_env("tictactoe", first_move, side=side)
    env.reset(seed=1)
    results = [env.step(action)[1:4] for action in actions]
    assert results.pop() == (-1, True, False)
    assert set(results) == {(0, False, False)}
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(3)


@pytest.mark.parametrize(("side", "actions"), [(0, [8, 7, 6]), (1, [2, 4, 6])])
def test_the_learner_wins_on_either_side(side, actions):
    env = gymnasium_env("tictactoe", first_move, side=side)
    env.reset(seed=1)
    assert [env.step(action)[1] for action in actions] == [0, 0, 1]


def test_the_learner_is_asked_only_on_its_own_turns(registry):
    env = gymnasium_env("bonus", "random", registry)
    for seed in range(20):
        side, (first, *steps, _) = episode(env, seed)
        assert all(seen[side - 2] for seen in [first, *(seen for seen, _ in steps)])


def test_a_seed_decides_the_sides_and_the_opponents_moves():
    def games(seed):
        env = gymnasium_env("connect4", "random")
        return [episode(env, seed), *(episode(env) for _ in range(9))]

    assert games(1) == games(1) != games(2)
    assert {side for side, _ in games(1)} == {0, 1}
    assert len({str(game) for game in games(1)}) == 10


def test_an_illegal_action_loses_and_the_limit_truncates():
    env = gymnasium_env("tictactoe", first_move, side=1, max_plies=3)
    env.reset(seed=1)
    assert env.step(0)[1:4] == (-1, True, False)
    env.reset()
    assert env.step(8)[1:4] == (0, False, True)


def test_a_game_that_ends_before_the_learner_moves_gives_its_result_at_the_first_step(registry):
    resigns = gymnasium_env("tictactoe", lambda turn: Choice(None), side=1)
    wins = gymnasium_env("bonus:stones=1", "random", registry, side=1)
    for env, reward in ((resigns, 1), (wins, -1)):
        env.reset(seed=1)
        assert env.step(last_legal(env))[1:4] == (reward, True, False)


@pytest.mark.parametrize(
    ("failure", "clue"), [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: "z9", "z9")]
)
def test_an_opponents_failure_is_no_win(failure, clue):
    failures = [failure]

    def flaky(turn):
        return failures.pop()() if failures else first_move(turn)

    env = gymnasium_env("tictactoe", flaky, side=0)
    env.reset(seed=1)
    with pytest.raises(NoResult, match=f"the opponent flaky .*{clue}"):
        env.step(8)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(7)
    assert episode(env)[1][-1][1] == 1


def test_the_opponent_hears_of_its_games_as_in_a_match():
    heard = []

    def player(turn):
        return first_move(turn)

    player.prepare = lambda board: heard.append("prepare")
    player.on_game_end = lambda record, side: heard.append((record.winner, side))
    player.close = lambda: heard.append("close")
    with gymnasium_env("tictactoe", player, side=0) as env:
        episode(env, 1)
        env.reset()
        env.reset()
    assert heard == ["prepare", (0, 1), "close", "prepare", "close", "prepare", "close"]


def test_a_bot_file_plays_in_a_child_until_it_is_closed():
    file = bot("dice.py", "return random.choice(turn.board.legal_moves())")
    with gymnasium_env("connect4", file) as env:
        assert episode(env, 1) == episode(env, 1) != episode(env, 2)
        env.reset()
        assert survivors()
    assert not survivors()


def test_a_copy_goes_on_from_the_same_position():
    env = gymnasium_env("connect4", "random")
    env.reset(seed=1)
    env.step(3)
    twin = copy.deepcopy(env)
    assert twin.step(2)[0].tolist() == env.step(2)[0].tolist()
    assert episode(twin) == episode(env)


@pytest.mark.parametrize(
    ("keywords", "clue"),
    [
        ({"opponent": "sensibel"}, "did you mean 'sensible'"),
        ({"side": 2}, "`side`"),
        ({"clock": "60+1"}, "`move_time`"),
    ],
)
def test_bad_arguments_are_named_at_once(keywords, clue):
    with pytest.raises(SpecError, match=clue):
        gymnasium_env("tictactoe", **keywords)


@pytest.mark.slow
def test_a_plugins_board_and_a_bot_file_work_in_child_processes(registry):
    make = partial(gymnasium_env, "bonus", bot("first.py", ""), registry)
    children = gymnasium.vector.AsyncVectorEnv([make, make], context="spawn")
    try:
        observations, _ = children.reset(seed=[1, 2])
        masks = children.call("action_masks")
        copies = children.get_attr("unwrapped")
    finally:
        children.close()
    with make() as env:
        for seed, observation, mask, twin in zip((1, 2), observations, masks, copies, strict=True):
            assert env.reset(seed=seed)[0].tolist() == observation.tolist()
            assert env.action_masks().tolist() == mask.tolist() == twin.action_masks().tolist()
