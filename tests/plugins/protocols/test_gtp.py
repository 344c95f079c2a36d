"""GRhino and GNU Go play real games; a scripted engine shows what is said, and misbehaves."""

import sys
from pathlib import Path

import pytest

from plyground import (
    Board,
    Choice,
    Game,
    Limit,
    Position,
    SpecError,
    Turn,
    audit_player,
    choose_move,
    load_bot,
    play_game,
    play_match,
    run_tournament,
)
from plyground.testing import check_player
from tests.support import library, sandbox, tool, write

# It logs each line that it is sent. `answers` has the Python that it runs for some commands.
ENGINE = """
    import os, sys, time
    log, answers = open("heard", "a", buffering=1), eval(open("answers").read())
    def say(text): print(text, end="\\r\\n\\r\\n", flush=True)
    print("===== Scripted 1.0 =====", flush=True)
    for line in sys.stdin:
        log.write(line)
        exec(answers.get(line.split()[0], "say('=')"))
"""
# After these, Black has no move.
BLACK_MUST_PASS = "d3 c3 b3 b2 f5 a3 a1 c1"


@pytest.fixture
def rhino():
    tool("gtp-rhino")
    return "gtp:run=gtp-rhino -b 0 -m 2 -e 6 -w 6"


def engine(before="", **answers):
    write("answers", repr({"genmove": "say('= F5')"} | answers))
    return f"gtp:{before}run={sys.executable} -IS {write('engine.py', ENGINE)}"


def heard(*words):
    lines = Path("heard").read_text().splitlines()
    return [line for line in lines if line.startswith(words or "")]


def test_rhino_plays_on_from_a_pass_of_either_side(rhino):
    assert Position.load("othello", BLACK_MUST_PASS).board.legal_moves()[0] == "pass"
    match = play_match(
        rhino, "random", board="othello", games=2, seed=1, opening=BLACK_MUST_PASS, clock="60+1"
    )
    assert [game.forfeit for game in match.games] == [None, None]
    assert match.score.wins == 2


def test_rhino_plays_from_a_set_up_position(rhino):
    fen = Position.load("othello", "f5 f6 e6").board.view()["fen"]
    match = play_match(rhino, "random", board=f"othello:fen={fen}", games=2, seed=1)
    assert match.score.wins == 2


def test_rhino_plays_a_tournament_from_a_folder_in_a_sandbox(rhino):
    sandbox()
    write("rhino/bot.toml", f'run = "{rhino.partition("=")[2]}"\nprotocol = "gtp"')
    standings = run_tournament(
        ["rhino", "random"],
        board="othello",
        games=2,
        seed=1,
        workers=1,
        sandbox=True,
        opening_plies=2,
    ).to_json()["standings"]
    assert [(row["label"], row["wins"]) for row in standings] == [("rhino", 2), ("random", 0)]


@pytest.mark.slow
def test_rhino_is_checked_and_audited(rhino):
    # It draws lots for the game's first move, so these begin after that.
    fen = Position.load("othello", "f5").board.view()["fen"]
    check_player(rhino, board=f"othello:fen={fen}", games=2)
    ending = play_game(rhino, "random", board="othello", opening="f5", seed=1).moves[:-4]
    audit = audit_player(rhino, board="othello", opening=ending, samples=1).to_json()
    assert audit["verdict"] == "unbeaten"


def test_gnu_go_plays_openspiels_go():
    library("pyspiel")
    gnugo = f"gtp:option.level=1,run={tool('gnugo')} --mode gtp --chinese-rules --capture-all-dead"
    game = play_game(
        gnugo, "random", board="openspiel:game=go,board_size=5,komi=0.5,max_game_length=6", seed=1
    )
    assert game.forfeit is None
    assert game.moves[0] == "B_c3"  # the centre is known to be best


def test_the_whole_conversation():
    spec = engine("option.level=3,", genmove="say('=  D3 well\\nsecond line')")
    choice = choose_move(spec, Position.load("othello", "f5 f4"), limit=Limit(seconds=10))
    assert choice == Choice("d3", {"remark": "well"})
    assert [line for line in heard() if "known_command" not in line] == [
        *("protocol_version", "boardsize 8", "clear_board", "level 3"),
        *("time_settings 0 9 1", "time_left black 9 1"),
        *("play black f5", "play white f4", "genmove black", "quit"),
    ]


