"""Asking whether one bot is stronger than another, with no more games than that takes."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from plyground.bots.bundle import Bundle
from plyground.core import seeds
from plyground.core.settings import MAX_GAMES, Limits, check_count
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.matches.openings import Openings, live_position
from plyground.registry.registry import Registry
from plyground.seats.resolving import PlayerLike, require_sandbox
from plyground.stats.sprt import Sprt, estimate
from plyground.storage.lock import sole_writer
from plyground.storage.roster import annul_games_from, require_stored_board
from plyground.storage.store import Store
from plyground.text import count, plain
from plyground.tournaments.config import TournamentConfig
from plyground.tournaments.entrants import Entrant, board_of, gather
from plyground.tournaments.formats import format_named
from plyground.tournaments.formats.sequential import Evidence, SequentialTest
from plyground.tournaments.run import isolated_settings
from plyground.tournaments.tournament import Tournament

MOST_GAMES = 20_000


@dataclass(frozen=True)
class Comparison:
    """A sequential test as it stands. `names` are the new bot's and the old one's."""

    names: Sequence[str]
    evidence: Evidence
    seed: int
    opening_plies: int

    def to_json(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        evidence = self.evidence
        lead = estimate(evidence.weighted_pairs)
        return {
            "players": list(self.names),
            "verdict": evidence.verdict,
            "games": evidence.score.games,
            "llr": round(evidence.test.llr(evidence.weighted_pairs), 4),
            "elo": round(lead.elo, 1),
            "elo_low": round(lead.low, 1),
            "elo_high": round(lead.high, 1),
            "counted": 2 * evidence.independent_pairs,
            "pairs": evidence.pairs,
            "wins": evidence.score.wins,
            "draws": evidence.score.draws,
            "losses": evidence.score.losses,
            "forfeits": evidence.forfeits,
            "totals": self.totals(),
            "seed": self.seed,
            "opening_plies": self.opening_plies,
        }

    def totals(self) -> dict[str, dict[str, float]]:
        """What each bot spent in the games that the test has taken, by its name."""
        by_place = self.evidence.totals.to_json().values()
        return dict(zip(self.names, by_place, strict=True))

    def progress(self) -> str:
        """One line on how it stands."""
        score, test, pairs = self.evidence.score, self.evidence.test, self.evidence.weighted_pairs
        lower, upper = test.bounds
        return (
            f"{count(score.games, 'game')}: +{score.wins} ={score.draws} -{score.losses}, "
            f"{estimate(pairs).elo:+.0f} Elo, "
            f"LLR {test.llr(pairs):.2f} ({lower:.2f} to {upper:.2f})"
        )

    def __str__(self) -> str:
        lead = estimate(self.evidence.weighted_pairs)
        lines = [
            self._verdict(),
            self.progress(),
            f"95% interval: {lead.low:+.0f} to {lead.high:+.0f} Elo.",
        ]
        repeats = self.evidence.score.games - 2 * self.evidence.independent_pairs
        if repeats:
            lines.append(f"{count(repeats, 'game')} only repeated earlier ones, and did not count.")
        return "\n".join(lines)

    def _verdict(self) -> str:
        new, old = self.names
        test = self.evidence.test
        if self.evidence.verdict == "undecided":
            way_out = f"raise {setting('max_games')}"
            mostly_repeats = 2 * self.evidence.independent_pairs < self.evidence.score.games // 2
            if self.evidence.only_repeats_left or mostly_repeats:
                way_out = (
                    f"they only repeat earlier games; raise {setting('opening_plies')}, "
                    f"or give more {setting('openings')}"
                )
            return f"Undecided between {new} and {old}: {way_out}."
        if self.evidence.verdict == "not_stronger":
            return f"{new} is not {test.elo1:g} Elo stronger than {old}."
        if test.elo0 < 0:
            return f"{new} is stronger than {old} less {-test.elo0:g} Elo."
        if test.elo0 > 0:
            return f"{new} is stronger than {old} by over {test.elo0:g} Elo."
        return f"{new} is stronger than {old}."


def compare_players(
    new: PlayerLike,
    old: PlayerLike,
    test: Sprt,
    registry: Registry,
    *,
    board: str | None,
    seed: int | None,
    max_games: int,
    opening_plies: int | None,
    openings: Path | None,
    out: Path | None,
    workers: int | None,
    cluster: str | None,
    ponder: bool,
    on_progress: Callable[[Comparison], None],
    **limits: Unpack[Limits],
) -> Comparison:
    """Play pairs of games, each from one opening with the sides swapped, until `test` decides.

    With `out` the games are stored there, and the same call goes on with them.
    """
    check_count("max_games", max_games, 2, MAX_GAMES)
    settings = isolated_settings(limits, [new, old], out, registry)
    require_stored_board(out, board, registry)
    start = live_position(board_of([new, old], board, registry), (), registry)
    entrants = _new_and_old(gather([new, old], start.spec, registry, sandbox=settings.sandbox))
    require_sandbox([entrant.source for entrant in entrants], settings)
    config = TournamentConfig(
        entrants=entrants,
        board=start.spec,
        games=max_games - max_games % 2,
        seed=None if seed is None else seeds.given_or_fresh(seed),
        openings=Openings.given(start, opening_plies, openings, registry, max_games),
        plies_are_given=opening_plies is not None,
        format=format_named("sequential", registry),
        format_options=asdict(test),
        settings=settings,
        plugins=tuple(map(Bundle.of_plugin, registry.files)),
        ponder=ponder,
        workers=workers,
        cluster=cluster,
    )
    with (
        sole_writer(out),
        Store(out, write=True) as store,
        Tournament(config, store, registry) as tournament,
    ):
        config = tournament.config
        assert isinstance(tournament.schedule, SequentialTest)
        assert config.seed is not None
        evidence = tournament.schedule.evidence
        names = [entrant.label for entrant in entrants]
        comparison = Comparison(names, evidence, config.seed, config.openings.plies)
        tournament.begin_a_duel()
        for _ in tournament.play_batches():
            on_progress(comparison)
        if tournament.schedule.is_decided(tournament.results):
            # How many more were played by then depends on the workers, and a report must not.
            annul_games_from(store, evidence.score.games)
    return comparison


def _new_and_old(entrants: list[Entrant]) -> list[Entrant]:
    """The two bots, with the seeds of `play`, and with labels that tell v1/a.py from v2/a.py."""
    entrants = sorted(entrants, key=lambda entrant: entrant.argument)
    if [entrant.argument for entrant in entrants] != [0, 1]:
        raise SpecError("a comparison is of two bots; for a folder of many, run a tournament")
    new, old = entrants
    new_label = plain(new.source.given_label or new.player)
    old_label = plain(old.source.given_label or old.player)
    if new_label == old_label:
        new_label += " (new)"
        old_label += " (old)"
    return [replace(new, label=new_label, key=0), replace(old, label=old_label, key=1)]
