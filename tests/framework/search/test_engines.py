"""How the search uses plugins' engines and solvers."""

import pytest

from plyground import (
    Adviser,
    Analysis,
    Choice,
    Engine,
    Limit,
    PlygroundError,
    Position,
    Registry,
    Solution,
    analyse,
    choose_move,
    load_board,
    play_match,
    review_game,
    solve,
)
from plyground.registry.catalog import Entry
from tests.support import write

LAST = "Analysis(lines={board.legal_moves()[-1]: ()}, depth=99, score=limit.threads / 10)"


def with_function(kind, answer):
    """A registry with one more engine or solver: a plain function that gives `answer`."""
    plugin = f"""
        from plyground import Analysis, Solution, hookimpl

        @hookimpl
        def register_{kind}s(register):
            register("mine", lambda board, limit: {answer})
        """
    return Registry.load([write("mine.py", plugin)])


class Spy(Engine):
    """Plays the last move at tic-tac-toe once it is prepared, and notes each limit."""

    def __init__(self, nodes_per_second=None):
        self.nodes_per_second = nodes_per_second
        self.prepared_for = []
        self.limits = []

    def accepts(self, board):
        return board.view()["k"] == 3

    def prepare(self, board):
        self.prepared_for.append(board)

    def is_ready(self, board):
        return bool(self.prepared_for)

    def analyse(self, board, limit):
        self.limits.append(limit)
        move = board.legal_moves()[-1]
        return Analysis(lines={move: (move,)}, depth=99)


def with_engine(engine):
    registry = Registry.load()
    registry.engines.fill([*registry.engines, Entry(name="spy", origin=__name__, target=engine)])
    return registry


def test_an_engine_serves_the_clock_alone_and_cannot_miss_the_only_block():
    registry = with_function("engine", LAST)
    board = load_board("tictactoe")
    found = analyse(board, seconds=600, threads=2, registry=registry)
    assert found.moves == ("9",)
    assert found.score == 0.2
    assert analyse(board, depth=2, registry=registry).depth == 2
    assert analyse(Position.load("tictactoe", "1 5 2").board, registry=registry).moves == ("3",)
    scored = analyse(board, seconds=600, each_move=True, registry=registry)
    assert {each.score for each in scored.each_move.values()} == {-0.1}


def depth_in_a_game(registry):
    """How deep a bot's analysis goes, when the bot has prepared nothing."""

    def bot(turn):
        found = analyse(turn.board, seconds=0, registry=registry)
        return Choice(found.moves[0], {"depth": found.depth})

    return choose_move(bot, Position.load("tictactoe"), registry=registry).info["depth"]


def test_a_script_starts_an_engine_once_and_only_for_its_own_boards():
    spy = Spy()
    registry = with_engine(spy)
    analyse(load_board("mnk:width=4,height=4,k=4"), seconds=0, registry=registry)
    assert spy.prepared_for == []

    board = load_board("tictactoe")
    for _ in range(2):
        assert analyse(board, seconds=0, registry=registry).depth == 99
    assert spy.prepared_for == [board]


def test_a_bot_gets_an_engine_only_once_it_is_ready():
    registry = with_engine(Spy())
    assert depth_in_a_game(registry) != 99
    registry.prepare_solvers(load_board("tictactoe"))
    assert depth_in_a_game(registry) == 99


def test_a_function_with_a_prepare_is_ready_once_that_has_been_called():
    plugin = f"""
        from plyground import Analysis, hookimpl

        def slow(board, limit):
            return {LAST}

        slow.prepare = lambda board: None

        @hookimpl
        def register_engines(register):
            register("slow", slow)
        """
    registry = Registry.load([write("slow.py", plugin)])
    assert depth_in_a_game(registry) != 99
    registry.prepare_solvers(load_board("tictactoe"))
    assert depth_in_a_game(registry) == 99


@pytest.mark.parametrize("board", ["connect4", "othello"])
def test_an_unprepared_bot_in_a_child_starts_no_bundled_engine_or_solver(board):
    source = """
        import sys
        from plyground import Choice, analyse

        def choose_move(turn):
            analyse(turn.board, seconds=0.05, each_move=True)
            move = analyse(turn.board, seconds=0.05).moves[0]
            return Choice(move, {"compiled": "numba" in sys.modules})
        """
    bot = write("bot.py", source)
    match = play_match(bot, "random", board=board, seed=1, max_plies=1, isolate=True)
    assert match.games[0].infos[0] == {"compiled": False}


def test_a_review_gives_nodes_to_an_engine_that_knows_its_speed_and_seconds_to_another():
    game = Position.load("tictactoe", "5")
    counting = Spy(nodes_per_second=1000)
    review_game(game, seconds=2, registry=with_engine(counting))
    assert {(limit.nodes, limit.seconds) for limit in counting.limits} == {(2000, None)}

    timed = Spy()
    review_game(game, seconds=2, registry=with_engine(timed))
    assert {(limit.nodes, limit.seconds) for limit in timed.limits} == {(None, 2)}


def test_binding_bounds_reach_only_an_engine_that_counts_its_nodes():
    counting, timed = Spy(nodes_per_second=1000), Spy()
    limit = Limit(depth=3, nodes=50_000, binding=True)
    for engine in (counting, timed):
        analyse(load_board("tictactoe"), limit=limit, registry=with_engine(engine))
    assert [(each.depth, each.nodes, each.seconds) for each in counting.limits] == [
        (3, 50_000, None)
    ]
    assert [(each.depth, each.nodes, each.seconds) for each in timed.limits] == [(None, None, 2)]


def test_solvers_come_first_and_may_decline():
    registry = with_function("solver", '{5: Solution("win", 99)}.get(board.view()["k"])')
    assert solve(load_board("gomoku"), registry=registry) == Solution("win", 99)
    assert solve(load_board("tictactoe"), registry=registry) == Solution("draw")


def test_an_engine_that_also_proves_is_registered_once_and_listed_as_both():
    plugin = """
        from plyground import Analysis, Engine, hookimpl

        class Both(Engine):
            solves = True

            def analyse(self, board, limit):
                return Analysis.proven("win", 7) if limit.exact else None

        @hookimpl
        def register_engines(register):
            register("both", Both())
        """
    registry = Registry.load([write("both.py", plugin)])
    assert registry.solvers["both"] is registry.engines["both"]
    assert solve(load_board("tictactoe"), registry=registry) == Solution("win", 7)


@pytest.mark.parametrize(
    ("kind", "answer", "told"),
    [
        ("engine", "1 / 0", "ZeroDivisionError"),
        ("engine", "'5'", "an Analysis"),
        ("engine", "Analysis(lines={'x': ()})", "legal moves"),
        ("engine", "Analysis(lines={})", "name a move"),
        ("solver", "'win'", "a Solution"),
    ],
)
def test_a_faulty_engine_is_named(kind, answer, told):
    with pytest.raises(PlygroundError, match=f"(?s)the {kind} mine, from .*{told}"):
        analyse(load_board("tictactoe"), registry=with_function(kind, answer))


@pytest.mark.parametrize("use_model", [False, True])
def test_an_engine_whose_accepts_fails_is_named_and_the_board_is_not_blamed(use_model):
    registry = with_engine(Spy())  # Hex's view has no "k"
    with pytest.raises(PlygroundError, match=r"the engine spy.*failed"):
        adviser = Adviser("hex", registry=registry, use_model=use_model)
        adviser.analyse(load_board("hex"), Limit(nodes=10))
