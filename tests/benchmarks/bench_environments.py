"""The environments, against PettingZoo's own Connect Four."""

import random
from functools import partial

from pettingzoo.classic import connect_four_v3

from plyground.learning import pettingzoo_env
from tests.benchmarks.measure import report, side_by_side


def random_games(env, games):
    """Play with `last()` before each step, and count the moves. A seed makes the games the same."""
    rng = random.Random(0)
    moves = 0
    for _ in range(games):
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(rng.choice(observation["action_mask"].nonzero()[0].tolist()))
                moves += 1
    return moves


def connect_four(games=300):
    peers = {"connect_four_v3.env": connect_four_v3.env(), "its raw_env": connect_four_v3.raw_env()}
    jobs = [
        partial(random_games, env, games) for env in (pettingzoo_env("connect4"), *peers.values())
    ]
    [moves] = {job() for job in jobs}  # all three play the same games
    ours, *others = side_by_side(*jobs, rounds=9)
    for peer, theirs in zip(peers, others, strict=True):
        detail = f"{moves / ours:,.0f} against {moves / theirs:,.0f} moves a second"
        report(f"Connect Four's steps, against {peer}", theirs / ours, "x", detail=detail)


if __name__ == "__main__":
    connect_four()
