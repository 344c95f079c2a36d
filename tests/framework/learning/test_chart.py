from xml.etree import ElementTree

import pytest

from plyground.learning.chart import chart_of
from plyground.models.format import Progress, Totals


def drawn(board, seconds, scores):
    progress = [Progress(moment, "a <rival>", score) for moment, score in scores.items()]
    return ElementTree.fromstring(chart_of(board, Totals(5, 50, seconds, progress)))


def test_points_stand_where_the_axes_say():
    svg = drawn("hex", 600, {0: 0.0, 240: 0.75, 600: 1.0})
    labels = {text.text: text for text in svg.findall("{*}text")}
    circles = svg.findall("{*}circle")
    for circle, minute, score in zip(circles, (0, 4, 10), (0, 75, 100), strict=True):
        assert circle.get("cx") == labels[str(minute)].get("x")
        assert float(circle.get("cy")) == pytest.approx(float(labels[f"{score}%"].get("y")), abs=5)
    assert "Minutes of training" in labels


@pytest.mark.parametrize("scores", [{}, {0.1: 0.5}])
def test_names_stay_text(scores):
    svg = drawn("odd:name=</title><script>&", 0.1, scores)
    assert svg.findtext("{*}title") == "Learning odd:name=</title><script>&"
