"""Sending a model to another process."""

import io
import pickle
from typing import Generic, TypeVar

from plyground.core.encoding import Encoding
from plyground.encoding.derived import DerivedEncoding
from plyground.models.identity import entry_of
from plyground.positions.position import Position
from plyground.registry.registry import Registry

T = TypeVar("T")


class Pickled(Generic[T]):
    """Something that has an encoding in it.

    An author's own is made again from the plugin, since a task arrives before its plugin is loaded.
    """

    def __init__(self, value: T) -> None:
        content = io.BytesIO()
        _Pickler(content).dump(value)
        self._content = content.getvalue()

    def load(self, start: Position, registry: Registry) -> T:
        """The value, for the board that it was made for."""

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, _: object) -> Encoding:
                make_encoding = entry_of(start.spec, registry).encoding
                assert make_encoding
                return make_encoding(start.board)

        value: T = Unpickler(io.BytesIO(self._content)).load()
        return value


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: object) -> str | None:
        """What to send in place of an author's encoding. With None, a value is pickled as usual."""
        if isinstance(value, Encoding) and not isinstance(value, DerivedEncoding):
            return "encoding"
        return None
