"""Stockfish plays real games; a scripted engine shows what is said, and misbehaves."""

import re
import sys
from pathlib import Path

import pytest

from plyground import (
    Choice,
    Limit,
    Position,
    SpecError,
    audit_player,
    choose_move,
    play_game,
    play_match,
    run_tournament,
)
from plyground.testing import check_player
from tests.support import library, sandbox, tool, write

# It logs each line that it is sent. Its argument is the Python that it runs at `go`.
ENGINE = """
    import os, sys, time
    log = open("heard", "a", buffering=1)
    def say(*lines): print(*lines, sep="\\r\\n", flush=True)
    say("Scripted 1.0")
    for line in sys.stdin:
        log.write(line)
        word = line.split()[0]
        if word == "uci": say(
            "id name Scripted",
            "option name Skill Level type spin default 20 min 0 max 20",
            "option  name Style type combo default Solid var Solid var Very Risky",
            "option name OwnBook type check default false",
            "option name Clear Hash type button",
            "uciok")
        if word == "isready": say("readyok")
        if word == "go": exec(open("go.py").read())
        if word == "stop" and "patient" in globals(): say("bestmove a2a3")
        if word == "quit": break
"""
# 1. Re8+ Rxe8 2. Rxe8 is mate.
MATE_IN_TWO = "r5k1/5ppp/8/8/8/8/4R3/4R1K1 w - - 0 1"


@pytest.fixture(autouse=True)
def chess():
    library("chess")


@pytest.fixture
def stockfish(monkeypatch):
    """By its bare name, and with Debian's folder for games off the PATH."""
    if tool("stockfish").startswith("/usr/games"):
        monkeypatch.setenv("PATH", "/usr/bin:/bin")
    return "uci:depth=2,option.Hash=1,option.use_nnue=false,run=stockfish"


def engine(go="say('bestmove e2e4')", before=""):
    write("go.py", go)
    return f"uci:{before}run={sys.executable} -IS {write('engine.py', ENGINE)}"


def heard(word):
    return [line for line in Path("heard").read_text().splitlines() if line.startswith(word)]


def test_stockfish_finds_a_mate_for_either_side(stockfish):
    mirrored = "4r1k1/4r3/8/8/8/8/5PPP/R5K1 b - - 0 1"
    for fen, line in ((MATE_IN_TWO, "e2e8"), (mirrored, "e7e1")):
        choice = choose_move(stockfish.replace("=2", "=12"), Position.load(f"chess:fen={fen}"))
        assert choice.move == line
        assert choice.info["mate"] == 2
        assert choice.info["score"] == 1
        assert choice.info["line"][0] == line
        assert len(choice.info["line"]) == 3


def test_stockfish_plays_a_match_on_a_clock(stockfish):
    timed = stockfish.replace("depth=2,", "option.Slow Mover=10,")
    match = play_match(timed, "random", board="chess", games=2, seed=1, clock="5/0.3", grace=60)
    assert [game.reason for game in match.games] == ["checkmate"] * 2
    assert match.score.wins == 2


def test_stockfish_agrees_with_itself_that_a_great_lead_wins_and_that_a_pawn_each_draws(stockfish):
    rules = {"board": "chess", "adjudicate": "resign=0.9/3,draw=0.1/2"}
    won = play_game(
        stockfish, stockfish, fen="rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NB1KBN1 w kq - 0 1", **rules
    )
    assert (won.winner, won.reason, len(won.moves)) == (1, "adjudication", 6)
    drawn = play_game(stockfish, stockfish, fen="4k3/4p3/8/8/8/8/4P3/4K3 w - - 0 1", **rules)
    assert (drawn.winner, drawn.reason) == (None, "adjudication")


def test_stockfish_plays_a_tournament_from_a_folder_in_a_sandbox(stockfish):
    sandbox()
    toml = 'run = "stockfish"\nprotocol = "uci"\n[settings]\ndepth = 3\n[options]\nHash = 1\n'
    write("fish/bot.toml", toml + '"Use NNUE" = false')
    standings = run_tournament(
        ["fish", "random"], board="chess", games=2, seed=1, workers=1, sandbox=True
    ).to_json()["standings"]
    assert [(row["label"], row["wins"]) for row in standings] == [("fish", 2), ("random", 0)]


def test_stockfish_is_checked_and_audited(stockfish):
    board = "chess:fen=7k/8/5K2/8/8/8/8/6Q1 w - - 98 1"  # at most two plies are left
    check_player(stockfish, board=board, games=2)
    audit = audit_player(stockfish, board=board, samples=1).to_json()
    assert audit["verdict"] == "unbeaten"


def test_an_engine_for_the_other_protocol():
    with pytest.raises(SpecError, match=r"`uci` with `uciok`; it said `\? unknown command`"):
        play_game(f"uci:run={tool('gtp-rhino')}", "random", board="chess", seed=1)
    with pytest.raises(SpecError, match=r"`protocol_version` with .* said `Unknown command"):
        play_game(f"gtp:run={tool('stockfish')}", "random", board="othello", seed=1)


def test_an_xboard_engine_is_not_told_to_flush_its_output():
    [game] = play_match(f"uci:run={tool('phalanx')}", "random", board="chess", seed=1).games
    assert game.fault.message.startswith("did not answer `uci` with `uciok`")
    assert "its last line was `[ white, 1 ]`" in game.fault.message
    assert "flush" not in game.fault.message


