"""A wrapper stands between a seat and its player, in the player's own process."""

import os
from contextlib import closing
from pathlib import Path

import pytest

from plyground import Game, Registry
from plyground.core.replies import accept
from plyground.core.settings import MatchSettings
from plyground.seats.base import SeatOptions
from plyground.seats.resolving import resolve
from tests.support import bot, program, write

WRAPPER = """
    import os

    def spy(factory, findings):
        findings.add(f"loaded before the wrapper: {os.path.exists('loaded')}")

        def make():
            player = factory()

            def spying(turn):
                findings.add(f"{factory.code.__name__} in process {os.getpid()}")
                return player(turn)

            return spying

        return make
"""


@pytest.fixture
def findings_of(monkeypatch, tmp_path):
    write("lib/seat_spy.py", WRAPPER)
    monkeypatch.syspath_prepend(tmp_path / "lib")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "lib"))

    def play_one_move(player, **settings):
        registry = Registry.load()
        game = Game("tictactoe", seed=1)
        board = game.position.board
        source = resolve(player, registry)
        options = SeatOptions(wrapper="seat_spy:spy")
        with closing(
            source.open("tictactoe", registry, MatchSettings(**settings), options)
        ) as seat:
            seat.start(game.position)
            move, _ = accept(seat.ask(game.turn()), board.legal_moves(), board)
        assert move == "1"
        return seat.findings

    return play_one_move


@pytest.mark.parametrize("isolate", [False, True])
def test_it_is_applied_before_the_bots_file_runs_and_its_findings_come_back(findings_of, isolate):
    file = bot("ada.py", "", "open('loaded', 'w').write(str(os.getpid()))")
    findings = findings_of(file, isolate=isolate)
    bots_process = int(Path("loaded").read_text())
    assert (bots_process != os.getpid()) == isolate
    assert findings == {
        "loaded before the wrapper: False",
        f"choose_move in process {bots_process}",
    }


def test_a_program_cannot_be_wrapped(findings_of):
    assert findings_of(program("ada")) is None
