"""A folder whose names follow no system, such as `ada.py`, `bo/` and `cy.zip`.

Each entry with code in it is a student, unless it is a helper. `PlainFolder` also has the rule
by which the whole folder is one student's project instead.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from plyground.bots.bundle import file_digest
from plyground.bots.outline import Outline
from plyground.bots.scan import is_zip_or_tar
from plyground.submissions import names
from plyground.submissions.downloads import HandIn, is_whole_download
from plyground.submissions.entries import FileEntry, list_files, read_files
from plyground.submissions.student import BotFinder, several_versions, without_litter
from plyground.submissions.submission import Files, Student, Unusable
from plyground.submissions.zips import open_zip
from plyground.text import one_line


@dataclass(frozen=True, kw_only=True)
class _Candidate(HandIn):
    """One entry that may be a student's, and what is in it."""

    contents: Files = field(default_factory=dict)
    problem: str = ""
    """Why its files cannot be used."""
    has_bot: bool = False
    is_attempt: bool = True
    """Whether it has a bot, or looks like a try at one."""
    outline: Outline = field(default_factory=Outline)
    """The outline of a loose Python file. Any other entry has an empty one."""

    @property
    def entry(self) -> FileEntry:
        return self.entries[0]

    @property
    def is_loose(self) -> bool:
        return not (self.entry.is_folder or is_zip_or_tar(self.entry.name))

    @property
    def imports(self) -> set[str]:
        """The names of the other entries that it would import, if they were there."""
        words = self.outline.import_words
        return {*words, *(f"{word}.py" for word in words)} - {self.entry.name}

    @property
    def needs(self) -> set[str]:
        """The same, with those that it names in a string."""
        return self.imports | (set(self.outline.named) - {self.entry.name})

    @property
    def is_a_version(self) -> bool:
        """A notebook is no version of a bot, and neither is a zip of data."""
        has_code = any(map(names.may_hold_a_bot, self.contents))
        return bool(self.problem) or (self.is_attempt and has_code)

    def files(self) -> Files:
        if self.problem:
            raise Unusable(self.problem)
        return self.contents

    def has_as_a_part(self, other: "_Candidate") -> bool:
        """Whether this loose bot imports the other, or that is a folder such as `old` or `src`."""
        if not (self.has_bot and self.is_loose):
            return False
        is_nobodys = names.is_generic(other.entry.stem) or names.is_helper(other.entry.stem)
        return other.entry.name in self.imports or (is_nobodys and not other.is_loose)


