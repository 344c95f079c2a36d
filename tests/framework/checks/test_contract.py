import errno
import itertools
import os
import random
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

import pytest

from plyground import Choice, Outcome, Registry
from plyground.checks.contract.targets import check_target
from plyground.core.settings import MatchSettings
from plyground.errors import NoResult
from plyground.testing import check_board, check_player
from tests.samples.strangers import Bonus, Maze, Strip
from tests.support import PLYGROUND, STRANGERS, bot, run, run_json, sandbox, write


def flawed(**methods):
    return type("Flawed", (Bonus,), methods)()


def play_in_place(self, move):
    vars(self).update(vars(Bonus.play(self, move)))
    return self


@dataclass(frozen=True)
class Listy(Bonus):
    notes: list = field(default_factory=list, compare=False)


DICE = random.Random(1)
FLAWS = [
    (
        "legal moves",
        flawed(
            legal_moves=lambda self: [1, 2] if self.stones > 0 else [],
            outcome=lambda self: None if self.stones > 0 else Outcome(0),
        ),
    ),
    ("legal moves", flawed(legal_moves=lambda self: Bonus.legal_moves(self) * 2)),
    ("legal moves", flawed(legal_moves=lambda self: 1 / 0)),
    ("moves empty exactly at the end", flawed(outcome=lambda self: None)),
    ("moves empty exactly at the end", flawed(outcome=lambda self: Outcome(0))),
    ("immutability", flawed(play=play_in_place)),
    ("immutability", Listy()),
    ("value equality", flawed(__eq__=object.__eq__, __hash__=object.__hash__)),
    ("value equality", flawed(__hash__=None)),
    (
        "replay from the move list",
        flawed(play=lambda self, move: type(self)(max(0, self.stones - DICE.randint(1, 3)))),
    ),
    ("sound keys", flawed(key=lambda self: self.stones)),
    ("JSON-ready view", flawed(view=lambda self: {"stones": {self.stones}})),
    ("parse_move", flawed(parse_move=lambda self, text: text)),
    ("evaluate and hints", flawed(evaluate=lambda self: self.stones)),
    ("evaluate and hints", flawed(promising_moves=lambda self: ["9"])),
    ("drawing", flawed(__str__=lambda self: "●" * self.stones)),
]


@pytest.mark.parametrize(("check", "board"), FLAWS, ids=[check for check, _ in FLAWS])
def test_each_board_check_catches_its_flaw(check, board):
    with pytest.raises(AssertionError, match=f"(?m)^{check}: "):
        check_board(board)


@pytest.mark.parametrize("board", [Bonus(), Maze(), Strip()])
def test_sound_boards_pass(board):
    check_board(board)


COUNTER = itertools.count()


@pytest.mark.parametrize(
    ("check", "player"),
    [
        ("legal replies", lambda turn: "1"),
        ("legal replies", lambda turn: 1 / 0),
        ("repeatability", lambda turn: DICE.choice(turn.board.legal_moves())),
        ("repeatability", lambda turn: turn.board.legal_moves()[-(next(COUNTER) < 9)]),
    ],
)
def test_each_player_check_catches_its_flaw(check, player):
    with pytest.raises(AssertionError, match=f"(?m)^{check}: "):
        check_player(player)


def test_a_move_that_needs_the_grace_is_a_problem():
    def late(turn):
        if not turn.history:
            time.sleep(0.5)
        return turn.board.legal_moves()[0]

    with pytest.raises(AssertionError, match=r"time: a move took .* of the 0\.1 allowed"):
        check_player(late, games=1, move_time=0.1, grace=60)


def test_what_shows_only_from_one_process_to_the_next():
    plugin = """
        import random
        from plyground import hookimpl

        class Unordered(Strip):
            def legal_moves(self):
                return list(set(super().legal_moves()))

        @hookimpl
        def register_boards(register):
            register("unordered", lambda: Unordered())

        @hookimpl
        def register_players(register):
            register("unseeded", lambda: lambda turn: random.choice(turn.board.legal_moves()))
    """
    check = ("--plugin", write("p.py", Path(STRANGERS).read_text() + dedent(plugin)), "check")
    assert "another order" in run(*check, "unordered", env={"PYTHONHASHSEED": "1"}, code=1).stdout
    assert "FAIL  repeatability" in run(*check, "unseeded", code=1).stdout


@pytest.mark.slow
def test_the_command():
    assert (
        "keeps the contract"
        in run("check", bot("dice.py", "return random.choice(turn.board.legal_moves())")).stdout
    )
    assert run_json("--plugin", STRANGERS, "check", "bonus")["passed"]
    looping = run_json("check", bot("loop.py", "time.sleep(60)"), "--move-time", 0.1, code=1)
    assert "timeout" in looping["problems"]["time"]
    assert "did you mean 'gomoku'" in run("check", "gomoko", code=2).stderr
    assert "line 1" in run("check", write("bad.py", "def ("), code=2).stderr


