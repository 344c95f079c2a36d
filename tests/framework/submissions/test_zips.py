import os
import stat
import zipfile
from pathlib import Path

import pytest

from plyground.errors import SpecError
from plyground.submissions import entries, zips
from tests.framework.submissions.samples import (
    BOT,
    TOML,
    bots,
    code_of,
    contents,
    files_of,
    found,
    found_both_ways,
    found_in,
    one,
    one_in,
    write,
    zipped,
)

MB = 1 << 20


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(entries, "MAX_STUDENT_BYTES", MB)
    monkeypatch.setattr(entries, "MAX_STUDENT_FILES", 50)
    monkeypatch.setattr(zips, "MAX_DOWNLOAD_BYTES", 2 * MB)


def with_mode(name, mode):
    info = zipfile.ZipInfo(name)
    info.external_attr = mode << 16
    return info


def with_header(data, offset, value):
    """A zip with a field of its first central directory record overwritten."""
    start = data.index(b"PK\1\2") + offset
    return data[:start] + value + data[start + len(value) :]


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"bot.py": BOT})


BAD_MEMBERS = {
    "bomb": ({"zeros": bytes(2 * MB)}, "over 1 MB"),
    "many": ({f"{n}.txt": "" for n in range(51)}, "over 50 files"),
    "parent": ({"../ada/bot.py": "escaped"}, "leads outside"),
    "backslash": ({"..\\..\\escaped": "escaped"}, "leads outside"),
    "drive": ({"C:\\escaped": "escaped"}, "leads outside"),
    "long": ({"x" * 300: ""}, "short, plain name"),
    "control": ({"a\x1b[2J": ""}, "short, plain name"),
    "deep": ({"a/" * 40 + "x": ""}, "folders deep"),
    "clash": ({"a": "", "a/b": ""}, "clashes"),
    "reverse clash": ({"a/b": "", "a": ""}, "clashes"),
}
BAD_ZIPS = {
    **{name: (zipped({"bot.py": BOT} | f), words) for name, (f, words) in BAD_MEMBERS.items()},
    "absolute": (zipped({"/escaped": "escaped"}), "leads outside"),
    "link": (zipped({with_mode("bot.py", stat.S_IFLNK): "../ada/bot.py"}), "nothing was"),
    "cut short": (zipped({"bot.py": BOT})[:-30], "damaged"),
    "false size": (with_header(zipped({"bot.py": bytes(2 * MB)}), 24, b"\1\0\0\0"), "damaged"),
    "encrypted": (with_header(zipped({"bot.py": BOT}), 8, b"\1"), "encrypted"),
    "bzip2": (zipped({"bot.py": BOT}, zipfile.ZIP_BZIP2), "Deflate"),
    "nested": (nested(4), "inside 3 other zips"),
}


def assert_only_bo_suffers(submissions, words):
    ada, bo, cy = submissions
    assert words in bo.problem
    assert code_of(ada) == code_of(cy) == BOT
    assert not list(Path.cwd().rglob("*escaped"))


@pytest.mark.parametrize("bo", ["bo.zip", "bo_1_2_work.zip", "bo_1_assignsubmission_file/work.zip"])
@pytest.mark.parametrize("kind", BAD_ZIPS)
def test_a_bad_zip_is_one_students_problem(kind, bo):
    data, words = BAD_ZIPS[kind]
    ada = "ada_3_4_bot.py" if bo == "bo_1_2_work.zip" else "ada/bot.py"
    assert_only_bo_suffers(found({ada: BOT, bo: data, "cy.py": BOT}, "class.zip"), words)


@pytest.mark.parametrize("kind", BAD_MEMBERS)
def test_a_bad_member_of_the_download_is_one_students_problem(kind):
    members, words = BAD_MEMBERS[kind]
    files = {f"bo/{name}": content for name, content in ({"bot.py": BOT} | members).items()}
    assert_only_bo_suffers(found({"ada/bot.py": BOT, **files, "cy.py": BOT}, "class.zip"), words)


@pytest.mark.parametrize("kind", ["bomb", "many", "control", "deep"])
def test_a_folder_has_the_limits_of_a_zip(kind):
    members, words = BAD_MEMBERS[kind]
    files = {f"bo/{name}": content for name, content in ({"bot.py": BOT} | members).items()}
    assert_only_bo_suffers(found_both_ways({"ada/bot.py": BOT, **files, "cy.py": BOT}), words)


