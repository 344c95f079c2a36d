"""What one friend may ask of the other: a draw, a take-back or a rematch. One stands at a time."""

from plyground import GameRecord, Side, other
from plyground.storage.saved_games import Proposal, ProposalKind, SavedGame
from plyground_services.backend.status import CallError


def check_possible(kind: ProposalKind, side: Side, saved: SavedGame) -> None:
    """Refuse what makes no sense in the game as it stands."""
    record = saved.record
    if kind == "takeback" and not saved.with_friend:
        raise _refusal("there is no friend to ask; undo the move")
    if kind == "rematch" and not record.finished:
        raise _refusal("a rematch is offered once the game is over")
    if kind != "rematch" and record.finished:
        raise _refusal("the game is over")
    if kind == "takeback" and side not in record.movers[record.opening_plies :]:
        raise _refusal("you have no move to take back")
    if kind == "draw" and len(record.people) < 2:
        raise _refusal("a bot does not agree to draws")


def is_mutual(kind: ProposalKind, side: Side, saved: SavedGame) -> bool:
    """Say whether the friend has asked for the same. Two take-backs are of different moves."""
    return kind != "takeback" and saved.proposal == Proposal(kind, other(side))


def is_news(kind: ProposalKind, side: Side, saved: SavedGame) -> bool:
    """Say whether it is neither on offer already, nor a second rematch of one game."""
    return saved.proposal != Proposal(kind, side) and saved.rematch is None


def check_may_ask(kind: ProposalKind, side: Side, saved: SavedGame) -> None:
    """Refuse to replace what awaits an answer, or to pester a friend who is thinking."""
    standing = saved.proposal
    if standing and not standing.is_declined:
        if standing.side == side:
            raise _refusal("you have asked for something else; withdraw that first")
        raise _refusal("your friend has asked you something; answer that first")
    if standing == Proposal(kind, side, is_declined=True) and not saved.record.finished:
        raise _refusal("your friend has declined that; wait for the next move")


def still_standing(saved: SavedGame, after: GameRecord) -> Proposal | None:
    """A move ends any proposal, but that a player may offer a draw and then make their own."""
    proposal = saved.proposal
    if after.finished:
        return None
    if after.moves == saved.record.moves:
        return proposal
    is_a_move = len(after.moves) > len(saved.record.moves)
    if is_a_move and proposal == Proposal("draw", after.movers[-1]):
        return proposal
    return None


def _refusal(message: str) -> CallError:
    return CallError("FAILED_PRECONDITION", message)
