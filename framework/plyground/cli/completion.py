"""Answering the Tab key. Typer has the shells' scripts, and completes commands and flags.

The answer must be quick and silent. So no plugin is probed: one that the index does not know is
passed over. And no file is run because a half-typed line names it.
"""

import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any, NoReturn

from typer._click.shell_completion import CompletionItem, split_arg_string
from typer._completion_classes import completion_init
from typer.core import TyperGroup

from plyground.cli.app import build_app, is_built_in
from plyground.cli.loading import read_ahead
from plyground.registry import index
from plyground.registry.catalog import Catalog
from plyground.registry.plugins import Installation
from plyground.registry.registry import Registry

_PLAYERS = ("A", "B", "NEW", "OLD", "PLAYER", "PLAYER_OR_FOLDER...", "--player")
"""The arguments, as the usage line calls them, and the flags that take a player."""
_BOARDS = ("--board", "--serve-board")
_QUICK_IMPORT_SECONDS = 0.25
_PLAIN_NAME = re.compile(r"[\w.+-]+")


def complete() -> NoReturn:
    """Print what the shell's script asks for, and exit."""
    warnings.simplefilter("ignore")
    with redirect_stderr(StringIO()), suppress(Exception):
        with redirect_stdout(sys.stderr):
            app = _app(_typed_words())
        completion_init()
        app.main([], "plyground")
    sys.exit(1)


def _typed_words() -> list[str]:
    """The arguments before the one that is being typed."""
    if "COMP_WORDS" in os.environ and "COMP_CWORD" in os.environ:
        _mend_bash_words()
        return split_arg_string(os.environ["COMP_WORDS"])[1 : int(os.environ["COMP_CWORD"])]
    line = os.environ.get("_TYPER_COMPLETE_ARGS", "")
    words = split_arg_string(line)[1:]
    return words if line.endswith(" ") else words[:-1]


def _mend_bash_words() -> None:
    """Bash parts `minimax:depth=3` into five words, which typer would take for five arguments."""
    words = os.environ["COMP_WORDS"].split("\n")
    place = int(os.environ["COMP_CWORD"])
    if place > len(words):
        return
    typed = "\n".join(words[:place]).removesuffix("\n=")
    joined = re.sub(r"\n([:=@]+)\n", r"\1", typed).split("\n")
    os.environ["COMP_WORDS"] = "\n".join(joined + words[place:])
    os.environ["COMP_CWORD"] = str(len(joined))


def _app(words: list[str]) -> TyperGroup:
    ahead = read_ahead(words)
    installation = Installation.find(ahead.without)
    index.recall(installation.without_summaries())
    installation.plugins = [
        plugin for plugin in installation.plugins if plugin.is_bundled or plugin.summary
    ]
    registry = Registry(installation)

    wanted = ahead.command
    if not (is_built_in(wanted, registry) or _is_quick_to_build(wanted, registry)):
        wanted = ""
    app = build_app(registry, wanted)
    for command in (app, *app.commands.values()):
        for parameter in command.params:
            if offer := _offer(command.name, parameter, registry):
                parameter.shell_complete = partial(_items, offer)  # type: ignore[method-assign]
    return app


def _is_quick_to_build(command: str, registry: Registry) -> bool:
    if command not in registry.commands:
        return False
    return registry.commands[command].import_seconds <= _QUICK_IMPORT_SECONDS


def _offer(
    command: str | None, parameter: Any, registry: Registry
) -> Callable[[str], Iterable[str]] | None:
    """The function that lists a parameter's values from the start of one, if we know them."""
    called = parameter.opts[0] if parameter.param_type_name == "option" else parameter.metavar
    if called in _PLAYERS:
        return partial(_names_or_files, [registry.players])
    if called in _BOARDS:
        return partial(_names, [registry.boards])
    if (command, called) == ("check", "TARGET"):
        return partial(_names_or_files, [registry.boards, registry.players])
    if (command, called) == ("plugins", "NAME"):
        return lambda start: _names(registry.catalogs(), start)
    if called == "--no-plugin":
        return lambda _: registry.installation.short_names()
    return None


def _items(offer: Callable[[str], Iterable[str]], ctx: object, start: str) -> list[CompletionItem]:
    values = {value for value in offer(start) if value.startswith(start)}
    return [CompletionItem(value) for value in sorted(values)]


def _names(catalogs: Iterable[Catalog], start: str) -> list[str]:
    return [entry.name for each in catalogs for entry in each if entry.name.startswith(start)]


def _names_or_files(catalogs: Iterable[Catalog], start: str) -> list[str]:
    """A shell completes paths by itself, but only if it is offered nothing else."""
    names = _names(catalogs, start)
    if not names:
        return []
    for path in Path().glob(f"{start}*"):
        # zsh's script evaluates what it is given, so odd names are left to the shell.
        if _PLAIN_NAME.fullmatch(path.name) and not path.name.startswith((".", "__")):
            names.append(f"{path.name}/" if path.is_dir() else path.name)
    return names
