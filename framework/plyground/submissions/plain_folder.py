"""Telling students from helpers, in a folder whose names follow no system."""

import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from plyground.bots.outline import Outline
from plyground.bots.scan import is_ignored
from plyground.submissions import names, reasons
from plyground.submissions.bots import has_a_bot, own_files
from plyground.submissions.listing import is_download, is_unzipped
from plyground.submissions.scratch import Scratch
from plyground.submissions.student import submission_in, work_at
from plyground.submissions.submission import Entry, Student, Submission, Unusable
from plyground.submissions.versions import fullest_copy
from plyground.text import listing, one_line

_HELPERS = "helper files"

_log = logging.getLogger("plyground")


@dataclass(frozen=True)
class Candidate:
    """An entry that may be a student's."""

    entry: Entry
    submission: Submission
    has_bot: bool = False
    """Whether it clearly has a bot."""
    is_attempt: bool = True
    """Whether it has a bot, or looks like a try at one."""
    has_notebook: bool = False
    is_data: bool = False
    """Whether it is a zip with no code in it."""

    @property
    def is_loose(self) -> bool:
        """Whether it is one file, which shares its folder with the other entries."""
        return not (self.entry.is_folder or names.is_zip(self.entry.name))


class PlainFolder:
    """A folder's entries, sorted into students and things to pass over."""

    def __init__(self, entries: list[Entry], scratch: Scratch) -> None:
        self._scratch = scratch
        self._passed_over: dict[str, list[str]] = {}
        self._names = {entry.name for entry in entries}
        self._outlines: dict[str, Outline] = {}
        """Of the loose Python files."""
        for entry in filter(_is_source, entries):
            with suppress(Unusable):  # which its own row will say
                self._outlines[entry.name] = scratch.reader.outline(entry.path)
        found = [each for each in map(self._examine, entries) if each]
        self.students = self._without_repeats(self._without_helpers(found))

    def narrow_to_project(self) -> Candidate | None:
        """If this is one student's project and not a class, keep and give its main entry alone."""
        main = self._main()
        if main is None:
            return None
        needs = self._needs(main.entry.name)
        others = [each for each in self.students if each is not main]
        rivals = [
            each
            for each in others
            if each.entry.name not in needs and not names.names_support(each.entry.stem)
        ]
        attempts = [each for each in rivals if each.is_attempt]
        if names.names_a_bot(main.entry.stem):  # such as bot.py, which says little about whose
            is_class = len(attempts) > 1 and any(each.has_bot for each in attempts)
        else:
            is_class = bool(attempts) or not _is_source(main.entry)
        if is_class:
            return None
        for each in others:
            self._pass_over(each.entry, f"taken as part of {one_line(main.entry.name)}'s project")
        self.students = [main]
        return main

    def narrow_to_attempts(self) -> None:
        """Keep only what looks like a bot. Beside a download, the rest is the instructor's."""
        for each in self.students:
            if not each.is_attempt:
                self._pass_over(each.entry, _HELPERS)
        self.students = [each for each in self.students if each.is_attempt]

    def log_passed_over(self, origin: str) -> None:
        for reason, passed in self._passed_over.items():
            _log.info("Passed over in %s (%s): %s", origin, reason, listing(passed))

    def _main(self) -> Candidate | None:
        """The one entry that could be a project's bot, if there is just one."""
        bots = [each for each in self.students if each.has_bot]
        plainly_named = [e for e in bots or self.students if names.names_a_bot(e.entry.stem)]
        parts = {name for each in plainly_named for name in self._needs(each.entry.name)}
        bots = [each for each in bots if each.entry.name not in parts]
        found = [each for each in bots if _is_source(each.entry)] or bots or plainly_named
        return found[0] if len(found) == 1 else None

    def _examine(self, entry: Entry) -> Candidate | None:
        if reason := self._why_not_a_student(entry):
            self._pass_over(entry, reason)
            return None
        student, reader = Student(entry.stem, entry.origin), self._scratch.reader
        if entry.problem:
            return Candidate(entry, student.unusable(entry.problem))
        try:
            work = work_at(entry.path, self._scratch)
            has_bot = has_a_bot(work.folder, work.files, reader)
            is_attempt = has_bot or names.is_zip(entry.name) or self._has_a_try(work.files)
        except Unusable as error:
            return Candidate(entry, student.unusable(str(error)))
        try:
            submission = submission_in(student, work, self._scratch)
        except Unusable as error:
            submission = student.unusable(str(error))
        return Candidate(
            entry,
            submission,
            has_bot=has_bot,
            is_attempt=is_attempt,
            has_notebook=any(names.is_notebook(file.name) for file in work.files),
            is_data=not any(names.may_hold_a_bot(file.name) for file in work.files),
        )

    def _why_not_a_student(self, entry: Entry) -> str:
        if is_ignored(Path(entry.name)):
            return "litter"
        may_be_a_folder = entry.is_folder or (entry.is_link and not Path(entry.name).suffix)
        if not (may_be_a_folder or names.may_hold_a_bot(entry.name)):
            return entry.problem or "not programs"
        if is_unzipped(entry):
            return "zips that are unpacked already"
        if is_download(entry):
            return "whole downloads, which need an argument of their own"
        if entry.is_folder and not entry.problem:
            with suppress(Unusable):
                if not any(names.may_hold_a_bot(file.name) for file in own_files(entry.path)):
                    return "folders with no program"
        outline = self._outlines.get(entry.name)
        if outline and not (outline.is_broken or outline.has_functions or outline.is_bot):
            return _HELPERS
        return ""

    def _has_a_try(self, files: list[Path]) -> bool:
        """Whether any of these files looks like a try at a bot."""
        sources = [file for file in files if names.is_python(file.name)]
        outlines = self._scratch.reader.outlines(sources)
        if any(outline.is_broken or outline.chooser for outline in outlines.values()):
            return True
        others = [file.name for file in files if file not in outlines]
        return any(names.may_hold_a_bot(name) and not names.is_notebook(name) for name in others)

    def _needs(self, name: str) -> set[str]:
        """The names of the other entries that a loose file imports or names, directly or not."""
        needed, unread = {name}, [name]
        while unread:
            if outline := self._outlines.get(unread.pop()):
                found = self._names & {*_entry_names(outline.import_words), *outline.named}
                unread += found - needed
                needed |= found
        return needed - {name}

    def _without_helpers(self, found: list[Candidate]) -> list[Candidate]:
        imported = {name for each in found for name in self._imported_from_above(each)}
        named = set()
        for name, outline in self._outlines.items():
            imported |= _entry_names(outline.import_words) - {name}
            named |= set(outline.named) - {name}
        needed = imported | named
        bots = {each.entry.name for each in found if each.has_bot}
        kept = []
        for each in found:
            entry = each.entry
            is_support = names.names_support(entry.stem)
            if each.has_bot:
                # Naming a classmate's bot must not take it out of the tournament.
                is_package = entry.is_folder and (entry.path / "__init__.py").is_file()
                is_helper = entry.name in needed and (is_support or is_package)
            else:
                runs_a_bot = not each.is_attempt and bots & self._needs(entry.name)
                # A word in a classmate's code must not turn an attempt into that classmate's file.
                looks_like_work = each.is_attempt or each.has_notebook
                is_used = entry.name in (imported if looks_like_work else needed)
                if self._is_a_bot_named_as_a_test(entry) and not bots & self._needs(entry.name):
                    is_support = False
                is_helper = bool(is_used or is_support or runs_a_bot)
            if is_helper:
                self._pass_over(entry, entry.problem or _HELPERS)
            else:
                kept.append(each)
        return kept

    def _is_a_bot_named_as_a_test(self, entry: Entry) -> bool:
        outline = self._outlines.get(entry.name)
        if not outline or {"pytest", "unittest"} & set(outline.modules):
            return False
        return entry.stem.startswith("test_") and outline.chooser == "choose_move"

    def _imported_from_above(self, candidate: Candidate) -> set[str]:
        """The modules that a bot in a folder imports and lacks, such as the course's own."""
        files, main = candidate.submission.files, candidate.submission.main
        if candidate.is_loose or not names.is_python(main):
            return set()
        words = self._scratch.reader.outline(files[main]).import_words
        return {f"{word}.py" for word in words} - {file.name for file in files.values()}

    def _without_repeats(self, found: list[Candidate]) -> list[Candidate]:
        """`ada.py`, `ada.ipynb`, `ada.zip` and `ada/` are one student."""
        by_student: dict[str, list[Candidate]] = {}
        for each in sorted(found, key=_rank):
            by_student.setdefault(each.entry.stem, []).append(each)
        kept = []
        for repeats in by_student.values():
            chosen = _one_of(repeats)
            kept.append(chosen)
            for each in repeats:
                if each.entry is not chosen.entry:
                    self._pass_over(each.entry, "more from a student who is entered")
        return kept

    def _pass_over(self, entry: Entry, reason: str) -> None:
        self._passed_over.setdefault(reason, []).append(one_line(entry.name))


def _one_of(repeats: list[Candidate]) -> Candidate:
    """The entry that stands for a student. `repeats` are theirs, the likeliest first."""
    first = repeats[0]
    versions = [each for each in repeats if each.is_attempt and not each.is_data]
    if len(versions) < 2 or first.submission.problem:
        return first
    fullest = fullest_copy([each.submission for each in versions])
    for each in versions:
        if each.submission is fullest:
            return each
    problem = reasons.several_versions(sorted(each.entry.name for each in versions))
    return replace(first, submission=first.submission.unusable(problem))


def _rank(candidate: Candidate) -> tuple[bool, ...]:
    entry = candidate.entry
    return bool(candidate.submission.problem), not entry.is_folder, not _is_source(entry)


def _is_source(entry: Entry) -> bool:
    is_readable = not (entry.problem or entry.is_folder or is_ignored(Path(entry.name)))
    return is_readable and names.is_python(entry.name)


def _entry_names(modules: Collection[str]) -> set[str]:
    """What these modules would be called in a folder."""
    return {*modules, *(f"{module}.py" for module in modules)}
