"""Which games the page holds."""

import math
from collections.abc import Iterator, Sequence

from plyground.core.record import GameRecord
from plyground.storage import queries
from plyground.storage.store import Store
from plyground.tournaments.formats.rounds import first_number
from plyground.tournaments.standings import Standings

MOST_GAMES = 1000
MOST_MOVES = 25_000
MOST_MOVES_OF_ROUNDS = 120_000
"""The room for the games that a reader will look for, in a format that plays in rounds."""
_LATEST_GAMES = 8

FirstGames = Sequence[Sequence[int | None]]
"""For each pairing of each round, the id of its first game. A bye has None."""


def first_games(standings: Standings, store: Store, games_a_pair: int) -> FirstGames:
    """Find the game that each pairing of the rounds leads to."""
    found = []
    for index, pairings in enumerate(standings.rounds or ()):
        ids = queries.ids_of_number(store, first_number(index, games_a_pair))
        found.append([ids.get(pairing.players) for pairing in pairings])
    return found


def chosen_games(
    standings: Standings, store: Store, firsts: FirstGames = ()
) -> dict[int, GameRecord]:
    """The games that a reader will look for, and then others until a limit is reached, by id.

    The former are the faults that the page explains, the first game of each pairing of the rounds,
    a loss of each entrant to each opponent who beat it, and a game of each pair that only drew.
    """
    chosen = {kind.game_id: kind.game for row in standings.rows for kind in row.faults.shown()}
    room = math.inf if standings.rounds is None else MOST_MOVES_OF_ROUNDS
    for game_id in _leaders_first(standings, firsts):
        if room <= 0:
            break
        _, chosen[game_id] = queries.game_by_id(store, game_id)
        room -= len(chosen[game_id].moves)

    wanted = set(_wanted_examples(standings))
    spare: dict[int, GameRecord] = {}
    for game_id, game in queries.current_games(store):
        examples = _examples_in(game)
        if wanted & examples and room > 0:
            wanted -= examples
            if game_id not in chosen:
                room -= len(game.moves)
            chosen[game_id] = game
        elif len(spare) < MOST_GAMES:
            spare[game_id] = game
        elif not wanted or room <= 0:
            break

    moves = sum(len(game.moves) for game in chosen.values())
    for game_id, game in spare.items():
        if game_id in chosen:
            continue
        moves += len(game.moves)
        if len(chosen) >= MOST_GAMES or moves > MOST_MOVES:
            break
        chosen[game_id] = game
    return dict(sorted(chosen.items()))


def latest_games(store: Store) -> dict[int, GameRecord]:
    """The last few games that count, by id, the newest first."""
    return dict(store.games("current_games ORDER BY id DESC LIMIT ?", _LATEST_GAMES))


def losers(game: GameRecord) -> list[int]:
    """The sides that lost: none in a draw, and both if both forfeited."""
    if game.winner is None:
        return [0, 1] if game.forfeit else []
    return [1 - game.winner]


def _leaders_first(standings: Standings, firsts: FirstGames) -> list[int]:
    """The pairings' first games, by the place in the table of the better of their two players."""
    place = {row.label: index for index, row in enumerate(standings.rows)}
    placed = []
    for pairings, ids in zip(standings.rounds or (), firsts, strict=False):
        for pairing, game_id in zip(pairings, ids, strict=True):
            if game_id is not None:
                placed.append((min(place[label] for label in pairing.players), game_id))
    return [game_id for _, game_id in sorted(placed)]


def _wanted_examples(standings: Standings) -> Iterator[tuple[str, str, str]]:
    """An example is of an entrant, its opponent and its result."""
    for row in standings.rows:
        for opponent, score in row.against.items():
            if score.losses:
                yield row.label, opponent, "loss"
            elif not score.wins:
                yield row.label, opponent, "draw"


def _examples_in(game: GameRecord) -> set[tuple[str, str, str]]:
    names = (game.name(0), game.name(1))
    if sides := losers(game):
        return {(names[side], names[1 - side], "loss") for side in sides}
    return {(names[side], names[1 - side], "draw") for side in (0, 1)}
