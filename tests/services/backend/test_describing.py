"""What `Describe` tells of each kind of diagram."""

import pytest

from plyground import Position, Registry
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.backend.describing import describe
from tests.support import ROOT

BROKEN = """
import plyground
from tests.samples.plugins.hexgame import Hex

class Broken(Hex):
    def diagram(self):
        raise KeyError

@plyground.hookimpl
def register_boards(register):
    register("broken", lambda: Broken(2))
"""


@pytest.fixture(scope="module")
def described(tmp_path_factory):
    broken = tmp_path_factory.mktemp("plugins") / "undrawable.py"
    broken.write_text(BROKEN)
    files = [ROOT / "tests/samples/plugins/shapes.py", ROOT / "plugins/examples/morris.py", broken]
    registry = Registry.load(files)

    def described(spec, moves=""):
        return wire.DescribeResponse(**describe(Position.load(spec, moves, registry=registry)))

    return described


def test_hexagons_and_edges(described):
    answer = described("placing:kind=rhombus", "a1")
    assert answer.diagram.shape == "hexagons"
    assert answer.diagram.edges == {"top": 0, "bottom": 0, "left": 1, "right": 1}
    assert list(answer.moves[0].cells) == [wire.Cell(row=0, column=1)]
    assert not answer.moves[0].HasField("clicks")


def test_regions(described):
    regions = described("placing:kind=nine").diagram.regions
    assert [region.mark for region in regions[:4]] == ["X", "", "O", "#"]
    assert regions[2].cells[-1] == wire.Cell(row=2, column=8)


def test_points_lines_and_the_man_to_take(described):
    answer = described("morris", "a7 a1 d7 d1")
    diagram = answer.diagram
    assert (diagram.shape, len(diagram.points), len(diagram.lines)) == ("points", 24, 16)
    assert wire.Point(name="d1", x=300, y=600, character="O") in diagram.points
    (capture,) = (each for each in answer.moves if each.move == "g7xd1")
    assert [cell.point for cell in capture.cells] == ["g7"]
    assert [cell.point for cell in capture.clicks.cells] == ["g7", "d1"]


def test_a_board_whose_diagram_raises_has_only_text(described):
    answer = described("broken")
    assert not answer.HasField("diagram")
    assert answer.text == "..\n.."
    assert [each.move for each in answer.moves] == ["a1", "b1", "a2", "b2"]
