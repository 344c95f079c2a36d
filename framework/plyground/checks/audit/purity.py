"""Showing that a player's move depends on its turn and on nothing else.

It does if the player can reach only its own code, code that is known to be pure, and data that
never changes. `Reach` follows every name and value from the player to find out. An audit then
asks it after every move whether the data has changed. If none has, each move was made from the
same state, and so the order of the games makes no difference.

This finds mistakes. It is no defence against a bot that sets out to deceive it.
"""

import builtins
import enum
import functools
import gc
import logging
import operator
import sys
import types
from array import array
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Mapping
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from plyground.checks.audit.allowed import CLOCK, SET, doubt_about, is_players_own, is_reflective
from plyground.checks.audit.bytecode import Import, top_level_code, uses_of
from plyground.checks.audit.state import (
    ATOMS,
    MAPPINGS,
    MAX_VALUES,
    MISSING,
    SEQUENCES,
    CachedFunction,
    Read,
    State,
    contents_of,
)
from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.turn import Turn

_HOLDERS = (
    *(types.MethodType, functools.partial, property, staticmethod, classmethod),
    *(operator.itemgetter, operator.attrgetter, slice),
)
"""These hold other values, which the garbage collector can list."""
_PLAIN_BASES = {
    *(object, tuple, list, dict, deque, bytearray, array, defaultdict, OrderedDict, Counter),
    *(str, int, float, types.SimpleNamespace, types.MappingProxyType),
}
"""The classes of Python's whose instances hide nothing."""
_INERT = (
    *(types.MemberDescriptorType, types.GetSetDescriptorType, types.MethodDescriptorType),
    *(types.WrapperDescriptorType, types.GenericAlias, types.UnionType, logging.Logger),
)
_METHODS = (types.FunctionType, staticmethod, classmethod, property, CachedFunction)
_INERT_PACKAGES = {"__future__", "_abc", "dataclasses", "fractions", "pluggy", "typing"}
_TUPLE_FIELD = type(vars(Import)["module"])

_MAX_SOURCE_BYTES = 300_000  # a syntax tree can take a hundred times the size of its source
_TOO_MUCH = "more data than can be watched"


