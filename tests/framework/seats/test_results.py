"""What a player hears of a finished game, and how its life ends."""

import json
import signal
from pathlib import Path

import pytest

from plyground import Choice, Game, audit_player, load_bot, play_game, play_match
from plyground.registry.registry import Registry
from plyground.seats.reuse import MOST_IDLE, ReusedPlayers
from tests.support import bot, program, run, run_json, sandbox, start, wait_until, write

KEEPS_RESULTS = """
import json
def on_game_end(record, side):
    with open("results.jsonl", "a") as results:
        print(json.dumps([record.to_json(times=True), record.players, side]), file=results)
"""
SAVES = "import atexit\natexit.register(lambda: open('saved', 'w').close())"


def results():
    return [json.loads(line) for line in Path("results.jsonl").read_text().splitlines()]


class Listening:
    def __init__(self):
        self.heard = []

    def __call__(self, turn):
        return Choice(turn.board.legal_moves()[0], {"mine": turn.game_id})

    def on_game_end(self, record, side):
        self.heard.append((record, side))


def test_a_game_has_one_id_and_no_seed_repeats_it():
    player = Listening()
    games = [play_game(player, "random", seed=1) for _ in range(2)]
    assert games[0] == games[1]
    assert games[0].game_id != games[1].game_id
    assert {info["mine"] for info in games[0].infos[::2]} == {games[0].game_id}
    assert Game.from_record(games[0]).id == games[0].game_id


def test_a_player_hears_nothing_private_of_its_opponent():
    def opponent(turn):
        if len(turn.history) > 1:
            raise RuntimeError("my source")
        return Choice("9", {"plan": "secret"})

    player = Listening()
    game = play_game(player, opponent, seed=1)
    [(record, side)] = player.heard
    assert side == 0
    assert record.winner == 0
    assert record.forfeit == "crash"
    assert record.fault is None
    assert record.infos[1] is None
    assert record.infos[0] == game.infos[0]
    assert record.final_board == game.final_board


@pytest.mark.slow
def test_a_submission_does_not_hear_who_its_opponent_was():
    header = "heard = []\ndef on_game_end(record, side): heard.append(record.name(1 - side))"
    bot("class/ada.py", "assert set(heard) <= {'opponent'}\nassert not heard, 'it heard'", header)
    flags = "--games", 2, "--workers", 1, "--seed", 1, sandbox()
    rows = run_json("tournament", "class", "random", *flags)["standings"]
    [ada] = [row for row in rows if row["label"] == "ada"]
    assert "it heard" in json.dumps(ada["first_forfeit"])


@pytest.mark.parametrize(
    ("body", "code"),
    [("return 'nowhere'", "illegal_move"), ("1 / 0", "crash"), ("time.sleep(60)", "timeout")],
)
def test_a_bot_hears_of_its_own_forfeit_and_still_saves(body, code):
    path = bot("ada.py", body, f"{KEEPS_RESULTS}\n{SAVES}")
    play_game(path, "random", seed=1, move_time=0.1, grace=0.3)
    [(record, _, side)] = results()
    assert record["forfeit"] == code
    assert record["fault"]["message"]
    assert record["winner"] == 1 - side
    assert Path("saved").exists()


@pytest.mark.parametrize("isolate", [False, True])
def test_a_failure_to_hear_costs_no_game_and_is_reported_once(isolate, caplog):
    path = bot("ada.py", "", "def on_game_end(result): pass")
    match = play_match(path, "random", games=3, seed=1, isolate=isolate)
    assert not any(game.forfeit for game in match.games)
    [warning] = caplog.messages
    assert "after a game, ada.py raised TypeError: on_game_end() takes 1" in warning


@pytest.mark.slow
def test_a_bot_that_hangs_on_a_result_costs_that_time_once(caplog):
    header = (
        "def on_game_end(record, side):\n"
        "    print('told', file=open('told', 'a'), flush=True)\n"
        "    time.sleep(600)"
    )
    match = play_match(bot("ada.py", "", header), "random", games=3, seed=1, startup_time=3)
    assert not any(game.forfeit for game in match.games)
    assert Path("told").read_text() == "told\n"
    assert "gave no answer in 3 s" in caplog.text


def test_hearing_a_result_is_off_the_clock():
    path = bot("ada.py", "", "def on_game_end(record, side): time.sleep(0.4)")
    match = play_match(path, "random", games=2, seed=1, move_time=0.2, grace=0)
    assert not any(game.forfeit for game in match.games)


