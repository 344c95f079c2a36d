"""Finding baselines that rise on a board, by playing each against the last that was kept."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean
from typing import TypeAlias

from plyground.core.book import Opening
from plyground.core.record import GameRecord
from plyground.core.settings import MAX_SECONDS, MatchSettings
from plyground.errors import BoardError, SpecError
from plyground.frontend import progress, setting
from plyground.grading.gauntlet import STUDENT_KEY
from plyground.grading.kit.openings import fair_openings
from plyground.isolation.processors import cores
from plyground.matches.openings import Openings
from plyground.matches.play import open_match
from plyground.matches.result import MatchResult
from plyground.positions.position import Position
from plyground.registry.registry import Registry, installed
from plyground.stats.elo import rate
from plyground.stats.score import Score
from plyground.tournaments.workers.local import LocalWorkers

WEAKEST = "random"
SEED = 1
GAMES = 20
"""The games of a rubric's level, and of one round of measuring."""
_MOST_GAMES = 60
_CLEAR_SHARE = 0.65
_HOPELESS_SHARE = 0.55
_SURENESS = 0.99
_SCREENING_SHARE = 0.2  # of the time for measuring
_GRADING_SECONDS = 30
"""How long all the baselines together may think, for one student."""

Play: TypeAlias = Callable[[str, str, range], list[GameRecord]]
"""Plays the games with these indexes between two specs, or raises `TimeoutError`."""


@dataclass(frozen=True)
class Trial:
    """How a player did against an opponent."""

    player: str
    opponent: str
    score: Score
    moves: float
    """How many moves it made in a game, on average."""
    seconds: float
    """How long it thought in a game, on average."""

    @property
    def is_clear_win(self) -> bool:
        sureness = rate(2, {(0, 1): self.score}).sureness(0, 1)
        return self.score.share >= _CLEAR_SHARE and sureness >= _SURENESS


@dataclass
class Ladder:
    """The baselines, weakest first. The first has played itself, and so has a starter's score."""

    kept: list[Trial]
    no_stronger: list[Trial] = field(default_factory=list)
    too_slow: list[str] = field(default_factory=list)
    openings: tuple[Opening, ...] = ()
    """Where its games started. With none, they started at the beginning."""


def measure(board: str, registry: Registry, seconds: float) -> Ladder:
    """Play for at most `seconds`, on workers, since only a process can be stopped in mid-move."""
    deadline = time.monotonic() + seconds

    def play(player: str, opponent: str, indexes: range) -> list[GameRecord]:
        game = partial(_game, player, opponent, board, Openings.listed(book))
        futures = [workers.submit(partial(game, index)) for index in indexes]
        return [future.result(deadline - time.monotonic()) for future in futures]

    with closing(LocalWorkers(min(cores(), GAMES), registry, pinned=False)) as workers:
        try:
            screening = partial(_openings, board, _SCREENING_SHARE * seconds)
            book = workers.submit(screening).result(seconds)
            return replace(climb(list(candidates_in(registry)), play), openings=book)
        except TimeoutError:
            raise SpecError(
                f"{board} is too slow to play even {GAMES} random games in {seconds:g} s; choose a "
                f"smaller or quicker board, or give more {setting('seconds')}"
            ) from None


def climb(candidates: list[str], play: Play) -> Ladder:
    """Keep each candidate that clearly beats the last one kept, until one is too slow."""
    with progress("Measuring baselines", len(candidates) + 1) as advance:
        ladder = Ladder([_trial(WEAKEST, WEAKEST, play)])
        advance(1)
        untried = candidates.copy()
        with suppress(TimeoutError):
            while untried:
                trial = _trial(untried[0], ladder.kept[-1].player, play)
                if not trial.is_clear_win:
                    ladder.no_stronger.append(trial)
                elif _slows_grading(trial, ladder.kept):
                    break
                else:
                    ladder.kept.append(trial)
                untried.pop(0)
                advance(1)
    ladder.too_slow = untried
    return ladder


def _slows_grading(trial: Trial, kept: list[Trial]) -> bool:
    """A second baseline is worth any wait, as a rubric without one tells no bots apart."""
    return len(kept) > 1 and GAMES * sum(each.seconds for each in (*kept, trial)) > _GRADING_SECONDS


def candidates_in(registry: Registry) -> Iterator[str]:
    """Yield the levels with a fixed effort, of the first player in the menu that has levels."""
    for entry in registry.players.in_menu_order():
        if entry.levels and entry.fixed_effort and entry.boards is None:
            for level in entry.levels:
                if not entry.fixed_effort(**entry.values({"level": str(level)})):
                    yield entry.at_level(level)
            return


def _trial(player: str, opponent: str, play: Play) -> Trial:
    """Play rounds until the answer is plain."""
    games: list[GameRecord] = []
    while True:
        games += play(player, opponent, range(len(games), len(games) + GAMES))
        result = MatchResult(board="", seed=SEED, players=(player, opponent), games=games)
        times = [_own_times(game) for game in games]
        trial = Trial(
            player, opponent, result.score, fmean(map(len, times)), fmean(map(sum, times))
        )
        is_hopeless = player == opponent or trial.score.share < _HOPELESS_SHARE
        if trial.is_clear_win or is_hopeless or len(games) >= _MOST_GAMES:
            return trial


def _own_times(game: GameRecord) -> list[float]:
    """Return the seconds of each move that the first of the game's players chose."""
    plies = range(game.opening_plies, len(game.moves))
    return [game.times[ply] or 0 for ply in plies if game.player_index(game.movers[ply]) == 0]


def _openings(board: str, seconds: float) -> tuple[Opening, ...]:
    """On a worker: choose the rubric's openings."""
    return fair_openings(Position.replay(board), GAMES // 2, SEED, installed(), seconds)


def _game(player: str, opponent: str, board: str, openings: Openings, index: int) -> GameRecord:
    """On a worker: play the very game that `grade` would, if `player` were handed in."""
    settings = MatchSettings(move_time=MAX_SECONDS)
    with open_match((player, opponent), installed(), settings, board=board, seed=SEED) as match:
        game = replace(match, openings=openings, pair=(STUDENT_KEY, opponent)).game(index)
    if game.fault:
        raise BoardError(
            f"a baseline cannot play {board}: it {game.fault.message}; try `plyground check`\n"
            f"{game.fault.traceback}"
        )
    return replace(game, final_board=None)
