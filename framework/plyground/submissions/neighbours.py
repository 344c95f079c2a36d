"""What a loose bot is given from the folder that it shares with other files."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from plyground.bots.scan import is_store, is_zip_or_tar
from plyground.submissions import names
from plyground.submissions.downloads import HandIn, is_whole_download
from plyground.submissions.entries import Allowance, FileEntry, read_files
from plyground.submissions.student import BotFinder, without_litter
from plyground.submissions.submission import Files, Submission, Unusable
from plyground.text import listing, one_line

log = logging.getLogger("plyground")


class Neighbours(ABC):
    """The entries beside loose bots. A subclass says which of them a bot may have."""

    advice: str
    """How the user says that a file is a bot's own."""

    def __init__(self, entries: Sequence[FileEntry], finder: BotFinder) -> None:
        self._entries = {each.name: each for each in entries if not each.is_litter}
        self._finder = finder

    def submission_of(self, hand_in: HandIn) -> Submission:
        """A loose bot also gets what it imports or names, if it may have it. The rest is logged."""
        submission = hand_in.submission(self._finder)
        if not hand_in.is_loose or not names.is_python(submission.main) or "/" in submission.main:
            return submission
        try:
            files, withheld = self._files_for(submission)
            Allowance().add_files(files.values())
        except Unusable as error:  # to play without a file that is too large would hide the cause
            return submission.unusable(str(error))
        except OSError as error:
            return submission.unusable(f"its files cannot be read: {error.strerror}")
        if withheld:
            log.warning(
                "Not given to %s, as not surely its own: %s. If it is, %s.",
                submission.label,
                listing(sorted(map(one_line, withheld)), 5),
                self.advice,
            )
        return replace(submission, files=files)

    @abstractmethod
    def _share_of(self, label: str, entry: FileEntry, *, is_imported: bool) -> Files:
        """Return the files in an entry that the bot with this label may have."""

    def _files_for(self, submission: Submission) -> tuple[Files, set[str]]:
        """Return all the files that a bot gets, and the names of the entries that it does not."""
        files = dict(submission.files)
        given = {name.partition("/")[0] for name in files}
        withheld = set()
        unread = [dict(files)]
        while unread:
            for entry, is_imported in self._wanted_by(unread.pop()):
                if entry.name in given:
                    continue
                share = self._share_of(submission.label, entry, is_imported=is_imported)
                if share:
                    given.add(entry.name)
                    files |= share
                    unread.append(share)
                else:
                    withheld.add(entry.name)
        return files, withheld - given

    def _wanted_by(self, files: Files) -> Iterator[tuple[FileEntry, bool]]:
        """Yield the entries that these files import or name, each with whether it is imported."""
        if not self._entries:
            return
        python = {name: file for name, file in files.items() if names.is_python(name)}
        outlines = self._finder.reader.outlines(python).values()
        modules = {module for outline in outlines for module in outline.modules}
        named = {names.composed(name) for outline in outlines for name in outline.named}
        for name, entry in self._entries.items():
            if entry.stem in modules and (entry.is_folder or names.is_python(name)):
                yield entry, True
            elif name in named:
                yield entry, False

    def _read(self, entry: FileEntry) -> Files:
        """Return an entry's files, without what no bot gets: links, litter and stored games."""
        if entry.is_link:
            return {}
        files = without_litter(read_files({entry.name: entry}))
        return {name: file for name, file in files.items() if not is_store(file)}


class _Claim(NamedTuple):
    """The words, as `names.spaced` gives them, that mark a file as one student's."""

    label: str = ""
    person: str = ""
    """The part of the label that says who they are: bo_bot.py has a claim on bo_helpers.py."""


class AmongClassmates(Neighbours):
    """In a class, a bot has the shared modules, and data that is named after it."""

    advice = "give that student a folder, or name the bot's file itself"

    def __init__(
        self, entries: Sequence[FileEntry], finder: BotFinder, labels: Collection[str]
    ) -> None:
        super().__init__(entries, finder)
        self._claims = {label: _claim_of(label) for label in labels}

    def _share_of(self, label: str, entry: FileEntry, *, is_imported: bool) -> Files:
        is_its_own = _is_named_after(entry.name, label)
        if not (is_imported or is_its_own) or self._is_someone_elses(entry.name, label):
            return {}
        files = self._read(entry)
        if self._finder.has_a_bot(files):
            return {}
        if is_its_own:
            return files
        if f"{entry.name}/__init__.py" not in files:  # Python imports any folder, even of notes
            files = {name: file for name, file in files.items() if names.is_python(name)}
        return {name: files[name] for name in files if not self._is_someone_elses(name, label)}

    def _is_someone_elses(self, name: str, label: str) -> bool:
        if names.is_instructors_record(name):
            return True
        words = names.spaced(name)
        is_its_own = _is_named_after(name, label)
        for other, claim in self._claims.items():
            if other == label:
                continue
            if name in (other, f"{other}.py") or (claim.label and claim.label in words):
                return True
            # This lets ada_v1.py have ada_v1.json, although ada_v2.py is Ada's too.
            if claim.person and claim.person in words and not is_its_own:
                return True
        return False


class OnlySubmission(Neighbours):
    """A folder's only submission has all that it imports or names, but the instructor's records."""

    advice = "name the bot's file itself"

    def _share_of(self, label: str, entry: FileEntry, *, is_imported: bool) -> Files:
        is_a_record = names.is_instructors_record(entry.name)
        if is_a_record or is_whole_download(entry, self._finder.scratch):
            return {}
        return self._read(entry)


class NamedByTheUser(Neighbours):
    """A bot that the user named has all that it imports or names, but other people's work."""

    advice = "put the bot and its files in a folder of their own, and name that"

    def _share_of(self, label: str, entry: FileEntry, *, is_imported: bool) -> Files:
        files = self._read(entry)
        may_hide_a_bot = any(is_zip_or_tar(name) or names.is_notebook(name) for name in files)
        if may_hide_a_bot or self._finder.has_a_bot(files):
            return {}
        return files


def _is_named_after(name: str, label: str) -> bool:
    """`ada_weights.json` is named after ada, and `adam.json` is not."""
    return names.spaced(name).startswith(names.spaced(label))


def _claim_of(label: str) -> _Claim:
    if names.is_generic(label):  # a bot.py has no claim on bot_utils.py
        return _Claim()
    person = " ".join(word for word in names.spaced(label).split() if not names.is_generic(word))
    if names.is_helper(person):  # nor has helpers_bot.py on the class's helpers.py
        return _Claim(names.spaced(label))
    return _Claim(names.spaced(label), names.spaced(person))
