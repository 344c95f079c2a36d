"""The questions that are asked of a store."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from plyground.core.record import BoardOrigin, GameRecord
from plyground.core.spending import Amounts
from plyground.errors import SpecError
from plyground.positions.position import SET_UP_OPTION
from plyground.storage.store import Store

# When a game has each result for a side, as the scores count it. If both forfeit, both lose.
_RESULTS = {
    "win": "winner = {side}",
    "loss": "(winner = 1 - {side} OR (winner IS NULL AND forfeit IS NOT NULL))",
    "draw": "winner IS NULL AND forfeit IS NULL",
}


class Tally(NamedTuple):
    """The games that two players, on these sides, ended in one way."""

    first: str
    second: str
    winner: int | None
    forfeit: str | None
    games: int
    distinct: int


class ScoreTable(NamedTuple):
    """The rows of `totals` for one board: Plyground's own of that spec, or else the plugins'."""

    board: str
    origin: BoardOrigin
    rows: list[dict[str, Any]]


@dataclass(frozen=True)
class GameFilter:
    """Which finished games are wanted. A field that is left empty lets every game through."""

    board: str = ""
    """The start of a spec: a name, and any whole options."""
    player: str = ""
    result: Literal["", "win", "loss", "draw"] = ""
    """The `player`'s result, or with no player, that of the side that moves first."""
    since: datetime | None = None
    until: datetime | None = None
    """The first moment that is too late."""

    def conditions(self) -> Iterator[tuple[str, list[object]]]:
        """Yield conditions on a row of `games`, each with the values of its placeholders."""
        if self.board:
            start = f"{self.board}," if ":" in self.board else f"{self.board}:"
            # This is twice as quick as `instr`. No spec has a "~" where an option's name begins.
            yield "board = ? OR board BETWEEN ? AND ?", [self.board, start, f"{start}~"]
        if self.player:
            yield "? IN (first, second)", [self.player]
        if self.result:
            for_first, for_second = (_RESULTS[self.result].format(side=side) for side in (0, 1))
            if self.player:
                either = f"(first = ? AND {for_first}) OR (second = ? AND {for_second})"
                yield either, [self.player, self.player]
            else:
                yield for_first, []
        if self.since:
            yield "finished_at >= ?", [_as_stored(self.since)]
        if self.until:
            yield "finished_at < ?", [_as_stored(self.until)]


_ALL_GAMES = GameFilter()


def _as_stored(moment: datetime) -> str:
    try:
        return moment.astimezone(UTC).isoformat(timespec="seconds")
    except (OverflowError, ValueError):
        raise SpecError(f"{moment} is too far from today; choose a nearer date") from None


