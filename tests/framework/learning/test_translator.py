import random
import sys

import numpy as np
import pytest

from plyground import BoardError, IllegalMoveError, Position, Registry, SpecError, load_board
from plyground.learning import Translator
from tests.support import ROOT, STRANGERS, library, run, write

MORRIS = ROOT / "plugins/examples/morris.py"
VAULT = '''
    from dataclasses import dataclass, replace
    from plyground import Board, Outcome, hookimpl

    @dataclass(frozen=True)
    class Vault(Board):
        """Any digit but 7 ends the game. Random play never gets to the doors, after eight 7s."""

        doors: int = 5
        dialled: str = ""

        def to_move(self):
            return len(self.dialled) % 2

        def legal_moves(self):
            if self.outcome():
                return []
            if len(self.dialled) == 8:
                return ["9", "0", *(f"door{number}" for number in range(self.doors))]
            return list("0123456789")

        def play(self, move):
            return replace(self, dialled=self.dialled + move)

        def outcome(self):
            return Outcome(None) if self.dialled.strip("7") else None

    @hookimpl
    def register_boards(register):
        register("vault", Vault)
'''
DIGEST = """
    import hashlib, random, sys
    from plyground import Registry
    from plyground.learning import Translator

    registry, digest, rng = Registry.load(sys.argv[1:]), hashlib.sha256(), random.Random(1)
    for spec in ("morris", "checkers", "bonus"):
        translator = Translator(spec, registry)
        for _ in range(5):
            board = translator.start.board
            while legal := board.legal_moves():
                digest.update(translator.observation(board))
                digest.update(repr(translator.actions(board)).encode())
                board = board.play(rng.choice(legal))
    print(digest.hexdigest())
"""


def moves_by_mask(translator, board):
    return [translator.move(board, a) for a in np.flatnonzero(translator.action_mask(board))]


@pytest.mark.parametrize(("spec", "moves"), [("connect4", "1234567"), ("tictactoe", "123456789")])
def test_a_game_whose_moves_are_all_known_has_no_spare_actions(spec, moves):
    translator = Translator(spec)
    assert translator.action_count == len(moves)
    assert moves_by_mask(translator, load_board(spec)) == list(moves)


def test_an_illegal_action_is_no_move():
    with pytest.raises(IllegalMoveError, match="action 4 is not legal"):
        Translator("tictactoe").move(Position.load("tictactoe", "5").board, np.array(4))


def test_moves_that_nothing_foretold_borrow_actions():
    registry = Registry.load([write("vault.py", VAULT)])
    translator = Translator("vault:doors=8", registry)
    board = Position.load("vault:doors=8", ["7"] * 8, registry=registry).board
    assert translator.action_count == 10
    assert sorted(moves_by_mask(translator, board)) == sorted(board.legal_moves())
    assert [translator.move(board, action) for action in (0, 9)] == ["0", "9"]

    board = Position.load("vault:doors=9", ["7"] * 8, registry=registry).board
    with pytest.raises(BoardError, match=r"11 legal moves.*`encoding`"):
        Translator("vault:doors=9", registry).action_mask(board)


@pytest.mark.slow
def test_moves_that_the_sample_missed_get_spare_actions():
    translator = Translator("morris", Registry.load([MORRIS]))
    rng = random.Random(1)
    moves_of = {}
    for _ in range(30):
        board = translator.start.board
        while legal := board.legal_moves():
            actions = translator.actions(board)
            assert sorted(actions.values()) == sorted(legal)
            for action, move in actions.items():
                moves_of.setdefault(action, set()).add(move)
            board = board.play(rng.choice(legal))
    shared = [action for action, moves in moves_of.items() if len(moves) > 1]
    assert min(shared) > 0.95 * translator.action_count
    assert max(moves_of) < translator.action_count


def test_the_mover_tells_apart_boards_whose_tensors_are_equal():
    library("pyspiel")
    spec = "openspiel:game=hex,board_size=5,swap=true"
    translator = Translator(spec)
    one, two = (
        translator.observation(Position.load(spec, moves).board)
        for moves in ("d5 c3", "c3 swap d5")
    )
    assert one[:-2].tolist() == two[:-2].tolist()
    assert (one[-2:].tolist(), two[-2:].tolist()) == ([1, 0], [0, 1])


def test_a_board_that_is_too_large_is_refused_with_the_limit():
    with pytest.raises(SpecError, match="the limit is"):
        Translator("mnk:width=26,height=26")


@pytest.mark.slow
def test_the_numbers_are_the_same_under_every_hash_seed():
    script = write("digest.py", DIGEST)
    one, two = (
        run(script, MORRIS, STRANGERS, command=[sys.executable], env={"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert one.stdout == two.stdout != ""


UNORDERED = """
from dataclasses import dataclass
from plyground import Board, Outcome, hookimpl

@dataclass(frozen=True)
class Letters(Board):
    free: frozenset = frozenset("abcde")

    def to_move(self):
        return len(self.free) % 2

    def legal_moves(self):
        return [] if self.outcome() else list(self.free)

    def play(self, move):
        return Letters(self.free - {move})

    def outcome(self):
        return None if "a" in self.free else Outcome(self.to_move(), "took_a")

@hookimpl
def register_boards(register):
    register("letters", lambda: Letters())
"""


@pytest.mark.slow
def test_a_board_that_lists_a_set_has_the_same_numbers_in_every_process(monkeypatch):
    script = """if True:
        from plyground import Registry
        from plyground.learning import Translator
        translator = Translator("letters", Registry.load(["letters.py"]))
        board = translator.start.board.play("c")
        print(sorted(translator.actions(board).items()), translator.observation(board))
    """
    write("letters.py", UNORDERED)
    printed = set()
    for seed in "123":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        printed.add(run("-c", script, command=[sys.executable]).stdout)
    [only] = printed
    assert only.startswith("[(0, 'a'), (1, 'b'), (3, 'd'), (4, 'e')]")
