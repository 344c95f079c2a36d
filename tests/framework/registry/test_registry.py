import ast
import importlib
import re
import sys
import textwrap

import pytest

from plyground import Registry, SpecError, load_board, play_game
from tests.support import ROOT, run, run_json, write

HEADER = "from plyground import hookimpl\n"


def plugin(name, text):
    return write(name, HEADER + text)


def install(folder, name, source, entry_points=None):
    """Put a distribution where PYTHONPATH=folder finds it."""
    write(folder / f"{name}.py", source)
    write(folder / f"{name}-1.0.dist-info/METADATA", f"Name: {name}\nVersion: 1.0\n")
    points = entry_points or f"[plyground]\nshared_name = {name}\n"
    write(folder / f"{name}-1.0.dist-info/entry_points.txt", points)


def player_plugin(name):
    return (
        f"{HEADER}@hookimpl\ndef register_players(register):\n"
        f"    register({name!r}, lambda: lambda turn: turn.board.legal_moves()[0])\n"
    )


def test_broken_entry_points_are_listed_and_the_rest_work(tmp_path):
    install(tmp_path / "site", "raises", "raise RuntimeError('no licence')")
    install(tmp_path / "site", "exits", "print('bye'); raise SystemExit(0)")
    install(tmp_path / "site", "garbled", "", "[plyground]\nno equals sign\n")
    install(tmp_path / "site", "works", player_plugin("first"))
    env = {"PYTHONPATH": str(tmp_path / "site")}
    causes = " ".join(each["cause"] for each in run_json("plugins", env=env)["broken"])
    assert all(cause in causes for cause in ("no licence", "SystemExit", "bad entry points"))
    assert "no licence" in run("plugins", env=env).stdout
    assert run_json("play", "first", "minimax:depth=9", "--seed", 1, env=env)["wins"] == [0, 1]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("@hookimpl\ndef register_player(register): ...", "did you mean 'register_players'"),
        ("def register_players(register): ...", "hookimpl"),
        ("@hookimpl\ndef register_players(registry): ...", "registry"),
        ("@hookimpl\ndef register_players(register): register('A', print)", "must match"),
        (
            "@hookimpl\ndef register_players(register): register('a', lambda turn: 1)",
            "lambda: my_player",
        ),
        ("@hookimpl\ndef register_boards(register): register('a', print, menu='A')", "'menu'"),
        ("def choose_move(turn): ...", "no hooks"),
        ("def (", "line 2"),
    ],
)
def test_mistakes_in_a_plugin_are_named(source, cause):
    [found] = Registry.load([plugin("p.py", source)]).broken.values()
    assert cause in found


def test_a_plugin_may_have_its_own_use_for_a_hooks_name():
    own = "def register_adapters(table, name): ...\ngame_started = False\n"
    assert Registry.load([write("p.py", player_plugin("mine") + own)]).broken == {}


def test_the_listing_gives_options_and_origins():
    [connect4] = [board for board in run_json("plugins")["boards"] if board["name"] == "connect4"]
    assert connect4["options"]["width"] == {
        "type": "int",
        "choices": [],
        "required": False,
        "default": 7,
    }
    assert "plyground_plugins" in connect4["origin"]


def test_a_plugin_that_fails_half_way_registers_nothing():
    registry = Registry.load([write("p.py", player_plugin("half") + "    1 / 0\n")])
    assert registry.broken
    assert "half" not in registry.players


def test_a_contested_name_is_an_error_only_when_used():
    registry = Registry.load([write(name, player_plugin("both")) for name in ("a.py", "b.py")])
    assert play_game("minimax:depth=9", "minimax:depth=9", seed=1, registry=registry).winner is None
    with pytest.raises(SpecError, match=r"a\.py and .*b\.py"):
        play_game("both", "minimax", seed=1, registry=registry)


def test_a_plugin_can_take_any_bundled_name():
    bundled = Registry.load()
    source = "def thing(): ...\n"
    kinds = ("boards", "players", "solvers", "engines", "transports", "protocols", "formats")
    for kind in (*kinds, "commands"):
        source += f"@hookimpl\ndef register_{kind}(register):\n"
        for entry in getattr(bundled, kind):
            source += f"    register({entry.name!r}, thing)\n"
    registry = Registry.load([plugin("mine.py", source)])
    for kind in (*kinds, "commands"):
        for entry in getattr(bundled, kind):
            assert getattr(registry, kind)[entry.name].origin.endswith("mine.py")


@pytest.mark.parametrize("order", [1, -1])
def test_a_fallback_gives_way_whichever_loads_first(order):
    modest = player_plugin("both").replace("[0])", "[0], fallback=True)")
    files = [write("modest.py", modest), write("bold.py", player_plugin("both"))]
    assert Registry.load(files[::order]).players["both"].origin.endswith("bold.py")


def test_observers_hear_every_move_and_their_failures_change_nothing(caplog, capsys):
    faulty = plugin("faulty.py", "@hookimpl\ndef move_played(move): raise SystemExit(move)")
    watcher = plugin(
        "watcher.py",
        "@hookimpl\ndef game_started(game): print('start', game.moves)\n"
        "@hookimpl\ndef move_played(game, move, board): print(game.moves[-1] == move)\n"
        "@hookimpl\ndef game_finished(game): print('won by', game.winner)\n",
    )
    game = play_game("sensible", "random", seed=1, registry=Registry.load([faulty, watcher]))
    assert game == play_game("sensible", "random", seed=1)
    heard = ["start ()", *["True"] * len(game.moves), f"won by {game.winner}"]
    assert capsys.readouterr().out.splitlines() == heard
    assert caplog.text.count("faulty.py") == 1


