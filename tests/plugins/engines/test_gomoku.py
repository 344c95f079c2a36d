"""The gomoku engine, against the plain board and the plain search, which share no code with it."""

import importlib
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from plyground import Limit, Position, analyse, load_board
from plyground_plugins.engines.gomoku.plugin import GomokuEngine
from tests.support import ROOT, library, run

UNTIMED = Limit()
EVEN = "h8 i9 j8 i7 i8 g8 h9"
BIG = "mnk:width=26,height=26,k=5"


def engine_module(name):
    library("numba")
    return importlib.import_module(f"plyground_plugins.engines.gomoku.{name}")


@pytest.fixture
def driver():
    return engine_module("driver").Driver(table_bits=14)


def after(moves, game="gomoku"):
    return Position.load(game, moves).board


def sized(width, height):
    return load_board(f"mnk:width={width},height={height},k=5")


def scattered(board, stones, rng):
    """Random moves, none of which ends the game. None if they run out."""
    for _ in range(stones):
        moves = board.legal_moves()
        rng.shuffle(moves)
        board = next((new for move in moves if not (new := board.play(move)).outcome()), None)
        if board is None:
            break
    return board


def threat_by_the_rules(rules, square, own, others):
    """0 to 3: nothing, one square for a five, two or more such squares, or a five."""
    lacking = {line & ~own & ~square for line in rules.lines if line & square and not line & others}
    return 3 if 0 in lacking else min(2, sum(squares.bit_count() == 1 for squares in lacking))


