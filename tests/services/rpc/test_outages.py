"""A service that stops in mid-run leaves no result, and the same command ends as a quiet run."""

from pathlib import Path

import pytest

from tests.support import Service, bot, run_json, start, wait_until, write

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


@pytest.mark.parametrize("queue", [0, 4])
def test_our_own_calls_filling_the_queue_end_in_the_quiet_table(queue):
    slow = bot("slow.py", "time.sleep(0.2)\nreturn turn.rng.choice(turn.board.legal_moves())")
    flags = ("--games", 8, "--seed", 1, "--move-time", 0.3, "--grace", 0.3, "--workers", 4)
    with Service("--workers", 1, "--queue", queue, "--player", f"slow={slow}") as server:
        entrants = (f"slow@{server.address}", "random")
        crowded = run_json("tournament", *entrants, *flags, "--out", "crowded")
        assert ("RESOURCE_EXHAUSTED" in server.log()) == (queue == 0)
        quiet = run_json("tournament", *entrants, *flags, "--workers", 1, "--out", "quiet")
    assert results(crowded) == results(quiet)
    assert [row["forfeits"] for row in crowded["standings"]] == [0, 0]
