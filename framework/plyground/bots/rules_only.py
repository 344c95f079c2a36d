"""Telling the code that a plugin's game needs from the rest, which may lead to the model answer."""

import ast
from collections.abc import Iterable

_OTHER_HOOKS = ("register_players", "register_engines", "register_solvers", "register_commands")
_TESTS_FOR_A_SCRIPT = ("__name__ == '__main__'", "'__main__' == __name__")


def keep_the_rules(tree: ast.Module) -> None:
    """Take out what runs only in a script, or only for a player, engine, solver or command."""
    body = statements_on_import(tree)
    defined = {each.name: each for each in body if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    for_others = _reached([defined[name] for name in _OTHER_HOOKS if name in defined], defined)
    needed = _reached([each for each in body if each not in for_others], defined)
    tree.body = [statement for statement in body if statement in needed]

    # A game's name is no path, though the instructor may well have a folder of that name.
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id="register"), args=[ast.Constant(), *_]):
                del node.args[0]


def statements_on_import(tree: ast.Module) -> list[ast.stmt]:
    """A file's statements, less those that run only when it is a script."""
    statements = []
    for statement in tree.body:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) in _TESTS_FOR_A_SCRIPT:
            statements += statement.orelse
        else:
            statements.append(statement)
    return statements


def _reached(
    statements: Iterable[ast.stmt], defined: dict[str, ast.FunctionDef | ast.ClassDef]
) -> set[ast.stmt]:
    """These statements, and the functions and classes that they use, directly or not."""
    reached = set(statements)
    waiting = list(reached)
    while waiting:
        names = {node.id for node in ast.walk(waiting.pop()) if isinstance(node, ast.Name)}
        new = {defined[name] for name in names & defined.keys()} - reached
        reached |= new
        waiting += new
    return reached
