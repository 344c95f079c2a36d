"""`plyground engine`, as real processes that other people's clients and our own drive."""

import queue
import re
import shlex
import threading
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE

import pytest

from plyground import Position, play_game, play_match
from tests.support import PLYGROUND, bot, library, run, start, tool, write

pytestmark = pytest.mark.slow

FIRST_MOVE = "return turn.board.legal_moves()[0]"
MATE_IN_ONE = "7k/8/6K1/8/8/8/8/R7 w - - 0 1"


def command(player, protocol, *more):
    return [*map(str, PLYGROUND), "engine", player, "--protocol", protocol, *more]


def answers(player, protocol, script, *more):
    """What it prints, when it is sent all these lines at once."""
    lines = "".join(f"{line.strip()}\n" for line in script.split(";"))
    return run("engine", player, "--protocol", protocol, *more, input=lines).stdout


class Talk:
    """An engine whose lines are read as they come."""

    def __init__(self, process):
        self.process = process
        self._lines = queue.SimpleQueue()
        threading.Thread(
            target=lambda: [*map(self._lines.put, process.stdout)], daemon=True
        ).start()

    def ask(self, line, until):
        """The lines up to the first that starts with `until`."""
        print(line, file=self.process.stdin, flush=True)
        lines = [self._lines.get(timeout=120).strip()]
        while not lines[-1].startswith(until):
            lines.append(self._lines.get(timeout=120).strip())
        return lines


@contextmanager
def talking(player, *more, **options):
    with start("engine", player, "--protocol", "uci", *more, stdin=PIPE, **options) as process:
        yield Talk(process)
        process.stdin.close()
        process.wait(60)


@pytest.fixture(scope="module")
def client():
    library("chess")
    import chess.engine

    with chess.engine.SimpleEngine.popen_uci(command("computer", "uci"), timeout=120) as engine:
        yield engine


def test_python_chess_gets_each_depth_from_the_compiled_engine(client):
    import chess.engine

    assert {"Hash", "Threads"} <= set(client.options)
    client.configure({"Hash": 8, "Threads": 2})
    with client.analysis(chess.Board(), chess.engine.Limit(depth=12)) as analysis:
        infos = list(analysis)
    assert [info["depth"] for info in infos][:12] == list(range(1, 13))
    assert abs(infos[-1]["score"].white().score()) < 100
    assert len(infos[-1]["pv"]) > 4

    info = client.analyse(chess.Board(), chess.engine.Limit(nodes=30_000))
    assert 30_000 <= info["nodes"] < 31_000
    mated = chess.Board("4r1k1/5ppp/8/8/8/8/8/4R1K1 w - - 0 1")
    assert client.analyse(mated, chess.engine.Limit(depth=8))["score"].white().mate() == 1
    lost = chess.Board("6k1/R7/8/7p/8/8/8/1R2K3 b - - 0 1")
    assert client.analyse(lost, chess.engine.Limit(depth=8))["score"].black().mate() == -1


def test_python_chess_plays_on_past_draws_that_nobody_claims(client):
    import chess.engine

    clocks = chess.engine.Limit(white_clock=0.3, black_clock=0.3, remaining_moves=30)
    repeated = chess.Board()
    for move in ["g1f3", "g8f6", "f3g1", "f6g8"] * 3:
        repeated.push_uci(move)
    fifty = chess.Board("7k/8/8/8/8/8/8/KR6 w - - 120 90")
    for board in (repeated, fifty, chess.Board("7k/8/8/8/8/8/8/KN6 w - - 0 1")):
        for _ in range(3):
            board.push(client.play(board, clocks).move)
        assert board.is_valid()


def test_uci_answers_before_anything_is_compiled(tmp_path):
    env = {"NUMBA_CACHE_DIR": str(tmp_path / "nothing")}
    done = run("engine", "--protocol", "uci", input="uci\nquit\n", env=env)
    assert done.stdout.endswith("uciok\n")
    assert not (tmp_path / "nothing").exists()


def test_an_infinite_search_answers_isready_and_waits_for_stop():
    with talking("computer") as engine:
        engine.ask(f"position fen {MATE_IN_ONE}\ngo infinite", until="info depth 1 score mate 1")
        assert engine.ask("isready", until="readyok") == ["readyok"]
        assert engine.ask("stop", until="bestmove") == ["bestmove a1a8"]

        engine.ask("position startpos\ngo infinite", until="info depth 5")
        assert not any("bestmove" in line for line in engine.ask("isready", until="readyok"))
        engine.ask("", until="info depth 13")
        assert engine.ask("stop", until="bestmove")[-1] != "bestmove 0000"

        move = engine.ask("go movetime 0", until="bestmove")[-1].split()[1]
        assert move in Position.load("chess").board.legal_moves()
        engine.ask("go infinite\nquit", until="bestmove")
        assert engine.process.wait(60) == 0


