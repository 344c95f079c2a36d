import shlex

from plyground import play_game
from tests.support import STRANGERS, bot, run


def test_a_forfeit_explains_itself_and_its_command_reproduces_it():
    body = "SEEN.append(1)\nif len(SEEN) == 3: print('dice', random.random()); return 'nonsense'"
    file = bot("my bots/é.py", body, "SEEN = []")
    game = ("--board", "connect4", "--from", "44", "--seed", 1)
    told = run("--plugin", STRANGERS, "play", "random", file, *game).stdout
    for part in ("'nonsense'", "Legal moves:", "1  2  3", "dice 0."):
        assert part in told
    command = shlex.split(told.partition("To reproduce:\n")[2].splitlines()[0])
    _, _, account = run(*command[1:]).stdout.partition("forfeits")
    assert "dice 0." in account
    assert account.strip() in told


def test_the_command_has_the_limits_that_were_changed_and_never_turns_the_sandbox_off():
    file = bot("b.py", "return 'nonsense'")
    game = play_game(file, "random", seed=1, move_time=30, max_plies=7, sandbox=False)
    assert game.fault.reproduce.endswith("--game-seed 1 --move-time 30.0 --max-plies 7 --no-save")
