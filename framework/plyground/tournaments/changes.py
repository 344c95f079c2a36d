"""How the entrants of this run differ from the stored ones, and whose games no longer count.

One rule tells an edit from a bot's own learning. A data file is the bot's memory if the bot was
seen to write it (see `recording`). Any other file that differs has been edited.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from plyground.bots.bundle import ABSENT, file_digest
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.registry.registry import Registry
from plyground.storage import queries
from plyground.storage.roster import StoredEntrant
from plyground.storage.store import Store
from plyground.text import listing, quoted, suggestion
from plyground.tournaments import dependencies
from plyground.tournaments.config import TournamentConfig
from plyground.tournaments.dependencies import Fingerprints
from plyground.tournaments.entrants import NO_BOT, Entrant, real_path, unused_label, without_number
from plyground.tournaments.recording import CHANGING


@dataclass
class Changes:
    """The roster as it would be after an update, and the labels that the update touches."""

    roster: list[StoredEntrant] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    changed: dict[str, str] = field(default_factory=dict)
    """What differs about each entrant whose games no longer count."""
    rules: set[str] = field(default_factory=set)
    """What differs about the board. If anything does, nobody's games count."""
    learnt: dict[str, str] = field(default_factory=dict)
    """The files that each entrant rewrote as it played, which is no change."""

    def differences(self) -> Iterator[str]:
        """What stands in the way of simply resuming, in words."""
        if self.rules:
            yield f"the board has changed ({listing(sorted(self.rules))})"
        for label in self.new:
            yield f"{label} is new"
        for label in self.withdrawn:
            yield f"{label} is missing"
        for label, what in self.changed.items():
            yield f"{label} has changed ({what})"


