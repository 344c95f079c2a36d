"""The cache of compiled code, with functions of one line that compile soon."""

import functools
import runpy
import sys
import types

import numba
import pytest

from plyground_plugins.engines.jit.compiling import load
from plyground_plugins.engines.jit.intrinsics import Int
from tests.plugins.engines.support import python
from tests.support import library

DOUBLE = """
def double(n):
    return 2 * n
"""
FACTORY = """
import numpy as np
from plyground_plugins.engines.jit.compiling import compiled
def repeating(step):
    @compiled
    def repeat(n, times):
        return repeat(step(n), times - 1) if times else n
    def twice(n):
        return repeat(n, np.int64(2))
    return twice
"""
GAME = """
from plyground_plugins.engines.jit.compiling import compiled
from shared.factory import repeating
from .size import SIZE
@compiled
def step(n):
    return n + SIZE
twice = repeating(step)
"""
MAIN = """
import importlib, logging, numpy, sys
from plyground_plugins.engines.jit.compiling import load
logging.basicConfig(level="INFO", format="%(message).13s", stream=sys.stdout)
for name in NAMES:
    game = importlib.import_module(name + ".game")
    print(load(game.twice, numpy.int64, title=name)(0))
"""
OPTIMISERS = """
import double, numba.core.registry, numpy
from plyground_plugins.engines.jit.compiling import load
def kilobytes():
    return int(open("/proc/self/status").read().split("VmRSS:")[1].split()[0])
load(double.double, numpy.int64)
codegen = numba.core.registry.cpu_target.target_context.codegen()
before = kilobytes()
for _ in range(1000):
    codegen._module_pass_manager()
print(kilobytes() - before)
"""
COMPILE_CHESS = """
from numba.core import event
from plyground_plugins.engines.chess.searcher import ChessSearcher
with event.install_recorder("numba:compile") as recorder:
    ChessSearcher()
names = [each.data["dispatcher"].__name__ for _, each in recorder.buffer if each.is_start]
print(names.count("search"))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="cannot redirect the user's cache folder")
@pytest.mark.slow
def test_each_games_code_is_reused_unless_damaged_or_stale(tmp_path):
    files = {"shared/factory.py": FACTORY, "one/game.py": GAME, "ten/game.py": GAME}
    files |= {"one/size.py": "SIZE = 1", "ten/size.py": "SIZE = 10"}
    files["shared/__pycache__"] = ""  # as in a read-only install
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    home = tmp_path / "home"
    start = functools.partial(python, folder=tmp_path, HOME=str(home), XDG_CACHE_HOME=str(home))

    def run(*names):
        return start(MAIN.replace("NAMES", repr(names))).splitlines()

    assert run("one") == ["Compiling one", "2"]
    [ones_file] = home.rglob("*.nbc")
    assert run("ten") == ["Compiling ten", "20"]
    assert run("one", "ten") == ["2", "20"]

    content = ones_file.read_bytes()
    machine_code = content.find(b"ELF") + 64  # zeros here leave the pickle valid
    ones_file.write_bytes(content[:machine_code] + bytes(256) + content[machine_code + 256 :])
    (tmp_path / "ten/size.py").write_text("SIZE = 100")
    assert run("one", "ten") == ["Compiling one", "2", "Compiling ten", "200"]
    assert len(list(home.rglob("*.nbc"))) == 2

    (tmp_path / "shared/factory.py").write_text(FACTORY.replace("np.int64(2)", "2"))
    assert run("one")[::2] == ["Compiling one", "2"]  # with a warning between them
    assert ones_file.exists()  # so no file that would crash has taken its place


@pytest.mark.skipif(sys.platform == "win32", reason="cannot redirect the user's cache folder")
def test_it_works_with_nowhere_to_cache(tmp_path):
    (tmp_path / "double.py").write_text(DOUBLE)
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in the folder's place stops even root
    code = "import double, numpy\n"
    code += "from plyground_plugins.engines.jit.compiling import load\n"
    code += "print(load(double.double, numpy.int64)(21))"
    assert python(code, tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == "42"
    assert not list(tmp_path.rglob("*.nb?"))


@pytest.mark.skipif(sys.platform == "win32", reason="cannot redirect the user's cache folder")
def test_code_beside_the_source_is_used_by_those_who_cannot_write_there(tmp_path, monkeypatch):
    def is_compiled():
        double = runpy.run_path(tmp_path / "double.py", run_name="double")["double"]
        loaded = load(double, Int)
        assert loaded(21) == 42
        return not loaded.stats.cache_hits

    (tmp_path / "double.py").write_text(DOUBLE)
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setitem(sys.modules, "double", types.ModuleType("double"))
    assert is_compiled()
    # Root can write anywhere, so Numba is told to choose as it would for another user.
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "UserWideCacheLocator")
    assert not is_compiled()


def test_if_numba_moves_its_cache_file_then_nothing_is_cached(tmp_path, monkeypatch, caplog):
    class LaterCache(numba.core.caching.FunctionCache):
        def __init__(self, function):
            super().__init__(function)
            vars(self)["moved"] = vars(self).pop("_cache_file")

    monkeypatch.setattr(numba.core.dispatcher, "FunctionCache", LaterCache)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "double.py").write_text(DOUBLE)
    double = runpy.run_path(tmp_path / "double.py")["double"]
    assert load(double, Int)(21) == 42
    assert "must compile the engines on every run" in caplog.text
    assert not list(tmp_path.rglob("*.nb?"))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_an_optimiser_is_freed_after_use(tmp_path):
    (tmp_path / "double.py").write_text(DOUBLE)
    assert int(python(OPTIMISERS, tmp_path)) < 5_000  # 30,000 if they leak


@pytest.mark.slow
def test_a_game_with_no_probcut_has_one_copy_of_its_search(tmp_path):
    library("chess")
    assert python(COMPILE_CHESS, tmp_path, NUMBA_CACHE_DIR=str(tmp_path)) == "1"
