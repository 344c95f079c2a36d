"""Text for the games that are not drawn. Side 0 is shown as X, and side 1 as O."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

_ASCII = str.maketrans(dict.fromkeys("┌┬┐├┼┤└┴┘", "+") | {"─": "-", "│": "|", "╴": " ", "╶": " "})
_DEBUG_LINE = r"^(\w+State\(|Current player:|Player:|Move number:|Turn number:).*\n?"

# Each pair is a pattern, and what takes its place.
_EDITS: Mapping[str, Sequence[tuple[str, str]]] = {
    "chinese_checkers": [
        ("1", "X"),
        ("2", "O"),
        (r"\Z", "\nThe holes are numbered from 0, row by row from the top."),
    ],
    "cursor_go": [(r"\+", "."), (r"(?<=[.A-Z])(?=[.A-Z])", " "), (r"\n\n", "\n")],
    "dots_and_boxes": [("1", "X"), ("2", "O")],
    "gomoku": [("b", "X"), ("w", "O")],
    "hive": [(r"\A([^;]*;){2}[^;]*\Z", "The table is empty."), (r"\A([^;]*;){3}", ""), (";", "\n")],
    "nim": [(r"\(\d\):", "Piles:")],
    "nine_mens_morris": [
        ("W", "X"),
        ("B", "O"),
        (r"Men to deploy: (\d) (\d)", r"Men to place: X \1, O \2"),
        (r"Num men.*", "The points are numbered from 0, row by row from the top."),
    ],
    "oware": [
        (r"Player 0 score = (\d+).*", r"X has \1."),
        (r"Player 1 score = (\d+).*", r"O has \1."),
    ],
    "pentago": [("O", "X"), ("@", "O")],
    "quoridor": [
        (r"(?<= )0(?= )", "X"),
        ("@", "O"),
        (r"Board size.*walls: (\d+), (\d+)", r"Walls left: X \1, O \2"),
    ],
    "ultimate_tic_tac_toe": [
        ("Forced board: any", "Any board"),
        ("Forced board:", "Play in board"),
    ],
}
_FILES_AND_RANKS = {
    "antichess": ("abcdefgh", "87654321"),
    "chess": ("abcdefgh", "87654321"),
    "crazyhouse": ("abcdefgh", "87654321"),
    "shogi": ("987654321", "abcdefghi"),
    "xiangqi": ("012345678", "0123456789"),
}


def plain(text: str) -> str:
    """OpenSpiel's own text for a state, in ASCII."""
    text = text.translate(_ASCII).encode("ascii", "replace").decode()
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def tidy(game: str, settings: Mapping[str, Any], text: str) -> str:
    """OpenSpiel's text for a state, as people want to read it."""
    text = re.sub(_DEBUG_LINE, "", plain(text), flags=re.MULTILINE)
    if game in _FILES_AND_RANKS:
        text = _lettered_pieces(text, *_FILES_AND_RANKS[game])
    if game == "mancala":
        text = _pits(text)
    if game == "gomoku":
        text = _layers(text, settings["size"], settings["dims"])
    for pattern, replacement in _EDITS.get(game, ()):
        text = re.sub(pattern, replacement, text)
    return plain(text)


def _lettered_pieces(text: str, files: str, ranks: str) -> str:
    """Lay out a FEN, or rows of letters. Captured pieces that may be dropped are listed below."""
    placement, *fields = text.split(" ")
    placement, _, in_hand = placement.rstrip("]").partition("[")
    if len(fields) == 3:  # shogi's has the mover, the pieces in hand and the move's number
        in_hand = fields[1].strip("-")
    placement = re.sub(r"\d", lambda run: "." * int(run[0]), placement)
    rows = [re.findall(r"\+?.", row) for row in re.split(r"[/\n]", placement)]
    lines = [
        label + "".join(f"{piece:>3}" for piece in row)
        for label, row in zip(f"{ranks} ", [*rows, files], strict=True)
    ]
    lines.append("X has the capitals.")
    if in_hand:
        lines.append(f"In hand: {in_hand}")
    return "\n".join(lines)


def _pits(text: str) -> str:
    """Mancala's seeds, beside the numbers by which its pits are chosen."""
    top, stores, bottom = (re.findall(r"\d+", line) for line in text.splitlines())

    def row(label: str, counts: Sequence[object]) -> str:
        return f"{label:<4}" + "".join(f"{count:>3}" for count in counts)

    lines = [row("pit", range(13, 7, -1)), row("O", top), row("X", bottom), row("pit", range(1, 7))]
    return "\n".join([*lines, f"Stores: X {stores[1]}, O {stores[0]}"])


def _layers(text: str, size: int, dimensions: int) -> str:
    """Gomoku in more than two dimensions, whose text is the mover and then every point."""
    rows = (" ".join(text[start : start + size]) for start in range(1, len(text), size))
    lines = []
    for layer in product(range(size), repeat=dimensions - 2):
        lines.append(f"Layer {'_'.join(map(str, layer))}")
        lines += [f"{number:>2} {next(rows)}" for number in range(size)]
    return "\n".join(lines)
