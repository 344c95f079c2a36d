import shutil
import sys
from pathlib import Path

import pytest

from plyground import play_match
from tests.support import ROOT, run

MODEL = ROOT / "plugins/examples/model"
COUNT_LOADS = """
_load = np.load

def _counted_load(*arguments, **options):
    with open({log!r}, "a") as log:
        log.write("loaded ")
    return _load(*arguments, **options)

np.load = _counted_load
"""


def test_it_loads_its_model_once_and_beats_random_moves():
    copy = Path(shutil.copytree(MODEL, "model"))
    loads = Path("loads").absolute()
    with (copy / "network.py").open("a") as network:  # which the bot imports first
        network.write(COUNT_LOADS.format(log=str(loads)))
    match = play_match("model/bot.py", "random", games=40, seed=1)
    assert loads.read_text().split() == ["loaded"]
    assert match.score.wins >= 32


@pytest.mark.slow
def test_its_training_makes_a_model_that_is_as_good():
    shutil.copytree(MODEL, "model", ignore=shutil.ignore_patterns("*.npz"))
    run("model/train.py", command=[sys.executable])
    assert play_match("model/bot.py", "random", games=40, seed=1).score.wins >= 32
