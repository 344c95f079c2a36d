"""Seeds: every one is a hash of its parents, so no game depends on which games ran before it."""

import random
from hashlib import blake2b

SEED_LIMIT = 2**53  # JSON readers and JavaScript hold integers below this exactly


def derive(*parts: int | str) -> int:
    """A seed that depends on all of `parts`, the same on every machine and in every release."""
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest()) % SEED_LIMIT


def fresh() -> int:
    """A seed for a run that was given none, short enough to type again."""
    return random.SystemRandom().randrange(10**9)
