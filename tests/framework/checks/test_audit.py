import shlex
from pathlib import Path
from time import time

import pytest

from plyground import NoResult, Position, Registry, analyse, audit_player, solve
from plyground.checks.audit import walk
from plyground.checks.audit.questions import PerfectPlay
from plyground.seats.local import LocalSeat
from tests.support import ROOT, STRANGERS, bot, library, run, run_json, write

PERFECT = "return analyse(turn.board, depth=30).moves[0]"
IMPORT = "from plyground import Choice, analyse"
PATIENT = ("--seconds", 600)  # so that a busy machine cuts no walk short


def test_a_perfect_deterministic_bot_is_proven_unbeatable():
    found = run_json("audit", bot("b.py", PERFECT, IMPORT), *PATIENT)
    assert found["verdict"] == "unbeatable"
    assert found["losing_line"] is None
    assert found["blunders"] == found["missed_wins"] == 0


@pytest.mark.parametrize(
    ("header", "number", "source"),
    [
        ("", "random.random()", "a global generator"),
        ("", "turn.rng.random()", "the turn's seed"),
        ("", "random.Random(turn.seed).random()", "the turn's seed"),
        ("", "turn.seed % 2000 + 1", "the turn's seed"),
        ("draw = random.Random(1).random", "draw()", "a generator of its own"),
        ("", "random.Random().random()", "a generator of its own"),
        ("import secrets", "secrets.randbelow(9) + 1", "the system's randomness"),
        ("from os import urandom\nSALT = urandom(1)", "1", "the system's randomness"),
        ("from time import time", "time()", "the clock"),
        ("from datetime import datetime", "datetime.now().year", "the datetime module"),
        (
            "import numpy\nDICE = numpy.random.default_rng(1)",
            "DICE.random()",
            "a generator of its own",
        ),
    ],
)
def test_touching_any_source_of_randomness_is_no_proof(header, number, source):
    file = bot("b.py", f"if {number} < 1e-12: return 'oops'\n{PERFECT}", f"{IMPORT}\n{header}")
    for isolate in (True, False):
        found = audit_player(file, opening="5 1 9 3", isolate=isolate)
        assert found.verdict == "unbeaten"
        assert found.exhaustive
        assert source in found.randomness


FROM = "5 1 9 3"
MINIMAX = """
@functools.{cache}
def value(board):
    if outcome := board.outcome():
        return 0 if outcome.winner is None else -1
    return max(-value(board.play(move)) for move in board.legal_moves())
"""
BEST = "return min(turn.board.legal_moves(), key=lambda move: value(turn.board.play(move)))"


def audited(header, body=""):
    file = bot("b.py", f"{body}\n{PERFECT}", f"{IMPORT}\n{header}")
    return audit_player(file, opening=FROM, isolate=False)


