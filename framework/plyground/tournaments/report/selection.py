"""Which of a tournament's games its page holds."""

from plyground.core.record import GameRecord
from plyground.storage import queries
from plyground.storage.store import Store
from plyground.tournaments.standings import Standings

MOST_GAMES = 1000
MOST_MOVES = 25_000


def chosen_games(standings: Standings, store: Store) -> dict[int, GameRecord]:
    """By id: the games that a reader will look for, and then others until a limit is reached.

    The former are kept whatever the limits. They are the faults that the page explains, a loss of
    each entrant to each opponent who beat it, and a game of each pair that only drew.
    """
    chosen = {number: game for row in standings.rows for number, game in row._faults}
    wanted = {
        (row.label, opponent, bool(score.losses))
        for row in standings.rows
        for opponent, score in row.against.items()
        if score.losses or (score.draws and not score.wins)
    }
    spare: dict[int, GameRecord] = {}
    for number, game in queries.current_games(store):
        if found := wanted & _examples(game):
            wanted -= found
            chosen[number] = game
        elif len(spare) < MOST_GAMES:
            spare[number] = game
        elif not wanted:
            break

    moves = sum(len(game.moves) for game in chosen.values())
    for number, game in spare.items():
        if number not in chosen:
            moves += len(game.moves)
            if len(chosen) >= MOST_GAMES or moves > MOST_MOVES:
                break
            chosen[number] = game
    return dict(sorted(chosen.items()))


def losers(game: GameRecord) -> list[int]:
    """The sides that lost: none in a draw, and both if both forfeited."""
    if game.winner is None:
        return [0, 1] if game.forfeit else []
    return [1 - game.winner]


def _examples(game: GameRecord) -> set[tuple[str, str, bool]]:
    """What the game is an example of: an entrant, its opponent, and whether it lost or drew."""
    names, lost = (game.name(0), game.name(1)), losers(game)
    return {(names[side], names[1 - side], bool(lost)) for side in lost or (0, 1)}
