"""What a student is given: a page of their own, and Gradescope's results.json."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from plyground.bots import no_search
from plyground.core.board import move_names
from plyground.core.moves import Move
from plyground.core.record import Fault
from plyground.drawing.picture import Picture
from plyground.errors import blaming_board
from plyground.grading.lessons import Lesson, explanation
from plyground.grading.marks import LevelResult, Marks, Played, in_figures, percent
from plyground.grading.rubric import Rubric
from plyground.positions.position import History
from plyground.registry.registry import Registry
from plyground.text import count, plain
from plyground.tournaments.report.public import in_own_folder


class _Loss(NamedTuple):
    """A lost game, as the page shows it."""

    heading: str
    lesson: str
    turning_point: Markup | None
    """A picture of the move that lost the game, if that is known."""
    end: Markup


class Feedback:
    """Writes up a student's marks. `lessons` are by the game's id."""

    def __init__(self, rubric: Rubric, lessons: Mapping[int, Lesson], registry: Registry) -> None:
        self._rubric = rubric
        self._lessons = lessons
        self._registry = registry
        environment = jinja2.Environment(
            autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
        )
        environment.filters |= {"plain": plain, "percent": percent, "figures": in_figures}
        self._page = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))

    def page(self, marks: Marks) -> str:
        """Return the student's page. It loads nothing from anywhere, and has no script."""
        return self._page.render(
            marks=marks,
            rubric=self._rubric,
            faults=_faults(marks),
            losses=[self._loss(each) for each in marks.losses],
            override=_about_override(marks),
        )

    def results(self, marks: Marks) -> dict[str, Any]:
        """Return the same feedback in the format of Gradescope's autograders."""
        paragraphs = [f"{in_figures(marks.points)} of {in_figures(marks.out_of)} points."]
        if marks.override:
            paragraphs.append(_about_override(marks))
        paragraphs += [f"{heading} {fault}" for heading, fault in _faults(marks)]
        return {
            "score": marks.points,
            "output": plain("\n\n".join(paragraphs)),
            "output_format": "text",
            "test_output_format": "text",
            "tests": [self._test(result, marks) for result in marks.levels],
        }

    def _test(self, result: LevelResult, marks: Marks) -> dict[str, Any]:
        """Gradescope shows each level as a test."""
        level = result.level
        paragraphs = [result.sentence()]
        for loss in marks.losses:
            if loss.opponent == level.opponent:
                paragraphs.append(f"{self._heading(loss)} {self._lesson(loss)}")
        return {
            "name": plain(f"Score {percent(level.score)} against {level.opponent}"),
            "score": result.points,
            "max_score": level.points,
            "status": "passed" if result.passed else "failed",
            "output": plain("\n\n".join(paragraphs)),
            "visibility": "visible",
        }

    def _loss(self, played: Played) -> _Loss:
        lesson = self._lessons[played.game_id]
        turning_point = None
        if lesson.ply is not None:
            turning_point = self._picture(played, lesson.ply, lesson.better)
        end = self._picture(played, max(0, len(played.game.moves) - 1))
        return _Loss(self._heading(played), self._lesson(played), turning_point, end)

    def _heading(self, played: Played) -> str:
        game = played.game
        with blaming_board():
            start = History(game.board, (), self._registry).boards[0]
            moves = " ".join(move_names(start, game.moves)) or "no moves"
        order = "second" if played.side else "first"
        return (
            f"Game {played.number + 1} against {played.opponent}, "
            f"with you on the {order} side: {moves}."
        )

    def _lesson(self, played: Played) -> str:
        return explanation(played, self._lessons[played.game_id], self._registry)

    def _picture(self, played: Played, ply: int, better: Sequence[Move] = ()) -> Markup:
        """Draw the move at index `ply`, or just the position if the student resigned there."""
        moves = played.game.moves
        with blaming_board():
            picture = Picture(History(played.game.board, moves[:ply], self._registry).boards[-1])
            if ply < len(moves):
                picture = picture.after(moves[ply])
            return Markup(picture.html(better))


def _about_override(marks: Marks) -> str:
    if not marks.override:
        return ""
    text = f"Your instructor set this grade. Your bot's games earned {in_figures(marks.earned)}."
    if marks.override.note:
        return f"{text} Their note: {marks.override.note}"
    return text


def _faults(marks: Marks) -> list[tuple[str, Fault]]:
    """Return a heading for each cause of forfeits, and the first such fault."""
    faults = []
    for number, played in marks.faults:
        assert played.game.fault
        heading = f"Your bot forfeited {count(number, 'game')} ({played.game.forfeit})."
        fault = in_own_folder(played.game.fault, "")
        if no_search.RULE in fault.message:  # `play` has no such rule, and would show no fault
            fault = replace(fault, reproduce="")
        faults.append((heading, fault))
    return faults
