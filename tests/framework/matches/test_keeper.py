"""A match that is stopped keeps what it has played, and a long one holds no games."""

import signal
import tracemalloc

import pytest

from plyground import MatchResult, Registry, read_games
from plyground.cli.match_report import MatchReport
from plyground.core.settings import MatchSettings
from plyground.matches.play import open_match, play_games


def random_match():
    return open_match(("random", "random"), Registry.load(), MatchSettings(), board=None, seed=1)


def test_ctrl_c_waits_until_a_game_is_kept_everywhere(home):
    kept = []

    def keep(game):
        if len(kept) == 2:
            signal.raise_signal(signal.SIGINT)
        kept.append(game)

    before = signal.getsignal(signal.SIGINT)
    with random_match() as match, pytest.raises(KeyboardInterrupt):
        play_games(match, 10, keep, save=True)
    assert len(kept) == 3
    assert [game.moves for game in read_games(home / "scores.db")] == [game.moves for game in kept]
    assert signal.getsignal(signal.SIGINT) is before


def test_a_second_ctrl_c_does_not_wait():
    steps = []

    def keep(game):
        for step in range(3):
            signal.raise_signal(signal.SIGINT)
            steps.append(step)

    with random_match() as match, pytest.raises(KeyboardInterrupt):
        play_games(match, 10, keep, save=False)
    assert steps == [0]


def test_a_report_takes_a_few_bytes_for_each_game(capsys):
    with random_match() as match:
        report = MatchReport(match, has_view=False, verbose=False, json_to=None, times=False)
        with report:
            play_games(match, 500, report.add, save=False)  # this fills any caches
            tracemalloc.start()
            play_games(match, 1000, report.add, save=False)
            held, _ = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        games = [*match.games(range(500)), *match.games(range(1000))]
    assert held < 1000 * 200  # a record takes over 1,000 bytes
    distinct = len({(game.first, game.moves) for game in games})
    assert MatchResult.of(match, games).score.distinct == distinct
    assert f"{distinct:,} distinct games of 1,500" in capsys.readouterr().out
