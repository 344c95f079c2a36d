"""Loading the plugins that a command line asks for.

Plugins add commands, so they must be loaded before typer can parse anything.
"""

import faulthandler
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from plyground.errors import UnknownNameError
from plyground.registry import index
from plyground.registry.plugins import (
    NO_PLUGINS_VARIABLE,
    Installation,
    Plugin,
    file_plugins,
    files_in_variable,
    unwanted_names,
)
from plyground.registry.registry import Registry
from plyground.terminal import say
from plyground.text import quoted, suggestion


@dataclass
class ReadAhead:
    """What must be known of a command line before it is parsed."""

    files: list[str] = field(default_factory=list)
    without: list[str] = field(default_factory=list)
    command: str = ""
    """The command's name, or `--version`."""
    arguments: list[str] = field(default_factory=list)
    """The other words, with the command, which are for typer."""


def read_ahead(arguments: Sequence[str], *, after_the_command: bool = False) -> ReadAhead:
    """Take out `--no-plugin` wherever it is, and each `--plugin` that is before the command.

    One `after_the_command` is taken only if so asked, since a plugin's command may have that flag.
    """
    ahead = ReadAhead()
    words = list(arguments)
    while words:
        word = words.pop(0)
        flag, has_value, value = word.partition("=")
        is_a_file = flag == "--plugin" and (after_the_command or not ahead.command)
        if (is_a_file or flag == "--no-plugin") and (has_value or words):
            values = ahead.files if is_a_file else ahead.without
            values.append(value if has_value else words.pop(0))
            continue
        ahead.arguments.append(word)
        if word == "--" and ahead.command:
            break
        if not ahead.command and (word == "--version" or not word.startswith("-")):
            ahead.command = word
    ahead.arguments += words
    return ahead


def load_plugins(ahead: ReadAhead) -> Registry:
    """Return a registry with the plugins that are named before the command."""
    files = file_plugins([*files_in_variable(), *filter(None, ahead.files)])
    installation = Installation.find(ahead.without)
    _check_names(installation, ahead.without)
    if ahead.without:  # for every process that this one starts, and every call of the library
        os.environ[NO_PLUGINS_VARIABLE] = ",".join([*unwanted_names(), *ahead.without])

    afresh = ahead.command == "plugins" and "--refresh" in ahead.arguments
    index.summarise(installation.without_summaries(), installation, afresh=afresh)
    if files:
        _name_fatal_lines()
    return Registry(installation, files)


def with_later_plugins(registry: Registry, later: ReadAhead) -> Registry:
    """Add those that are named after it."""
    _name_fatal_lines()
    return registry.with_files(filter(None, later.files), replacing=False)


def _name_fatal_lines() -> None:
    """A file is being worked on, so it is not run a second time to see if it ends the process."""
    faulthandler.enable(sys.__stderr__ or sys.stderr)


def warn_of_broken(registry: Registry) -> None:
    """Name each plugin that the user would miss."""
    for plugin in registry.plugins:
        if plugin.origin not in registry.broken:
            continue
        warning = f"Warning: the plugin {plugin.origin} is broken: {registry.broken[plugin.origin]}"
        if not plugin.is_file:
            warning += f"\n{way_out(plugin, registry)}"
        say(warning, error=True)


def warn_of_taken_names(registry: Registry) -> None:
    """Name each file with a game that bots cannot import, though its name says that they can."""
    games = {entry.origin for entry in registry.boards}
    for file in registry.files:
        name = Path(file).stem
        if file in games and name.isidentifier() and not registry.modules.name_of(file):
            say(
                f"Warning: a bot cannot import {file}, since `import {name}` gives another "
                "module; rename the file",
                error=True,
            )


def way_out(plugin: Plugin, registry: Registry) -> str:
    """What to do about an installed plugin that is broken."""
    again = "`plyground plugins --refresh` tries it again"
    name = registry.installation.short_name(plugin)
    return f"Leave it out with --no-plugin {name} or {NO_PLUGINS_VARIABLE}={name}; {again}."


def _check_names(installation: Installation, flagged: Sequence[str]) -> None:
    """A name in the variable gets only a warning, since other environments may share that."""
    for name in installation.unknown_names:
        known = installation.short_names()
        advice = suggestion(name, known) if known else "there is none but Plyground's own"
        problem = f"there is no installed plugin {quoted(name)}; {advice}"
        if name in flagged:
            raise UnknownNameError(f"--no-plugin: {problem}")
        say(f"Warning: {NO_PLUGINS_VARIABLE}: {problem}", error=True)
