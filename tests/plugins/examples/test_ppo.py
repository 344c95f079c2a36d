"""Masked PPO from sb3-contrib. PyTorch is in none of our extras: `.ci/run` shows how to get it."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support import ROOT, missing, run, run_json, write

pytestmark = pytest.mark.slow

IN_CHILDREN = """
    import sys
    from functools import partial

    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import SubprocVecEnv

    from plyground import Registry
    from plyground.learning import gymnasium_env

    if __name__ == "__main__":
        make = partial(gymnasium_env, "ultimate", "random", Registry.load(sys.argv[1:]))
        children = make_vec_env(make, 2, seed=1, vec_env_cls=SubprocVecEnv)
        model = MaskablePPO("MlpPolicy", children, n_steps=128, seed=1).learn(512)
        fetched = [method().tolist() for method in children.get_attr("action_masks")]
        assert fetched == [mask.tolist() for mask in children.env_method("action_masks")]
        children.close()
        print(min(game["l"] for game in model.ep_info_buffer))
"""


@pytest.fixture
def python(monkeypatch):
    """A Python that has sb3-contrib and this Plyground."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # other tests are running too
    return Path(os.environ.get("PPO_PYTHON") or missing("a Python with sb3-contrib, in PPO_PYTHON"))


def test_it_trains_and_then_beats_random_moves_in_a_tournament(python):
    shutil.copytree(ROOT / "plugins/examples/ppo", "ppo", ignore=shutil.ignore_patterns("*.zip"))
    run("ppo/train.py", command=[python])
    entrants = ("ppo/bot.py", "random", "--board", "connect4", "--games", 200, "--seed", 1)
    table = run_json("tournament", *entrants, command=[python.with_name("plyground")])
    best = table["standings"][0]
    assert (best["label"], best["forfeits"]) == ("ppo", 0)
    assert best["wins"] >= 140


def test_it_trains_on_a_plugins_board_in_child_processes(python):
    script = write("children.py", IN_CHILDREN)
    shortest = run(script, ROOT / "plugins/examples/ultimate.py", command=[python]).stdout
    assert int(shortest) >= 8  # no win takes fewer turns, though an illegal action would
