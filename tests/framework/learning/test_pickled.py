import pickle

import numpy as np
import pytest

from plyground import Position
from plyground.learning.pickled import Pickled
from tests.framework.models.support import new_model, plugin, registered

UNPICKLABLE = "    move_count = 6\n", "    move_count = 6\n    __reduce_ex__ = None\n"


@pytest.mark.parametrize("edits", [[], [registered("encoding=lambda start: Own()"), UNPICKLABLE]])
def test_a_model_judges_the_same_after_it_has_travelled(edits):
    registry = plugin(*edits)
    start = Position.load("pairs", registry=registry)
    model = new_model("pairs", registry).latest
    arrived = pickle.loads(pickle.dumps(Pickled(model))).load(start, registry)

    board = start.board.play("2")
    sent, got = (each.judge([board], [board.legal_moves()]) for each in (model, arrived))
    assert np.array_equal(sent[0], got[0]) and sent[1] == got[1]
    assert arrived.features.encoding is not model.features.encoding
