"""Playing from Python: one move, one game, or a match."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from plyground.core import seeds
from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.record import GameRecord
from plyground.core.replies import accept, json_ready
from plyground.core.settings import MAX_GAMES, GameClock, MatchSettings, check_count
from plyground.core.turn import Choice, Quit
from plyground.errors import IllegalMoveError, SpecError, blaming_board
from plyground.frontend import progress, setting
from plyground.matches.match import Match
from plyground.matches.observers import observers_of
from plyground.matches.openings import Openings, live_position
from plyground.matches.referee import Listener, RefereedGame
from plyground.matches.result import MatchResult
from plyground.positions.fen import with_fen
from plyground.positions.position import DEFAULT_BOARD, Position, turn_at
from plyground.registry.registry import Registry, installed
from plyground.seats.base import Seat
from plyground.seats.sources import PlayerLike, resolve

MAX_NAME_CHARS = 40
_IN_PROCESS = MatchSettings(isolate=False)


def choose_move(
    player: PlayerLike,
    position: Position,
    *,
    seed: int = 0,
    limit: Limit | None = None,
    registry: Registry | None = None,
) -> Choice:
    """Ask a player, in this process, for one checked move. `Forfeit` says why it gave none.

    `seed` is the turn's. A bot file is loaded for each call; `load_bot` loads it once.
    """
    with blaming_board():
        legal = position.board.legal_moves()
    if not legal:
        raise IllegalMoveError("the game is already over")
    turn = turn_at(position.spec, position.moves, position.board, seed, limit or NO_LIMIT)
    registry = registry or installed()
    with closing(resolve(player, registry).open(position.spec, registry, _IN_PROCESS)) as seat:
        try:
            seat.start(position)
            move, info = accept(seat.ask(turn), legal, position.board)
        finally:
            seat.finish()
    return Choice(move, json_ready(info))


def play_game(
    first: PlayerLike,
    second: PlayerLike,
    *,
    board: str = DEFAULT_BOARD,
    seed: int | None = None,
    registry: Registry | None = None,
    opening: str | Iterable[str] = (),
    fen: str | None = None,
    move_time: float = MatchSettings.move_time,
) -> GameRecord:
    """Referee one game between specs or callables. Nothing is printed or stored."""
    registry, settings = registry or installed(), _timed(move_time)
    start = live_position(with_fen(board, fen, registry), opening, registry)
    seats = [
        resolve(each, registry).open(start.spec, registry, settings) for each in (first, second)
    ]
    try:
        names, seed = (seats[0].name, seats[1].name), seeds.given_or_fresh(seed)
        game = RefereedGame(start, seats, registry, settings, players=names, seed=seed)
        game.run(observers_of(registry))
    finally:
        for seat in seats:
            seat.close()
    return game.record()


def play_match(
    a: PlayerLike,
    b: PlayerLike,
    *,
    board: str = DEFAULT_BOARD,
    games: int = 1,
    seed: int | None = None,
    opening: str | Iterable[str] = (),
    fen: str | None = None,
    opening_plies: int = 0,
    openings: str | os.PathLike[str] | None = None,
    first: Literal["a", "b", "random"] = "a",
    no_swap: bool = False,
    name: str | Sequence[str] = (),
    move_time: float = MatchSettings.move_time,
    clock: str | float | None = None,
    grace: float = MatchSettings.grace,
    startup_time: float = MatchSettings.startup_time,
    max_plies: int = MatchSettings.max_plies,
    memory: int | None = None,
    sandbox: bool | None = None,
    forfeit_unreachable: bool = False,
    isolate: bool | None = None,
    game_seed: int | None = None,
    follow: str | Iterable[str] = (),
    no_save: bool = True,
    times: bool = False,
    registry: Registry | None = None,
) -> MatchResult:
    """Play `games` games between specs or callables, as `plyground play` does. Nothing is printed.

    With `no_save=False` the games go into the user's scores.
    """
    settings = MatchSettings(
        move_time=move_time,
        clock=GameClock.parse(clock),
        grace=grace,
        startup_time=startup_time,
        max_plies=max_plies,
        memory=memory,
        sandbox=sandbox,
        forfeit_unreachable=forfeit_unreachable,
        isolate=isolate,
    )
    with open_match(
        (a, b),
        registry or installed(),
        settings,
        board=board,
        fen=fen,
        seed=seed,
        opening=opening,
        opening_plies=opening_plies,
        openings=openings,
        games=games,
        first=first,
        swap=not no_swap,
        people=[name] if isinstance(name, str) else name,
        game_seed=game_seed,
        follow=follow,
    ) as match:
        return replace(run_match(match, games, save=not no_save), _times=times)


def open_match(
    players: Sequence[PlayerLike],
    registry: Registry,
    settings: MatchSettings,
    *,
    board: str,
    fen: str | None = None,
    seed: int | None = None,
    opening: str | Iterable[str] = (),
    opening_plies: int = 0,
    openings: str | os.PathLike[str] | None = None,
    games: int | None = None,
    first: str = "a",
    swap: bool = True,
    people: Sequence[str] = (),
    game_seed: int | None = None,
    follow: str | Iterable[str] = (),
) -> Match:
    """Check what a caller asked for, and seat the players. `people` are names, in order."""
    seed = seeds.given_or_fresh(seed)
    starters = {"a": 0, "b": 1, "random": seeds.derive(seed, "first") % 2}
    if str(first).lower() not in starters:
        raise SpecError(f"{setting('first')} must be a, b or random, not {first!r}")
    if game_seed is not None:
        game_seed = check_count("game_seed", game_seed, 0, seeds.SEED_LIMIT)
    board = with_fen(board, fen, registry)
    start = live_position(board, opening, registry)
    script = " ".join([*start.moves, *([follow] if isinstance(follow, str) else map(str, follow))])
    seats = [resolve(player, registry).open(start.spec, registry, settings) for player in players]
    return Match(
        seats=seats,
        names=_names(seats, people),
        start=start,
        registry=registry,
        settings=settings,
        seed=seed,
        openings=Openings.given(start, opening_plies, openings, registry, games),
        first=starters[first.lower()],
        swap=swap,
        game_seed=game_seed,
        follow=Position.load(board, script, registry=registry).moves[len(start.moves) :],
        listeners=observers_of(registry),
    )


def run_match(match: Match, games: int, *, save: bool, view: Listener | None = None) -> MatchResult:
    """Play a match until it ends or a person quits. With a `view`, progress is not reported."""
    from plyground.storage.scores import ScoreWriter  # a single game needs no SQLite

    check_count("games", games, 1, MAX_GAMES)
    if (match.game_seed is not None or match.follow) and (
        games > 1 or match.openings != Openings()
    ):
        raise SpecError(
            f"{setting('game_seed')} and {setting('follow')} are for one game; "
            f"drop {setting('games')}, {setting('opening_plies')} and {setting('openings')}"
        )
    played: list[GameRecord] = []
    reporting = nullcontext(None) if view or games == 1 else progress("Playing", games)
    with ExitStack() as stack:
        scores = stack.enter_context(ScoreWriter(enabled=save, at_once=bool(view)))
        storing: Listener = _OnFinish(scores.keep)
        if save and (match.has_people or match.resumed):
            from plyground.matches.keeping import Keeper

            storing = stack.enter_context(Keeper(match))
        advance = stack.enter_context(reporting)
        stack.enter_context(suppress(Quit))
        # A game is stored before it is shown, so that Ctrl-C in a review loses nothing.
        if view or match.has_people:
            match = replace(match, listeners=[*match.listeners, storing, *filter(None, [view])])
        for game in match.games(range(games)):
            played.append(game)
            if not (view or match.has_people):
                scores.keep(game)
            if advance:
                advance(1)
    return MatchResult(
        board=match.start.spec,
        seed=match.seed,
        players=tuple(seat.name for seat in match.seats),
        games=tuple(played),
        _has_people=match.has_people,
    )


@dataclass
class _OnFinish(Listener):
    call: Callable[[GameRecord], None]

    def finished(self, game: RefereedGame) -> None:
        self.call(game.record())


def checked_name(name: str) -> str:
    """A person's name, without its outer spaces."""
    if not (0 < len(name.strip()) <= MAX_NAME_CHARS and name.isprintable()):
        raise SpecError(f"a name must be 1 to {MAX_NAME_CHARS} printable characters")
    return name.strip()


def _names(seats: Sequence[Seat], people: Sequence[str]) -> tuple[str, ...]:
    places = [index for index, seat in enumerate(seats) if seat.interactive]
    if len(people) > len(places):
        raise SpecError(
            f"{setting('name')} is for people, and this match has {len(places)}; give fewer names"
        )
    named = dict(zip(places, map(checked_name, people), strict=False))
    return tuple(named.get(index, seat.name) for index, seat in enumerate(seats))


@lru_cache(maxsize=8)
def _timed(move_time: float) -> MatchSettings:
    return MatchSettings(move_time=move_time)
