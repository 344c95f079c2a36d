"""What each release promised still holds: the examples of its manual, and its protos.

Each folder here has the examples of one release's manual, page by page. Where a later release
reworded a sentence that was printed for people, `...` stands in its place.
"""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.examples import run_examples
from tests.support import BUF, ROOT, tool

HERE = Path(__file__).parent
PAGES = sorted(HERE.glob("*/*.md"))


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.stem}")
def test_the_examples_of_an_earlier_manual_still_work(page):
    run_examples(page)


def buf_breaking(protos):
    command = [tool("npx"), *BUF, "breaking", protos, "--against", HERE / "protos.binpb"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.install
def test_the_protos_break_no_released_client():
    done = buf_breaking(ROOT / "protos")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.install
def test_a_lost_field_would_be_noticed():
    [proto] = Path(shutil.copytree(ROOT / "protos", "protos")).rglob("*.proto")
    proto.write_text(proto.read_text().replace("string view_json", "bytes view"))
    assert "view_json" in buf_breaking("protos").stdout
