"""A tar gives what the same files give as a folder, within the same limits as a zip."""

import gzip
import tarfile
from pathlib import Path

import pytest

from plyground.submissions import tars
from tests.framework.submissions.samples import (
    BOT,
    KAGGLE,
    bots,
    contents,
    files_of,
    found,
    found_in,
    member,
    one,
    one_in,
    tarred,
)

AGENT = {"main.py": KAGGLE, "lib/search.py": KAGGLE, "w.json": "[1]"}


def problem_of(packed):
    ada, bo = found({"ada.tar.gz": packed, "bo.py": BOT})
    assert (ada.label, bo.main) == ("ada", "bo.py")
    return ada.problem


@pytest.mark.parametrize("name", ["ada.tar.gz", "ada.TGZ", "ada.tar", "ada.tar (1).gz"])
def test_a_tar_is_the_same_as_its_folder(name):
    packed = tarred({f"./{each}": text for each, text in (AGENT | {".git/x": ""}).items()})
    Path(name).write_bytes(gzip.decompress(packed) if name.endswith(".tar") else packed)
    assert contents([one_in(Path(name))]) == contents([one(AGENT)])
    assert contents(found_in(Path(name))) == contents(found_in(Path("ada")))


@pytest.mark.parametrize(
    "names",
    [
        ("ada_101_9001_submission.tar.gz", "bo_102_9002_submission.tar-1.gz"),
        [f"{each}_assignsubmission_file/submission.tar.gz" for each in ("ada_1", "bo_2")],
        ("ada/submission.tar.gz", "bo.tgz"),
    ],
)
def test_tars_in_a_download(names):
    submissions = found(dict.fromkeys(names, tarred(AGENT)), "class.zip")
    assert bots(submissions) == [("ada", "main.py"), ("bo", "main.py")]
    assert files_of(submissions[1]) == sorted(AGENT)


def test_only_links_to_its_own_files_are_kept():
    links = [
        member("soft", type=tarfile.SYMTYPE, linkname="w.json"),
        member("hard", type=tarfile.LNKTYPE, linkname="w.json"),
        member("main.py", type=tarfile.LNKTYPE, linkname="main.py"),  # from `tar c main.py *`
        member("out", type=tarfile.SYMTYPE, linkname="../bo.py"),
        member("hard_out", type=tarfile.LNKTYPE, linkname="../bo.py"),
        member("pipe", type=tarfile.FIFOTYPE),
    ]
    ada, _ = found({"ada.tgz": tarred(AGENT, links), "bo.py": BOT})
    assert files_of(ada) == sorted([*AGENT, "soft", "hard"])
    assert ada.files["soft"].read_text() == ada.files["hard"].read_text() == "[1]"


@pytest.mark.parametrize("name", ["../escaped.py", "/escaped.py", "a/../../escaped.py"])
def test_a_path_may_not_lead_outside(name):
    assert "leads outside" in problem_of(tarred(AGENT | {name: ""}))


@pytest.mark.parametrize(
    ("header", "words"),
    [
        (member("w.bin", size=65 << 20), "over 64 MB unpacked"),
        (member(".git/pack", size=1 << 32), "over 256 MB unpacked"),
        (member("name", type=tarfile.GNUTYPE_LONGNAME, size=1 << 32), "damaged"),
    ],
)
def test_what_is_too_large_is_refused_from_its_header_alone(header, words):
    assert words in problem_of(gzip.compress(header.tobuf()))


def test_repeats_and_members_that_are_left_out_count(monkeypatch):
    copies = [member(f"{n}", type=tarfile.LNKTYPE, linkname="w") for n in range(64)]
    assert "over 64 MB" in problem_of(tarred({"w": "0" * (1 << 20)}, copies))
    monkeypatch.setattr(tars, "MAX_TAR_MEMBERS", 3)
    assert "over 3 files" in one({"a.tgz": tarred(AGENT | {".git/a": ""})}).problem


@pytest.mark.parametrize(
    "spoil",
    [
        lambda packed: packed[: len(packed) // 2],
        lambda packed: packed[:-8] + bytes(8),  # the checksum
        lambda packed: gzip.compress(KAGGLE.encode()),
        lambda packed: b"",
    ],
)
def test_a_damaged_tar_is_one_students_problem(spoil):
    assert "'ada.tar.gz' is damaged or is not a tar" in problem_of(spoil(tarred(AGENT)))
