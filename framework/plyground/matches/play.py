"""Playing from Python: one move, one game, or a match's games."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Unpack

from plyground.core import seeds
from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.record import GameRecord
from plyground.core.replies import accept, json_ready
from plyground.core.settings import MAX_GAMES, Limits, MatchSettings, check_count
from plyground.core.turn import Choice, Quit
from plyground.errors import IllegalMoveError, SpecError, blaming_board
from plyground.frontend import setting
from plyground.matches.game import Game
from plyground.matches.keeper import keeping
from plyground.matches.match import Match
from plyground.matches.observers import observers_of
from plyground.matches.openings import Openings, live_position
from plyground.matches.referee import Listener, people_among, referee
from plyground.matches.result import MatchResult
from plyground.positions.position import Position, turn_at
from plyground.registry.registry import Registry, installed
from plyground.seats.base import Seat
from plyground.seats.resolving import PlayerLike, board_for, resolve
from plyground.text import one_line, quoted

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
    board: str | None = None,
    seed: int | None = None,
    registry: Registry | None = None,
    opening: str | Iterable[str] = (),
    fen: str | None = None,
    **limits: Unpack[Limits],
) -> GameRecord:
    """Referee one game between specs or callables. Nothing is printed or stored."""
    registry = registry or installed()
    settings = MatchSettings.from_keywords(**limits) if limits else _DEFAULTS
    start, seats = _open_seats((first, second), board, opening, fen, registry, settings)
    names = (seats[0].name, seats[1].name)
    _refuse_one_label_for_both(seats, names)
    try:
        game = Game(
            start,
            seed=seed,
            registry=registry,
            settings=settings,
            players=names,
            people=people_among(seats),
        )
        referee(game, seats, observers_of(registry))
    finally:
        for seat in seats:
            seat.close()
    return game.record()


def open_match(
    players: Sequence[PlayerLike],
    registry: Registry,
    settings: MatchSettings,
    *,
    board: str | None,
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
    if games is not None:
        check_count("games", games, 1, MAX_GAMES)
    start, seats = _open_seats(players, board, opening, fen, registry, settings)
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


def play_games(
    match: Match,
    games: int,
    keep: Callable[[GameRecord], object],
    *,
    save: bool,
    view: Listener | None = None,
) -> None:
    """Give `keep` each game as it ends, until the match does or a person quits.

    With a `view`, progress is not reported.
    """
    repeats_a_game = match.game_seed is not None or match.follow
    if repeats_a_game and (games > 1 or match.openings != Openings()):
        raise SpecError(
            f"{setting('game_seed')} and {setting('follow')} are for one game; "
            f"drop {setting('games')}, {setting('opening_plies')} and {setting('openings')}"
        )
    with keeping(match, None if view else games, keep, save=save) as keeper, suppress(Quit):
        listeners = list(match.listeners)
        if keeper.recorder:
            listeners.append(keeper.recorder)
        listeners.append(keeper)
        if view:  # after the keeper, so that Ctrl-C while a result is shown loses nothing
            listeners.append(view)
        match = replace(match, listeners=listeners)
        for index in range(games):
            match.game(index)


def run_match(match: Match, games: int, *, save: bool, view: Listener | None = None) -> MatchResult:
    """Play as `play_games` does, and return all the games."""
    played: list[GameRecord] = []
    play_games(match, games, played.append, save=save, view=view)
    return MatchResult.of(match, played)


def checked_name(name: str) -> str:
    """Return a person's name without its outer spaces, or raise `SpecError`."""
    name = name.strip()
    is_visible = any(each.isprintable() and not each.isspace() for each in name)
    # Many scripts need other spaces than ours, or joiners, which Python does not call printable.
    if not is_visible or one_line(name, MAX_NAME_CHARS) != name:
        raise SpecError(f"a name must be 1 to {MAX_NAME_CHARS} printable characters")
    return name


def _open_seats(
    players: Sequence[PlayerLike],
    board: str | None,
    opening: str | Iterable[str],
    fen: str | None,
    registry: Registry,
    settings: MatchSettings,
) -> tuple[Position, list[Seat]]:
    """Find the start, and seat each player. None of their code runs until a game starts."""
    sources = [resolve(player, registry) for player in players]
    start = live_position(board_for(sources, board), opening, registry, fen)
    return start, [source.open(start.spec, registry, settings) for source in sources]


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
    labels = [seat.source.given_label for seat in seats]
    places = [index for index, seat in enumerate(seats) if seat.interactive and not labels[index]]
    if len(people) > len(places):
        raise SpecError(
            f"{setting('name')} is for people, and this match has {len(places)}"
            f"{' with no label' if any(labels) else ''}; give fewer names"
        )
    names = [seat.name for seat in seats]
    for place, name in zip(places, people, strict=False):
        names[place] = checked_name(name)
    _refuse_one_label_for_both(seats, names)
    return tuple(names)


def _refuse_one_label_for_both(seats: Sequence[Seat], names: Sequence[str]) -> None:
    if names[0] == names[1] and (seats[0].source.given_label or seats[1].source.given_label):
        raise SpecError(f"both players are called {quoted(names[0])}; give each its own label")
