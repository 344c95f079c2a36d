"""Installed plugins are imported only by those who use them, and the index never misleads."""

import importlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from plyground import Registry, SpecError, play_game
from plyground.registry.siblings import SiblingModules
from tests.framework.registry.samples import imports, install, player
from tests.support import Service, bot, run, run_json, sandbox, start, survivors, write

slow = pytest.mark.slow
EVERYTHING = """
    print("noise")

    class Adapter:
        def __call__(self, script): return script.module.pick
        def recognises(self, tree): return any(getattr(n, "name", "") == "pick" for n in tree.body)
        def advice(self, tree): return ""
        def overage(self, board): return 1

    def greet():
        "Say hello."
        print("hello")

    def engine(board, limit):
        from plyground import Analysis
        move = board.legal_moves()[-1]
        return Analysis(lines={move: (move,)})

    @hookimpl
    def register_adapters(register): register("picker", Adapter())
    @hookimpl
    def register_commands(register): register("greet", greet, menu="Greet")
    @hookimpl
    def register_engines(register): register("last", engine)
    @hookimpl
    def register_players(register): register("mine", lambda: lambda t: t.board.legal_moves()[0])
"""


@pytest.fixture
def site(monkeypatch):
    """This process finds the plugins too, and forgets them afterwards."""
    Path("site").mkdir()
    monkeypatch.syspath_prepend(Path("site").absolute())
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(SiblingModules, "plugin_modules", set())
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] in ("one", "two")]:
        del sys.modules[name]


def offered():
    """The players of the plugins that are not bundled, in a new registry."""
    importlib.invalidate_caches()
    return sorted(entry.name for entry in Registry.load().players if not entry.is_bundled)


def test_a_plugin_is_listed_from_the_index_and_imported_once_when_used(site):
    install("one", player("'mine'", pick=-1))
    Registry.load()
    assert imports() == ["one"]

    registry = Registry.load()
    entry = registry.players["mine"]
    assert (entry.help, entry.options["pick"].default) == ("Plays one fixed move.", -1)
    assert entry.listed_values({"pick": "2"}) == {"pick": 2}
    assert entry.listed_as("other", {}).help == entry.help
    play_game("random", "random", seed=1, registry=registry)
    assert imports() == []
    assert play_game("mine", "mine", seed=1, registry=registry).moves == tuple("9876543")
    assert replace(entry, name="other").help == entry.help
    assert imports() == ["one"]


@slow
def test_no_process_of_a_command_imports_a_plugin_that_it_does_not_use(home):
    # Its engine would be wanted, since `grade` reviews games and `serve` prepares to search.
    env = install("one", EVERYTHING.replace('register("last", engine)', "pass"))
    # With no registry of its own, a bot gets the run's plugins, and does not look for them again.
    header = "import plyground, sys; plyground.load_board('tictactoe')"
    a, b = (bot(f"class/{name}.py", "assert 'one' not in sys.modules", header) for name in "ab")
    write(
        "rubric.toml",
        'board = "tictactoe"\n[[level]]\nopponent = "random"\npoints = 1\nscore = 0\n',
    )

    assert run_json("play", a, b, "--seed", 1, env=env)["games"][0]["forfeit"] is None
    assert imports() == ["one"]
    blind = bot("blind.py", f"assert not os.path.exists({str(home / 'plugin-index')!r})")
    sandboxed = run_json("play", a, blind, "--seed", 1, sandbox(), env=env)
    assert sandboxed["games"][0]["forfeit"] is None
    assert "Say hello." in run("--help", env=env).stdout
    assert "Greet" in run(env=env).stdout
    assert "picker" in run("plugins", env=env).stdout
    table = run_json("tournament", "class", "--games", 2, "--seed", 1, "--workers", 2, env=env)
    assert [row["forfeits"] for row in table["standings"]] == [0, 0]
    run("grade", "class", "--rubric", "rubric.toml", env=env)
    with Service("--player", "random", "--workers", 1, env=env):
        pass
    assert imports() == []


@slow
def test_each_kind_of_entry_works_when_it_is_used_and_prints_stay_out_of_json():
    env = install("one", EVERYTHING)
    assert run("greet", env=env).stdout == "hello\n"
    assert "hello" in run(input="greet\n", env=env).stdout

    def first_move(spec, *flags):
        return run_json("play", spec, "random", "--seed", 1, *flags, env=env)["games"][0]["moves"][
            0
        ]

    assert first_move("mine") == first_move("mine", sandbox()) == "1"
    assert first_move("minimax") == "9"
    adapted = write("class/ada.py", "def pick(turn): return turn.board.legal_moves()[1]")
    assert first_move(adapted, sandbox()) == "2"
    table = run_json("tournament", "class", "random", "--games", 2, "--seed", 1, env=env)
    assert [row["forfeits"] for row in table["standings"]] == [0, 0]


