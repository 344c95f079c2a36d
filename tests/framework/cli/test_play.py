import os
import subprocess
import sys

import pytest

import plyground
from tests.framework.terminal.test_terminal import Terminal, uncoloured
from tests.support import PLYGROUND, STRANGERS, bot, library, run, run_json, write


def test_json_and_swapping_sides():
    match = run_json("play", "minimax", "random", "--games", 6, "--seed", 1, "--from", "b2")
    assert match["board"] == "tictactoe:misere=false"
    assert match["seed"] == 1
    assert match["players"] == ["minimax", "random"]
    games = match["games"]
    assert [(game["first"], game["second"]) for game in games] == [(0, 1), (1, 0)] * 3
    assert {(game["moves"][0], game["opening_plies"]) for game in games} == {("5", 1)}
    wins = sum(game["winner"] == game["first"] for game in games)
    assert match["wins"] == [wins, 0]
    assert match["draws"] == 6 - wins
    fixed = run_json(
        "play", "random", "random", "--games", 3, "--no-swap", "--first", "b", "--seed", 1
    )
    assert {game["first"] for game in fixed["games"]} == {1}


def test_a_games_seed_replays_it_in_the_library():
    game = run_json("play", "sensible", "random", "--games", 3, "--seed", 1)["games"][2]
    assert list(plyground.play_game("sensible", "random", seed=game["seed"]).moves) == game["moves"]


def test_bots_get_a_summary():
    told = run("play", bot("a.py", ""), "a.py", "--games", 100, "--seed", 1).stdout
    assert "100 games: a.py (A) won 50, a.py (B) won 50, 0 drawn." in told
    assert "they count as 2. Warning" in told


def test_watch_draws_every_move_and_explain_shows_info():
    told = run("play", "tactician", "minimax", "--watch", "--explain", "--seed", 1).stdout
    assert told.count("---+---+---") == 2 * 9
    assert "(rule: open)" in told
    assert "value: draw" in told


@pytest.mark.parametrize(
    ("arguments", "clue"),
    [
        (["minmax"], "did you mean 'minimax'?"),
        (["--board", "conect4"], "did you mean 'connect4'?"),
        (["minimax:depth=deep"], "whole number"),
        (["minimax:depth=0"], "more than 0"),
        (["--from", "5 1 5"], "move 3 ('5'): square 5 is taken"),
        (["--from", "14253"], "already over"),
        (["missing.py"], "no file missing.py"),
        (["a@nowhere"], "HOST:PORT"),
        (["a@pigeon://x"], "no transport 'pigeon'"),
        (["--games", 0], "--games"),
        (["--move-time", "nan"], "seconds"),
        (["random", "--name", "Ada"], "--name is for people"),
    ],
)
def test_bad_input_exits_with_2_and_says_why(arguments, clue):
    assert clue in run("play", *arguments, code=2).stderr


def test_end_of_input():
    assert "input ended" in run("play", "--seed", 1, input="5\n", code=1).stderr


def test_a_closed_pipe_is_met_in_silence():
    reader, writer = os.pipe()
    os.close(reader)
    for arguments in (
        ["plugins"],
        ["play", "random", "random", "--seed", "1", "--json"],
        ["play", "--seed", "1"],
    ):
        done = subprocess.run(
            [*PLYGROUND, *arguments], stdout=writer, stderr=subprocess.PIPE, input=b""
        )
        assert done.returncode == 1
        assert done.stderr == b""
    os.close(writer)


def test_refused_entries_keep_the_board_and_the_mover():
    answers = "0\n-1\n10\n\nfoo\n5\n5\nresign\n"
    done = run("play", "human", "human", "--json", "--seed", 1, input=answers)
    assert '"moves": ["5"]' in done.stdout
    assert done.stderr.count("human (X), your move") == 6
    assert done.stderr.count("human (O), your move") == 2


def test_undo_takes_back_a_persons_last_move_and_marks_the_game():
    answers = "undo\n9\nundo\n5\n7\n3\n"
    done = run("play", "human", bot("first.py", ""), "--name", "Ada", "--seed", 1, input=answers)
    assert "no move to take back" in done.stdout
    assert "Took back 9 1." in done.stdout
    game = run_json("replay")
    assert game["moves"] == list("51723")
    assert game["players"][0] == "Ada"
    assert game["assisted"] is True


def test_a_mark_changes_only_what_is_drawn():
    done = run("play", "human", bot("first.py", ""), "--mark", "o", "--seed", 1, input="5\n7\n3\n")
    assert "  X | X |[O]" in done.stdout
    assert "human (O) wins" in done.stdout
    game = run_json("replay")
    assert game["winner"] == 0
    assert game["assisted"] is False


def test_a_given_opening_is_not_blamed_on_the_loser():
    told = run("play", "--from", "1 2 4", "--first", "b", "--seed", 1, input="resign\n").stdout
    assert "lost from the start" in told


def test_quitting_stores_nothing():
    assert "left unfinished" in run("play", "--seed", 1, input="5\nquit\n").stdout
    assert run_json("scores")["games"] == 0


@pytest.mark.parametrize("board", ["connect4", "gomoku", "checkers", "bonus", "strip"])
def test_help_hints_and_scores_work_on_any_board(board):
    told = run(
        "--plugin",
        STRANGERS,
        "play",
        "human",
        "random",
        "--board",
        board,
        "--seed",
        1,
        input="help\nhint\nresign\n",
    ).stdout
    assert "Hint: play" in told
    helped = {row["player"]: row["assisted"] for row in run_json("scores")["scores"]}
    assert helped == {"human": 1, "random": 0}


