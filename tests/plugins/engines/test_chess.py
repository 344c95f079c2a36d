"""The chess engine, against published counts, python-chess and Stockfish."""

import random

import numpy as np
import pytest

from plyground import Limit, Position, analyse, load_board, play_game
from plyground_plugins.engines.alphabeta.network import OUTPUT_UNIT, POINTS, UNIT
from plyground_plugins.engines.alphabeta.state import layout_of
from plyground_plugins.engines.chess.evaluation import evaluate
from plyground_plugins.engines.chess.exchange import VALUES, gains_at_least
from plyground_plugins.engines.chess.game import CHESS, is_dead
from plyground_plugins.engines.chess.moves import MAX_MOVES, list_captures, list_moves
from plyground_plugins.engines.chess.plugin import ChessEngine
from plyground_plugins.engines.chess.position import POSITION, play
from plyground_plugins.engines.chess.searcher import WEIGHTS, ChessSearcher, name_of, position_of
from plyground_plugins.engines.jit.compiling import address_of, compiled, load, record
from plyground_plugins.engines.jit.intrinsics import Int, Word, on_stack, pointer, record_reader
from plyground_plugins.engines.jit.searcher import read_weights
from plyground_plugins.games.chess.plugin import chess
from tests.plugins.engines.support import after, random_game
from tests.support import tool

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"
# From the Chess Programming Wiki's page "Perft Results".
PERFTS = [
    (None, 6, 119_060_324),
    (KIWIPETE, 4, 4_085_603),
    ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 6, 11_030_083),
    ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -", 5, 15_833_292),
    ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ -", 4, 2_103_487),
    ("r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - -", 4, 3_894_594),
]
QUICK = Limit(nodes=50_000)

position_at = record_reader(POSITION)
state_at = record_reader(layout_of(CHESS))


@compiled
def perft(position, depth):
    moves = on_stack(np.uint64, MAX_MOVES)
    count = list_moves(position, moves)
    if depth == 1:
        return count
    total = 0
    for index in range(count):
        total += perft(play(position, moves[index]), depth - 1)
    return total


def perft_at(address, depth):
    return perft(position_at(address), depth)


def lists_at(address, moves, captures):
    position = position_at(address)
    count = list_moves(position, pointer(moves, np.uint64))
    return count, list_captures(position, pointer(captures, np.uint64)), is_dead(position)


def play_at(address, move):
    play(position_at(address), move)


def gains_at(address, move, threshold):
    return gains_at_least(position_at(address), move, threshold)


def evaluate_at(address):
    state = state_at(address)
    return evaluate(state, state.root)


@pytest.fixture(scope="module")
def searcher():
    return ChessSearcher()


@pytest.fixture(scope="module")
def lists():
    """A function from a board to its compiled moves by name, its captures, and if it is dead."""
    compiled_lists = load(lists_at, Int, Int, Int)
    moves, captures = np.zeros((2, MAX_MOVES), np.uint64)

    def lists(board):
        line = line_from(board)
        counts = compiled_lists(line.ctypes.data, moves.ctypes.data, captures.ctypes.data)
        named = {name_of(move): move for move in moves[: counts[0]].tolist()}
        assert len(named) == counts[0]
        return named, set(map(name_of, captures[: counts[1]].tolist())), counts[2]

    return lists


def line_from(board):
    """Memory for a position and those after it."""
    line = np.zeros(8, POSITION)
    line[0] = position_of(board)
    return line


def random_boards(games):
    for seed in range(games):
        yield from random_game(chess(KIWIPETE if seed % 2 else None), seed)


@pytest.mark.parametrize(("fen", "depth", "count"), PERFTS)
def test_perft(fen, depth, count):
    line = line_from(chess(fen))
    assert load(perft_at, Int, Int)(line.ctypes.data, depth) == count


def test_moves_and_positions_are_those_of_python_chess(lists):
    compiled_play = load(play_at, Int, Word)
    rng = random.Random(1)
    kinds_played = set()
    for board in random_boards(16):
        theirs = board.position
        moves, captures, dead = lists(board)
        legal = {move.uci(): move for move in theirs.legal_moves}
        assert set(moves) == set(legal)
        assert captures == {n for n, m in legal.items() if theirs.is_capture(m) or m.promotion}
        assert dead == theirs.is_insufficient_material()
        if board.outcome():
            continue
        kinds = {
            name: (theirs.is_castling(move), theirs.is_en_passant(move), bool(move.promotion))
            for name, move in legal.items()
        }
        for name in [rng.choice(sorted(legal)), *(name for name in legal if any(kinds[name]))]:
            line = line_from(board)
            compiled_play(line.ctypes.data, moves[name])
            line[1]["last_move"] = 0
            assert line[1] == position_of(board.play(name)), (board, name)
            kinds_played.add(kinds[name])
    assert len(kinds_played) == 4


