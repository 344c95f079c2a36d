"""Adding a tournament's stored games up into standings."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.stats.elo import rate
from plyground.stats.repeats import LINE_PLIES, effective_size, shows_chance
from plyground.stats.score import Score
from plyground.storage import queries
from plyground.storage.roster import read_roster
from plyground.storage.store import Store
from plyground.tournaments.plan import KEY
from plyground.tournaments.standings import Standing, Standings, contest

_SURE = 0.95

# A row for each line of each pair, as `stats.repeats.line_of` has them, and then for each pair that
# has any repeat. `squares` adds up how many of the pair's games are on each game's line. `shared`
# does so with either player's games against anyone, but for forfeits, which owe little to the line.
_REPEATS = """
    WITH lines AS (
        SELECT one, two, first, second, winner, count(*) AS games, count(forfeit) AS forfeits,
            opening_plies,
            board || ' ' || opening_of(moves, opening_plies + ?) AS line
        FROM current_games GROUP BY line, winner, first, second
    ), sizes AS (
        SELECT one, two, first, second, games, opening_of(line, 1 + opening_plies) AS start,
        iif(forfeits, games, max(
            sum(games) OVER (PARTITION BY line, winner, first),
            sum(games) OVER (PARTITION BY line, winner, second)
        )) AS against_anyone
        FROM lines
    )
    SELECT min(first, second), max(first, second),
        sum(games * games) AS squares, sum(games * against_anyone) AS shared,
        count(DISTINCT first || ' ' || start) AS starts
    FROM sizes GROUP BY one, two HAVING shared > sum(games)
"""


def standings_in(store: Store, *, times: bool = False) -> Standings:
    """The table of the tournament in a store, however far it has got."""
    with store.snapshot():
        settings = store.setting(KEY)
        if not settings:
            raise SpecError(
                f"{store.path} holds no tournament; give the file that {setting('out')} named"
            )
        present = (each for each in read_roster(store) if not each.withdrawn)
        rows = {
            each.label: Standing(
                label=each.label, player=each.facts["player"], student_id=each.facts.get("id", "")
            )
            for each in present
        }
        tallies = sorted(queries.tallies(store), key=lambda tally: tally.order)
        for tally in tallies:
            _add(tally, rows, store)
        for label, timing in queries.timings(store).items():
            rows[label].mean_seconds, rows[label].longest_seconds = (round(t, 6) for t in timing)
        overlaps = {}
        for one, two, squares, shared, starts in store.rows(_REPEATS, LINE_PLIES):
            score = rows[one].against[two]
            if shows_chance(score.games, squares, starts):
                continue
            score.counted = rows[two].against[one].counted = effective_size(score.games, squares)
            overlaps[one, two] = shared / squares

    ranked, lead = _ranked(list(rows.values()), overlaps)
    flags = settings["flags"]
    return Standings(
        board=flags["board"],
        seed=flags["seed"],
        games=sum(tally.games for tally in tallies),
        scheduled=settings["scheduled"],
        distinct=sum(tally.distinct for tally in tallies),
        rows=ranked,
        _counted=sum(score.counted for row in ranked for score in row.against.values()) // 2,
        _lead=lead,
        _flags=flags,
        _times=times,
    )


def _add(tally: queries.Tally, rows: Mapping[str, Standing], store: Store) -> None:
    both_lost = tally.winner is None and bool(tally.forfeit)
    for side, (label, opponent) in enumerate(
        ((tally.first, tally.second), (tally.second, tally.first))
    ):
        row = rows[label]
        score = row.against.get(opponent) or row.against.setdefault(opponent, Score())
        score.distinct += tally.distinct
        score.counted += tally.games
        if tally.winner == side:
            score.wins += tally.games
        elif tally.winner is None and not both_lost:
            score.draws += tally.games
        else:
            score.losses += tally.games
            if tally.forfeit:
                row.forfeit_codes[tally.forfeit] += tally.games
                is_new = all(game.forfeit != tally.forfeit for _, game in row._faults)
                if is_new and not (both_lost and side):  # then the fault told is the other's
                    row._faults.append(queries.game_by_id(store, tally.earliest))


def _ranked(
    rows: Sequence[Standing], overlaps: Mapping[tuple[str, str], float]
) -> tuple[list[Standing], float]:
    """The rows best first, rated and ranked; and how sure it is that the first beats the second."""
    place = {row.label: index for index, row in enumerate(rows)}
    ratings = rate(
        len(rows),
        {
            (index, place[label]): contest(row, rows[place[label]])
            for index, row in enumerate(rows)
            for label in row.against
            if index < place[label]
        },
        {
            (min(place[one], place[two]), max(place[one], place[two])): overlap
            for (one, two), overlap in overlaps.items()
        },
    )
    for index, row in enumerate(rows):
        rating = ratings[index]
        row.elo, row.elo_low, row.elo_high = (
            round(x, 1) for x in (rating.elo, rating.low, rating.high)
        )
    played = sorted((row for row in rows if row.against), key=lambda row: -row.elo)
    sureness = [ratings.sureness(place[a.label], place[b.label]) for a, b in pairwise(played)]
    for index, row in enumerate(played):
        tied = index and row.elo == played[index - 1].elo
        row.rank = played[index - 1].rank if tied else index + 1
        row.close_to_next = index < len(sureness) and sureness[index] < _SURE
    return played + [row for row in rows if not row.against], sureness[0] if sureness else 0.5
