"""Auditing a player, from Python or for the command."""

from collections.abc import Iterable
from contextlib import closing

from plyground.checks.audit.result import AuditResult, Loss
from plyground.checks.audit.walk import Line, Walk
from plyground.core import seeds
from plyground.core.board import side_name
from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings, check_count, check_seconds
from plyground.errors import SpecError
from plyground.frontend import progress
from plyground.matches.faults import fault_of, reproduction
from plyground.matches.openings import live_position
from plyground.positions.position import History
from plyground.registry.registry import Registry, installed
from plyground.search.losing_move import losing_move
from plyground.seats.sources import PlayerLike, resolve

SECONDS = 60
SAMPLES, MAX_SAMPLES = 100, 100_000
_REVIEW_SECONDS = 4.0


def audit_player(
    player: PlayerLike,
    *,
    board: str | None = None,
    opening: str | Iterable[str] = (),
    seed: int = 0,
    seconds: float = SECONDS,
    samples: int = SAMPLES,
    move_time: float = MatchSettings.move_time,
    grace: float = MatchSettings.grace,
    startup_time: float = MatchSettings.startup_time,
    memory: int | None = None,
    sandbox: bool | None = None,
    isolate: bool | None = None,
    registry: Registry | None = None,
) -> AuditResult:
    """Find how a spec or a callable can be beaten, or prove that it cannot, as `audit` does.

    `board` defaults to the first that the player is registered for, or else tic-tac-toe.
    """
    settings = MatchSettings(
        move_time=move_time,
        grace=grace,
        startup_time=startup_time,
        memory=memory,
        sandbox=sandbox,
        isolate=isolate,
    )
    check_seconds("seconds", seconds)
    check_count("samples", samples, 1, MAX_SAMPLES)
    registry = registry or installed()
    source = resolve(player, registry)
    if source.kind == "person":
        raise SpecError(f"{player} needs a person at the terminal; audit a bot")
    start = live_position(board or source.default_board, opening, registry)
    with closing(source.open(start.spec, registry, settings)) as seat, progress("Auditing"):
        seat.watch()
        found = Walk(seat, start, registry, settings, seeds.given_or_fresh(seed), seconds).run(
            samples
        )
    loss = found.loss
    return AuditResult(
        board=start.spec,
        player=seat.name,
        exhaustive=found.exhaustive,
        sampled=found.sampled,
        out_of_time=found.out_of_time,
        randomness=None if seat.randomness is None else tuple(sorted(found.randomness)),
        random=found.varies or bool(found.randomness),
        doubts=tuple(sorted(found.doubts)),
        positions=len(found.positions),
        judged=len(found.judged),
        questions=found.questions,
        blunders=len(found.blunders),
        missed_wins=len(found.missed_wins),
        lost_by_force=found.lost_by_force,
        _loss=_explained(loss, start.spec, seat.spec, registry, settings) if loss else None,
        _too_big=found.too_big,
        _sides=(side_name(start.board, 0), side_name(start.board, 1)),
    )


def _explained(
    line: Line, board: str, spec: str, registry: Registry, settings: MatchSettings
) -> Loss:
    boards = History(board, line.moves, registry).boards
    fault, held = None, tuple[Move, ...]()
    wrong_ply = len(line.moves) if line.forfeit or line.wrong_ply is None else line.wrong_ply
    if not line.forfeit:
        held = losing_move([boards[wrong_ply]], line.side, registry, _REVIEW_SECONDS).better
    else:
        # The player met this position as the first of a game, and the command must show it so.
        game = GameRecord(
            board=board, players=(), seed=line.game_seed, moves=line.moves, opening_plies=wrong_ply
        )
        fault = fault_of(
            line.forfeit, line.board, reproduction(game, line.side, spec, registry, settings)
        )
    return Loss(
        side=line.side,
        moves=line.moves,
        boards=tuple(boards),
        opening_plies=line.opening_plies,
        wrong_ply=wrong_ply,
        would_have_held=held,
        resigned=line.resigned,
        forfeit=line.forfeit.code if line.forfeit else None,
        fault=fault,
    )
