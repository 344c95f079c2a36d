"""`plugins NAME`, and the Tab key."""

import subprocess

import pytest

from tests.framework.registry.samples import imports, install, player
from tests.support import PLYGROUND, run, run_json, write


def test_one_entry_is_shown_in_full():
    shown = run("plugins", "connect4").stdout
    assert "width=7 (a whole number)" in shown
    assert "From plyground" in shown
    assert "tictactoe" not in shown


@pytest.mark.slow
def test_a_name_may_be_an_entrys_or_an_installed_plugins():
    env = install("one", player("'mine'"))
    for name in ("mine", "mine:pick=1", "one-plugin"):
        found = run_json("plugins", name, env=env)
        [entry] = found["players"]
        assert (entry["help"], entry["options"]["pick"]["type"]) == ("Plays one fixed move.", "int")
        assert found["boards"] == []
    assert found["installed"] == [{"name": "one-plugin", "origin": "one-plugin 1.0 (one)"}]
    assert "did you mean 'mine'" in run("plugins", "mien", env=env, code=2).stderr


def completions(*words, env=None):
    """What bash's script is told for these words, of which the last is being typed."""
    asked = {
        "_PLYGROUND_COMPLETE": "complete_bash",
        "COMP_WORDS": "\n".join(["plyground", *words]),
        "COMP_CWORD": str(len(words)),
    }
    done = run(env=asked | (env or {}))
    assert done.stderr == ""
    return done.stdout.split()


def test_players_complete_beside_bot_files():
    write("minnow.py", "")
    assert completions("play", "mcts", ":", "c", "=", "1", "min") == ["minimax", "minnow.py"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["tou"], ["tournament"]),
        (["play", "--boa"], ["--board"]),
        (["play", "--board", "conn"], ["connect4"]),
        (["solve", "--board", "=", "conn"], ["connect4"]),
        (["play", "bots/"], []),  # and so the shell completes the path
        (["tournament", "random", "random", "tac"], ["tactician"]),
        (["compare", "random", "tac"], ["tactician"]),
        (["audit", "tac"], ["tactician"]),
        (["check", "oth"], ["othello"]),
        (["serve", "--player", "tac"], ["tactician"]),
        (["plugins", "gt"], ["gtp"]),
    ],
)
def test_commands_flags_players_and_boards_complete(words, expected):
    assert completions(*words) == expected


@pytest.mark.slow
def test_completion_imports_no_plugin_and_prints_no_warning():
    install("two", "os.abort()")
    env = install("one", "print('noise')\n" + player("'mine'")) | {"PLYGROUND_NO_PLUGINS": "gone"}
    assert completions("play", "min", env=env) == ["minimax"]
    assert imports() == []
    run("plugins", env=env)
    imports()
    file = write("p.py", "open('imports.txt', 'w').write('file')")
    assert completions("--plugin", file, "play", "min", env=env) == ["mine", "minimax"]
    assert completions("--no-plugin", "t", env=env) == ["two-plugin"]
    assert imports() == []


@pytest.mark.slow
def test_bash_runs_the_script():
    script = (
        f'source <(_PLYGROUND_COMPLETE=source_bash "{PLYGROUND[0]}")\n'
        "COMP_WORDS=(plyground play --board conn); COMP_CWORD=3\n"
        f'_plyground_completion "{PLYGROUND[0]}"; echo "${{COMPREPLY[@]}}"'
    )
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "connect4\n"
