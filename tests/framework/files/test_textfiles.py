"""Plain and packed text files. gzip and zipfile write what is read."""

import gzip
import io
import random
import zipfile
from pathlib import Path

import pytest

from plyground import SpecError, read_games
from plyground.archives.reading import export
from plyground.files import textfiles
from plyground.files.textfiles import TextFile, suffix_of
from plyground.positions.file import lines_of

GAMES = b"1. 11-15 23-19 *\n1. 9-13 *\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as packed:
        for name, text in files.items():
            packed.writestr(name, text)
    return content.getvalue()


def saved(name, content):
    Path(name).write_bytes(content)
    return Path(name)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_lines_as_people_save_them(encoding, newline):
    content = f"Peña{newline}5 €".encode(encoding)
    for file in (saved("a.txt", content), saved("a.gz", gzip.compress(content))):
        assert list(TextFile(file).lines()) == ["Peña\n", "5 €"]


def test_files_that_were_joined_may_differ_in_encoding():
    content = gzip.compress("Peña\n".encode()) + gzip.compress("Zoë\n".encode("latin-1"))
    assert list(TextFile(saved("a.gz", content)).lines()) == ["Peña\n", "Zoë\n"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.PDN.GZ", gzip.compress(GAMES)),
        ("a.pdn.zip", zipped({"a.pdn": GAMES}, zipfile.ZIP_STORED)),
        ("mac.zip", zipped({"in/": "", "in/a.pdn": GAMES, "__MACOSX/in/._a.pdn": "\0"})),
    ],
    ids=["gz", "zip", "mac"],
)
def test_a_packed_archive_is_known_by_what_it_holds(name, content):
    assert suffix_of(saved(name, content)) == "pdn"
    assert [game.moves for game in read_games(name)] == [("11-15", "23-19"), ("9-13",)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdn.gz", gzip.compress(GAMES)[:-3], "cut short"),
        ("a.pdn.gz", GAMES, "take .gz off its name"),
        ("a.pdn", gzip.compress(GAMES), "packed and not named .gz"),
        ("a.zip", zipped({"a.pdn": GAMES})[:-30], "cut short"),
        ("a.zip", zipped({}), "no file in it"),
        ("a.zip", zipped({"a.pdn": GAMES, "b.pdn": ""}), r"2 files \('a.pdn', 'b.pdn'\)"),
        ("a.zip", zipped({"a.pdn": GAMES}, zipfile.ZIP_BZIP2), "unusual way"),
        ("a.pdn.gz", gzip.compress(b"1" * 5_000_000), "line 1 is over 4,000,000 characters"),
        ("a.pdn.gz", gzip.compress(b"\n" * 2**20) * 10, "over 10,000,000 lines"),
        ("a.pdn.gz", gzip.compress(b" " * 2**20) * 300, "over 256 MB"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_bad_file_is_refused_before_any_game_is_given(name, content, cause):
    saved(name, content)
    with pytest.raises(SpecError, match=cause):
        next(read_games(name))


def test_a_zip_with_a_huge_list_of_files(monkeypatch):
    monkeypatch.setattr(textfiles, "_MAX_ZIP_INDEX_BYTES", 1000)
    with pytest.raises(SpecError, match="a great many files"):
        TextFile(saved("a.zip", zipped({f"{n}.pdn": "" for n in range(50)})))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.gz", gzip.compress(GAMES, mtime=0)), ("a.zip", zipped({"a": GAMES}))],
    ids=["gz", "zip"],
)
def test_damage_gives_a_message_or_the_same_text(name, content):
    rng = random.Random(1)
    for place in range(len(content)):
        damaged = bytearray(content)
        damaged[place] ^= rng.randrange(1, 256)
        try:
            text = "".join(TextFile(saved(name, damaged)).lines())
        except SpecError:
            continue
        assert text == GAMES.decode()


def test_blocks_name_a_line_that_is_no_text():
    with pytest.raises(SpecError, match="line 3 is not text"):
        list(TextFile(saved("a.txt", b"1\n2\n\0")).blocks())


def test_positions_may_be_packed():
    saved("a.zip", zipped({"a.txt": "# two\n1 2\n"}))
    assert list(lines_of("a.zip")) == [(2, "1 2")]


def test_an_export_is_never_plain_text_under_a_packed_name(registry):
    with pytest.raises(SpecError, match=r"take \.gz off"):
        export([], Path("a.pgn.gz"), registry)