@pytest.mark.parametrize(
    ("fen", "move", "gain"),
    [
        ("4k3/8/8/4p3/8/8/8/4RK2 w", "e1e5", 100),  # a free pawn
        ("4k3/8/3p4/4p3/8/8/8/4RK2 w", "e1e5", -400),  # a guarded one
        ("4k3/4r3/8/4p3/8/8/4R3/4RK2 w", "e2e5", 100),  # the second rook looks through the first
        ("4k3/8/3p4/4n3/3P4/8/8/5K2 w", "d4e5", 220),
        ("4k3/8/3p4/8/8/5N2/8/5K2 w", "f3e5", -320),
        ("8/8/4k3/4p3/8/5N2/8/4RK2 w", "f3e5", 100),  # a king cannot take a guarded piece
    ],
)
def test_exchanges(lists, fen, move, gain):
    gains = load(gains_at, Int, Word, Int)
    line = line_from(chess(fen))
    compiled_move = lists(chess(fen))[0][move]
    assert gains(line.ctypes.data, compiled_move, gain)
    assert not gains(line.ctypes.data, compiled_move, gain + 1)


def plain_evaluation(board, weights):
    """The network worked out afresh from python-chess's board, with that mirrored for each side."""
    import chess

    total = 0
    phase = (board.occupied.bit_count() - 1) // 4
    for half, colour in enumerate((board.turn, not board.turn)):
        view = board if colour else board.mirror()
        if chess.square_file(view.king(chess.WHITE)) >= 4:
            view = view.transform(chess.flip_horizontal)
        pieces = view.piece_map().items()
        rows = [(2 * each.piece_type + (not each.color)) * 64 + square for square, each in pieces]
        activation = (weights["biases"] + weights["rows"][rows].sum(axis=0)).clip(0, UNIT)
        total += int(activation**2 @ weights["output_weights"][2 * phase + half])
    lead = sum(
        VALUES[each.piece_type] * (1 if each.color == board.turn else -1)
        for each in board.piece_map().values()
    )
    return lead + weights["output_biases"][phase] + total * POINTS // (UNIT**2 * OUTPUT_UNIT)


def test_the_network_updated_move_by_move_equals_one_worked_out_afresh():
    weights = read_weights(WEIGHTS)
    state = record(layout_of(CHESS), **weights)
    compiled_evaluate = load(evaluate_at, Int)
    boards = [each for each in random_boards(2) if each.position.pawns]
    boards = [b for b in boards if all(side.bit_count() > 2 for side in b.position.occupied_co)]
    assert len(boards) > 100
    for board in boards:
        state["root"] = position_of(board)
        state["root"]["quiet_plies"] = 0
        assert compiled_evaluate(address_of(state)) == plain_evaluation(board.position, weights)


@pytest.mark.parametrize(
    ("fen", "move", "plies"),
    [
        ("r5k1/5ppp/8/8/8/8/4R3/4R1K1 w", "e2e8", 3),
        ("4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k", "b3b8", 3),  # Morphy's
        ("kbK5/pp6/1P6/8/8/8/8/R7 w", "a1a6", 3),  # his problem, which turns on zugzwang
        ("6rk/6pp/8/6N1/2Q5/8/8/6K1 w", "g5f7", 1),
        ("r6k/6pp/8/6N1/2Q5/8/8/6K1 w", "g5f7", 7),  # Philidor's smothered mate
    ],
)
def test_mates_are_found_with_their_distances(searcher, fen, move, plies):
    board = chess(fen)
    found = searcher.analyse(board, Limit(nodes=3_000_000))
    assert (found.moves, found.value, found.plies) == ((move,), "win", plies)
    if plies > 1:
        reply = searcher.analyse(board.play(move), Limit(nodes=3_000_000))
        assert (reply.value, reply.plies) == ("loss", plies - 1)


def test_a_proof_is_that_of_the_plain_search(searcher):
    distances = []
    for seed in range(6):
        for board in random_game(chess("8/7k/6p1/8/8/2Q5/8/R3K3 w"), seed)[:12]:
            found = None if board.outcome() else searcher.analyse(board, QUICK)
            if found and found.is_proven and found.plies <= 4:
                assert analyse(board, depth=found.plies).solution == found.solution
                distances.append(found.plies)
    assert {3, 4} <= set(distances)


def test_a_mate_is_not_taken_from_the_table_if_its_way_is_now_a_repetition(searcher):
    moves = ["h8h7", "a1a8", "h7h6", "a8a1", "h6h5", "a1a8", "h5h6", "a8a1"]
    with_a_past = after(chess("7k/8/5K2/8/8/8/8/R7 b"), moves)
    with_none = chess(with_a_past.position.fen())
    assert searcher.analyse(with_none, Limit(seconds=5)).plies == 4
    assert searcher.analyse(with_a_past, Limit(seconds=5)).plies == 6


@pytest.mark.parametrize("fen", ["8/8/3k4/3r4/8/8/{}NNB4/1K6 w", "8/8/3k4/3r4/8/8/{}Q6/1K6 w"])
def test_an_extra_pawn_is_no_harm(searcher, fen):
    without, with_pawn = (searcher.analyse(chess(fen.format(a2)), QUICK) for a2 in "1P")
    assert with_pawn.score >= without.score


