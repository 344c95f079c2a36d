"""The docs' examples are run, and what they print is compared with what the page shows."""

import re

import pytest

import plyground
from tests.examples import blocks, run_examples
from tests.support import ROOT, run

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "plugins/examples/README.md",
]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples(page):
    run_examples(page)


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
