"""Which board a model is for, by its origin and spec. `fingerprint.py` goes on to its rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from plyground.core.board import Board, diagram_of
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.positions.position import SET_UP_OPTION, Position
from plyground.registry.catalog import Entry
from plyground.registry.options import as_text
from plyground.registry.registry import Registry
from plyground.text import one_line

if TYPE_CHECKING:
    from plyground.models.format import Identity


class WrongBoardError(SpecError):
    """A model is sound, but it is for another board, or for this one as it used to be."""


def entry_of(spec: str, registry: Registry) -> Entry:
    """The registered board that a spec names."""
    return registry.boards[Spec.name_of(spec)]


def origin_kind(entry: Entry) -> Literal["bundled", "plugin"]:
    """Any plugin is as good as another, as a plugin may be moved or made a package."""
    return "bundled" if entry.is_bundled else "plugin"


def shortest_spec(spec: str, registry: Registry) -> Spec:
    """A spec without the options that are at their defaults. This builds no board."""
    entry = entry_of(spec, registry).loaded()
    values = entry.values(Spec.parse(spec).options)
    chosen = {key: value for key, value in values.items() if value != entry.options[key].default}
    return Spec(name=entry.name, options={key: as_text(chosen[key]) for key in sorted(chosen)})


def specs_served(spec: str, registry: Registry) -> list[str]:
    """The shortest specs whose models may play this board.

    A position that is set up is still the same game, if it is on a board of the usual size.
    """
    own = shortest_spec(spec, registry)
    options = dict(own.options)
    if options.pop(SET_UP_OPTION, None) is None:
        return [str(own)]
    if entry_of(spec, registry).options[SET_UP_OPTION].is_required:
        return [str(own)]
    both = [str(own), str(Spec(name=own.name, options=options))]
    sizes = [_size(Position.replay(each, registry=registry).board) for each in both]
    return both if sizes[0] == sizes[1] else [str(own)]


def check_board(path: Path, identity: "Identity", specs: Sequence[str], registry: Registry) -> str:
    """Which of these shortest specs a model names. `WrongBoardError` says that it is none."""
    try:
        spec = str(shortest_spec(identity.spec, registry)) if _is_named(identity, specs) else ""
    except SpecError:  # it has an option that the board has not
        spec = ""
    theirs = one_line(identity.spec, 200)
    if spec not in specs:
        ours = Position.replay(specs[0], registry=registry).spec
        raise WrongBoardError(
            f"{path} is a model for {theirs}, and not for {ours};"
            " use it on that board, or train another file for this one"
        )
    origin = origin_kind(entry_of(spec, registry))
    if identity.origin != origin:
        whose = {"bundled": "Plyground's own", "plugin": "a plugin's"}
        raise WrongBoardError(
            f"{path} is a model for {whose[identity.origin]} {theirs}, and this board is"
            f" {whose[origin]}; use it on that board, or train another file for this one"
        )
    return spec


def _is_named(identity: "Identity", specs: Sequence[str]) -> bool:
    """This is asked first, so that a file cannot have some other plugin imported."""
    return Spec.name_of(identity.spec) == Spec.name_of(specs[0])


def _size(board: Board) -> list[int]:
    diagram = diagram_of(board)
    return [len(row) for row in diagram.rows] if diagram else []
