"""The gomoku engine, against the plain board and the plain search, which share no code with it."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from plyground import Limit, analyse, load_board
from plyground_plugins.engines.gomoku.network import WEIGHTS
from plyground_plugins.engines.gomoku.patterns import DOUBLE, FIVE, FOUR, VIEWS
from plyground_plugins.engines.gomoku.plugin import GomokuEngine
from plyground_plugins.engines.gomoku.searcher import GomokuSearcher
from plyground_plugins.engines.jit.searcher import read_weights
from plyground_plugins.engines.jit.table import Table
from tests.plugins.engines.support import after, prepared

BIG = "mnk:width=26,height=26,k=5"


class InspectedSearcher(GomokuSearcher):
    """Keeps the record in which its last search worked, as `state`."""

    def run(self, set_root, limit, table):
        def keep_state(state):
            self.state = state
            set_root(state)

        return super().run(keep_state, limit, table)


@pytest.fixture(scope="module")
def searcher():
    return InspectedSearcher()


def gomoku(moves):
    return after("gomoku", moves.split())


def sized(width, height):
    return load_board(f"mnk:width={width},height={height},k=5")


def scattered(board, stones, rng):
    """The board after random moves, none of which ends the game. None if they run out."""
    for _ in range(stones):
        moves = board.legal_moves()
        rng.shuffle(moves)
        children = (board.play(move) for move in moves)
        board = next((child for child in children if not child.outcome()), None)
        if board is None:
            break
    return board


def threat_by_the_rules(rules, square, own, others):
    """0 to 3: nothing, one square for a five, two or more such squares, or a five."""
    lacking = {line & ~own & ~square for line in rules.lines if line & square and not line & others}
    return 3 if 0 in lacking else min(2, sum(squares.bit_count() == 1 for squares in lacking))


@pytest.mark.parametrize(
    ("width", "height"), [(15, 15), (26, 26), (7, 11), (26, 2), (1, 26), (6, 5)]
)
def test_threats_are_right_after_a_search_has_made_and_unmade_many_moves(searcher, width, height):
    rng = random.Random(1)
    area = width * height
    levels_seen = set()
    for _ in range(2 + 900 // area):
        board = scattered(sized(width, height), rng.randrange(area * 2 // 5), rng)
        (line,) = searcher.analyse(board, Limit(nodes=2000)).lines.values()
        board = after(board, line[: searcher.state["ply"]])  # these are left on the engine's board
        stones = (board.theirs, board.mine) if board.side else (board.mine, board.theirs)
        for side, threats in enumerate(searcher.state["threats"].reshape(2, -1)):
            for square in list(board.rules.names)[:: 1 + area // 300]:
                threat = threats[square.bit_length() - 1]
                level = sum(threat >= least for least in (FOUR, DOUBLE, FIVE))
                expected = threat_by_the_rules(board.rules, square, stones[side], stones[1 - side])
                assert level == (expected if square & board.free else 0)
                levels_seen.add(level)
    assert len(levels_seen) > 1


def test_the_totals_are_those_of_a_network_that_reads_the_board_as_text(searcher):
    weights = read_weights(WEIGHTS)["views"].astype(float)
    board = scattered(sized(9, 12), 20, random.Random(2))
    rows = board.view()["rows"]

    def embedding(x, y, across, down, own):
        arms = []
        for sign in (1, -1):
            places = [(x + n * sign * across, y + n * sign * down) for n in range(1, 5)]
            text = "".join(rows[j][i] if 0 <= i < 9 and 0 <= j < 12 else "#" for i, j in places)
            text = text.replace(own, "1").replace(".", "0")
            arms.append(text[: len(text) - len(text.lstrip("01"))])
        view = f"{arms[0][::-1]}+{arms[1]}"
        found = weights[VIEWS.index(view if view in VIEWS else view[::-1])]
        return found if own == "X" else np.roll(found, len(found) // 2)

    lines = [(*step, own) for step in ((1, 0), (0, 1), (1, 1), (1, -1)) for own in "XO"]
    empty = [(x, y) for y in range(12) for x in range(9) if rows[y][x] == "."]
    expected = sum(np.maximum(0, sum(embedding(*at, *line) for line in lines)) for at in empty)
    searcher.analyse(board, Limit(nodes=2000))
    assert expected.max() > 5
    assert searcher.state["totals"][0] / 128 == pytest.approx(expected, abs=0.6)


def test_proofs_agree_with_the_plain_search_on_crowded_boards(searcher):
    rng = random.Random(3)
    proofs = []
    while len(proofs) < 30:
        board = scattered(sized(7, 7), 49 - 15, rng)
        if board is None:
            continue
        found = searcher.analyse(board, Limit(nodes=5000))
        if found.is_proven and 3 < found.plies < 8:
            assert analyse(board, depth=found.plies).value == found.value
            if found.value == "win":
                assert analyse(board.play(found.moves[0]), depth=found.plies - 1).value == "loss"
            proofs.append(found.value)
    assert set(proofs) == {"win", "loss"}


@pytest.mark.parametrize(
    "moves",
    [
        "h8 a1 i8 a15 j9 o1 j10 o15",  # two open threes at once
        "h8 g8 i8 a1 j8 a15 k9 k12 k10 o1 m9 o15",
        "h8 a1 i9 a15 j8 o1",  # it starts with moves that need no answer
    ],
)
def test_a_proven_win_beats_every_reply_within_its_plies(searcher, moves):
    board = gomoku(moves)
    table = Table(14)
    found = searcher.analyse(board, Limit(nodes=300_000), table)
    assert found.value == "win"
    assert found.score == 1
    start = board.play(found.moves[0])
    for reply in start.legal_moves():
        game = start.play(reply)
        plies = 2
        while not game.outcome():
            if game.to_move() == board.to_move():
                move = searcher.analyse(game, Limit(nodes=300_000, exact=True), table).moves[0]
            else:
                move = game.promising_moves()[0]
            game = game.play(move)
            plies += 1
        assert game.outcome().winner == board.to_move()
        assert plies <= found.plies


@pytest.mark.parametrize(
    ("moves", "answers"),
    [
        ("h8 g8 i8 a1 j8 a15 k8", {"l8"}),
        ("c2 a15 d2 o15 f2", {"b2", "e2", "g2"}),
        ("b1 h8 c1 o15 d1", {"a1", "e1", "f1"}),
    ],
)
def test_it_answers_a_threat(searcher, moves, answers):
    assert searcher.analyse(gomoku(moves), Limit(nodes=3000)).moves[0] in answers


def test_it_takes_the_quicker_of_two_wins(searcher):
    board = gomoku("h8 g8 i8 a1 j8 a15 k9 o2 k10 o14 c3 b2 d4 a8 e5 o8")
    assert searcher.analyse(board, Limit(nodes=100_000)).plies == 5


def test_with_no_time_it_names_a_legal_move_until_the_game_ends(searcher):
    for size in (26, 26), (15, 15), (6, 5), (1, 20):
        board = sized(*size)
        while not board.outcome():
            found = searcher.analyse(board, Limit(seconds=0))
            assert found.nodes < 2500
            assert (abs(found.score) == 1) == found.is_proven
            board = board.play(found.moves[0])


def test_callers_on_several_threads_get_their_own_boards_answers(searcher):
    wins = {after(BIG, f"{c}2 z1 {c}3 z9 {c}4 z20 {c}5 {c}1".split()): f"{c}6" for c in "acegikmo"}
    boards = [*wins, gomoku("h8 i9 j8 i7 i8 g8 h9")] * 4
    limit = Limit(seconds=0.01, threads=2)
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda board: searcher.analyse(board, limit), boards)
    for board, found in zip(boards, answers, strict=True):
        assert found.moves[0] in ([wins[board]] if board in wins else board.legal_moves())


def test_each_size_is_prepared_for_itself():
    engine = prepared(GomokuEngine(), "gomoku")
    assert not engine.is_ready(sized(19, 19))
    engine.prepare(sized(19, 19))
    assert engine.is_ready(sized(19, 19))


def test_it_leaves_endings_to_the_plain_search(registry):
    ending = scattered(sized(5, 5), 17, random.Random(1))
    assert not GomokuEngine().accepts(ending)
    registry.prepare_solvers(sized(5, 5))
    assert analyse(ending, seconds=300, registry=registry).value == "draw"


def test_analyse_uses_it_by_the_clock_however_short(registry):
    registry.prepare_solvers(gomoku(""))
    found = analyse(gomoku("h8 a1 i9 a15 j8 o1"), seconds=300, registry=registry)
    assert found.value == "win"
    assert found.plies > 7
    assert analyse(gomoku(""), seconds=0, registry=registry).moves == ("h8",)
