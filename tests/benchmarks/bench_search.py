"""The generic search's speed, and minimax's strength and punctuality at 0.1 s a move."""

import statistics
from collections import defaultdict

import pyspiel

from plyground import Registry, analyse, load_board
from plyground.core.settings import MatchSettings
from plyground.matches.play import open_match, run_match
from plyground.matches.referee import Listener
from tests.benchmarks import easy_ai
from tests.benchmarks.measure import report

SECONDS = 0.1
GAMES = 40


def depth_8():
    ours, theirs, search = easy_ai.race(
        lambda: analyse(load_board("connect4"), depth=8), easy_ai.ConnectFour, 8, rounds=3
    )
    detail = f"{ours:.2f} s against {theirs:.2f} s"
    report(f"Connect Four to depth 8, against easyAI's {search}", theirs / ours, "x", detail=detail)


def mcts(turn):
    """OpenSpiel's C++ bot, with its solver on, and stopped by the clock alone."""
    game = pyspiel.load_game("connect_four")
    state = game.new_initial_state()
    for move in turn.history:
        state.apply_action(int(move) - 1)
    seed = turn.seed % 2**31
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(
        game, rollouts, 2.0, 10**9, 1000, True, seed, False, max_wall_clock_time=SECONDS
    )
    return bot.step(state) + 1


class Stopwatch(Listener):
    def __init__(self):
        self.times = defaultdict(list)

    def moved(self, game, move):
        self.times[game.seats[move.side].name].append(move.seconds)


def strength(board, opponent):
    players, watch = (f"minimax:seconds={SECONDS}", opponent), Stopwatch()
    with open_match(
        players, Registry.load(), MatchSettings(), board=board, seed=1, opening_plies=2
    ) as match:
        match.listeners.append(watch)
        result = run_match(match, GAMES, save=False)
    assert not any(game.forfeit for game in result.games)
    ours, theirs = (watch.times[name] for name in match.names)
    score = result.score
    detail = f"+{score.wins} ={score.draws} -{score.losses}; slowest move {max(ours):.3f} s"
    detail += f", the opponent's median {statistics.median(theirs):.3f} s"
    report(
        f"minimax's score against {match.names[1]} at {board}",
        100 * score.share,
        "%",
        detail=detail,
    )


if __name__ == "__main__":
    depth_8()
    strength("connect4", mcts)
    strength("gomoku", "sensible")
    strength("checkers", "sensible")
