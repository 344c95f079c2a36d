"""The training scripts, at tiny sizes."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

from plyground import Limit
from plyground_plugins.engines.connect4.book import key_of
from plyground_plugins.engines.connect4.bounds import analysis_of
from plyground_plugins.engines.connect4.plugin import Connect4Engine
from plyground_plugins.engines.gomoku import network
from plyground_plugins.engines.gomoku.searcher import GomokuSearcher
from plyground_plugins.engines.gomoku.state import SETTINGS
from plyground_plugins.engines.jit.searcher import read_weights
from tests.plugins.engines.support import after, prepared
from training import calibrate_scores, connect4_book, gomoku, gomoku_fit, gomoku_play, train
from training.calibrate_scores import Forecast
from training.common import td_targets
from training.games import GAMES
from training.selfplay import SelfPlay, sample_layout


def self_play(name, seed):
    game = GAMES[name]
    return SelfPlay(game, game.weights_file, nodes=256, seed=seed)


def test_td_targets_pass_the_result_back_from_side_to_side():
    assert td_targets([0, 0, 0], [1, 1, 1], last=-1) == [1, -1, 1]
    assert td_targets([0, 0, 0], [0.5, 0.5, 0.5], last=-1) == [0.125, -0.25, 0.5]
    assert td_targets([0, 0.5, 0], [1, 0, 1], last=-1) == [-0.5, 0.5, 1]


@pytest.mark.parametrize("name", GAMES)
def test_a_seed_repeats_self_play(name):
    samples = self_play(name, seed=1).samples()
    assert len(samples) > 10
    assert np.array_equal(samples, self_play(name, seed=1).samples())
    assert not np.array_equal(samples, self_play(name, seed=2).samples())


def test_self_play_ends_with_the_score_that_its_last_search_proved():
    player = self_play("othello", seed=1)
    for _ in range(5):
        searched, last_score = player.play(is_training=False)
        mine, theirs, _ = searched[-1].position
        assert int(mine | theirs).bit_count() > 55
        assert searched[-1].score == -last_score
        assert all(each.best_was_played for each in searched)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_training_learns_from_nothing_and_goes_on_from_its_folder(name, capsys):
    bundled = GAMES[name].weights_file.read_bytes()
    arguments = [name, "work", "--positions", "60000", "--workers", "1", "--output"]
    train.main([*arguments, "first.npz"])
    assert GAMES[name].weights_file.read_bytes() == bundled
    assert SelfPlay(GAMES[name], Path("first.npz"), nodes=256, seed=1).samples().size

    # With no weights at all, Othello's error would be the targets' own size.
    error = float(re.search(r"error ([\d.]+)", capsys.readouterr().out)[1])
    targets = np.fromfile(f"work/{name}-games-0.bin", sample_layout(GAMES[name]))["target"]
    assert error < 0.8 * np.sqrt(np.mean(targets**2))
    assert sum(map(np.count_nonzero, read_weights(Path("first.npz")).values())) > 1000

    train.main([*arguments, "second.npz"])
    assert capsys.readouterr().out == ""
    assert Path("second.npz").read_bytes() == Path("first.npz").read_bytes()


@pytest.mark.slow
def test_refining_changes_the_bundled_weights_a_little():
    train.main(["checkers", "work", "--refine", "--positions", "8000", "--output", "refined.npz"])
    bundled = read_weights(GAMES["checkers"].weights_file)
    refined = read_weights(Path("refined.npz"))
    assert not np.array_equal(refined["rows"], bundled["rows"])
    for name, weights in bundled.items():
        assert np.abs(refined[name] - weights).max() <= 3


def test_only_a_network_can_be_refined(capsys):
    with pytest.raises(SystemExit):
        train.main(["othello", "work", "--refine"])
    assert "othello has no network to refine" in capsys.readouterr().err


def test_calibration_finds_a_known_scale():
    forecasts = [Forecast(8, score, np.tanh(score / 60)) for score in range(-200, 200, 10)]
    scale, error = calibrate_scores.best_scale(forecasts)
    assert scale == 60
    assert error == pytest.approx(0)


@pytest.mark.parametrize("name", [*GAMES, "gomoku"])
def test_calibrated_scores_foretell_results(name, capsys):
    calibrate_scores.main([name, "--games", "20", "--nodes", "256"])
    errors = re.findall(r"squared error ([\d.]+), and ([\d.]+)", capsys.readouterr().out)
    with_scores, without = np.array(errors, float).sum(axis=0)
    assert with_scores < without


@pytest.mark.slow
def test_the_gomoku_network_learns_from_the_engines_games(monkeypatch):
    player = gomoku_play.Player(read_weights(network.WEIGHTS), nodes=200)
    rng = random.Random(1)
    openings = [gomoku_play.random_opening(player, rng, 400) for _ in range(30)]
    games = [gomoku_play.play((player, player), opening) for opening in openings]
    samples = np.concatenate([gomoku_play.samples_of(game, 0.7) for game, _ in games])
    parameters = gomoku_fit.random_parameters(np.random.default_rng(1))
    before, _ = gomoku_fit.losses_and_gradients(parameters, samples)
    monkeypatch.setattr(gomoku_fit, "BATCH_SIZE", 200)
    gomoku_fit.fit(parameters, samples, 60, np.random.default_rng(1))
    after_fitting, _ = gomoku_fit.losses_and_gradients(parameters, samples)
    assert all(after_fitting < 0.7 * before)


@pytest.mark.slow
def test_gomoku_training_goes_on_after_a_stop_and_the_engine_reads_its_weights(tmp_path):
    plan = [gomoku.Generation(3, 50, 0.9, 3, 2, 0.1)] * 2
    whole = gomoku.train(plan, tmp_path / "whole")
    gomoku.train(plan[:1], tmp_path / "stopped")
    assert gomoku.train(plan, tmp_path / "stopped") == whole
    assert whole != SETTINGS
    weights = read_weights(tmp_path / "stopped" / "weights.npz")
    for name, expected in read_weights(tmp_path / "whole" / "weights.npz").items():
        assert np.array_equal(weights[name], expected)
    board = after("gomoku", ["h8"])
    assert GomokuSearcher(weights).analyse(board, Limit(nodes=100)).moves[0] in board.legal_moves()


def test_the_book_maker_gives_the_same_results_after_a_stop(tmp_path, monkeypatch):
    monkeypatch.setattr(connect4_book, "TABLE_BITS", 16)
    start = after("connect4", "44444433333355")
    key, _ = key_of(start)
    layers = [{key: start}]
    for _ in range(2):
        layers.append(connect4_book.children(layers[-1].values()))
    whole = connect4_book.BookMaker(tmp_path)
    connect4_book.solve_winners(whole, layers)

    stopped = connect4_book.BookMaker(tmp_path)
    with pytest.raises(SystemExit):
        for board in stopped.each(layers[-1], "Test"):
            stopped.solve(board)
            if len(stopped.entries) == 5:
                stopped.stop()
    resumed = connect4_book.BookMaker(tmp_path)
    assert len(resumed.entries) == 5
    connect4_book.solve_winners(resumed, layers)
    assert resumed.entries == whole.entries
    assert resumed.nodes == whole.nodes
    solved = prepared(Connect4Engine(), "connect4").analyse(start, Limit(exact=True))
    assert analysis_of(start, whole.entries[key], []).value == solved.value
