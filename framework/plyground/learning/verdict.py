"""Saying whether `computer` will play with a model that has just been trained."""

from pathlib import Path

from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.spec import Spec
from plyground.errors import PlygroundError
from plyground.files.writing import is_same_file
from plyground.learning.matches import Tally
from plyground.models.finding import Found, approved_model, default_place
from plyground.models.identity import shortest_spec
from plyground.positions.position import Position
from plyground.registry.registry import Registry, prepare
from plyground.search.engines import ask_engines, is_claimed
from plyground.text import command_line

HAS_AN_ENGINE = "This board has an engine, which `computer` prefers to any model."
_APPROVED = "The model is approved."
_NOT_USED = "`computer` will not use this model."


def verdict(
    start: Position,
    file: Path,
    match: Tally,
    against_approved: Tally | None,
    registry: Registry,
    *,
    is_default_file: bool,
) -> tuple[bool, str]:
    """Whether it will; and that in words, with the reason and what to do if it will not."""
    board = str(shortest_spec(start.spec, registry))
    found = approved_model(board, registry)
    is_found = found is not None and is_same_file(found.path, file)

    def play(player: str) -> str:
        words = ["plyground", "play", "human", player, "--board", board, *registry.arguments]
        return f"  {command_line(words)}"

    failure = _failure(match, against_approved)
    if has_an_engine(start.board, registry):
        lines = [_NOT_USED, failure or _APPROVED, HAS_AN_ENGINE]
    elif failure and is_found:
        lines = ["`computer` keeps the file's earlier weights.", failure, _advice(match)]
    elif failure:
        lines = [_NOT_USED, failure, _advice(match)]
    elif is_found:
        return True, f"`computer` will use this model. To play against it:\n{play('computer')}"
    else:
        reason = _why_it_is_not_found(file, found, board, registry)
        lines = [f"{_APPROVED} But {_NOT_USED}", reason]

    learned = Spec(name="learned", options={} if is_default_file else {"model": str(file)})
    return False, "\n".join([*lines, "To play against the new weights:", play(str(learned))])


def has_an_engine(start: Board, registry: Registry) -> bool:
    """Whether one plays this board. One that does not say which it is for has to be tried."""
    if is_claimed(registry.engines, start):
        return True
    prepare(registry.engines, start)
    return ask_engines(registry.engines, start, Limit(seconds=0)) is not None


def _advice(match: Tally) -> str:
    if match.is_level_throughout:
        return "No pair of games told them apart, so both may already play this board perfectly."
    return "Run the same command again to train it further."


def _failure(match: Tally, against_approved: Tally | None) -> str | None:
    if match.score is None:
        return "There was no time to finish the last match, so the model is untested."
    if match.score <= 0.5:
        return "The model did not beat the untrained computer."
    if not match.is_clear_win:
        return "The model led the untrained computer, but in so few games that may be luck."
    if against_approved and not against_approved.has_half_the_points:
        return "The new weights took less than half the points from those approved before."
    return None


def _why_it_is_not_found(file: Path, found: Found | None, board: str, registry: Registry) -> str:
    """For a model that is approved. No other is worth putting in the place of what is there."""
    cause = "`computer` looks for models in the data folder"
    try:
        place = default_place(board, registry, quiet=True)
    except PlygroundError:
        return f"{cause}, which cannot be written."
    if found and is_same_file(place, file):
        return f"`computer` keeps {found.path}, which has had more training."
    if place.exists():
        return f"{cause}. To replace the one that is there, copy the file to {place}"
    return f"{cause}. To put it there, copy the file to {place}"
