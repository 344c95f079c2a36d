"""The games that are drawn and clicked. Each kind of board has one mapping from a state's text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any

from plyground import Diagram, Move

_BLACK_FIRST = ("Black", "White")
_WHITE_FIRST = ("White", "Black")
_BLOCKED = "#"


@dataclass(frozen=True)
class Layout:
    """What every kind of board has: rows of cells, with letters along and numbers up or down."""

    symbols: str
    """How the text shows a piece of OpenSpiel's player 0, one of player 1, and an empty cell."""
    sides: tuple[str, ...] = ()
    """The names of those two players."""
    letters: str = ascii_lowercase
    upwards: bool = False
    """Whether row 1 is at the bottom."""
    looks: Mapping[str, Any] = field(default_factory=dict)
    """More fields of the diagram."""

    def diagram(self, text: str, moves: Mapping[Move, int], first_player: int) -> Diagram:
        """The position that OpenSpiel shows as `text`, with these moves and their actions."""
        marks = "OX." if first_player else "XO."
        rows = [row.translate(str.maketrans(self.symbols, marks)) for row in self.rows(text)]
        numbers = [str(row + 1) for row in range(len(rows))]
        return Diagram(
            rows=rows,
            column_labels=self.letters[: len(rows[0])],
            row_labels=numbers[::-1] if self.upwards else numbers,
            sides=self.sides[::-1] if first_player else self.sides,
            **self.looks,
        )

    def rows(self, text: str) -> list[str]:
        """The symbols of each row, from the top down, without all that is written around them."""
        lines = re.findall(r"^ *\d+(.*)", text, re.MULTILINE) or text.splitlines()
        wanted = self.symbols + _BLOCKED
        rows = ["".join(each for each in line if each in wanted) for line in lines]
        return [row for row in rows if row]


@dataclass(frozen=True)
class Stones(Layout):
    """A move names one cell. Its action counts the cells row by row, from row 1.

    Any action beyond those is a word, such as a pass.
    """

    dotted: bool = False
    """Whether only a few cells may be chosen, which are then pointed out."""
    captions: Mapping[str, str] = field(default_factory=dict)
    """Where a turn is several moves, what to say for a word in those that are legal."""

    def diagram(self, text: str, moves: Mapping[Move, int], first_player: int) -> Diagram:
        diagram = super().diagram(text, moves, first_player)
        height, width = len(diagram.rows), len(diagram.rows[0])
        targets, names, empty = {}, {}, []
        for move, action in moves.items():
            number, column = divmod(action, width)
            if number >= height:
                names[move] = move.rpartition("_")[2].lower()
                continue
            row = height - 1 - number if self.upwards else number
            targets[move] = row, column
            names[move] = f"{self.letters[column]}{number + 1}"
            if diagram.rows[row][column] == ".":
                empty.append((row, column))
            elif not self.captions:  # a stone is taken over by playing on it
                names[move] = "swap"
        caption = " ".join(self.captions.get(word, "") for word in next(iter(moves), "").split("_"))
        if "swap" in names.values():
            caption = f"{diagram.sides[1]} may swap, and so take over the first stone."
        return replace(
            diagram,
            targets=targets,
            move_names=names,
            dotted=empty if self.dotted else (),
            caption=caption.strip(),
        )


@dataclass(frozen=True)
class Hexagons(Stones):
    """Stones on hexagons. The rows of a triangle or a hexagon are filled out with unused cells."""

    def diagram(self, text: str, moves: Mapping[Move, int], first_player: int) -> Diagram:
        return replace(super().diagram(text, moves, first_player), shape="hexagons")

    def rows(self, text: str) -> list[str]:
        rows = super().rows(text)
        width = max(map(len, rows))
        if not self.upwards:
            return [row.ljust(width) for row in rows]
        # A hexagon's columns lean the other way than a diagram's do, so it is turned over.
        middle = len(rows) // 2
        near = [row.ljust(width) for row in rows[:middle]]
        far = [row.rjust(width) for row in rows[middle:]]
        return (near + far)[::-1]


