"""A model with all else that its file holds, and turning one into the other."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from plyground.core.board import Board
from plyground.core.encoding import Encoding
from plyground.encoding.derived import DerivedEncoding, Scheme
from plyground.encoding.names import Field
from plyground.errors import PlygroundError, blaming_board
from plyground.models.features import NO_OUTPUT, UNKNOWN, Features
from plyground.models.fingerprint import check_rules, has_same_encoding, stale
from plyground.models.format import (
    FORMAT,
    Approval,
    Archive,
    Header,
    Identity,
    LastMatch,
    Totals,
    WrittenDesign,
    WrittenField,
    WrittenScheme,
    pack,
)
from plyground.models.identity import check_board, entry_of, specs_served
from plyground.models.model import Model
from plyground.models.network import Design
from plyground.positions.position import Position
from plyground.registry.catalog import Entry
from plyground.registry.registry import Registry
from plyground.text import one_line

_WEIGHT, _FLOAT, _INDEX = "<f2", "<f4", "<i4"
_MOST_OUTPUTS_OF_A_MOVE = 64
_MOST_BITS = 100_000


class Approved(NamedTuple):
    """A model that beat the untrained player."""

    model: Model
    approval: Approval


@dataclass(frozen=True)
class SavedModel:
    """What a model's file holds. Its two models differ only in their weights."""

    identity: Identity
    latest: Model
    """Training goes on from this one, and `learned` plays it."""
    totals: Totals
    last_match: LastMatch | None = None
    approved: Approved | None = None
    """The only one that `computer` may play. It outlasts training that is cut short or fails."""

    def after_match(self, match: LastMatch, *, is_weaker: bool = False) -> Self:
        """With the result of a match that `latest` has played.

        If it passed it is approved, unless it `is_weaker` than the weights that already are.
        """
        if is_weaker or not match.is_passed:
            return replace(self, last_match=match)
        approved = Approved(self.latest, Approval(match, self.totals.positions))
        return replace(self, last_match=match, approved=approved)


def read_model(path: Path, spec: str, registry: Registry) -> SavedModel:
    """The model in a file, to play this board with. A `SpecError` says why it cannot be."""
    return model_in(Archive(path), specs_served(spec, registry), registry)


def model_in(archive: Archive, specs: Sequence[str], registry: Registry) -> SavedModel:
    """The model in a file, which has to be for one of these shortest specs."""
    spec = check_board(archive.path, archive.header.board, specs, registry)
    return _unpacked(archive, spec, registry)


@lru_cache(maxsize=4)
def _unpacked(archive: Archive, spec: str, registry: Registry) -> SavedModel:
    header, entry = archive.header, entry_of(spec, registry)
    start = Position.replay(spec, registry=registry).board
    boards = check_rules(archive.path, header.board, entry, start)
    encoding = _encoding(archive, entry, start)
    if not (encoding and has_same_encoding(header.board, encoding, boards)):
        raise stale(archive.path, entry, _change_of_encoding(header.scheme))
    with blaming_board():
        size = np.size(encoding.observe(start))

    with archive.reporting_damage():
        _require((size, tuple(encoding.planes)) == (header.observation_size, header.planes), "size")
        features = _features(archive, encoding)
        latest = _model(archive, features, "latest")
        approved = None
        if header.approval:
            is_older = archive.has_folder("approved")
            model = _model(archive, features, "approved") if is_older else latest
            approved = Approved(model, header.approval)
    return SavedModel(header.board, latest, header.totals, header.last_match, approved)


def _change_of_encoding(scheme: WrittenScheme | None) -> str:
    """In words. A digest cannot say which of the things that a model reads has changed."""
    if scheme is None:
        return "it had another encoding"
    parts = set()
    for field in scheme.fields:
        name = field.path[0] if field.path else None
        if field.source in ("key", "board") and isinstance(name, str):
            parts.add(f"field `{one_line(name, 40)}`")
        else:
            parts.add(field.source)
    return f"its {' or '.join(sorted(parts))} was different"


def packed(saved: SavedModel) -> bytes:
    """The content of a model's file."""
    features = saved.latest.features
    arrays = {
        "blank": features.blank.astype(_FLOAT),
        "move_outputs": features.move_outputs.astype(_INDEX),
        "turn": features.turn.astype(_INDEX),
        "swap": features.swap.astype(_INDEX),
        **_weights(saved.latest, "latest"),
    }
    if saved.approved and saved.approved.model is not saved.latest:
        arrays |= _weights(saved.approved.model, "approved")
    planes, height, width = map(int, features.encoding.planes)
    header = Header(
        format=FORMAT,
        board=saved.identity,
        totals=saved.totals,
        last_match=saved.last_match,
        approval=saved.approved.approval if saved.approved else None,
        design=WrittenDesign(**asdict(saved.latest.design)),
        observation_size=features.size,
        planes=(planes, height, width),
        scheme=_written_scheme(features.encoding),
    )
    return pack(header, {f"{name}.npy": _as_npy(array) for name, array in arrays.items()})


