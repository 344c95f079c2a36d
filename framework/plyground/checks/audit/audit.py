"""Auditing a player, from Python or for the command."""

from collections.abc import Iterable
from contextlib import closing
from typing import Unpack

from plyground.checks.audit.questions import Line, PerfectPlay
from plyground.checks.audit.result import AuditResult, Loss
from plyground.checks.audit.walk import Walk
from plyground.checks.audit.watch import WATCHED
from plyground.core import seeds
from plyground.core.board import side_name
from plyground.core.moves import Move
from plyground.core.randomness import seeded
from plyground.core.record import Fault, GameRecord
from plyground.core.settings import Limits, MatchSettings, check_count, check_seconds
from plyground.errors import SpecError, blaming_board
from plyground.frontend import progress
from plyground.matches.faults import fault_of, reproduction
from plyground.matches.openings import live_position
from plyground.positions.numbering import move_number
from plyground.positions.position import History
from plyground.registry.registry import Registry, installed
from plyground.seats.resolving import PlayerLike, resolve

SECONDS = 60
SAMPLES = 100
MAX_SAMPLES = 100_000


def audit_player(
    player: PlayerLike,
    *,
    board: str | None = None,
    opening: str | Iterable[str] = (),
    fen: str | None = None,
    seed: int = 0,
    seconds: float = SECONDS,
    samples: int = SAMPLES,
    registry: Registry | None = None,
    **limits: Unpack[Limits],
) -> AuditResult:
    """Find how a spec or a callable can be beaten, or prove that it cannot, as `audit` does.

    `board` defaults to the first that the player is registered for, or else to the default board.
    """
    settings = MatchSettings.from_keywords(**limits)
    check_seconds("seconds", seconds)
    check_count("samples", samples, 1, MAX_SAMPLES)
    registry = registry or installed()
    source = resolve(player, registry)
    if source.kind == "person":
        raise SpecError(f"{player} needs a person at the terminal; audit a bot")
    start = live_position(board or source.default_board, opening, registry, fen=fen)

    seat = source.open(start.spec, registry, settings, WATCHED)
    # `seeded` gives the caller its own random numbers back, if the player runs in this process.
    with closing(seat), progress("Auditing"), seeded(0), blaming_board():
        walk = Walk(seat, start, registry, settings, seeds.given_or_fresh(seed), seconds)
        found = walk.run(samples)
        loss = None
        if found.loss:
            fault = _fault(found.loss, start.spec, seat.spec, registry, settings)
            loss = _loss(found.loss, fault, start.spec, registry, walk.perfect_play)
    return AuditResult(
        board=start.spec,
        player=seat.name,
        side_names=(side_name(start.board, 0), side_name(start.board, 1)),
        loss=loss,
        exhaustive=found.exhaustive,
        sampled=found.sampled,
        too_big=found.too_big,
        out_of_time=found.out_of_time,
        randomness=None if seat.findings is None else tuple(sorted(found.randomness)),
        random=found.varies or bool(found.randomness),
        doubts=tuple(sorted(found.doubts)),
        positions=len(found.positions),
        judged=len(found.judged),
        questions=found.questions,
        blunders=len(found.blunders),
        missed_wins=len(found.missed_wins),
        lost_by_force=found.lost_by_force,
    )


def _fault(
    line: Line, board: str, player: str, registry: Registry, settings: MatchSettings
) -> Fault | None:
    """The account of a line's forfeit, if it has one."""
    if not line.forfeit:
        return None
    # The player met this position as the first of a game, and the command must show it so.
    game = GameRecord(
        board=board,
        players=(),
        seed=line.game_seed,
        moves=line.moves,
        opening_plies=len(line.moves),
    )
    command = reproduction(game, line.side, player, registry, settings)
    return fault_of(line.forfeit, line.board, command)


def _loss(
    line: Line, fault: Fault | None, board: str, registry: Registry, perfect_play: PerfectPlay
) -> Loss:
    boards = History(board, line.moves, registry).boards
    wrong_ply = len(line.moves)
    holding_moves: tuple[Move, ...] = ()
    if line.wrong_ply is not None and not line.forfeit:
        wrong_ply = line.wrong_ply
        holding_moves = perfect_play.holding_moves(boards[wrong_ply])
    return Loss(
        side=line.side,
        moves=line.moves,
        boards=tuple(boards),
        opening_plies=line.opening_plies,
        wrong_ply=wrong_ply,
        wrong_move_number=move_number(board, boards[wrong_ply], wrong_ply, registry),
        would_have_held=holding_moves,
        resigned=line.resigned,
        forfeit=line.forfeit.code if line.forfeit else None,
        fault=fault,
    )
