"""The conversations here follow the protocol's own description."""

import sys
from pathlib import Path

import pytest

from plyground import (
    Board,
    Game,
    Limit,
    Position,
    SpecError,
    Turn,
    choose_move,
    load_bot,
    play_game,
    play_match,
)
from plyground_plugins.protocols.gomocup import Grid
from tests.support import run, write

# It logs each line that it is sent, and plays along the top row.
ENGINE = """
    import sys
    log, taken, quirks = open("heard", "ab", buffering=0), set(), sys.argv[1:]
    def say(text): print(text, end="\\r" if "cr" in quirks else "\\r\\n", flush=True)
    for line in sys.stdin.buffer:
        log.write(line)
        if "crlf" in quirks and line == b"BEGIN\\n": continue
        word, _, rest = line.decode().removesuffix("\\n").partition(" ")
        if "crlf" in quirks: word, rest = word.strip(), rest.strip()
        if word == "RESTART" and "deaf" in quirks: continue
        if word == "RESTART" and "fragile" in quirks: sys.exit(1)
        if word == "RESTART" and "asleep" in quirks: import time; time.sleep(60)
        if word == "INFO" and "fussy" in quirks: say("UNKNOWN what?"); say("ERROR no such key")
        if word == "START": say("ERROR too small" if int(rest) == 5 else "OK - good")
        if word == "RECTSTART": say("OK")
        if word == "RESTART": taken.clear(); say("UNKNOWN" if "old" in quirks else "OK")
        if word == "END": break
        if word == "TURN" and "crash" in quirks and taken: sys.exit(1)
        if word == "PLAY": say(rest)
        taken.add(rest if word == "TURN" else word.rpartition(",")[0])
        if word in ("BEGIN", "TURN", "DONE"):
            taken.add(move := next(m for x in range(99) if (m := f"{x},0") not in taken))
            say("DEBUG 9,9"); say("MESSAGE 8,8 was close")
            if "aside" in quirks: say("9,9 is next best"); say("9,9,1")
            if "colour" in quirks: move = f"\\033[33mDEBUG thinking\\n\\033[0m{move}"
            if "wordy" in quirks: move = f"+{move},1 at last"
            say("SUGGEST " * ("shy" in quirks) + next((q for q in quirks if "," in q), move))
"""


def engine(*quirks, options=""):
    return f"gomocup:{options}run={sys.executable} {write('engine.py', ENGINE)} {' '.join(quirks)}"


def heard(leave_out="INFO"):
    lines = Path("heard").read_bytes().decode().splitlines()
    return [line for line in lines if line and not line.startswith(leave_out)]


def bottom_row(turn):
    return next(move for move in ("a1", "c1", "e1", "g1", "i1") if move not in turn.history)


@pytest.mark.parametrize("quirk", ["", "cr", "colour", "fussy", "aside", "wordy"])
def test_two_games(quirk):
    first, second = play_match(engine(quirk), bottom_row, board="gomoku", games=2, seed=1).games
    assert first.moves[::2] == ("a15", "b15", "c15", "d15", "e15")
    assert first.winner == 0
    assert second.winner == 1
    turns = [f"TURN {x},14" for x in (0, 2, 4, 6, 8)]
    assert heard() == ["START 15", "BEGIN", *turns[:4], "RESTART", *turns, "END"]


def test_an_opening_times_options_and_a_suggestion():
    position = Position.load("mnk:width=9,height=7,k=5", "a7 b2 c3")
    choice = choose_move(
        engine("shy", options="option.max_memory=9,"), position, limit=Limit(seconds=0.25)
    )
    assert choice.move == "b7"
    assert choice.info == {"message": "8,8 was close"}
    assert heard("nothing") == [
        "RECTSTART 9,7",
        *("INFO rule 0", "INFO timeout_match 0", "INFO timeout_turn 200", "INFO max_memory 9"),
        "INFO time_left 2147483647",
        *("BOARD", "0,0,2", "1,5,1", "2,4,2", "DONE", "PLAY 1,0", "END"),
    ]


def test_under_a_clock_it_is_never_told_of_more_time_than_is_left():
    player, game = load_bot(engine()), Game("gomoku", seed=1)
    game.apply(player(game.turn(Limit(seconds=1, clock=20.5))))
    game.apply("a1")
    player(game.turn(Limit(seconds=1, clock=4.25)))
    assert [line for line in heard("nothing") if "time" in line] == [
        *("INFO timeout_match 20450", "INFO timeout_turn 20450", "INFO time_left 20450"),
        *("INFO timeout_turn 4200", "INFO time_left 4200"),
    ]


def test_a_period_is_told_as_a_time_for_each_move():
    load_bot(engine())(Game("gomoku").turn(Limit(seconds=1.5, clock=60, moves_to_go=40)))
    assert [line for line in heard("nothing") if "time" in line] == [
        *("INFO timeout_match 0", "INFO timeout_turn 1450", "INFO time_left 59950")
    ]