def totals(store: Store) -> dict[str, Any]:
    """Return what `scores --json` prints: wins, losses and draws by board and player."""
    query = (
        "SELECT player, board, wins, losses, draws, assisted, set_up, person, origin, plugin"
        " FROM totals ORDER BY board, is_plugin, wins DESC, losses, draws DESC, player"
    )
    rows = [dict(row) for row in store.rows(query)]
    for row in rows:
        row["person"] = bool(row["person"])
        origin = BoardOrigin(row.pop("origin"), row.pop("plugin"))
        if origin.is_plugin:
            row["board_origin"] = origin.to_json()
    results = sum(row["wins"] + row["losses"] + row["draws"] for row in rows)
    return {"games": results // 2, "scores": rows}


def people_first(scores: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Sort the rows of `totals`: the boards that people play first, and on each, the people."""
    peoples_boards = {row["board"] for row in scores if row["person"]}

    def place(row: dict[str, Any]) -> tuple[bool, str, bool]:
        return row["board"] not in peoples_boards, row["board"], not row["person"]

    return sorted(scores, key=place)


def by_board(scores: Iterable[dict[str, Any]]) -> list[ScoreTable]:
    """Share out the rows of `totals` among tables, keeping their order."""
    groups: dict[tuple[str, bool], list[dict[str, Any]]] = {}
    for row in _without_fens(scores):
        groups.setdefault((row["board"], "board_origin" in row), []).append(row)
    tables = []
    for (board, is_plugin), rows in groups.items():
        origin = BoardOrigin()
        if is_plugin:
            origins = [BoardOrigin(**row["board_origin"]) for row in rows]
            origin = next((each for each in origins if each.name), origins[0])
        tables.append(ScoreTable(board, origin, rows))
    return tables


def _without_fens(scores: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Count games from a FEN as set-up games of the plain board, as a book has thousands."""
    merged: dict[tuple[object, ...], dict[str, Any]] = {}
    for row in scores:
        name, _, options = row["board"].partition(":")  # a stored spec may be one that is refused
        others = [each for each in options.split(",") if not each.startswith(f"{SET_UP_OPTION}=")]
        if ",".join(others) != options:
            board = f"{name}:{','.join(others)}" if others else name
            row = row | {"board": board, "set_up": row["wins"] + row["losses"] + row["draws"]}
        key = row["board"], "board_origin" in row, row["player"], row["person"]
        if key not in merged:
            merged[key] = dict(row)
            continue
        for column in ("wins", "losses", "draws", "assisted", "set_up"):
            merged[key][column] += row[column]
    return list(merged.values())


def latest_games(
    store: Store,
    most: int,
    before: int | None = None,
    wanted: GameFilter = _ALL_GAMES,
    lowest_id: int = 0,
) -> list[tuple[int, GameRecord]]:
    """Return the newest games that are `wanted`, or the newest whose ids are below `before`."""
    conditions = list(wanted.conditions())
    conditions.append(("id >= ?", [lowest_id]))
    if before:
        conditions.append(("id < ?", [before]))
    where = " AND ".join(f"({condition})" for condition, _ in conditions)
    values = [value for _, its_values in conditions for value in its_values]
    # The search reads only the index `listed`, which is a small part of the file.
    ids = f"SELECT id FROM games WHERE {where} ORDER BY id DESC LIMIT ?"
    return list(store.games(f"games WHERE id IN ({ids}) ORDER BY id DESC", *values, most))


def finished_at(store: Store, game_id: int) -> str:
    """Return the time at which a game ended."""
    [(moment,)] = store.rows("SELECT finished_at FROM games WHERE id = ?", game_id)
    return str(moment)


def latest_id(store: Store) -> int:
    """Return the id of the newest game, or 0 if there is none."""
    [(latest,)] = store.rows("SELECT max(id) FROM games")
    return int(latest or 0)


def game_by_id(store: Store, game_id: int | None) -> tuple[int, GameRecord]:
    """Return a game and its id; with no id, the latest."""
    latest = latest_id(store)
    if not latest:
        raise SpecError("no games have been stored yet; `plyground play` starts one")
    found = list(store.games("games WHERE id = ?", game_id or latest))
    if not found:
        raise SpecError(f"there is no game {game_id}; the ids run from 1 to {latest}")
    return found[0]


def all_games(store: Store, player: str | None) -> Iterator[tuple[int, GameRecord]]:
    """Yield every game, or every game of one player, oldest first.

    They are read a page at a time, so that a slow reader never holds up a writer.
    """
    source = "games WHERE id > ?1 AND (?2 IS NULL OR ?2 IN (first, second)) ORDER BY id LIMIT 500"
    last_id = 0
    while page := list(store.games(source, last_id, player)):
        yield from page
        last_id, _ = page[-1]


def current_ids(store: Store) -> set[int] | None:
    """Return the ids of the games that count; or None if no update has replaced any."""
    replaced = (
        "SELECT 1 FROM entrants WHERE withdrawn OR version > 1"
        " UNION ALL SELECT 1 FROM games WHERE annulled AND EXISTS (SELECT 1 FROM entrants) LIMIT 1"
    )
    if not list(store.rows(replaced)):
        return None
    return {game_id for (game_id,) in store.rows("SELECT id FROM current_games")}


def current_games(store: Store) -> Iterator[tuple[int, GameRecord]]:
    """Yield a tournament's games that count, every pair's first game before any pair's second."""
    return store.games("current_games ORDER BY round, one, two")


def games_between(store: Store, one: int, two: int) -> list[tuple[int, GameRecord]]:
    """Return the games that count between two entrants, in the order of their numbers."""
    return list(store.games("current_games WHERE one = ? AND two = ? ORDER BY round", one, two))


def ids_of_number(store: Store, number: int) -> dict[tuple[str, ...], int]:
    """Return the id of each game that counts and has this number, by its players' labels."""
    query = "SELECT first, second, id FROM current_games WHERE round = ?"
    return {(first, second): game_id for first, second, game_id in store.rows(query, number)}


def openings(store: Store) -> list[tuple[int, str, tuple[str, ...]]]:
    """Return the number of each pair of games that counts, with its board and opening moves."""
    query = "SELECT round / 2 AS pair, board, moves, opening_plies FROM current_games GROUP BY pair"
    rows = store.rows(query)
    return [(pair, board, tuple(moves.split()[:plies])) for pair, board, moves, plies in rows]


def forfeited_games(store: Store) -> Iterator[tuple[int, GameRecord]]:
    """Yield the forfeits among the games that count, in the order of `tallies`."""
    return store.games("current_games WHERE forfeit IS NOT NULL ORDER BY two, one, round")


def game_counts(store: Store) -> tuple[int, int]:
    """Return how many games there are, and how many of them belong to a tournament."""
    [(games, fixtures)] = store.rows("SELECT count(*), count(one) FROM games")
    return games, fixtures


def entrants_with_games(store: Store) -> set[int]:
    """Return the ids of the entrants whose present version has played, against anybody at all."""
    query = " UNION ".join(
        f"SELECT {seat} FROM games JOIN entrants"
        f" ON entrants.id = {seat} AND version = {seat}_version AND NOT annulled"
        for seat in ("one", "two")
    )
    return {number for (number,) in store.rows(query)}


def tallies(store: Store) -> list[Tally]:
    """Return a tournament's results, added up, in the order of their earliest games."""
    query = (
        "SELECT first, second, winner, forfeit, count(*), count(DISTINCT board || moves)"
        " FROM current_games GROUP BY 1, 2, 3, 4 ORDER BY two, one, min(round)"
    )
    return [Tally(*row) for row in store.rows(query)]


def repeats(store: Store, line_plies: int) -> Iterator[sqlite3.Row]:
    """Yield the two labels, `squares`, `shared` and `starts` of each pair that has any repeat.

    Lines are as in `stats.repeats`. `squares` adds up, for each game, how many of the pair's games
    are on its line. `shared` does so with either player's games against anyone, except for
    forfeits, which owe little to the line.
    """
    query = """
        WITH lines AS (
            SELECT first, second, winner, count(*) AS games, count(forfeit) AS forfeits,
                opening_plies,
                board || ' ' || opening_of(moves, opening_plies + ?) AS line
            FROM current_games GROUP BY line, winner, first, second
        ), sizes AS (
            SELECT first, second, games, opening_of(line, 1 + opening_plies) AS start,
            iif(forfeits, games, max(
                sum(games) OVER (PARTITION BY line, winner, first),
                sum(games) OVER (PARTITION BY line, winner, second)
            )) AS against_anyone
            FROM lines
        )
        SELECT min(first, second), max(first, second),
            sum(games * games) AS squares, sum(games * against_anyone) AS shared,
            count(DISTINCT first || ' ' || start) AS starts
        FROM sizes GROUP BY 1, 2 HAVING shared > sum(games)
    """
    return store.rows(query, line_plies)


def spending(store: Store) -> Iterator[tuple[str, Amounts]]:
    """Yield an entrant's label and what it spent, for each side of each game that counts."""
    query = "SELECT first, second, spent FROM current_games WHERE spent IS NOT NULL"
    with store.explained():
        for *labels, spent in store.rows(query):
            yield from zip(labels, json.loads(spent), strict=True)


def timings(store: Store) -> Iterator[sqlite3.Row]:
    """Yield the label of each entrant that was timed, and its mean and longest move in seconds."""
    sides = " UNION ALL ".join(
        f"SELECT {side} AS label, {side}_moves AS moves, {side}_seconds AS seconds,"
        f" {side}_longest AS longest FROM current_games"
        for side in ("first", "second")
    )
    columns = "label, total(seconds) / sum(moves), max(longest)"
    return store.rows(f"SELECT {columns} FROM ({sides}) WHERE moves GROUP BY 1")