def test_a_bot_files_own_names_are_left_alone():
    header = "def close(*a): os._exit(1)\nprepare = game_over = close\non_game_end = 'text'"
    path = bot("ada.py", "assert os.getpid() == PID", f"{header}\nPID = os.getpid()")
    played = run("play", path, "random", "--games", 2, "--seed", 1)
    assert "forfeit" not in played.text
    assert not played.stderr


@pytest.mark.parametrize("then", ["", "import gc; gc.freeze()"], ids=["plain", "as an engine does"])
def test_a_file_that_a_bot_left_open_is_flushed(then):
    path = bot("ada.py", "LOG.write('move ')", f"LOG = open('log', 'w')\n{then}")
    game = play_game(path, "random", seed=1)
    assert Path("log").read_text() == "move " * len(game.moves[::2])


def test_a_bots_threads_and_processes_do_not_hold_up_its_end():
    header = f"""{SAVES}
import multiprocessing, threading
threading.Thread(target=time.sleep, args=[600]).start()
multiprocessing.get_context("fork").Process(target=time.sleep, args=[600]).start()"""
    run("play", bot("ada.py", "", header), "random", "--seed", 1, "--startup-time", 3000)
    assert Path("saved").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("place", ["--isolate", "--in-process"])
def test_a_bot_saves_when_the_match_is_stopped_in_mid_move(place, number):
    path = bot("ada.py", "open('thinking', 'w').close(); time.sleep(600)", KEEPS_RESULTS + SAVES)
    with start("play", path, "random", "--seed", 1, "--move-time", 600, place) as process:
        wait_until(Path("thinking").exists)
        process.send_signal(number)
        process.communicate()
    assert Path("saved").exists()
    assert not Path("results.jsonl").exists()


def test_a_loaded_bot_hears_results_too():
    play_game(load_bot(bot("ada.py", "", KEEPS_RESULTS)), "random", seed=1)
    assert len(results()) == 1


def test_a_program_hears_the_end_and_may_ask_to_be_waited_for():
    source = """\
        import sys, time
        for line in sys.stdin:
            word, *rest = line.split()
            if word == "plyground":
                print("ready end", flush=True)
            elif word == "id":
                game_id = rest[0]
            elif word == "legal":
                print("move", rest[0], flush=True)
            elif word == "end":
                time.sleep(0.4)
                with open("ends", "a") as ends:
                    print(game_id, *rest, file=ends)
                print("ready", flush=True)
        """
    spec = f"program:run=python3 {write('ada.py', source)}"
    match = play_match(spec, "minimax", games=2, seed=1, move_time=0.3, grace=0)
    expected = [
        f"{game.game_id} loss made_a_line {game.game_id} {side} {' '.join(game.moves)}"
        for side, game in enumerate(match.games)
    ]
    assert Path("ends").read_text().splitlines() == expected


def test_a_program_that_knows_nothing_of_the_end_plays_on(caplog):
    match = play_match(program("ada"), "random", games=3, seed=1)
    assert not any(game.forfeit for game in match.games)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("body", "header", "doubt"),
    [
        ("", "def on_game_end(record, side): pass", "the results of earlier games"),
        ("turn.game_id", "", "the game's id"),
    ],
)
def test_a_bot_that_could_change_between_games_is_never_proven(body, header, doubt):
    source = f"from plyground import solve\n{header}\ndef choose_move(turn):\n    {body}\n"
    source += "    moves = solve(turn.board, each_move=True).moves\n"
    source += "    return min(moves, key=lambda m: ['win', 'draw', 'loss'].index(moves[m].value))"
    result = audit_player(write("ada.py", source), opening="5 1 9")
    assert result.verdict == "unbeaten"
    assert result.doubts == (doubt,)


def test_each_set_of_options_of_a_reused_player_is_built_once():
    plugin = """\
        from plyground import hookimpl
        BUILT = []
        def nth(n: int = 0):
            BUILT.append(n)
            return lambda turn: turn.board.legal_moves()[n]
        @hookimpl
        def register_players(register):
            register("nth", nth, reuse=True)
        """
    registry = Registry.load([write("nth.py", plugin)])
    for one in ("nth", "nth:n=0"):
        play_match(one, "nth:n=-1", games=2, seed=1, registry=registry)
    assert registry.players["nth"].target.__globals__["BUILT"] == [0, -1]


def test_only_so_many_idle_reused_players_are_kept():
    closed = []

    class Model:
        def __init__(self, number):
            self.close = lambda: closed.append(number)

    players = ReusedPlayers()
    players.take("busy", lambda: Model("busy"))
    for number in range(MOST_IDLE + 2):
        players.take(number, lambda: Model(number))  # noqa: B023
        players.give_back(number)
    assert closed == [0, 1]
    players.close()
    assert len(closed) == MOST_IDLE + 3