def test_no_line_ends_a_uci_engine():
    nonsense = """
        hello; \x00\x1b[2J; setoption; setoption name Hash value -1; setoption name No value 1;
        position; position fen nothing; position startpos moves e2e5; go; debug on;
        position startpos; go depth x nodes -5 wtime; joho isready;
        position fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1; go; position startpos moves e2e4; go
    """
    said = answers(str(bot("first.py", FIRST_MOVE)), "uci", f"{'x' * 2_000_000}; {nonsense}")
    assert re.findall("bestmove (.*)", said) == ["0000", "a2a3", "0000", "a7a5"]
    assert "Hash must be from 1 to 4096, not '-1'" in said
    assert "'e2e5' is not legal" in said
    assert "readyok" in said
    assert "\x1b" not in said


def test_a_bot_is_told_its_limit_and_survives_its_own_faults():
    body = """
    print("bestmove h2h4")
    if len(turn.history) == 1: 1 / 0
    if len(turn.history) == 2:
        while True: pass
    limit = turn.limit
    with open("told", "a") as told: print(limit.seconds, limit.clock, limit.depth, file=told)
    return turn.board.legal_moves()[0]
    """
    write("bot.py", f"def choose_move(turn):{body}")
    script = """
        go wtime 20010 btime 5000 winc 1000; position startpos moves e2e4; go movetime 100;
        position startpos moves e2e4 e7e5; go movetime 100; position startpos; go depth 3
    """
    done = run(
        *("engine", "bot.py", "--protocol", "uci", "--move-time", "2", "--grace", "0.5"),
        input=script.replace(";", "\n"),
    )
    assert re.findall("bestmove (.*)", done.stdout) == ["a2a3", "0000", "0000", "a2a3"]
    assert "info string bot raised ZeroDivisionError" in done.stdout
    assert 'bot.py", line 3' in done.stderr
    assert Path("told").read_text().splitlines() == ["1.8 20.0 None", "2.0 None 3"]


def test_a_bot_that_got_ready_for_the_usual_start_is_given_that_board():
    teller = bot("teller.py", 'print("board:", turn.board_spec)')
    script = "isready\nposition startpos\ngo\n"
    done = run("engine", teller, "--protocol", "uci", "--verbose", input=script)
    assert "board:" not in done.stdout
    assert "board: chess\n" in done.stderr


def test_a_proof_from_one_search_does_not_answer_the_next():
    position = "position fen 8/8/8/4k3/8/8/1R6/KQ6 w - - 0 1"
    said = answers("computer", "uci", f"{position}; go depth 4; go depth 14; go depth 4")
    first, _, again, _ = re.split("bestmove .*\n", re.sub(r" (nps|time) \d+", "", said))
    assert first == again


def test_an_outside_engine_is_told_the_depth_and_hears_stop():
    with talking(f"uci:run={tool('stockfish')}", "--move-time", "1000") as engine:
        assert engine.ask("go depth 2", until="bestmove")[0].startswith("info depth 2 ")
        assert engine.ask("go infinite\nstop", until="bestmove")[-1] != "bestmove 0000"


@pytest.mark.parametrize(("protocol", "script"), [("gtp", "genmove b"), ("gomocup", "BEGIN")])
def test_with_no_time_set_a_bot_has_the_move_time(protocol, script):
    teller = bot("teller.py", 'open("told", "w").write(str(turn.limit.seconds))')
    answers(teller, protocol, script, "--move-time", "7")
    assert Path("told").read_text() == "7.0"


def test_a_level_keeps_to_its_own_time_and_a_finished_game_has_a_score():
    script = f"go depth 99; position fen {MATE_IN_ONE} moves a1a8; go"
    said = answers("computer:level=9", "uci", script)
    assert said.count("bestmove") == 2
    assert "info depth 0 score mate 0" in said


def test_a_move_of_python_chess_is_refused_with_its_string():
    own = bot("own.py", 'return chess.Move.from_uci("e2e4")', header="import chess")
    assert "return the string 'e2e4'" in answers(own, "uci", "go")


def test_polyglot_makes_it_an_xboard_engine():
    import chess.engine

    polyglot = [tool("polyglot"), "-noini", "-ec", shlex.join(command("minimax", "uci"))]
    board = chess.Board("r5k1/5ppp/8/8/8/8/4R3/4R1K1 w - - 0 1")
    with chess.engine.SimpleEngine.popen_xboard(polyglot, timeout=120) as engine:
        while not board.is_game_over():
            board.push(engine.play(board, chess.engine.Limit(depth=6)).move)
    assert [move.uci() for move in board.move_stack] == ["e2e8", "a8e8", "e1e8"]


