"""Playing a match: in this process, or else on a tournament's workers or into its kind of store.

Those are imported only where they are used, since they would slow the start of any other match.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, Unpack

from plyground.core.record import GameRecord
from plyground.core.settings import MAX_WORKERS, Limits, MatchSettings, check_count
from plyground.matches.match import Match
from plyground.matches.play import open_match, play_games
from plyground.matches.referee import Listener
from plyground.matches.result import MatchResult
from plyground.registry.registry import Registry, installed
from plyground.seats.resolving import PlayerLike


def play_match(
    a: PlayerLike,
    b: PlayerLike,
    *,
    board: str | None = None,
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
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    no_save: bool = True,
    times: bool = False,
    registry: Registry | None = None,
    **limits: Unpack[Limits],
) -> MatchResult:
    """Play `games` games between specs or callables, as `plyground play` does. Nothing is printed.

    With `out` the games are stored there, and the same call resumes. Otherwise, with
    `no_save=False`, they go into the user's scores.
    """
    path = None if out is None else Path(out)
    registry = registry or installed()
    if path:
        from plyground.storage.roster import require_stored_board  # which most matches do without

        require_stored_board(path, board, registry)
    played: list[GameRecord] = []
    with open_match(
        (a, b),
        registry,
        MatchSettings.from_keywords(**limits),
        board=board,
        fen=fen,
        seed=seed_for(path, seed),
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
        play_anywhere(match, games, played.append, save=not no_save, workers=workers, out=path)
    return MatchResult.of(match, played, times=times)


def needs_workers(workers: int | None, out: Path | None) -> bool:
    """Whether a match with these settings is played by a tournament's workers."""
    if workers is not None and check_count("workers", workers, 1, MAX_WORKERS) > 1:
        return True
    return out is not None


def seed_for(out: Path | None, given: int | None) -> int | None:
    """Return the seed that was given; or else that of the match in `out`, so that it goes on."""
    if out is None or given is not None:
        return given
    from plyground.tournaments.match import stored_seed

    return stored_seed(out)


def play_anywhere(
    match: Match,
    games: int,
    keep: Callable[[GameRecord], object],
    *,
    save: bool,
    workers: int | None,
    out: Path | None,
    view: Listener | None = None,
) -> None:
    """Give `keep` each game of a match, wherever it is played. Only this process has a `view`."""
    if needs_workers(workers, out):
        from plyground.tournaments.match import play_on_workers

        play_on_workers(match, games, keep, save=save, workers=workers, out=out)
    else:
        play_games(match, games, keep, save=save, view=view)