@pytest.mark.parametrize("says_so", [True, False])
def test_a_move_that_the_clock_cut_short_is_not_held_against_repeatability(says_so):
    games_begun = []

    def hurried(turn):
        if not turn.history:
            games_begun.append(turn.seed)
        return Choice(turn.board.legal_moves()[-len(games_begun) % 2], {"out_of_time": says_so})

    if says_so:
        check_player(hurried, board="mnk:width=4,height=4,k=3", games=1)
    else:
        with pytest.raises(AssertionError, match="repeatability: "):
            check_player(hurried, board="mnk:width=4,height=4,k=3", games=1)
    assert len(games_begun) == 2


def test_checks_that_did_not_run_are_not_passed():
    crashes = bot("b.py", "assert len(turn.history) < 3")
    found = run_json("check", crashes, code=1)
    assert found["not_run"] == ["time", "repeatability"]
    assert found["problems"]["time"] is None
    assert "ok" not in run("check", crashes, code=1).stdout.split()
    with pytest.raises(AssertionError, match="not run: legal replies, time"):
        check_player(lambda turn: 1 / 0, games=0)
    with pytest.raises(AssertionError, match=r"not run: .*drawing"):
        check_board(flawed(outcome=lambda self: 1 / 0))
    with pytest.warns(UserWarning, match="cannot be checked"):
        check_player("human")
    assert len(run_json("check", "human")["not_run"]) == 3


def test_a_bot_that_reads_the_clock_is_told_of_out_of_time():
    body = "return turn.board.legal_moves()[time.time_ns() // 1000 % 97 % -2]"
    told = run("check", bot("b.py", f"turn.rng.random()\n{body}"), code=1).stdout
    assert "out_of_time" in told
    assert "turn.rng" not in told


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "clue"),
    [
        ("import course", "gets no PYTHONPATH"),
        ("TABLE = b'x' * (1100 << 20)", "1,024 MB"),
        ("os.environ['COURSE_KEY']", "COURSE_KEY"),
        ("open('w.json')", None),
    ],
)
def test_check_agrees_with_grade(header, clue):
    file = bot("ada/b.py", "", header)
    write("lib/course.py", "")
    write("ada/w.json", "")
    rubric = (
        'board = "tictactoe"\ngames = 2\n[[level]]\nopponent = "random"\nscore = 0.5\npoints = 1'
    )
    env = {"PYTHONPATH": "lib", "COURSE_KEY": "1"}
    sandbox()
    [marks] = run_json("grade", file, "--rubric", write("r.toml", rubric), env=env)["students"]
    checked = subprocess.run(
        [*PLYGROUND, "check", file], env=os.environ | env, capture_output=True, text=True
    )
    assert bool(marks["forfeits"]) == bool(clue)
    assert bool(checked.returncode) == bool(clue)
    assert (clue or "keeps the contract") in " ".join((checked.stdout + checked.stderr).split())


def test_both_passes_run_in_a_copy():
    check_player(bot("b.py", "open('litter', 'w')"), games=1)
    assert not Path("litter").exists()


def test_a_failure_of_the_machine_is_no_students_failure(monkeypatch):
    def broken(*_):
        raise OSError(errno.EIO, "Input/output error")

    bot("class/ada.py", "")
    bot("class/bo.py", "")
    monkeypatch.setattr("plyground.bots.placement.write_folder", broken)
    with pytest.raises(NoResult, match="Input/output"):
        check_target("class", None, 1, 0, Registry.load(), MatchSettings(sandbox=False))


ENCODED = """
    from plyground import Encoding, hookimpl, load_board

    class Squares(Encoding):
        move_count = 9

        def observe(self, board):
            return [mark == "X" for mark in "".join(board.view()["rows"])]

        def move_numbers(self, board, moves):
            return [int(move) - FIRST for move in moves]

    @hookimpl
    def register_boards(register):
        register("oxo", lambda: load_board("tictactoe"), encoding=lambda start: Squares())
    """


@pytest.mark.parametrize(("first", "problem"), [(1, ""), (0, "`move_numbers` gave 9")])
def test_an_authors_encoding_is_checked(first, problem):
    registry = Registry.load([write("oxo.py", ENCODED.replace("FIRST", str(first)))])
    checked = check_target("oxo", None, 1, 0, registry, MatchSettings())
    assert checked.passed == (not problem)
    assert problem in (checked.problems["encoding"] or "")
