"""No submission can take the grader's own memory or time."""

import os
import sys

import pytest

from plyground.bots import outline
from plyground.registry.registry import Registry
from plyground.submissions import reader
from plyground.tournaments.entrants import gather
from tests.framework.submissions.samples import (
    BOT,
    HELPER,
    KAGGLE,
    MISNAMED,
    TOML,
    bots,
    files_of,
    found,
    found_in,
    one,
    one_in,
    write,
)

HUGE_LIST = "TABLE = [" + "1," * 1_500_000 + "]\n"
SLOW_TO_PARSE = "f'" + "{a}" * 150_000 + "'\n"


def test_a_bot_that_is_mostly_one_list_is_found_with_its_files():
    code = f"import sums\n{HUGE_LIST}{BOT}open('ada.json')"
    ada, _ = found({"ada.py": code, "ada.json": "", "sums.py": HELPER, "bo.py": BOT})
    assert files_of(ada) == ["ada.json", "ada.py", "sums.py"]


def test_a_huge_bot_does_not_lose_its_place_to_an_old_try():
    files = {"agent.py": f"WEIGHTS = '{'x' * 9_000_000}'\n{BOT}", "old_try.py": BOT}
    assert "several possible bots (agent.py, old_try.py)" in one(files).problem


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "code",
    [
        f"import a.b as c, d\nfrom e.f import g\nfrom . import h\nopen('data/w.json')\n{BOT}",
        "from core import (\n    other,\n    choose_move,\n)\n",
        "if True:\n    choose_move = max\n",
        "from core import best as choose_move\n",
        "class Bot:\n    def choose_move(self, turn): ...\n",
        KAGGLE,
        MISNAMED,
    ],
    ids=range(7),
)
def test_skimming_tells_what_parsing_does(code, newline, monkeypatch, registry):
    file = write("ada", {"a.py": code.replace("\n", newline)}) / "a.py"
    adapters = registry.bot_adapters
    parsed = outline.outline_of(file, adapters)
    assert bool(parsed.adapter) == (code == KAGGLE)
    monkeypatch.setattr(outline, "MAX_PARSED_BYTES", 0)
    assert outline.outline_of(file, adapters) == parsed


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="later parsers read f-strings quickly")
def test_code_that_is_slow_to_parse_is_one_students_problem(monkeypatch):
    monkeypatch.setattr(reader, "MAX_SECONDS", 0.2)
    ada, bo, cy = found({"ada.py": BOT, "bo/bot.py": BOT + SLOW_TO_PARSE, "cy.py": BOT})
    assert "too much time or memory to read" in bo.problem
    assert ada.main == "ada.py"
    assert cy.main == "cy.py"


def test_a_students_files_share_one_allowance_which_a_bot_py_does_not_need(monkeypatch):
    monkeypatch.setattr(reader, "MAX_SECONDS", 0.2)
    library = {f"lib/{n}.py": HELPER * 500 for n in range(200)}
    assert "too much time" in one(library | {"mine.py": BOT}).problem
    assert one(library | {"bot.py": BOT}, "bo").main == "bot.py"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a." * 15000 + "a=1", "bot.toml is over 8 KB"),
        (f"{TOML}options.a = {'9' * 5000}", "bot.toml has a number of thousands of digits"),
        (f"{TOML}options.a = 0x{'f' * 5000}", "bot.toml: a is far too large"),
        ("run = " + "[" * 5000, "bot.toml: "),
    ],
    ids=range(4),
)
def test_a_costly_manifest_is_one_students_problem(text, words):
    write("class", {"ada/bot.toml": text, "bo/bot.toml": TOML})
    ada, bo = gather(["class"], "tictactoe", Registry.load(), sandbox=False)
    assert ada.failure.message.startswith(f"could not play: {words}")
    assert bo.failure is None


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such pipes")
def test_a_pipe_is_never_read():
    folder = write("class", {"ada.py": BOT + "'ada.json'", "bo/mine.py": BOT})
    for name in ("ada.json", "cy.py", "bo/bot.py", "bo/bot.toml", "bo/w.zip"):
        os.mkfifo(folder / name)
    assert bots(found_in(folder)) == [("ada", "ada.py"), ("bo", "mine.py")]
    assert "not a regular file" in one_in(folder / "cy.py").problem