@pytest.mark.parametrize(("memory", "told"), [(300, 314_572_800), (4096, 2**31 - 1)])
def test_it_is_told_its_memory_in_bytes(memory, told):
    play_game(engine(), bottom_row, board="gomoku", memory=memory, seed=1)
    assert heard("nothing").count(f"INFO max_memory {told}") == 1


@pytest.mark.slow
def test_a_submission_is_told_its_usual_cap():
    complains = "if line == 'INFO max_memory 1073741824\\n': print('ERROR told', flush=True)"
    source = f"import sys\nprint('OK', flush=True)\nfor line in sys.stdin:\n  {complains}"
    write("ada/brain.py", source)
    write("ada/bot.toml", f"run = ['{sys.executable}', 'brain.py']\nprotocol = 'gomocup'")
    command = ("tournament", "ada/", "random", "--board", "gomoku", "--games", 2, "--no-sandbox")
    assert "its last line was `ERROR told`" in " ".join(run(*command).stdout.split())


@pytest.mark.slow
@pytest.mark.parametrize("quirk", ["old", "deaf", "fragile", "asleep"])
def test_an_engine_without_restart_is_run_again_and_asked_only_once(quirk, monkeypatch):
    seconds = 0.1 if quirk == "asleep" else 1000  # only this one cannot be seen to wait for input
    monkeypatch.setattr("plyground_plugins.protocols.gomocup._PATIENCE_SECONDS", seconds)
    match = play_match(engine(quirk), bottom_row, board="gomoku", games=3, seed=1)
    assert [game.forfeit for game in match.games] == [None] * 3
    assert [line for line in heard() if "START" in line] == [
        *("START 15", "RESTART", "START 15", "START 15")
    ]


def test_a_crash_in_the_middle_of_its_first_game_is_not_forgiven():
    assert play_game(engine("crash"), bottom_row, board="gomoku", seed=1).forfeit == "crash"


@pytest.mark.slow
def test_lines_end_in_lf_unless_it_needs_cr_lf():
    play_game(engine(), bottom_row, board="gomoku", seed=1)
    assert b"\r" not in Path("heard").read_bytes()
    match = play_match(bottom_row, engine("crlf"), board="gomoku", games=3, grace=60, seed=1)
    assert [game.forfeit for game in match.games] == [None] * 3
    assert Path("heard").read_bytes().count(b"BEGIN\n") == 2


@pytest.mark.parametrize(
    ("answer", "code", "message"),
    [
        ("15,0", "illegal_move", "answered `BEGIN` with `15,0`, which is off a board of 15 by 15"),
        ("0,0", "illegal_move", "answered `TURN` with `0,0`, which is taken"),
        ("'ERROR no, never'", "crash", "its last line was `ERROR no, never`"),
        ("h,8", "timeout", "answer `BEGIN` with a square such as `7,7`; its last line was `h,8`"),
    ],
)
def test_a_bad_answer_forfeits(answer, code, message):
    game = play_game(engine(answer), bottom_row, board="gomoku", seed=1)
    assert game.forfeit == code
    assert message in game.fault.message


@pytest.mark.parametrize(
    ("board", "clue"), [("connect4", "five in a row"), ("mnk:width=5,height=5,k=5", "too small")]
)
def test_a_board_that_it_cannot_play(board, clue):
    with pytest.raises(SpecError, match=clue):
        play_game(engine(), "random", board=board, seed=1)


def test_nothing_is_sent_while_it_is_still_finishing_its_move(monkeypatch):
    # Rapfi drops such a line. This engine works on for a little processor time, and then looks.
    busy = """
            import select, time
            until = time.process_time() + 0.002
            while time.process_time() < until: pass
            log.write(b"too soon\\n" * bool(select.select([0], [], [], 0)[0]))
    """
    monkeypatch.setattr("plyground.bots.conversation.SETTLE_SECONDS", 60)
    spec = engine()
    write("engine.py", ENGINE + busy)
    play_game(spec, bottom_row, board="gomoku", seed=1)
    assert "too soon" not in heard()


def test_any_board_with_the_same_view_is_played():
    class Theirs(Board):
        def view(self):
            return {"width": 6, "height": 6, "k": 5}

        def to_move(self):
            return 0

        def legal_moves(self):
            return ["a6", "f1"]

        def play(self, move):
            return self

        def outcome(self):
            return None

    assert load_bot(engine())(Turn(board=Theirs(), side=0)).move == "a6"
    assert heard()[:2] == ["START 6", "BEGIN"]


def test_squares_and_moves_map_both_ways():
    grid = Grid(width=9, height=7)
    assert grid.square("a7") == "0,0"
    assert grid.square("i1") == "8,6"
    assert grid.move(8, 6) == "i1"
    assert grid.move(9, 0) is None
