"""The files of a kit. Its templates are beside this module."""

import json
import os
import random
import re
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import jinja2

from plyground.core.board import Board, defines_evaluate, side_name
from plyground.core.moves import Move
from plyground.core.spec import Spec
from plyground.errors import SpecError, blaming_board
from plyground.frontend import setting
from plyground.grading.kit import terms
from plyground.grading.kit.ladder import GAMES, SEED, measure
from plyground.grading.kit.needs import Needs, needs_of
from plyground.grading.marks import in_figures, needed, percent
from plyground.isolation.folders import write_folder
from plyground.matches.openings import live_position
from plyground.registry.plugins import Installation, file_plugins
from plyground.registry.registry import Registry
from plyground.text import count, listing, one_line, plain
from plyground.version import VERSION

_OWN_FILES = ("bot.py", "rubric.toml", "README.md", "openings.txt")
_EXAMPLE_PLIES = 4


@dataclass(frozen=True)
class Kit:
    """The content of each file by its name, and what its instructor is told of the baselines."""

    files: dict[str, bytes]
    summary: str


def make_kit(board: str, registry: Registry, seconds: float, *, force: bool = False) -> Kit:
    """Measure baselines on this board, for at most `seconds`, and fill in the templates."""
    start = live_position(board, (), registry)
    needs = needs_of(start.spec, registry)
    if needs.answers and not force:
        place = "plugin file" if needs.plugin else "package"
        raise SpecError(
            f"{needs.plugin or needs.package} would give students a player, an engine or a solver "
            f"too ({listing(needs.answers)}); move that to a {place} of its own, which the game "
            f"does not import, or add {setting('force')} if they may have it"
        )
    _check_that_it_travels(start.spec, needs)
    with blaming_board():
        about_the_board = _example(start.board)
    with _as_a_student_has_it(needs, registry) as students_registry:
        ladder = measure(start.spec, students_registry, seconds)

    words = about_the_board | {
        "version": VERSION,
        "spec": start.spec,
        "game": registry.boards.describe(start.spec),
        "needs": needs,
        "ladder": ladder,
        "levels": terms.levels_of(ladder),
        "games": GAMES,
        "seed": SEED,
        "grace": terms.GRACE,
        "move_time": terms.move_time(ladder),
        "student_moves": terms.student_moves(ladder),
    }
    files = {name: _filled(f"{name}.in", words).encode() for name in _OWN_FILES}
    if not ladder.openings:
        del files["openings.txt"]
    return Kit(files | needs.files, _filled("measured.in", words))


def _check_that_it_travels(spec: str, needs: Needs) -> None:
    for name in needs.files:
        if name.lower() in map(str.lower, _OWN_FILES):
            raise SpecError(f"the plugin has a file {name}, and so has every kit; rename it")
    for option, value in Spec.parse(spec).options.items():
        if os.path.isfile(value) and value not in needs.files:  # noqa: PTH113 - it takes any text
            raise SpecError(
                f"the board's option {option} names a file, which students would not have; "
                "name that file in the plugin's own code, and keep it beside the plugin"
            )


@contextmanager
def _as_a_student_has_it(needs: Needs, registry: Registry) -> Iterator[Registry]:
    """Give a registry with no other plugins than the bundled ones, and a copy of the board's."""
    installed = registry.installation.plugins
    installation = Installation(
        [p for p in installed if p.is_bundled or p.package == needs.package]
    )
    if not needs.plugin:
        yield Registry(installation)
        return
    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        write_folder({name: (False, data) for name, data in needs.files.items()}, Path(scratch))
        students = Registry(installation, file_plugins([Path(scratch, needs.plugin)]))
        if cause := students.broken.get(students.files[0]):
            raise SpecError(
                f"a copy of {needs.plugin} does not work by itself; keep all that it needs beside "
                f"it, and write each such file's name in full in its code: {cause}"
            )
        yield students


def _example(start: Board) -> dict[str, object]:
    """Return what the templates show of the board, a few moves into a game."""
    rng = random.Random(SEED)
    board = start
    history: list[Move] = []
    for _ in range(_EXAMPLE_PLIES):
        move = rng.choice(board.legal_moves())
        if board.play(move).outcome():
            break
        board = board.play(move)
        history.append(move)
    return {
        "history": history,
        "picture": plain(str(board)),
        "moves": list(board.legal_moves()),
        "view": dict(board.view()),
        "sides": [side_name(board, 0), side_name(board, 1)],
        "evaluates": defines_evaluate(board),
    }


def _filled(template: str, words: dict[str, object]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "percent": percent,
        "needed": needed,
        "figures": in_figures,
        "count": count,
        "plain": plain,
        "line": one_line,
        "code": _as_code,
        "word": _as_word,
        "comment": _as_comment,
    }
    return templates.get_template(template).render(words)


def _as_code(value: object, limit: int = 5000) -> str:
    """Write text for TOML, or any value for a reader of Python. A long one is cut short."""
    if isinstance(value, str):
        return one_line(json.dumps(value, ensure_ascii=False), limit)
    return one_line(repr(value), limit)


def _as_word(text: str) -> str:
    """Write one word of a command. Double quotes are the only kind that every shell takes."""
    return text if re.fullmatch(r"[\w.:=/-]+", text) else f'"{text}"'


def _as_comment(text: str) -> str:
    lines = [line for each in text.splitlines() for line in textwrap.wrap(each, 98)]
    return "".join(f"# {line}\n" for line in lines)
