"""The parameters that each game takes, and the values that are safe to give it.

OpenSpiel checks few of them itself: a board that is too small or too large can corrupt memory or
end the process. So a value reaches it only if it is listed here. Parameters that change no rule,
such as colours and the layout of tensors, are left out.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

Value: TypeAlias = bool | int | float | str


@dataclass(frozen=True)
class Allowed:
    """The values of one parameter. Text must match `pattern`; anything else is among `values`."""

    kind: type
    words: str
    values: range | tuple[Value, ...] = ()
    pattern: str = ""

    def __contains__(self, value: Value) -> bool:
        return bool(re.fullmatch(self.pattern, str(value))) or value in self.values


def _between(least: int, most: int) -> Allowed:
    return Allowed(int, f"{least} to {most}", range(least, most + 1))


def _one_of(*values: int) -> Allowed:
    return Allowed(int, " or ".join(map(str, values)), values)


_SWITCH = Allowed(bool, "true or false", (True, False))
_PILES = Allowed(
    str, "up to 10 piles of 1 to 99, such as 1-3-5-7", pattern=r"[1-9][0-9]?(-[1-9][0-9]?){0,9}"
)
_GO = {
    "board_size": _between(2, 19),
    "komi": Allowed(float, "-100 to 100, in halves", tuple(n / 2 for n in range(-200, 201))),
    "handicap": _between(0, 9),
}

PARAMETERS: Mapping[str, Mapping[str, Allowed]] = {
    "amazons": {"board_size": _one_of(6, 8, 10)},
    "breakthrough": {"rows": _between(3, 9), "columns": _between(2, 20)},
    "checkers": {"rows": _between(7, 20), "columns": _between(7, 20)},
    "chinese_checkers": {"max_moves": _between(1, 1000)},
    "clobber": {"rows": _between(2, 20), "columns": _between(2, 20)},
    "connect_four": {
        "rows": _between(1, 20),
        "columns": _between(1, 20),
        "x_in_row": _between(2, 20),
    },
    "crazyhouse": {
        "insanity": _between(0, 4),
        "king_of_hill": _SWITCH,
        "sticky_promotions": _SWITCH,
    },
    "cursor_go": {**_GO, "max_cursor_moves": _between(1, 100)},
    "dots_and_boxes": {"num_rows": _between(1, 10), "num_cols": _between(1, 10)},
    "go": {**_GO, "max_game_length": _between(1, 1000)},
    "gomoku": {
        "size": _between(2, 20),
        "dims": _between(2, 4),
        "connect": _between(2, 20),
        "anti": _SWITCH,
        "wrap": _SWITCH,
    },
    "havannah": {"board_size": _between(2, 10), "swap": _SWITCH},
    "hex": {
        "board_size": _between(2, 19),
        "num_rows": _between(2, 19),
        "num_cols": _between(2, 19),
        "swap": _SWITCH,
    },
    "hive": {
        "board_size": _between(2, 14),
        "uses_ladybug": _SWITCH,
        "uses_mosquito": _SWITCH,
        "uses_pillbug": _SWITCH,
    },
    "lines_of_action": {"max_game_length": _between(1, 1000)},
    "mnk": {"m": _between(1, 20), "n": _between(1, 20), "k": _between(1, 20)},
    "nim": {"pile_sizes": _PILES, "is_misere": _SWITCH},
    "oware": {"num_houses_per_player": _between(1, 12), "num_seeds_per_house": _between(1, 12)},
    "quoridor": {"board_size": _between(3, 15), "wall_count": _between(0, 50)},
    "twixt": {"board_size": _between(5, 24)},
    "y": {"board_size": _between(2, 19)},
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


def checked(game: str, given: Mapping[str, Value]) -> dict[str, Value]:
    """The parameters as OpenSpiel wants them. ValueError says what is wrong with one."""
    takes = PARAMETERS.get(game, {})
    for name, value in given.items():
        if name in _ONLY_VALUES:
            if value != _ONLY_VALUES[name]:
                raise ValueError(f"{_WHY_ONLY[name]}; leave out {name}")
        elif name not in takes:
            advice = f"choose from {', '.join(takes)}" if takes else "it takes none"
            raise ValueError(f"{game} has no parameter {name}; {advice}")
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
