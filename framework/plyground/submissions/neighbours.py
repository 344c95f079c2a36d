"""What a loose bot is given from the folder that it shares."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from plyground.bots.scan import is_ignored, is_store
from plyground.submissions import names
from plyground.submissions.bots import has_a_bot, own_files
from plyground.submissions.limits import Allowance
from plyground.submissions.listing import is_download
from plyground.submissions.reader import Reader
from plyground.submissions.submission import Entry, Submission, Unusable, by_name, composed
from plyground.text import listing, one_line

_log = logging.getLogger("plyground")


class Neighbours(ABC):
    """The entries beside loose bots. A subclass says which of them a bot may have."""

    advice: str
    """How the user says that a file is a bot's own."""

    def __init__(self, entries: Sequence[Entry], reader: Reader) -> None:
        self._reader = reader
        self._entries = {each.name: each for each in entries if not is_ignored(Path(each.name))}
        self._modules: dict[str, list[Entry]] = {}
        for entry in self._entries.values():
            if entry.is_folder or names.is_python(entry.name):
                self._modules.setdefault(entry.stem, []).append(entry)

    def added_to(self, submission: Submission) -> Submission:
        """The same, with what its code imports or names and may have. The rest is logged."""
        if not (self._entries and names.is_python(submission.main)) or "/" in submission.main:
            return submission
        try:
            files, withheld = self._files_for(submission)
            Allowance().add_each(files.values())
        except Unusable as error:
            return submission.unusable(str(error))
        except OSError as error:
            return submission.unusable(f"its files cannot be read: {error.strerror}")
        if withheld:
            _log.warning(
                "Not given to %s, as not surely its own: %s. If it is, %s.",
                submission.label,
                listing(sorted(map(one_line, withheld)), 5),
                self.advice,
            )
        return replace(submission, files=files)

    @abstractmethod
    def _may_have(self, label: str, entry: Entry, *, is_imported: bool) -> bool:
        """Whether a bot may have this entry, going by its name and by how the bot refers to it."""

    @abstractmethod
    def _its_part(self, label: str, entry: Entry, files: list[Path]) -> list[Path]:
        """Those that a bot may have, of the files in such an entry."""

    def _files_for(self, submission: Submission) -> tuple[dict[str, Path], set[str]]:
        files, withheld = dict(submission.files), set()
        given = {name.partition("/")[0] for name in files}
        unread = [list(files.values())]
        while unread:
            for entry, is_imported in self._wanted_by(unread.pop()):
                if entry.name in given:
                    continue
                found = self._files_of(submission.label, entry, is_imported=is_imported)
                if found:
                    given.add(entry.name)
                    files |= by_name(found, entry.path.parent)
                    unread.append(found)
                else:
                    withheld.add(entry.name)
        return files, withheld - given

    def _wanted_by(self, files: list[Path]) -> Iterator[tuple[Entry, bool]]:
        """The entries that these files import or name, each with whether it is imported."""
        outlines = self._reader.outlines([file for file in files if names.is_python(file.name)])
        modules = {module for outline in outlines.values() for module in outline.modules}
        named = {composed(name) for outline in outlines.values() for name in outline.named}
        for module in sorted(modules & self._modules.keys()):
            yield from ((entry, True) for entry in self._modules[module])
        for name in sorted(named & self._entries.keys()):
            yield self._entries[name], False

    def _files_of(self, label: str, entry: Entry, *, is_imported: bool) -> list[Path]:
        if entry.is_link or not self._may_have(label, entry, is_imported=is_imported):
            return []
        if entry.problem:  # such as its size. To play without it would only hide the cause.
            raise Unusable(entry.problem)
        Allowance().add_path(entry.path, (entry.name,))
        files = own_files(entry.path) if entry.is_folder else [entry.path]
        return [file for file in self._its_part(label, entry, files) if not is_store(file)]


class InAClass(Neighbours):
    """Among classmates, a bot has the shared modules, and data that is named after it."""

    advice = "give that student a folder, or name the bot's file itself"

    def __init__(self, entries: Sequence[Entry], reader: Reader, labels: Collection[str]) -> None:
        super().__init__(entries, reader)
        self._claims = {label: _claim_of(label) for label in labels}

    def _may_have(self, label: str, entry: Entry, *, is_imported: bool) -> bool:
        if self._is_someone_elses(entry.name, label):
            return False
        return is_imported or names.starts_with(entry.name, label)

    def _its_part(self, label: str, entry: Entry, files: list[Path]) -> list[Path]:
        if has_a_bot(entry.path.parent, files, self._reader):
            return []
        if names.starts_with(entry.name, label):
            return files
        if entry.path / "__init__.py" not in files:  # Python imports any folder, even of notes
            files = [file for file in files if names.is_python(file.name)]
        inside = by_name(files, entry.path.parent)
        return [file for name, file in inside.items() if not self._is_someone_elses(name, label)]

    def _is_someone_elses(self, name: str, label: str) -> bool:
        if names.names_records(name):
            return True
        words = names.spaced(name)
        is_named_after_it = names.starts_with(name, label)
        for other, claim in self._claims.items():
            if other == label:
                continue
            if name in (other, f"{other}.py") or (claim.whole and claim.whole in words):
                return True
            if claim.person and claim.person in words and not is_named_after_it:
                return True
        return False


class _Claim(NamedTuple):
    """The words, as `names.spaced` gives them, that mark a file as one student's."""

    whole: str = ""
    """Their whole label."""
    person: str = ""
    """The part that says who they are: bo_bot.py has a claim on bo_helpers.py."""


def _claim_of(label: str) -> _Claim:
    if names.names_a_bot(label):  # a bot.py has no claim on bot_utils.py
        return _Claim()
    person = names.without_bot_words(label)
    if names.names_support(person):  # nor helpers_bot.py on the class's helpers.py
        return _Claim(names.spaced(label))
    return _Claim(names.spaced(label), names.spaced(person))


class Alone(Neighbours):
    """A folder's only submission has all that it imports or names, but the instructor's records."""

    advice = "name the bot's file itself"

    def _may_have(self, label: str, entry: Entry, *, is_imported: bool) -> bool:
        return not (names.names_records(entry.name) or is_download(entry))

    def _its_part(self, label: str, entry: Entry, files: list[Path]) -> list[Path]:
        return files


class Named(Neighbours):
    """A bot that the user named has all that it imports or names, but other people's work."""

    advice = "put the bot and its files in a folder of their own, and name that"

    def _may_have(self, label: str, entry: Entry, *, is_imported: bool) -> bool:
        return True

    def _its_part(self, label: str, entry: Entry, files: list[Path]) -> list[Path]:
        if any(names.is_zip(file.name) or names.is_notebook(file.name) for file in files):
            return []
        return [] if has_a_bot(entry.path.parent, files, self._reader) else files