ENDINGS = [
    "8/8/8/4k3/8/8/8/KQ6 w",
    "8/8/8/4k3/8/8/8/KR6 w",
    "8/8/8/4k3/8/8/8/KBB5 w",
    "8/8/8/4k3/8/8/8/KBN5 w",
    "8/8/8/4k3/8/8/8/KNB5 w",
    "3k4/8/8/8/8/8/3P4/3K4 w",
    "7k/8/6K1/7P/8/8/3B4/8 w",
    "1K1k4/1P6/8/8/8/8/r7/2R5 w",  # Lucena's position
]


@pytest.mark.slow
@pytest.mark.parametrize("fen", ENDINGS)
def test_basic_endings_are_won_against_stockfish(fen):
    searcher = ChessSearcher()

    def engine(turn):
        return searcher.analyse(turn.board, Limit(nodes=400_000)).moves[0]

    stockfish = f"uci:nodes=50000,run={tool('stockfish')}"
    game = play_game(engine, stockfish, board="chess", fen=fen)
    assert (game.winner, game.reason) == (0, "checkmate")


@pytest.mark.parametrize(("rook", "before"), [("4r1k1", ""), ("r5k1", "g1f3")])
def test_a_repetition_counts_en_passant_only_where_it_is_legal(searcher, rook, before):
    """Black is far ahead. With its rook on e8, the pawn that could take en passant is pinned."""
    start = f"chess:fen={rook}/3p4/8/4P3/8/8/8/4K1N1 b"
    moves = f"d7d5 g1f3 g8h8 f3g1 h8g8 g1f3 g8h8 f3g1 h8g8 {before}".split()
    assert Position.load(start, moves).board.outcome().reason == "repetition"
    board = Position.load(start, moves[:-1]).board
    found = searcher.analyse(board, QUICK)
    if before:  # White takes the draw
        assert (found.moves, found.score) == ((before,), 0)
    else:  # Black avoids it, but would have had nothing to fear four plies sooner
        assert found.moves != ("h8g8",)
        assert searcher.analyse(Position.load(start, moves[:-2]).board, QUICK).score < 0


def test_a_loser_takes_a_third_repetition_but_does_not_count_on_a_second(searcher):
    round_trip = ["a2b2", "h8h7", "b2a2"]
    second = after(chess("7k/8/8/8/8/8/R7/K7 w"), round_trip)
    third = after(second, ["h7h8", *round_trip])
    assert searcher.analyse(second, QUICK).score < -0.9
    found = searcher.analyse(third, QUICK)
    assert (found.moves, found.score) == (("h7h8",), 0)


@pytest.mark.parametrize(
    ("fen", "value", "score"),
    [
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 90", "win", 1),  # mate comes before the fifty moves
        ("7k/8/5K2/8/8/8/8/R7 w - - 98 90", "unknown", 0),
        ("7k/8/5K2/8/8/8/8/R7 w - - 97 90", "win", 1),
        ("7k/8/8/8/8/8/1r6/KN6 w", "unknown", 0),  # it takes the rook, and a knight cannot mate
        ("7k/8/6KP/8/8/8/8/8 w", "unknown", 0),  # the pawn can bring only stalemate
        ("7k/8/6K1/7P/8/8/4B3/8 w", "unknown", 0),  # and the bishop is of the wrong colour
        ("8/8/2b5/8/p7/2k5/8/1K6 w", "unknown", 0),
    ],
)
def test_the_draw_rules(searcher, fen, value, score):
    found = searcher.analyse(chess(fen), Limit(nodes=500_000))
    assert found.value == value
    assert found.score == pytest.approx(score, abs=0.02)


def test_playing_on_has_no_fifty_moves(searcher):
    board = chess("7k/8/5K2/8/8/8/8/R7 w - - 9999 90", play_on=True)
    assert searcher.analyse(board, QUICK).plies == 3


def test_the_most_moves_fit_and_more_pieces_are_left_to_the_plain_search(searcher, lists):
    most = load_board("chess:fen=R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w")
    assert len(lists(most)[0]) == 218
    assert searcher.analyse(most, QUICK).plies == 1
    crowded = chess("QQQQQQnk/Q5pp/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w")
    assert not ChessEngine().accepts(crowded)
    assert analyse(crowded, seconds=0.1).plies == 1


def test_each_depth_is_reported_in_order(searcher):
    reports = []
    found = searcher.analyse(chess(), Limit(depth=9, on_depth=reports.append))
    assert [each.depth for each in reports] == list(range(1, 10))
    assert (reports[-1].lines, reports[-1].nodes) == (found.lines, found.nodes)


def test_under_a_clock_a_clear_move_does_not_wait_for_the_deadline(searcher):
    board = after(chess(), ["e2e4", "d7d5", "d1g4"])
    found = searcher.analyse(board, Limit(seconds=0.02, spare=10_000, clock=100_000))
    assert found.moves == ("c8g4",)
