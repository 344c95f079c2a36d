"""What a player is told of a finished game. It is the same in every process."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from plyground.core.moves import Side, other
from plyground.core.record import Fault, GameRecord
from plyground.positions.position import History
from plyground.registry.registry import Registry


def told_fields(record: GameRecord, side: Side, *, hides_opponent: bool) -> dict[str, Any]:
    """Return, ready for JSON, what the player of `side` may know of a game.

    That leaves out its opponent's remarks and fault, which can hold the opponent's source code.
    """
    players = list(record.players)
    if hides_opponent:
        players[record.player_index(other(side))] = "opponent"
    infos = []
    for mover, info in zip(record.movers, record.infos, strict=False):
        infos.append(info if mover == side else None)
    is_own_fault = record.winner == other(side)
    return {
        "board": record.board,
        "players": players,
        "first": record.first,
        "second": record.second,
        "seed": record.seed,
        "game_id": record.game_id,
        "moves": record.moves,
        "movers": record.movers,
        "times": record.times,
        "infos": infos,
        "opening_plies": record.opening_plies,
        "winner": record.winner,
        "reason": record.reason,
        "forfeit": record.forfeit,
        "fault": asdict(record.fault) if record.fault and is_own_fault else None,
    }


def told_record(fields: Mapping[str, Any], registry: Registry) -> GameRecord:
    """Make the record for `on_game_end` from `told_fields`."""
    values = _with_tuples(fields)
    if values["fault"]:
        values["fault"] = Fault(**_with_tuples(values["fault"]))
    history = History(values["board"], values["moves"], registry)
    return GameRecord(**values, final_board=history.boards[-1])


def _with_tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(each) if isinstance(each, list) else each for key, each in fields.items()}
