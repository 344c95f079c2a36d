"""Players that depend on something else: an event loop, a service that may be down, or a key."""

import asyncio
import logging
from decimal import Decimal

import numpy
import pytest

from plyground import (
    Choice,
    NoResult,
    Registry,
    SpecError,
    Unavailable,
    audit_player,
    play_game,
    play_match,
    run_tournament,
)
from plyground.text import without_secrets
from tests.support import bot, program, run, start, write

KEY = "sk-5c4f1e0b9d"
UNAVAILABLE = "from plyground import Choice, Unavailable"


@pytest.fixture
def waits(monkeypatch):
    """The seconds that a seat would have slept."""
    seconds = []
    monkeypatch.setattr("plyground.seats.base.sleep", seconds.append)
    return seconds


def first_move(turn):
    return turn.board.legal_moves()[0]


async def async_first_move(turn):
    await asyncio.sleep(0)
    return first_move(turn)


def async_bot(body):
    return write(
        "ada.py",
        f"import asyncio\nasync def choose_move(turn):\n    {body}\n"
        "    return turn.board.legal_moves()[0]\n",
    )


def plugin(factory_body):
    source = f"""\
        import os
        from plyground import hookimpl
        def paid():
            {factory_body}
            return lambda turn: turn.board.legal_moves()[0]
        @hookimpl
        def register_players(register):
            register("paid", paid)
        """
    return write("paid.py", source)


def test_an_async_player_plays_as_a_plain_one_does():
    expected = play_game(first_move, "random", seed=1).moves
    assert play_game(async_first_move, "random", seed=1).moves == expected
    assert play_game(async_bot("await asyncio.sleep(0)"), "random", seed=1).moves == expected


def test_an_async_player_plays_where_a_loop_is_running_as_in_a_notebook():
    async def plays_games_to_think(turn):
        assert not play_game(async_first_move, "random", seed=1).forfeit
        return first_move(turn)

    async def cell():
        return play_game(plays_games_to_think, "random", seed=1)

    assert not asyncio.run(cell()).forfeit


def test_an_async_bots_error_shows_its_own_lines_alone():
    fault = play_game(async_bot("1 / 0"), "random", seed=1).fault
    assert "1 / 0" in fault.traceback
    assert "asyncio" not in fault.traceback


def test_an_async_bot_that_is_late_is_shown_where_it_waited():
    game = play_game(
        async_bot("await asyncio.sleep(600)"), "random", seed=1, move_time=0.1, grace=0.3
    )
    assert game.forfeit == "timeout"
    assert "await asyncio.sleep(600)" in game.fault.traceback


def test_an_async_bot_can_be_audited():
    assert audit_player(async_bot("pass")).verdict == "beatable"


@pytest.mark.parametrize("isolate", [False, True])
def test_an_outage_changes_nothing_in_the_game(isolate, waits):
    body = "move = turn.rng.choice(turn.board.legal_moves())\n{}\nreturn move"
    steady = bot("steady.py", body.format(""))
    outage = "if next(calls) % 4: raise Unavailable('down')"
    flaky = bot("flaky.py", body.format(outage), f"{UNAVAILABLE}\ncalls = iter(range(1, 99))")
    expected = play_game(steady, "random", seed=1)
    game = play_game(flaky, "random", seed=1, isolate=isolate)
    assert game.moves == expected.moves
    assert waits == [0.25, 0.5, 1] * len(game.moves[::2])


@pytest.mark.parametrize("isolate", [False, True])
def test_a_long_outage_gives_no_result(isolate, waits):
    path = bot("ada.py", "raise Unavailable('429', retry_after=3)", UNAVAILABLE)
    with pytest.raises(Unavailable, match=r"ada\.py is unavailable: 429"):
        play_game(path, "random", seed=1, isolate=isolate)
    assert waits == [3, 3, 3, 3, 4, 8]


def test_a_player_that_asks_for_an_hour_is_not_waited_for(waits):
    def player(turn):
        raise Unavailable("the day's quota is spent", retry_after=3600)

    with pytest.raises(Unavailable, match="quota"):
        play_game(player, "random", seed=1)
    assert not waits


@pytest.mark.slow
def test_a_submission_cannot_escape_a_loss_by_being_unavailable():
    bot("class/moves.py", "raise Unavailable('down')", UNAVAILABLE)
    bot("class/loads.py", "", f"{UNAVAILABLE}\nraise Unavailable('down')")
    bot("class/reads.py", "os.environ['NO_SUCH_KEY']")
    rows = run_tournament(["class", "random"], games=2, seed=1, workers=1, sandbox=False).rows
    assert rows[0].label == "random"
    assert rows[0].wins == 6


@pytest.mark.parametrize("isolate", [False, True])
@pytest.mark.parametrize(
    ("factory", "cause"),
    [
        ("os.environ['PAID_KEY']", "needs the environment variable PAID_KEY"),
        ("open('model.npz')", "paid cannot start: it raised FileNotFoundError"),
    ],
)
def test_a_player_that_cannot_be_built_stops_the_run(factory, cause, isolate, waits):
    registry = Registry.load([plugin(factory)])
    with pytest.raises(NoResult, match=cause):
        play_match("paid", "random", games=2, seed=1, registry=registry, isolate=isolate)
    assert not waits


@pytest.mark.parametrize("where", ["body", "header"])
def test_a_bot_whose_key_is_not_set_loses_no_game(where, waits):
    code = {"body": "", where: "os.environ['PAID_KEY']"}
    with pytest.raises(Unavailable, match="needs the environment variable PAID_KEY"):
        play_game(bot("ada.py", **code), "random", seed=1)
    assert not waits