class ChangeFinder:
    """Compares a run's entrants with a store's, by label.

    The labels in `replay` are treated as changed, and those in `keep` as unchanged. Those in
    `absent` stay in the tournament, although they are not among this run's entrants.
    """

    def __init__(
        self,
        config: TournamentConfig,
        store: Store,
        registry: Registry,
        *,
        replay: Collection[str] = (),
        keep: Collection[str] = (),
        absent: Collection[str] = (),
    ) -> None:
        known = [*(entrant.label for entrant in config.entrants), *absent]
        _check_labels("replay", replay, known)
        _check_labels("keep", keep, known)
        self._config = config
        self._replay = replay
        self._keep = keep
        self._absent = absent
        self._challengers = set(config.challengers)
        self._fingerprints = Fingerprints(registry)
        self._of_board = dependencies.of_board(config.board, registry)
        self._have_played = queries.entrants_with_games(store)
        self._changes = Changes()

    def changes_from(self, roster: Sequence[StoredEntrant]) -> Changes:
        """What it takes to turn the stored `roster` into this run's."""
        changes = self._changes = Changes()
        entrants = {entrant.label: entrant for entrant in self._config.entrants}
        for stored in roster:
            entrant = entrants.pop(stored.label, None)
            if entrant or stored.label in self._absent:
                changes.roster.append(self._updated(stored, entrant))
                continue
            if not stored.withdrawn:
                changes.withdrawn.append(stored.label)
            changes.roster.append(replace(stored, withdrawn=True))

        for entrant in entrants.values():
            key = entrant.key
            if roster and not self._config.for_grades:
                key = entrant.label  # its place in the list may be another's seed key already
            changes.new.append(entrant.label)
            changes.roster.append(self._to_store(entrant, len(changes.roster) + 1, key))
        return changes

    def _to_store(self, entrant: Entrant, entrant_id: int, key: int | str) -> StoredEntrant:
        """An entrant as it is now, with the dependencies that are known before it plays."""
        names = self._of_board | dependencies.of_player(entrant.source)
        return StoredEntrant(
            id=entrant_id,
            label=entrant.label,
            key=key,
            challenger=entrant.label in self._challengers,
            player=entrant.player,
            files=entrant.digests,
            student_id=entrant.student_id,
            folder=entrant.folder,
            dependencies=self._fingerprints.of_all(names),
        )

    def _updated(self, stored: StoredEntrant, entrant: Entrant | None) -> StoredEntrant:
        """A stored entrant brought up to date. `entrant` is None if it is absent from this run."""
        if stored.withdrawn:
            self._changes.new.append(stored.label)
        if entrant:
            stored = self._moved_to(entrant.folder, stored)
        differing = {
            name
            for name, before in stored.dependencies.items()
            if before not in (CHANGING, self._fingerprints[name])
        }
        rules = differing & self._of_board
        reasons = self._reasons(stored, entrant, differing - rules)

        version = stored.version
        still_used = {}
        if not (reasons or rules):
            still_used = self._fingerprints.of_all(stored.dependencies)
        elif stored.id in self._have_played:
            version += 1
            self._changes.rules.update(map(dependencies.described, rules))
            if reasons:
                self._changes.changed[stored.label] = listing(reasons, 5)

        if entrant is None:
            return replace(stored, withdrawn=False, version=version, dependencies=still_used)
        now = self._to_store(entrant, stored.id, stored.key)
        return replace(now, version=version, dependencies={**now.dependencies, **still_used})

    def _reasons(
        self, stored: StoredEntrant, entrant: Entrant | None, differing: set[str]
    ) -> list[str]:
        """Why an entrant's games must be played again, apart from the board."""
        reasons = []
        if stored.label not in self._keep:
            reasons += sorted(self._what_differs(stored, entrant, differing))
        if entrant and stored.challenger != (stored.label in self._challengers):
            reasons.append("its side of the gauntlet")
        was_unchecked = stored.release and not self._config.settings.allow_search
        if entrant and was_unchecked and _may_have_searched(entrant):
            reasons.append("it may have used Plyground's searches")
        if stored.label in self._replay and not reasons:
            reasons.append("as asked")
        return reasons

    def _what_differs(
        self, stored: StoredEntrant, entrant: Entrant | None, differing: set[str]
    ) -> set[str]:
        """Its edited files and its `differing` dependencies, in words."""
        words = set(map(dependencies.described, differing))
        if entrant is None:
            return words
        short_names = {path: name for name, path in entrant.paths().items()}
        words = {short_names.get(each, each) for each in words}
        edited = self._edited_files(stored, entrant)
        if NO_BOT in edited and NO_BOT in entrant.digests:
            return words | {"it has no usable bot"}
        return words | (edited - {NO_BOT})

    def _edited_files(self, stored: StoredEntrant, entrant: Entrant) -> set[str]:
        """The names of its own files that differ, apart from those that it writes itself."""
        if stored.release:
            return _edited_since_release(stored, entrant)
        old, new = stored.files, entrant.digests
        differing = {name for name in {*old, *new} if old.get(name) != new.get(name)}
        written = dependencies.subjects(stored.dependencies, "wrote")
        memory = {name for name in differing if _is_memory(name, entrant, written)}
        rewritten = sorted(memory & old.keys())
        if rewritten:
            self._changes.learnt[stored.label] = listing(rewritten, 5)
        return differing - memory

    def _moved_to(self, folder: str, stored: StoredEntrant) -> StoredEntrant:
        """If the bot is now in another folder, the files that moved with it get their new paths."""
        if not (folder and stored.folder) or folder == stored.folder:
            return stored
        moved = {}
        for name, fingerprint in stored.dependencies.items():
            kind, _, path = name.partition(":")
            if kind in ("file", "wrote") and Path(path).drive == Path(stored.folder).drive:
                new_path = os.path.normpath(Path(folder, os.path.relpath(path, stored.folder)))
                was_inside = Path(path).is_relative_to(stored.folder)
                if was_inside or self._fingerprints[f"file:{new_path}"] != ABSENT:
                    name = f"{kind}:{new_path}"
            moved[name] = fingerprint
        return replace(stored, dependencies=moved)


def _check_labels(keyword: str, labels: Collection[str], known: Sequence[str]) -> None:
    for label in sorted(labels):
        if label not in known:
            advice = suggestion(label, known)
            raise SpecError(f"{setting(keyword)}: there is no entrant {quoted(label)}; {advice}")


