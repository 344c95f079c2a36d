"""What `check` warns of: a diagram that disagrees with the moves, and a slow board."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import dedent

import pytest

from plyground import Board, Registry, load_board
from plyground.checks.contract import boards
from plyground.checks.contract.diagrams import DiagramWatcher
from plyground.checks.contract.speed import Slowness
from plyground.testing import check_board
from tests.framework.drawing.test_moves import Strip
from tests.support import ROOT, STRANGERS, library, run, run_json, write

EXAMPLES = [ROOT / f"plugins/examples/{name}.py" for name in ("kalah", "morris", "ultimate")]
SAMPLES = sorted((ROOT / "tests/samples/plugins").glob("*.py"))
CHECKERS = "checkers:fen=B:W18 22:B9 10"
MNK = "mnk:width=4,height=4,k=3"


def checked(board, games=3):
    return boards.check(board, games, 0, Registry.load())


def redrawn(spec, change):
    """A board whose diagram has the fields that `change(diagram)` gives."""

    @dataclass(frozen=True)
    class Redrawn(Board):
        inner: Board

        def to_move(self):
            return self.inner.to_move()

        def legal_moves(self):
            return self.inner.legal_moves()

        def play(self, move):
            return Redrawn(self.inner.play(move))

        def outcome(self):
            return self.inner.outcome()

        def diagram(self):
            diagram = self.inner.diagram()
            return replace(diagram, **change(diagram))

    return Redrawn(load_board(spec, registry=Registry.load(EXAMPLES)))


def targets(shift):
    return lambda old: {"targets": {move: shift(*cell) for move, cell in old.targets.items()}}


def paths(shift):
    return lambda old: {"paths": {move: shift(path) for move, path in old.paths.items()}}


def clicks(shift):
    return lambda old: {"clicks": {move: [shift(*cell)] for move, cell in old.targets.items()}}


def without_some_paths(old):
    """Each move sows several pits, so its cells cannot be worked out."""
    return {
        "paths": {move: path for move, path in old.paths.items() if move != "3"},
        "row_labels": (),
    }


def transposed(old):
    rows = ["".join(column) for column in zip(*old.rows, strict=True)]
    return {"rows": rows, "targets": {}, "paths": {}, "shaded": (), "glyphs": {}, "owners": {}}


DISAGREEMENTS = {
    "transposed": (CHECKERS, transposed, "labels.*swapped"),
    "labels swapped": (
        MNK,
        lambda old: {"row_labels": "abcd", "column_labels": "4321"},
        "labels.*swapped",
    ),
    "path swapped": (CHECKERS, paths(lambda path: [cell[::-1] for cell in path]), "swapped"),
    "swapped": (MNK, targets(lambda row, column: (column, row)), "rows and columns swapped"),
    "upside down": (
        "connect4:width=4,height=4",
        targets(lambda row, column: (3 - row, column)),
        "upside down",
    ),
    "mirrored": (MNK, targets(lambda row, column: (row, 3 - column)), "right to left"),
    "from 1": (MNK, targets(lambda row, column: (row + 1, column + 1)), r"\(row, column\)"),
    "off by one": (MNK, targets(lambda row, column: (row, (column + 1) % 4)), "it changes"),
    "off the board": (MNK, targets(lambda row, column: (row, column + 9)), "has no cell"),
    "one cell": (
        "tictactoe",
        targets(lambda *cell: (0, 1) if cell == (0, 0) else cell),
        r"1 is at \(0, 1\)",
    ),
    "unused cell": (CHECKERS, targets(lambda row, column: (row, column ^ 1)), "it changes"),
    "labels": (MNK, lambda old: {"targets": {}, "row_labels": "1234"}, "labels.*upside down"),
    "clicks": (MNK, clicks(lambda row, column: (column, row)), "clicks.*swapped"),
    "illegal target": (MNK, lambda old: {"targets": {"a1": (3, 0)}}, "'a1', which is not a legal"),
    "illegal clicks": (MNK, lambda old: {"clicks": {"z9": [(3, 0)]}}, "'z9', which is not a legal"),
    "backwards": (CHECKERS, paths(lambda path: path[::-1]), "the mover has no piece"),
    "wrong end": (CHECKERS, paths(lambda path: [path[0], (0, 0)]), "paths, but playing"),
    "wrong row of pits": (
        "kalah",
        paths(lambda path: [(2 - row, column) for row, column in path]),
        "the mover has no piece|paths, but playing",
    ),
    "unclickable": ("kalah", without_some_paths, "can be clicked, but not 3"),
    "one side hidden": (
        MNK,
        lambda old: {"rows": [row.replace("O", ".") for row in old.rows], "winning_cells": ()},
        "look the same",
    ),
    "never changes": (MNK, lambda old: {"rows": ["...."] * 4, "winning_cells": ()}, "never"),
    "stale": (MNK, lambda old: {"winning_cells": [(0, 0)]}, "winning_cells.*empty"),
    "malformed": (MNK, lambda old: {"ground": "grean"}, "did you mean 'green'"),
}


@pytest.mark.parametrize("name", DISAGREEMENTS)
def test_a_diagram_that_disagrees_gets_a_warning_and_passes(name):
    spec, change, told = DISAGREEMENTS[name]
    with pytest.warns(UserWarning, match=f"^diagram: .*({told})"):
        check_board(redrawn(spec, change), games=10 if name == "one cell" else 2)


def raises_late(old):
    return {"caption": str(1 // (2 - "".join(old.rows).count("X")))}


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (raises_late, "ZeroDivisionError"),
        (lambda old: {"rows": [1, 2]}, "rows"),
        (lambda old: {"sides": "XO"}, "two names"),
        (lambda old: {"owners": {(0, 0): 2}}, "0 or 1"),
        (lambda old: {"owners": {(0, 0): None}}, "0 or 1"),
        (lambda old: {"shaded": [(9, 9)]}, "no cell"),
        (lambda old: {"paths": {"z9": [(0, 0)]}}, "not a legal move"),
        (lambda old: {"paths": {move: [(9, 9)] for move in old.targets}}, "no cell"),
    ],
)
def test_a_broken_diagram_still_fails(change, told):
    found = checked(redrawn(MNK, change))
    assert told in found.problems["drawing"]
    assert not found.warnings


def test_a_chain_whose_hops_are_not_on_the_diagram_gets_a_warning():
    board = Strip("XO.O.", {"1x3": "..XO.", "1x3x5": "....X"})
    watcher = DiagramWatcher()
    watcher.visit(board, ["1x3x5"], "here")
    assert "clicking along 1x3x5 would play 1x3" in watcher.warning()


def test_a_position_with_no_diagram_is_named():
    board = redrawn("tictactoe", lambda old: {})
    type(board).diagram = lambda self: None if self.outcome() else self.inner.diagram()
    assert "must draw every position" in checked(board).warnings["diagram"]


@pytest.mark.parametrize(
    "change",
    [
        lambda old: {"targets": {}},
        lambda old: {"clicks": {move: [(0, cell[1])] for move, cell in old.targets.items()}},
        lambda old: {"paths": {move: [(0, cell[1]), cell] for move, cell in old.targets.items()}},
    ],
)
def test_a_dropped_disc_may_be_shown_in_several_ways(change):
    assert checked(redrawn("connect4:width=4,height=4", change)).warnings == {}


CASTLES = "chess:fen=r3k2r/1P4P1/8/3pP3/8/8/1p4p1/R3K2R w KQkq d6 90 60"


@pytest.mark.parametrize(
    ("spec", "plugins", "games"),
    [
        ("tictactoe", [], 3),
        ("connect4", [], 1),
        ("hex:size=3,swap=true", [], 5),
        ("othello:fen=------OX-O------------------XO------OX" + "-" * 26 + " O", [], 1),
        ("checkers:fen=B:W10 11 18 19:BK7", [], 3),
        pytest.param(CASTLES, [], 1, marks=pytest.mark.slow),
        ("kalah:seeds=1", EXAMPLES, 5),
        pytest.param("kalah:seeds=12", EXAMPLES, 1, marks=pytest.mark.slow),
        ("morris:men=3", EXAMPLES, 1),
        pytest.param("ultimate", EXAMPLES, 1, marks=pytest.mark.slow),
        ("hex:size=4", SAMPLES, 2),
        pytest.param("morris:men=4", SAMPLES, 1, marks=pytest.mark.slow),
        pytest.param("ultimate", SAMPLES, 1, marks=pytest.mark.slow),
        ("openspiel:game=go,board_size=3", [], 3),
        ("openspiel:game=hex,board_size=3,swap=true", [], 3),
        ("openspiel:game=breakthrough,rows=5,columns=3", [], 2),
    ],
)
def test_a_sound_board_gets_no_warning(spec, plugins, games):
    if spec.startswith(("chess", "openspiel")):
        library("chess" if spec == CASTLES else "pyspiel")
    found = checked(load_board(spec, registry=Registry.load(plugins)), games)
    assert found.passed
    assert found.warnings == {}


def work():
    """About ten times what a position may cost."""
    sorted((f"{number % 7}{number}", number) for number in range(10_000))


@pytest.mark.parametrize(
    ("method", "delay", "advice"),
    [("evaluate", work, "look ahead"), ("is_quiet", lambda: time.sleep(0.02), "one quick test")],
)
def test_the_slow_method_is_named_whether_it_works_or_waits(monkeypatch, method, delay, advice):
    def slow(self):
        delay()
        return 0

    monkeypatch.setattr("plyground.checks.contract.speed._POSITIONS", 10)
    board = redrawn("tictactoe", lambda old: {})
    setattr(type(board), method, slow)
    with pytest.warns(UserWarning, match=rf"^speed: {method}\(\) takes [0-9.]+ ms.*weak.*{advice}"):
        check_board(board, games=1)


@pytest.mark.parametrize(("games", "played"), [(None, 2), (5, 5)])
def test_a_slow_board_is_told_first_and_gets_fewer_games(monkeypatch, caplog, games, played):
    told_by_then = []

    def check_a_game(*arguments):
        told_by_then.append(caplog.text)
        return []

    monkeypatch.setattr(boards, "slowness", lambda *_: Slowness("play() is slow.", "Mend it.", 10))
    monkeypatch.setattr(boards, "_check_a_game", check_a_game)
    with caplog.at_level("INFO", "plyground"):
        found = checked(load_board("tictactoe"), games)
    assert len(told_by_then) == played
    assert f"play() is slow. Checking {played} games" in told_by_then[0]
    assert found.warnings == {"speed": "play() is slow. Mend it."}


@pytest.mark.parametrize("target", [EXAMPLES[0], "kalah"])
def test_a_plugin_that_is_not_loaded_is_pointed_to_the_flag(target):
    assert "--plugin" in run("check", target, code=2).stderr


@pytest.mark.slow
def test_the_command_shows_warnings_and_succeeds():
    plugin = """
        from plyground import Diagram, hookimpl

        class Still(Bonus):
            def diagram(self):
                return Diagram(rows=["..."])

        @hookimpl
        def register_boards(register):
            register("still", lambda: Still())
    """
    check = (
        "--plugin",
        write("p.py", Path(STRANGERS).read_text() + dedent(plugin)),
        "check",
        "--games",
        2,
    )
    assert "WARN  diagram\n      the diagram never changes" in run(*check, "still").stdout
    found = run_json(*check, "still")
    assert found["passed"]
    assert list(found["warnings"]) == ["diagram"]
