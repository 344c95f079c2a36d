"""The questions that the menu asks."""

import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence

from plyground.core.spec import Spec
from plyground.core.turn import Quit
from plyground.errors import PlygroundError
from plyground.matches.play import MAX_NAME_CHARS
from plyground.registry.catalog import Entry
from plyground.registry.options import REQUIRED, Option, as_text
from plyground.terminal import EndOfInput, ask, say
from plyground.terminal.console import width

_LEAVING = ("q", "quit", "exit", "back")


def choose(
    question: str,
    choices: Sequence[str],
    default: str,
    notes: Sequence[str] = (),
    check: Callable[[str], None] | None = None,
) -> str:
    """Ask for one of `choices`, by its number, its name or the start of its name.

    With `check`, which raises `PlygroundError` to refuse one, any spec with options will do too.
    """
    say(f"\n{question}")
    room = max(map(len, choices))
    left = width(sys.stdout) - room - 8
    for number, choice in enumerate(choices, 1):
        note = (
            textwrap.shorten(notes[number - 1], left, placeholder="...")
            if notes and left >= 30
            else ""
        )
        say(f"  {number:<2} {choice:<{room}}  {note}".rstrip())
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    if check:
        say("Or type a name with its options, as NAME:OPTION=VALUE.")
    while True:
        typed = ask(f"Choose 1-{len(choices)} [{choices.index(default) + 1}]: ")
        answer = typed.lower()
        meant = [choice for choice in choices if choice.lower() == answer]
        meant = meant or [c for c in choices if c.lower().startswith(answer) and ":" not in c]
        if not answer or answer in numbered or len(meant) == 1:
            return numbered.get(answer) or (meant[0] if answer else default)
        if answer in _LEAVING:
            raise Quit
        if not (check and ":" in typed):
            say(f"Type a number from 1 to {len(choices)}, or quit.")
        elif _passes(check, typed):
            return typed


def with_option(spec: str, option: Option, check: Callable[[str], None]) -> str:
    """The spec, with a value for one more of its options."""
    parsed = Spec.parse(spec)
    while answer := ask(f"{option.name} [{as_text(option.default)}]: "):
        if answer.lower() in _LEAVING:
            raise Quit
        longer = str(Spec(name=parsed.name, options={**parsed.options, option.name: answer}))
        if _passes(check, longer):
            return longer
    return spec


def _passes(check: Callable[[str], None], spec: str) -> bool:
    try:
        check(spec)
    except PlygroundError as error:
        say(f"{error}.")
        return False
    return True


def notes_on(entries: Iterable[Entry]) -> dict[str, str]:
    """A few words on each entry that needs no option."""
    return {
        e.name: textwrap.shorten(e.summary.partition(". ")[0].rstrip("."), 60, placeholder="...")
        for e in entries
        if all(option.default is not REQUIRED for option in e.options.values())
    }


def ask_name(question: str, default: str) -> str:
    """A person's name."""
    say()
    while len(name := ask(f"{question} [{default}]: ")) > MAX_NAME_CHARS or not name.isprintable():
        say(f"Please use at most {MAX_NAME_CHARS} printable characters.")
    return name or default


def ask_starter(names: Sequence[str]) -> int:
    """The index of whoever is to start."""
    choices = [names[0], names[1] if names[1] != names[0] else f"the other {names[1]}"]
    return choices.index(choose("Who starts?", choices, choices[0]))


def ask_again() -> bool:
    """Whether to play another game."""
    say()
    try:
        while (answer := ask("Play again? [y/N]: ").lower()) not in (
            "",
            "y",
            "yes",
            "n",
            "no",
            "q",
            "quit",
        ):
            say("Type y or n.")
    except EndOfInput:
        return False
    return answer.startswith("y")
