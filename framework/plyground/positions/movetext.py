"""The tokens of PGN and PDN, the notations in which people write down whole games.

    [Event "A match"]                                  tags
    1. e4 {a comment} e5!? (1... c5 $1) 2. Nf3 1-0     numbers, moves, a variation and the result

Pasted moves and archives are both read by these rules. No game is known here: a move is a word.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

__all__ = ["Token", "tokens"]

MAX_TAG_CHARS = 4000

# The first alternative that matches names the token's kind. The pattern is slow to compile, so
# that is left until a text needs it.
_TOKEN = rf"""(?x)
    (?=\S) (?:
      \[\s* (?P<name>[^\W\d][\w+\#=:-]*) \s* "(?P<tag>(?:[^"\\]|\\.){{0,{MAX_TAG_CHARS}}})" \s*\]
      # People also write tags in curly quotes, or with a bare quote inside.
    | \[\s* (?P<loose_name>[^\W\d]\w*) \s* ["“](?P<loose_tag>.{{0,{MAX_TAG_CHARS}}}?)["”] \s*\]
    | (?P<bad_tag>          (?<!\S) \[\s* \w+ [\s"“'] .* )
    | (?P<comment>          \{{ [^}}]* \}} )
    | (?P<unclosed_comment> \{{ .* )
    | (?P<line_comment>     [;%] .* )
    | (?P<result>           \* | (?: (?:1/2|½|0\.5) \s?[-\u2013]\s? (?:1/2|½|0\.5)
                                   | 1/2 | [012][-\u2013][012] ) (?![\w-]) )
    | (?P<number>           \d{{1,6}} \ ? [.…]+ (?:\ (?:\.\.+|…))? )
    | (?P<bare_number>      \d{{1,6}} (?= \s+[^\s\dx:-] | \s*$ ) )
    | (?P<annotation>       \$\d+ | e\.p\. | [.…!?]+ | \([!?]+\)
                            | (?: ep | T?N | [-+=/~±∓∞⩲⩱□]+ ) (?![^\s,)]) (?<!--) )
    | (?P<open>             \( )
    | (?P<close>            \) )
      # Some programs pad a square's number with a space, as in "1- 7".
    | (?P<word>             (?: [^\s(){{}}\[;$!?*] | (?<=\d[-x:])\s(?=\d) )+ ) [!?*]*
    | (?P<stray>            \[.* | \S )
    )"""


class Token(NamedTuple):
    """One piece of a game's text. Its `kind` is the name of a group in `_TOKEN`."""

    kind: str
    text: str
    """For a tag, its value."""
    end: int
    name: str = ""
    """For a tag, its name."""


def tokens(text: str, start: int = 0) -> Iterator[Token]:
    """The tokens from index `start` on. Only white space lies between them."""
    for found in re.compile(_TOKEN).finditer(text, start):
        kind = str(found.lastgroup)
        if kind in ("tag", "loose_tag"):
            value = re.sub(r'\\(["\\])', r"\1", found[kind])
            yield Token("tag", value, found.end(), found["name"] or found["loose_name"])
        elif kind in ("word", "result"):
            spelling = found[kind].replace(" ", "").replace("\N{EN DASH}", "-")
            yield Token(kind, spelling, found.end())
        else:
            yield Token(kind, found[kind], found.end())


def token_at(text: str, start: int) -> Token:
    """The token that begins at index `start`, where there must be no white space."""
    return next(tokens(text, start))
