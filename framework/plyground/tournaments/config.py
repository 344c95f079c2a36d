"""A tournament's settings. They are stored with its games, and compared whenever it is resumed."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from plyground.bots.bundle import Bundle, file_digest
from plyground.bots.installed import is_python, plugin_files
from plyground.core.settings import MAX_WORKERS, MatchSettings, check_count
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.matches.openings import Openings
from plyground.positions.origin import board_problem
from plyground.registry.options import as_text
from plyground.registry.registry import Registry
from plyground.storage import queries
from plyground.storage.roster import StoredTournament, read_tournament
from plyground.storage.store import Store
from plyground.text import listing
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.formats import Format
from plyground.tournaments.formats.rounds import blaming_format, first_number

MAX_ENTRANTS = 500
MAX_ENTRANTS_IN_ROUNDS = 2000
MAX_SCHEDULED = 10_000_000


@dataclass(frozen=True, kw_only=True)
class TournamentConfig:
    """Everything that decides a tournament's games, and where they are to be played."""

    entrants: Sequence[Entrant]
    board: str
    games: int
    """How many games each pairing plays."""
    seed: int | None
    """With None, a stored tournament goes on with its own seed."""
    openings: Openings
    plies_are_given: bool = True
    """If not, a stored tournament goes on with its own number of opening plies."""
    format: Format
    format_options: Mapping[str, Any] = field(default_factory=dict)
    settings: MatchSettings
    plugins: tuple[Bundle, ...]
    ponder: bool = False
    for_grades: bool = False
    """Whether this is a class being graded, whose labels and seed keys are settled already.

    Each pairing then plays its games in order and in new processes, whatever else is played.
    """
    workers: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        if not self.for_grades:
            self._check_entrants()
        self._check_size()
        self._check_workers()

    @property
    def challengers(self) -> list[str]:
        """The labels of the first argument's entrants, if the format sets them apart."""
        if not self.format.schedule.has_challengers:
            return []
        return [entrant.label for entrant in self.entrants if entrant.argument == 0]

    def completed_by(self, stored: StoredTournament) -> Self:
        """The same, with a stored tournament's seed and opening plies if none were given."""
        seed, openings = self.seed, self.openings
        if seed is None:
            seed = stored.flags["seed"]
        if not self.plies_are_given and stored.flags["board"] == self.board:
            openings = replace(openings, plies=stored.flags["opening-plies"])
        return replace(self, seed=seed, openings=openings)

    def flags(self) -> dict[str, Any]:
        """The settings as they are stored, by the names of their flags."""
        return {
            "board": self.board,
            "games": self.games,
            "seed": self.seed,
            "opening-plies": self.openings.plies,
            "openings": _book_digest(self.openings),
            "ponder": self.ponder,
            **self.settings.to_json(),
        }

    def plugin_digests(self) -> dict[str, str]:
        """Digests of the plugin files' code. Their data counts with their boards and players."""
        digests: dict[str, str] = {}
        for plugin in self.plugins:
            digests |= plugin.digests()
        return _code_only(digests)

    def fingerprint(self) -> str:
        """A name for a file. It changes with the settings that were given, and the bots' code."""
        flags = self.flags()
        # Leaving out the defaults keeps the name the same when a release adds a limit.
        for name, default in MatchSettings().to_json().items():
            if flags[name] == default:
                del flags[name]
        # `--no-sandbox` and `--forfeit-unreachable` may be added in order to finish a run.
        flags["sandbox"] = bool(self.settings.sandbox)
        flags.pop("forfeit-unreachable", None)
        if not self.plies_are_given:
            del flags["opening-plies"]
        code = [(entrant.label, entrant.code_digests()) for entrant in self.entrants]
        code += [(each.label, [each.own_name]) for each in self.entrants if each.own_name]
        schedule = [self.format.name, self.format_options, self.challengers]
        return _digest([flags, schedule, code, self.plugin_digests()])

    def settings_fingerprint(self) -> str:
        """A name for a file, which changes with any setting but not with the entrants."""
        return _digest([self.flags(), self.plugin_digests()])

    def differences_from(
        self, store: Store, registry: Registry | None = None, *, may_grow: str = ""
    ) -> list[str]:
        """Each setting that keeps these games from joining those in a store, in words.

        With `registry`, the boards must also be both bundled or both plugins'. The setting
        that `may_grow`, which is `games` or `rounds`, may be greater than the store was begun with.
        """
        stored = read_tournament(store)
        if stored is None:
            return []
        config = self.completed_by(stored)
        differences = list(_differences(config, stored, registry, may_grow))
        if not _has_same_book(config.openings, stored, store):
            differences.append(_change_in_words("openings", None, None, config))
        return list(dict.fromkeys(differences))  # two flags may have the same words

    def _check_entrants(self) -> None:
        entrants = len(self.entrants)
        most = MAX_ENTRANTS_IN_ROUNDS if self.format.schedule.plays_in_rounds else MAX_ENTRANTS
        if not 2 <= entrants <= most:
            words = f"a tournament takes 2 to {most:,} entrants, and this has {entrants:,}"
            if most < entrants <= MAX_ENTRANTS_IN_ROUNDS:
                words += f"; choose a {setting('format')} that plays in rounds, such as a Swiss"
            raise SpecError(words)
        if self.format.schedule.has_challengers and len(self.challengers) in (0, entrants):
            raise SpecError(
                f"{setting(self.format.name)} sets the first argument against the others; "
                "give entrants for both"
            )

    def _check_size(self) -> None:
        with blaming_format():
            schedule = self.format.schedule(
                entrants=range(len(self.entrants)),
                challengers=range(len(self.challengers)),
                games=self.games,
                options=self.format_options,
            )
            total = schedule.total()
        if total > MAX_SCHEDULED:
            raise SpecError(f"that is over {MAX_SCHEDULED:,} games; lower {setting('games')}")

    def _check_workers(self) -> None:
        check_workers(self.workers, self.cluster)
        functions = [entrant.label for entrant in self.entrants if entrant.is_function]
        if functions and (self.cluster or self.settings.sandbox):
            flag = setting("cluster" if self.cluster else "sandbox")
            raise SpecError(
                f"{functions[0]} is a function, which {flag} cannot take; put it in a bot file"
            )


