"""Who scores the positions of a review."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Protocol

from plyground.core.analysis import Analysis
from plyground.core.board import Board, defines_evaluate
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.core.turn import Choice
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.hosting.player import HostedPlayer
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.search.adviser import Adviser
from plyground.search.engines import PLAIN_NODES_PER_SECOND
from plyground.search.solve import final_value
from plyground.seats.resolving import PlayerLike, require_sandbox, resolve

_SHARE_FOR_EACH_MOVE = 0.25
_SECONDS_FOR_A_FIXED_EFFORT = 600
_VAGUEST_MARGIN = 0.3


class Judge(Protocol):
    """A limit's `nodes` are those of the plain search, and stand for the time that they take."""

    def prepare(self, start: Position) -> None:
        """Do any slow start-up."""

    def analyse(self, position: Position, limit: Limit) -> Analysis:
        """The best move where the game is not over, and what it is worth."""

    def each_move(self, position: Position, limit: Limit) -> dict[Move, Analysis]:
        """What each legal move is worth."""

    def has_opinion(self, board: Board, found: Analysis) -> bool:
        """Whether an unproven score of its own means anything."""


class OwnJudge:
    """The best search for the board. It gives the same scores every time."""

    def __init__(self, spec: str, registry: Registry, *, use_model: bool = True) -> None:
        self._registry = registry
        self._adviser = Adviser(spec, registry=registry, use_model=use_model)

    def prepare(self, start: Position) -> None:
        self._registry.prepare_solvers(start.board)

    def analyse(self, position: Position, limit: Limit) -> Analysis:
        return self._adviser.analyse(position.board, limit)

    def each_move(self, position: Position, limit: Limit) -> dict[Move, Analysis]:
        return dict(self._adviser.analyse(position.board, limit, each_move=True).each_move)

    def has_opinion(self, board: Board, found: Analysis) -> bool:
        """With no `evaluate`, the plain search gives 0."""
        if found.margin:
            return found.margin < _VAGUEST_MARGIN
        return found.score != 0 or defines_evaluate(board)


class PlayerJudge:
    """A player that says what its move scores, as a UCI engine does."""

    def __init__(self, player: HostedPlayer) -> None:
        self._player = player
        self._has_fixed_effort = player.seat.source.why_effort_varies(player.registry) == ""

    def prepare(self, start: Position) -> None:
        self._player.new_game(start)

    def analyse(self, position: Position, limit: Limit) -> Analysis:
        assert limit.nodes is not None
        seconds = limit.nodes / PLAIN_NODES_PER_SECOND
        if self._has_fixed_effort:  # to cut it short would make its scores vary
            seconds = max(seconds, _SECONDS_FOR_A_FIXED_EFFORT)
        choice = self._player.choose(position, Limit(seconds=seconds))
        found = _analysis_in(choice)
        if found is None:
            raise SpecError(
                f"{self._player.name} did not give a move with a score, so it cannot judge; give "
                f"{setting('engine')} a player that does, such as uci:run=stockfish"
            )
        return found

    def each_move(self, position: Position, limit: Limit) -> dict[Move, Analysis]:
        assert limit.nodes is not None
        share = replace(limit, nodes=1 + int(_SHARE_FOR_EACH_MOVE * limit.nodes))
        side = position.board.to_move()
        scored = {}
        for move in position.board.legal_moves():
            after = position.after([move])
            scored[move] = analysis_of(after, self, share).of_move(move, side, after.board)
        return scored

    def has_opinion(self, board: Board, found: Analysis) -> bool:
        return True


def analysis_of(position: Position, judge: Judge, limit: Limit) -> Analysis:
    """The judge's analysis; or the result, if the game is over."""
    if ending := final_value(position.board):
        return Analysis.proven(ending.value, ending.plies)
    return judge.analyse(position, limit)


@contextmanager
def judge_for(spec: str, engine: PlayerLike | None, registry: Registry) -> Iterator[Judge]:
    """The player that the user named, or else our own search."""
    if engine is None:
        yield OwnJudge(spec, registry)
        return
    if isinstance(engine, str) and _is_a_bare_program(engine, registry):
        raise SpecError(f"say which protocol that program speaks, as in uci:run={engine}")
    source = resolve(engine, registry)
    settings = MatchSettings()
    require_sandbox([source], settings)
    with closing(HostedPlayer(source, spec, registry, settings, seed=0)) as player:
        yield PlayerJudge(player)


def _is_a_bare_program(spec: str, registry: Registry) -> bool:
    """It would be taken for a bot on our own lines, which a judge seldom is."""
    if spec in registry.players or Spec.is_bot_file(spec):
        return False
    return shutil.which(spec) is not None


def _analysis_in(choice: Choice) -> Analysis | None:
    """What a player's info says of its move, and of the play that follows."""
    found = Analysis.from_info(choice.info)
    if choice.move is None or found is None:
        return None
    line: tuple[Move, ...] = (choice.move,)
    match choice.info:
        case {"line": [choice.move, *rest]}:
            line = (choice.move, *map(str, rest))
    return replace(found, lines={choice.move: line})