def test_plugin_commands_run_and_bad_ones_spoil_nothing():
    good = plugin(
        "good.py",
        "def greet(name: str = 'you'):\n    'Say [/bold] hello.'\n    print('hello', name)\n"
        "@hookimpl\ndef register_commands(register): register('greet', greet, menu='Greet')",
    )
    bad = plugin(
        "bad.py",
        "def odd(n: int | str): ...\n"
        "@hookimpl\ndef register_commands(register): register('odd', odd)",
    )
    both = ("--plugin", good, f"--plugin={bad}")
    assert run(*both, "greet", "--name", "Ada").stdout == "hello Ada\n"
    assert "[/bold]" in run(*both, "--help").stdout
    assert "hello you" in run(*both, input="greet\n").stdout
    assert "its command 'odd'" in run(*both, "plugins").stdout


def test_a_transport_plugin_gets_its_scheme():
    source = (
        "def connect(player, address, grace):\n"
        "    return lambda turn: turn.board.legal_moves()[int(address)]\n"
        "@hookimpl\ndef register_transports(register): register('nth', connect)"
    )
    registry = Registry.load([plugin("t.py", source)])
    game = play_game("a@nth://0", "b@nth://-1", seed=1, registry=registry)
    assert game.moves == tuple("19283")


SHARING_THE_RULES = {
    "worker": "asks seats for moves, and checks them as the referee does",
    "seating": "opens seats",
    "copies": "closes the players that seats have built",
    "moves": "blames a player, a board or a worker",
    "loading": "finds bot files, and retries a killed worker",
    "positions": "blames a board",
    "limits": "reads LABEL=SPEC",
    "credentials": "reads users' files, within the same limits",
    "published": "reads a bot file's spec and options",
}
"""The service's modules that must follow the referee's own rules, and so use its code."""


def imports_from_the_framework(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "plyground":
            yield from ((node.module, alias.name) for alias in node.names)


def test_plugins_and_services_import_only_public_names():
    files = [*(ROOT / "plugins").rglob("*.py"), *(ROOT / "services").rglob("*.py")]
    # These present games and boards, as the command line does, from the same storage and drawing.
    files = [f for f in files if f.parent.name != "app" and f.name != "describing.py"]
    files = [f for f in files if not (f.parent.name == "backend" and f.stem in SHARING_THE_RULES)]
    imports = [(file.name, *each) for file in files for each in imports_from_the_framework(file)]
    assert imports
    assert [
        (file, module, name)
        for file, module, name in imports
        if name not in getattr(importlib.import_module(module), "__all__", ())
    ] == []


def test_hooks_run_in_the_order_that_pluggy_documents(capsys):
    def observer(name, options, body=""):
        source = f"@hookimpl({options})\ndef game_finished():\n    print({name!r}){body}"
        return plugin(f"{name}.py", source)

    files = [
        observer("last", "trylast=True"),
        observer("plain", ""),
        observer("first", "tryfirst=True"),
        observer("in", "wrapper=True", "\n    result = yield\n    print('out')\n    return result"),
        observer("old", "hookwrapper=True", "\n    print((yield).get_result())"),
    ]
    play_game("random", "random", seed=1, registry=Registry.load(files))
    assert capsys.readouterr().out.split() == ["in", "old", "first", "plain", "last", "[]", "out"]


def test_a_solver_can_ask_to_be_tried_first_and_a_wrapper_can_register():
    source = "@hookimpl(tryfirst=True, wrapper=True)\ndef register_solvers(register):\n"
    source += "    result = yield\n    register('mine', print)\n    return result"
    assert next(iter(Registry.load([plugin("p.py", source)]).solvers)).name == "mine"


def test_annotations_may_name_types_that_are_imported_only_for_checking():
    header = "from typing import TYPE_CHECKING\nif TYPE_CHECKING: from plyground import Turn\n"
    if sys.version_info < (3, 14):  # where they would be evaluated at once
        header = "from __future__ import annotations\n" + header
    move = "def choose_move(turn: Turn): return turn.board.legal_moves()[0]\n"
    factory = "def make(n: int = 1, other: Turn = None) -> Turn: return choose_move\n"
    hook = "@hookimpl\ndef register_players(register: Turn): register('typed', make)"
    registry = Registry.load([write("p.py", header + HEADER + move + factory + hook)])
    game = play_game(write("b.py", header + move), "typed:n=2", seed=1, registry=registry)
    assert game.moves == tuple("1234567")


def test_the_framework_names_no_game_but_its_default():
    names = [board.name for board in Registry.load().boards if board.name != "tictactoe"]
    pattern = re.compile(rf"(?<!type )(?<!\.)\b({'|'.join(names)}|connect four)\b", re.IGNORECASE)
    files = list((ROOT / "framework").rglob("*.py"))
    files = [file for file in files if "format3" not in file.name]  # what old releases bundled
    assert [file.name for file in files if pattern.search(file.read_text("utf-8"))] == []
    assert files


def test_a_functions_prepare_is_called_for_each_game_that_shares_a_class(capsys):
    source = """
        def engine(board, limit): ...
        engine.prepare = lambda board: print(board.view()["k"])

        @hookimpl
        def register_engines(register): register("mine", engine)
    """
    registry = Registry.load([plugin("p.py", textwrap.dedent(source))])
    registry.prepare_solvers(load_board("tictactoe"))
    registry.prepare_solvers(load_board("mnk:k=4"))
    assert capsys.readouterr().out.split() == ["3", "4"]


def test_one_file_needs_no_list():
    assert "mine" in Registry.load(str(write("p.py", player_plugin("mine")))).players