def test_only_new_moves_are_sent_until_one_is_taken_back():
    player, game = load_bot(engine(genmove="say('= f4')")), Game("othello", "f5", seed=1)
    game.apply(player(game.turn()))
    game.apply("e3")
    player(game.turn())
    game.take_back()
    game.apply("d3")
    player(game.turn())
    assert heard("clear", "play") == [
        *("clear_board", "play black f5", "play black e3"),
        *("clear_board", "play black f5", "play white f4", "play black d3"),
    ]


@pytest.mark.parametrize(
    ("limit", "said"),
    [
        (Limit(), ["time_settings 0 1 0"]),
        (Limit(seconds=0.5), []),
        (Limit(seconds=1), ["time_settings 0 1 1", "time_left black 1 1"]),
        (Limit(seconds=2.9), ["time_settings 0 2 1", "time_left black 2 1"]),
        (Limit(seconds=3, clock=60, increment=2), ["time_settings 59 0 0", "time_left black 59 0"]),
        (Limit(clock=60, moves_to_go=40), ["time_settings 0 59 40", "time_left black 59 40"]),
    ],
)
def test_times_which_an_engine_may_refuse(limit, said):
    spec = engine(time_settings="say('? unknown command')", time_left="say('? unknown command')")
    assert choose_move(spec, Position.load("othello"), limit=limit).move == "f5"
    assert heard("time") == said


KEEPS_TIME = {"known_command": "say('= true' if 'time' in line else '= false')"}


@pytest.mark.parametrize(("keyword", "value"), [("move_time", 0.99), ("clock", "0.5+0.1")])
def test_under_a_second_is_refused_and_is_no_loss(keyword, value):
    with pytest.raises(SpecError, match=r"whole seconds.*1 s or more"):
        play_match(engine(**KEEPS_TIME), "random", board="othello", seed=1, **{keyword: value})
    assert heard("time", "genmove") == []


def test_a_clock_that_runs_down_to_under_a_second_is_no_way_out_of_the_game():
    player, game = load_bot(engine(**KEEPS_TIME)), Game("othello", seed=1)
    game.apply(player(game.turn(Limit(seconds=5, clock=30))))
    game.apply("f4")
    player(game.turn(Limit(seconds=0.4, clock=0.9)))
    assert heard("time") == ["time_settings 29 0 0", "time_left black 29 0", "time_left black 0 0"]


@pytest.mark.parametrize(
    ("answers", "forfeit"),
    [
        ({"genmove": "say('= RESIGN')"}, None),
        ({"genmove": "say('= a1')"}, "illegal_move"),
        ({"genmove": "say('= pass')"}, "illegal_move"),
        ({"genmove": "say('=')"}, "illegal_move"),
        ({"genmove": "say('? not today')"}, "crash"),
        ({"play": "say('? illegal move')"}, "crash"),
        ({"genmove": "os._exit(3)"}, "crash"),
        ({"genmove": "say('nonsense'); time.sleep(60)"}, "timeout"),
    ],
)
def test_a_bad_engine_loses(answers, forfeit):
    times = {"move_time": 0.05, "grace": 0.05} if forfeit == "timeout" else {}
    match = play_match(
        engine(**answers), "random", board="othello", opening="f5 f4", seed=1, **times
    )
    assert [(game.winner, game.forfeit) for game in match.games] == [(1, forfeit)]


@pytest.mark.parametrize(
    ("board", "answers", "clue"),
    [
        ("gomoku", {}, "plays Othello or Go"),
        ("checkers", {}, "plays Othello or Go"),
        ("othello", {"boardsize": "say('? unacceptable size')"}, "boardsize 8.*unacceptable"),
        ("othello", {"level": "say('? unknown command')"}, "level 3.*unknown command"),
    ],
)
def test_the_callers_mistakes(board, answers, clue):
    with pytest.raises(SpecError, match=clue):
        play_game(engine("option.level=3,", **answers), "random", board=board, seed=1)


def test_any_board_with_the_view_of_othello_is_played():
    class Theirs(Board):
        def view(self):
            return {"width": 6, "black": 2, "white": 2}

        def to_move(self):
            return 0

        def legal_moves(self):
            return ["f5"]

        def play(self, move):
            return self

        def outcome(self):
            return None

    assert load_bot(engine())(Turn(board=Theirs(), side=0)).move == "f5"
    assert heard("boardsize") == ["boardsize 6"]
