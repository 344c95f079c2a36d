"""One life for every kind of player, in every place where a player can run."""

import contextlib
import json
import re
import signal
from collections import defaultdict
from pathlib import Path

import pytest

from plyground import Position
from tests.framework.tournaments.workers.test_cluster import Cluster
from tests.support import (
    PLYGROUND,
    ROOT,
    Service,
    library,
    run,
    run_json,
    sandbox,
    wait_until,
    write,
)

DIARIST = (ROOT / "tests" / "samples" / "diarist.py").read_text()
PLUGIN = ("--plugin", "diarist.py")
GAMES = 4
MATCH = ("random", "--games", GAMES, "--seed", 1)

# A run may try a player out before its games, so a game's steps are optional.
GAME = "( (asked )+told)"
LIVES = {
    "bot.py": f"built{GAME}* closed",
    "diarist": f"( ?built prepared{GAME}? closed)+",
    "async": f"( ?built prepared{GAME}? closed)+",
    "reused": f"built( prepared{GAME}?)* closed",
}


def play(player, *flags):
    done = run(*PLUGIN, "play", player, *MATCH, "--json", *flags)
    return json.loads(done.stdout)["games"], done.stderr


def in_process(player):
    return play(player, "--in-process")


def in_a_child(player):
    return play(player, "--isolate")


def sandboxed(player):
    return play(player, sandbox(), "--verbose")


def on_workers(player):
    return play(player, "--workers", 2)


def on_dask(player):
    library("distributed")
    with contextlib.ExitStack() as stack:
        cluster = Cluster(stack)
        cluster.worker()
        run(*PLUGIN, "tournament", player, *MATCH, "--out", "t.db", *cluster.flags)
        wait_until(lambda: is_all_closed(read_diary()))  # though the worker lives on
    return [run_json("replay", game, "--file", "t.db") for game in range(1, GAMES + 1)], ""


def served(player):
    command = [*PLYGROUND, *PLUGIN, "serve", "--port", "0"]
    with Service("--workers", 1, "--player", f"ours={player}", command=command) as service:
        games, _ = play(f"ours@{service.address}")
        service.process.send_signal(signal.SIGTERM)
        assert service.process.wait() == 0
    return games, ""


def read_diary(printed=""):
    diary = Path("diary.jsonl")
    text = diary.read_text() if diary.exists() else printed
    return [json.loads(line) for line in re.findall(r'\{"step".*', text)]


def is_all_closed(entries):
    steps = [entry["step"] for entry in entries]
    return steps.count("built") == steps.count("closed")


def slow(place):
    return pytest.param(place, marks=pytest.mark.slow)


@pytest.mark.parametrize("player", LIVES)
@pytest.mark.parametrize(
    "place", [in_process, in_a_child, *map(slow, [sandboxed, on_workers, on_dask, served])]
)
def test_a_player_is_built_prepared_asked_told_and_closed(place, player, monkeypatch):
    monkeypatch.setenv("DIARY", str(Path("diary.jsonl").absolute()))
    write("diarist.py", DIARIST)
    write("bot.py", f"{DIARIST}\nlive_as_a_file()\n")

    games, printed = place(player)
    entries = read_diary(printed)

    steps_by_process = defaultdict(list)
    for entry in entries:
        steps_by_process[entry["pid"]].append(entry["step"])
    for steps in steps_by_process.values():
        assert re.fullmatch(LIVES[player], " ".join(steps))

    told = [entry for entry in entries if entry["step"] == "told"]
    assert sorted(each["moves"] for each in told) == sorted(game["moves"] for game in games)
    assert len({each["game_id"] for each in told} - {""}) == GAMES
    assert sorted(each["side"] for each in told) == [0, 0, 1, 1]
    for result in told:
        outcome = Position.load("tictactoe", result["moves"]).board.outcome()
        assert result["winner"] == outcome.winner
        assert result["reason"] == outcome.reason
        turns = [each for each in entries if each["step"] == "asked"]
        turns = [each for each in turns if each["game_id"] == result["game_id"]]
        assert {turn["side"] for turn in turns} == {result["side"]}
        last_ply = len(turns[-1]["moves"])
        assert turns[-1]["moves"] == result["moves"][:last_ply]
        assert last_ply >= len(result["moves"]) - 1
