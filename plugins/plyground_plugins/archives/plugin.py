"""Registers PGN and PDN. Their code is imported only when such a file is met."""

from typing import TYPE_CHECKING

from plyground import RegisterFormat, Registry, hookimpl

if TYPE_CHECKING:
    from plyground_plugins.archives.portable import PortableNotation


def pgn(registry: Registry) -> "PortableNotation":
    """Portable Game Notation: files of chess games."""
    from plyground_plugins.archives.pgn import Pgn

    return Pgn(registry)


def pdn(registry: Registry) -> "PortableNotation":
    """Portable Draughts Notation: files of English checkers games."""
    from plyground_plugins.archives.pdn import Pdn

    return Pdn(registry)


@hookimpl
def register_formats(register: RegisterFormat) -> None:
    register("pgn", pgn, writes_reviews=True)
    register("pdn", pdn, writes_reviews=True)
