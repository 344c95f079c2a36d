"""Checks that a player keeps the contract, made in real games against random moves."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from plyground.checks.audit.watch import CLOCK, DATES
from plyground.checks.contract.result import Checked
from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.core.turn import Turn
from plyground.errors import SpecError
from plyground.frontend import Advance, progress
from plyground.matches.match import Match
from plyground.matches.referee import Listener, PlayedMove, RefereedGame
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat
from plyground.seats.botfile import BotFile
from plyground.seats.local import LocalSeat
from plyground.seats.placement import require_sandbox

GAMES = 6
_CHECKS = ("legal replies", "time", "repeatability")
_CLOCK_SLACK = 0.05  # seconds: the cost of reaching the player, on a busy machine
_ABOUT_THE_CLOCK = (
    'if the clock cuts a search short, say so: return Choice(move, {"out_of_time": True})'
)
_ABOUT_DICE = (
    "take random numbers from turn.rng or the turn's seed, and keep nothing from game to game"
)


def check(
    source: PlayerSource,
    board: str | None,
    games: int,
    seed: int,
    registry: Registry,
    settings: MatchSettings,
) -> Checked:
    """Play each game twice. A bot file or a program runs as a submission; a person, not at all."""
    start = Position.load(board or source.default_board, registry=registry)
    if source.kind == "person":
        return Checked(not_run=list(_CHECKS))
    checked, notes = Checked(dict.fromkeys(_CHECKS)), _Notes()
    if games < 1:
        return checked.cut_short()
    if source.kind == "file" and not source.is_submission:
        # It must pass here only if it would when it is graded. But it is the user's own, and so
        # needs no sandbox.
        source = _as_a_submission(source, registry)
        settings = replace(settings, sandbox=bool(settings.sandbox))
    require_sandbox([source], settings)

    def play(seat: Seat, indexes: Iterable[int], advance: Advance) -> dict[int, GameRecord]:
        """The games with these indexes, up to the first forfeit."""
        played = {}
        with Match(
            seats=(seat, LocalSeat("random", "code", lambda: _any_move)),
            names=(seat.name, "random"),
            start=start,
            registry=registry,
            settings=settings,
            seed=seed,
            pair=(),
            listeners=[notes],
        ) as match:
            for index in indexes:
                played[index] = game = match.game(index)
                if game.forfeit:
                    name = "time" if game.forfeit == "timeout" else "legal replies"
                    checked.problems[name] = f"{game.forfeit}\n{game.fault}"
                    break
                advance(1)
        return played

    with progress("Checking", 2 * games) as advance:
        watched = source.open(start.spec, registry, settings)
        if source.spec:  # watching a function would seed the global `random` for it
            watched.watch()
        first = play(watched, range(games), advance)
        if not checked.passed:
            return checked.cut_short()
        # In another order, so that what one game leaves for the next will show; and where the
        # player usually runs: for a registered one that is here, with the global `random` unseeded.
        usual = source.open(start.spec, registry, replace(settings, isolate=None))
        second = play(usual, reversed(range(games)), advance)
    if not checked.passed:
        return checked.cut_short()

    if notes.slowest > settings.move_time + _CLOCK_SLACK:
        late = f"a move took {notes.slowest:.2f} s of the {settings.move_time:g} allowed"
        checked.problems["time"] = late
    for index, again in second.items():
        ply = _first_difference(first[index].moves, again.moves)
        if ply is not None and (again.seed, ply) not in notes.hurried:
            moves = " ".join(again.moves[:ply]) or "no moves"
            advice = _advice(watched.randomness)
            checked.problems["repeatability"] = (
                f"with the same seed it chose differently after {moves}; {advice}"
            )
    return checked


def unable(why: str) -> Checked:
    """The result for a bot that cannot be started."""
    return Checked(dict.fromkeys(_CHECKS) | {"legal replies": f"It {why}"}).cut_short()


def _as_a_submission(source: PlayerSource, registry: Registry) -> PlayerSource:
    """A bot file gets those files alone that `grade` would give it."""
    if not isinstance(source, BotFile) or source.options:
        return replace(source, is_submission=True)
    from plyground.submissions.find import find_one
    from plyground.tournaments.entrants import entrant_of

    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        entrant = entrant_of(find_one(Path(source.path), Path(scratch).resolve()), registry)
    if entrant.failure:
        raise SpecError(f"{source.path} {entrant.failure.message}")
    return entrant.source


class _Notes(Listener):
    def __init__(self) -> None:
        self.slowest = 0.0
        self.hurried: set[tuple[int, int]] = set()
        """The game's seed and the ply, of moves that the player said the clock had cut short."""

    def moved(self, game: RefereedGame, move: PlayedMove) -> None:
        self.slowest = max(self.slowest, move.seconds)
        if move.choice.info.get("out_of_time"):
            record = game.record()
            self.hurried.add((record.seed, len(record.moves) - 1))


def _advice(randomness: set[str] | None) -> str:
    if randomness is None:
        from_a_program = "or answer `move 3 out_of_time`"
        return f"{_ABOUT_THE_CLOCK}, {from_a_program}. Otherwise {_ABOUT_DICE}"
    return f"it reads the clock: {_ABOUT_THE_CLOCK}" if randomness & {CLOCK, DATES} else _ABOUT_DICE


def _any_move(turn: Turn) -> Move:
    return turn.rng.choice(turn.board.legal_moves())


def _first_difference(one: tuple[Move, ...], two: tuple[Move, ...]) -> int | None:
    if one == two:
        return None
    pairs = zip((*one, None), (*two, None), strict=False)
    return next(ply for ply, (a, b) in enumerate(pairs) if a != b)
