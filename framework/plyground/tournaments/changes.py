"""How the entrants of this run differ from the stored ones, and whose games no longer count.

One rule tells an edit from a bot's own learning. A data file is the bot's memory if the bot was
seen to write it (see `recording`). Any other file that differs has been edited.
"""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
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


class Changes:
    """What it takes to turn a store's `roster` into this run's entrants, who are known by label.

    The labels in `replay` are treated as changed, and those in `keep` as unchanged. Those in
    `absent` stay in the tournament, although they are not among this run's entrants.
    """

    def __init__(
        self,
        roster: Sequence[StoredEntrant],
        config: TournamentConfig,
        store: Store,
        registry: Registry,
        *,
        replay: Collection[str] = (),
        keep: Collection[str] = (),
        absent: Collection[str] = (),
    ) -> None:
        entrants = {entrant.label: entrant for entrant in config.entrants}
        _check_labels("replay", replay, [*entrants, *absent])
        _check_labels("keep", keep, [*entrants, *absent])
        self._config = config
        self._replay = replay
        self._keep = keep
        self._challengers = set(config.challengers)
        self._fingerprints = Fingerprints(registry)
        self._of_board = dependencies.of_board(config.board, registry)
        self._have_played = queries.entrants_with_games(store)

        self.roster: list[StoredEntrant] = []
        """The roster as it would be after an update."""
        self.new: list[str] = []
        self.withdrawn: list[str] = []
        self.changed: dict[str, str] = {}
        """What differs about each entrant whose games no longer count."""
        self.rules: set[str] = set()
        """What differs about the board. If anything does, nobody's games count."""
        self.learnt: dict[str, str] = {}
        """The files that each entrant rewrote as it played, which is no change."""

        for stored in roster:
            if stored.label in entrants or stored.label in absent:
                self.roster.append(self._updated(stored, entrants.pop(stored.label, None)))
            else:
                self._withdraw(stored)
        for entrant in entrants.values():
            # A latecomer's place in the list may be another's seed key already.
            key = entrant.label if roster and not config.for_grades else entrant.key
            self.new.append(entrant.label)
            self.roster.append(self._to_store(entrant, len(self.roster) + 1, key))

    def differences(self) -> list[str]:
        """What stands in the way of simply resuming, in words."""
        words = [f"the board has changed ({listing(sorted(self.rules))})"] if self.rules else []
        words += [f"{label} is new" for label in self.new]
        words += [f"{label} is missing" for label in self.withdrawn]
        words += [f"{label} has changed ({what})" for label, what in self.changed.items()]
        return words

    def _withdraw(self, stored: StoredEntrant) -> None:
        if not stored.withdrawn:
            self.withdrawn.append(stored.label)
        self.roster.append(replace(stored, withdrawn=True))

    def _to_store(self, entrant: Entrant, entrant_id: int, key: int | str) -> StoredEntrant:
        """An entrant as it is now, with the dependencies that are known before it plays."""
        names = self._of_board | dependencies.of_player(entrant.source, self._config.board)
        return StoredEntrant(
            id=entrant_id,
            label=entrant.label,
            own_name=entrant.own_name,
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
            self.new.append(stored.label)
        if entrant:
            stored = self._moved_to(entrant.folder, stored)
            stored = self._with_data_of(entrant, stored)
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
            self.rules.update(map(dependencies.described, rules))
            if reasons:
                self.changed[stored.label] = listing(reasons, 5)

        if entrant is None:
            return replace(stored, withdrawn=False, version=version, dependencies=still_used)
        now = self._to_store(entrant, stored.id, stored.key)
        return replace(now, version=version, dependencies={**now.dependencies, **still_used})

    def _reasons(
        self, stored: StoredEntrant, entrant: Entrant | None, differing: set[str]
    ) -> list[str]:
        """Why an entrant's games must be played again, apart from the board."""
        words = set(map(dependencies.described, differing))
        if entrant:
            short_names = {path: name for name, path in entrant.paths().items()}
            words = {short_names.get(each, each) for each in words}
            words |= self._edited_files(stored, entrant)
            before = stored.own_name or without_number(stored.label)
            if before != (entrant.own_name or without_number(entrant.label)):
                words.add(f"it was {before}")
            if NO_BOT in words and NO_BOT in entrant.digests:
                words = {"it has no usable bot"}
        reasons = [] if stored.label in self._keep else sorted(words - {NO_BOT})
        if entrant and stored.challenger != (stored.label in self._challengers):
            reasons.append("its place among the arguments")
        was_unchecked = stored.release and not self._config.settings.allow_search
        if entrant and was_unchecked and _may_have_searched(entrant):
            reasons.append("it may have used Plyground's searches")
        if stored.label in self._replay and not reasons:
            reasons.append("as asked")
        return reasons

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
            self.learnt[stored.label] = listing(rewritten, 5)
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

    def _with_data_of(self, entrant: Entrant, stored: StoredEntrant) -> StoredEntrant:
        """A registered player's files may have moved too, as they do with a rubric's folder.

        If none were stored, as by a release that knew of none, it played without any.
        """
        names = dependencies.of_player(entrant.source, self._config.board)
        now = next((name for name in names if name.startswith("player-data:")), None)
        if now is None:
            return stored
        renamed = {now: ABSENT}
        for name, fingerprint in stored.dependencies.items():
            renamed[now if name.startswith("player-data:") else name] = fingerprint
        return replace(stored, dependencies=renamed)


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
    waiting = {
        index: each
        for index, each in enumerate(entrants)
        if each.source.is_submission and not each.source.given_label
    }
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