class Reach:
    """All that a player can reach from `root`. `doubts` are the parts that are not known pure.

    If it is `loaded`, the root is made anew whenever its file is loaded. So the top level of that
    file, and of the helpers that it imports, is part of the player too.
    """

    def __init__(self, root: object, *, loaded: bool) -> None:
        self.root = root
        self.doubts: set[str] = set()
        self._loaded = loaded
        self._package = str(getattr(root, "__module__", "")).partition(".")[0]
        self._visited: dict[int, object] = {}
        self._waiting: list[tuple[str, object]] = [("the player", root)]
        self._namespaces_read: set[int] = set()
        self._state = State()
        self._others_objects: list[object] = [Turn, Limit, *_with_subclasses(Board)]
        self._attributes_written: set[str] = set()
        self._rebinds = False
        self._changes_containers = False
        self._has_containers = False
        self._has_analyse = False
        self._may_search_by_the_clock = False

        while self._waiting and self._state.size < MAX_VALUES:
            name, value = self._waiting.pop()
            try:
                self._visit(name, value)
            except Exception:  # noqa: BLE001 - an object's own `__getattr__` may raise anything
                self.doubts.add(f"something that cannot be examined ({name})")
        if self._state.size >= MAX_VALUES:
            self.doubts.add(_TOO_MUCH)
        # Even if such a search ends in time here, a slower machine would see less.
        if self._has_analyse and self._may_search_by_the_clock:
            self.doubts.add(CLOCK)
        # Data that is put back before the move ends is never seen to change. That is harmless,
        # unless a cache has kept a result that depended on it.
        could_change = self._rebinds or (self._changes_containers and self._has_containers)
        if could_change and self._state.caches:
            self.doubts.add(f"a cache ({self._state.caches[0].name}) beside data that could change")
        # State can also be hung on what belongs to others, as `type(board).seen = True` does.
        for name in self._attributes_written:
            self._state.add(name, functools.partial(_attribute_of_each, self._others_objects, name))

    def change(self) -> str | None:
        """What is no longer as it was, as a doubt; or None."""
        return self._state.change(self._visited)

    def _follow(self, name: str, read: Read) -> None:
        """Keep an eye on some values, and visit them."""
        self._queue(name, self._state.add(name, read))

    def _queue(self, name: str, values: Iterable[object]) -> None:
        self._waiting += [(name, value) for value in values if type(value) not in ATOMS]

    def _visit(self, name: str, value: Any) -> None:
        """`name` is that of the variable by which the player reaches the value."""
        if name == "analyse" and getattr(value, "__module__", "") == "plyground.search.analyse":
            self._has_analyse = True  # under any other name, its calls could not be picked out
            return
        if id(value) in self._visited:
            return
        self._visited[id(value)] = value
        kind = type(value)
        if isinstance(value, types.ModuleType):
            self._visit_module(value)
        elif isinstance(value, type):
            self._visit_class(value)
        elif kind is types.FunctionType:
            self._visit_function(value)
        elif kind is types.BuiltinFunctionType:
            self._visit_builtin(name, value)
        elif kind is CachedFunction:
            self._state.add_cache(name, value)
            self._follow(name, lambda: list(vars(value).values()))
        elif isinstance(value, set | frozenset):
            self.doubts.add(SET)
        elif kind in _HOLDERS:
            self._queue(name, gc.get_referents(value))
        elif isinstance(value, enum.Enum):
            self._queue(name, [kind, value.value])
            self._follow(name, lambda: list(vars(value).values()))
        elif not _is_inert(value):
            self._visit_instance(name, value)

    def _visit_module(self, module: types.ModuleType) -> None:
        """The player has the module itself, and so could take anything from it."""
        if self._is_own(vars(module)):
            self._read_top_level(vars(module))
            self._follow(module.__name__, functools.partial(_members, vars(module)))
        else:
            self._judge(module.__name__, module)

    def _visit_class(self, kind: type) -> None:
        module = sys.modules.get(kind.__module__)
        if module and not self._is_own(vars(module)):
            self._judge(_full_name(kind), kind)
            return
        if module:
            self._read_top_level(vars(module))
        self._queue(kind.__name__, [type(kind), *kind.__bases__])
        self._follow(kind.__name__, functools.partial(_members, vars(kind)))

    def _visit_function(self, function: types.FunctionType) -> None:
        name = function.__name__
        namespace = function.__globals__
        if namespace.get("__name__") == "reprlib" and "__wrapped__" in vars(function):
            # Newer Pythons put this guard against endless recursion round a dataclass's repr.
            self._queue(name, [vars(function)["__wrapped__"]])
        elif function.__code__.co_qualname.startswith("__create_fn__"):
            # `dataclass` wrote this method. Only the fields' defaults in it are the player's.
            self._queue(name, _held_by(function))
        elif self._is_own(namespace):
            self._read_top_level(namespace)
            self._read_code(function.__code__, namespace)
            self._follow(name, functools.partial(_held_by, function))
        else:
            self._judge(f"{namespace.get('__name__')}.{function.__qualname__}", function)
            self._queue(name, [getattr(function, "__wrapped__", None)])

    def _visit_builtin(self, name: str, function: types.BuiltinFunctionType) -> None:
        owner = function.__self__
        if owner is None or isinstance(owner, types.ModuleType):
            self._judge(_full_name(function), function)
        elif owner is getattr(sys.modules.get("random"), "_inst", None):
            self._judge(f"random.{function.__name__}", function)
        else:
            self._queue(name, [owner])

    def _visit_instance(self, name: str, value: Any) -> None:
        kind = type(value)
        for base in kind.__mro__:
            if not self._shows_all_it_holds(base):
                self.doubts.add(doubt_about(_full_name(base)) or _full_name(base))
                return
        if isinstance(value, SEQUENCES + MAPPINGS) and len(value) > MAX_VALUES:
            self.doubts.add(_TOO_MUCH)
        elif kind is tuple:
            self._state.size += 1
            self._queue(name, value)
        else:
            self._has_containers |= isinstance(value, SEQUENCES + MAPPINGS)
            self._queue(name, [kind])
            self._follow(name, functools.partial(contents_of, value))

    def _shows_all_it_holds(self, kind: type) -> bool:
        module = sys.modules.get(kind.__module__)
        if kind in _PLAIN_BASES or issubclass(kind, Board):
            return True
        if kind.__module__.startswith(("plyground.", "abc", "typing")):
            return not doubt_about(_full_name(kind))
        return module is not None and self._is_own(vars(module))

    def _read_top_level(self, namespace: dict[str, Any]) -> None:
        if not self._loaded or id(namespace) in self._namespaces_read:
            return
        self._namespaces_read.add(id(namespace))
        file = namespace.get("__file__")
        if not file:
            return
        if Path(file).stat().st_size > _MAX_SOURCE_BYTES:
            self.doubts.add(f"a file too long to examine ({Path(file).name})")
        else:
            self._read_code(top_level_code(file, namespace), namespace)

    def _read_code(self, code: types.CodeType, namespace: dict[str, Any]) -> None:
        uses = uses_of(code)
        if uses.makes_a_set:
            self.doubts.add(SET)
        self._may_search_by_the_clock |= uses.may_search_by_the_clock
        self.doubts.update(filter(is_reflective, uses.attributes_read | uses.attributes_written))
        self._attributes_written |= uses.attributes_written
        self._rebinds |= uses.rebinds
        self._changes_containers |= uses.changes_containers
        for name, *attributes in uses.names:
            self._look_up(namespace, name, attributes)
            # A global may have hidden the builtin only after it was used, as in `id = id(x)`.
            if hasattr(builtins, name) and (name not in namespace or code.co_name == "<module>"):
                self._judge(f"builtins.{name}", getattr(builtins, name))
        for imported in uses.imports:
            self._import(imported, namespace)

    def _look_up(self, namespace: dict[str, Any], name: str, attributes: list[str]) -> None:
        """Follow a global, or only that part of a module which `attributes` pick."""
        self._state.add(name, lambda: [namespace.get(name, MISSING)])
        value = namespace.get(name, MISSING)
        if isinstance(value, types.ModuleType) and attributes:
            self._take_member(value, attributes[0], attributes[1:])
        else:
            self._queue(name, [value])

    def _take_member(self, module: types.ModuleType, name: str, attributes: list[str]) -> None:
        if self._is_own(vars(module)):
            self._read_top_level(vars(module))
            self._look_up(vars(module), name, attributes)
        elif module.__name__ == "plyground":  # its names are judged by the modules they come from
            self._queue(name, [getattr(module, name, None)])
        else:
            self._judge(".".join([module.__name__, name, *attributes]), module)
            member = vars(module).get(name)
            if isinstance(member, types.ModuleType) and attributes:
                self._take_member(member, attributes[0], attributes[1:])

    def _import(self, imported: Import, namespace: dict[str, Any]) -> None:
        try:
            name = resolve_name(imported.module, namespace.get("__package__"))
        except ImportError:
            name = imported.module
        module = sys.modules.get(name)
        if module is None:  # it is imported later, or it is missing and the player does without
            self._judge(name, None)
            return
        if self._is_own(vars(module)):
            self._read_top_level(vars(module))
        if imported.member:
            self._take_member(module, imported.member, [])
            return
        # If the name is still the module's, then each use of the module is found by that name.
        bound = namespace.get(imported.global_name or "")
        package = sys.modules.get(name.partition(".")[0], module)
        if bound is not module and bound is not package:
            self._queue(name, [module])

    def _judge(self, name: str, holder: object) -> None:
        """Judge something that is not the player's own, by its dotted name."""
        if doubt := doubt_about(name):
            self.doubts.add(doubt)
        self._others_objects.append(holder)

    def _is_own(self, namespace: Mapping[str, object]) -> bool:
        name = str(namespace.get("__name__"))
        return is_players_own(name, namespace.get("__file__"), self._package)


