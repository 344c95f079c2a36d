"""Parting a PGN or PDN file into games, and writing a game's text. A move is only a word here."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from plyground.positions.movetext import Token, tokens

MAX_MOVES = 100_000
MAX_TAGS = 200
_LINE_WIDTH = 79

_LINE_OF_ONE_TAG = re.compile(r'\[(\w+) +".*"\]\s*')
_LIKE_A_MOVE = re.compile(r"[a-h][1-8]|\d[-x:]\s?\d")
# Most lines are one simple tag, or a run of numbers, comments and moves like Nf3. These patterns
# read them as `tokens` would, but several times as fast.
_PLAIN_TAG = re.compile(r'\[([A-Za-z]++) "([^"\\]{0,255}+)"\]')
_PLAIN_MOVE = r"(?:[A-Za-h][a-hx1-8]++(?<=[1-8])|O-O(?:-O)?)(?:=[QRBN])?[+#]?"
_PLAIN_RUN = re.compile(
    rf"(?:(?:\s++|[0-9]{{1,6}}+\.++|\{{[^}}]*+\}}|\$[0-9]++)*+{_PLAIN_MOVE}[!?]*+(?!\S))++"
)
_MOVE_IN_A_RUN = re.compile(r"\{[^}]*+\}|([A-Za-h][^\s!?]++)")

GAME_END = re.compile(
    r"""^(?: [ \t]*+ [^\s\[%;] .*+ \n (?= \s*+ \[\w++\ ++" )    # moves, and then a tag
           | (?: [ \t]*+ \S++ )++                               # a result, and then a game
             (?: (?<=\*) | (?<=1-0) | (?<=0-1) | (?<=1/2) ) [ \t]*+ (?: \n | \Z )
             (?= \s*+ (?: \[\w++\ ++" | 1\.[^.] | \Z ) ) )""",
    re.MULTILINE | re.VERBOSE,
)
"""The last line of nearly every game, found far sooner than `parse` could."""

_UNCLOSED_COMMENT = Token("unclosed_comment", "{", 0)
_FIRST_MOVE = Token("number", "1.", 0)


@dataclass
class WrittenGame:
    """A game as a file has it, without its comments and variations."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    result: str = ""
    fault: str = ""
    """The first thing that is malformed in it, if anything is."""
    moves_before_fault: int = -1
    """It is -1 if the fault is in the tags."""

    @cached_property
    def plain_tags(self) -> dict[str, str]:
        """The tags by their names in lower case, and with no spaces round their values."""
        return {name.lower(): text.strip() for name, text in self.tags.items()}

    def player(self, colour: str) -> str:
        """Who played a colour; or the colour itself, if the tags do not say."""
        name = self.plain_tags.get(colour.lower(), "")
        return name if name.strip("?") else colour

    def cut_short(self, plies: int) -> Self:
        """Its first moves, without any fault that comes after them."""
        fault = self.fault if self.moves_before_fault < plies else ""
        return replace(self, moves=self.moves[:plies], result="", fault=fault)


def parse(
    lines: Iterable[str], results: Collection[str], first_line: int = 1
) -> Iterator[WrittenGame]:
    """Each game, as its lines arrive. One of `results` ends a game, as does a later tag or `1.`."""
    for game in _sections(_numbered_tokens(lines, first_line), results):
        # Any other section is a title, or a remark between two games.
        if game.tags or game.fault or any(map(_LIKE_A_MOVE.search, game.moves)):
            yield game


def _sections(
    found: Iterable[tuple[int, Token]], results: Collection[str]
) -> Iterator[WrittenGame]:
    builder: _GameBuilder | None = None
    for line, token in found:
        if builder and builder.is_ended_by(token, line):
            yield builder.finished()
            builder = None
        builder = builder or _GameBuilder(line, results)
        builder.add(token, line)
    if builder:
        yield builder.finished()


class _GameBuilder:
    """Collects the tokens of one game."""

    def __init__(self, line: int, results: Collection[str]) -> None:
        self._game = WrittenGame(line)
        self._results = results
        self._last_tag_line = line
        self._is_past_the_tags = False
        self._open_variations: list[int] = []
        """The line on which each began."""

    def is_ended_by(self, token: Token, line: int) -> bool:
        """Whether this token belongs to the next game."""
        game = self._game
        if game.result:
            return True
        if token is _FIRST_MOVE:  # a list of openings may have no tags and no results
            return bool(game.moves) and not self._open_variations
        if token.kind not in ("tag", "bad_tag"):
            return False
        if self._is_past_the_tags or (game.fault and token.name == "Event"):
            return True
        # A game may have nothing but tags. Then the next begins where a tag comes again.
        if token.name not in game.tags:
            return False
        return line > self._last_tag_line + 1 or token.name == next(iter(game.tags))

    def add(self, token: Token, line: int) -> None:
        """Take the game's next token."""
        if token.kind in ("tag", "bad_tag"):
            self._add_tag(token, line)
            return
        self._is_past_the_tags = True
        if token.kind == "unclosed_comment":
            self._note_fault(f"the comment that opens on line {line} has no }}")
        elif token.kind == "open":
            self._open_variations.append(line)
        elif self._open_variations:
            if token.kind == "close":
                self._open_variations.pop()
        elif token.kind in ("close", "stray"):
            self._note_fault(f"line {line} has a stray {token.text[0]}")
        elif token.kind == "result" and token.text in self._results:
            self._game.result = token.text
        elif token.kind in ("word", "result"):  # in chess, 0-0 is castling
            self._add_moves([token.text])
        elif token.kind == "run":
            self._add_moves([move for move in _MOVE_IN_A_RUN.findall(token.text) if move])

    def finished(self) -> WrittenGame:
        """The game, once it has all its tokens."""
        if self._open_variations:
            line = self._open_variations[0]
            self._note_fault(f"the variation that opens on line {line} has no )")
        return self._game

    def _add_tag(self, token: Token, line: int) -> None:
        self._last_tag_line = line
        if token.kind == "bad_tag":
            self._note_fault(f'write the tag on line {line} as [Name "value"]')
        elif len(self._game.tags) == MAX_TAGS:
            self._note_fault(f"a game may have at most {MAX_TAGS} tags")
        else:
            self._game.tags[token.name] = token.text

    def _add_moves(self, moves: list[str]) -> None:
        if len(self._game.moves) + len(moves) > MAX_MOVES:
            self._note_fault(f"a game may have at most {MAX_MOVES:,} moves")
        else:
            self._game.moves += moves

    def _note_fault(self, fault: str) -> None:
        if not self._game.fault:
            self._game.fault = fault
            if self._is_past_the_tags:
                self._game.moves_before_fault = len(self._game.moves)


def _numbered_tokens(lines: Iterable[str], first_line: int) -> Iterator[tuple[int, Token]]:
    """The tokens that matter, with their lines. A comment may run over several lines."""
    comment_line: int | None = None
    for number, line in enumerate(lines, first_line):
        start = 0
        if comment_line:
            if _LINE_OF_ONE_TAG.fullmatch(line):
                # Otherwise one missing brace would swallow all the games that follow.
                yield comment_line, _UNCLOSED_COMMENT
            elif "}" in line:
                start = line.index("}") + 1
            else:
                continue
            comment_line = None
        elif line.startswith("1.") and not line.startswith(("1..", "1. .")):
            yield number, _FIRST_MOVE
        if tag := _PLAIN_TAG.match(line, start):
            start = tag.end()
            yield number, Token("tag", tag[2], start, tag[1])
        elif run := _PLAIN_RUN.match(line, start):
            start = run.end()
            yield number, Token("run", run[0], start)
        if line[start:] == "\n":
            continue
        for token in tokens(line, start):
            if token.kind == "unclosed_comment":
                comment_line = number
            elif token.kind not in ("comment", "line_comment", "annotation"):
                yield number, token
    if comment_line:
        yield comment_line, _UNCLOSED_COMMENT


def compose(tags: Mapping[str, str], phrases: Iterable[str]) -> str:
    """A game's text, with a blank line after it. No phrase is split between two lines."""
    head = [f'[{name} "{_escaped(value)}"]' for name, value in tags.items()]
    body: list[str] = []
    for phrase in phrases:
        if body and len(body[-1]) + len(phrase) < _LINE_WIDTH:
            body[-1] += f" {phrase}"
        else:
            body.append(phrase)
    return "\n".join([*head, "", *body, "", ""])


def _escaped(value: str) -> str:
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", value)
    return printable.replace("\\", "\\\\").replace('"', '\\"')
