"""The record of a game that a caller says has ended, as far as the rules bear that out."""

from dataclasses import replace
from typing import cast, get_args

from plyground import ForfeitCode, Game, GameRecord, Position, Registry, SpecError
from plyground.text import quoted
from plyground_services.backend.messages import Ending

_FORFEIT_CODES = get_args(ForfeitCode)
_WINNERS_BY_REASON = {
    "resignation": (0, 1),
    "forfeit": (0, 1, None),  # with no winner, neither player could start
    "adjudication": (0, 1, None),
    "agreement": (None,),
    "move_limit": (None,),
    "timeout_against_insufficient_material": (None,),
}
"""How a game can end while its rules would let it go on."""


def record_of(ending: Ending, position: Position, registry: Registry) -> GameRecord:
    """Return the record of a game that ended at `position`. `SpecError` says why it cannot have."""
    if ending.opening_plies > len(position.moves):
        raise SpecError(f"opening_plies is more than the game's {len(position.moves)} moves")
    game = Game(position, seed=0, registry=registry, players=ending.names)
    game.id = ending.game_id
    game.opening_plies = ending.opening_plies
    record = game.record()
    if not record.finished:
        return _ended_early(record, ending)
    says_nothing = ending.winner is None and not ending.reason
    if ending.winner != record.winner and not says_nothing:
        result = "a draw" if record.winner is None else f"a win for side {record.winner}"
        raise SpecError(f"by the rules, these moves end in {result}; correct the winner")
    return record


def _ended_early(record: GameRecord, ending: Ending) -> GameRecord:
    reason = ending.reason
    if ending.forfeit and not reason:
        reason = "forfeit"
    if reason not in _WINNERS_BY_REASON:
        raise SpecError(
            "by the rules, the game is not over after these moves; send them all, set "
            f"`abandoned`, or give one of these reasons: {', '.join(_WINNERS_BY_REASON)}"
        )
    if ending.winner not in _WINNERS_BY_REASON[reason]:
        wanted = "needs a winner" if ending.winner is None else "has no winner"
        raise SpecError(f"a game that ends by {reason} {wanted}")
    forfeit = None
    if ending.forfeit:
        if reason != "forfeit" or ending.forfeit not in _FORFEIT_CODES:
            raise SpecError(
                f"forfeit is {quoted(ending.forfeit)}; it goes only with the reason 'forfeit', "
                f"and is one of {', '.join(_FORFEIT_CODES)}"
            )
        forfeit = cast(ForfeitCode, ending.forfeit)
    return replace(record, finished=True, winner=ending.winner, reason=reason, forfeit=forfeit)
