"""Seeding the global generators for a player, since those are what beginners use."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from random import getstate, seed, setstate  # bound now: `random.seed = 42` is a slip
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

# The sources of randomness, as an audit names them.
SEED = "the turn's seed"
CLOCK = "the clock"
DATES = "the datetime module"
GLOBAL_GENERATOR = "a global generator"
OWN_GENERATOR = "a generator of its own"
SYSTEM_RANDOMNESS = "the system's randomness"
RANDOMNESS = frozenset({SEED, CLOCK, DATES, GLOBAL_GENERATOR, OWN_GENERATOR, SYSTEM_RANDOMNESS})


class _Generator(NamedTuple):
    """A library's global generator. Each function is given the library's module."""

    seed: Callable[[Any, int], object]
    state: Callable[[Any], Any]
    restore: Callable[[Any, Any], object]


_LIBRARIES = {
    "numpy.random": _Generator(
        lambda numpy, number: numpy.seed(number % 2**32),
        lambda numpy: numpy.get_state(legacy=False),
        lambda numpy, state: numpy.set_state(state),
    ),
    "torch": _Generator(
        lambda torch, number: torch.default_generator.manual_seed(number % 2**63),
        lambda torch: torch.get_rng_state().tolist(),
        lambda torch, state: torch.set_rng_state(torch.ByteTensor(state)),
    ),
}


class Seeded:
    """Within this, the generators of `random`, numpy and PyTorch follow `number`.

    Afterwards they are as they were. With no number, `random` is left to run on.
    """

    restores: ClassVar[bool] = True
    """A bot's own process has nobody else's state to keep."""

    def __init__(self, number: int | None) -> None:
        self._number = number
        self._saved: dict[str, Any] = {}

    def __enter__(self) -> None:
        self._own = getstate() if Seeded.restores else None
        if self._number is not None:
            seed(self._number)
        for name in _LIBRARIES:
            if module := sys.modules.get(name):
                self._seed(name, module)
        sys.meta_path.insert(0, self)

    def __exit__(self, *error: object) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        if self._own:
            setstate(self._own)
        for name, state in self._saved.items():
            _LIBRARIES[name].restore(sys.modules[name], state)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        """As an import hook: seed a library that the player imports only now."""
        spec = PathFinder.find_spec(name, path) if name in _LIBRARIES else None
        loader: Any = spec and spec.loader
        if loader and "-packages" in str(spec and spec.origin):  # and not a bot's own torch.py
            execute = loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                self._seed(name, module)

            loader.exec_module = execute_and_seed
            return spec
        return None

    def _seed(self, name: str, module: ModuleType) -> None:
        if not hasattr(module, "seed"):
            return
        generator = _LIBRARIES[name]
        if Seeded.restores:
            self._saved[name] = generator.state(module)
        generator.seed(module, self._number or 0)
