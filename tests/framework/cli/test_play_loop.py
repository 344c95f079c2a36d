"""What a bot's author does again and again with `play`: labels, workers, stores and stopping."""

import signal
import sys
from pathlib import Path

import pytest

from plyground import SpecError, play_match, read_games
from tests.support import bot, run, run_json, start, strict_json, wait_until, write

SPENDER = """
    move = "nowhere" if turn.rng.random() < 0.05 else turn.rng.choice(turn.board.legal_moves())
    return Choice(move, {"tokens": 3, "cost": turn.rng.random()})
"""
CHOICE = "from plyground import Choice"


def test_a_board_in_a_players_place_shows_the_command():
    assert "plyground play --board connect4\n" in run("play", "connect4", code=2).stderr
    told = run("play", "sensible", "mnk:k=4", code=2).stderr
    assert "plyground play sensible computer --board mnk:k=4\n" in told
    with pytest.raises(SpecError, match="is a board"):
        play_match("connect4", "random", seed=1)


def test_the_scores_take_a_label_as_it_is_and_a_faults_command_needs_none(home):
    bot("ada/bot.py", "")
    play_match("./ada/", "random", seed=1, no_save=False)
    bot("v2.py", "return 'nowhere'")
    [game] = play_match("ada=v2.py", "random", seed=1, no_save=False).games
    assert [each.name(0) for each in read_games(home / "scores.db")] == ["./ada/", "ada"]
    assert game.fault.reproduce.startswith("plyground play v2.py random ")


def test_a_continued_game_keeps_its_labels_and_its_id(home):
    bot("noter.py", "print(turn.game_id, file=open('ids', 'a'))")
    run("play", "Ada=human", "山田=noter.py", "--seed", 1, input="5\nquit\n")
    resumed = run_json("play", "--resume", input="9\nresign\n")
    assert resumed["players"] == ["Ada", "山田"]
    assert [game.players for game in read_games(home / "scores.db")] == [("Ada", "山田")]
    before, after = Path("ids").read_text().split()
    assert before == after


def test_a_game_with_no_result_leaves_the_earlier_ones(home):
    header = "from plyground import Unavailable\ngames = set()"
    body = """
        games.add(turn.game_id)
        if len(games) > 3:
            raise Unavailable("the quota is spent", retry_after=3600)
    """
    done = run(
        "play", bot("a.py", body, header), "random", "--games", 9, "--seed", 1, "--json", code=1
    )
    assert "the quota is spent" in done.stderr
    assert len(strict_json(done.stdout)["games"]) == 3
    assert len(list(read_games(home / "scores.db"))) == 3


@pytest.mark.parametrize(
    "arguments",
    [("human", "random", "--workers", 2), ("random", "random", "--out", "a.db", "--watch")],
)
def test_what_needs_the_terminal_is_refused(arguments):
    assert "--workers and --out" in run("play", *arguments, code=2).stderr
    assert not Path("a.db").exists()


@pytest.mark.slow
def test_workers_and_a_store_change_no_game_and_double_none(home):
    command = ["play", f"new={bot('a.py', SPENDER, CHOICE)}", "minimax", "--first", "random"]
    command += ["--from", "1", "--opening-plies", 1, "--games"]
    run(*command, 10, "--out", "m.db", "--workers", 2, "--seed", 1)
    stored = run_json(*command, 30, "--out", "m.db")
    assert run_json(*command, 30, "--out", "m.db") == stored
    assert not (home / "scores.db").exists()
    assert run_json(*command, 30, "--seed", 1, "--workers", 2) == stored
    assert run_json("scores")["games"] == run_json("scores", "--file", "m.db")["games"] == 30
    assert run_json(*command, 30, "--seed", 1) == stored
    assert stored["totals"]["new"]["tokens"] > 0
    assert any(game["forfeit"] for game in stored["games"])
    moves = [game["moves"] for game in stored["games"]]
    assert [list(game.moves) for game in read_games("m.db")] == moves
    assert run_json("replay", 17, "--file", "m.db")["moves"] == moves[16]

    write("mine.db", "mine")
    run(*command, 2, "--out", "mine.db", code=1)
    assert Path("mine.db").read_text() == "mine"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize(
    ("stop", "flags", "store"),
    [
        (signal.SIGINT, [], "home/scores.db"),
        (signal.SIGTERM, ["--workers", 2], "home/scores.db"),
        (signal.SIGINT, ["--workers", 2, "--out", "m.db"], "m.db"),
    ],
)
def test_a_stopped_match_prints_just_what_it_has_stored(stop, flags, store):
    slow = bot("slow.py", "time.sleep(0.01)") if flags else "random"
    command = ["play", slow, "random", "--games", 100_000, "--seed", 1, "--json", *flags]
    with start(*command) as process:
        wait_until(lambda: Path(store).exists() and len(list(read_games(store))) > 30)
        process.send_signal(stop)
        printed, _ = process.communicate(timeout=60)
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    match = strict_json(printed)
    assert sum(match["wins"]) + match["draws"] == len(match["games"])
    assert [game["seed"] for game in match["games"]] == [game.seed for game in read_games(store)]