def test_any_other_key_error_is_the_bots_own():
    assert play_game(bot("ada.py", "{}['PAID_KEY']"), "random", seed=1).forfeit == "crash"


@pytest.mark.parametrize(("error", "code"), [("RuntimeError", 0), ("Unavailable", 1)])
def test_no_secret_is_shown(error, code):
    arguments = "'/v1?key=' + os.environ['PAID_KEY'], 999"
    path = bot("ada.py", f"print(os.environ['PAID_KEY'])\nraise {error}({arguments})", UNAVAILABLE)
    flags = "--seed", 1, "--verbose", "--json"
    done = run("play", path, "random", *flags, env={"PAID_KEY": KEY}, code=code)
    assert "/v1?key=$PAID_KEY" in done.text
    assert KEY not in done.text


@pytest.mark.parametrize(
    ("name", "is_secret"),
    [
        ("OPENAI_API_KEY", True),
        ("hf_token", True),
        ("PGPASSWORD", True),
        ("AWS_SECRET_ACCESS_KEY_2", True),
        ("KEYBOARD", False),
        ("TOKENIZERS_PARALLELISM", False),
        ("PLYGROUND_TOKEN_FILE", False),
    ],
)
def test_a_secret_is_known_by_its_variables_name(name, is_secret, monkeypatch):
    monkeypatch.setenv(name, KEY)
    assert (KEY not in without_secrets(f"a {KEY} b")) == is_secret


@pytest.mark.parametrize("isolate", [False, True])
@pytest.mark.parametrize("move", ["'nowhere'", "None"])
def test_what_a_bot_said_is_kept_though_it_made_no_move(move, isolate):
    path = bot("ada.py", f"return Choice({move}, {{'tokens': 7}})", UNAVAILABLE)
    game = play_game("random", path, seed=1, isolate=isolate)
    assert game.last_info == {"tokens": 7}
    assert game.last_side == 1


def test_other_kinds_of_number_stay_numbers():
    info = {"tokens": numpy.int64(3), "cost": Decimal("0.25"), "p": numpy.float32(0.5), "z": 1j}
    game = play_game(lambda turn: Choice(first_move(turn), info), "random", seed=1)
    assert game.infos[0] == {"tokens": 3, "cost": 0.25, "p": 0.5, "z": "1j"}


@pytest.mark.parametrize("line", ["breakpoint()", "import pdb; pdb.set_trace()"])
def test_a_breakpoint_in_a_child_names_the_way_out(line):
    assert "--in-process" in play_game(bot("ada.py", line), "random", seed=1).fault.message


def test_a_bot_is_heard_while_it_thinks():
    body = "print('printed')\nlogging.getLogger('ada').info('logged')\ntime.sleep(600)"
    path = bot("ada.py", body, "import logging")
    with start("play", path, "random", "--seed", 1, "--verbose", "--move-time", 600) as process:
        assert process.stderr.readline() == "[ada.py] printed\n"
        assert process.stderr.readline() == "[ada.py] logged\n"
        process.terminate()
        process.communicate()


def test_a_registered_players_log_is_shown_only_when_asked_for():
    path = plugin(f"import logging; logging.getLogger('paid').log({logging.INFO}, 'logged')")
    match = "--plugin", path, "play", "paid", "random", "--seed", 1
    assert "logged" not in run(*match).text
    assert "logged" in run(*match, "--verbose").stderr


def test_a_late_async_player_holds_up_no_other_in_a_notebook():
    async def hangs(turn):
        await asyncio.sleep(600)

    async def cell():
        return play_match(hangs, async_first_move, games=2, seed=1, move_time=0.2, grace=0.2)

    loop = asyncio.new_event_loop()
    assert loop.run_until_complete(cell()).score.losses == 2
    loop.close()


@pytest.mark.parametrize("isolate", [False, True])
@pytest.mark.parametrize("move", ["turn.board.legal_moves()[0]", "'nowhere'"])
def test_a_key_in_an_info_is_blanked(move, isolate, monkeypatch):
    monkeypatch.setenv("PAID_KEY", KEY)
    body = f"return Choice({move}, {{'sent': ['?key=' + os.environ['PAID_KEY']], 'cost': 1}})"
    game = play_game(bot("ada.py", body, UNAVAILABLE), "random", seed=1, isolate=isolate)
    assert (game.last_info or game.infos[0]) == {"sent": ["?key=$PAID_KEY"], "cost": 1}


def test_no_part_of_a_key_is_left_where_a_message_is_cut(monkeypatch):
    monkeypatch.setenv("PAID_KEY", KEY)
    path = bot("ada.py", "raise OSError('x' * 480 + os.environ['PAID_KEY'])")
    assert KEY[:6] not in str(play_game(path, "random", seed=1).fault)


def test_a_factory_that_returns_no_player_stops_the_run():
    with pytest.raises(SpecError, match="the factory of paid returned None"):
        play_game("paid", "random", seed=1, registry=Registry.load([plugin("return")]))


def test_a_program_can_say_what_it_spent():
    body = "print('move', turn['legal'].split()[0], 'depth=3 +cost=0.5 +calls=1', flush=True)"
    match = play_match(program("ada", f"{body}; continue"), "random", seed=1)
    moves = len(match.games[0].moves[::2])
    assert match.totals["./ada"] == {"calls": moves, "cost": moves / 2}