def test_data_over_the_limit_never_stays_behind_in_silence():
    code = BOT + "'ada.bin', 'bo_1.bin', 'bo_2.bin'"
    data = {"ada.bin": bytes(2 * MB), "bo_1.bin": bytes(MB // 2), "bo_2.bin": bytes(MB // 2)}
    for each in found_both_ways({"ada.py": code, "bo.py": code} | data):
        assert "over 1 MB" in each.problem


@pytest.mark.skipif(os.name == "nt", reason="Windows lets few people make links")
def test_only_links_among_a_students_own_files_are_followed():
    files = {"ada/bot.py": BOT, "ada/w": "1", "bo.py": BOT + "'bo.txt'", "marks.csv": "100"}
    links = {
        "ada/same": "w",
        "ada/marks": "../marks.csv",
        "ada/up": "..",
        "ada/loop": "loop",
        "bo.txt": "marks.csv",
        "cy.py": "bo.py",
        "di": "ada",
    }
    folder = write("class", files)
    for name, target in links.items():
        (folder / name).symlink_to(target)
    members = {with_mode(name, stat.S_IFLNK): target for name, target in links.items()}
    ada, bo, cy, di = unzipped = found_in(folder)
    assert contents(unzipped) == contents(found(files | members, "class.zip"))
    assert files_of(ada) == ["bot.py", "same", "w"]
    assert files_of(bo) == ["bo.py"]
    assert "symbolic link" in cy.problem
    assert "symbolic link" in di.problem


def test_a_path_outside_the_download_is_passed_over(caplog):
    files = {"ada.py": BOT, "bo.py": BOT, "../escaped.py": BOT}
    assert [each.label for each in found(files, "class.zip")] == ["ada", "bo"]
    assert "../escaped.py" in caplog.text


def test_bombs_use_none_of_the_classmates_allowance():
    files = {f"b{n}/bot.py": bytes(2 * MB) for n in range(5)} | {"z.py": BOT}
    assert bots(found(files, "class.zip"))[-2:] == [("b4", None), ("z", "z.py")]


def test_a_canvas_student_has_one_allowance_for_all_their_files():
    files = {f"bo_1_{n}_{n}.bin": bytes(MB - 1) for n in range(5)} | {"cy_2_9_bot.py": BOT}
    assert bots(found(files, "class.zip")) == [("bo", None), ("cy", "bot.py")]


def test_regrouping_is_not_charged_again():
    files = {f"s{n}_{n}_1_bot.py": BOT + "#" * (MB * 3 // 4) for n in (1, 2)}
    assert all(each.main for each in found(files, "class.zip"))


def test_the_whole_download_has_a_limit():
    with pytest.raises(SpecError, match="together are over"):
        found({f"s{n}/bot.py": "#" * MB for n in range(3)}, "class.zip")


def test_the_list_of_members_has_a_limit(monkeypatch):
    monkeypatch.setattr(zips, "MAX_DOWNLOAD_INDEX_BYTES", 500)
    with pytest.raises(SpecError, match="too many files"):
        found({f"{n}.py": "" for n in range(20)}, "class.zip")


def test_a_students_list_of_members_has_a_lower_limit(monkeypatch):
    monkeypatch.setattr(entries, "MAX_STUDENT_BYTES", 64 * MB)
    files = {f"venv/{n}{'x' * 60_000}": "" for n in range(80)}
    assert "too many files" in one(files, "ada.zip").problem


def test_an_encrypted_download_is_refused():
    Path("class.zip").write_bytes(BAD_ZIPS["encrypted"][0])
    with pytest.raises(SpecError, match="encrypted"):
        found_in(Path("class.zip"))


def test_zips_nest_three_deep():
    assert one_in(write("ada", {"work.zip": nested(3)})).main == "bot.py"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no executable bit")
def test_only_the_executable_bit_is_kept():
    program = with_mode("bot", stat.S_IFREG | stat.S_ISUID | 0o700)
    files = one({"bot.toml": TOML, program: ""}, "ada.zip").files
    assert stat.S_IMODE(files["bot"].stat().st_mode) == 0o755
    assert not os.access(files["bot.toml"], os.X_OK)


@pytest.mark.parametrize("raw", ["Zoë".encode(), "Zoe\u0308".encode(), "Zoë".encode("cp437")])
def test_names_without_the_utf8_flag(raw):
    stand_in = "Q" * len(raw)
    data = zipped({f"{stand_in}/bot.py": BOT, "ada.py": BOT})
    Path("class.zip").write_bytes(data.replace(stand_in.encode(), raw))
    assert [each.label for each in found_in(Path("class.zip"))] == ["Zoë", "ada"]


def test_zips_from_windows_and_macos():
    files = {"work\\bot.py": BOT, "work\\data\\x": "", "__MACOSX/work/._bot.py": "\0"}
    assert files_of(one(files, "ada.zip")) == ["bot.py", "data/x"]
