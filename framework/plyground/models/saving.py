"""Training's hold on a model's file. Whatever happens, the file is the last good one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plyground.errors import SpecError
from plyground.files.inputs import reading
from plyground.files.writing import check_output, remove_drafts, written
from plyground.models.format import Archive, is_marked
from plyground.models.identity import check_board, shortest_spec
from plyground.models.saved import SavedModel, packed, unpacked
from plyground.registry.registry import Registry
from plyground.storage.lock import sole_writer

_MARK_BYTES = 100


@contextmanager
def open_for_training(path: Path, spec: str, registry: Registry) -> Iterator[SavedModel | None]:
    """Keep other trainings off a file, and give the model to go on from, if it has one yet.

    A file that holds anything else is refused, and so is a model that starts from another position.
    """
    _check_replaceable(path)
    with sole_writer(path):
        remove_drafts(path)
        if _is_unused(path):
            yield None
            return
        archive = Archive(path)
        specs = [str(shortest_spec(spec, registry))]
        yield unpacked(archive, check_board(path, archive.header.board, specs, registry), registry)


def write_model(path: Path, saved: SavedModel) -> None:
    """Write a model whole or not at all, within `open_for_training`."""
    content = packed(saved)
    _check_replaceable(path)
    # The ledger is not asked, since a model that was trained on another machine is ours too.
    with written(path, force=True) as out:
        out.write(content)
        out.flush()
        os.fsync(out.fileno())  # or a power cut could leave neither the old model nor the new


def _check_replaceable(path: Path) -> None:
    check_output(path, force=True)
    if _is_unused(path):
        return
    if path.is_file():
        with reading(path), path.open("rb") as opened:
            if is_marked(opened.read(_MARK_BYTES)):
                return
    raise SpecError(f"{path} exists, and is not a model; choose another name")


def _is_unused(path: Path) -> bool:
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)
