"""Our reviews of chess games between middling players, against Stockfish's opinion of each move.

Stockfish is asked through python-chess, and its scores are judged as lichess judges them. Its
winning chances run from -1 to 1. To lose 0.1 of them is an error, and to lose 0.3 a blunder.
"""

import math

import chess
import chess.engine

from plyground import play_match, review_game
from tests.benchmarks.bench_chess import installed, stockfish
from tests.benchmarks.measure import report

GAMES = 20
NODES = 500_000
ERROR, BLUNDER = 0.1, 0.3


def middling_games(seed):
    players = stockfish(1400), stockfish(1600)
    terms = {"games": GAMES, "opening_plies": 2, "move_time": 0.05, "max_plies": 160}
    return play_match(*players, board="chess", seed=seed, **terms).games


def whites_chances(engine, board):
    if board.is_game_over(claim_draw=False) or board.is_repetition():
        return {"1-0": 1, "0-1": -1}.get(board.result(), 0)
    score = engine.analyse(board, chess.engine.Limit(nodes=NODES))["score"].white()
    centipawns = max(-1000, min(1000, score.score(mate_score=100_000)))
    return 2 / (1 + math.exp(-0.00368208 * centipawns)) - 1


def chances_lost(engine, game):
    """By each move, for the side that made it."""
    board = chess.Board()
    before = whites_chances(engine, board)
    lost = []
    for move in game.moves:
        sign = 1 if board.turn == chess.WHITE else -1
        board.push_uci(move)
        after = whites_chances(engine, board)
        lost.append(sign * (before - after))
        before = after
    return lost


def report_agreement(pairs):
    """Each pair is a `ReviewedMove`, and the chances that Stockfish says it lost."""
    marked = [bool(ours.verdict) for ours, lost in pairs if lost >= BLUNDER]
    confirmed = [lost >= ERROR for ours, lost in pairs if ours.verdict == "blunder"]
    for name, hits in [
        ("Stockfish's blunders that we mark", marked),
        ("our blunders that are errors to Stockfish", confirmed),
    ]:
        detail = f"{sum(hits)} of {len(hits)}, in {len(pairs):,} moves"
        report(name, 100 * sum(hits) / len(hits), "%", detail=detail)


def main():
    if not installed("stockfish"):
        print("the reviews were left out; install stockfish")
        return
    pairs = []
    with chess.engine.SimpleEngine.popen_uci(installed("stockfish")) as engine:
        for game in middling_games(seed=1):
            pairs += zip(review_game(game), chances_lost(engine, game), strict=True)
    report_agreement(pairs)


if __name__ == "__main__":
    main()
