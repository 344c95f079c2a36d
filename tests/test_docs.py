"""The docs' examples are run, and what they print is compared with what the page shows."""

import re
import shlex
import sys

import pytest

import plyground
from tests.support import ROOT, run, write

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "plugins/examples/README.md",
]


def examples(page):
    return re.findall(r"^```(python|toml|console)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples(page):
    for language, text in examples(page):
        if named := re.match(r"# (\w+\.(py|toml))\n", text):
            write(named[1], text)
        elif language == "python":
            run("-c", text, command=[sys.executable])
        for command, shown in re.findall(r"^\$ plyground (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
            done = run(*shlex.split(command, comments=True), code=int("exits with 1" in command))
            # A line of "..." stands for any lines.
            pattern = re.escape(shown.strip()).replace(re.escape("..."), "(?s:.*)")
            assert re.fullmatch(pattern, done.stdout.strip()), done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower().replace(
                "`", ""
            )


def test_the_reference_names_the_whole_api():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in plyground.__all__ if not re.search(rf"\b{name}\b", reference)] == []


def test_the_example_bot_and_plugin_keep_the_contract():
    examples = ROOT / "plugins/examples"
    assert "keeps" in run("check", examples / "greedy.py", "--board", "connect4").stdout
    for target in ("nim", "nimbot:slips=0.5"):
        assert "keeps" in run("--plugin", examples / "nim/plyground_nim.py", "check", target).stdout