def test_the_whole_conversation():
    options = "option.skill_level=3,option.STYLE=very risky,option.Clear Hash=,nodes=50,depth=4,"
    spec = engine("say('bestmove g8f6 ponder b1c3')", options)
    assert choose_move(spec, Position.load("chess", "e4 e5 Bc4")) == Choice("g8f6")
    assert heard("") == [
        "uci",
        "setoption name Skill Level value 3",
        "setoption name Style value Very Risky",
        "setoption name Clear Hash",
        *("isready", "ucinewgame", "isready"),
        *("position startpos moves e2e4 e7e5 f1c4", "isready", "go depth 4 nodes 50", "quit"),
    ]


def test_a_set_up_position_goes_with_its_moves():
    position = Position.load(f"chess:fen={MATE_IN_TWO}", "Re8+")
    choose_move(engine("say('bestmove a8e8')"), position)
    assert heard("position") == [f"position fen {MATE_IN_TWO} moves e2e8"]


@pytest.mark.parametrize(
    ("limit", "before", "pattern", "most"),
    [
        (Limit(seconds=20), "", r"go movetime (\d+)", 19950),
        (Limit(seconds=0), "", r"go movetime (\d+)", 1),
        (Limit(), "", r"go movetime (\d+)", 1000),
        (Limit(seconds=20, clock=60), "seconds=5,", r"go movetime (\d+)", 4950),
        (Limit(clock=60, increment=0.5), "", r"go wtime (\d+) btime \1 winc 500 binc 500", 59950),
        (Limit(clock=60, moves_to_go=7), "", r"go wtime (\d+) .* binc 0 movestogo 7", 59950),
    ],
)
def test_times(limit, before, pattern, most):
    choose_move(engine(before=before), Position.load("chess"), limit=limit)
    assert most / 2 < int(re.fullmatch(pattern, *heard("go"))[1]) <= most


@pytest.mark.parametrize(("moves", "reply", "opponent"), [("", "e2e4", "b"), ("e4", "e7e5", "w")])
def test_it_is_told_its_opponents_clock(moves, reply, opponent):
    limit = Limit(clock=600, opponent_clock=7)
    choose_move(engine(f"say('bestmove {reply}')"), Position.load("chess", moves), limit=limit)
    [go] = heard("go")
    assert f" {opponent}time 7000 " in go
    assert go.count(" 7000 ") == 1


@pytest.mark.parametrize("limit", [Limit(seconds=0.05), Limit(seconds=0.01, clock=0.1)])
@pytest.mark.parametrize("before", ["", "depth=99,"])
def test_an_engine_that_would_think_on_is_stopped(limit, before):
    choice = choose_move(engine("patient = True", before), Position.load("chess"), limit=limit)
    assert choice == Choice("a2a3", {"out_of_time": True})


@pytest.mark.parametrize(
    ("pv", "line"),
    [("pv e2e4 e7e5 string pv a2a3", ["e2e4", "e7e5"]), ("pv e2e5", ["e2e4"]), ("", ["e2e4"])],
)
def test_the_info_has_the_last_exact_score_of_the_first_line(pv, line):
    go = f"""say(
        "info depth 1 score cp 900 pv d2d4",
        "info  depth 7 seldepth 9 multipv 1 score cp -125 nodes 81 {pv}",
        "info depth 7 multipv 2 score cp -700", "info depth 7 multipv 10 score mate -1 pv e2e4",
        "info depth 8 score cp 50 lowerbound pv e2e4",
        "info depth 8 currmove e2e4", "info string depth 9 score mate 1 pv e2e4",
        "info depth 8 score cp nonsense pv", "bestmove E2E4")"""
    assert choose_move(engine(go, "depth=8,"), Position.load("chess")) == Choice(
        "e2e4", {"depth": 7, "nodes": 81, "score": -0.303, "centipawns": -125, "line": line}
    )


@pytest.mark.parametrize(
    ("go", "forfeit"),
    [
        ("say('bestmove resign')", None),
        ("say('bestmove e2e5')", "illegal_move"),
        ("say('bestmove 0000')", "illegal_move"),
        ("say('bestmove')", "illegal_move"),
        ("os._exit(3)", "crash"),
        ("time.sleep(60)", "timeout"),
        ("while True: say('info depth 1 score cp 1 pv e2e4'); time.sleep(0.001)", "timeout"),
    ],
)
def test_a_bad_engine_loses(go, forfeit):
    times = {"move_time": 0.05, "grace": 0.05} if forfeit == "timeout" else {}
    (game,) = play_match(engine(go), "random", board="chess", seed=1, **times).games
    assert game.winner == 1
    assert game.forfeit == forfeit
    assert game.moves == ()


@pytest.mark.parametrize(
    ("before", "board", "clue"),
    [
        ("", "othello", "plays chess"),
        ("option.Hash=1,", "chess", "no option 'Hash'; choose from Skill Level, Style"),
        ("option.Skill Level=21,", "chess", "from 0 to 20"),
        ("option.OwnBook=perhaps,", "chess", "true or false"),
        ("Hash=1,", "chess", "choose from depth, nodes, seconds, or write .* option.NAME=VALUE"),
        ("depth=deep,", "chess", "depth must be a whole number"),
        ("depth=0,", "chess", "more than 0"),
    ],
)
def test_the_callers_mistakes(before, board, clue):
    with pytest.raises(SpecError, match=clue):
        play_game(engine(before=before), "random", board=board, seed=1)


@pytest.mark.parametrize(
    ("lines", "clue"),
    [
        ('options = "Hash=1"', "must be a table"),
        ('[options]\nHash = "1\\nquit"', "one line of text"),
        ('[options]\nprotocol = "uci"', "move protocol to above"),
    ],
)
def test_mistakes_in_a_manifests_tables(lines, clue):
    write("fish/bot.toml", f'run = "stockfish"\n{lines}')
    with pytest.raises(SpecError, match=clue):
        play_game("fish", "random", board="chess", seed=1)
