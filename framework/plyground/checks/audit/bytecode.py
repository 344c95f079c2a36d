"""What a piece of Python code takes from outside itself, read from its bytecode."""

import ast
import dis
import inspect
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

from plyground.bots.rules_only import statements_on_import
from plyground.registry.loader import source_of

_LOADS_A_GLOBAL = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
_LOADS_AN_ATTRIBUTE = {"LOAD_ATTR", "LOAD_METHOD"}
_LOADS_A_NAME = {"LOAD_FAST", "LOAD_DEREF", *_LOADS_A_GLOBAL, *_LOADS_AN_ATTRIBUTE}
_LOADS_A_CONSTANT = {"LOAD_CONST", "LOAD_SMALL_INT"}
_MAKES_A_VALUE = {"BUILD_LIST", "BUILD_MAP", *_LOADS_A_CONSTANT}
_SET_OPERATORS = {"-", "&", "|", "^", "-=", "&=", "|=", "^="}
_CHANGES_AN_ITEM = {"STORE_SUBSCR", "DELETE_SUBSCR"}
_PYTHONS_OWN_SET = "__conditional_annotations__"  # from 3.14, in a module with annotations
_CHANGING_WORDS = (
    *("append", "clear", "delitem", "extend", "heap", "iadd", "insert", "insort", "move_to_end"),
    *("pop", "remove", "reverse", "rotate", "set", "sort", "subtract", "update"),
)
"""How the names begin of the methods and functions that change a list or a dictionary."""


class Import(NamedTuple):
    """One imported thing."""

    module: str
    """With a leading dot for each level of a relative import."""
    member: str | None
    """What `from` takes from the module. None for the module itself."""
    global_name: str | None
    """What the top level of a file calls it."""


@dataclass
class Uses:
    """All that some code, and the code nested in it, could touch."""

    names: set[tuple[str, ...]] = field(default_factory=set)
    """Each global or builtin, with the attributes that follow it: `("os", "path", "exists")`."""
    imports: set[Import] = field(default_factory=set)
    attributes_read: set[str] = field(default_factory=set)
    attributes_written: set[str] = field(default_factory=set)
    may_search_by_the_clock: bool = False
    makes_a_set: bool = False
    rebinds: bool = False
    """Whether a function assigns to an attribute, or to a variable that is not its own."""
    changes_containers: bool = False
    """Whether a function may change a list or a dictionary that it did not make."""


@lru_cache(maxsize=1024)
def uses_of(code: CodeType) -> Uses:
    """The result is shared, and must not be changed."""
    uses = Uses()
    for part in _nested(code):
        steps = list(_steps_of(part))
        for index, step in enumerate(steps):
            if step.opname in _LOADS_A_GLOBAL:
                uses.names.add((step.argval, *_attributes_after(steps, index)))
            elif step.opname in _LOADS_AN_ATTRIBUTE:
                uses.attributes_read.add(step.argval)
            elif step.opname in ("STORE_ATTR", "DELETE_ATTR"):
                uses.attributes_written.add(step.argval)
            elif step.opname == "IMPORT_NAME":
                uses.imports.update(_imports_at(steps, index, part.co_name == "<module>"))
        uses.may_search_by_the_clock |= _may_search_by_the_clock(steps, part)
        uses.makes_a_set |= _makes_a_set(steps)
        if part.co_name != "<module>":
            uses.rebinds |= any(_rebinds(step, part) for step in steps)
            uses.changes_containers |= _may_change_a_shared_container(steps, part)
    return uses


def top_level_code(file: str, namespace: Mapping[str, object]) -> CodeType:
    """What importing `file` ran, to make `namespace`.

    That leaves out `if __name__ == "__main__"`, and the bodies of its plain functions. Whatever
    calls one of those names it, and so it is found in the namespace.
    """
    tree = ast.parse(source_of(Path(file)), file)
    tree.body = statements_on_import(tree)
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef) and _is_found_by_name(statement, namespace):
            statement.body = [ast.Pass()]
    return compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)


def _is_found_by_name(definition: ast.FunctionDef, namespace: Mapping[str, object]) -> bool:
    function = namespace.get(definition.name)
    if definition.decorator_list or type(function) is not FunctionType:
        return False
    return function.__code__.co_firstlineno == definition.lineno


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _steps_of(code: CodeType) -> Iterator[dis.Instruction]:
    """Its instructions, with those for local variables as the oldest Python has them."""
    for step in dis.get_instructions(code):
        if actions := re.findall("(?:LOAD|STORE)_FAST", step.opname):
            # From 3.13, one instruction can do two things, as STORE_FAST_LOAD_FAST does.
            for action, variable in zip(actions, step.argrepr.split(", "), strict=True):
                yield step._replace(opname=action, argval=variable)
        elif step.opname != "EXTENDED_ARG":
            yield step


