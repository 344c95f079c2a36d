"""Programs as players, on the line protocol."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import grpc
import pytest

from plyground import (
    Limit,
    Position,
    Registry,
    SpecError,
    audit_player,
    choose_move,
    load_board,
    load_bot,
    play_game,
    play_match,
)
from plyground.bots.manifest import parse_command, read_manifest
from plyground.core.seeds import turn_seed
from plyground.core.settings import MatchSettings
from plyground.matches.play import open_match
from plyground_api.v1 import plyground_pb2 as wire
from plyground_api.v1.plyground_pb2_grpc import PlayerServiceStub
from tests.support import (
    ROOT,
    Service,
    library,
    program,
    run,
    run_json,
    sandbox,
    survivors,
    tool,
    write,
)


def by_seed(turn):
    return turn.board.legal_moves()[turn.seed % len(turn.board.legal_moves())]


def test_what_is_sent():
    spy = program(
        "spy",
        header="log = open('heard', 'w'); sys.stdin = (log.write(l) and l for l in sys.stdin)",
    )
    assert (
        choose_move(spy, Position.load("connect4", "445"), seed=8812, limit=Limit(seconds=1)).move
        == "1"
    )
    heard = Path("heard").read_text().splitlines()
    assert re.fullmatch(r"id \w+", heard.pop(2))
    assert heard == [
        "plyground 1",
        "newgame",
        "board connect4:width=7,height=6",
        "side 1",
        "seed 8812",
        "seconds 1.0",
        "moves 4 4 5",
        "rows ....... ....... ....... ....... ...O... ...XX..",
        f"view {json.dumps(Position.load('connect4', '445').board.view())}",
        "legal 1 2 3 4 5 6 7",
        "go",
    ]


def test_a_byte_order_mark_before_the_first_line_is_ignored():
    marked = program("marked", header=r"sys.stdout.buffer.write(b'\xef\xbb\xbf')")
    assert play_game(marked, "random", seed=1).forfeit is None


@pytest.mark.parametrize(("language", "needs"), [("c", "cc"), ("java", "javac")])
@pytest.mark.parametrize("sandboxed", [False, True])
def test_the_examples_build_and_play(language, needs, sandboxed):
    tool(needs)
    folder = ROOT / "plugins/examples" / language
    before, games = sorted(folder.iterdir()), {"board": "connect4", "games": 4, "seed": 1}
    played = play_match(folder, "sensible", sandbox=sandboxed and bool(sandbox()), **games)
    assert played.to_json()["games"] == play_match(by_seed, "sensible", **games).to_json()["games"]
    assert sorted(folder.iterdir()) == before


def test_remarks_logs_and_resigning():
    body = """
        print("thinking", turn["seed"]); print("aside", file=sys.stderr)
        print("resign" if turn["moves"] else "move 5 the centre", flush=True); continue
    """
    done = run("play", program("ada", body), "random", "--explain", "--verbose", "--game-seed", 3)
    assert "plays 5. (remark: the centre)" in done.stdout
    assert "./ada (X) resigns" in done.stdout
    assert {f"[./ada] thinking {turn_seed(3, 0)}", "[./ada] aside"} <= {*done.stderr.splitlines()}


@pytest.mark.parametrize(
    ("body", "code", "clue"),
    [
        ("print('last words', file=sys.stderr); sys.exit(3)", "crash", "exit status 3"),
        ("os.kill(os.getpid(), 11)", "crash", "SIGSEGV"),
        ("print('move 0', flush=True); continue", "illegal_move", "count from 1"),
        ("print('move', flush=True); continue", "illegal_move", "no move was given"),
        ("time.sleep(60)", "timeout", "0.3 s a move"),
        (r"print('hm\r\n', flush=True); time.sleep(60)", "timeout", "hm"),
        ("os.close(1); time.sleep(60)", "timeout", "no answer"),
        ("while True: print('y' * 999)", "timeout", "yyy"),
        ("print('my move is 5', flush=True); continue", "timeout", "my move is 5"),
    ],
)
def test_a_fault_costs_one_game(body, code, clue):
    ada = program("ada", f"if turn['side'] == '0':\n    {body}")
    # Only a move that never ends meets a short clock, so a busy machine changes no result.
    patient = MatchSettings(move_time=60, grace=0.2)
    with open_match((ada, "random"), Registry.load(), patient, board="tictactoe", seed=1) as match:
        hurried = replace(match, settings=replace(patient, move_time=0.3))
        first = hurried.game(0) if code == "timeout" else match.game(0)
        second = match.game(1)
    assert first.forfeit == code
    assert second.forfeit is None
    assert clue in str(first.fault)
    assert not survivors()


@pytest.mark.parametrize("where", ["ready", "move"])
def test_a_program_that_does_not_flush_is_told_so_without_the_wait(where):
    ada = program("ada", flush=False)
    if where == "ready":
        Path(ada).write_text(Path(ada).read_text().replace("flush=True", "flush=False"))
    [game] = play_match(ada, "random", move_time=1000, startup_time=1000, seed=1).games
    assert game.forfeit == "timeout"
    assert "fflush(stdout)" in game.fault.message


@pytest.mark.parametrize(
    ("body", "came"),
    [
        (
            "continue",
            "; no answer or other line came on its standard output, "
            "and it went on to wait for more input",
        ),
        (
            "print('play 5', flush=True); continue",
            "; its last line was `play 5`, and it went on to wait for more input",
        ),
        (
            "print('move 5', end='', flush=True); continue",
            "; it printed `move 5` with no newline after it",
        ),
        ("print('bye', end=''); sys.exit(0)", ", and its last line was `bye`"),
    ],
)
def test_a_failure_says_what_was_sent_and_awaited_and_what_came(body, came):
    game = play_game(program("ada", body), "random", move_time=1000, seed=1)
    assert game.fault.message.endswith(f"did not answer `go` with `move` and a move{came}")


def test_an_engine_of_another_protocol_is_not_told_to_flush():
    xboard = "import sys\nfor line in sys.stdin: print('Illegal move:', line, flush=True)"
    engine = f"uci:run={sys.executable} {write('xboard.py', xboard)}"
    game = play_game(engine, "random", board="chess", startup_time=1000, seed=1)
    assert game.fault.message == (
        "did not answer `uci` with `uciok`, while starting up; "
        "its last line was `Illegal move: uci`, and it went on to wait for more input"
    )


def test_a_second_answer_is_not_taken_for_the_next_move():
    ada = program(
        "ada", "print('move', turn['legal'][0], end='\\nmove 1\\n', flush=True); continue"
    )
    assert play_game(ada, ada, seed=1).moves == tuple("1234567")


@pytest.mark.slow
def test_a_build_runs_once_and_its_failure_is_a_forfeit_in_the_compilers_words(tmp_path):
    program("class/ada/source")
    build = f"echo >> {tmp_path}/builds; cp source built"
    write("class/ada/bot.toml", f"build = ['sh', '-c', '{build}']\nrun = './built'")
    write("class/bo/bot.toml", f"build = '{tool('cc')} bot.c'\nrun = './a.out'")
    write("class/bo/bot.c", "int main( { }")
    command = ("tournament", "class", "random", "--games", 4, "--workers", 2, "--out", "t.db")
    command += ("--seed", 1, "--no-sandbox")  # so that the build can be counted
    rows = {row["label"]: row for row in run_json(*command)["standings"]}
    assert rows["ada"]["forfeits"] == 0
    assert rows["bo"]["forfeit_codes"] == {"crash": 8}
    assert "bot.c:1:11: error" in rows["bo"]["first_forfeit"]["fault"]["message"]
    assert Path("builds").read_text() == "\n"
    assert "Resuming" in run(*command).stderr


def test_a_bot_toml_and_a_script_as_windows_saves_them():
    script = Path(program("Zoë/my bot", "open('seen', 'w')"))
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    for encoding in ("utf-8-sig", "latin-1", "utf-16"):
        Path("Zoë/Bot.TOML").write_bytes("# é\r\nRun = '\"./my bot\"'\r\n".encode(encoding))
        assert play_game("Zoë", "random", seed=1).forfeit is None
    assert Path("Zoë/seen").exists()
    script.chmod(0o644)
    assert play_game("Zoë", "random", seed=1).forfeit is None


@pytest.mark.parametrize(
    ("text", "clue"),
    [
        ("", "needs a line"),
        ("rnu = 'x'", "did you mean 'run'"),
        ("run = ./x", "line 1"),
        ("run = 3", "must be a command"),
        ("run = 'x'\nbuild = 'a && b'", "no shell"),
    ],
)
def test_a_bad_bot_toml_says_what_to_mend(text, clue):
    with pytest.raises(SpecError, match=clue):
        read_manifest(Path(write("bot.toml", text)))


def test_a_command_is_split_at_spaces_outside_quotes():
    found = parse_command("uci", r'option.Skill Level=3,run=C:\x "a b" c,run=d #e $f')
    assert found.options == {"Skill Level": "3"}
    assert found.run == (r"C:\x", "a b", "c,run=d", "#e", "$f")


@pytest.mark.parametrize(
    ("spec", "clue"),
    [
        ("./nothing", "no program ./nothing"),
        ("program:run=nothing-at-all", "no program nothing-at-all"),
        ("program:java Ada", "run=COMMAND"),
        ("program:depth=1,run=sh", "option.NAME=VALUE"),
        ("./notes.txt", "chmod"),
        ("./", "no bot.toml"),
    ],
)
def test_a_bad_spec_is_bad_input(spec, clue):
    write("notes.txt", "")
    with pytest.raises(SpecError, match=clue):
        play_game(spec, "random", seed=1)


def test_a_plugins_player_keeps_a_name_that_programs_use():
    source = "import plyground\n@plyground.hookimpl\ndef register_players(register):\n"
    source += "    def make(run: str = ''): return lambda turn: plyground.Choice(None)\n"
    source += "    register('program', make)"
    registry = Registry.load([write("p.py", source)])
    assert play_game("program:run=x", "random", registry=registry, seed=1).reason == "resignation"


@pytest.mark.slow
def test_programs_are_audited_checked_and_served():
    ada = f"program:run={sys.executable} {program('ada.py')}"
    found = audit_player(ada, seed=1)
    assert found.to_json()["losing_line"] == list("12437")
    assert found.randomness is None
    assert "keeps the contract" in run("check", ada).stdout
    kept = load_bot(ada)
    kept.prepare(load_board("tictactoe"))
    assert play_game(kept, "random", seed=1).forfeit is None
    with Service("--workers", 1, "--player", f"ada={ada}") as server:
        assert play_game(*[f"ada@{server.address}"] * 2, seed=1).moves == tuple("1234567")
        with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
            for player in ("program:run=touch x", "ada:run=touch x", ada, "./ada.py", "ada.py:c=1"):
                request = wire.ChooseMoveRequest(player=player, position={"board": "tictactoe"})
                code = PlayerServiceStub(channel).ChooseMove.future(request, timeout=60).code()
                assert code.name in ("INVALID_ARGUMENT", "NOT_FOUND")


def test_a_program_for_another_system_is_not_said_to_have_run():
    Path("ada.exe").write_bytes(b"MZ\0\0")
    Path("ada.exe").chmod(0o755)
    game = play_game("program:run=./ada.exe", "random", seed=1)
    assert game.fault.message.startswith("could not be started (Exec format error)")


def test_an_engine_that_searches_for_ever_is_not_called_silent():
    library("chess")
    answers = {"uci": "uciok", "isready": "readyok", "go": "info depth 1"}
    code = f"import sys\nfor line in sys.stdin: print({answers}.get(line.split()[0], ''), flush=1)"
    engine = f"uci:run={sys.executable} {write('engine.py', code)}"
    game = play_game(engine, "random", board="chess", move_time=1, seed=1)
    assert "its last line was `info depth 1`" in game.fault.message
