"""A model's file, in format 1: a zip that numpy can open as an `.npz`. Nothing in it is code.

    plyground-model.json    the `Header`. It comes first, so that a file's start says what it is
    blank.npy               float32, and the next three int32: the arrays of the `Features`
    move_outputs.npy
    turn.npy
    swap.npy
    latest/NAME.npy         float16: the weights as training left them, by `Design.shapes`
    approved/NAME.npy       those that last beat the untrained player, if they are older ones

The classes and constants here are the format, so any change to one needs a new `FORMAT`. So does a
change to what any of these computes, since a file names none of them:

    `Network.guess`, `Design.shapes`, `Features.batch` and `Features.inputs`
    `_replay` and `_encoding_digest` in `fingerprint.py`
    `DerivedEncoding`, and the facts of `encoding/facts.py`
    a bundled board's view, its own `Encoding`, and the pieces of its diagram

The models in `tests/samples/models` pin them. This module does without numpy, since most files are
passed over on their headers alone.
"""

import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct

from plyground.encoding.names import Kind, Source
from plyground.errors import SpecError
from plyground.files.inputs import check_size, read_whole
from plyground.text import one_line

FORMAT = 1
MAX_BYTES = 48 << 20
"""The limit on a file, and on what it unpacks to."""
MAX_WITNESSES = 200
MAX_WITNESS_PLIES = 400
MAX_OBSERVED = 40
"""How many of the witnesses' boards `Identity.encoding_digest` is of, at most."""

_HEADER = "plyground-model.json"
_FIRST_NAME_AT = 30  # in any zip

_Count: TypeAlias = Annotated[int, Meta(ge=0)]
_Size: TypeAlias = Annotated[int, Meta(ge=0, le=1_000_000)]
_Width: TypeAlias = Annotated[int, Meta(ge=1, le=10_000)]
_Seconds: TypeAlias = Annotated[float, Meta(ge=0)]
_Score: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
_Game: TypeAlias = Annotated[list[str], Meta(max_length=MAX_WITNESS_PLIES)]


class Identity(Struct, frozen=True):
    """The board that a model was trained on."""

    origin: Literal["bundled", "plugin"]
    spec: str
    revision: int
    witnesses: Annotated[list[_Game], Meta(min_length=1, max_length=MAX_WITNESSES)]
    """The moves of some games. The two digests are of what happens when they are replayed."""
    rules_digest: str
    encoding_digest: str


class Progress(Struct, frozen=True):
    """The model's share of the points in a match, after so many seconds of training in all."""

    seconds: _Seconds
    opponent: str
    score: _Score


class Totals(Struct, frozen=True):
    """All the training that a model has had."""

    games: _Count = 0
    positions: _Count = 0
    seconds: _Seconds = 0.0
    progress: tuple[Progress, ...] = ()


class LastMatch(Struct, frozen=True):
    """The match against the untrained player with which a run of training ends."""

    opponent: str
    games: _Count
    score: _Score
    is_passed: bool


class Approval(Struct, frozen=True):
    """The match that some weights passed, and how many positions they had learnt from."""

    match: LastMatch
    positions: _Count


class WrittenDesign(Struct, frozen=True):
    """A `Design`."""

    channels: _Width
    blocks: Annotated[int, Meta(ge=0, le=100)]
    summary: _Width
    hidden: _Width


class WrittenField(Struct, frozen=True):
    """A `Field`, and the place of each of its facts in an observation."""

    source: Source
    path: tuple[str | int, ...]
    kind: Kind
    places: Annotated[dict[str, _Size], Meta(min_length=1)]


class WrittenScheme(Struct, frozen=True):
    """The rest of a `Scheme`."""

    fields: list[WrittenField]
    moves: list[str]


class Header(Struct, frozen=True):
    """All of a model but its arrays."""

    format: int
    board: Identity
    totals: Totals
    last_match: LastMatch | None
    approval: Approval | None
    design: WrittenDesign
    observation_size: _Size
    planes: tuple[_Size, _Size, _Size]
    scheme: WrittenScheme | None
    """None if the encoding is the one that the board is registered with."""

    @property
    def approved_positions(self) -> int:
        """How many positions the approved weights learnt from, or -1 if there are none."""
        return self.approval.positions if self.approval else -1


class _AnyHeader(Struct):
    """What every format has."""

    format: int


def pack(header: Header, arrays: Mapping[str, bytes]) -> bytes:
    """The content of a file, given that of each `.npy` by its name."""
    members = {_HEADER: msgspec.json.encode(header), **arrays}
    check_size("the model", sum(map(len, members.values())), MAX_BYTES)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def is_marked(content: bytes) -> bool:
    """Whether this starts as a model does, even if the rest is lost."""
    return content.startswith(b"PK") and content.startswith(_HEADER.encode(), _FIRST_NAME_AT)


class Archive:
    """A model's file, whose header has been checked. Two are equal if their contents are."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._content = read_whole(path, MAX_BYTES)
        if not is_marked(self._content):
            raise SpecError(f"{path} is not a model; give a file that `plyground train` wrote")
        with self.reporting_damage():
            self._zip = zipfile.ZipFile(io.BytesIO(self._content))
            size = sum(member.file_size for member in self._zip.infolist())
            check_size(f"{path}, when unpacked,", size, MAX_BYTES)
            text = self.read(_HEADER)
            version = msgspec.json.decode(text, type=_AnyHeader).format
            if version != FORMAT:
                raise SpecError(
                    f"{path} is a model of format {version}, and this Plyground reads format"
                    f" {FORMAT}; upgrade Plyground, or train a new model"
                )
            self.header = msgspec.json.decode(text, type=Header)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Archive) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    def has_folder(self, folder: str) -> bool:
        """Whether any member is in this folder."""
        return any(name.startswith(f"{folder}/") for name in self._zip.namelist())

    def read(self, name: str) -> bytes:
        """One member. No more is unpacked than the size that it declares."""
        member = self._zip.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is packed in an unknown way")
        with self._zip.open(member) as opened:
            return opened.read(member.file_size)

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        """Turn whatever a bad file makes zipfile, msgspec or numpy raise into one refusal."""
        try:
            yield
        except SpecError:
            raise
        except Exception as error:  # noqa: BLE001
            raise SpecError(
                f"{self.path} is damaged or cut short ({one_line(str(error), 120)});"
                " copy it again, or delete it and train a new model"
            ) from None
