"""The parameters that each game takes, and the values that are safe to give it.

OpenSpiel checks few of them itself: a board that is too small or too large can corrupt memory or
end the process. So a value reaches it only if it is listed here. Parameters that change no rule,
such as colours and the layout of tensors, are left out.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from plyground import Option
from plyground.text import quoted

Value: TypeAlias = bool | int | float | str
Parameters: TypeAlias = tuple[tuple[str, Value], ...]


@dataclass(frozen=True)
class Allowed:
    """The values of one parameter. Text must match `pattern`; anything else is among `values`."""

    kind: type
    words: str
    default: Value | None
    """OpenSpiel's own, or None if it depends on the size of the board."""
    values: range | tuple[Value, ...] = ()
    pattern: str = ""

    def __contains__(self, value: Value) -> bool:
        return bool(re.fullmatch(self.pattern, str(value))) or value in self.values


def _between(least: int, most: int, default: int | None = None) -> Allowed:
    return Allowed(int, f"{least} to {most}", default, range(least, most + 1))


_OFF = Allowed(bool, "true or false", False, (True, False))
_ON = Allowed(bool, "true or false", True, (True, False))
_PILES = Allowed(
    str,
    "up to 10 piles of 1 to 99, such as 1-3-5-7",
    "1-3-5-7",
    pattern=r"[1-9][0-9]?(-[1-9][0-9]?){0,9}",
)
_GO = {
    "board_size": _between(2, 19, 19),
    "komi": Allowed(float, "-100 to 100, in halves", 7.5, tuple(n / 2 for n in range(-200, 201))),
    "handicap": _between(0, 9, 0),
}

PARAMETERS: Mapping[str, Mapping[str, Allowed]] = {
    "amazons": {"board_size": Allowed(int, "6 or 8 or 10", 10, (6, 8, 10))},
    "breakthrough": {"rows": _between(3, 9, 8), "columns": _between(2, 20, 8)},
    "checkers": {"rows": _between(7, 20, 8), "columns": _between(7, 20, 8)},
    "chinese_checkers": {"max_moves": _between(1, 1000, 1000)},
    "clobber": {"rows": _between(2, 20, 5), "columns": _between(2, 20, 6)},
    "connect_four": {
        "rows": _between(1, 20, 6),
        "columns": _between(1, 20, 7),
        "x_in_row": _between(2, 20, 4),
    },
    "crazyhouse": {"insanity": _between(0, 4, 1), "king_of_hill": _OFF, "sticky_promotions": _OFF},
    "cursor_go": {**_GO, "max_cursor_moves": _between(1, 100, 100)},
    "dots_and_boxes": {"num_rows": _between(1, 10, 2), "num_cols": _between(1, 10, 2)},
    "go": {**_GO, "max_game_length": _between(1, 1000)},
    "gomoku": {
        "size": _between(2, 20, 15),
        "dims": _between(2, 4, 2),
        "connect": _between(2, 20, 5),
        "anti": _OFF,
        "wrap": _OFF,
    },
    "havannah": {"board_size": _between(2, 10, 8), "swap": _OFF},
    "hex": {
        "board_size": _between(2, 19, 11),
        "num_rows": _between(2, 19),
        "num_cols": _between(2, 19),
        "swap": _OFF,
    },
    "hive": {
        "board_size": _between(2, 14, 8),
        "uses_ladybug": _ON,
        "uses_mosquito": _ON,
        "uses_pillbug": _ON,
    },
    "lines_of_action": {"max_game_length": _between(1, 1000, 1000)},
    "mnk": {"m": _between(1, 20, 15), "n": _between(1, 20, 15), "k": _between(1, 20, 5)},
    "nim": {"pile_sizes": _PILES, "is_misere": _ON},
    "oware": {
        "num_houses_per_player": _between(1, 12, 6),
        "num_seeds_per_house": _between(1, 12, 4),
    },
    "quoridor": {"board_size": _between(3, 15, 9), "wall_count": _between(0, 50)},
    "twixt": {"board_size": _between(5, 24, 8)},
    "y": {"board_size": _between(2, 19, 19)},
}

MAX_GOMOKU_POINTS = 1000

# Every game may be given these, but only with the value in `_ONLY_VALUES`. They are options so
# that the reason can be given.
_ONLY_VALUES: Mapping[str, Value] = {"players": 2, "chess960": False}
_WHY_ONLY = {
    "players": "Plyground's games have two players",
    "chess960": "chess960 begins with a random set-up, and Plyground's games have no chance",
}


def parameter_types() -> dict[str, type]:
    """The type of every parameter of any game."""
    types: dict[str, type] = {name: type(value) for name, value in _ONLY_VALUES.items()}
    for parameters in PARAMETERS.values():
        for name, allowed in parameters.items():
            types[name] = allowed.kind
    return types


def own_options(game: str) -> dict[str, Option]:
    """The parameters of one game, as menus show them."""
    options = {}
    for name, allowed in PARAMETERS.get(game, {}).items():
        is_derived = allowed.default is None
        words = allowed.words
        if is_derived:
            words += ", or none to follow board_size"
        options[name] = Option(name, allowed.kind, (), is_derived, allowed.default, words)
    return options


def checked(game: str, given: Mapping[str, Value]) -> dict[str, Value]:
    """The parameters as OpenSpiel wants them. ValueError says what is wrong with one."""
    takes = PARAMETERS.get(game, {})
    for name, value in given.items():
        if name in _ONLY_VALUES:
            if value != _ONLY_VALUES[name]:
                raise ValueError(f"{_WHY_ONLY[name]}; leave out {name}")
        elif name not in takes:
            advice = f"choose from {', '.join(takes)}" if takes else "it takes none"
            raise ValueError(f"{game} has no option {quoted(name)}; {advice}")
        elif value not in takes[name]:
            raise ValueError(f"{game}'s {name} must be {takes[name].words}")
    _check_together(game, given)
    values = {name: value for name, value in given.items() if name not in _ONLY_VALUES}
    if "pile_sizes" in values:  # OpenSpiel parts them by semicolons, which a shell would take
        values["pile_sizes"] = str(values["pile_sizes"]).replace("-", ";")
    return values


def _check_together(game: str, given: Mapping[str, Value]) -> None:
    """Refuse values that are safe only apart. The numbers here are OpenSpiel's defaults."""
    if given.get("handicap") and given.get("board_size", 19) != 19:
        raise ValueError("OpenSpiel places a handicap only where board_size is 19")
    if int(given.get("size", 15)) ** int(given.get("dims", 2)) > MAX_GOMOKU_POINTS:
        raise ValueError(f"gomoku may have {MAX_GOMOKU_POINTS:,} points; lower its size or dims")
    if game == "checkers" and given.get("rows", 8) != given.get("columns", 8):
        raise ValueError("OpenSpiel's checkers needs a square board; make rows and columns equal")
    size = given.get("board_size", 11)
    if given.get("swap") and given.get("num_rows", size) != given.get("num_cols", size):
        raise ValueError("swap needs a square board; make num_rows and num_cols equal")
