"""Specs: the text that names a board or a player, `name[:key=value,...][@address]` or `FILE.py`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from types import MappingProxyType
from urllib.parse import quote, unquote

from plyground.errors import SpecError
from plyground.text import quoted

NAME = re.compile(r"[a-z][a-z0-9_-]*")
MAX_SPEC_CHARS = 4096


@dataclass(frozen=True, kw_only=True)
class Spec:
    """A spec, taken apart. A bot file has a `path` and nothing else."""

    name: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    address: str = ""
    path: str = ""

    @staticmethod
    def parse(text: str) -> "Spec":
        """Check the syntax alone: no name is looked up, and no file opened."""
        if len(text) > MAX_SPEC_CHARS:
            raise SpecError(f"a spec may have at most {MAX_SPEC_CHARS} characters")
        return _parse(text)

    def __str__(self) -> str:
        pairs = ",".join(f"{key}={_encode(value)}" for key, value in self.options.items())
        address = self.address and f"@{self.address}"
        return self.path or f"{self.name}{pairs and ':'}{pairs}{address}"


def _encode(value: str) -> str:
    # An option that ended in ".py" would turn the whole spec into a path.
    return re.sub(r"\.py$", "%2Epy", quote(value, safe=":/+"))


@lru_cache(maxsize=256)
def _parse(text: str) -> Spec:
    if text.endswith(".py"):
        return Spec(path=text)
    local, at, address = text.partition("@")
    name, colon, pairs = local.partition(":")
    if not NAME.fullmatch(name):
        lower = f"did you mean '{name.lower()}'? " if NAME.fullmatch(name.lower()) else ""
        raise SpecError(
            f"{quoted(text)} is neither a name nor a .py file; {lower}"
            "a name is lower-case letters, digits, '-' and '_'"
        )
    if at and not address:
        raise SpecError(f"{quoted(text)} needs an address after the '@', as in {name}@host:50051")
    options = parse_options(pairs, text) if colon else {}
    return Spec(name=name, options=MappingProxyType(options), address=address)


def parse_options(pairs: str, text: str) -> dict[str, str]:
    """Read `key=value,...`, which is part of the spec `text`."""
    options: dict[str, str] = {}
    for pair in pairs.split(","):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise SpecError(
                f"{quoted(pair)} in {quoted(text)} is not key=value "
                "(a comma inside a value is written %2C)"
            )
        if key in options:
            raise SpecError(f"{quoted(text)} sets {quoted(key)} twice; keep one")
        options[key] = unquote(value)
    return options