@pytest.mark.parametrize("encoding", ["ascii", "cp1255"])
def test_narrow_encodings(encoding):
    done = run(
        "play",
        "human",
        "minimax",
        "--name",
        "Zoë♟",
        "--seed",
        1,
        input="\n".join("é123456789"),
        env={"PYTHONIOENCODING": encoding},
    )
    assert "Zo?? (X)" in done.stdout
    assert run_json("scores")["games"] == 1


@pytest.mark.slow
def test_version_and_help():
    assert run("--version").stdout == f"plyground {plyground.__version__}\n"
    commands = [
        line.split()[0] for line in run("--help").stdout.partition("Commands:\n")[2].splitlines()
    ]
    assert {"play", "serve", "predict"} < set(commands)
    for command in commands:
        assert f"plyground {command}" in run(command, "--help").stdout.partition("Example")[2]


def test_predict():
    flags = ("predict", "--name", "Ada", "--fixture", "napoli", "--seed", 1)
    told = run(*flags, input="x\n-1\n99\n0\n2\n").stdout
    assert told.count("Please type a whole number") == 3
    assert "the final score is random" in told
    assert "Final score:     Atalanta 0 - 2 Napoli\nSpot on, Ada!" in told
    assert "did not match" in run(*flags, "--home", 3, "--away", 0).stdout
    assert "--home must be" in run(*flags, "--home", "many", code=2).stderr


@pytest.mark.parametrize(
    "command", ["plugins >&-", "solve --file - <&-", "play random random --seed 1 2>&-"]
)
def test_closed_streams_are_met_in_silence(command):
    assert run("-c", f"{PLYGROUND[0]} {command}", command=["sh"]).stderr == ""


def test_ctrl_c_during_the_imports_is_no_traceback():
    write("early/typer.py", "raise KeyboardInterrupt")
    assert run("play", env={"PYTHONPATH": "early"}, code=130).stderr.strip() == "Interrupted."
    imported = "import sys, plyground.__main__; print(*sorted(sys.modules))"
    modules = run("-c", imported, command=[sys.executable]).stdout.split()
    assert [name for name in modules if "plyground." in name] == [
        "plyground.__main__",
        "plyground.version",
    ]


def test_a_hint_gives_each_moves_value():
    told = run("play", "--no-save", "--seed", 1, input="hint\nquit\n").stdout
    assert told.count(" D | D | D") == 3
    assert "play any move" in told


def test_named_sides_keep_their_marks_and_yours_is_at_the_bottom():
    flags = ("--board", "checkers", "--first", "b", "--mark", "X", "--no-save")
    told = run("play", "human", "random", *flags, "--seed", 1, input="quit\n").stdout
    assert "human (White, O)" in told
    assert told.index("x1") < told.index("o32")
    told = run("play", "human", "random", "--board", "checkers", "--seed", 1, input="quit\n").stdout
    assert told.index("o32") < told.index("x1")


def test_the_menu_has_sizes_levels_line_editing_past_games_and_unfinished_ones():
    terminal = Terminal()
    terminal.answer("Choose", "human against the", "Which game?", "mnk", "width", "99")
    terminal.answer("width", "3", "height", "3", "k [3]", "", "opponent?", "minimax:depth=0")
    terminal.answer("more than 0", "minimax:level=10", "name", "Ada", "mark?", "", "starts?", "")
    terminal.answer("your move", "z9", "not on the board", "\x1b[A\x7f\x7fb2", "plays", "quit")
    terminal.answer("Exit", "continue", "(ID 1)", "", "your move", "resign")
    terminal.answer("Exit", "past", "resigns", "", "What now?", "", "0 blunders", "exit")
    text = uncoloured(terminal.finish())
    assert "width must be from 1 to 26" in text
    assert "Ada against minimax:level=10, mnk" in text


def test_a_list_counts_moves_as_the_games_players_do():
    library("chess")
    fools_mate = ("--board", "chess", "--from", "f3 e5 g4", "--seed", 1)
    run("play", "human", "human", *fools_mate, input="Qh4\n")
    run("play", "human", "human", "--from", "1 4 2 5", "--seed", 1, input="3\n")
    listed = run("games").stdout
    assert "chess, 2 moves" in listed
    assert "tictactoe, 5 moves" in listed


def test_after_a_resume_an_undone_move_can_be_played_differently():
    run("play", "human", "sensible", "--board", "connect4", "--seed", 1, input="1\n2\nquit\n")
    run("play", "--resume", input="undo\nundo\n7\nquit\n")
    assert run_json("games", "--unfinished")["moves"][0] == "7"


def test_the_scores_have_one_table_for_all_the_fens_of_a_book():
    write("book.txt", "W:W18:B14\nW:W19:B15\n")
    players = ("play", "sensible", "random", "--board", "checkers", "--seed", 1)
    run(*players, "--games", 4, "--openings", "book.txt")
    lines = run("scores").stdout.splitlines()
    assert [line for line in lines if "heckers" in line] == ["Checkers"]
    # White takes the only man at once, and each player is White twice.
    assert ["sensible", "2", "2", "0", "4"] in [line.split() for line in lines]
