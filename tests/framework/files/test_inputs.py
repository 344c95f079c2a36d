"""An input that is huge, endless or silent is refused, with the limit."""

import contextlib
import os
import threading
from pathlib import Path

import pytest

from plyground import SpecError, play_match, read_games
from plyground.files import inputs
from plyground.files.inputs import read_toml
from plyground.files.textfiles import lines_in
from plyground.positions.file import lines_of
from tests.support import write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pipes and /dev")

READERS = {
    "book.txt": lambda name: play_match("random", "random", openings=name, seed=1),
    "book.pdn": lambda name: play_match(
        "random", "random", board="checkers", openings=name, seed=1
    ),
    "games.jsonl": lambda name: list(read_games(name)),
    "positions.txt": lambda name: list(lines_of(name)),
    "rubric.toml": lambda name: read_toml(Path(name)),
}


@contextlib.contextmanager
def pipe(name, pieces):
    def feed():
        with contextlib.suppress(BrokenPipeError), Path(name).open("wb") as out:
            out.writelines(pieces)

    os.mkfifo(name)
    writer = threading.Thread(target=feed, daemon=True)
    writer.start()
    yield name
    writer.join()


@pytest.mark.parametrize("name", READERS)
def test_an_endless_device(name):
    Path(name).symlink_to("/dev/zero")
    with pytest.raises(SpecError, match=r"over \d+ [KM]B"):
        READERS[name](name)


@pytest.mark.parametrize("name", READERS)
def test_a_pipe_that_nothing_writes_to(name, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_PIPE_SECONDS", 0.01)
    os.mkfifo(name)
    with pytest.raises(SpecError, match=r"did not end within 0\.01 s"):
        READERS[name](name)


def test_a_pipe_of_blank_lines_without_end():
    endless = iter(lambda: b"\n" * 2**16, None)
    with pipe("book.pdn", endless) as name, pytest.raises(SpecError, match="over 32 MB"):
        READERS[name](name)


def test_a_pipe_that_ends_is_read():
    with pipe("book.txt", [b"5 ", b"1\n"]) as name:
        assert READERS[name](name).games[0].moves[:2] == ("5", "1")


@pytest.mark.parametrize("device", ["/dev/zero", "/dev/urandom"])
def test_a_stream_of_positions_that_is_no_text(device):
    with Path(device).open("rb") as raw, pytest.raises(SpecError, match=r"32 MB|not text"):
        list(lines_in(raw, "standard input"))


def test_too_many_lines():
    Path("many.txt").write_text("5\n" * 1_000_001)
    with pytest.raises(SpecError, match="over 1,000,000 lines"):
        lines_of("many.txt")


def test_a_number_too_long_for_python():
    with pytest.raises(SpecError, match="thousands of digits"):
        read_toml(Path(write("rubric.toml", "seed = " + "9" * 9000)))