@slow
@pytest.mark.parametrize(
    ("header", "call"),
    [("import plyground", "plyground.analyse"), ("from plyground import analyse", "analyse")],
)
def test_a_bot_that_searches_has_the_plugins_engines_before_its_clock_starts(header, call):
    env = install("one", "    pass" + EVERYTHING)
    body = f"assert 'one' in sys.modules\n{call}(turn.board, seconds=0.01)"
    match = run_json("play", bot("b.py", body, header), "random", "--seed", 1, env=env)
    assert match["games"][0]["forfeit"] is None


@slow
def test_observers_keep_their_order_and_are_imported_by_the_referee_alone():
    source = "@hookimpl({})\ndef game_finished(): print({!r}, file=open('heard.txt', 'a'))"
    install("one", source.format("trylast=True", "last"))
    env = install("two", source.format("tryfirst=True", "first"))
    run("plugins", env=env)
    imports()
    run("tournament", bot("a.py", ""), "random", "--games", 2, "--seed", 1, "--workers", 2, env=env)
    assert Path("heard.txt").read_text().split() == ["first", "last"] * 2
    assert imports() == ["one", "two"]


def test_claims_to_a_name_are_settled_with_no_import(site):
    source = "@hookimpl\ndef register_players(register):\n    for name, fallback in {}:\n"
    source += "        register(name, lambda: print, fallback=fallback)"
    install("one", source.format([("random", True), ("both", False), ("modest", True)]))
    install("two", source.format([("both", False), ("modest", False)]))
    players = Registry.load().players
    assert players["random"].origin == "one-plugin 1.0 (one)"
    assert players["modest"].origin == "two-plugin 1.0 (two)"
    with pytest.raises(SpecError, match="claimed by"):
        players["both"]
    assert not {"one", "two"} & sys.modules.keys()


@slow
def test_the_index_follows_all_that_a_plugins_names_depend_on(site, monkeypatch):
    source = """
        import lacking.deep
        from . import names
        found = [names.NAME, lacking.deep.NAME, os.environ.get("EXTRA", "unset")]
        if os.path.exists("more.txt"):
            found += open("more.txt").read().split()

        @hookimpl
        def register_players(register):
            for name in found: register(name, lambda: print)
    """
    install("one", source)
    write("site/one/names.py", "NAME = 'a'")
    assert "No module named 'lacking'" in str(Registry.load().broken)
    write("site/lacking/__init__.py", "")
    write("site/lacking/deep.py", "NAME = (")
    assert offered() == []
    write("site/lacking/deep.py", "NAME = 'b'")
    assert offered() == ["a", "b", "unset"]
    write("site/one/names.py", "NAME = 'c'")
    assert offered() == ["b", "c", "unset"]
    monkeypatch.setenv("EXTRA", "d")
    assert offered() == ["b", "c", "d"]
    write("more.txt", "e")
    assert offered() == ["b", "c", "d", "e"]
    imports()
    assert offered() == ["b", "c", "d", "e"]
    assert imports() == []

    Path("elsewhere").mkdir()
    with monkeypatch.context() as moved:
        moved.chdir("elsewhere")
        assert offered() == ["b", "c", "d"]
    install("one", player("'new'"), version="2.0")
    assert offered() == ["new"]
    Path("site/one_plugin-2.0.dist-info/entry_points.txt").unlink()
    assert offered() == []


@slow
def test_a_change_that_the_index_cannot_see_is_mended_when_it_is_met(site):
    # Nothing notes a link that is read.
    install("one", player(f"os.readlink({str(Path('name').absolute())!r})"))
    Registry.load()
    Path("name").symlink_to("old")
    registry = Registry.load()
    assert "FileNotFoundError" in str(registry.broken)
    assert registry.players["old"].name == "old"
    assert registry.broken == {}
    assert offered() == ["old"]

    Path("name").unlink()
    Path("name").symlink_to("new")
    with pytest.raises(SpecError, match="no longer registers"):
        play_game("old", "random", seed=1, registry=Registry.load())
    assert offered() == ["new"]


