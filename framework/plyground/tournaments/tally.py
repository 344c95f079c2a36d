"""Adding a tournament's stored games up into standings."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.matches.fault_kinds import side_at_fault
from plyground.registry.registry import Registry, installed
from plyground.stats.elo import Ratings, rate
from plyground.stats.repeats import LINE_PLIES, effective_size, shows_chance
from plyground.stats.score import Score
from plyground.stats.totals import Totals
from plyground.storage import queries
from plyground.storage.roster import read_roster, read_tournament
from plyground.storage.store import Store
from plyground.tournaments.formats import stored_format
from plyground.tournaments.formats.results import Results
from plyground.tournaments.formats.rounds import RoundKeeper, blaming_format
from plyground.tournaments.formats.schedule import Rounds
from plyground.tournaments.standings import RoundPairing, Standing, Standings

_SURE = 0.95


def standings_in(store: Store, registry: Registry | None = None) -> Standings:
    """The table of the tournament in a store, however far it has got."""
    with store.snapshot():
        tournament = read_tournament(store)
        if tournament is None:
            raise SpecError(
                f"{store.path} holds no tournament; give the file that {setting('out')} named"
            )
        roster = [entrant for entrant in read_roster(store) if not entrant.withdrawn]
        rows = {
            each.label: Standing(
                label=each.label,
                player=each.player,
                student_id=each.student_id,
                copied_files=() if each.folder else tuple(each.files),
            )
            for each in roster
        }
        tallies = queries.tallies(store)
        for tally in tallies:
            _add(tally, rows)
        _add_faults(rows, store)
        for label, mean, longest in queries.timings(store):
            rows[label].mean_seconds = round(mean, 6)
            rows[label].longest_seconds = round(longest, 6)
        totals = Totals(rows)
        for label, amounts in queries.spending(store):
            totals.add(label, amounts)
        place = {label: index for index, label in enumerate(rows)}
        ratings = _rate(rows, place, store)

        schedule = stored_format(tournament, registry or installed()).schedule_of(
            tournament, roster
        )
        keeper = RoundKeeper(schedule, Results(store), tournament.rounds)
        is_over = not keeper.current()

    by_id = {each.id: rows[each.label] for each in roster}
    elos = {entrant: row.elo for entrant, row in by_id.items()}
    with blaming_format():
        merits = schedule.rank(keeper.played, elos)
        merit_of = {row.label: merits[entrant] for entrant, row in by_id.items()}
        for heading, column in schedule.tie_breaks(keeper.played).items():
            for entrant, row in by_id.items():
                row.tie_breaks[heading] = float(column[entrant])
        note = schedule.note(keeper.played)
    rounds = _add_rounds(keeper.played, by_id) if schedule.plays_in_rounds else None
    ranked = _ranked(rows, merit_of)
    is_by_rating = all(merits[each] == (elo,) for each, elo in elos.items())
    leads = []
    for row, next_row in pairwise(ranked):
        leads.append(ratings.sureness(place[row.label], place[next_row.label]))
        row.close_to_next = is_by_rating and leads[-1] < _SURE
    games = sum(tally.games for tally in tallies)
    return Standings(
        board=tournament.flags["board"],
        board_origin=tournament.board_origin,
        seed=tournament.flags["seed"],
        games=games,
        scheduled=games if is_over else tournament.scheduled,  # a format may end early
        distinct=sum(tally.distinct for tally in tallies),
        rows=ranked + [row for row in rows.values() if row.rank is None],
        format=tournament.format,
        rounds=rounds,
        note=note,
        totals=totals.to_json(),
        lead=leads[0] if leads else 0.5,
    )


def _add(tally: queries.Tally, rows: Mapping[str, Standing]) -> None:
    """Add games that all ended in one way to the rows of their two players."""
    labels = (tally.first, tally.second)
    for side, label in enumerate(labels):
        row = rows[label]
        score = row.against.setdefault(labels[1 - side], Score())
        score.distinct += tally.distinct
        score.counted += tally.games
        if tally.winner == side:
            score.wins += tally.games
        elif tally.winner is None and not tally.forfeit:
            score.draws += tally.games
        else:
            score.losses += tally.games


def _add_faults(rows: Mapping[str, Standing], store: Store) -> None:
    """Sort each row's forfeits into kinds."""
    both_lost = []
    for game_id, game in queries.forfeited_games(store):
        rows[game.name(side_at_fault(game))].faults.add(game, game_id)
        if game.winner is None:
            both_lost.append((game_id, replace(game, forfeit="crash", fault=None)))
    # Such a game has no account of side 1, which most likely failed to start as it usually does.
    for game_id, game in both_lost:
        faults = rows[game.name(1)].faults
        usual = next((kind.game for kind in faults.commonest()), game)
        faults.add(usual, game_id)


def _add_rounds(played: Rounds, rows: Mapping[int, Standing]) -> list[list[RoundPairing]]:
    """Give each row its points, and return the rounds with labels in place of ids."""
    totals = dict.fromkeys(rows, 0.0)
    rounds: list[list[RoundPairing]] = []
    for pairings in played:
        rounds.append([])
        for players, points in pairings:
            rounds[-1].append(RoundPairing(tuple(rows[each].label for each in players), points))
            for entrant, earned in zip(players, points, strict=True):
                totals[entrant] += earned
    for entrant, row in rows.items():
        row.points = totals[entrant]
    return rounds


def _rate(rows: Mapping[str, Standing], place: Mapping[str, int], store: Store) -> Ratings:
    """Lower what repeated games count for, and rate each row. `Ratings` know it by its `place`."""
    overlaps = {}
    for *labels, squares, shared, starts in queries.repeats(store, LINE_PLIES):
        one, two = sorted(labels, key=lambda label: place[label])
        games = rows[one].against[two].games
        if not shows_chance(games, squares, starts):
            counted = effective_size(games, squares)
            rows[one].against[two].counted = counted
            rows[two].against[one].counted = counted
            overlaps[place[one], place[two]] = shared / squares

    scores = {}
    for one, row in rows.items():
        for two in row.against:
            if place[one] < place[two]:
                scores[place[one], place[two]] = row.contest_with(rows[two])
    ratings = rate(len(rows), scores, overlaps)
    for row, rating in zip(rows.values(), ratings, strict=True):
        row.elo = round(rating.elo, 1)
        row.elo_low = round(rating.low, 1)
        row.elo_high = round(rating.high, 1)
    return ratings


def _ranked(
    rows: Mapping[str, Standing], merits: Mapping[str, tuple[float, ...]]
) -> list[Standing]:
    """The rows that have games or a bye, the greatest merit first, each with its rank."""
    ranked = [row for row in rows.values() if row.against or row.points]
    ranked.sort(key=lambda row: merits[row.label], reverse=True)
    rank_of_merit: dict[tuple[float, ...], int] = {}
    for place, row in enumerate(ranked, 1):
        row.rank = rank_of_merit.setdefault(merits[row.label], place)
    return ranked
