"""How the entrants of this run differ from the stored ones, and what is to be done about it."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from plyground.bots.bundle import ABSENT
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.registry.registry import Registry
from plyground.seats import dependencies
from plyground.storage import queries
from plyground.storage.roster import StoredEntrant
from plyground.storage.store import Store
from plyground.text import listing, quoted, suggestion
from plyground.tournaments import older
from plyground.tournaments.entrants import NO_BOT, Entrant
from plyground.tournaments.plan import TournamentConfig, is_code
from plyground.tournaments.recording import CHANGING, paths_of, written_in


@dataclass
class Changes:
    """The roster as it would be after an update, and the labels that the update touches."""

    roster: list[StoredEntrant] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    changed: dict[str, str] = field(default_factory=dict)
    """With what differs. Their games no longer count."""
    rules: set[str] = field(default_factory=set)
    """What differs about the board. Then nobody's games count."""
    learnt: dict[str, str] = field(default_factory=dict)
    """Those that rewrote their own files as they played, which is no change."""

    def differences(self) -> Iterator[str]:
        """What stands in the way of simply resuming."""
        if self.rules:
            yield f"the board has changed ({listing(sorted(self.rules))})"
        yield from (f"{label} is new" for label in self.new)
        yield from (f"{label} is missing" for label in self.withdrawn)
        yield from (f"{label} has changed ({what})" for label, what in self.changed.items())


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """Labels that the caller has singled out."""

    replay: Collection[str] = ()
    """To treat as changed."""
    keep: Collection[str] = ()
    """To treat as unchanged."""
    absent: Collection[str] = ()
    """To leave in the tournament, although they are not among this run's entrants."""


def compare_entrants(
    store: Store,
    roster: Sequence[StoredEntrant],
    config: TournamentConfig,
    registry: Registry,
    wishes: Wishes,
) -> Changes:
    """Match the entrants to those of a store's `roster`, by label."""
    now = {entrant.label: entrant for entrant in config.entrants}
    known = [*now, *wishes.absent]
    for keyword, labels in (("replay", wishes.replay), ("keep", wishes.keep)):
        unknown = sorted(set(labels) - set(known))
        if unknown:
            advice = suggestion(unknown[0], known)
            raise SpecError(
                f"{setting(keyword)}: there is no entrant {quoted(unknown[0])}; {advice}"
            )

    comparison = _Comparison(store, roster, config, registry, wishes)
    for was in roster:
        comparison.add_stored(was, now.pop(was.label, None))
    for entrant in now.values():
        # A latecomer's place in the list may be one that another's seeds were made from.
        is_late = bool(roster) and not config.whole_pairs
        comparison.add_new(entrant, entrant.label if is_late else entrant.key)
    return comparison.changes


