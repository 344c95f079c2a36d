"""How to run a program, as a `program:run=...` spec or a folder's bot.toml says."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from plyground.core.spec import Spec
from plyground.core.turn import Player
from plyground.errors import SpecError
from plyground.files.fields import check_not_too_large, checked_fields
from plyground.files.inputs import naming, read_toml
from plyground.registry.catalog import Entry
from plyground.registry.hooks import Program
from plyground.registry.options import REQUIRED, as_text, options_by_default
from plyground.registry.registry import Registry
from plyground.text import command_words, quoted

LINES = "lines"
MAX_MANIFEST_BYTES = 8 << 10
"""tomllib's memory grows with the square of a dotted key's length: 30 KB can take a gigabyte."""

_OPTION = "option."
_SHELL_WORDS = {"&&", "||", "|", ";", "<", ">", ">>"}
_A_COMMAND = 'a command, such as "./mybot" or ["java", "MyBot"]'
_A_TABLE = "a table: a line with its name in [brackets], and then lines of NAME = VALUE"
_Command = Annotated[str | list[str], _A_COMMAND]
_Table = Annotated[dict[str, Any], _A_TABLE]
_KEYS = {"run": _Command, "build": _Command, "protocol": str, "options": _Table, "settings": _Table}


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """How to build a program, run it and talk to it."""

    run: tuple[str, ...]
    build: tuple[str, ...] = ()
    protocol: str = LINES
    options: Mapping[str, str] = field(default_factory=dict)
    """These are for the program itself."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """These are for the protocol's adapter, which takes them as parameters with defaults."""

    def adapter(self, registry: Registry) -> Callable[[Program], Player]:
        """Return the function that makes a player of the running program.

        Raises `SpecError` if the protocol or a setting is unknown.
        """
        protocol = registry.protocols[self.protocol]
        values = self.setting_values(protocol)
        given = {name: values[name] for name in self.settings}
        return lambda program: protocol.target(program, self.options, **given)

    def setting_values(self, protocol: Entry) -> Mapping[str, Any]:
        """Return the value of each of a protocol's settings, with defaults for those not given."""
        parameters = options_by_default(protocol.target)
        known = {name: each for name, each in parameters.items() if each.default is not REQUIRED}
        for name in self.settings:
            if name not in known:
                choices = f"choose from {', '.join(known)}, or " if known else ""
                raise SpecError(
                    f"{protocol.name} has no setting {quoted(name)}; {choices}write the program's "
                    "own options as option.NAME=VALUE, or under [options] in a bot.toml"
                )
        return replace(protocol, options=known).values(self.settings)


def parse_command(protocol: str, text: str) -> Manifest:
    """Read what follows the colon in `uci:depth=8,option.Hash=16,run=stockfish`."""
    spec = Spec.parse_program(f"{protocol}:{text}")
    options = {}
    settings = {}
    for key, value in spec.options.items():
        if key.startswith(_OPTION):
            options[key.removeprefix(_OPTION)] = value
        else:
            settings[key] = value
    run = _words(spec.command, "run")
    return Manifest(run=run, protocol=protocol, options=options, settings=settings)


def read_manifest(file: Path) -> Manifest:
    """Read a bot.toml. `SpecError` says what to mend."""
    if file.is_file() and file.stat().st_size > MAX_MANIFEST_BYTES:
        raise SpecError(
            f"{file} is over {MAX_MANIFEST_BYTES >> 10} KB; "
            "keep only the lines that say how to build and run the bot"
        )
    table = read_toml(file)
    with naming(file):
        keys = checked_fields(table, _KEYS)
        if "run" not in keys:
            raise SpecError('it needs a line such as: run = "./mybot" (above any [table])')
        return Manifest(
            run=_words(keys["run"], "run"),
            build=_words(keys["build"], "build") if keys.get("build") else (),
            protocol=keys.get("protocol", LINES).strip().lower(),
            options=_as_texts(keys.get("options", {}), "options"),
            settings=_as_texts(keys.get("settings", {}), "settings"),
        )


def _as_texts(table: Mapping[str, object], key: str) -> dict[str, str]:
    """Return a table's values as a spec would write them."""
    texts = {}
    for name, value in table.items():
        if name in _KEYS:
            raise SpecError(f"move {name} to above the line [{key}]")
        check_not_too_large(name, value)
        if not (isinstance(value, str | int | float) and f"{name}{value}".isprintable()):
            raise SpecError(f"{quoted(name)} must be a number, true, false or one line of text")
        texts[name] = as_text(value)
    return texts


def _words(command: str | list[str], key: str) -> tuple[str, ...]:
    """Return the words of the command that is the value of `key`."""
    words = _split(command, key) if isinstance(command, str) else command
    if not words or not words[0] or any("\0" in word for word in words):
        raise SpecError(f"{key} must be {_A_COMMAND}")
    return tuple(words)


def _split(command: str, key: str) -> list[str]:
    """Split a command at spaces outside quotes. A backslash is an ordinary character."""
    words = command_words(command)
    if command.strip() and not words:
        raise SpecError(f"{key} has a quote that is not closed")
    for_a_shell = _SHELL_WORDS.intersection(words)
    if key == "build" and for_a_shell:
        raise SpecError(
            f"{key} has {min(for_a_shell)}, but is given to no shell; use a Makefile, or write "
            f'{key} = ["sh", "-c", "..."]'
        )
    return words
