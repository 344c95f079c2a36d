"""The library gives what the commands give, in a script and in a notebook."""

import re
import sys

import pytest

import plyground
from plyground import SpecError, audit_player, play_match, run_tournament
from tests.support import bot, library, run, run_json, write

DICE = "return random.choice(turn.board.legal_moves())"


def first_move(turn):
    return turn.board.legal_moves()[0]


def test_every_public_name_can_be_imported():
    assert all(getattr(plyground, name) is not None for name in plyground.__all__)


@pytest.mark.slow
def test_results_are_what_the_commands_print(home):
    file = bot("class/dice.py", f"assert len(turn.history) < 7\n{DICE}")
    match = play_match(file, "sensible", games=6, seed=1, opening="5", opening_plies=1, first="b")
    audit = audit_player(file, opening=["1"], move_time=5)
    table = run_tournament(["class", "random", "sensible"], games=4, seed=2, workers=1)
    assert not home.exists()

    flags = ("--games", 6, "--seed", 1, "--from", 5, "--opening-plies", 1, "--first", "b")
    assert match.to_json() == run_json("play", file, "sensible", *flags)
    assert audit.to_json() == run_json("audit", file, "--from", 1, "--move-time", 5, code=1)
    printed = run_json("tournament", "class", "random", "sensible", "--games", 4, "--seed", 2)
    assert table.to_json() == printed | {"file": None}


def test_the_library_and_the_command_resume_each_others_tournaments():
    stored = run_tournament(["random", "sensible"], out="t.db", move_time=10, seed=1).to_json()
    assert (
        run_json("tournament", "random", "sensible", "--out", "t.db")["standings"]
        == stored["standings"]
    )


def test_a_function_plays_a_tournament_as_its_bot_file_would():
    here, there = (
        run_tournament([entrant, bot("dice.py", DICE), "sensible"], seed=1)
        for entrant in (first_move, bot("first_move.py", ""))
    )
    assert [(r.label, r.against) for r in here.rows] == [(r.label, r.against) for r in there.rows]


def test_a_misspelt_keyword_is_named():
    with pytest.raises(TypeError, match="did you mean 'move_time'"):
        play_match("random", "random", seed=1, movetime=1)


def test_a_match_can_be_saved():
    play_match("random", "random", seed=1, games=3, no_save=False)
    assert run_json("scores")["games"] == 3


@pytest.mark.parametrize(
    ("call", "keywords", "clue"),
    [
        (play_match, {"games": 0}, "`games`"),
        (play_match, {"move_time": float("nan")}, "`move_time`"),
        (play_match, {"first": "c"}, "`first`"),
        (play_match, {"opening_plies": 9}, "`opening_plies`"),
        (play_match, {"games": 2, "game_seed": 1}, "`game_seed`"),
        (play_match, {"name": "Ada"}, "`name`"),
        (play_match, {"seed": "1"}, "whole number"),
        (play_match, {"board": "mine.py"}, "`Registry.load`"),
        (lambda *two, **rest: run_tournament(two, **rest), {"workers": 0}, "`workers`"),
        (
            lambda *two, **rest: run_tournament(two, **rest),
            {"workers": 1, "cluster": "x"},
            "`workers`",
        ),
        (lambda one, _, **rest: audit_player(one, **rest), {"seconds": -1}, "`seconds`"),
    ],
)
def test_bad_input_names_the_keyword_and_no_flag(call, keywords, clue):
    with pytest.raises(SpecError, match=clue) as refusal:
        call("random", "random", **keywords)
    assert "--" not in str(refusal.value)


def test_a_script_with_no_main_guard_keeps_its_processes_logging_and_random():
    script = """
        import logging, multiprocessing, os, random, threading, time
        from plyground import audit_player, play_match, run_tournament

        print("once")
        fork = multiprocessing.get_context("fork")
        mine = fork.Process(target=time.sleep, args=[600], daemon=True)
        random.seed(1)
        before = random.getstate(), time.time, logging.root.level, [*logging.root.handlers]

        def fork_during_a_move():  # within a `Popen`, that would wait for the fork to end
            while not os.path.exists("moving"):
                time.sleep(0.01)
            mine.start()
            open("forked", "w").close()

        threading.Thread(target=fork_during_a_move).start()
        run_tournament(["gate.py", "random"], workers=1, move_time=60, seed=1)
        play_match("dice.py", "random", isolate=False, seed=1)
        audit_player(lambda turn: random.choice(turn.board.legal_moves()), opening="5 1 9")
        assert mine.is_alive()
        assert before == (random.getstate(), time.time, logging.root.level, logging.root.handlers)
        assert not logging.getLogger("plyground").handlers
    """
    bot("dice.py", DICE)
    wait = "while not os.path.exists('forked'): time.sleep(0.01)"
    bot("gate.py", f"open('moving', 'w').close()\n{wait}")
    done = run(write("script.py", script), command=[sys.executable])
    assert done.stdout == "once\n"
    assert done.stderr == ""


@pytest.mark.slow
def test_a_notebook_shows_pictures_and_tables():
    bot("<b>.py", "1 / len(turn.history)")
    cells = {
        "load_board('connect4')": ("<svg", "<4 in a row, X to move: ......./"),
        "Game('checkers', '11-15')": ("<svg", "11-15. The game is not over."),
        "play_game(mine, mine, seed=1)": ("<circle", "1 2 3 4 5 6 7. mine wins"),
        "play_match(mine, 'minimax', games=2, seed=1)": (
            "<table>",
            "2 games: mine won 0, minimax won 2",
        ),
        "run_tournament(['<b>.py', 'minimax'], seed=1)": ("<td>&lt;b&gt;</td>", "1  minimax"),
        "run_tournament([mine, 'minimax'], seed=1)": ("<td>mine</td>", "2  mine"),
        "audit_player(mine)": ("<svg", "mine on tictactoe:misere=false: beatable"),
    }
    notebook = library("nbformat").v4
    first = "from plyground import *\ndef mine(turn): return turn.board.legal_moves()[0]"
    book = notebook.new_notebook(cells=list(map(notebook.new_code_cell, [first, *cells])))
    library("nbclient").execute(book, kernel_name="python3")
    for cell, (picture, text) in zip(book.cells[1:], cells.values(), strict=True):
        [shown] = cell.outputs
        assert picture in shown.data["text/html"]
        assert text in re.sub(" +\n", "\n", shown.data["text/plain"])
