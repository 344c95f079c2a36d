"""A tournament's settings: stored with its games, and compared whenever it is resumed."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from plyground.bots.bundle import Bundle
from plyground.bots.installed import is_python
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.matches.openings import Openings
from plyground.registry.options import as_text
from plyground.registry.registry import Registry
from plyground.seats.program import ProgramSource
from plyground.seats.sources import RegisteredPlayer
from plyground.storage.store import Store
from plyground.text import listing
from plyground.tournaments.entrants import Entrant

KEY = "tournament"
MAX_ENTRANTS = 500
MAX_SCHEDULED = 10_000_000
_DATA = (".bin", ".csv", ".dat", ".db", ".json", ".out", ".txt")


@dataclass(frozen=True, kw_only=True)
class TournamentConfig:
    """Everything that decides a tournament's games. With no seed, a stored one is used."""

    entrants: Sequence[Entrant]
    board: str
    games: int
    seed: int | None
    openings: Openings
    plies_are_given: bool = True
    """If not, a stored tournament goes on with its own number of opening plies."""
    gauntlet: bool = False
    """Whether the first argument's entrants meet only the others."""
    ponder: bool = False
    whole_pairs: bool = False
    """Whether each pair plays its games in order, in new processes, whatever else is played.

    That is how a class is graded, and then the entrants' labels and keys are settled already.
    """
    settings: MatchSettings
    plugins: tuple[Bundle, ...]

    def __post_init__(self) -> None:
        if self.scheduled > MAX_SCHEDULED:
            raise SpecError(f"that is over {MAX_SCHEDULED:,} games; lower {setting('games')}")
        if self.whole_pairs:
            return
        if not 2 <= len(self.entrants) <= MAX_ENTRANTS:
            raise SpecError(
                f"a tournament takes 2 to {MAX_ENTRANTS} entrants, "
                f"and this has {len(self.entrants)}"
            )
        if self.gauntlet and len(self.challengers) in (0, len(self.entrants)):
            raise SpecError(
                f"{setting('gauntlet')} sets the first argument against the others; "
                "give entrants for both"
            )

    @property
    def challengers(self) -> list[str]:
        """Their labels."""
        return [each.label for each in self.entrants if self.gauntlet and each.argument == 0]

    @property
    def scheduled(self) -> int:
        """How many games there are."""
        rest = len(self.entrants) - len(self.challengers)
        pairs = len(self.challengers) * rest if self.gauntlet else rest * (rest - 1) // 2
        return self.games * pairs

    def completed_by(self, stored: Mapping[str, Any]) -> Self:
        """The same, with a stored tournament's seed and opening plies if none were given."""
        flags, config = stored["flags"], self
        if self.seed is None:
            config = replace(config, seed=flags["seed"])
        if not self.plies_are_given and flags["board"] == self.board:
            config = replace(config, openings=replace(self.openings, plies=flags["opening-plies"]))
        return config

    def flags(self) -> dict[str, Any]:
        """The settings as they are stored, by the names of their flags."""
        limits = self.settings
        return {
            "board": self.board,
            "games": self.games,
            "seed": self.seed,
            "opening-plies": self.openings.plies,
            "openings": _digest(self.openings.book)[:12] if self.openings.book else None,
            "gauntlet": self.gauntlet,
            "move-time": limits.move_time,
            "clock": str(limits.clock) if limits.clock else None,
            "grace": limits.grace,
            "startup-time": limits.startup_time,
            "max-plies": limits.max_plies,
            "memory": limits.memory,
            "sandbox": limits.sandbox,
            "ponder": self.ponder,
            "forfeit-unreachable": limits.forfeit_unreachable,
            "allow-search": limits.allow_search,
        }

    def plugin_digests(self) -> dict[str, str]:
        """Of the code in the plugin files. Their data counts with their boards and players."""
        return _code_only({k: v for each in self.plugins for k, v in each.digests().items()})

    def board_plugin(self, registry: Registry) -> str | None:
        """The name of the file or the package that has the board; None if it is bundled."""
        entry = registry.boards[Spec.parse(self.board).name]
        if entry.is_bundled:
            return None
        if entry.origin in registry.files:
            return Path(entry.origin).name
        return entry.origin.partition(" ")[0]

    def fingerprint(self) -> str:
        """A name for a file. It changes with the settings that were given, and the bots' code."""
        flags = self.flags()
        flags["sandbox"] = bool(flags["sandbox"])
        del flags["forfeit-unreachable"]  # which may be added to finish a run
        if not self.plies_are_given:
            del flags["opening-plies"]
        code = [
            (each.label, [digest for name, digest in each.digests.items() if is_code(name, each)])
            for each in self.entrants
        ]
        return _digest([flags, code, self.challengers, self.plugin_digests()])

    def settings_fingerprint(self) -> str:
        """A name for a file, which changes with any setting but not with the entrants."""
        return _digest([self.flags(), self.plugin_digests()])

    def differences_from(self, store: Store, *, more_games: bool = False) -> list[str]:
        """Each setting that keeps these games from joining those in a store, in words."""
        stored = store.setting(KEY)
        if not stored:
            return []
        return list(dict.fromkeys(self.completed_by(stored)._differences(stored, more_games)))

    def _differences(self, stored: Mapping[str, Any], more_games: bool) -> Iterator[str]:
        for flag, value in self.flags().items():
            before, name = stored["flags"][flag], self._name_of(flag)
            if flag == "games" and more_games and value > before:
                continue
            if value == before or self._leaves_games_alone(flag, before, value):
                continue
            if self.whole_pairs and flag in ("openings", "opening-plies"):
                # A rubric that has neither key has openings too, which are made from its seed.
                yield "the games start from other openings"
            elif flag == "openings":
                yield f"{name} has changed"
            else:
                yield f"{name} was {_in_words(before)}, and is now {_in_words(value)}"
        old, new = _code_only(stored["plugins"]), self.plugin_digests()
        files = sorted(name for name in old | new if old.get(name) != new.get(name))
        if files:
            yield f"a plugin has changed ({listing(files, 5)})"

    def _name_of(self, flag: str) -> str:
        """As the user sets it. For a class, most settings are keys of the rubric."""
        if self.whole_pairs and flag not in ("sandbox", "ponder"):
            return flag
        return setting(flag.replace("-", "_"))

    def _leaves_games_alone(self, flag: str, before: object, value: object) -> bool:
        """Whether the stored games would have gone the same way under a flag's new value."""
        if flag == "forfeit-unreachable":
            return not before  # nobody was out of reach in a game that has a result
        if flag == "allow-search":
            return before is None  # never checked: see `older.may_have_searched`
        if flag == "sandbox" and None in (before, value):
            # A submission runs in a copy of its files either way. A named bot runs among its own.
            return False in (before, value) or not any(map(_is_named_bot, self.entrants))
        return False


def is_code(name: str, entrant: Entrant) -> bool:
    """Whether a file of this entrant's is no data file, which it might write itself."""
    if isinstance(entrant.source, ProgramSource):
        return not name.lower().endswith(_DATA)
    return is_python(name)


def _is_named_bot(entrant: Entrant) -> bool:
    source = entrant.source
    is_bundled = isinstance(source, RegisteredPlayer) and source.is_bundled
    return not (source.is_submission or source.is_baseline or is_bundled or source.kind == "remote")


def _code_only(digests: Mapping[str, str]) -> dict[str, str]:
    return {name: digest for name, digest in digests.items() if is_python(name)}


def _in_words(value: object) -> str:
    return "not given" if value is None else as_text(value)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
