"""Seeding the global generators of `random`, numpy and PyTorch, which beginners' bots use."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from random import getstate, seed, setstate  # bound now, as a bot may write `random.seed = 42`
from types import ModuleType
from typing import Any, NamedTuple


class _Generator(NamedTuple):
    """How to use a library's global generator. Each function is given the library's module."""

    seed: Callable[[Any, int], object]
    get_state: Callable[[Any], Any]
    set_state: Callable[[Any, Any], object]


_GENERATORS = {
    "numpy.random": _Generator(
        seed=lambda module, number: module.seed(number % 2**32),
        get_state=lambda module: module.get_state(legacy=False),
        set_state=lambda module, state: module.set_state(state),
    ),
    "torch": _Generator(
        seed=lambda module, number: module.default_generator.manual_seed(number % 2**63),
        get_state=lambda module: module.get_rng_state(),
        set_state=lambda module, state: module.set_rng_state(state),
    ),
}


def seed_generators(number: int) -> None:
    """Seed the global generators. A library that is imported later is seeded as it loads."""
    seed(number)
    for name, module in _imported_libraries().items():
        _GENERATORS[name].seed(module, number)
    _import_hook.number = number
    if _import_hook not in sys.meta_path:
        sys.meta_path.insert(0, _import_hook)


@contextmanager
def seeded(number: int) -> Iterator[None]:
    """Seed the global generators within a block, and give the caller its own back afterwards."""
    outer_number = _import_hook.number
    random_state = getstate()
    states = {
        name: _GENERATORS[name].get_state(module) for name, module in _imported_libraries().items()
    }
    seed_generators(number)
    try:
        yield
    finally:
        _import_hook.number = outer_number
        setstate(random_state)
        for name, module in _imported_libraries().items():
            if name in states:
                _GENERATORS[name].set_state(module, states[name])
            else:
                module.seed()  # it was imported in the block, and would have begun unpredictably


def _imported_libraries() -> dict[str, Any]:
    libraries = {}
    for name in _GENERATORS:
        # A bot's own file called torch.py has no `seed`, and is left alone.
        if name in sys.modules and hasattr(sys.modules[name], "seed"):
            libraries[name] = sys.modules[name]
    return libraries


class _SeedOnImport:
    """A finder for `sys.meta_path`, which seeds a library as it is imported.

    That can be in the middle of a move, since numpy imports `numpy.random` on its first use.
    """

    def __init__(self) -> None:
        self.number: int | None = None
        """The seed that is in force. With None, imports are left alone."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        number = self.number
        if number is None or name not in _GENERATORS:
            return None
        spec = PathFinder.find_spec(name, path)
        if not spec or "-packages" not in str(spec.origin):  # it is not the installed library
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_seed(module: ModuleType) -> None:
            execute(module)
            _GENERATORS[name].seed(module, number)

        loader.exec_module = execute_and_seed
        return spec


_import_hook = _SeedOnImport()
