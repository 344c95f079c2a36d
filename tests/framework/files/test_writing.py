"""An output replaces only what Plyground wrote, and is written whole or not at all."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from plyground.errors import PlygroundError, SpecError
from plyground.files import ledger
from plyground.files.ledger import is_ours
from plyground.files.places import data_folder
from plyground.files.writing import written
from plyground.storage.store import Store

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and /dev")


def write(path, content=b"ours", **keywords):
    with written(path, **keywords) as out:
        out.write(content)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def out(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work" / "out.txt"


def test_our_file_is_replaced_until_the_user_edits_it(out):
    write(out, b"one")
    write(out, b"two")
    out.write_bytes(b"TWO")
    with pytest.raises(SpecError, match="--force"):
        write(out)
    assert out.read_bytes() == b"TWO"
    write(out, force=True)
    assert out.read_bytes() == b"ours"
    assert list(out.parent.iterdir()) == [out]


def test_a_file_saved_while_we_write_is_kept(out):
    with pytest.raises(SpecError, match="--force"), written(out):
        out.write_bytes(b"theirs")
    assert out.read_bytes() == b"theirs"


def test_force_never_replaces_a_store(out):
    with Store(out, write=True):
        pass
    before = out.read_bytes()
    with pytest.raises(SpecError, match="holds games"):
        write(out, force=True)
    assert out.read_bytes() == before


def test_a_failure_leaves_the_old_file_and_no_draft(out):
    write(out, b"old")
    with pytest.raises(KeyboardInterrupt), written(out) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert out.read_bytes() == b"old"
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("renamed", [False, True])
def test_a_stop_on_either_side_of_the_rename_leaves_a_file_of_ours(out, monkeypatch, renamed):
    def stop(draft, target):
        if renamed:
            draft.rename(target)
        raise KeyboardInterrupt

    write(out, b"old")
    monkeypatch.setattr(Path, "replace", stop)
    with pytest.raises(KeyboardInterrupt):
        write(out, b"new")
    assert out.read_bytes() == (b"new" if renamed else b"old")
    assert is_ours(out)


def test_writers_at_once_lose_no_entry(out):
    paths = [out.with_name(f"{number}.txt") for number in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda path: write(path, path.name.encode()), paths))
    assert all(map(is_ours, paths))


def test_the_ledger_forgets_its_oldest_entries(out, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_ENTRIES", 3)
    paths = [out.with_name(f"{number}.txt") for number in range(5)]
    for path in paths:
        write(path, path.name.encode())
    assert list(map(is_ours, paths)) == [False, False, True, True, True]


def test_a_folder_may_keep_a_ledger_of_its_own(out):
    write(out, ledger=out.with_name(".ledger"))
    assert is_ours(out, out.with_name(".ledger"))
    assert not is_ours(out)


def test_a_new_file_needs_no_data_folder(out):
    data_folder().write_text("a file, and no folder")
    write(out)
    assert out.read_bytes() == b"ours"
    assert not is_ours(out)


@posix
def test_private_files_and_the_ledger_are_for_the_owner_alone(out):
    write(out)
    out.chmod(0o664)
    write(out)
    assert mode(out) == 0o664
    with written(out, private=True):
        [draft] = set(out.parent.iterdir()) - {out}
        assert mode(draft) == 0o600
    assert mode(out) == mode(ledger.ledger_file()) == 0o600


@posix
def test_a_link_is_judged_by_its_target_and_stays_a_link(out):
    target = out.with_name("target.txt")
    target.write_bytes(b"theirs")
    out.symlink_to(target)
    with pytest.raises(SpecError, match="--force"):
        write(out)
    write(out, force=True)
    assert out.is_symlink()
    assert target.read_bytes() == b"ours"


@posix
def test_a_link_to_itself_and_a_folder_are_refused(out):
    out.symlink_to(out)
    for path in (out, out.parent, out.parent / "missing" / "out.txt"):
        with pytest.raises(PlygroundError, match="cannot write"):
            write(path, force=True)


@posix
def test_standard_output_is_added_to_when_the_shell_appends(out):
    out.write_bytes(b"theirs\n")
    code = (
        "from pathlib import Path; from plyground.files.writing import written\n"
        "with written(Path('/dev/stdout')) as out: out.write(b'ours')"
    )
    with out.open("ab") as appended:
        subprocess.run([sys.executable, "-c", code], stdout=appended, check=True)
    assert out.read_bytes() == b"theirs\nours"
