"""Playing from Python: one move, one game, or a match."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import Literal, Unpack

from plyground.core import seeds
from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.record import GameRecord
from plyground.core.replies import accept, json_ready
from plyground.core.settings import MAX_GAMES, Limits, MatchSettings, check_count
from plyground.core.turn import Choice, Quit
from plyground.errors import IllegalMoveError, SpecError, blaming_board
from plyground.frontend import progress, setting
from plyground.matches.game import Game
from plyground.matches.match import Match, open_seats
from plyground.matches.observers import observers_of
from plyground.matches.openings import Openings, live_position
from plyground.matches.referee import Listener, people_among, referee
from plyground.matches.result import MatchResult
from plyground.positions.position import DEFAULT_BOARD, Position, turn_at
from plyground.registry.registry import Registry, installed
from plyground.seats.base import Seat
from plyground.seats.resolving import PlayerLike, resolve

MAX_NAME_CHARS = 40

# These are made once, since making settings takes as long as a quick move.
_DEFAULTS = MatchSettings()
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
    limit = limit or NO_LIMIT
    turn = turn_at(position.spec, position.moves, position.board, seed, limit, seeds.new_game_id())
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
    **limits: Unpack[Limits],
) -> GameRecord:
    """Referee one game between specs or callables. Nothing is printed or stored."""
    registry = registry or installed()
    settings = MatchSettings.from_keywords(**limits) if limits else _DEFAULTS
    start = live_position(board, opening, registry, fen)
    seats = open_seats((first, second), start, registry, settings)
    try:
        game = Game(
            start,
            seed=seed,
            registry=registry,
            settings=settings,
            players=(seats[0].name, seats[1].name),
            people=people_among(seats),
        )
        referee(game, seats, observers_of(registry))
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
    game_seed: int | None = None,
    follow: str | Iterable[str] = (),
    no_save: bool = True,
    times: bool = False,
    registry: Registry | None = None,
    **limits: Unpack[Limits],
) -> MatchResult:
    """Play `games` games between specs or callables, as `plyground play` does. Nothing is printed.

    With `no_save=False` the games go into the user's scores.
    """
    with open_match(
        (a, b),
        registry or installed(),
        MatchSettings.from_keywords(**limits),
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
        result = run_match(match, games, save=not no_save)
    return replace(result, times=times)


def open_match(
    players: Sequence[PlayerLike],
    registry: Registry,
    settings: MatchSettings,
    *,
    board: str,
    fen: str | None = None,
    seed: int | None = None,
    opening: str | Iterable[str] = (),
    opening_plies: int | None = None,
    openings: str | os.PathLike[str] | None = None,
    games: int | None = None,
    first: str = "a",
    swap: bool = True,
    people: Sequence[str] = (),
    game_seed: int | None = None,
    follow: str | Iterable[str] = (),
) -> Match:
    """Check what a caller asked for, and seat the players. `people` are their names, in order."""
    seed = seeds.given_or_fresh(seed)
    if game_seed is not None:
        game_seed = check_count("game_seed", game_seed, 0, seeds.SEED_LIMIT)
    start = live_position(board, opening, registry, fen)
    seats = open_seats(players, start, registry, settings)
    return Match(
        seats=seats,
        names=_names(seats, people),
        start=start,
        registry=registry,
        settings=settings,
        seed=seed,
        openings=Openings.given(start, opening_plies or 0, openings, registry, games),
        first=_first_seat(first, seed),
        swap=swap,
        game_seed=game_seed,
        follow=start.continued(follow).moves[len(start.moves) :],
        listeners=observers_of(registry),
    )


def run_match(match: Match, games: int, *, save: bool, view: Listener | None = None) -> MatchResult:
    """Play a match until it ends or a person quits. With a `view`, progress is not reported."""
    check_count("games", games, 1, MAX_GAMES)
    repeats_a_game = match.game_seed is not None or match.follow
    if repeats_a_game and (games > 1 or match.openings != Openings()):
        raise SpecError(
            f"{setting('game_seed')} and {setting('follow')} are for one game; "
            f"drop {setting('games')}, {setting('opening_plies')} and {setting('openings')}"
        )
    played = []
    with ExitStack() as stack:
        listeners = list(match.listeners)
        if save:
            from plyground.matches.recorder import Recorder  # SQLite is slow to import

            recorder = Recorder([seat.spec for seat in match.seats], saved=match.resumed)
            listeners.append(stack.enter_context(recorder))
        if view:  # after the recorder, so that Ctrl-C while a result is shown loses nothing
            listeners.append(view)
        advance = None
        if games > 1 and not view:
            advance = stack.enter_context(progress("Playing", games))

        match = replace(match, listeners=listeners)
        with suppress(Quit):
            for game in match.games(range(games)):
                played.append(game)
                if advance:
                    advance(1)
    return MatchResult(
        board=match.start.spec,
        seed=match.seed,
        players=tuple(seat.name for seat in match.seats),
        games=tuple(played),
    )


def checked_name(name: str) -> str:
    """Return a person's name without its outer spaces, or raise `SpecError`."""
    if not (0 < len(name.strip()) <= MAX_NAME_CHARS and name.isprintable()):
        raise SpecError(f"a name must be 1 to {MAX_NAME_CHARS} printable characters")
    return name.strip()


def _first_seat(first: str, seed: int) -> int:
    match str(first).lower():
        case "a":
            return 0
        case "b":
            return 1
        case "random":
            return seeds.derive(seed, "first") % 2
    raise SpecError(f"{setting('first')} must be a, b or random, not {first!r}")


def _names(seats: Sequence[Seat], people: Sequence[str]) -> tuple[str, ...]:
    """Return each seat's name, with the `people`'s own for as many as have given one."""
    places = [index for index, seat in enumerate(seats) if seat.interactive]
    if len(people) > len(places):
        raise SpecError(
            f"{setting('name')} is for people, and this match has {len(places)}; give fewer names"
        )
    names = [seat.name for seat in seats]
    for place, name in zip(places, people, strict=False):
        names[place] = checked_name(name)
    return tuple(names)
