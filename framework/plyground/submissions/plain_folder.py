"""A folder whose names follow no system, such as `ada.py`, `bo/` and `cy.zip`.

Each entry with code in it is a student, unless it is a helper. `PlainFolder` also has the rule
by which the whole folder is one student's project instead.
"""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from plyground.bots.bundle import file_digest
from plyground.bots.outline import Outline
from plyground.submissions import names
from plyground.submissions.downloads import Download, HandIn, is_whole_download
from plyground.submissions.entries import Entry, list_files, read_files
from plyground.submissions.student import BotFinder, several_versions, without_litter
from plyground.submissions.submission import Files, Student, Submission, Unusable
from plyground.submissions.zips import open_zip
from plyground.text import listing, one_line

log = logging.getLogger("plyground")

_HELPERS = "helper files"


@dataclass(frozen=True, kw_only=True, eq=False)
class _Candidate:
    """An entry that may be a student's, and what is in it."""

    entry: Entry
    files: Files = field(default_factory=dict)
    problem: str = ""
    """Why its files cannot be read."""
    has_bot: bool = False
    is_attempt: bool = True
    """Whether it has a bot, or looks like a try at one."""
    outline: Outline = field(default_factory=Outline)
    """The outline of a loose Python file. Any other entry has an empty one."""

    @property
    def is_loose(self) -> bool:
        return not (self.entry.is_folder or names.is_zip(self.entry.name))

    @property
    def imports(self) -> set[str]:
        """The names of the other entries that it would import, if they were there."""
        return _entry_names(self.outline.import_words) - {self.entry.name}

    @property
    def needs(self) -> set[str]:
        """The same, with those that it names in a string."""
        return self.imports | (set(self.outline.named) - {self.entry.name})

    def has_as_a_part(self, other: "_Candidate") -> bool:
        """Whether this loose bot imports the other, or that is a folder such as `old` or `src`."""
        if not (self.has_bot and self.is_loose):
            return False
        is_nobodys = names.is_generic(other.entry.stem) or names.is_helper(other.entry.stem)
        return other.entry.name in self.imports or (is_nobodys and not other.is_loose)


