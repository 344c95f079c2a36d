"""Checks that a player keeps the contract, made in real games against random moves."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

from plyground.checks.audit.allowed import CLOCK, DATES
from plyground.checks.audit.watch import WATCHED
from plyground.checks.contract.result import Checked
from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit, Turn
from plyground.errors import SpecError, Unavailable
from plyground.frontend import Advance, progress, setting
from plyground.matches.game import Game
from plyground.matches.match import Match
from plyground.matches.referee import Listener
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat, SeatOptions
from plyground.seats.botfile import BotFileSource
from plyground.seats.resolving import require_sandbox, resolve
from plyground.submissions.find import find_one
from plyground.tournaments.entrants import entrant_of

GAMES = 6
_CHECKS = ("legal replies", "time", "repeatability")
_ENDING = "end of game"  # listed only if it fails, as most players do nothing then
_QUIET = SeatOptions(warns=False)
_UNAVAILABLE = "raised plyground.errors.Unavailable"  # how such a forfeit's message begins
_READS_VARIABLES = re.compile(rb"environ|[gG]etenv|process\.env")
_SLACK_SECONDS = 0.05  # the cost of reaching the player, on a busy machine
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
    *,
    ungraded: bool = False,
) -> Checked:
    """Play each game twice. A person is not checked at all.

    A bot file or a program runs as a submission, unless `ungraded`. A player that is unavailable
    has broken no promise, so that raises `Unavailable`.
    """
    start = Position.load(board or source.default_board, registry=registry)
    if source.kind == "person":
        return Checked(not_run=list(_CHECKS))
    if games < 1:
        return Checked(dict.fromkeys(_CHECKS)).cut_short()
    if source.kind == "file" and not (source.is_submission or ungraded):
        # It must pass here only if it would when it is graded. But it is the user's own, and so
        # needs no sandbox.
        settings = replace(settings, sandbox=bool(settings.sandbox))
        source = _as_a_submission(source, registry)
        return _check_as_graded(_Trial(source, start, games, seed, registry, settings))
    return _Trial(source, start, games, seed, registry, settings).check()


@dataclass
class _Trial:
    """One player's games, and what they have shown."""

    source: PlayerSource
    start: Position
    games: int
    seed: int
    registry: Registry
    settings: MatchSettings
    checked: Checked = field(default_factory=lambda: Checked(dict.fromkeys(_CHECKS)))

    def check(self) -> Checked:
        """Run the checks, as far as the first that stops a game."""
        require_sandbox([self.source], self.settings)
        watched, usual = self._seats()
        with progress("Checking", 2 * self.games) as advance:
            first = self._judged(watched, range(self.games), advance)
            if not self.checked.passed:
                return self.checked.cut_short()
            # In another order, so that what one game leaves for the next will show.
            second = self._judged(usual, reversed(range(self.games)), advance)
            if not self.checked.passed:
                return self.checked.cut_short()

        self.checked.problems["time"] = _lateness([*first, *second], self.settings)
        where = _first_difference(first, second)
        if where and usual.wants_result:
            where = self._difference_without_results()
        if where:
            problem = f"with the same seed it chose differently {where}"
            self.checked.problems["repeatability"] = f"{problem}; {_advice(watched.findings)}"
        return self.checked

    def _seats(self) -> tuple[Seat, Seat]:
        """A seat in which it is watched, and one where it usually runs.

        For a registered player the usual place is here, with the global `random` unseeded.
        """
        # What the watch finds picks the advice. It would seed the global `random` for a function,
        # which no match does.
        watching = replace(WATCHED, warns=False) if self.source.spec else _QUIET
        usual = replace(self.settings, isolate=None)
        return (
            self.source.open(self.start.spec, self.registry, self.settings, watching),
            self.source.open(self.start.spec, self.registry, usual, _QUIET),
        )

    def _judged(self, seat: Seat, indexes: Iterable[int], advance: Advance) -> list[GameRecord]:
        """Play the games with these indexes, up to the first problem, and note that."""
        played = []
        with self._match(seat) as match:
            for game in match.games(indexes):
                if game.forfeit:
                    name = "time" if game.forfeit == "timeout" else "legal replies"
                    self.checked.problems[name] = f"{game.forfeit}\n{game.fault}"
                    break
                failure = seat.failure_to_finish
                if failure and not _is_an_outage(failure):
                    problem = f"After a game it {failure.message}.\n{failure.traceback}"
                    self.checked.problems[_ENDING] = problem.rstrip()
                    break
                played.append(game)
                advance(1)
        return played

    def _difference_without_results(self) -> str | None:
        """A player may learn from its results. So play both ways again, and tell it none."""
        passes = []
        orders = range(self.games), reversed(range(self.games))
        for seat, indexes in zip(self._seats(), orders, strict=True):
            with self._match(seat, _WithholdResults(seat)) as match:
                passes.append(list(match.games(indexes)))
        first, second = passes
        if any(game.forfeit for game in (*first, *second)):
            return None  # it counts on hearing each result, as in a match it does
        if where := _first_difference(first, second):
            return f"{where}, even when it was told no results to learn from"
        return None

    def _match(self, seat: Seat, *listeners: Listener) -> Match:
        opponent = resolve(_any_move, self.registry)
        return Match(
            seats=(seat, opponent.open(self.start.spec, self.registry, MatchSettings())),
            names=(seat.name, "random"),
            start=self.start,
            registry=self.registry,
            settings=self.settings,
            seed=self.seed,
            pair=(),
            listeners=list(listeners),
        )


