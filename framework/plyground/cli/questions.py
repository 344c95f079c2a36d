"""The questions that the menu asks. Each is asked again until its answer will do."""

import math
import sys
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from plyground.core.spec import Spec
from plyground.core.turn import Quit
from plyground.errors import PlygroundError
from plyground.matches.play import checked_name
from plyground.registry.options import Option, as_text
from plyground.terminal import EndOfInput, ask, say
from plyground.terminal.console import width

Check: TypeAlias = Callable[[str], object]
"""Raises `PlygroundError` for an answer that will not do."""

_WORDS_TO_LEAVE = ("q", "quit", "exit", "back")
_NUMBER_WIDTH = 8  # with the spaces around the columns
_LEAST_NOTE_WIDTH = 30
_LONG_LIST = 15
_MOST_COLUMNS = 3


@dataclass(frozen=True)
class Item:
    """One line of a list to choose from."""

    title: str
    spec: str = ""
    """The board or the player that it stands for, if any."""
    note: str = ""

    @property
    def label(self) -> str:
        """The title, and the spec too if it is another word."""
        if self.spec in ("", self.title.lower()):
            return self.title
        return f"{self.title} ({self.spec})"


def choose(question: str, choices: Sequence[str]) -> int:
    """Ask for one of the choices, and give its index. The first is the default."""
    items = [Item(choice) for choice in choices]
    _show(question, items)
    while True:
        index = _index_meant(ask(f"Choose 1-{len(items)} [1]: ") or "1", items)
        if index is not None:
            return index
        say(f"Type a number from 1 to {len(items)}, or quit.")


def choose_spec(
    question: str, items: Sequence[Item], default: str, check: Check, unlisted: Sequence[Item] = ()
) -> str:
    """Ask for one of the items, or for any spec with options, and give the spec.

    One of the `unlisted` items can be chosen by its whole title.
    """
    specs = [item.spec for item in items]
    number = specs.index(default) + 1 if default in specs else 1
    by_name = {item.title.lower(): item.spec for item in (*unlisted, *items)}
    by_name |= {spec.lower(): spec for spec in specs}
    _show(question, items)
    say("Or type a name with its options, as NAME:OPTION=VALUE.")
    while True:
        typed = ask(f"Choose 1-{len(items)} [{number}]: ") or str(number)
        if typed.lower() in by_name:
            return by_name[typed.lower()]
        index = _index_meant(typed, items)
        if index is not None:
            return specs[index]
        if ":" not in typed:
            say(f"Type a number from 1 to {len(items)}, or quit.")
        elif _passes(check, typed):
            return typed


def ask_option(spec: str, option: Option, check: Check) -> str:
    """Ask for the value of one option, and give the spec with that added, unless it is default."""
    prompt = f"{option.name} ({option.words})" if option.words else option.name
    default = ""
    if not option.is_required:
        default = as_text(option.default)
        prompt = f"{prompt} [{default}]"
    while True:
        answer = ask(f"{prompt}: ") or default
        if answer.lower() in _WORDS_TO_LEAVE:
            raise Quit
        if answer == default and not option.is_required:
            return spec
        longer = str(Spec.parse(spec).with_options({option.name: answer}))
        if answer and _passes(check, longer):
            return longer


def ask_name(question: str, default: str) -> str:
    """Ask for a person's name."""
    say()
    while True:
        name = ask(f"{question} [{default}]: ") or default
        if _passes(checked_name, name):
            return name


def ask_to_play_again() -> bool:
    """Ask whether to play another game."""
    say()
    while True:
        try:
            answer = ask("Play again? [y/N]: ").lower()
        except EndOfInput:
            return False
        if answer in ("y", "yes"):
            return True
        if answer in ("", "n", "no", "q", "quit"):
            return False
        say("Type y or n.")


def _show(question: str, items: Sequence[Item]) -> None:
    """List the items, with their specs and notes if there is room for those."""
    say(f"\n{question}")
    room = width(sys.stdout) - _NUMBER_WIDTH
    labels = [item.label for item in items]
    if max(map(len, labels)) > room:
        labels = [item.title for item in items]
    label_width = max(map(len, labels))
    lines = [f"  {number:<2} {label:<{label_width}}" for number, label in enumerate(labels, 1)]
    note_width = room - label_width
    if len(items) > _LONG_LIST and not any(item.note for item in items):
        lines = _in_columns(lines)
    elif note_width >= _LEAST_NOTE_WIDTH:
        notes = [textwrap.shorten(item.note, note_width, placeholder="...") for item in items]
        lines = [f"{line}  {note}" for line, note in zip(lines, notes, strict=True)]
    for line in lines:
        say(line.rstrip())


def _in_columns(lines: Sequence[str]) -> list[str]:
    """Set lines of one length side by side, to be read downwards."""
    fit = width(sys.stdout) // len(lines[0])
    columns = max(1, min(fit, _MOST_COLUMNS))
    height = math.ceil(len(lines) / columns)
    return ["".join(lines[row::height]) for row in range(height)]


def _index_meant(typed: str, items: Sequence[Item]) -> int | None:
    """The item with that number or name, or the only one whose name starts so; or else None."""
    answer = typed.lower()
    numbers = [str(number) for number in range(1, len(items) + 1)]
    if answer in numbers:
        return numbers.index(answer)
    starting_so = []
    for index, item in enumerate(items):
        names = item.title.lower(), item.spec.lower()
        if answer in names:
            return index
        has_options = ":" in item.spec  # its name starts as that of the plain item does
        if not has_options and any(name.startswith(answer) for name in names):
            starting_so.append(index)
    if len(starting_so) == 1:
        return starting_so[0]
    if answer in _WORDS_TO_LEAVE:
        raise Quit
    return None


def _passes(check: Check, answer: str) -> bool:
    try:
        check(answer)
    except PlygroundError as error:
        say(f"{error}.")
        return False
    return True
