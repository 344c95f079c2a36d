"""Whole Swiss tournaments: stopped, updated, and on several workers."""

import os
import signal
from pathlib import Path

import pytest

from plyground import SpecError, read_games, run_tournament
from plyground.tournaments import tournament
from tests.framework.tournaments.workers.test_cluster import cluster  # noqa: F401
from tests.support import bot, run, run_json, start, survivors, wait_until, write


def dice(name):
    def choose_move(turn):
        return turn.rng.choice(turn.board.legal_moves())

    choose_move.__name__ = name
    return choose_move


def swiss(out=None, names="abcde", **options):
    usual = {"format": "swiss", "games": 1, "seed": 3, "move_time": 600}
    return run_tournament(map(dice, names), out=out, **usual | options)


def outcome(standings):
    printed = standings.to_json()
    return printed["standings"], printed["rounds"]


def test_the_table_is_ranked_by_the_points_of_the_rounds():
    printed = swiss(games=2, rounds=5).to_json()
    assert printed["format"] == "swiss"
    assert (printed["games"], printed["scheduled"], len(printed["rounds"])) == (20, 20, 5)
    for row in printed["standings"]:
        assert row["points"] == row["wins"] + row["draws"] / 2 + 2
    points = [row["points"] for row in printed["standings"]]
    assert points == sorted(points, reverse=True)


def test_a_bye_scores_as_a_won_pairing_and_adds_nothing_to_ratings():
    standings = swiss(names="abc", games=2, rounds=1)
    (rested,) = standings.rounds[0][-1].players
    row = next(row for row in standings.rows if row.label == rested)
    assert (row.points, row.wins, row.elo, row.rank) == (2, 0, 1500, 1)


@pytest.mark.parametrize(("entrants", "rounds"), [(2, 1), (4, 2), (5, 3), (8, 3), (9, 4)])
def test_the_usual_rounds_are_enough_to_find_one_winner(entrants, rounds):
    assert len(swiss(names="abcdefghi"[:entrants]).rounds) == rounds


def test_each_round_has_its_own_opening_of_a_book():
    write("book.txt", "1\n2\n3\n4\n")
    swiss("t.db", names="abcd", rounds=2, openings="book.txt")
    swiss("t.db", names="abcd", rounds=3, openings="book.txt", update=True)
    assert [game.moves[0] for game in read_games("t.db")] == list("112233")


def test_each_stored_game_knows_its_round():
    swiss("t.db", names="abcd", rounds=2, games=3)
    assert [game.round for game in read_games("t.db")] == [1] * 6 + [2] * 6


@pytest.mark.parametrize("step", ["replay_to_observers", "write_rounds"])
@pytest.mark.parametrize("calls", [1, 2, 3, 4])
def test_it_goes_on_alike_from_wherever_it_was_stopped(step, calls, monkeypatch):
    left = iter(range(calls - 1))
    real = getattr(tournament, step)

    def stop_at_last(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tournament, step, stop_at_last)
        swiss("t.db")
    assert outcome(swiss("t.db")) == outcome(swiss())


def test_an_update_adds_rounds():
    swiss("t.db", rounds=2)
    with pytest.raises(SpecError, match="`rounds` was 2, and is now 5\nAdd `update`"):
        swiss("t.db", rounds=5)
    longer = swiss("t.db", rounds=5, update=True)
    assert longer.played == 6
    assert outcome(longer) == outcome(swiss(rounds=5))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"names": "abcdef"}, "f is new"),
        ({"names": "abcd", "rounds": 3}, "e is missing"),
        ({"games": 2}, "`games` was 1"),
        ({"rounds": 2}, "`rounds` was 3"),
        ({"replay": "a"}, "a has changed"),
    ],
)
def test_any_other_update_is_told_what_it_can_do(change, cause):
    before = outcome(swiss("t.db"))
    with pytest.raises(SpecError, match=f"(?s){cause}.*`update` can only add rounds.*afresh"):
        swiss("t.db", update=True, **change)
    assert outcome(swiss("t.db")) == before


def test_a_format_with_no_rounds_refuses_them():
    with pytest.raises(SpecError, match="a round-robin has no rounds; drop `rounds`"):
        swiss(format="round-robin", rounds=3)


@pytest.fixture
def contest():
    """Seven bots, one of them broken. The others wait in any opening that has a `gate`."""
    for number in range(6):
        bot(
            f"bots/b{number}.py",
            "while os.path.isdir(GATE + turn.history[0]):\n"
            "    os.makedirs(GATE + 'reached', exist_ok=True), time.sleep(0.01)\n"
            "return turn.rng.choice(turn.board.legal_moves())",
            f"GATE = {str(gate(''))!r}",
        )
    bot("bots/broken.py", "", "1 / 0")
    write("book.txt", "1\n2\n3\n4\n5\n6\n7\n8\n")
    flags = "--format swiss --rounds 4 --games 3 --seed 5 --move-time 600 --openings book.txt"
    return ("tournament", "bots", "--no-sandbox", *flags.split())


def gate(name):
    return Path(f"{os.environ['PLYGROUND_HOME']}.gate-{name}")


@pytest.mark.slow
def test_workers_and_kills_change_nothing(contest):
    unbroken = run_json(*contest, "--workers", 1, "--out", "one.db")
    for opening in "1478":  # in the first round, in the second, and twice in the last
        gate(opening).mkdir()
        with start(*contest, "--workers", 3, "--out", "killed.db") as coordinator:
            wait_until(gate("reached").exists)
            os.kill(coordinator.pid, signal.SIGKILL)
        wait_until(lambda: not survivors())
        gate("reached").rmdir()
        gate(opening).rmdir()
        assert "Unfinished" in run("report", "killed.db").stdout
    resumed = run_json(*contest, "--workers", 2, "--out", "killed.db")
    assert (resumed["rounds"], resumed["standings"]) == (unbroken["rounds"], unbroken["standings"])


@pytest.mark.slow
def test_a_cluster_changes_nothing(contest, cluster):  # noqa: F811
    cluster.worker(), cluster.worker()
    here = run_json(*contest, "--out", "here.db")
    there = run_json(*contest, *cluster.flags, "--out", "there.db")
    assert there["rounds"] == here["rounds"]
    assert [row["label"] for row in there["standings"]] == [
        row["label"] for row in here["standings"]
    ]