def game_numbers(games: int, format_options: Mapping[str, Any]) -> int:
    """How many different numbers a tournament's games may have. Each two share an opening."""
    return first_number(format_options.get("rounds", 1) - 1, games) + games


def check_workers(workers: int | None, cluster: str | None) -> None:
    """Refuse a bad number of workers, or any number beside a cluster."""
    if workers is not None:
        check_count("workers", workers, 1, MAX_WORKERS)
    if cluster and workers:
        raise SpecError(
            f"{setting('workers')} is for this machine, and a cluster has its own; use one"
        )


def _differences(
    config: TournamentConfig, stored: StoredTournament, registry: Registry | None, may_grow: str
) -> Iterator[str]:
    if stored.format != config.format.name:
        yield f"the format was {stored.format}, and is now {config.format.name}"
        return
    for name, now in config.format_options.items():
        before = stored.format_options.get(name)
        has_grown = name == may_grow and before is not None and now > before
        if now != before and not has_grown:
            yield _change_in_words(name, before, now, config)

    # A limit that is newer than the store had its default there.
    stored_flags = MatchSettings().to_json() | dict(stored.flags)
    flags = config.flags()
    del flags["openings"]  # its digest is of only a part of the book, so `_has_same_book` decides
    for flag, now in flags.items():
        before = stored_flags[flag]
        if now == before or (flag == may_grow and now > before):
            continue
        if not _spoils_no_game(flag, before, config, stored):
            yield _change_in_words(flag, before, now, config)

    old, new = _code_only(stored.plugins), config.plugin_digests()
    if registry:
        is_same_spec = stored.flags["board"] == config.board
        if is_same_spec and board_problem(config.board, stored.board_origin, registry):
            whose = "a plugin's" if stored.board_origin.is_plugin else "Plyground's own"
            yield f"the board was {whose}, and now is not"
        # The board's plugin may have been a file and now be a package, or the other way round.
        of_board = _digests_of_plugin(config.board, registry)
        old, new = of_board | old, of_board | new
    files = sorted(name for name in old | new if old.get(name) != new.get(name))
    if files:
        yield f"a plugin has changed ({listing(files, 5)})"


def _has_same_book(openings: Openings, stored: StoredTournament, store: Store) -> bool:
    """Whether the book gives each stored game the opening that it had. The rest may change."""
    if not (openings.book and stored.flags["openings"]):
        return not (openings.book or stored.flags["openings"])
    for pair, board, moves in queries.openings(store):
        from_book = moves[: len(moves) - stored.flags["opening-plies"]]
        if openings.book.opening(pair, stored.flags["seed"]) != (board, from_book):
            return False
    return True


def _digests_of_plugin(board: str, registry: Registry) -> dict[str, str]:
    """Digests of the code of the plugin that has a board. A bundled board has none."""
    entry = registry.boards[Spec.name_of(board)]
    if entry.is_bundled:
        return {}
    files = plugin_files(entry, registry)
    return {name: file_digest(file) for name, file in files.items() if is_python(name)}


def _spoils_no_game(
    flag: str, before: object, config: TournamentConfig, stored: StoredTournament
) -> bool:
    """Whether the stored games would have gone the same way under a flag's new value."""
    if flag == "forfeit-unreachable":
        return not before  # nobody was out of reach in a game that has a result
    if flag == "allow-search":
        # Earlier releases could not forbid it. Whoever may have searched counts as changed.
        return stored.migration is not None
    if flag == "sandbox":
        # A submission runs in a copy of its files with a sandbox or without.
        values = {before, config.settings.sandbox}
        if values == {None, True}:
            return not any(entrant.is_users_own for entrant in config.entrants)
        return values == {None, False}
    return False


def _change_in_words(flag: str, before: object, now: object, config: TournamentConfig) -> str:
    if config.for_grades and flag in ("openings", "opening-plies"):
        # A rubric that has neither key has openings too, which are made from its seed.
        return "the games start from other openings"
    is_in_rubric = config.for_grades and flag not in ("sandbox", "ponder")
    name = flag if is_in_rubric else setting(flag.replace("-", "_"))
    if flag in ("openings", "opening", "first"):  # which are not stored as they are typed
        return f"{name} has changed"
    before, now = ("not given" if value is None else as_text(value) for value in (before, now))
    return f"{name} was {before}, and is now {now}"


def _code_only(digests: Mapping[str, str]) -> dict[str, str]:
    return {name: digest for name, digest in digests.items() if is_python(name)}


def _book_digest(openings: Openings) -> str | None:
    return _digest(openings.book.summary())[:12] if openings.book else None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
