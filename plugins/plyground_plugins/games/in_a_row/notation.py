"""Squares and columns as people type them, and advice for those who count in another way."""

import re
from string import ascii_lowercase

from plyground import IllegalMoveError, Move
from plyground_plugins.games.in_a_row.rules import Rules


def read_move(rules: Rules, free: int, text: str) -> Move:
    """The move that `text`, in lower case, names, if it takes one of the `free` squares."""
    square = 0 if text in rules.moves else _square(rules, text)
    move = rules.names.get(square, text)
    if move not in rules.moves:
        raise IllegalMoveError(_advice(rules, text))
    landing = rules.moves[move] & free
    if not landing:
        problem = f"column {move} is full" if rules.gravity else f"square {move} is taken"
        raise IllegalMoveError(f"{problem}; choose another")
    if square and square != landing:
        row, column = rules.cell(landing)
        name = f"{ascii_lowercase[column]}{rules.height - row}"
        raise IllegalMoveError(
            f"a piece in column {move} lands on {name}; rows count from 1 at the bottom"
        )
    return move


def _square(rules: Rules, text: str) -> int:
    """The bit of the square that `text` names by its row and column, or 0."""
    lettered = re.fullmatch(r"([a-z])[\s,]*([0-9]{1,2})|([0-9]{1,2})[\s,]*([a-z])", text)
    numbered = re.fullmatch(r"(\d)[\s,]*(\d)", text)
    if lettered:
        column = ascii_lowercase.index(lettered[1] or lettered[4])
        row = rules.height - int(lettered[2] or lettered[3])
    elif numbered and rules.notation == "squares":
        row = int(numbered[1]) - 1
        column = int(numbered[2]) - 1
    else:
        return 0
    return rules.grid[row][column] if 0 <= row < rules.height and 0 <= column < rules.width else 0


def _advice(rules: Rules, text: str) -> str:
    """Name the convention that `text` seems to follow, and ours."""
    ours = _how_to_type(rules)
    if not text:
        return f"no move was given; {ours}"
    is_lettered = rules.notation == "coordinates"
    if is_lettered and re.fullmatch(r"[0-9][0-9\s,]*|[a-z]{2}", text):
        theirs = "two letters, as in SGF" if text.isalpha() else "numbers, often counted from 0"
        return (
            f"other programs give a square as {theirs}, but here it is a column letter and a row "
            f"number, counted from 1 at the bottom; {ours}, such as {rules.centre} for the centre"
        )
    letters = list(ascii_lowercase[: rules.width])
    hint = ""
    if re.search("(?<![0-9])0(?![0-9])", text):
        counted = rules.notation if text == "0" else "rows and columns"
        hint = f"{counted} count from 1 here, so if yours count from 0, add 1 to each: "
    elif rules.gravity and text in letters:
        hint = f"columns have numbers here, and {text} is {letters.index(text) + 1}: "
    elif is_lettered and "i" in letters and text[0] == chr(ord(letters[-1]) + 1):
        hint = "some boards leave out the letter i, but this one has it: "
    return f"{text[:20]!r} is not on the board; {hint}{ours}"


def _how_to_type(rules: Rules) -> str:
    if rules.notation == "columns":
        return f"type a column from 1 to {rules.width}"
    if rules.notation == "squares":
        return f"type 1 to {len(rules.names)}, a row and column like 2 2, or b2"
    return f"type a square from a1 to {rules.names[rules.grid[0][-1]]}"
