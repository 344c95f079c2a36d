"""Specs: the text that names a board, a player or a file, and gives its options.

    minimax:depth=4@grpcs://host:50051    a name, with options and an address
    bots/ada.py:c=0.7                     a bot file, with options
    uci:depth=8,run=stockfish             a program: its protocol, settings and command
    games.pgn:plies=8                     a file of data, with options
    new=bots/ada.py                       any player, with a label

Only the syntax is checked here. No name is looked up, and no file is opened.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from types import MappingProxyType
from typing import Self
from urllib.parse import quote, unquote

from plyground.errors import SpecError
from plyground.text import one_line, quoted

NAME = re.compile(r"[a-z][a-z0-9_-]*")
MAX_SPEC_CHARS = 4096
MAX_LABEL_CHARS = 40
MANIFEST = "bot.toml"
MAIN_FILES = ("bot.py", "main.py")
"""A folder's Python bot is the first of these that it has."""

_NAME_AND_OPTION = re.compile(rf"{NAME.pattern}:[\w. -]+=")
_BOT_FILE = re.compile(r"(?P<path>.*?\.py)(?::(?P<options>.*))?", re.IGNORECASE | re.DOTALL)
_DATA_FILE = re.compile(r"(?P<path>.*?)(?::(?P<options>\w+=[^:/\\]*))?", re.DOTALL)
# The '=' of an option comes after a ':', so no label can be taken for the start of a spec.
_LABELLED = re.compile(r"(?P<label>[^=:@/\\]*)=(?P<spec>.*)", re.DOTALL)
_PROGRAM = re.compile(r"(?:(?P<options>.*?),)??\s*run=(?P<command>.*)", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Spec:
    """A spec, taken apart. It has either a `name` or a `path`."""

    name: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    address: str = ""
    path: str = ""
    command: str = ""
    """What follows a program's `run=`, as it was written."""

    @staticmethod
    @lru_cache(maxsize=256)
    def parse(text: str) -> "Spec":
        """Read `name[:key=value,...][@address]` or `FILE.py[:key=value,...]`."""
        _check_length(text)
        if bot_file := _match_bot_file(text):
            return Spec(path=bot_file["path"], options=_options(bot_file["options"], text))
        local, at, address = text.partition("@")
        name, _, pairs = local.partition(":")
        _check_name(name, text)
        if at and not address:
            raise SpecError(
                f"{quoted(text)} needs an address after the '@', as in {name}@host:50051"
            )
        return Spec(name=name, options=_options(pairs, text), address=address)

    @staticmethod
    def parse_program(text: str) -> "Spec":
        """Read `protocol:[key=value,...,]run=COMMAND`. The command may hold any character."""
        _check_length(text)
        name, _, rest = text.partition(":")
        _check_name(name, text)
        found = _PROGRAM.fullmatch(rest)
        if not found:
            raise SpecError(f"{quoted(rest)} does not say what to run; end it with run=COMMAND")
        return Spec(name=name, options=_options(found["options"], text), command=found["command"])

    @staticmethod
    def parse_file(text: str) -> "Spec":
        """Read `FILE[:key=value,...]`, where the file may have any name."""
        _check_length(text)
        found = _DATA_FILE.fullmatch(text)
        assert found  # any text can be a path
        return Spec(path=found["path"], options=_options(found["options"], text))

    @staticmethod
    def parse_label(text: str) -> tuple[str, str]:
        """Read `[LABEL=]SPEC`, and give the label or "", and the text of the spec."""
        found = _LABELLED.fullmatch(text)
        if not found:
            return "", text
        label, spec = found["label"].strip(), found["spec"].strip()
        if not (label and spec):
            raise SpecError(f"{quoted(text)} is not LABEL=PLAYER, as in new=bot.py; give both")
        if one_line(label, MAX_LABEL_CHARS) != label:
            raise SpecError(
                f"the label {quoted(label)} must be at most {MAX_LABEL_CHARS} printable characters"
            )
        return label, spec

    @staticmethod
    def name_of(text: str) -> str:
        """The name that a spec starts with, or "" if it is a path. This never raises."""
        name = re.split("[:@]", text, maxsplit=1)[0]
        if NAME.fullmatch(name) and not Spec.is_bot_file(text):
            return name
        return ""

    @staticmethod
    def is_bot_file(text: str) -> bool:
        """Whether `parse` would read the text as a `.py` file. This never raises."""
        return _match_bot_file(text) is not None

    @property
    def scheme(self) -> str:
        """The address's transport, such as `grpcs`; or "" if it names none."""
        return self.address.rpartition("://")[0]

    @property
    def hosts(self) -> str:
        """The address without its scheme."""
        return self.address.rpartition("://")[2]

    def with_options(self, options: Mapping[str, str]) -> Self:
        """The same spec with more options, which replace any that have the same keys."""
        return replace(self, options={**self.options, **options})

    def without_address(self) -> Self:
        """The spec as the server at its address is given it."""
        return replace(self, address="")

    def __str__(self) -> str:
        pairs = [f"{key}={quote(value, safe=':/+')}" for key, value in self.options.items()]
        if self.command:
            pairs.append(f"run={self.command}")
        text = self.path or self.name
        if pairs:
            text += ":" + ",".join(pairs)
        if self.address:
            text += f"@{self.address}"
        return text


def _match_bot_file(text: str) -> re.Match[str] | None:
    if _NAME_AND_OPTION.match(text):  # in `mine:model=net.py`, the file is only an option's value
        return None
    return _BOT_FILE.fullmatch(text)


def _check_length(text: str) -> None:
    if len(text) > MAX_SPEC_CHARS:
        raise SpecError(f"a spec may have at most {MAX_SPEC_CHARS} characters")


def _check_name(name: str, text: str) -> None:
    if NAME.fullmatch(name):
        return
    advice = "a name is lower-case letters, digits, '-' and '_'"
    if NAME.fullmatch(name.lower()):
        advice = f"did you mean '{name.lower()}'? {advice}"
    raise SpecError(f"{quoted(text)} is neither a name nor a .py file; {advice}")


def _options(pairs: str | None, text: str) -> Mapping[str, str]:
    """Read `key=value,...`, which is part of the spec `text`."""
    if not pairs:
        return MappingProxyType({})
    options: dict[str, str] = {}
    for pair in pairs.split(","):
        key, equals, value = pair.partition("=")
        key = unquote(key.strip())
        if not (key and equals):
            raise SpecError(
                f"{quoted(pair)} in {quoted(text)} is not key=value "
                "(a comma inside a value is written %2C)"
            )
        if key in options:
            raise SpecError(f"{quoted(text)} sets {quoted(key)} twice; keep one")
        options[key] = unquote(value.strip())
    return MappingProxyType(options)  # read-only, since `parse` gives one Spec to many callers