@dataclass
class _WithholdResults(Listener):
    """The referee tells listeners of a result first, and then the seats that want it."""

    seat: Seat

    def finished(self, game: Game) -> None:
        self.seat.wants_result = False


def _check_as_graded(trial: _Trial) -> Checked:
    """Check the user's own bot as a submission, and say where that may be all that is wrong."""
    advice = f"To check it as `play` runs it, add {setting('ungraded')}."
    files = trial.source.bundle.files.values() if trial.source.bundle else ()
    reads_variables = any(_READS_VARIABLES.search(file) for file in files)
    if reads_variables:
        advice = f"As when it is graded, it got none of your environment variables. {advice}"
    try:
        checked = trial.check()
    except SpecError as error:
        if reads_variables:
            raise SpecError(f"{error}\n{advice}") from error
        raise
    problem = checked.problems["legal replies"] or ""
    if problem.startswith(f"crash\nIt {_UNAVAILABLE}"):
        raise Unavailable(
            f"{trial.source.spec} is unavailable, so it was not checked. {problem.splitlines()[1]} "
            f"A graded bot is not asked again, and loses that game. {advice}"
        )
    if problem and reads_variables:
        checked.problems["legal replies"] = f"{problem}\n{advice}"
    return checked


def unable(why: str) -> Checked:
    """The result for a bot that cannot be started."""
    return Checked(dict.fromkeys(_CHECKS) | {"legal replies": f"It {why}"}).cut_short()


def _as_a_submission(source: PlayerSource, registry: Registry) -> PlayerSource:
    """A bot file gets those files alone that `grade` would give it."""
    if not isinstance(source, BotFileSource) or source.options:
        return replace(source, is_submission=True)
    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        submission = find_one(Path(source.path), Path(scratch).resolve(), registry=registry)
        entrant = entrant_of(submission, registry)
    if entrant.failure:
        raise SpecError(f"{source.path} {entrant.failure.message}")
    return entrant.source


def _is_an_outage(failure: Forfeit) -> bool:
    return failure.code == "disconnect" or failure.message.startswith(_UNAVAILABLE)


def _any_move(turn: Turn) -> Move:
    return turn.rng.choice(turn.board.legal_moves())


def _lateness(games: Sequence[GameRecord], settings: MatchSettings) -> str | None:
    """A move that needed the grace is a problem, although it lost no game."""
    slowest = max((seconds or 0 for game in games for seconds in game.times), default=0)
    if settings.clock or slowest <= settings.move_time + _SLACK_SECONDS:
        return None
    return f"a move took {slowest:.2f} s of the {settings.move_time:g} allowed"


def _first_difference(games: Sequence[GameRecord], backwards: Sequence[GameRecord]) -> str | None:
    for game, again in zip(games, reversed(backwards), strict=True):
        if where := _where_they_differ(game, again):
            return where
    return None


def _where_they_differ(game: GameRecord, again: GameRecord) -> str | None:
    """None if the games are the same, or first differ at a move that the clock cut short."""
    for ply, (move, other_move) in enumerate(zip_longest(game.moves, again.moves)):
        if move == other_move:
            continue
        if _ran_out_of_time(game, ply) or _ran_out_of_time(again, ply):
            return None
        return f"after {' '.join(game.moves[:ply]) or 'no moves'}"
    return None


def _ran_out_of_time(game: GameRecord, ply: int) -> bool:
    info = game.infos[ply] if ply < len(game.infos) else None
    return bool(info and info.get("out_of_time"))


def _advice(findings: set[str] | None) -> str:
    if findings is None:  # a program or a service, which cannot be read
        return f"{_ABOUT_THE_CLOCK}, or answer `move 3 out_of_time`. Otherwise {_ABOUT_DICE}"
    if findings & {CLOCK, DATES}:
        return f"it reads the clock: {_ABOUT_THE_CLOCK}"
    return _ABOUT_DICE