class _Comparison:
    def __init__(
        self,
        store: Store,
        roster: Sequence[StoredEntrant],
        config: TournamentConfig,
        registry: Registry,
        wishes: Wishes,
    ) -> None:
        self.changes = Changes()
        self._wishes = wishes
        self._challengers = set(config.challengers)
        self._fingerprint = cache(partial(dependencies.fingerprint, registry=registry))
        self._of_board = dependencies.of_board(config.board, registry)
        self._have_played = queries.entrants_with_games(store)
        has_older = any("older" in was.facts for was in roster)
        self._forfeits = list(queries.forfeits(store)) if has_older else []
        self._allows_search = config.settings.allow_search

    def add_new(self, entrant: Entrant, key: int | str) -> None:
        self.changes.new.append(entrant.label)
        stored = StoredEntrant(
            id=len(self.changes.roster) + 1,
            label=entrant.label,
            key=key,
            challenger=entrant.label in self._challengers,
            facts=_facts_of(entrant),
            dependencies=self._known_in_advance(entrant),
        )
        self.changes.roster.append(stored)

    def add_stored(self, was: StoredEntrant, entrant: Entrant | None) -> None:
        changes, label = self.changes, was.label
        if "older" in was.facts:
            lacked = older.lacked_by(was, self._forfeits)
            was = replace(was, dependencies={**lacked, **was.dependencies})
        if entrant is None and label not in self._wishes.absent:
            if not was.withdrawn:
                changes.withdrawn.append(label)
            changes.roster.append(replace(was, withdrawn=True))
            return
        if was.withdrawn:
            changes.new.append(label)

        before = self._as_seen_from_here(was, entrant)
        differing = {name for name in before if self._differs(name, before)}
        rules = {name for name in differing if name in self._of_board}
        reasons = self._reasons(was, entrant, before, differing - rules)
        is_void = bool(reasons or rules) and was.id in self._have_played
        if is_void:
            changes.rules.update(map(dependencies.described, rules))
        if is_void and reasons:
            changes.changed[label] = listing(reasons, 5)

        now = replace(was, withdrawn=False, version=was.version + 1 if is_void else was.version)
        kept = {} if reasons or rules else {name: self._fingerprint(name) for name in before}
        if entrant:
            kept = self._known_in_advance(entrant) | kept
            now = replace(now, challenger=label in self._challengers, facts=_facts_of(entrant))
        changes.roster.append(replace(now, dependencies=kept))

    def _reasons(
        self,
        was: StoredEntrant,
        entrant: Entrant | None,
        before: Mapping[str, str],
        differing: set[str],
    ) -> list[str]:
        """Why an entrant's games must be played again, apart from the board."""
        reasons: list[str] = []
        if was.label not in self._wishes.keep:
            names = entrant.source.bundle.originals if entrant and entrant.source.bundle else {}
            short = {path: name for name, path in paths_of(names).items()}
            described = map(dependencies.described, differing)
            others = {short.get(words, words) for words in described}
            files = self._changed_files(was, entrant, before) if entrant else set()
            if entrant and NO_BOT in files and NO_BOT in entrant.digests:
                files = {"it has no usable bot"}
            reasons += sorted((files - {NO_BOT}) | others)
        if entrant and was.challenger != (was.label in self._challengers):
            reasons.append("its side of the gauntlet")
        is_unchecked = "older" in was.facts and not self._allows_search
        if entrant and is_unchecked and older.may_have_searched(entrant):
            reasons.append("it may have used Plyground's searches")
        if was.label in self._wishes.replay and not reasons:
            reasons.append("as asked")
        return reasons

    def _changed_files(
        self, was: StoredEntrant, entrant: Entrant, before: Mapping[str, str]
    ) -> set[str]:
        """Of its bundle. One that it writes itself is a dependency, if it reads it too."""
        if "older" in was.facts:
            return older.changed_files(was, entrant)
        old, new = was.facts["files"], entrant.digests
        differing = {name for name in {*old, *new} if old.get(name) != new.get(name)}
        bundle = entrant.source.bundle
        paths = paths_of(bundle.originals) if bundle and differing else {}
        written = written_in(before)

        def is_its_own(name: str) -> bool:
            if name in paths:
                return paths[name] in written
            return any(Path(path).as_posix().endswith(f"/{name}") for path in written)

        own = {name for name in differing if is_its_own(name) and not is_code(name, entrant)}
        if own & old.keys():
            self.changes.learnt[was.label] = listing(sorted(own & old.keys()), 5)
        return differing - own

    def _differs(self, name: str, before: Mapping[str, str]) -> bool:
        return before[name] not in (CHANGING, self._fingerprint(name))

    def _as_seen_from_here(self, was: StoredEntrant, entrant: Entrant | None) -> dict[str, str]:
        """Its dependencies. If the bot has moved, those that moved with it have their new paths."""
        old, new = was.facts.get("folder"), _folder_of(entrant) if entrant else ""
        if not (old and new) or old == new:
            return dict(was.dependencies)
        moved = {}
        for name, fingerprint in was.dependencies.items():
            kind, _, path = name.partition(":")
            if kind in ("file", "wrote") and Path(path).drive == Path(old).drive:
                there = os.path.normpath(Path(new, os.path.relpath(path, old)))
                if Path(path).is_relative_to(old) or self._fingerprint(f"file:{there}") != ABSENT:
                    name = f"{kind}:{there}"
            moved[name] = fingerprint
        return moved

    def _known_in_advance(self, entrant: Entrant) -> dict[str, str]:
        names = self._of_board | dependencies.of_player(entrant.source)
        return {name: self._fingerprint(name) for name in names}


def _facts_of(entrant: Entrant) -> dict[str, Any]:
    """What is stored of an entrant, besides its dependencies."""
    facts = {"player": entrant.player, "files": dict(entrant.digests)}
    if entrant.student_id:
        facts["id"] = entrant.student_id
    if folder := _folder_of(entrant):
        facts["folder"] = folder
    return facts


def _folder_of(entrant: Entrant) -> str:
    """Where a named bot's main file is. Others run in copies, and so have no such place."""
    bundle = entrant.source.bundle
    if entrant.source.is_submission or not bundle or bundle.name not in bundle.originals:
        return ""
    return str(Path(bundle.originals[bundle.name]).parent.resolve())
