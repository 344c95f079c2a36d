import pytest

from plyground import Registry
from tests.support import ROOT, STRANGERS, library

ENDLESS = "maze:loops=true,rooms=40,seed=296"  # no way leads out
QUICK = ["tictactoe", "connect4", "bonus", "strip"]
SLOW = [
    *(ENDLESS, "othello", "checkers", "hex", "morris", "kalah"),
    *(f"openspiel:game={game}" for game in ("dots_and_boxes", "mancala", "breakthrough")),
]


@pytest.fixture(scope="package")
def registry():
    """One for all these tests, so that each board is sampled once."""
    examples = ROOT / "plugins/examples"
    return Registry.load([STRANGERS, examples / "morris.py", examples / "kalah.py"])


@pytest.fixture(params=[*QUICK, *(pytest.param(spec, marks=pytest.mark.slow) for spec in SLOW)])
def board(request):
    """Boards with double moves, passes, no end, no diagram, and tensors of their own."""
    if request.param.startswith("openspiel"):
        library("pyspiel")
    return request.param
