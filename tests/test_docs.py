"""The docs' examples are run, and what they print is compared with what the page shows."""

import os
import re
import sys
from contextlib import closing
from pathlib import Path

import pytest

import plyground
from tests.examples import Terminal, blocks, commands_shown, run_examples, shell_lines
from tests.support import ROOT, moodle_download, run, sandbox

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "plugins/examples/README.md",
    ROOT / "services/deploy/README.md",
]


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples(page):
    run_examples(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_an_example_leaves_out_only_whole_lines(page):
    for _, text in blocks(page):
        for _, shown in commands_shown(text):
            cut_short = [line for line in shown.splitlines() if "..." in line and line != "..."]
            assert cut_short == []


@pytest.mark.slow
def test_the_instructors_page_works_as_typed():
    sandbox()
    page = ROOT / "docs/teaching.md"
    run_examples(page)
    moodle_download("download.zip", {"Jane Doe_1": "", "Rick Roe_2": "1 / 0"})
    moodle_download("late.zip", {"Ann Poe_3": ""})
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with closing(Terminal(os.environ | {"PATH": path})) as terminal:
        printed = "".join(terminal.type(line) for line in shell_lines(page))
    assert "Game 12" in printed
    gradebook = Path("grades/gradebook.csv").read_text("utf-8")
    for student in ("Jane Doe", "Rick Roe", "Ann Poe"):
        assert student in gradebook
    assert "Jane Doe" in Path("class.html").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            assert anchor in anchors_of(target)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8").lower(), re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_reference_names_the_whole_api():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in plyground.__all__ if not re.search(rf"\b{name}\b", reference)] == []


def test_the_example_bot_and_plugin_keep_the_contract():
    examples = ROOT / "plugins/examples"
    assert "keeps" in run("check", examples / "greedy.py", "--board", "connect4").stdout
    for target in ("nim", "nimbot:slips=0.5"):
        assert "keeps" in run("--plugin", examples / "nim/plyground_nim.py", "check", target).stdout
