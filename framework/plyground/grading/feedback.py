"""What a student is given: a page of their own, and Gradescope's results.json."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import jinja2
from markupsafe import Markup

from plyground.bots import no_search
from plyground.core.board import move_names
from plyground.core.moves import Move
from plyground.core.record import BoardOrigin
from plyground.drawing.picture import Picture
from plyground.errors import blaming_board
from plyground.grading.marks import LevelResult, Marks, Played, in_figures, needed, percent
from plyground.grading.rubric import Rubric
from plyground.matches.fault_kinds import FaultKind, FaultKinds
from plyground.positions.position import History
from plyground.registry.registry import Registry
from plyground.reviews.turning_point import TurningPoint
from plyground.text import count, plain
from plyground.tournaments.report.boards import own_numbers, variant_of
from plyground.tournaments.report.reproducing import Reproduction, in_own_folder, with_own_plugins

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
        kinds = _fault_kinds(marks)
        return _TEMPLATES.get_template("page.html").render(
            marks=marks,
            rubric=self.rubric,
            title=self.registry.boards.describe(self.rubric.board).title,
            variant=variant_of(self.rubric.board, BoardOrigin(), self.registry),
            faults=[_explained(kind) for kind in kinds.shown()],
            other_faults=kinds.left_out(),
            losses=[self._loss(each) for each in marks.losses(self.lessons)],
            override=_about_override(marks),
        )

    def results(self, marks: Marks) -> dict[str, Any]:
        """Return the same feedback in the format of Gradescope's autograders."""
        paragraphs = [f"{in_figures(marks.points)} of {in_figures(marks.out_of)} points."]
        if marks.override:
            paragraphs.append(_about_override(marks))
        kinds = _fault_kinds(marks)
        paragraphs += [_as_text(*_explained(kind)) for kind in kinds.shown()]
        if kinds.left_out():
            paragraphs.append(kinds.left_out())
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
            boards = History(game.board, game.moves, self.registry).boards
            names = list(move_names(boards[0], game.moves))
            numbers = own_numbers(game.board, boards[:-1], self.registry)
        for ply, number in enumerate(numbers):
            is_a_reply = ply > 0 and number.startswith(numbers[ply - 1])  # "10..." after "10."
            if not is_a_reply:
                names[ply] = f"{number} {names[ply]}"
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
    return f"Game {played.game_id} against {played.opponent}, with you on the {order} side"


def _about_override(marks: Marks) -> str:
    if not marks.override:
        return ""
    text = f"Your instructor set this grade. Your bot's games earned {in_figures(marks.earned)}."
    if marks.override.note:
        return f"{text} Their note: {marks.override.note}"
    return text


def _fault_kinds(marks: Marks) -> FaultKinds:
    kinds = FaultKinds()
    for each in marks.lost:
        if each.game.forfeit and each.game.fault:
            kinds.add(each.game, each.game_id)
    return kinds


def _explained(kind: FaultKind) -> tuple[str, Reproduction]:
    """Return a heading for a kind of forfeit, and the first such fault."""
    assert kind.game.fault
    fault, folder = with_own_plugins(in_own_folder(kind.game.fault))
    if no_search.RULE in fault.message:  # `play` has no such rule, and would show no fault
        fault = replace(fault, reproduce="")
    heading = f"Your bot forfeited {count(kind.games, 'game')} ({kind.code})."
    which = "It was" if kind.games == 1 else "The first was"
    return f"{heading} {which} game {kind.game_id}.", Reproduction(fault, folder)


def _as_text(heading: str, reproduction: Reproduction) -> str:
    fault, folder = reproduction
    text = f"{heading} {replace(fault, reproduce='')}"
    if not fault.reproduce:
        return text
    where = f"With the files that you handed in, go to {folder}."
    return f"{text}\n{where}\nTo reproduce:\n  {fault.reproduce}"