@pytest.mark.parametrize(
    ("header", "body", "doubt"),
    [
        ("n = 0", "global n; n += 1", "state"),
        ("if __name__ == '__main__': pass\nelse: random.random()", "", "a global generator"),
        ("", "global late; late = len(turn.history); abs(late)", "state"),
        ("SEEN = {'a': [[]]}", "SEEN['a'][0].append(1)", "state"),
        ("ON = [False]", "ON[0] = len(turn.history) == 6", "state"),
        ("def note(seen=[]): seen.append(1)", "note()", "state"),
        ("class Memory: n = 0", "Memory.n += 1", "state"),
        ("class M: __slots__ = 'n',\nm = M()", "m.n = turn.history", "state"),
        ("", "choose_move.last = turn.history", "state"),
        ("import math", "math.last_history = turn.history", "state"),
        ("", "type(turn.board).last_history = turn.history", "state"),
        ("push = [].append", "push(1)", "state"),
        ("def f():\n n = 0\n def g(): nonlocal n; n += 1\n return g\ng = f()", "g()", "state"),
        ("import functools\n@functools.cache\ndef box(): return []", "box().append(1)", "cache"),
        (
            "import functools\nPATH = []\n@functools.cache\ndef first(): return PATH[0]",
            "PATH.append(turn.side); first(); PATH.pop()",
            "a cache (first)",
        ),
        ("import itertools\nticks = itertools.count()", "next(ticks)", "itertools.count"),
        ("ticks = (n for n in range(9999))", "next(ticks)", "generator"),
        ("BOOK = bytearray(10**6)", "BOOK[0]", "more data"),
        ("BOOK = [[] for _ in range(20000)]", "BOOK[0]", "more data"),
        ("class A:\n __slots__ = ()\n def __getattr__(s, n): 1 / 0\na = A()", "a", "examined"),
        ("", "os.getpid()", "os.getpid"),
        ("SALT = os.getpid()", "", "os.getpid"),
        ("def salt(): return os.getpid()\nSALT = salt()\ndel salt", "", "os.getpid"),
        ("import platform\nplatform = platform.node()", "", "platform"),
        ("from sys import argv", "len(argv)", "sys.argv"),
        ("", "os.environ.get('X')", "os.environ"),
        ("", "import tempfile; tempfile.gettempdir()", "tempfile"),
        ("", "id(turn)", "id()"),
        ("", "hash('x')", "hash()"),
        ("", "list({object(), object()})", "a set"),
        ("", "list(dict(a=1).keys() - [2])", "a set"),
        ("", "open(__file__).close()", "open()"),
        ("from pathlib import Path", "Path('x').exists()", "pathlib"),
        ("import threading", "threading.active_count()", "threading"),
        ("import subprocess", "subprocess.list2cmdline([])", "subprocess"),
        ("", "turn.__dict__['seed']", "__dict__"),
        ("", "turn.limit.seconds", "its time limit"),
        ("", "analyse(turn.board, depth=9, seconds=60)", "the clock"),
        ("def think(board): return analyse(board)", "think(turn.board)", "the clock"),
        ("import plyground\ndef f(b): return plyground.analyse(b)", "f(turn.board)", "the clock"),
        ("", "Choice('2', {'depth': analyse(turn.board).depth})", "the clock"),
        ("HURRY = {'seconds': 60}", "analyse(turn.board, depth=9, **HURRY)", "the clock"),
        ("import functools\nf = functools.partial(analyse)", "f(turn.board)", "the clock"),
        ("", "from plyground import analyse as a; a(turn.board)", "the clock"),
        ("from plyground import analyse as a\ndef f(b): a(b)", "f(turn.board)", "the clock"),
        (
            "import dataclasses as d\n@d.dataclass\n"
            "class A: n: int = d.field(default_factory=os.getpid)",
            "A()",
            "os.getpid",
        ),
    ],
)
def test_whatever_else_a_move_could_depend_on_is_no_proof(header, body, doubt):
    found = audited(header, body)
    assert found.verdict == "unbeaten"
    assert found.exhaustive
    assert doubt in " ".join(found.doubts + found.randomness)


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("import functools" + MINIMAX.format(cache="cache"), BEST),
        ("import functools" + MINIMAX.format(cache="lru_cache(maxsize=50)"), BEST),
        ("LINES = [[1, 2], {'a': (3,)}]", "mine = list(LINES); mine.append(turn.side in {0, 1})"),
        ("import math, itertools\nfrom copy import deepcopy", "print(deepcopy(math.inf))"),
        ("def train(): return random.random()\nif __name__ == '__main__': train(); input()", ""),
        ("import logging\nlog = logging.getLogger(__name__)", "log.debug('thinking')"),
        ("import re\nWORD = re.compile('x', re.I)\nsys.setrecursionlimit(2000)", "WORD.match('')"),
        ("import enum\nclass Mark(enum.Enum): X = 1", "Mark(1).name"),
        ("from typing import NamedTuple\nclass P(NamedTuple): x: int | None\nA = P(1)", "A.x"),
        (
            "from dataclasses import dataclass\n@dataclass(frozen=True)\n"
            "class P: x: int = 1\nA = P()",
            "P(2) == A",
        ),
        ("import plyground", "plyground.analyse(turn.board, nodes=50)"),
        ("", "from plyground import analyse; Choice('2', {'seconds': 0})"),
        ("class Search:\n def run(self): self.nodes = 1", "Search().run()"),
    ],
)
def test_ordinary_pure_code_keeps_its_proof(header, body):
    found = audited(header, body)
    assert found.doubts + found.randomness == ()
    assert found.verdict == "unbeatable"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_proof_does_not_depend_on_how_the_file_was_saved(encoding):
    file = Path(bot("b.py", PERFECT, f"{IMPORT}\nAUTHOR = 'Zoë'"))
    file.write_text(file.read_text("utf-8"), encoding, newline="\r\n")
    assert audit_player(file, opening=FROM, isolate=False).verdict == "unbeatable"


@pytest.mark.parametrize(
    ("statements", "verdict"),
    [
        ("mine = []; mine.append(n)", "unbeatable"),
        ("mine = list(LINES); mine[0] = n", "unbeatable"),
        ("total = 0; total += n", "unbeatable"),
        ("mine = LINES; mine[0] = mine[0]", "unbeaten"),
        ("mine = LINES if n else []; mine += []", "unbeaten"),
        ("mine = list(LINES); mine[0][0] = 1", "unbeaten"),
        ("mine = list(LINES); mine[0] += []", "unbeaten"),
        ("mine = list(LINES); mine.pop().extend([])", "unbeaten"),
        ("mine = {1: LINES}; mine.get(1).extend([])", "unbeaten"),
        ("mine = []; (LINES if n else mine).extend([])", "unbeaten"),
        ("mine = []; LINES[:0] = mine", "unbeaten"),
        ("given[0] = given[0]; given = []", "unbeaten"),
    ],
)
def test_beside_a_cache_a_function_may_change_only_what_it_made(statements, verdict):
    header = f"import functools\nLINES = [[1]]\ndef f(n, given):\n {statements}\n"
    found = audited(header + MINIMAX.format(cache="cache"), f"f(1, LINES)\n{BEST}")
    assert found.verdict == verdict