class PlainFolder:
    """Making one sorts its entries into students, and things to pass over.

    Beside another system's download, most entries are the instructor's. So there, only what looks
    like a try at a bot is a student.
    """

    def __init__(
        self, entries: Sequence[FileEntry], finder: BotFinder, *, beside_a_download: bool
    ) -> None:
        self._entries = {each.name: each for each in entries}
        self._finder = finder
        self.passed_over: dict[str, list[str]] = {}
        """The names of the entries that are no student's, by the reason."""
        candidates = []
        for entry in entries:
            reason = self._why_not_a_student(entry)
            if reason:
                self._pass_over(entry, reason)
            else:
                candidates.append(self._examine(entry))

        helpers = self._helpers(candidates)
        self._students: list[_Candidate] = []
        for each in candidates:
            if each.entry.name in helpers or (beside_a_download and not each.is_attempt):
                self._pass_over(each.entry, each.problem or "helper files")
            else:
                self._students.append(each)
        self._project = None if beside_a_download else _project_among(self._students)

    def is_one_submission(self, *, in_a_persons_folder: bool) -> bool:
        """Whether all of the folder is one student's, and takes its label from the folder.

        `in_a_persons_folder` says that it is wrapped in a folder that may be named after them.
        """
        if self._project and names.is_generic(self._project.entry.stem):
            return True
        students = [self._project] if self._project else self._students
        if not in_a_persons_folder or not all(each.is_loose for each in students):
            return False
        # It has one loose file, or else a bot.py and one old try beside it.
        return sum(not names.is_bot_py(each.entry.name) for each in students) == 1

    def hand_ins(self) -> list[HandIn]:
        """`ada.py`, `ada.ipynb`, `ada.zip` and `ada/` are all one student's."""
        by_student: dict[Student, list[_Candidate]] = {}
        for each in self._students:
            if self._project and each.student != self._project.student:
                project = one_line(self._project.entry.name)
                self._pass_over(each.entry, f"taken as part of {project}'s project")
            else:
                by_student.setdefault(each.student, []).append(each)
        found: list[HandIn] = []
        for candidates in by_student.values():
            versions = self._versions(candidates)
            for each in candidates:
                if each not in versions:
                    self._pass_over(each.entry, "more from a student who is entered")
            chosen = versions[0]
            if len(versions) > 1:
                problem = several_versions(sorted(each.entry.name for each in versions))
                chosen = replace(chosen, problem=problem)
            found.append(chosen)
        return found

    def _why_not_a_student(self, entry: FileEntry) -> str:
        if entry.is_litter:
            return "litter"
        may_be_a_folder = entry.is_folder or (entry.is_link and entry.stem == entry.name)
        if not (may_be_a_folder or names.may_hold_a_bot(entry.name)):
            return "not programs"
        try:
            if is_whole_download(entry, self._finder.scratch):
                return "whole downloads, which need an argument of their own"
            if not any(map(names.may_hold_a_bot, without_litter(list_files({entry.name: entry})))):
                return "folders with no program"
            if is_zip_or_tar(entry.name) and self._is_unpacked_already(entry):
                return "zips that are unpacked already"
        except Unusable:  # it gets a row, which says why
            pass
        return ""

    def _is_unpacked_already(self, entry: FileEntry) -> bool:
        """Whether all the files of a zip are beside it too, unchanged."""
        with open_zip(entry, self._finder.scratch) as zipped:
            inside = {each.name: each for each in zipped.children()}
            if not inside or not inside.keys() <= self._entries.keys():
                return False
            # They are read one at a time, as each may be a student with an allowance of their own.
            return all(_digests(inside[name]) <= _digests(self._entries[name]) for name in inside)

    def _examine(self, entry: FileEntry) -> _Candidate:
        blank = _Candidate(Student(entry.stem), entry.origin, [entry])
        try:
            files = self._finder.unzipped(read_files({entry.name: entry}))
            has_bot = self._finder.has_a_bot(files) and entry.name.lower() not in ("test", "tests")
            outline = Outline()
            if names.is_python(entry.name) and not entry.is_folder:
                outline = self._finder.reader.outline(files[entry.name])
            is_try = has_bot or is_zip_or_tar(entry.name) or self._has_a_try(files)
        except Unusable as error:
            return replace(blank, problem=str(error))
        return replace(blank, contents=files, has_bot=has_bot, is_attempt=is_try, outline=outline)

    def _has_a_try(self, files: Files) -> bool:
        """Whether there is a broken or misnamed bot here, or a program of another kind."""
        own = [outline for outline in self._outlines(files) if not outline.registers_boards]
        if any(outline.is_broken or outline.move_function or outline.advice for outline in own):
            return True
        others = [name for name in without_litter(files) if not names.is_python(name)]
        return any(names.may_hold_a_bot(name) and not names.is_notebook(name) for name in others)

    def _helpers(self, candidates: Sequence[_Candidate]) -> set[str]:
        """Return the names of the entries that serve a bot, and are no student's."""
        imported = set()
        needed = set()
        for each in candidates:
            imported |= each.imports | self._imports_from_above(each)
            needed |= each.needs
        needed |= imported
        bots = {each.entry.name for each in candidates if each.has_bot}

        helpers = set()
        for each in candidates:
            name = each.entry.name
            has_a_helpers_name = names.is_helper(each.entry.stem)
            if self._finder.is_a_plugin(name, each.outline):
                is_helper = True
            elif each.has_bot:
                # To import a classmate's bot must not take it out of the tournament.
                is_package = f"{name}/__init__.py" in each.contents
                is_helper = name in needed and (has_a_helpers_name or is_package)
            elif self._is_nearly_a_bot(each):
                is_helper = name in imported or (has_a_helpers_name and bool(each.needs & bots))
            elif each.is_attempt or any(map(names.is_notebook, each.contents)):
                # Nor must a string in a classmate's code.
                is_helper = has_a_helpers_name or name in imported
            else:
                is_script = names.is_python(name) and not each.outline.has_functions
                runs_a_bot = bool(each.needs & bots)
                is_helper = has_a_helpers_name or name in needed or is_script or runs_a_bot
            if is_helper:
                helpers.add(name)
        return helpers

    def _is_nearly_a_bot(self, candidate: _Candidate) -> bool:
        """Whether an adapter could play it after one change. Its name then does not exclude it."""
        try:
            outlines = self._outlines(candidate.contents)
        except Unusable:  # its row says why
            return False
        return any(outline.advice and outline.move_function for outline in outlines)

    def _outlines(self, files: Files) -> list[Outline]:
        python = {
            name: file for name, file in without_litter(files).items() if names.is_python(name)
        }
        return list(self._finder.reader.outlines(python).values())

    def _imports_from_above(self, candidate: _Candidate) -> set[str]:
        """Return the modules that a bot in a folder imports and lacks, such as the course's own."""
        if candidate.is_loose or not candidate.has_bot:
            return set()
        submission = candidate.submission(self._finder)
        if not names.is_python(submission.main):
            return set()
        words = self._finder.reader.outline(submission.files[submission.main]).import_words
        own = {name.rpartition("/")[2] for name in submission.files}
        return {f"{word}.py" for word in words} - own

    def _versions(self, candidates: Sequence[_Candidate]) -> list[_Candidate]:
        """Return the one of a student's entries that counts, or else all the versions that differ.

        A copy counts if it has the same bot as the others, and every file that they have.
        """
        # Of equal copies, a folder or a loose file is best, since messages can point into it.
        ordered = sorted(candidates, key=lambda each: (not each.entry.is_folder, not each.is_loose))
        versions = [each for each in ordered if each.is_a_version]
        if len(versions) < 2:
            return versions or ordered[:1]
        submissions = [each.submission(self._finder) for each in versions]
        if any(each.problem for each in submissions):
            return versions
        bots = {file_digest(each.files[each.main]) for each in submissions}
        contents = [set(map(file_digest, each.files.values())) for each in submissions]
        everything = set().union(*contents)
        if len(bots) > 1 or everything not in contents:
            return versions
        return [versions[contents.index(everything)]]

    def _pass_over(self, entry: FileEntry, reason: str) -> None:
        self.passed_over.setdefault(reason, []).append(one_line(entry.name))


def _project_among(students: Sequence[_Candidate]) -> _Candidate | None:
    """Return the entry with the bot, if these are one student's project and not a class.

    They are a project if they have just one bot, and either that has a generic name, such as
    `bot.py` or `src`, or it is a loose file and nothing else looks like a try at a bot.
    """
    generic = [each for each in students if names.is_generic(each.entry.stem)]
    bots = [each for each in students if each.has_bot]
    for main in generic:
        bots = [each for each in bots if not main.has_as_a_part(each)]
    bots = bots or generic  # a project whose bot.py does not work is still a project
    if len({each.student for each in bots}) != 1:
        return None
    bot = bots[0]
    attempts = [each for each in students if each.is_attempt]
    if bot in generic or (bot.is_loose and attempts == [bot]):
        return bot
    return None


def _digests(entry: FileEntry) -> set[tuple[str, str]]:
    return {(name, file_digest(file)) for name, file in read_files({entry.name: entry}).items()}
