"""What a student is given: a page of their own, and Gradescope's results.json."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from plyground.bots import no_search
from plyground.core.board import Board, move_names
from plyground.core.record import Fault
from plyground.drawing import picture
from plyground.errors import blaming_board
from plyground.grading.lessons import Lesson, explanation
from plyground.grading.marks import Marks, Played, in_figures, percent
from plyground.grading.rubric import Rubric
from plyground.positions.position import History
from plyground.registry.registry import Registry
from plyground.text import count, plain
from plyground.tournaments.standings import in_own_folder


class Feedback:
    """Writes up marks. `lessons` are by the game's id."""

    def __init__(self, rubric: Rubric, lessons: Mapping[int, Lesson], registry: Registry) -> None:
        self._rubric = rubric
        self._lessons = lessons
        self._registry = registry
        environment = jinja2.Environment(
            autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
        )
        environment.filters |= {
            "plain": lambda value: plain(str(value)),
            "percent": percent,
            "figures": in_figures,
        }
        self._page = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))

    def page(self, marks: Marks) -> str:
        """It loads nothing from anywhere, and has no script."""
        losses = [
            (self._heading(each), *self._pictures(each), self._lesson(each))
            for each in marks.losses
        ]
        return self._page.render(
            marks=marks,
            rubric=self._rubric,
            faults=list(_faults(marks)),
            losses=losses,
            override=_override(marks),
        )

    def results(self, marks: Marks) -> dict[str, Any]:
        """In the format of Gradescope's autograders."""
        told = [f"{heading} {fault}" for heading, fault in _faults(marks)]
        tests = []
        for result in marks.levels:
            lost = [
                f"{self._heading(each)} {self._lesson(each)}"
                for each in marks.losses
                if each.opponent == result.level.opponent
            ]
            tests.append(
                {
                    "name": plain(
                        f"Score {percent(result.level.score)} against {result.level.opponent}"
                    ),
                    "score": result.points,
                    "max_score": result.level.points,
                    "status": "passed" if result.passed else "failed",
                    "output": plain("\n\n".join([result.sentence(), *lost])),
                    "visibility": "visible",
                }
            )
        summary = f"{in_figures(marks.points)} of {in_figures(marks.out_of)} points."
        if marks.override:
            told.insert(0, _override(marks))
        return {
            "score": marks.points,
            "output": plain("\n\n".join([summary, *told])),
            "output_format": "text",
            "test_output_format": "text",
            "tests": tests,
        }

    def _boards(self, played: Played) -> list[Board]:
        with blaming_board():
            return History(played.game.board, played.game.moves, self._registry).boards

    def _heading(self, played: Played) -> str:
        order = "second" if played.side else "first"
        moves = " ".join(move_names(self._boards(played)[0], played.game.moves)) or "no moves"
        game = f"Game {played.round + 1} against {played.opponent}"
        return f"{game}, with you on the {order} side: {moves}."

    def _lesson(self, played: Played) -> str:
        return explanation(self._boards(played), played, self._lessons[played.game_id])

    def _pictures(self, played: Played) -> tuple[Markup, Markup]:
        """The position in which the game was lost, if that is known; and its end."""
        game, lesson = played.game, self._lessons[played.game_id]
        boards = self._boards(played)
        with blaming_board():
            end = picture.move_picture(
                *((boards[-2], game.moves[-1]) if game.moves else (boards[0], None))
            )
            if lesson.ply is None:
                return Markup(), Markup(end)
            move = next(iter(game.moves[lesson.ply :]), None)
            return Markup(
                picture.move_picture(boards[lesson.ply], move, marked=lesson.better)
            ), Markup(end)


def _override(marks: Marks) -> str:
    if not marks.override:
        return ""
    told = f"Your instructor set this grade. Your bot's games earned {in_figures(marks.earned)}."
    if marks.override.note:
        return f"{told} Their note: {marks.override.note}"
    return told


def _faults(marks: Marks) -> Iterator[tuple[str, Fault]]:
    for number, played in marks.faults:
        assert played.game.fault
        heading = f"Your bot forfeited {count(number, 'game')} ({played.game.forfeit})."
        fault = in_own_folder(played.game.fault, "")
        if no_search.RULE in fault.message:  # `play` has no such rule, and would show no fault
            fault = replace(fault, reproduce="")
        yield heading, fault
