"""Training's hold on a model's file. Whatever happens, the file is the last good one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plyground.errors import SpecError
from plyground.files.inputs import reading
from plyground.files.writing import check_output, is_stream, remove_drafts, written
from plyground.models.format import Archive, is_marked
from plyground.models.identity import shortest_spec
from plyground.models.saved import SavedModel, model_in, packed
from plyground.registry.registry import Registry
from plyground.storage.lock import sole_writer

_MARK_BYTES = 100


@contextmanager
def open_for_training(
    path: Path, spec: str, registry: Registry, *, force: bool = False
) -> Iterator[SavedModel | None]:
    """Keep other trainings off a file, and give the model to go on from, if it has one yet.

    A file that holds anything else is refused, as is a model that starts from another position.
    With `force`, it is left for `write_model` to replace.
    """
    _check_replaceable(path, force)
    specs = [str(shortest_spec(spec, registry))]
    with sole_writer(path):
        remove_drafts(path)
        saved = None
        try:
            if not _is_unused(path):
                saved = model_in(Archive(path), specs, registry)
        except SpecError as error:
            if not force:
                raise SpecError(f"{error}. To start afresh in this file, add --force") from None
        yield saved


def write_model(path: Path, saved: SavedModel, *, force: bool = False) -> None:
    """Write a model whole or not at all, within `open_for_training`."""
    content = packed(saved)
    _check_replaceable(path, force)
    # The ledger is not asked, since a model that was trained on another machine is ours too.
    with written(path, force=True) as out:
        out.write(content)
        out.flush()
        os.fsync(out.fileno())  # or a power cut could leave neither the old model nor the new


def _check_replaceable(path: Path, force: bool) -> None:
    check_output(path, force=True)
    if is_stream(path):
        raise SpecError(f"a model cannot be kept in {path}; name a file")
    if force or _is_unused(path):
        return
    with reading(path), path.open("rb") as opened:
        if not is_marked(opened.read(_MARK_BYTES)):
            raise SpecError(
                f"{path} exists, and is not a model;"
                " choose another name, or add --force to replace it"
            )


def _is_unused(path: Path) -> bool:
    return not path.exists() or path.stat().st_size == 0
