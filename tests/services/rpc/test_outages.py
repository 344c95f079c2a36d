"""A service that stops in mid-run leaves no result, and the same command ends as a quiet run."""

import time
from pathlib import Path

import pytest

from tests.services.rpc.support import Caller
from tests.support import Service, bot, run_json, start, strict_json, wait_until, write

pytestmark = pytest.mark.slow

# After ten moves it waits at each, for as long as the file `hold` is there.
SERVED = """
    MOVES.append(1)
    while len(MOVES) > 10 and os.path.exists("hold"):
        open("held", "w").close()
        time.sleep(0.01)
    return turn.rng.choice(turn.board.legal_moves())
"""
RUBRIC = """
    board = "tictactoe"
    games = 12
    move-time = 5

    [[level]]
    opponent = "{}"
    score = 0.95
    points = 100
"""
LIMITS = ("--seed", 1, "--move-time", 5, "--workers", 2)


def serving(*flags):
    return Service("--workers", 1, "--player", f"old={bot('old.py', SERVED, 'MOVES = []')}", *flags)


def compare(player, name):
    return ("compare", "random", player, "--max-games", 20, *LIMITS), 1


def tournament(player, name):
    return ("tournament", "random", "sensible", player, "--games", 8, "--out", name, *LIMITS), 0


def grade(player, name):
    bot("class/ada.py", "")
    rubric = write("rubric.toml", RUBRIC.format(player))
    return ("grade", "class", "--rubric", rubric, "--out", name, "--no-sandbox"), 0


def results(output):
    """What a command printed, less its times and where it put things."""
    if isinstance(output, list):
        return [results(each) for each in output]
    if not isinstance(output, dict):
        return output
    varying = ("seconds", "time", "file", "store", "folder", "out", "played", "page", "feedback")
    return {
        key: results(value)
        for key, value in output.items()
        if not any(word in key.split("_") for word in varying)
    }


@pytest.mark.parametrize("command", [compare, tournament, grade])
def test_a_service_that_stops_in_mid_run(command):
    write("hold", "")
    with serving() as before:
        player = f"old@{before.address}"
        words, code = command(player, "stormy")
        stopped = start(*words, "--json")
        wait_until(Path("held").exists)
    told = stopped.communicate()[1]
    assert stopped.returncode == 1, told
    assert before.address in told, told

    Path("hold").unlink()
    with serving("--port", before.address.split(":")[1]):
        resumed = run_json(*words, code=code)
        quiet = run_json(*command(player, "quiet")[0], code=code)
    assert results(resumed) == results(quiet)


@pytest.mark.parametrize("queue", [1, 4])
def test_our_own_calls_filling_the_queue_end_in_the_quiet_table(queue):
    """Another caller keeps the one worker for longer than a move may take, so four games wait."""
    write("hold", "")
    holder = bot("holder.py", SERVED, "MOVES = [1] * 10")
    rival = bot("rival.py", "open('began', 'w').close()\nreturn turn.board.legal_moves()[0]")
    flags = ("--games", 8, "--seed", 1, "--move-time", 3, "--grace", 1, "--json")
    served = ("--player", "random", "--player", f"holder={holder}")
    with Caller("--workers", 1, "--queue", queue, "--max-seconds", 600, *served) as server:
        holding = server.ask("holder", seconds=600, timeout=600)
        wait_until(Path("held").exists)
        words = ("tournament", f"random@{server.address}", rival, *flags)
        crowded = start(*words, "--workers", 4, "--out", "crowded")
        wait_until(Path("began").exists)
        if queue == 1:
            wait_until(lambda: "RESOURCE_EXHAUSTED" in server.log())
        time.sleep(5)  # at least this long, which is more than the move time and the grace
        Path("hold").unlink()
        assert holding.result().move
        table = strict_json(crowded.communicate()[0])
        assert ("RESOURCE_EXHAUSTED" in server.log()) == (queue == 1)
        quiet = run_json(*words, "--workers", 1, "--out", "quiet")
    assert results(table) == results(quiet)
    assert [row["forfeits"] for row in table["standings"]] == [0, 0]
