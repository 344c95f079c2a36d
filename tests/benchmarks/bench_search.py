"""The generic search's speed, and minimax's strength and punctuality at 0.1 s a move."""

import statistics

import pyspiel

from plyground import analyse, load_board, play_match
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


def strength(board, opponent):
    minimax = f"minimax:seconds={SECONDS}"
    result = play_match(minimax, opponent, board=board, games=GAMES, seed=1, opening_plies=2)
    assert not any(game.forfeit for game in result.games)
    ours, theirs = times = [], []
    for game in result.games:
        for side, seconds in zip(game.movers, game.times, strict=True):
            if seconds is not None:  # the opening's moves have no time
                times[game.player_index(side)].append(seconds)
    score = result.score
    detail = f"+{score.wins} ={score.draws} -{score.losses}; slowest move {max(ours):.3f} s"
    detail += f", the opponent's median {statistics.median(theirs):.3f} s"
    report(
        f"minimax's score against {result.players[1]} at {board}",
        100 * score.share,
        "%",
        detail=detail,
    )


if __name__ == "__main__":
    depth_8()
    strength("connect4", mcts)
    strength("gomoku", "sensible")
    strength("checkers", "sensible")
