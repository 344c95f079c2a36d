"""Seeds: every one is a hash of its parents, so no game depends on which games ran before it."""

import os
import random
from hashlib import blake2b

from plyground.errors import SpecError

SEED_LIMIT = 2**53  # JSON readers and JavaScript hold integers below this exactly
_64_BITS = 2**64 - 1


def derive(*parts: int | str) -> int:
    """A seed that depends on all of `parts`, the same on every machine and in every release."""
    digest = blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest) % SEED_LIMIT


def turn_seed(game_seed: int, ply: int) -> int:
    """The seed of one turn. Every move needs one, so this uses SplitMix64, a much faster hash."""
    mixed = (game_seed + (ply + 1) * 0x9E3779B97F4A7C15) & _64_BITS
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9 & _64_BITS
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB & _64_BITS
    return (mixed ^ (mixed >> 31)) >> 11  # the top 53 bits


def given_or_fresh(seed: int | None = None) -> int:
    """A caller's seed as a plain integer; or else a new one, short enough to type again."""
    if seed is None:
        return random.SystemRandom().randrange(10**9)
    if not hasattr(seed, "__index__"):
        raise SpecError(f"a seed is a whole number, not {seed!r}")
    return int(seed)  # numpy's integers would hash differently


def new_game_id() -> str:
    """Return a name for one game. No seed decides it, as a service must tell two runs apart."""
    return os.urandom(12).hex()
