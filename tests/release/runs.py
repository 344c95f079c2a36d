"""Seeded commands whose JSON and stored games a release pins."""

import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support import bot, run, strict_json, write

# Each is a list of commands, run in order in one folder. A `!` marks one that exits with 1.
RUNS = {
    "tictactoe": [
        "play random sensible --games 6 --seed 1",
        "play minimax tactician --games 4 --seed 2 --first random --no-swap",
        "play random random --game-seed 77 --seed 1 --from 5 --follow '1 9'",
        "scores",
        "replay 3",
    ],
    "larger boards": [
        "play minimax:depth=4 sensible --board connect4 --games 4 --seed 3 --opening-plies 3",
        "play minimax:nodes=300 random --board checkers --games 2 --seed 4 --first b",
        "play minimax:depth=2 sensible --board gomoku --games 2 --seed 5 --from 'h8 i9'",
    ],
    "bot files": [
        "play class/dice.py class/cy/bot.py --games 4 --seed 6",
        "play class/dice.py random --games 4 --seed 6 --in-process",
        "play class/faulty.py random --games 2 --seed 7 --isolate",
        "check class/dice.py",
        "check connect4 --games 1",
        "!audit class/cy/bot.py",
        "!audit class/faulty.py",
    ],
    "round robin": [
        "tournament class sensible sensible --games 4 --seed 8 --opening-plies 2 --out t.db",
        "report t.db",
    ],
    "gauntlet": ["tournament random class --gauntlet --board connect4 --games 3 --seed 9"],
    "analysis": ["solve --from '1 2' --each-move", "solve --file positions.txt", "plugins"],
    "more games": [
        "play minimax:level=3 mcts:simulations=20 --board othello --seed 10",
        "play minimax:level=2 random --board chess --seed 11 --max-plies 30 --from 'e4 e5'",
        "play random random --board openspiel:game=hex,board_size=4 --seed 12",
        "solve --board checkers --fen W:W18:B14",
    ],
    "reviews, tests and grades": [
        "play minimax minimax --from '1 2' --seed 13",
        "replay --review --seconds 30",
        "games",
        "compare sensible random --seed 14",
        "grade class/dice.py --rubric rubric.toml --no-sandbox --out marks",
    ],
}
# The keys are promised, but their values are prose, estimates, or depend on the machine.
LOOSE = {
    *("comparison", "elo", "elo_low", "elo_high", "questions"),
    *("message", "traceback", "position", "reproduce", "help", "origin"),
    *("times", "infos", "llr"),
}


def outputs(name):
    """What each command of a run prints, and the games of the tournaments that it stores."""
    bot("class/dice.py", "return random.choice(turn.board.legal_moves())")
    bot("class/faulty.py", "assert len(turn.history) < 4")
    bot("class/cy/bot.py", "return turn.board.legal_moves()[helper.LAST]", "import helper")
    write("class/cy/helper.py", "LAST = -1")
    rubric = 'board = "tictactoe"\ngames = 4\nopening-plies = 0\n'
    write("rubric.toml", rubric + '[[level]]\nopponent = "random"\nscore = 0.2\npoints = 5\n')
    write("positions.txt", "1,2\n")
    found = {}
    for command in RUNS[name]:
        done = run(*shlex.split(command.lstrip("!")), "--json", code=command.count("!"))
        found[command] = printed = strict_json(done.stdout)
        if "standings" in printed:
            printed["standings"] = {row["label"]: row for row in printed["standings"]}
        if "file" in printed:
            printed["stored games"] = _stored(printed["file"])
            printed["file"] = Path(printed["file"]).name
        if command == "plugins":
            printed |= {kind: {each["name"]: each for each in printed[kind]} for kind in printed}
    return found


def _stored(path):
    query = "SELECT first, second, seed, moves, winner, forfeit FROM games ORDER BY seed"
    with closing(sqlite3.connect(path)) as db:
        return [" | ".join(map(str, row)) for row in db.execute(query)]


def differences(released, now, path=""):
    """Where `now` has lost or changed something of `released`. New keys are welcome."""
    if isinstance(released, dict) and isinstance(now, dict):
        for key, value in released.items():
            if key not in now:
                yield f"{path}/{key} is gone"
            elif key not in LOOSE or type(value) is not type(now[key]):
                yield from differences(value, now[key], f"{path}/{key}")
    elif isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        for index, pair in enumerate(zip(released, now, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif (type(released), released) != (type(now), now):
        yield f"{path} was {released!r}, and is {now!r}"
