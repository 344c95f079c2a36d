"""A submission's fault, as it can be seen again by someone who has the submission's files.

A submission plays in its own folder, wherever it was found. Its command must be run there too, or
the bot would not find the files that it opens.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import NamedTuple

from plyground.core.record import Fault
from plyground.core.spec import Spec
from plyground.text import command_line, command_words, listing

_FOLDER_AND_FILE = re.compile(r"(.*?[/\\])??([^/\\]*?\.py(?::.*)?|)", re.IGNORECASE | re.DOTALL)
_NOT_FOUND = re.compile("FileNotFoundError|ModuleNotFoundError")


class Reproduction(NamedTuple):
    """A fault, and where to run its command."""

    fault: Fault
    folder: str
    """In words, such as "the folder that holds code/bot.py"."""


def in_own_folder(
    fault: Fault, files: Sequence[str] = (), *, sandbox: bool = False
) -> Reproduction:
    """The fault as it reads in the bot's folder. `sandbox` keeps any that the command has."""
    words = command_words(fault.reproduce)
    place = _place_of_bot(words)
    if not sandbox and "--sandbox" in words:
        words.remove("--sandbox")
    if place is None:
        return Reproduction(replace(fault, reproduce=command_line(words)), "the bot's folder")
    bot = words[place]
    parts = _FOLDER_AND_FILE.fullmatch(bot)
    assert parts
    folder, file = parts.groups(default="")
    words[place] = file if file and not file.startswith("-") else f"./{file}"
    moved = replace(_without_folder(fault, folder), reproduce=command_line(words))
    main = (bot if file else f"{bot}bot.toml").removeprefix("./")
    if may_miss_a_neighbour(fault, files):
        return Reproduction(moved, f"a new folder that holds only a copy of {main}")
    return Reproduction(moved, f"the folder that holds {main}")


def may_miss_a_neighbour(fault: Fault, files: Sequence[str]) -> bool:
    """Whether a bot of one file lacked another. That may lie beside it, but was not its own."""
    return len(files) == 1 and bool(_NOT_FOUND.search(fault.message))


def with_own_plugins(reproduction: Reproduction) -> Reproduction:
    """The same for a student, who has copies of the instructor's plugins, and not the paths."""
    fault, folder = reproduction
    words = command_words(fault.reproduce)
    plugins = [word for flag, word in pairwise(words) if flag == "--plugin"]
    if not plugins:
        return reproduction
    names = {plugin: PureWindowsPath(plugin).name for plugin in plugins}  # it takes either slash
    folders = {plugin.removesuffix(name) for plugin, name in names.items()}
    for each in sorted(folders - {os.sep}, key=len, reverse=True):  # one may be inside another
        fault = _without(fault, re.escape(each))
    fault = replace(fault, reproduce=command_line([names.get(word, word) for word in words]))
    return Reproduction(fault, f"{folder}, with a copy of {listing(list(names.values()))} there")


def bot_in(command: str) -> str:
    """The bot file or the folder that a fault's command plays, if it plays one."""
    words = command_words(command)
    place = _place_of_bot(words)
    return "" if place is None else words[place]


def _place_of_bot(words: list[str]) -> int | None:
    if "--board" not in words:
        return None
    second = words.index("--board") - 1  # the two players come just before that flag
    for place in (second - 1, second):
        word = words[place]
        if Spec.is_bot_file(word) or word.endswith(("/", "\\")):
            return place
    return None


def _without_folder(fault: Fault, folder: str) -> Fault:
    ending = re.escape(folder.removeprefix("./"))
    if not ending:
        return fault
    # Tracebacks may have the absolute path, which ends with the folder as it was given.
    in_a_traceback = rf'(?<=File ")([^"\n]*[/\\])?{ending}'
    at_start_of_a_path = rf"(?<![\w/\\.])(\./)?{ending}"
    return _without(fault, f"{in_a_traceback}|{at_start_of_a_path}")


def _without(fault: Fault, pattern: str) -> Fault:
    found = re.compile(pattern)
    return replace(
        fault,
        message=found.sub("", fault.message),
        traceback=found.sub("", fault.traceback),
        output=found.sub("", fault.output),
    )
