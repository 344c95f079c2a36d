"""Checks that a player keeps the contract, made in real games against random moves."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from plyground.checks.audit.allowed import CLOCK, DATES
from plyground.checks.audit.watch import WATCHED
from plyground.checks.contract.result import Checked
from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.core.turn import Turn
from plyground.errors import SpecError
from plyground.frontend import Advance, progress
from plyground.matches.match import Match
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import DEFAULT_OPTIONS, PlayerSource, Seat
from plyground.seats.botfile import BotFileSource
from plyground.seats.resolving import require_sandbox, resolve
from plyground.submissions.find import find_one
from plyground.tournaments.entrants import entrant_of

GAMES = 6
_CHECKS = ("legal replies", "time", "repeatability")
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
) -> Checked:
    """Play each game twice. A bot file or a program runs as a submission; a person, not at all."""
    start = Position.load(board or source.default_board, registry=registry)
    if source.kind == "person":
        return Checked(not_run=list(_CHECKS))
    checked = Checked(dict.fromkeys(_CHECKS))
    if games < 1:
        return checked.cut_short()
    if source.kind == "file" and not source.is_submission:
        # It must pass here only if it would when it is graded. But it is the user's own, and so
        # needs no sandbox.
        source = _as_a_submission(source, registry)
        settings = replace(settings, sandbox=bool(settings.sandbox))
    require_sandbox([source], settings)

    def play(seat: Seat, indexes: Iterable[int], advance: Advance) -> list[GameRecord]:
        """The games with these indexes, up to the first forfeit."""
        played = []
        opponent = resolve(_any_move, registry).open(start.spec, registry, MatchSettings())
        with Match(
            seats=(seat, opponent),
            names=(seat.name, "random"),
            start=start,
            registry=registry,
            settings=settings,
            seed=seed,
            pair=(),
        ) as match:
            for game in match.games(indexes):
                if game.forfeit:
                    name = "time" if game.forfeit == "timeout" else "legal replies"
                    checked.problems[name] = f"{game.forfeit}\n{game.fault}"
                    break
                played.append(game)
                advance(1)
        return played

    with progress("Checking", 2 * games) as advance:
        # What the watch finds picks the advice. It would seed the global `random` for a function,
        # which no match does.
        options = WATCHED if source.spec else DEFAULT_OPTIONS
        watched = source.open(start.spec, registry, settings, options)
        first = play(watched, range(games), advance)
        if not checked.passed:
            return checked.cut_short()
        # In another order, so that what one game leaves for the next will show; and where the
        # player usually runs: for a registered one that is here, with the global `random` unseeded.
        usual = source.open(start.spec, registry, replace(settings, isolate=None))
        second = play(usual, reversed(range(games)), advance)
    if not checked.passed:
        return checked.cut_short()

    checked.problems["time"] = _lateness([*first, *second], settings)
    for game, again in zip(first, reversed(second), strict=True):
        if where := _where_they_differ(game, again):
            problem = f"with the same seed it chose differently {where}"
            checked.problems["repeatability"] = f"{problem}; {_advice(watched.findings)}"
            break
    return checked


def unable(why: str) -> Checked:
    """The result for a bot that cannot be started."""
    return Checked(dict.fromkeys(_CHECKS) | {"legal replies": f"It {why}"}).cut_short()


def _as_a_submission(source: PlayerSource, registry: Registry) -> PlayerSource:
    """A bot file gets those files alone that `grade` would give it."""
    if not isinstance(source, BotFileSource) or source.options:
        return replace(source, is_submission=True)
    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        entrant = entrant_of(find_one(Path(source.path), Path(scratch).resolve()), registry)
    if entrant.failure:
        raise SpecError(f"{source.path} {entrant.failure.message}")
    return entrant.source


def _any_move(turn: Turn) -> Move:
    return turn.rng.choice(turn.board.legal_moves())


def _lateness(games: Sequence[GameRecord], settings: MatchSettings) -> str | None:
    """A move that needed the grace is a problem, although it lost no game."""
    slowest = max((seconds or 0 for game in games for seconds in game.times), default=0)
    if settings.clock or slowest <= settings.move_time + _SLACK_SECONDS:
        return None
    return f"a move took {slowest:.2f} s of the {settings.move_time:g} allowed"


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