@slow
def test_a_damaged_or_unwritable_index_changes_no_answer(site, home, caplog, monkeypatch):
    install("one", player("'mine'"))
    offered()
    [record] = (home / "plugin-index").iterdir()
    assert record.stat().st_mode & 0o077 == 0
    whole = record.read_bytes()
    for damaged in (b"", whole[:-9], whole.replace(b"mine", b"mind")):
        record.write_bytes(damaged)
        assert offered() == ["mine"]
    monkeypatch.setenv("PLYGROUND_HOME", write("a-file", ""))
    assert offered() == ["mine"]
    assert "cannot write" in caplog.text


def test_a_child_is_told_no_default_that_may_be_a_secret(site, monkeypatch):
    monkeypatch.setenv("API", "s3cret")
    install("one", player("'mine'", pick="os.environ['API']"))
    registry = Registry.load()
    assert registry.players["mine"].options["pick"].default == "s3cret"
    assert "s3cret" not in json.dumps(registry.recipe)


@slow
def test_a_plugin_may_call_the_library_as_it_is_imported():
    source = "import plyground\nplyground.load_board('tictactoe')\n" + player("'mine'")
    assert run_json("play", "mine", "mine", env=install("one", source))["wins"] == [1, 0]


@slow
@pytest.mark.parametrize(
    ("source", "cause"),
    [("os.abort()", "SIGABRT"), ("os._exit(0)", "exit status 0"), ("time.sleep(999)", "in 1 s")],
)
def test_a_plugin_that_hangs_or_aborts_is_named_and_tried_only_once(source, cause):
    env = install("one", source) | {"PLYGROUND_IMPORT_SECONDS": "1"}
    match = "play", "random", "random", "--seed", 1
    for expected in (["one"], []):
        told = " ".join(run(*match, env=env).stderr.split())
        assert cause in told
        assert "--no-plugin one-plugin" in told
        assert imports() == expected
    assert survivors() == []
    assert run(*match, "--no-plugin", "one-plugin", env=env).stderr == ""
    assert cause in run_json("plugins", "--refresh", env=env)["broken"][0]["cause"]
    assert imports() == ["one"]


def test_a_plugin_file_is_run_once_and_is_named_if_it_ends_the_process():
    file = write("bad.py", "import os\nprint('hello', flush=True)\nos.abort()")
    with start("--plugin", file, "plugins") as process:
        _, printed = process.communicate()
    assert printed.count("hello\n") == 1
    assert 'bad.py", line 3' in printed


@slow
def test_a_slow_plugin_is_usable_once_it_is_given_more_time():
    env = install("one", "time.sleep(0.5)\n" + player("'mine'"))
    refused = run("play", "mine", "mine", env=env | {"PLYGROUND_IMPORT_SECONDS": "0.1"}, code=2)
    assert "PLYGROUND_IMPORT_SECONDS" in refused.stderr
    run("play", "mine", "mine", env=env)


@pytest.mark.parametrize("name", ["one_point", "one-plugin", "One_Plugin", "one"])
def test_a_plugin_that_is_left_out_is_not_even_probed(name, site, monkeypatch):
    install("one", player("'mine'"))
    registry = Registry.load(without=[name])
    assert "mine" not in registry.players
    assert "mine" not in Registry.from_recipe(registry.recipe).players
    assert registry.arguments == ["--no-plugin", name]
    monkeypatch.setenv("PLYGROUND_NO_PLUGINS", f"other, {name}")
    assert offered() == []
    assert imports() == []


@slow
def test_no_plugin_reaches_every_process_and_the_command_that_reproduces_a_fault():
    env = install("one", player("'random'"))
    body = "assert plyground.Registry.load().players['random'].is_bundled\nraise KeyError('mine')"
    crasher = bot("b.py", body, "import plyground")
    for flags in ([], [sandbox()]):
        match = run_json("play", crasher, "random", "--no-plugin=one", *flags, env=env)
        assert "KeyError" in match["games"][0]["fault"]["message"]
        assert "--no-plugin one" in match["games"][0]["fault"]["reproduce"]
    run("--no-plugin", "one", "tournament", "random", "sensible", "--workers", 2, env=env)
    assert imports() == []

    assert "did you mean 'one-plugin'" in run("--no-plugin", "one-plugn", env=env, code=2).stderr
    warned = run("scores", env=env | {"PLYGROUND_NO_PLUGINS": "gone"})
    assert "no installed plugin 'gone'" in warned.stderr


@slow
def test_commands_that_start_together_share_the_index(home):
    env = install("one", player("'mine'"))
    with ThreadPoolExecutor() as threads:
        found = list(threads.map(lambda _: run_json("plugins", "mine", env=env), range(3)))
    assert [len(each["players"]) for each in found] == [1, 1, 1]
    assert len(list((home / "plugin-index").iterdir())) == 1
