"""Whatever befalls a training, its file is the last good model, and no other file is harmed."""

import os
import shutil
import signal
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from plyground import PlygroundError, SpecError
from plyground.files.writing import written
from plyground.models.format import Totals
from plyground.models.saved import read_model
from plyground.models.saving import open_for_training, write_model
from tests.framework.models.support import new_model, plugin, save
from tests.support import run

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits and /dev")
PATH = Path("m.npz")

WRITER = """
import os, resource, sys
from dataclasses import replace
from pathlib import Path
from plyground import PlygroundError, Registry
from plyground.models.format import Totals
from plyground.models.saving import open_for_training, write_model

try:
    with open_for_training(Path("m.npz"), "pairs", Registry.load(sys.argv[1:])) as saved:
        {mishap}
        write_model(Path("m.npz"), replace(saved, totals=Totals(games=99)))
except PlygroundError as error:
    sys.exit(str(error))
"""


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    return plugin(folder=tmp_path_factory.mktemp("game"))


@pytest.fixture
def saved(registry):
    return new_model("pairs", registry)


def write_in_a_child(registry, mishap, code):
    command = [sys.executable, "-c", WRITER.format(mishap=mishap)]
    return run(*registry.files, command=command, code=code).text


def drafts():
    return list(Path().glob(".*.tmp"))


def test_training_begins_in_an_empty_file_and_goes_on_in_a_copy(saved, registry, home):
    PATH.touch()
    with open_for_training(PATH, "pairs", registry) as earlier:
        assert earlier is None
        write_model(PATH, saved)
    shutil.rmtree(home)  # as on another machine

    with open_for_training(PATH, "pairs", registry) as earlier:
        write_model(PATH, replace(earlier, totals=Totals(games=earlier.totals.games + 1)))
    assert read_model(PATH, "pairs", registry).totals.games == 11


@pytest.mark.slow
@posix
def test_a_kill_leaves_the_last_model_and_the_next_run_tidies_up(saved, registry):
    before = save(PATH, saved, registry).read_bytes()
    write_in_a_child(registry, "os.fsync = lambda _: os.kill(os.getpid(), 9)", -signal.SIGKILL)
    assert PATH.read_bytes() == before
    assert len(drafts()) == 1

    with written(Path("other.txt")), open_for_training(PATH, "pairs", registry):
        assert len(drafts()) == 1  # that of the other file
    assert not drafts()


@pytest.mark.slow
@posix
def test_a_full_disk_leaves_the_last_model(saved, registry):
    before = save(PATH, saved, registry).read_bytes()
    said = write_in_a_child(registry, "resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))", 1)
    assert "cannot write m.npz: File too large" in said
    assert PATH.read_bytes() == before
    assert not drafts()


@pytest.mark.slow
def test_a_second_training_of_one_file_is_refused(saved, registry):
    with open_for_training(save(PATH, saved, registry), "pairs", registry):
        assert "another command is writing m.npz" in write_in_a_child(registry, "pass", 1)


@pytest.mark.parametrize("kind", ["notes", "an export", "cut short", "another board's"])
def test_only_force_replaces_what_is_no_model_of_this_board(saved, registry, kind):
    if kind == "notes":
        PATH.write_text("mine")
    elif kind == "an export":
        with written(PATH) as out:
            out.write(b"1. e4")
    elif kind == "cut short":
        os.truncate(save(PATH, saved, registry), 500)
    else:
        save(PATH, new_model("pairs:size=5", registry), registry)
    before = PATH.read_bytes()

    with pytest.raises(SpecError, match="add --force"):
        save(PATH, saved, registry)
    assert PATH.read_bytes() == before
    with open_for_training(PATH, "pairs", registry, force=True) as earlier:
        assert earlier is None
        write_model(PATH, saved, force=True)
    with open_for_training(PATH, "pairs", registry, force=True) as earlier:
        assert earlier.totals == saved.totals


def test_a_file_that_the_user_saves_there_meanwhile_is_kept(saved, registry):
    with open_for_training(PATH, "pairs", registry):
        PATH.write_text("mine")
        with pytest.raises(SpecError, match="is not a model"):
            write_model(PATH, saved)
    assert PATH.read_text() == "mine"


@pytest.mark.parametrize("name", [".", "no/folder.npz", pytest.param("pipe", marks=posix)])
def test_a_place_that_cannot_keep_a_model_is_refused_before_training(registry, name):
    if name == "pipe":
        os.mkfifo(name)
    opened = open_for_training(Path(name), "pairs", registry, force=True)
    with pytest.raises(PlygroundError, match="cannot"), opened:
        pass
    assert not list(Path().rglob("*-lock"))