class PlainFolder(Download):
    """Making one sorts its entries into students, and things to pass over.

    Beside another system's download, most entries are the instructor's. So there, only what looks
    like a try at a bot is a student.
    """

    def __init__(
        self, entries: Sequence[Entry], origin: str, finder: BotFinder, *, beside_a_download: bool
    ) -> None:
        super().__init__(entries, origin)
        self._finder = finder
        self._beside_a_download = beside_a_download
        self._passed_over: dict[str, list[str]] = {}
        self._candidates: dict[Entry, _Candidate] = {}
        for entry in entries:
            reason = self._why_not_a_student(entry)
            if reason:
                self._pass_over(entry, reason)
            else:
                self._candidates[entry] = self._examine(entry)

        helpers = self._helpers()
        self._students: list[_Candidate] = []
        for each in self._candidates.values():
            if each.entry.name in helpers or (beside_a_download and not each.is_attempt):
                self._pass_over(each.entry, each.problem or _HELPERS)
            else:
                self._students.append(each)

    def is_one_submission(self, *, in_a_persons_folder: bool) -> bool:
        """Whether all of the folder is one student's, and takes its label from the folder.

        `in_a_persons_folder` says that it is wrapped in a folder that may be named after them.
        """
        project = self._project()
        if project and names.is_generic(project.entry.stem):
            return True
        students = [project] if project else self._students
        if not in_a_persons_folder or not all(each.is_loose for each in students):
            return False
        # It has one loose file, or else a bot.py and one old try beside it.
        return sum(not names.is_bot_py(each.entry.name) for each in students) == 1

    def _project(self) -> _Candidate | None:
        """Return the entry with the bot, if the folder is one student's project and not a class.

        It is a project if it has just one bot, and either that has a generic name, such as `bot.py`
        or `src`, or it is a loose file and nothing else looks like a try at a bot.
        """
        generic = [each for each in self._students if names.is_generic(each.entry.stem)]
        bots = [each for each in self._students if each.has_bot]
        for main in generic:
            bots = [each for each in bots if not main.has_as_a_part(each)]
        bots = bots or generic  # a project whose bot.py does not work is still a project
        if self._beside_a_download or len({each.entry.stem for each in bots}) != 1:
            return None
        bot = bots[0]
        attempts = [each for each in self._students if each.is_attempt]
        if bot in generic or (bot.is_loose and attempts == [bot]):
            return bot
        return None

    def hand_ins(self) -> list[HandIn]:
        """`ada.py`, `ada.ipynb`, `ada.zip` and `ada/` are all one student's."""
        project = self._project()
        by_stem: dict[str, list[Entry]] = {}
        for each in self._students:
            entry = each.entry
            if project is None or entry.stem == project.entry.stem:
                by_stem.setdefault(entry.stem, []).append(entry)
            else:
                self._pass_over(entry, f"taken as part of {one_line(project.entry.name)}'s project")
        found = []
        for stem, entries in by_stem.items():
            versions = self._versions(entries)
            for entry in entries:
                if entry not in versions:
                    self._pass_over(entry, "more from a student who is entered")
            found.append(HandIn(Student(stem), versions[0].origin, versions, self))
        return found

    def files(self, hand_in: HandIn) -> Files:
        candidate = self._candidates[hand_in.entries[0]]
        if len(hand_in.entries) > 1:
            raise several_versions(sorted(entry.name for entry in hand_in.entries))
        if candidate.problem:
            raise Unusable(candidate.problem)
        return candidate.files

    def is_loose(self, hand_in: HandIn) -> bool:
        return self._candidates[hand_in.entries[0]].is_loose

    def log_passed_over(self) -> None:
        for reason, passed in self._passed_over.items():
            log.info("Passed over in %s (%s): %s", self._origin, reason, listing(passed))

    def _why_not_a_student(self, entry: Entry) -> str:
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
            if names.is_zip(entry.name) and self._is_unpacked_already(entry):
                return "zips that are unpacked already"
        except Unusable:  # it gets a row, which says why
            pass
        return ""

    def _is_unpacked_already(self, entry: Entry) -> bool:
        """Whether all the files of a zip are beside it too, unchanged."""
        beside = {each.name: each for each in self._entries}
        with open_zip(entry, self._finder.scratch) as zipped:
            inside = {each.name: each for each in zipped.children()}
            if not inside or not inside.keys() <= beside.keys():
                return False
            for name in inside:
                originals = _digests(read_files({name: inside[name]}))
                if not originals.items() <= _digests(read_files({name: beside[name]})).items():
                    return False
        return True

    def _examine(self, entry: Entry) -> _Candidate:
        try:
            files = self._finder.unzipped(read_files({entry.name: entry}))
            has_bot = self._finder.has_a_bot(files) and entry.name.lower() not in ("test", "tests")
            outline = Outline()
            if names.is_python(entry.name) and not entry.is_folder:
                outline = self._finder.reader.outline(files[entry.name])
            is_attempt = has_bot or names.is_zip(entry.name) or self._has_a_try(files)
        except Unusable as error:
            return _Candidate(entry=entry, problem=str(error))
        return _Candidate(
            entry=entry, files=files, has_bot=has_bot, is_attempt=is_attempt, outline=outline
        )

    def _has_a_try(self, files: Files) -> bool:
        """Whether there is a broken or misnamed bot here, or a program of another kind."""
        files = without_litter(files)
        python = {name: file for name, file in files.items() if names.is_python(name)}
        outlines = self._finder.reader.outlines(python).values()
        if any(outline.is_broken or outline.move_function for outline in outlines):
            return True
        others = [name for name in files if name not in python and not names.is_notebook(name)]
        return any(map(names.may_hold_a_bot, others))

    def _helpers(self) -> set[str]:
        """Return the names of the entries that serve a bot, and are no student's."""
        candidates = self._candidates.values()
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
            if each.has_bot:
                # To import a classmate's bot must not take it out of the tournament.
                is_package = f"{name}/__init__.py" in each.files
                is_helper = name in needed and (has_a_helpers_name or is_package)
            elif each.is_attempt or any(map(names.is_notebook, each.files)):
                # Nor must a string in a classmate's code.
                is_helper = has_a_helpers_name or name in imported
            else:
                is_script = names.is_python(name) and not each.outline.has_functions
                runs_a_bot = bool(each.needs & bots)
                is_helper = has_a_helpers_name or name in needed or is_script or runs_a_bot
            if is_helper:
                helpers.add(name)
        return helpers

    def _imports_from_above(self, candidate: _Candidate) -> set[str]:
        """Return the modules that a bot in a folder imports and lacks, such as the course's own."""
        if candidate.is_loose or not candidate.has_bot:
            return set()
        submission = self._submission_of(candidate)
        if not names.is_python(submission.main):
            return set()
        words = self._finder.reader.outline(submission.files[submission.main]).import_words
        own = {name.rpartition("/")[2] for name in submission.files}
        return {f"{word}.py" for word in words} - own

    def _versions(self, entries: Sequence[Entry]) -> list[Entry]:
        """Return the one of a student's entries that counts, or else all the versions that differ.

        A copy counts if it has the same bot as the others, and every file that they have.
        """
        # Of equal copies, a folder or a loose file is best, since messages can point into it.
        ordered = sorted(entries, key=lambda entry: (not entry.is_folder, names.is_zip(entry.name)))
        versions = [entry for entry in ordered if self._is_a_version(self._candidates[entry])]
        if len(versions) < 2:
            return versions or ordered[:1]
        submissions = [self._submission_of(self._candidates[entry]) for entry in versions]
        if any(each.problem for each in submissions):
            return versions
        bots = {file_digest(each.files[each.main]) for each in submissions}
        contents = [set(map(file_digest, each.files.values())) for each in submissions]
        everything = set().union(*contents)
        if len(bots) > 1 or everything not in contents:
            return versions
        return [versions[contents.index(everything)]]

    def _is_a_version(self, candidate: _Candidate) -> bool:
        """A notebook is no version of a bot, and neither is a zip of data."""
        has_code = any(map(names.may_hold_a_bot, candidate.files))
        return bool(candidate.problem) or (candidate.is_attempt and has_code)

    def _submission_of(self, candidate: _Candidate) -> Submission:
        """Return the submission that an entry would give by itself."""
        entry = candidate.entry
        return HandIn(Student(entry.stem), entry.origin, [entry], self).submission(self._finder)

    def _pass_over(self, entry: Entry, reason: str) -> None:
        self._passed_over.setdefault(reason, []).append(one_line(entry.name))


def _digests(files: Files) -> dict[str, str]:
    return {name: file_digest(file) for name, file in files.items()}


def _entry_names(modules: Collection[str]) -> set[str]:
    """Return what these modules would be called in a folder."""
    return {*modules, *(f"{module}.py" for module in modules)}