@pytest.mark.parametrize("size", [(15, 15), (26, 26), (7, 11), (26, 2), (1, 26), (6, 5)])
def test_threats_are_right_after_a_search_has_played_and_taken_back_many_moves(driver, size):
    patterns, rng, seen = engine_module("patterns"), random.Random(1), set()
    for _ in range(2 + 900 // (size[0] * size[1])):
        board = scattered(sized(*size), rng.randrange(size[0] * size[1] * 2 // 5), rng)
        (line,) = driver.analyse(board, UNTIMED, nodes=2000).lines.values()
        state = driver._state(0)
        for move in line[: state["ply"]]:  # tracing the line leaves these on the engine's board
            assert move in board.legal_moves()
            board = board.play(move)
        stones = (board.theirs, board.mine) if board.side else (board.mine, board.theirs)
        for side, threats in enumerate(state["threats"].reshape(2, -1)):
            for square in list(board.rules.names)[:: 1 + size[0] * size[1] // 300]:
                threat = threats[square.bit_length() - 1]
                level = sum(
                    threat >= bar for bar in (patterns.FOUR, patterns.DOUBLE, patterns.FIVE)
                )
                expected = threat_by_the_rules(board.rules, square, stones[side], stones[1 - side])
                assert level == (expected if square & board.free else 0)
                seen.add(level)
    assert len(seen) > 1


def test_the_totals_are_those_of_a_network_that_reads_the_board_as_text(driver):
    np, views = library("numpy"), engine_module("patterns").VIEWS
    weights = engine_module("network").read_weights()["views"]
    board = scattered(sized(9, 12), 20, random.Random(2))
    rows = board.view()["rows"]

    def row_of(x, y, across, down, own):
        arms = []
        for sign in (1, -1):
            places = [(x + n * sign * across, y + n * sign * down) for n in range(1, 5)]
            text = "".join(rows[j][i] if 0 <= i < 9 and 0 <= j < 12 else "#" for i, j in places)
            text = text.replace(own, "1").replace(".", "0")
            arms.append(text[: len(text) - len(text.lstrip("01"))])
        view = f"{arms[0][::-1]}+{arms[1]}"
        found = weights[views.index(view if view in views else view[::-1])]
        return found if own == "X" else np.roll(found, len(found) // 2)

    lines = [(*step, own) for step in ((1, 0), (0, 1), (1, 1), (1, -1)) for own in "XO"]
    empty = [(x, y) for y in range(12) for x in range(9) if rows[y][x] == "."]
    expected = sum(np.maximum(0, sum(row_of(*at, *line) for line in lines)) for at in empty)
    driver.analyse(board, UNTIMED, nodes=2000)
    assert expected.max() > 5
    assert driver._state(0)["totals"][0] / 128 == pytest.approx(expected, abs=0.6)


def test_a_node_count_pins_the_search(driver):
    found = driver.analyse(after("h8 i9 j8 i7 g11"), UNTIMED, nodes=20_000)
    assert (found.depth, found.nodes, found.moves) == (12, 20_005, ("i8",))
    assert round(found.score, 3) == 0.019


def test_proofs_agree_with_the_plain_search_on_crowded_boards(driver):
    rng, proofs = random.Random(3), []
    while len(proofs) < 30:
        board = scattered(sized(7, 7), 49 - 15, rng)
        found = board and driver.analyse(board, UNTIMED, nodes=5000)
        if found and found.value != "unknown" and 3 < found.plies < 8:
            assert analyse(board, depth=found.plies).value == found.value
            if found.value == "win":
                reply = analyse(board.play(found.moves[0]), depth=found.plies - 1)
                assert reply.value == "loss"
            proofs.append(found.value)
    assert {*proofs} == {"win", "loss"}


@pytest.mark.parametrize(
    "moves",
    [
        "h8 a1 i8 a15 j9 o1 j10 o15",  # two open threes at once
        "h8 g8 i8 a1 j8 a15 k9 k12 k10 o1 m9 o15",
        "h8 a1 i9 a15 j8 o1",  # it starts with moves that need no answer
    ],
)
def test_a_proven_win_beats_every_reply_within_its_plies(driver, moves):
    board = after(moves)
    found = driver.analyse(board, UNTIMED, nodes=300_000)
    assert found.value == "win" and found.score == 1
    start = board.play(found.moves[0])
    for reply in start.legal_moves():
        game, plies = start.play(reply), 2
        while not game.outcome():
            if game.to_move() == board.to_move():
                stones = (game.mine, game.theirs)
                best = driver.search((15, 15), stones, UNTIMED, 300_000, True).line[0]
                game = game.play(game.rules.names[1 << best])
            else:
                game = game.play(game.promising_moves()[0])
            plies += 1
        assert game.outcome().winner == board.to_move() and plies <= found.plies


@pytest.mark.parametrize(
    ("moves", "answers"),
    [
        ("h8 g8 i8 a1 j8 a15 k8", {"l8"}),
        ("c2 a15 d2 o15 f2", {"b2", "e2", "g2"}),
        ("b1 h8 c1 o15 d1", {"a1", "e1", "f1"}),
    ],
)
def test_it_answers_a_threat(driver, moves, answers):
    found = driver.analyse(after(moves), UNTIMED, nodes=3000)
    assert found.moves[0] in answers


def test_it_takes_the_quicker_of_two_wins(driver):
    board = after("h8 g8 i8 a1 j8 a15 k9 o2 k10 o14 c3 b2 d4 a8 e5 o8")
    assert driver.analyse(board, UNTIMED, nodes=100_000).plies == 5


def test_with_no_time_it_names_a_legal_move_until_the_game_ends(driver):
    for size in (26, 26), (15, 15), (6, 5), (1, 20):
        board = sized(*size)
        while not board.outcome():
            found = driver.analyse(board, Limit(seconds=0))
            assert found.nodes < 2500 and (abs(found.score) < 1) == (found.value == "unknown")
            board = board.play(found.moves[0])


def test_callers_on_several_threads_get_their_own_boards_answers(driver):
    wins = {after(f"{c}2 z1 {c}3 z9 {c}4 z20 {c}5 {c}1", BIG): f"{c}6" for c in "acegikmo"}
    boards = [*wins, after(EVEN)] * 4
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda b: driver.analyse(b, Limit(seconds=0.01, threads=2)), boards)
    for board, found in zip(boards, answers, strict=True):
        assert found.moves[0] in ([wins[board]] if board in wins else board.legal_moves())


def test_it_leaves_other_games_and_endings_to_the_plain_search():
    library("numba")
    engine, limit = GomokuEngine(), Limit(seconds=0)
    assert engine(load_board("gomoku"), limit) is None  # not yet prepared
    engine.prepare(load_board("gomoku"))
    assert engine(load_board("gomoku"), limit).moves == ("h8",)
    ending = scattered(sized(5, 5), 17, random.Random(1))
    for board in *map(load_board, ("tictactoe", "connect4", "mnk", "checkers")), ending:
        assert engine(board, limit) is None
    assert analyse(ending, seconds=10).value == "draw"


def test_analyse_uses_it_by_the_clock():
    library("numba")
    found = analyse(after("h8 a1 i9 a15 j8 o1"), seconds=10)
    assert found.value == "win" and found.plies > 7


def test_with_no_time_analyse_still_plays_the_engines_move():
    library("numba")
    assert analyse(load_board("gomoku"), seconds=0).moves == ("h8",)


def test_other_games_load_no_compiler_and_without_one_gomoku_still_plays():
    script = """if True:
        import sys
        from plyground import analyse, load_board
        analyse(load_board("mnk"), seconds=0.01)
        assert not {"numba", "numpy"} & {*sys.modules}
        sys.modules["numba"] = None
        print(*analyse(load_board("gomoku"), seconds=0.05).moves)
    """
    assert run("-c", script, command=[sys.executable]).stdout.strip()


@pytest.mark.slow
def test_training_learns_from_the_engines_games(monkeypatch):
    np = library("numba") and library("numpy")
    monkeypatch.syspath_prepend(ROOT / "plugins/training")
    fitting, playing = map(importlib.import_module, ("gomoku_fit", "gomoku_play"))
    player, rng = playing.Player(engine_module("network").read_weights(), 200), random.Random(1)
    games = [playing.play((player, player), playing.opening(player, rng, 400)) for _ in range(30)]
    samples = np.concatenate([playing.samples_of(notes, 0.7) for notes, _ in games])
    parameters = fitting.first_parameters(np.random.default_rng(1))
    before, _ = fitting.errors(parameters, samples)
    monkeypatch.setattr(fitting, "BATCH", 200)
    fitting.fit(parameters, samples, 60, 0.02, np.random.default_rng(1))
    assert all(fitting.errors(parameters, samples)[0] < 0.7 * before)
