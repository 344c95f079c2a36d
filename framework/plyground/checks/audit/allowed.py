"""The code, other than its own, that a player may use and still be proven to repeat itself.

Whatever is not listed here is a doubt. So a name that is missing costs a proof, and is never the
cause of a false one.
"""

import sys
import sysconfig
from functools import cache

# What a player may be found to use. Each completes the sentence "It uses ...".
SEED = "the turn's seed"
CLOCK = "the clock"
DATES = "the datetime module"
GLOBAL_GENERATOR = "a global generator"
OWN_GENERATOR = "a generator of its own"
SYSTEM_RANDOMNESS = "the system's randomness"
RANDOMNESS = frozenset({SEED, CLOCK, DATES, GLOBAL_GENERATOR, OWN_GENERATOR, SYSTEM_RANDOMNESS})
SET = "a set (whose order can vary)"
TIME_LIMIT = "its time limit"
GAME_ID = "the game's id"
RESULTS = "the results of earlier games"

_MODULES = """
    __future__ abc array bisect cmath collections copy dataclasses enum fractions functools heapq
    itertools json logging math numbers operator re statistics string textwrap types typing
""".split()  # noqa: SIM905
_PLYGROUND = """
    errors core.analysis core.board core.diagram core.moves core.record core.turn
    positions.position registry.hooks search.solve search.tactics
""".split()  # noqa: SIM905
_VIEWS = "plyground_plugins.games.views"  # which holds only types
_PURE = {
    "builtins",
    _VIEWS,
    *_MODULES,
    *(f"plyground.{name}" for name in _PLYGROUND),
    *(f"sys.{name}" for name in ("setrecursionlimit", "maxsize", "stdout", "stderr")),
}

_BUILTINS = """
    __import__ breakpoint compile delattr dir eval exec getattr globals hasattr hash id input
    locals memoryview open setattr vars
""".split()  # noqa: SIM905
_IMPURE = {
    **{f"builtins.{name}": f"{name}()" for name in _BUILTINS},
    "builtins.set": SET,
    "builtins.frozenset": SET,
    "logging.LogRecord": CLOCK,
    "logging.makeLogRecord": CLOCK,
    "functools.singledispatch": "functools.singledispatch",
    "statistics.NormalDist": GLOBAL_GENERATOR,
    "plyground.core.limit.Limit": CLOCK,
    "plyground.search.analyse": CLOCK,  # but `Reach` allows a call with `depth` or `nodes`
    "time": CLOCK,
    "datetime": DATES,
    "random": GLOBAL_GENERATOR,
    "random.Random": OWN_GENERATOR,
    "random.SystemRandom": SYSTEM_RANDOMNESS,
    "numpy.random": GLOBAL_GENERATOR,
    "numpy.random.default_rng": OWN_GENERATOR,
    "numpy.random.RandomState": OWN_GENERATOR,
    "secrets": SYSTEM_RANDOMNESS,
    "uuid": SYSTEM_RANDOMNESS,
    "os.urandom": SYSTEM_RANDOMNESS,
}

_PLAIN_DUNDERS = """
    __call__ __class__ __contains__ __doc__ __eq__ __getitem__ __init__ __len__ __name__
    __post_init__
""".split()  # noqa: SIM905


def doubt_about(name: str) -> str | None:
    """Why the thing with this dotted name cannot be relied on, if it cannot."""
    module, dot, rest = name.partition(".")
    if module != "__future__":
        module = module.lstrip("_")  # as in `_operator`, the compiled half of `operator`
    if module in ("posix", "nt"):
        module = "os"
    name = module + dot + rest
    prefix = name  # the longest that is listed decides
    while prefix:
        if prefix in _IMPURE:
            return _IMPURE[prefix]
        if prefix in _PURE:
            return None
        prefix = prefix.rpartition(".")[0]
    return name


def is_reflective(attribute: str) -> bool:
    """Whether an attribute of this name leads past what the code plainly names."""
    if attribute.startswith("__") and attribute.endswith("__"):
        return attribute not in _PLAIN_DUNDERS
    return attribute in ("cache_info", "gi_frame", "tb_frame")


def is_players_own(module: str, file: object, package: str) -> bool:
    """Whether a module is read as part of a player from `package`, and is no library."""
    top = module.partition(".")[0]
    if top == "plyground" or module == _VIEWS:
        return False
    if not isinstance(file, str):  # a notebook has no file, nor has a folder with no __init__.py
        is_pythons = top.lstrip("_") in sys.stdlib_module_names or top in sys.builtin_module_names
        return not is_pythons
    if "-packages" in file:
        return top == package
    return not file.startswith(_standard_library())


@cache
def _standard_library() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")
