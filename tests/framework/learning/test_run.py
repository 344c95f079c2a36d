"""`plyground train`, with real workers and real faults."""

import math
import os
import resource
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from plyground import PlygroundError, SpecError
from plyground.learning import train
from plyground.models.saved import read_model
from tests.framework.models.support import new_model, plugin, registered, same_weights, save
from tests.framework.terminal.test_terminal import Terminal, uncoloured
from tests.framework.tournaments.workers.test_cluster import cluster, on_path  # noqa: F401
from tests.support import (
    missing,
    run,
    start,
    strict_json,
    survivors,
    wait_until,
    workers_of,
    write,
)

TRAIN = ("train", "--board", "pairs", "--plugin", "game/pairs.py", "--out", "m.npz", "--seed", 1)
BRIEFLY = ("--minutes", 0.01)
OWN_ENCODING = registered("encoding=lambda start: Own()")


@pytest.fixture(autouse=True)
def learn():
    if not find_spec("jax"):  # to import it would take seconds
        missing("jax")


def games_in(registry):
    return Path("m.npz").exists() and read_model(Path("m.npz"), "pairs", registry).totals.games


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        *(({"minutes": bad}, "above 0") for bad in (0, -1, math.nan, math.inf, "5")),
        ({"workers": 0}, "from 1"),
        ({"workers": 2, "cluster": "127.0.0.1:1"}, "use one"),
        ({"seed": 1.5}, "whole number"),
        ({"out": "nowhere/m.npz"}, "no such folder"),
        ({"chart": "nowhere/c.svg"}, "no such folder"),
        ({"chart": "c.png"}, "SVG"),
        ({"out": "m.svg", "chart": "m.svg"}, "choose another name"),
        ({"board": "pairs:size=3000"}, "2,000"),
        ({"board": "pairs:fen=XX."}, "already over"),
    ],
)
def test_bad_input_is_refused_before_any_work(keywords, message):
    with pytest.raises(PlygroundError, match=message):
        train(**{"board": "pairs"} | keywords, registry=plugin(), on_progress=pytest.fail)
    assert not list(Path().rglob("*.npz"))


@pytest.mark.parametrize("keyword", ["out", "chart"])
def test_a_file_of_the_users_is_left_alone(keyword):
    with pytest.raises(SpecError, match="force"):
        train("pairs", **{keyword: write("notes.svg", "mine")}, registry=plugin())
    assert Path("notes.svg").read_text() == "mine"


@pytest.mark.parametrize(("board", "edits"), [("pairs:size=7", []), ("pairs", [("XX", "XXX")])])
def test_a_model_of_other_rules_is_left_alone(board, edits):
    registry = plugin()
    before = save("m.npz", new_model("pairs", registry), registry).read_bytes()
    with pytest.raises(SpecError, match="force"):
        train(board, out="m.npz", registry=plugin(*edits, folder="later"))
    assert Path("m.npz").read_bytes() == before


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(SpecError, match=r"pip install .*\[learn\]"):
        train("tictactoe")


@pytest.mark.slow
def test_a_run_replaces_files_under_force_and_prints_only_json():
    registry = plugin(OWN_ENCODING, ("from dataclasses", "print('hello')\nfrom dataclasses"))
    write("m.npz", "in the way")
    write("c.svg", "in the way")
    done = run(*TRAIN, *BRIEFLY, "--chart", "c.svg", "--force", "--json")
    printed = strict_json(done.stdout)
    assert (printed["board"].partition(":")[0], printed["file"]) == ("pairs", "m.npz")
    assert 0 < printed["games"] <= printed["positions"] and printed["seconds"] > 0
    assert printed["games"] == games_in(registry) == printed["this_run"]["games"]
    assert "<svg" in Path("c.svg").read_text()
    assert not printed["used_by_computer"] and "will not use this model" in done.stderr
    assert not survivors()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_it_goes_on_from_a_model_and_leaves_one_however_it_is_stopped(name):
    registry = plugin()
    first = new_model("pairs", registry)
    save("m.npz", first, registry)
    with start(*TRAIN, "--workers", 1, "--chart", "c.svg") as process:
        wait_until(lambda: games_in(registry) > first.totals.games)
        seen = games_in(registry)
        os.killpg(process.pid, getattr(signal, name))
        told = process.communicate(timeout=60)[1]
    assert process.returncode == (130 if name == "SIGINT" else -getattr(signal, name))
    assert "Going on" in told and "Traceback" not in told
    if name != "SIGKILL":
        assert "the same command goes on" in told
        assert Path("c.svg").read_text().endswith("</svg>\n")
    assert games_in(registry) >= seen
    assert read_model(Path("m.npz"), "pairs", registry).latest.design == first.latest.design
    wait_until(lambda: not survivors())


@pytest.mark.slow
def test_on_a_terminal_other_lines_stand_clear_of_the_live_one():
    registry = plugin()
    save("m.npz", new_model("pairs", registry), registry)
    terminal = Terminal(*map(str, TRAIN), "--workers", "1")
    terminal.expect_exact("of 10:00, learning: ")
    terminal.sendintr()
    lines = uncoloured(terminal.finish(code=130)).splitlines()
    assert "Going on after 0:02 of training." in lines
    assert any("setting up: 10 games, 100 positions" in line for line in lines)


@pytest.mark.slow
def test_a_lost_worker_is_replaced_and_the_weights_change():
    registry = plugin()
    first = new_model("pairs", registry)
    save("m.npz", first, registry)
    with start(*TRAIN, "--workers", 1) as process:
        wait_until(lambda: games_in(registry) > first.totals.games)
        (lost,) = workers_of(process)
        lost.kill()
        seen = games_in(registry)
        wait_until(lambda: games_in(registry) > seen + 500)  # more than were on their way
        assert workers_of(process) not in ([], [lost])
        process.kill()
    assert not same_weights(read_model(Path("m.npz"), "pairs", registry).latest, first.latest)


@pytest.mark.slow
def test_a_full_disk_leaves_the_last_model():
    registry = plugin()
    before = save("m.npz", new_model("pairs", registry), registry).read_bytes()

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2,) * 2)

    assert "cannot write m.npz" in run(*TRAIN, code=1, preexec_fn=fill_the_disk).stderr
    assert Path("m.npz").read_bytes() == before
    assert not (survivors() or list(Path().glob(".*.tmp")))


@pytest.mark.slow
def test_a_board_that_raises_is_blamed():
    plugin(("n = int(move)", "n = int(move) + 0 // (self.cells != 'X.O...')"))
    told = run(*TRAIN, code=1).stderr
    assert "the board failed" in told and "ZeroDivisionError" in told
    assert not (survivors() or Path("m.npz").exists())


@pytest.mark.slow
def test_a_clusters_workers_need_no_jax_and_are_checked(cluster):  # noqa: F811
    registry = plugin(OWN_ENCODING)
    no_jax = on_path("plain", {"jax.py": "raise ImportError"})
    cluster.worker(PYTHONPATH=no_jax)
    old = cluster.worker(PYTHONPATH=on_path("old", {"plyground.py": "__version__ = '1.0.0'"}))
    told = run(*TRAIN, *BRIEFLY, *cluster.flags).stderr
    assert f"{old.address} is refused" in told
    assert games_in(registry) > 0