def _weights(model: Model, folder: str) -> Mapping[str, NDArray[Any]]:
    largest = np.finfo(_WEIGHT).max
    if not all((np.abs(array) <= largest).all() for array in model.weights.values()):
        raise PlygroundError(
            "training has gone astray, as its weights are no longer numbers, so they were not"
            " saved; go on with another --seed"
        )
    return {f"{folder}/{name}": np.asarray(each, _WEIGHT) for name, each in model.weights.items()}


def _as_npy(array: NDArray[Any]) -> bytes:
    content = io.BytesIO()
    npy.write_array(content, np.ascontiguousarray(array), version=(1, 0), allow_pickle=False)
    return content.getvalue()


def _written_scheme(encoding: Encoding) -> WrittenScheme | None:
    if not isinstance(encoding, DerivedEncoding):
        return None
    fields = [
        WrittenField(field.source, field.path, field.kind, dict(places))
        for field, places in encoding.scheme.places.items()
    ]
    return WrittenScheme(fields, list(encoding.scheme.moves))


def _encoding(archive: Archive, entry: Entry, start: Board) -> Encoding | None:
    """None if it was the board's own, and the board has one no more."""
    header = archive.header
    if header.scheme is None:
        with blaming_board():
            return entry.encoding(start) if entry.encoding else None
    places = {}
    with archive.reporting_damage():
        for field in header.scheme.fields:
            _require(max(field.places.values()) < header.observation_size, "scheme")
            # Such names lead out of a board's data, to objects where a look-up can run code.
            _require(not any(str(step).startswith("__") for step in field.path), "scheme")
            if field.kind == "bits":
                _require(all(0 <= int(bit) < _MOST_BITS for bit in field.places), "scheme")
            places[Field(field.source, field.path, field.kind)] = field.places
    scheme = Scheme(header.observation_size, header.planes, places, header.scheme.moves)
    return DerivedEncoding(scheme)


def _features(archive: Archive, encoding: Encoding) -> Features:
    planes, height, width = encoding.planes
    size = archive.header.observation_size
    _require(planes * height * width <= size, "size")
    outputs = _array(archive, "move_outputs", _INDEX).astype(np.intp)
    _require(outputs.ndim == 3 and outputs.shape[:2] == (2, encoding.move_count + 1), "moves")
    _require(0 < outputs.shape[2] <= _MOST_OUTPUTS_OF_A_MOVE, "moves")
    _require(outputs.min() >= UNKNOWN and (outputs[:, :, 1:] >= NO_OUTPUT).all(), "moves")
    return Features(
        encoding,
        size=size,
        blank=_array(archive, "blank", _FLOAT, (planes,)),
        move_outputs=outputs,
        turn=_order(archive, "turn", height * width),
        swap=_order(archive, "swap", planes),
    )


def _order(archive: Archive, name: str, count: int) -> NDArray[np.intp]:
    order = _array(archive, name, _INDEX, (count,))
    _require(np.array_equal(np.sort(order), np.arange(count)), name)
    return order.astype(np.intp)


def _model(archive: Archive, features: Features, folder: str) -> Model:
    design = Design(**msgspec.structs.asdict(archive.header.design))
    weights = {
        name: _array(archive, f"{folder}/{name}", _WEIGHT, shape).astype(np.float32)
        for name, shape in design.shapes(features).items()
    }
    return Model(features, design, weights)


def _array(
    archive: Archive, name: str, dtype: str, shape: Sequence[int] | None = None
) -> NDArray[Any]:
    """It is made of the bytes that are there, so a shape that is declared takes no memory."""
    content = io.BytesIO(archive.read(f"{name}.npy"))
    npy.read_magic(content)
    its_shape, is_fortran_order, its_type = npy.read_array_header_1_0(content)
    _require(its_type == dtype and not is_fortran_order and shape in (None, its_shape), name)
    array = np.frombuffer(content.read(), dtype).reshape(its_shape)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} has NaN or infinity")
    return array


def _require(is_right: object, part: str) -> None:
    if not is_right:
        raise ValueError(f"'{part}' does not fit the rest")
