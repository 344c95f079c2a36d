"""Which of OpenSpiel's games Plyground can play, and loading one."""

import contextlib
import os
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

from plyground import GameInfo, SpecError
from plyground.text import quoted, suggestion
from plyground_plugins.games.openspiel.parameters import Parameters, checked, own_options
from plyground_plugins.games.openspiel.rules import RULES

_redirecting = threading.Lock()
_NO_EXTRA = (
    "OpenSpiel's games need the extra `openspiel`; in Plyground's folder, "
    'run: pip install ".[openspiel]"'
)


@cache
def listed() -> tuple[GameInfo, ...]:
    """Every game, for menus. OpenSpiel is slow to import, so it is only looked for."""
    problem = "" if find_spec("pyspiel") else _NO_EXTRA
    return tuple(
        GameInfo(
            spec=f"openspiel:game={name}",
            title=title,
            rules=rules,
            options=own_options(name),
            problem=problem,
        )
        for name, (title, rules) in RULES.items()
    )


def playable() -> list[str]:
    """The games of the installed OpenSpiel that qualify."""
    return [name for name, kind in _kinds().items() if not _objections(kind)]


@lru_cache(maxsize=64)
def load(name: str, parameters: Parameters) -> Any:
    """A `pyspiel.Game`. ValueError says why Plyground cannot play it."""
    if name not in _kinds():
        raise ValueError(_not_found(name))
    kind = _kinds()[name]
    if objections := _objections(kind):
        raise ValueError(
            f"{name} cannot be played, as it {' and '.join(objections)}; "
            "`plyground openspiel` lists the games that can"
        )
    values = checked(name, dict(parameters))
    if "ansi_color_output" in kind.parameter_specification:
        values["ansi_color_output"] = False
    # OpenSpiel warns of its Quoridor each time that it is loaded, and has no way to be told not to.
    with _no_stderr() if name == "quoridor" else contextlib.nullcontext():
        return _pyspiel().load_game(name, values)


def settings(name: str, parameters: Parameters) -> dict[str, Any]:
    """The value of each of a game's parameters."""
    game = load(name, parameters)
    # A game's own list grows as play comes to need each default.
    return dict(game.get_type().parameter_specification | game.get_parameters())


@lru_cache(maxsize=64)
def squares(name: str, parameters: Parameters) -> int:
    """The size of a game's grid, or 0 if OpenSpiel does not tell it."""
    values = settings(name, parameters)
    # Most games are observed as planes of the grid's own shape, but not these.
    if name == "gomoku":
        return int(values["size"] ** values["dims"])
    if name == "dots_and_boxes":
        return int(values["num_rows"] * values["num_cols"])
    if name in ("quoridor", "twixt"):
        return int(values["board_size"] ** 2)
    shape = load(name, parameters).observation_tensor_shape()
    return int(shape[1] * shape[2]) if len(shape) == 3 else 0


def _pyspiel() -> Any:
    try:
        import pyspiel  # type: ignore[import-not-found]
    except ImportError as error:
        raise SpecError(_NO_EXTRA) from error
    return pyspiel


def _kinds() -> dict[str, Any]:
    """Each game's `pyspiel.GameType`, by name."""
    kinds = {kind.short_name: kind for kind in _pyspiel().registered_games()}
    return dict(sorted(kinds.items()))


def _objections(kind: Any) -> list[str]:
    """What keeps a game out. Nothing is loaded to find this out, so no file is ever read."""
    if "filename" in kind.parameter_specification:
        return ["reads its rules from a file"]
    if not kind.default_loadable:
        return ["only wraps another game"]
    faults = {
        "is not for two players": not kind.min_num_players <= 2 <= kind.max_num_players,
        "is not played in turns": kind.dynamics.name != "SEQUENTIAL",
        "has chance": kind.chance_mode.name != "DETERMINISTIC",
        "hides information": kind.information.name == "IMPERFECT_INFORMATION",
        "is not zero-sum": kind.utility.name != "ZERO_SUM",
    }
    return [fault for fault, applies in faults.items() if applies]


def _not_found(name: str) -> str:
    if "(" in name:
        return "give a game's parameters as options, as in openspiel:game=go,board_size=9"
    advice = suggestion(name, playable())
    return f"there is no game {quoted(name)}; {advice} (`plyground openspiel` lists them all)"


@contextlib.contextmanager
def _no_stderr() -> Iterator[None]:
    """C++ writes to the file descriptor, so replacing `sys.stderr` would not do."""
    with _redirecting, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)