@pytest.mark.parametrize(
    ("helper", "verdict"),
    [
        ("from datetime import date\ndef tired(): return date.today().year > 9000", "unbeaten"),
        (
            "import datetime\nDAY = datetime.date.today().day\ndef tired(): return DAY > 31",
            "unbeaten",
        ),
        ("calls = []\ndef tired(): calls.append(1)", "unbeaten"),
        ("LIMIT = [3]\ndef tired(): return LIMIT[0] > 3", "unbeatable"),
    ],
)
def test_a_helper_module_is_part_of_the_bot(helper, verdict):
    write("helper.py", helper)
    file = bot("b.py", f"if helper.tired(): return 'oops'\n{PERFECT}", f"{IMPORT}\nimport helper")
    assert audit_player(file, opening=FROM).verdict == verdict


def test_a_loss_that_needs_an_earlier_move_of_the_same_game_is_found():
    body = """
        global last
        before, last = last, turn.history
        if before == turn.history[:-2] == ("5", "1", "9"): return turn.board.legal_moves()[0]
        return analyse(turn.board, depth=9).moves[0]
    """
    file = bot("b.py", body, f"{IMPORT}\nlast = None")
    found = audit_player(file, opening="5 1 9").to_json()
    assert found["verdict"] == "beatable"
    assert found["side"] == 1
    assert Position.load("tictactoe", found["losing_line"]).board.outcome().winner == 0


def test_functions_and_objects_are_judged_by_what_they_reach():
    class Counting:
        moves = 0

        def __call__(self, turn):
            self.moves += 1
            return perfect(turn)

    def perfect(turn):
        return analyse(turn.board, depth=9).moves[0]

    assert audit_player(perfect, opening=FROM).verdict == "unbeatable"
    assert audit_player(Counting(), opening=FROM).verdict == "unbeaten"


@pytest.mark.parametrize(
    ("in_factory", "in_prepare", "verdict"),
    [
        ("", "pass", "unbeatable"),
        ("os.getpid()", "pass", "unbeaten"),
        ("GAMES.append(1)", "pass", "unbeaten"),
        ("", "self.start = board", "unbeaten"),
    ],
)
def test_a_registered_players_factory_is_part_of_it(in_factory, in_prepare, verdict):
    plugin = f"""
        import os
        from plyground import analyse, hookimpl
        GAMES = []

        class Mine:
            def prepare(self, board): {in_prepare}
            def __call__(self, turn): {PERFECT}

        def mine():
            {in_factory}
            return Mine()

        @hookimpl
        def register_players(register): register("mine", mine)
    """
    registry = Registry.load([write("mine.py", plugin)])
    assert audit_player("mine", opening=FROM, registry=registry).verdict == verdict


def test_a_failure_that_is_not_the_players_gives_no_verdict(monkeypatch):
    def fail(seat, turn):
        raise NoResult("the machine failed")

    monkeypatch.setattr(LocalSeat, "ask", fail)
    with pytest.raises(NoResult):
        audit_player("random", isolate=False)


def test_a_clock_that_was_imported_before_the_audit_is_seen():
    def timed(turn):
        return time() and analyse(turn.board, depth=9).moves[0]

    assert audit_player(timed, opening="5 1 9 3").randomness == ("the clock",)


def test_a_librarys_own_start_up_and_a_log_are_not_the_bots_randomness():
    header = f"{IMPORT}\nimport logging, multiprocessing"
    told = run("audit", bot("b.py", f"logging.error('hm')\n{PERFECT}", header), "--from", "5 1")
    assert "unbeatable" in told.stdout
    assert "So this is a proof." in told.stdout


@pytest.mark.slow
def test_with_no_time_a_crash_is_still_found_and_nothing_else_passes():
    hurried = ("--board", "connect4", "--seconds", 0.001)
    assert run_json("audit", bot("b.py", "1 / 0"), *hurried, code=1)["forfeit"] == "crash"
    told = run("audit", "random", "--board", "checkers", "--seconds", 1e-9, code=1).stdout
    assert ": inconclusive" in told
    assert "no time (--seconds)" in told
    assert "too big" not in told


@pytest.mark.parametrize("player", ["minimax", "tactician"])
def test_the_bundled_perfect_players_are_unbeaten(player):
    found = run_json("audit", player, *PATIENT)
    assert found["verdict"] == "unbeaten"
    assert found["exhaustive"]
    assert found["blunders"] == 0


