"""What a student is given: a page of their own, and Gradescope's results.json."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import jinja2
from markupsafe import Markup

from plyground.bots import no_search
from plyground.core.board import move_names
from plyground.core.moves import Move
from plyground.core.record import Fault
from plyground.drawing.picture import Picture
from plyground.errors import blaming_board
from plyground.grading.marks import LevelResult, Marks, Played, in_figures, needed, percent
from plyground.grading.rubric import Rubric
from plyground.positions.position import History, Position
from plyground.registry.registry import Registry
from plyground.reviews.turning_point import TurningPoint
from plyground.text import count, plain
from plyground.tournaments.report.public import in_own_folder

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("plyground.grading", ""),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters |= {"plain": plain, "percent": percent, "needed": needed, "figures": in_figures}


@dataclass(frozen=True)
class Feedback:
    """Writes up a student's marks. `lessons` are by the game's id."""

    rubric: Rubric
    lessons: Mapping[int, TurningPoint]
    registry: Registry

    def page(self, marks: Marks) -> str:
        """Return the student's page. It loads nothing from anywhere, and has no script."""
        return _TEMPLATES.get_template("page.html").render(
            marks=marks,
            rubric=self.rubric,
            faults=_faults(marks),
            losses=[self._loss(each) for each in marks.losses(self.lessons)],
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
        for loss in marks.losses(self.lessons):
            if loss.opponent == level.opponent:
                opening, moves = self._moves(loss)
                if opening:
                    moves = f"{opening} (the set opening), then {moves}"
                paragraphs.append(f"{_heading(loss)}: {moves}. {self._lesson(loss)}")
        verb = "Score" if level.score else "Play"
        return {
            "name": plain(f"{verb} {needed(level)} against {level.opponent}"),
            "score": result.points,
            "max_score": level.points,
            "status": "passed" if result.passed else "failed",
            "output": plain("\n\n".join(paragraphs)),
            "visibility": "visible",
        }

    def _loss(self, played: Played) -> dict[str, str | None]:
        """Return what the page shows of a lost game."""
        lesson = self.lessons[played.game_id]
        turning_point = None
        if lesson.ply is not None:
            turning_point = self._picture(played, lesson.ply, lesson.better)
        opening, moves = self._moves(played)
        return {
            "heading": _heading(played),
            "opening": opening,
            "moves": moves,
            "lesson": self._lesson(played),
            "turning_point": turning_point,
            "end": self._picture(played, max(0, len(played.game.moves) - 1)),
        }

    def _moves(self, played: Played) -> tuple[str, str]:
        """Write the moves of the opening, and those that the players chose."""
        game = played.game
        with blaming_board():
            start = Position.replay(game.board, registry=self.registry).board
            names = list(move_names(start, game.moves))
        opening = " ".join(names[: game.opening_plies])
        return opening, " ".join(names[game.opening_plies :]) or "no moves"

    def _lesson(self, played: Played) -> str:
        return self.lessons[played.game_id].sentence(played.review(self.registry), "you")

    def _picture(self, played: Played, ply: int, better: Sequence[Move] = ()) -> Markup:
        """Draw the move at index `ply`, or just the position if the student resigned there."""
        moves = played.game.moves
        with blaming_board():
            picture = Picture(History(played.game.board, moves[:ply], self.registry).boards[-1])
            if ply < len(moves):
                picture = picture.after(moves[ply])
            return Markup(picture.html(better))


def _heading(played: Played) -> str:
    order = "second" if played.side else "first"
    return f"Game {played.number + 1} against {played.opponent}, with you on the {order} side"


def _about_override(marks: Marks) -> str:
    if not marks.override:
        return ""
    text = f"Your instructor set this grade. Your bot's games earned {in_figures(marks.earned)}."
    if marks.override.note:
        return f"{text} Their note: {marks.override.note}"
    return text


def _faults(marks: Marks) -> list[tuple[str, Fault]]:
    """Return a heading for each cause of forfeits, and the first such fault."""
    by_cause: dict[str, list[Fault]] = {}
    for each in marks.lost:
        if each.game.forfeit and each.game.fault:
            by_cause.setdefault(each.game.forfeit, []).append(each.game.fault)
    faults = []
    for cause, alike in by_cause.items():
        heading = f"Your bot forfeited {count(len(alike), 'game')} ({cause})."
        fault = in_own_folder(alike[0], "")
        if no_search.RULE in fault.message:  # `play` has no such rule, and would show no fault
            fault = replace(fault, reproduce="")
        faults.append((heading, fault))
    return faults
