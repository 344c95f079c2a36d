"""What names a program: a `program:run=...` spec, or a folder's bot.toml."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from plyground.core.turn import Player
from plyground.errors import SpecError
from plyground.files.writing import read_toml
from plyground.registry.hooks import Program
from plyground.registry.options import REQUIRED, as_text, options_by_default
from plyground.registry.registry import Registry
from plyground.text import quoted, suggestion

LINES = "lines"
MAX_MANIFEST_BYTES = 8 << 10
"""tomllib's memory grows with the square of a dotted key's length: 30 KB can take a gigabyte."""
_KEYS = ("run", "build", "protocol", "options", "settings")
_SHELL_WORDS = {"&&", "||", "|", ";", "<", ">", ">>"}


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """How to build a program, run it and talk to it."""

    run: tuple[str, ...]
    build: tuple[str, ...] = ()
    protocol: str = LINES
    options: Mapping[str, str] = field(default_factory=dict)
    """For the program itself."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """For the protocol's adapter, which takes them as parameters with defaults."""

    def adapter(self, registry: Registry) -> Callable[[Program], Player]:
        """What greets the running program. `SpecError` if the protocol or a setting is unknown."""
        entry = registry.protocols[self.protocol]
        parameters = options_by_default(entry.target)
        known = {name: each for name, each in parameters.items() if each.default is not REQUIRED}
        for name in sorted(self.settings.keys() - known.keys()):
            others = f"choose from {', '.join(known)}, or " if known else ""
            raise SpecError(
                f"{entry.name} has no setting {quoted(name)}; {others}write the program's own "
                "options as option.NAME=VALUE, or under [options] in a bot.toml"
            )
        values = replace(entry, options=known).values(self.settings)
        given = {name: values[name] for name in self.settings}
        return lambda program: entry.target(program, self.options, **given)


def parse_command(protocol: str, text: str) -> Manifest:
    """Read what follows the colon in `uci:depth=8,option.Hash=16,run=stockfish`."""
    found = re.fullmatch(r"(?:(.*?),)??\s*run=(.*)", text, re.DOTALL)
    if not found:
        raise SpecError(f"{quoted(text)} does not say what to run; end it with run=COMMAND")
    options: dict[str, str] = {}
    settings: dict[str, str] = {}
    for pair in found[1].split(",") if found[1] else ():
        option = re.fullmatch(r"\s*(option\.)?([^=]+)=(.*)", pair)
        if not (option and unquote(pair).isprintable()):
            raise SpecError(f"{quoted(pair)} is not option.NAME=VALUE, and run= must come last")
        table = options if option[1] else settings
        table[unquote(option[2]).strip()] = unquote(option[3]).strip()
    run = _words(found[2], "run")
    return Manifest(run=run, protocol=protocol, options=options, settings=settings)


def read_manifest(file: Path) -> Manifest:
    """Read a bot.toml."""
    try:
        if file.stat().st_size > MAX_MANIFEST_BYTES:
            raise SpecError(
                f"{file} is over {MAX_MANIFEST_BYTES >> 10} KB; "
                "keep only the lines that say how to build and run the bot"
            )
        return _manifest(read_toml(file), file)
    except OSError as error:
        raise SpecError(f"cannot read {file}: {error.strerror}") from error
    except SpecError:
        raise
    except ValueError as error:  # Python converts no number of thousands of digits
        raise SpecError(f"{file} has a number that is far too long; shorten it") from error


def _manifest(table: Mapping[str, object], file: Path) -> Manifest:
    keys = {key.lower(): value for key, value in table.items()}
    try:
        for key in keys.keys() - _KEYS:
            raise SpecError(f"there is no key {quoted(key)}; {suggestion(key, _KEYS)}")
        if "run" not in keys:
            raise SpecError('it needs a line such as: run = "./mybot" (above any [table])')
        return Manifest(
            run=_words(keys["run"], "run"),
            build=_words(keys["build"], "build") if keys.get("build") else (),
            protocol=str(keys.get("protocol", LINES)).strip().lower(),
            options=_table(keys.get("options", {}), "options"),
            settings=_table(keys.get("settings", {}), "settings"),
        )
    except SpecError as error:
        raise SpecError(f"{file}: {error}") from None


def _table(table: object, key: str) -> dict[str, str]:
    """A table's values as a spec would write them."""
    if not isinstance(table, dict):
        raise SpecError(f"{key} must be a table: a line [{key}], and then lines of NAME = VALUE")
    for name, value in table.items():
        if name in _KEYS:
            raise SpecError(f"move {name} to above the line [{key}]")
        if not (isinstance(value, str | int | float) and f"{name}{value}".isprintable()):
            raise SpecError(f"{quoted(name)} must be a number, true, false or one line of text")
    return {name: as_text(value) for name, value in table.items()}


def _words(command: object, key: str) -> tuple[str, ...]:
    """A command's words. Text is split at spaces outside quotes, and backslashes are literal."""
    if isinstance(command, str):
        lexer = shlex.shlex(command, posix=True)
        lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
        try:
            command = list(lexer)
        except ValueError:
            raise SpecError(f"{key} has a quote that is not closed") from None
        if key == "build" and (shell := _SHELL_WORDS.intersection(command)):
            raise SpecError(
                f"{key} has {min(shell)}, but is given to no shell; use a Makefile, or write "
                f'{key} = ["sh", "-c", "..."]'
            )
    if not (isinstance(command, list) and command and command[0] and all(map(_is_word, command))):
        raise SpecError(f'{key} must be a command, such as "./mybot" or ["java", "MyBot"]')
    return tuple(command)


def _is_word(word: object) -> bool:
    return isinstance(word, str) and "\0" not in word
