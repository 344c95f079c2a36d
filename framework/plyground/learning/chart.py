"""A model's learning curve, as a picture that needs no other file."""

from html import escape

from plyground.models.format import Totals
from plyground.text import count, one_line

_WIDTH, _HEIGHT = 720, 420
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 690, 84, 360
_MOST_STEPS = 8
_MOST_TITLE_CHARS = 60
_STYLE = """
text { font: 13px system-ui, sans-serif; fill: #555; }
.title { font-size: 18px; font-weight: 600; fill: #111; }
line { stroke: #e3e3e3; }
.even { stroke: #888; stroke-dasharray: 4 4; }
polyline { fill: none; stroke: #1f66c1; stroke-width: 2; }
circle { fill: #1f66c1; }
"""


def chart_of(board: str, totals: Totals) -> str:
    """An SVG of the score against the fixed opponent, over all of the model's training."""
    seconds = max(totals.seconds, 1.0)
    unit, unit_seconds = ("Minutes", 60) if seconds >= 120 else ("Seconds", 1)

    def x(moment: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * moment / seconds, 1)

    def y(score: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * score, 1)

    title = escape(f"Learning {one_line(board, _MOST_TITLE_CHARS)}")
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}"'
        f' viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img">',
        f"<title>{title}</title><style>{_STYLE}</style>",
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text class="title" x="{_LEFT}" y="34">{title}</text>',
        _text(_LEFT, 58, _subtitle(totals), "start"),
        _text((_LEFT + _RIGHT) / 2, _BOTTOM + 44, f"{unit} of training", "middle"),
    ]
    for score in (0, 0.25, 0.5, 0.75, 1):
        kind = "even" if score == 0.5 else "grid"
        level = f'y1="{y(score)}" y2="{y(score)}"'
        parts.append(f'<line class="{kind}" x1="{_LEFT}" x2="{_RIGHT}" {level}/>')
        parts.append(_text(_LEFT - 10, y(score) + 4, f"{score:.0%}", "end"))
    for tick in _ticks(seconds / unit_seconds):
        parts.append(_text(x(tick * unit_seconds), _BOTTOM + 22, f"{tick:,}", "middle"))

    points = " ".join(f"{x(each.seconds)},{y(each.score)}" for each in totals.progress)
    parts.append(f'<polyline points="{points}"/>')
    for each in totals.progress:
        tip = f"<title>{each.score:.0%} after {each.seconds:,.0f} s</title>"
        parts.append(f'<circle cx="{x(each.seconds)}" cy="{y(each.score)}" r="4">{tip}</circle>')
    return "\n".join([*parts, "</svg>\n"])


def _subtitle(totals: Totals) -> str:
    if not totals.progress:
        return "There was no time to measure a score."
    opponent = one_line(totals.progress[-1].opponent, _MOST_TITLE_CHARS)
    return f"Score against the {opponent}, over {count(totals.games, 'game')} of self-play"


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'


def _ticks(end: float) -> range:
    """A few round numbers from 0 up to `end`."""
    power = 1
    while True:
        for step in (power, 2 * power, 5 * power):
            if end / step <= _MOST_STEPS:
                return range(0, int(end) + 1, step)
        power *= 10
