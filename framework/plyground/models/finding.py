"""Where a board's models are: in the data folder, and among those that its plugin ships.

The data folder has `models/NAME.npz` or `models/NAME-size=9.npz` for a board of Plyground's own,
and `models/plugins/NAME.npz` for a plugin's. If that file has a model for other rules, the next is
`NAME.2.npz`. So no model replaces another, and each is found again by its fingerprint.

Every game of `computer` asks here, so nothing heavy is imported until there is a file to read.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from plyground.errors import PlygroundError, SpecError
from plyground.files.places import make_folder, models_folder
from plyground.models.identity import (
    WrongBoardError,
    check_board,
    entry_of,
    shortest_spec,
    specs_served,
)
from plyground.registry.registry import Registry
from plyground.text import command_line

if TYPE_CHECKING:
    from plyground.models.model import Model

log = logging.getLogger("plyground")

_SUFFIX = ".npz"
_MOST_NAME_CHARS = 100


class Found(NamedTuple):
    """A model, and its file."""

    model: "Model"
    path: Path


class _Search(NamedTuple):
    found: Found | None
    problems: Sequence[str]


def approved_model(spec: str, registry: Registry) -> Found | None:
    """The model for `computer` to play a registered board with, if one beat the untrained player.

    Of the user's and the shipped ones, it is the one that has learnt from the most positions. So a
    minute's training does not hide an hour's. A file that cannot be used is only a warning, once.
    """
    for found, problems in _searches(spec, registry, only_approved=True):
        for problem in problems:
            _warn_once(problem)
        if found:
            return found
    return None


def latest_model(spec: str, registry: Registry) -> Found:
    """The user's model for a board, tested or not; or else a shipped one. Or raise `SpecError`."""
    for found, problems in _searches(spec, registry, only_approved=False):
        if problems:
            raise SpecError(problems[0])
        if found:
            return found
    board = shortest_spec(spec, registry)
    command = command_line(["plyground", "train", "--board", str(board), *registry.arguments])
    raise SpecError(f"there is no model for {board}; make one: {command}")


def default_place(spec: str, registry: Registry, *, quiet: bool = False) -> Path:
    """The file in the data folder that has this board's model, or else is free for it.

    Unless `quiet`, it logs that a new model is begun beside another version's.
    """
    from plyground.models.saved import read_model

    spec = str(shortest_spec(spec, registry))
    path = first = _first_place(spec, registry)
    taken = _own_files(spec, registry)
    damaged = []
    for each in taken:
        try:
            read_model(each, spec, registry)
        except WrongBoardError:
            continue
        except SpecError:
            damaged.append(each)
        else:
            return each
    if damaged:
        return damaged[0]  # for training to refuse, since it may be this board's

    numbers = count(2)
    while path in taken:
        path = first.with_suffix(f".{next(numbers)}{_SUFFIX}")
    if taken and not quiet:
        log.info("%s is for another version of this board, so a new model is begun.", first)
    try:
        make_folder(path.parent)
    except OSError as error:
        raise PlygroundError(f"cannot write {path}: {error.strerror}; give --out FILE") from error
    return path


def _first_place(spec: str, registry: Registry) -> Path:
    folder = models_folder()
    if not entry_of(spec, registry).is_bundled:
        folder /= "plugins"
    name = re.sub(r"[^a-z0-9_=]+", "-", spec.lower())[:_MOST_NAME_CHARS]
    return folder / f"{name}{_SUFFIX}"


def _own_files(spec: str, registry: Registry) -> tuple[Path, ...]:
    first = _first_place(spec, registry)
    with suppress(OSError):  # there is no such folder, or this is a sandbox
        named = first.parent.glob(f"{first.stem}.*")
        return tuple(sorted(path for path in named if path.suffix == _SUFFIX))
    return ()


def _searches(spec: str, registry: Registry, *, only_approved: bool) -> Iterator[_Search]:
    if not registry.finds_models:
        return
    for each in specs_served(spec, registry):
        own = _own_files(each, registry)
        if paths := (*own, *entry_of(each, registry).models):
            yield _search(each, registry, own, only_approved, tuple(map(_stamp, paths)))


def _stamp(path: Path) -> object:
    """This changes when the file is written."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_ctime_ns, status.st_size
    return None


@lru_cache(maxsize=16)
def _search(
    spec: str, registry: Registry, own: Sequence[Path], only_approved: bool, stamps: object
) -> _Search:
    """`stamps` are there for the cache, since a file may be trained while a service runs."""
    from plyground.models.format import Archive

    problems: list[PlygroundError] = []
    archives = []
    for path in (*own, *entry_of(spec, registry).models):
        try:
            archive = Archive(path)
            check_board(path, archive.header.board, [spec], registry)
            archives.append(archive)
        except PlygroundError as error:
            # A plugin may ship a model for each size of its board.
            if path in own or not isinstance(error, WrongBoardError):
                problems.append(error)
    if only_approved:
        archives.sort(key=lambda archive: -archive.header.approved_positions)

    for archive in archives:
        from plyground.models.saved import model_in  # and with it numpy

        try:
            saved = model_in(archive, [spec], registry)
        except PlygroundError as error:
            problems.append(error)
            continue
        found = None
        if not only_approved:
            found = Found(saved.latest, archive.path)
        elif saved.approved:
            found = Found(saved.approved.model, archive.path)
        # A model for other rules is no news, once there is one for these.
        damage = [str(each) for each in problems if not isinstance(each, WrongBoardError)]
        return _Search(found, damage)
    return _Search(None, [str(each) for each in problems])


@lru_cache(maxsize=256)
def _warn_once(problem: str) -> None:
    log.warning("a model is not being used: %s", problem)
