"""Turning bytes into text, making other people's text safe to show, and wording messages."""

import difflib
import logging
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

__all__ = ["decoded", "listing", "one_line", "quoted", "suggestion", "without_secrets"]

# They are tried in this order, after any byte order mark. Latin-1 can read every byte, so the
# library never goes on to guess.
_EXPECTED_ENCODINGS = ("utf-8", "windows-1252", "latin-1")

# Control characters but the newline, the marks that reorder text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|\d*$)", re.IGNORECASE)
_SHORTEST_SECRET = 6  # a shorter value, such as "true", is likelier to be an ordinary word

# The decoder takes an empty file for one that it could not read, and would log a warning.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decoded(content: bytes) -> str:
    """The text of a file as people save it: in UTF-8, UTF-16, Windows-1252 or Latin-1."""
    from bs4.dammit import UnicodeDammit  # slow to import, and most commands decode nothing

    return str(UnicodeDammit(content, user_encodings=_EXPECTED_ENCODINGS).unicode_markup)


def plain(text: str) -> str:
    """Spell out whatever could drive a terminal or fail to encode, keeping line breaks."""
    tidy = text.replace("\r\n", "\n").replace("\t", "    ")
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], tidy)


def one_line(text: str, limit: int = 200) -> str:
    """`plain` text on a single line of at most `limit` characters."""
    line = plain(text[: limit + 1]).replace("\n", "\\n")
    return line if len(line) <= limit else f"{line[: limit - 3]}..."


def quoted(text: str) -> str:
    """What somebody typed, short enough to repeat in a message."""
    return f"'{one_line(text, 60)}'"


@cache
def names_a_secret(variable: str) -> bool:
    """Whether an environment variable is called as a key or a password would be."""
    names_a_place = variable.endswith(("_FILE", "_PATH", "_DIR"))
    return bool(_SECRET_NAME.search(variable)) and not names_a_place


def secrets_in_environment() -> dict[str, str]:
    """The value of each environment variable that is named as a secret, and its name."""
    values = {os.environ[name].strip(): name for name in os.environ if names_a_secret(name)}
    return {value: name for value, name in values.items() if len(value) >= _SHORTEST_SECRET}


def without_secrets(text: str) -> str:
    """Put `$NAME` in place of each of the environment's secrets."""
    secrets = secrets_in_environment()
    for secret in sorted(secrets, key=len, reverse=True):  # one may be a part of another
        text = text.replace(secret, f"${secrets[secret]}")
    return text


def listing(items: Sequence[str], limit: int = 30) -> str:
    """The first `limit` items, and how many more there are."""
    more = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def suggestion(word: str, known: Iterable[str]) -> str:
    """Advice on a misspelt word: the nearest known word if one is near, and all the choices."""
    choices = sorted(known)
    near = difflib.get_close_matches(word[:60].lower(), choices, n=1)
    if near:
        return f"did you mean '{near[0]}'? Choose from {listing(choices)}"
    return f"choose from {listing(choices)}"


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, such as `1 game` or `2,000 games`."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def duration(seconds: float | None) -> str:
    """A move's time, such as `0.4 ms` or `1.25 s`; a dash if it is not known."""
    if seconds is None:
        return "-"
    if seconds < 0.01:
        return f"{seconds * 1000:.1f} ms"
    if seconds < 0.1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.2f} s"


def abbreviations(labels: Iterable[str], width: int) -> dict[str, str]:
    """A short form of each label. They all differ, and exceed `width` only where they must."""
    short = {label: label for label in labels}
    too_long = [label for label in short if len(label) > width]
    while too_long:
        room = width - len("..")
        # Labels that begin alike most often differ at the end, so the second try keeps more of it.
        for head in (room, room // 3):
            trials = {label: _elided(label, head, room - head) for label in too_long}
            uses = Counter([*trials.values(), *short.values()])
            for label, form in trials.items():
                if uses[form] == 1:
                    short[label] = form
                    too_long.remove(label)
        width += 2
        too_long = [label for label in too_long if len(label) > width]
    return short


def _elided(label: str, head: int, tail: int) -> str:
    return f"{label[:head]}..{label[len(label) - tail :]}"


def command_line(words: Sequence[str]) -> str:
    """Return these words as they would be typed at this system's prompt."""
    if sys.platform == "win32":
        return " ".join(map(_quoted_for_windows, words))
    return shlex.join(words)


def command_words(line: str) -> list[str]:
    """Return the words of a `command_line` from any system; or none, if a quote is left open."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    words.escape = ""  # no `command_line` escapes with a backslash, and Windows has them in paths
    try:
        return list(words)
    except ValueError:
        return []


def _quoted_for_windows(word: str) -> str:
    """cmd.exe and PowerShell both take double quotes, and need them even for a comma."""
    if re.fullmatch(r"[\w./\\][\w+=:@./\\-]*|--[\w-]+", word):
        return word
    # Backslashes are doubled where a quote follows them, and so is a quote inside the word.
    inside = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    return f'"{inside}"'
