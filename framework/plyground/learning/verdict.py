"""Saying whether `computer` will play with a model that has just been trained."""

from pathlib import Path

from plyground.core.spec import Spec
from plyground.errors import PlygroundError
from plyground.files.writing import is_same_file
from plyground.learning.matches import Tally
from plyground.matches.faults import command_line
from plyground.models.finding import approved_model, default_place
from plyground.models.identity import shortest_spec
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.search.engines import is_accepted

HAS_AN_ENGINE = "This board has an engine, which `computer` prefers to any model."


def verdict(start: Position, file: Path, match: Tally, registry: Registry) -> tuple[bool, str]:
    """Whether it will; and that in words, with the reason and what to do if it will not."""
    board = str(shortest_spec(start.spec, registry))
    found = approved_model(board, registry)
    is_found = found is not None and is_same_file(found.path, file)
    place = _place_for(board, registry)
    is_in_place = place is not None and is_same_file(place, file)

    def play(player: str) -> str:
        words = ["plyground", "play", "human", player, "--board", board, *registry.arguments]
        return f"  {command_line(words)}"

    has_engine = is_accepted(registry.engines, start.board)
    reasons = [] if match.is_clear_win else [_failure(match)]
    if reasons and not has_engine:
        reasons.append("Run the same command again to train it further.")
    if has_engine:
        reasons.append(HAS_AN_ENGINE)
    elif is_found and match.is_clear_win:
        return True, f"`computer` will use this model. To play against it:\n{play('computer')}"
    elif is_found:
        reasons.append("Until then `computer` keeps the file's earlier weights, which did beat it.")
    elif not is_in_place:
        reasons.append(_how_to_move(place))
    elif found and match.is_clear_win:
        reasons.append(f"`computer` keeps {found.path}, which has had more training.")

    learned = Spec(name="learned", options={} if is_in_place else {"model": str(file)})
    lines = ["`computer` will not use this model.", *reasons, "To play against it anyway:"]
    return False, "\n".join([*lines, play(str(learned))])


def _failure(match: Tally) -> str:
    if match.score is None:
        return "There was no time to finish the last match, so the model is untested."
    if match.score <= 0.5:
        return "The model did not beat the untrained computer."
    return "The model did not beat the untrained computer clearly: its lead may be luck."


def _place_for(board: str, registry: Registry) -> Path | None:
    try:
        return default_place(board, registry)
    except PlygroundError:
        return None


def _how_to_move(place: Path | None) -> str:
    cause = "`computer` looks for models in the data folder"
    if place is None:
        return f"{cause}, which cannot be written."
    if place.exists():
        return f"{cause}. To replace the one that is there, copy the file to {place}"
    return f"{cause}. To put it there, copy the file to {place}"
