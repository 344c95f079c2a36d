"""Dialogues through a real pseudo-terminal."""

import io
import os
import re

import pexpect
import pytest

from plyground.terminal import ask
from tests.support import PLYGROUND, STRANGERS, run, run_json


class Terminal(pexpect.spawn):
    def __init__(self, *arguments, columns=80, **env):
        inherited = {k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "COLUMNS")}
        environment = inherited | {"TERM": "xterm", "PYTHONIOENCODING": "utf-8"} | env
        super().__init__(
            *PLYGROUND,
            list(arguments),
            env=environment,
            dimensions=(24, columns),
            encoding="utf-8",
            timeout=120,
        )
        self.logfile_read = io.StringIO()

    def answer(self, *pairs):
        for prompt, reply in zip(pairs[::2], pairs[1::2], strict=True):
            self.expect_exact(prompt)
            self.sendline(reply)

    def finish(self, code=0):
        self.expect(pexpect.EOF)
        self.close()
        screen = self.logfile_read.getvalue()
        assert self.exitstatus == code, screen
        assert "Traceback" not in screen
        return screen


def uncoloured(screen):
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", screen)


@pytest.mark.parametrize("columns", [80, 40])
def test_two_people_through_the_menu(columns):
    terminal = Terminal(columns=columns)
    terminal.answer("Exit", "human against human", "Which game?", "", "name", "Ada", "name", "Bo")
    terminal.answer("Choose 1-2", "O", "Choose 1-2", "bo")
    terminal.answer("Bo (X), your", "1 1", "Ada (O), your", " B3 ", "Bo (X), your", "21")
    terminal.answer("Ada (O), your", "3", "Bo (X), your", "7", "Play again?", "y")
    terminal.answer("Bo (X), your", "resign", "Play again?", "n", "Exit", "high", "Exit", "exit")
    screen = terminal.finish()
    text = uncoloured(screen)
    assert screen != text
    assert "[X]│ O │ O" in text
    assert "Bo (X) wins" in text
    assert "lost at move 2, when Ada (O) played 2; 5 would have held" in " ".join(text.split())
    assert re.search(r"Ada +1 +1 +0", text)
    assert max(map(len, text.splitlines())) <= columns


@pytest.mark.parametrize(
    "env", [{"NO_COLOR": "1"}, {"PYTHONIOENCODING": "ascii"}, {"TERM": "dumb"}]
)
def test_plain_terminals_get_plain_ascii(env):
    terminal = Terminal("play", "--seed", "1", **env)
    terminal.answer("your move", "1", "your move", "quit")
    screen = terminal.finish()
    assert screen.isascii()
    assert "\x1b" not in screen
    assert "4 |(O)| 6" in screen


@pytest.mark.parametrize("board", ["gomoku", "checkers", "connect4"])
def test_large_boards_fit_40_columns(board):
    terminal = Terminal("play", "random", "sensible", "--board", board, "--seed", "1", columns=40)
    assert max(map(len, uncoloured(terminal.finish()).splitlines())) <= 40


@pytest.mark.parametrize(("key", "code"), [("c", 130), ("d", 1)])
def test_ctrl_c_and_ctrl_d_at_a_prompt(key, code):
    terminal = Terminal("play", "--seed", "1")
    terminal.expect("your move")
    terminal.sendcontrol(key)
    terminal.finish(code)


@pytest.mark.parametrize(
    ("arguments", "sign"),
    [
        (["play", "random", "random", "--games", "1000000", "--seed", "1"], r"[1-9]\d+/1000000"),
        (["solve", "--board", "connect4:width=8,height=7", "--threads", "2"], r"0:00:0[2-9]"),
        (["solve", "--board", "gomoku"], r"0:00:0[1-9]"),
    ],
)
def test_long_runs_show_progress_and_stop_at_ctrl_c(arguments, sign):
    terminal = Terminal(*arguments)
    terminal.expect(sign)
    terminal.sendcontrol("c")
    assert "Interrupted" in terminal.finish(130)


def test_replay_steps_forwards_and_back():
    moves = run_json("play", "random", "random", "--seed", 1)["games"][0]["moves"]
    terminal = Terminal("replay")
    terminal.answer("[0/", "", "[1/", "", "[2/", "b", "[1/", "e")
    played = re.findall(r"(\d)\. .* plays (\d)", terminal.finish())
    assert played == [(str(n), moves[n - 1]) for n in (1, 2, 1, len(moves))]


def test_the_menu_works_from_a_pipe_and_offers_plugins():
    answers = ["99", "3", "strip", "", "", "n", "football", "Ada", "1", "2", "1"]
    told = run("--plugin", STRANGERS, input="\n".join(answers)).stdout
    assert "Type a number from 1 to 9" in told
    assert "random (X) against sensible (O)" in told
    assert "tactician" not in told
    assert "Your prediction: Chelsea 2 - 1 Man U" in told


def test_a_persons_hint_is_not_shown_as_info_when_they_resign():
    played = run("play", "human", "random", "--seed", 1, input="hint\nresign\n").stdout
    for told in (played, run("replay").stdout):
        assert "resigns" in told
        assert "last info" not in told


def test_a_byte_order_mark_before_piped_answers_is_ignored(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\ufeff5\n"))
    assert ask("Your move? ") == "5"