@dataclass(frozen=True)
class Columns(Layout):
    """Stones that fall. An action is a column, and people count those from 1."""

    def diagram(self, text: str, moves: Mapping[Move, int], first_player: int) -> Diagram:
        diagram = super().diagram(text, moves, first_player)
        columns = list(zip(*diagram.rows, strict=True))
        return replace(
            diagram,
            column_labels=[str(column + 1) for column in range(len(columns))],
            row_labels=(),
            targets={move: (columns[each].count(".") - 1, each) for move, each in moves.items()},
            move_names={move: str(column + 1) for move, column in moves.items()},
            ground="blue",
        )


@dataclass(frozen=True)
class Pieces(Layout):
    """Pieces that move on a chequered board. A move names its two squares, as in `a2b3`."""

    upwards: bool = True
    kings: str = ""
    """The symbols for the kings of the two players."""

    def diagram(self, text: str, moves: Mapping[Move, int], first_player: int) -> Diagram:
        diagram = super().diagram(text, moves, first_player)
        height, width = len(diagram.rows), len(diagram.rows[0])
        paths = {
            move: [
                (height - int(number), self.letters.index(letter))
                for letter, number in re.findall(r"([a-z])(\d+)", move)
            ]
            for move in moves
        }
        squares = [(row, column) for row in range(height) for column in range(width)]
        with_kings = self._rows_with_kings(text)
        return replace(
            diagram,
            targets={move: path[-1] for move, path in paths.items()},
            paths=paths,
            move_names={move: move.removesuffix("*") for move in moves},  # which marks a capture
            shaded=[(row, column) for row, column in squares if (row + column) % 2],
            glyphs={cell: "♛" for cell in squares if with_kings[cell[0]][cell[1]] in self.kings},
        )

    def rows(self, text: str) -> list[str]:
        as_men = str.maketrans(self.kings, self.symbols[: len(self.kings)])
        return [row.translate(as_men) for row in self._rows_with_kings(text)]

    def _rows_with_kings(self, text: str) -> list[str]:
        """A king may be shown as a digit, so the letters below say where each row starts."""
        *lines, letters = text.split("\n\n")[0].splitlines()
        return [line[letters.index("a") :] for line in lines]


_CROSSINGS = {"shape": "crossings"}
_HEX_EDGES = {"edges": {"top": 0, "bottom": 0, "left": 1, "right": 1}}
_AMAZONS_STEPS = {"From": "Pick up an amazon.", "To": "Put it down.", "Shoot": "Shoot an arrow."}
_GO_LETTERS = ascii_lowercase.replace("i", "")

LAYOUTS: Mapping[str, Layout] = {
    "amazons": Stones("XO.", _WHITE_FIRST, dotted=True, captions=_AMAZONS_STEPS),
    "breakthrough": Pieces("bw.", _BLACK_FIRST, looks={"bottom": 1}),
    "checkers": Pieces("o+.", _WHITE_FIRST, kings="8*", looks={"bottom": 0}),
    "clobber": Pieces("ox.", _WHITE_FIRST),
    "connect_four": Columns("xo.", looks={"colours": ("Red", "Yellow")}),
    "go": Stones("XO+", _BLACK_FIRST, letters=_GO_LETTERS, upwards=True, looks=_CROSSINGS),
    "gomoku": Stones("bw.", _BLACK_FIRST, looks=_CROSSINGS),
    "havannah": Hexagons("O@.", _WHITE_FIRST, upwards=True),
    "hex": Hexagons("xo.", _BLACK_FIRST, looks=_HEX_EDGES),
    "lines_of_action": Pieces("xo.", _BLACK_FIRST),
    "mnk": Stones("xo."),
    "othello": Stones("xo-", _BLACK_FIRST, dotted=True, looks={"ground": "green"}),
    "tic_tac_toe": Stones("xo."),
    "y": Hexagons("O@.", _WHITE_FIRST),
}
