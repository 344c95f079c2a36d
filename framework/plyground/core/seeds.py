"""Seeds: every one is a hash of its parents, so no game depends on which games ran before it."""

import random
from hashlib import blake2b

from plyground.errors import SpecError

SEED_LIMIT = 2**53  # JSON readers and JavaScript hold integers below this exactly
_WORD = 2**64 - 1


def derive(*parts: int | str) -> int:
    """A seed that depends on all of `parts`, the same on every machine and in every release."""
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest()) % SEED_LIMIT


def turn_seed(game_seed: int, ply: int) -> int:
    """As `derive`, but by SplitMix64, since this is worked out for every move."""
    mixed = (game_seed + (ply + 1) * 0x9E3779B97F4A7C15) & _WORD
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & _WORD
    return (mixed ^ mixed >> 31) >> 11


def given_or_fresh(seed: int | None = None) -> int:
    """A caller's seed as a plain integer; or else a new one, short enough to type again."""
    if seed is None:
        return random.SystemRandom().randrange(10**9)
    if not hasattr(seed, "__index__"):
        raise SpecError(f"a seed is a whole number, not {seed!r}")
    return int(seed)  # numpy's integers would hash differently