def _is_inert(value: object) -> bool:
    """Whether it holds nothing that a move could depend on, as with a type hint or a logger."""
    kind = type(value)
    if value is sys.stdout or value is sys.stderr or isinstance(value, _INERT):
        return True
    return kind is _TUPLE_FIELD or kind.__module__.partition(".")[0] in _INERT_PACKAGES


def _full_name(thing: Any) -> str:
    return f"{thing.__module__}.{thing.__qualname__}"


def _with_subclasses(kind: type) -> list[type]:
    family = [kind]
    children: list[type] = kind.__subclasses__()
    for child in children:
        family += _with_subclasses(child)
    return family


def _attribute_of_each(holders: list[object], name: str) -> list[object]:
    return [getattr(holder, "__dict__", {}).get(name, MISSING) for holder in holders]


def _members(namespace: Mapping[str, object]) -> list[object]:
    """The values of a class or a module, without Python's own records of it."""
    members = []
    for name, value in namespace.items():
        if name.startswith("__annotate"):  # from 3.14, a function that makes the annotations
            continue
        is_dunder = name.startswith("__") and name.endswith("__")
        if not is_dunder or isinstance(value, _METHODS):
            members.append(value)
    return members


def _held_by(function: types.FunctionType) -> list[object]:
    """Its defaults, attributes and closure."""
    keyword_defaults = function.__kwdefaults__ or {}
    held = [*(function.__defaults__ or ()), *keyword_defaults.values(), *vars(function).values()]
    for cell in function.__closure__ or ():
        held += gc.get_referents(cell)  # which, unlike `cell_contents`, allows for an empty one
    return held