def test_the_shortest_losing_line_and_its_mistake():
    found = run_json("audit", bot("first.py", ""), code=1)
    assert found["verdict"] == "beatable"
    assert found["side"] == 1
    assert found["wrong_ply"] == 1
    assert len(found["losing_line"]) == 5
    assert Position.load("tictactoe", found["losing_line"]).board.outcome().winner == 0
    assert found["blunders"] > 0
    assert found["missed_wins"] > 0
    assert (
        "It went wrong at move 2, playing 2. Here, 5 would have held"
        in run("audit", "first.py", code=1).stdout
    )


def test_a_fault_on_one_path_to_a_position_is_found():
    file = bot("b.py", f"if turn.history == ('9', '5', '1'): return '3'\n{PERFECT}", IMPORT)
    assert run_json("audit", file, code=1)["losing_line"][:4] == ["9", "5", "1", "3"]


def test_a_forfeit_is_a_loss_that_can_be_reproduced():
    file = bot("b.py", f"assert turn.history != ('7',)\n{PERFECT}", IMPORT)
    found = run_json("audit", file, code=1)
    assert found["losing_line"] == ["7"]
    assert found["forfeit"] == "crash"
    assert "AssertionError" in run(*shlex.split(found["fault"]["reproduce"])[1:]).stdout


def test_resigning_a_position_that_holds_is_a_loss():
    assert (
        run_json("audit", bot("b.py", "return Choice(None)", IMPORT), code=1)["losing_line"] == []
    )


def test_a_loss_by_force_is_not_held_against_the_player():
    found = run_json(
        "--plugin",
        ROOT / "plugins/examples/nim/plyground_nim.py",
        "audit",
        "nimbot",
        "--board",
        "nim:a=2,b=3,c=4",
    )
    assert found["verdict"] == "unbeatable"
    assert found["lost_by_force"] == 1


def test_a_board_with_passes_and_double_moves():
    audit = ("--plugin", STRANGERS, "audit", "--board", "bonus")
    assert run_json(*audit, bot("b.py", PERFECT, IMPORT))["verdict"] == "unbeatable"
    assert run_json(*audit, "random", code=1)["verdict"] == "beatable"


def test_a_large_board_is_sampled(monkeypatch):
    monkeypatch.setattr(walk, "WALKABLE_POSITIONS", 2000)  # so that it finds that out sooner
    found = audit_player("random", board="connect4", samples=8).to_json()
    assert found["sampled"]
    line, side = found["losing_line"], found["side"]
    assert Position.load("connect4", line).board.outcome().winner == 1 - side
    assert solve(Position.load("connect4", line[: found["wrong_ply"]]).board).value != "loss"
    strong = audit_player("minimax:depth=12,nodes=30000", board="connect4", samples=4)
    assert strong.verdict == "unbeaten"
    assert "too big to walk" in strong._repr_html_()


@pytest.mark.slow
def test_a_blunder_is_punished_where_the_solver_counts_no_plies(monkeypatch):
    """Othello's solver proves who wins, but not how soon."""
    library("numba")
    monkeypatch.setattr(walk, "WALKABLE_POSITIONS", 2000)

    def careless(turn):
        """The worst move with 10 to 13 empty squares, and the best with fewer."""
        empty = "".join(turn.board.view()["rows"]).count(".")
        if empty > 13:
            return turn.board.legal_moves()[0]
        worth = {"loss": -1, "draw": 0, "win": 1}
        values = solve(turn.board, each_move=True).moves
        pick = min if empty >= 10 else max
        return pick(values, key=lambda move: worth[values[move].value])

    found = audit_player(careless, board="othello", samples=40, seconds=600, move_time=600)
    assert found.verdict == "beatable"
    end = Position.load("othello", found.to_json()["losing_line"]).board
    assert end.outcome().winner == 1 - found.to_json()["side"]


def test_a_blunder_that_there_was_no_time_to_punish_is_still_a_loss(monkeypatch):
    monkeypatch.setattr(PerfectPlay, "winning_move", lambda self, board: None)
    monkeypatch.setattr(walk, "WALKABLE_POSITIONS", 2000)
    found = audit_player("random", board="connect4", samples=8)
    assert found.verdict == "beatable"
    assert "is lost by force after" in found.loss.headline()


def test_a_clock_reaches_the_player():
    def spendthrift(turn):
        return turn.board.legal_moves()[0] if turn.limit.clock == 30 else "oops"

    assert audit_player(spendthrift, opening=FROM, clock="30+1").to_json()["forfeit"] is None
    assert audit_player(spendthrift, opening=FROM).to_json()["forfeit"] == "illegal_move"