def _may_search_by_the_clock(steps: list[dis.Instruction], code: CodeType) -> bool:
    """Whether it does anything with the name `analyse` but call it with a fixed effort."""
    mentions = set()
    fixed_efforts = set()
    for step, following in pairwise(steps):
        if step.opname == "KW_NAMES" or following.opname == "CALL_KW":
            keywords = set(code.co_consts[step.arg or 0])
            if keywords & {"depth", "nodes"} and "seconds" not in keywords:
                fixed_efforts.add(_place_of(following))
        elif step.argval == "analyse":
            is_renamed = step.opname == "IMPORT_FROM" and following.argval != "analyse"
            if is_renamed or step.opname in _LOADS_A_NAME:
                mentions.add(_place_of(step))
    return bool(mentions - fixed_efforts)


def _place_of(step: dis.Instruction) -> tuple[int | None, int | None]:
    """Where its source starts. That is the same for each step of `name.method(x)[0]`."""
    assert step.positions
    return step.positions.lineno, step.positions.col_offset


def _attributes_after(steps: list[dis.Instruction], index: int) -> Iterator[str]:
    index += 1
    while steps[index].opname in _LOADS_AN_ATTRIBUTE:
        yield steps[index].argval
        index += 1


def _imports_at(steps: list[dis.Instruction], index: int, top_level: bool) -> Iterator[Import]:
    # The two steps before an import give its level, and the names after `from ... import`.
    level = steps[index - 2].argval
    members = steps[index - 1].argval
    module = "." * level + steps[index].argval
    if members:
        yield from (Import(module, member, None) for member in members)
    else:
        store = next(step for step in steps[index:] if step.opname.startswith("STORE_"))
        yield Import(module, None, store.argval if top_level else None)


def _rebinds(step: dis.Instruction, code: CodeType) -> bool:
    if step.opname in ("STORE_DEREF", "DELETE_DEREF"):
        return step.argval in code.co_freevars
    return step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR")


def _may_change_a_shared_container(steps: list[dis.Instruction], code: CodeType) -> bool:
    """If the function made `mine`, then `mine[0] = 1` is harmless, but `mine[0][0] = 1` is not."""
    own = _own_variables(steps, code)
    for index, step in enumerate(steps):
        is_a_changing_function = step.opname in _LOADS_A_GLOBAL and _is_changing_word(step.argval)
        if is_a_changing_function or step.opname == "STORE_SLICE":
            return True
        if step.opname in _LOADS_AN_ATTRIBUTE and _is_changing_word(step.argval):
            target = steps[index - 1]
        elif step.opname == "BINARY_OP" and step.argrepr in ("+=", "*=", "|="):
            target = steps[index + 1]
        elif step.opname in _CHANGES_AN_ITEM:
            key = steps[index - 1]
            if key.opname not in ("LOAD_FAST", *_LOADS_A_CONSTANT) or key.is_jump_target:
                return True
            target = steps[index - 2]
        else:
            continue
        if step.is_jump_target or not (target.opname.endswith("_FAST") and target.argval in own):
            return True
    return False


def _own_variables(steps: list[dis.Instruction], code: CodeType) -> set[str]:
    """The variables that are only ever given a constant, `[...]`, `{...}` or `list(...)`."""
    own = set(code.co_varnames) - set(inspect.getargs(code).args)
    copies = {_place_of(step) for step in steps if step.argval == "list"}
    for source, step in pairwise(steps):
        is_a_copy = source.opname == "CALL" and _place_of(source) in copies
        is_new = is_a_copy or source.opname in _MAKES_A_VALUE or source.argrepr in ("+=", "-=")
        if step.opname == "STORE_FAST" and (step.is_jump_target or not is_new):
            own.discard(step.argval)
    return own


def _is_changing_word(name: str) -> bool:
    return name.startswith(_CHANGING_WORDS) and name not in ("sorted", "reversed")


def _makes_a_set(steps: list[dis.Instruction]) -> bool:
    """Without naming `set`: by braces, or as `a.keys() - b` does. `x in {...}` shows no order."""
    lines_with_views, lines_with_operators = set(), set()
    for step, following in pairwise(steps):
        is_set = step.opname == "BUILD_SET" or isinstance(step.argval, frozenset)
        is_pythons_own = following.argval == _PYTHONS_OWN_SET
        if is_set and following.opname != "CONTAINS_OP" and not is_pythons_own:
            return True
        line, _ = _place_of(step)
        if step.opname in _LOADS_AN_ATTRIBUTE and step.argval in ("keys", "items"):
            lines_with_views.add(line)
        if step.opname == "BINARY_OP" and step.argrepr in _SET_OPERATORS:
            lines_with_operators.add(line)
    return bool(lines_with_views & lines_with_operators)