@pytest.mark.parametrize(
    ("protocol", "board"),
    [
        ("uci", "chess"),
        ("gtp", "othello"),
        ("gtp", "openspiel:game=go,board_size=5"),
        ("gomocup", "mnk:width=7,height=6,k=5"),
        ("lines", "connect4"),
    ],
)
def test_a_bot_plays_the_same_games_through_each_protocol(protocol, board):
    body = "return sorted(moves := turn.board.legal_moves())[len(turn.history) % len(moves)]"
    own = str(bot("bot.py", body))
    more = ["--board", "openspiel:game=go"] if "go" in board else []
    served = f"{protocol}:run={shlex.join(command(own, protocol, *more))}"
    terms = {"board": board, "games": 2, "seed": 3, "opening_plies": 2, "max_plies": 70}
    direct = play_match(own, "random", **terms).games
    through = play_match(served, "random", **terms).games
    assert [game.moves for game in through] == [game.moves for game in direct]
    assert not any(game.forfeit for game in through)


def test_lines_pass_on_the_seed_the_costs_and_the_result():
    write(
        "bot.py",
        """
        from plyground import Choice
        def choose_move(turn):
            return Choice(turn.rng.choice(turn.board.legal_moves()), {"cost": 0.5})
        def on_game_end(record, side):
            with open("heard", "a") as file:
                print(record.winner, side, record.reason, *record.moves, file=file)
        """,
    )
    direct = play_game("bot.py", "sensible", seed=1)
    through = play_game(f"lines:run={shlex.join(command('bot.py', 'lines'))}", "sensible", seed=1)
    assert through.moves == direct.moves
    assert through.infos[0]["cost"] == 0.5
    first, second = Path("heard").read_text().splitlines()
    assert first == second


def test_gtp_as_its_specification_has_it():
    script = """
        1 protocol_version; 2 known_command genmove # a comment; known_command x; ; frobnicate;
        boardsize 9; boardsize 8; clear_board; komi 6.5; play black F5; play w f5; genmove b;
        play w; play red d6; time_settings 0 1 1; time_left w x 0; genmove W; undo; undo; undo;
        9 quit; name
    """
    assert answers(str(bot("first.py", FIRST_MOVE)), "gtp", script).split("\n\n")[:-1] == [
        *("=1 2", "=2 true", "= false", "? unknown command"),
        *("? unacceptable size", "= ", "= ", "= ", "= ", "? illegal move", "? it is white's move"),
        *("? syntax error", "? syntax error", "= ", "? syntax error", "= f4"),
        *("= ", "= ", "? cannot undo", "=9 "),
    ]


def test_gtp_counts_down_a_periods_stones():
    header = "log = open('told', 'a', buffering=1)"
    ada = bot("ada.py", "print(turn.limit.moves_to_go, turn.limit.clock // 1000, file=log)", header)
    pair = "genmove b; genmove w; "
    answers(ada, "gtp", f"time_settings 0 5500 2; {pair * 3} time_left b 2500 1; genmove b")
    told = Path("told").read_text().splitlines()[::2]
    assert told == ["2 5.0", "1 5.0", "2 5.0", "1 2.0"]


def test_gtp_plays_hex_of_any_size():
    script = "boardsize 3 3; play b b2; play w swap-pieces; genmove b; showboard; boardsize 99"
    said = answers(str(bot("first.py", FIRST_MOVE)), "gtp", script, "--board", "hex:swap=true")
    responses = said.split("\n\n")
    assert responses[:4] == ["= ", "= ", "= ", "= a1"]
    assert responses[5] == "? unacceptable size"


def test_gomocup_as_its_description_has_it():
    script = """
        ABOUT; start 99; START 20; INFO timeout_turn 1000; INFO folder C:\\x; BEGIN; TURN 0,0;
        TURN 20,0; TURN x; turn 5,5; TAKEBACK 1,0; TAKEBACK 9,9; YXBOARD;
        BOARD; 0,0,2; 1,0,1; 2,0,2; DONE; BOARD; 0,0,1; DONE; RESTART; INFO rule 4; BEGIN;
        END; BEGIN
    """
    said = answers(str(bot("first.py", FIRST_MOVE)), "gomocup", script).splitlines()
    assert [line.split()[0] for line in said] == [
        *('name="first",', "ERROR", "OK", "0,0", "ERROR"),
        *("ERROR", "ERROR", "1,0", "OK", "ERROR", "UNKNOWN"),
        *("3,0", "ERROR", "OK", "ERROR"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("human --protocol uci", "is a person"),
        ("random --protocol uci --board othello", "a UCI engine plays chess"),
        ("random --protocol gomocup --board chess", "plays five in a row"),
        ("random --protocol xboard", "choose from gomocup, gtp, lines, uci"),
        ("nobody --protocol lines", "there is no player 'nobody'"),
    ],
)
def test_what_cannot_be_an_engine_is_refused_at_once(arguments, message):
    done = run("engine", *arguments.split(), code=2)
    assert message in " ".join(done.stderr.split())
    assert done.stdout == ""