def _is_memory(name: str, entrant: Entrant, written: Collection[str]) -> bool:
    """Whether one of an entrant's own files is a data file with one of the `written` paths."""
    if entrant.is_code(name):
        return False
    if name in entrant.originals:
        return real_path(entrant.originals[name]) in written
    # The file has gone, so only the end of its path is known.
    return any(Path(path).as_posix().endswith(f"/{name}") for path in written)


def _edited_since_release(stored: StoredEntrant, entrant: Entrant) -> set[str]:
    """Earlier releases gathered and named a bot's files in other ways, so this goes by contents."""
    old, new = stored.files, entrant.digests
    if old.keys() == new.keys() == {NO_BOT}:
        return set()
    common = set(old.values()) & set(new.values())

    def is_in_both(name: str, digest: str) -> bool:
        if name in old and name in new:
            return old[name] == new[name]  # two files might have swapped their contents
        return digest in common

    gone = set()
    for name, digest in old.items():
        if not is_in_both(name, digest) and file_digest(_on_disk(name, entrant)) != digest:
            gone.add(name)
    if not gone and stored.release == "1.0" and entrant.student_id:
        return set()  # it did not know that a student's uploads belong together
    return gone | {name for name, digest in new.items() if not is_in_both(name, digest)}


def _on_disk(name: str, entrant: Entrant) -> Path:
    if name in entrant.originals:
        return Path(entrant.originals[name])
    main = Path(entrant.player)
    folder = main.parent if main.suffix else main
    return folder / name


def _may_have_searched(entrant: Entrant) -> bool:
    """Whether a submission that was graded with no check could have used Plyground's searches."""
    bundle = entrant.source.bundle
    if not (bundle and entrant.source.is_submission):
        return False
    code = [content for name, content in bundle.files.items() if entrant.is_code(name)]
    return any(b"plyground" in content for content in code)


def with_stored_labels(
    entrants: Sequence[Entrant], roster: Sequence[StoredEntrant]
) -> list[Entrant]:
    """The entrants, with each student under their stored label, whichever namesakes come and go."""
    labels = _recognised(entrants, roster)
    taken = set(labels.values())
    owners = {stored.label: stored.student_id for stored in roster if stored.student_id}
    for index, entrant in enumerate(entrants):
        if index in labels:
            continue
        # A label that belongs to another id is not free, even if that student has withdrawn.
        others = {label for label, owner in owners.items() if owner != entrant.student_id}
        label = entrant.label
        if label in taken | others:
            label = unused_label(without_number(label), taken | others)
        labels[index] = label
        taken.add(label)
    return [replace(entrant, label=labels[index]) for index, entrant in enumerate(entrants)]


def _recognised(entrants: Sequence[Entrant], roster: Sequence[StoredEntrant]) -> dict[int, str]:
    """Stored labels by the entrants' places, wherever just one submission fits a label."""
    waiting = {index: each for index, each in enumerate(entrants) if each.source.is_submission}
    labels: dict[int, str] = {}
    for is_same in (_has_same_file, _has_same_id, _is_named_in_label):
        for stored in roster:
            if stored.label in labels.values():
                continue
            fitting = [index for index, entrant in waiting.items() if is_same(entrant, stored)]
            if len(fitting) == 1:
                labels[fitting[0]] = stored.label
                del waiting[fitting[0]]
    return labels


def _has_same_file(entrant: Entrant, stored: StoredEntrant) -> bool:
    return entrant.player == stored.player and stored.student_id in ("", entrant.student_id)


def _has_same_id(entrant: Entrant, stored: StoredEntrant) -> bool:
    return bool(entrant.student_id) and entrant.student_id == stored.student_id


def _is_named_in_label(entrant: Entrant, stored: StoredEntrant) -> bool:
    """A store of release 1.0 has no ids. Its labels are names such as `doejane_12345_678_bot`."""
    if stored.student_id or not entrant.student_id:
        return False
    path = PurePath(entrant.player)
    has_its_id = entrant.student_id in stored.label.split("_")[1:]
    return has_its_id or stored.label in (path.stem, *path.parts)
