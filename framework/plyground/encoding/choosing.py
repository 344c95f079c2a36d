"""Which encoding a registered game has."""

from collections.abc import Sequence

from plyground.core.encoding import Encoding
from plyground.encoding.derived import DerivedEncoding
from plyground.encoding.deriving import derive_scheme
from plyground.encoding.sample import SampleGame
from plyground.registry.catalog import Entry


def encoding_of(entry: Entry, games: Sequence[SampleGame], *, is_for_a_model: bool) -> Encoding:
    """Its author's, or else one that is worked out from these games of it.

    Only a model gets to read a board's own fields and evaluation, and only a plugin's: those of a
    bundled board may change in any release, and a stored model must outlast that.
    """
    if entry.encoding:
        return entry.encoding(games[0].boards[0])
    only_what_it_shows = entry.is_bundled or not is_for_a_model
    return DerivedEncoding(derive_scheme(games, only_what_it_shows=only_what_it_shows))
