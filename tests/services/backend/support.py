"""A plugin whose players write down their lives, and a server of them."""

import json
from pathlib import Path

from plyground_api.v1 import plyground_pb2 as wire
from tests.services.rpc.support import Caller
from tests.support import PLYGROUND, write

WAIT, DOWN, CRASH, LATE, RESIGN = range(101, 106)
"""The seeds that make a player misbehave."""

DIARY = f"""
import atexit, json, os, time
import plyground

HERE = os.path.dirname(os.path.abspath(__file__))

def note(event, **facts):
    with open(f"{{HERE}}/diary", "a") as diary:
        diary.write(json.dumps(dict(facts, event=event, pid=os.getpid())) + "\\n")

def wait_for(name):
    while not os.path.exists(f"{{HERE}}/{{name}}"):
        time.sleep(0.01)

def move(turn, **info):
    if turn.seed == {WAIT}:
        note("waiting", game=turn.game_id)
        wait_for(f"go-{{turn.game_id}}")
    if turn.seed == {DOWN}:
        raise plyground.Unavailable("the model is down", retry_after=7)
    if turn.seed == {CRASH}:
        raise ValueError
    if turn.seed == {LATE}:
        time.sleep(60)
    chosen = None if turn.seed == {RESIGN} else turn.board.legal_moves()[0]
    return plyground.Choice(chosen, dict(info, pid=os.getpid(), game=turn.game_id))

def note_end(record, side, **facts):
    result = record.winner, record.reason, record.forfeit
    note("end", game=record.game_id, side=side, moves=record.moves, result=result, **facts)
"""
PLUGIN = (
    DIARY
    + """
class Keeper:
    def __init__(self):
        self.id = os.urandom(8).hex()
        self.moves = 0
        note("built", id=self.id)

    def prepare(self, board):
        if board.view().get("width") == 4:
            raise plyground.SpecError("four is too wide")
        note("prepared", id=self.id)

    def __call__(self, turn):
        self.moves += 1
        return move(turn, id=self.id, moves=self.moves)

    def on_game_end(self, record, side):
        note_end(record, side, id=self.id)

    def close(self):
        note("closed", id=self.id)

@plyground.hookimpl
def register_players(register):
    register("keeper", Keeper)
    register("reused", Keeper, reuse=True)
"""
)
BOT = (
    DIARY
    + """
atexit.register(note, "bot exited")
on_game_end = note_end

def choose_move(turn):
    return move(turn)
"""
)


class Server(Caller):
    """`plugin` is the text of a plugin, whose file is kept in `folder`."""

    def __init__(self, folder, *arguments, plugin=PLUGIN, **options):
        self.folder = Path(folder)
        file = write(self.folder / "plugin.py", plugin)
        command = [*PLYGROUND, "--plugin", file, "serve", "--port", "0"]
        super().__init__(*arguments, command=command, **options)

    def info(self, player, game_id, moves=(), **fields):
        answer = self.ask(player, moves=moves, game_id=game_id, **fields).result()
        return json.loads(answer.info_json)

    def end(self, player, game_id, moves=(), side=0, timeout=60, **fields):
        position = wire.Position(board="tictactoe", moves=moves)
        request = wire.EndGameRequest(
            player=player, position=position, game_id=game_id, side=side, **fields
        )
        return self.players.EndGame.future(request, timeout=timeout)

    def describe(self, board="tictactoe", moves=()):
        request = wire.DescribeRequest(position={"board": board, "moves": moves})
        return self.analysis.Describe.future(request, timeout=60)

    def diary(self, **wanted):
        file = self.folder / "diary"
        lines = file.read_text().splitlines() if file.exists() else []
        return [entry for entry in map(json.loads, lines) if wanted.items() <= entry.items()]

    def life(self, player_id):
        return [entry["event"] for entry in self.diary(id=player_id)]

    def let_go(self, name):
        write(self.folder / name, "")
