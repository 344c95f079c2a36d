"""The grades folder. It is for its owner alone, and nothing that a person put there is lost.

It has a store for each set of settings that the rubric has had. The one in use is games.db.
"""

import contextlib
import json
import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from plyground.core.spec import Spec
from plyground.errors import SpecError, StoreError
from plyground.files.ledger import is_ours
from plyground.files.places import keep_private
from plyground.files.writing import writing, written
from plyground.frontend import setting
from plyground.grading import gradebook
from plyground.grading.class_list import ClassList, Student
from plyground.grading.feedback import Feedback
from plyground.grading.marks import Marks, Override, in_figures
from plyground.grading.overrides import OVERRIDES, Overrides, read_overrides
from plyground.grading.sheets import as_csv, read_sheet
from plyground.grading.uploads import UPLOAD_NAMES, Uploads
from plyground.grading.worksheet import WORKSHEET, read_groups
from plyground.registry.registry import Registry
from plyground.storage import queries
from plyground.storage.roster import read_tournament
from plyground.storage.store import Store
from plyground.submissions.names import first_free
from plyground.text import count, listing
from plyground.tournaments.config import TournamentConfig

log = logging.getLogger("plyground")

GRADEBOOK = "gradebook.csv"
STUDENTS = "students"
PAGE = "index.html"
RESULTS = "results.json"
GAMES = "games.db"
EARLIER_GAMES = "earlier-*.db"
_CLASS_LIST = ".plyground-class.json"
_LEDGER = ".plyground-ledger"
_FINGERPRINT = "settings_fingerprint"
"""Only the stores that `grade` made have this setting."""
_TABLES = (GRADEBOOK, OVERRIDES, WORKSHEET, *UPLOAD_NAMES)
_OWN_NAMES = (*_TABLES, STUDENTS, RESULTS, f"{GAMES}*", EARLIER_GAMES, ".plyground-*")


class GradesFolder:
    """The folder that `--out` names. With `force`, files that are not ours are replaced."""

    def __init__(self, path: Path, *, force: bool) -> None:
        self.path = path
        self.games = path / GAMES
        self._force = force
        self._ledger = path / _LEDGER

    def create(self) -> None:
        with writing():
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def read_class_list(self) -> ClassList | None:
        """Return the class list, or None if the folder has none."""
        file = self.path / _CLASS_LIST
        if not file.exists():
            return None
        try:
            return ClassList.from_json(file.read_text("utf-8"))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise StoreError(
                f"{file} cannot be read ({error}); restore it, or choose another {setting('out')}"
            ) from error

    def write_class_list(self, class_list: ClassList) -> None:
        self._write(self.path / _CLASS_LIST, class_list.to_json().encode(), force=True)

    def adopt(self, file: Path) -> None:
        """Count a file as ours from now on, and make it private."""
        with writing():
            self._write(file, file.read_bytes(), force=True)

    def check_games(self, class_list: ClassList, board: str) -> None:
        """Raise `SpecError` if games.db is a tournament's, or holds another assignment's games."""
        with Store(self.games) as store:
            games, _ = queries.game_counts(store)
            is_for_grades = store.setting(_FINGERPRINT)
            tournament = read_tournament(store)
        if games and not is_for_grades:
            raise SpecError(
                f"{self.games} holds games that were not played for grades; "
                f"move it away, or choose another {setting('out')}"
            )
        is_a_trial = class_list.is_one_persons and not (self.path / OVERRIDES).exists()
        if self._force or is_a_trial or not (tournament and class_list.gradebook):
            return
        before = Spec.parse(tournament.flags["board"]).name
        now = Spec.parse(board).name
        if before != now:
            raise SpecError(
                f"{self.path} holds grades for {before}, and this rubric is for {now}; choose "
                f"another {setting('out')}, or add {setting('force')} to replace its gradebook "
                "and pages (its students and overrides stay)"
            )

    def store_for(self, config: TournamentConfig, registry: Registry) -> Store:
        """Open the games under these settings. Any under others are set aside, for appeals."""
        with Store(self.games) as store:
            differences = config.differences_from(store, registry)
            fingerprint = store.setting(_FINGERPRINT)
        with writing():
            if differences:
                earlier = self.games.rename(self._name_to_set_aside(fingerprint))
                changes = "; ".join(differences)
                log.info("The games so far are set aside in %s: %s.", earlier, changes)
            if not self.games.exists():
                self._bring_back_games(config, registry)
        store = Store(self.games, write=True)
        if not store.setting(_FINGERPRINT):
            store.set(_FINGERPRINT, config.settings_fingerprint())
        return store

    def checked_overrides(
        self, class_list: ClassList, results_of: str | None
    ) -> Mapping[str, Override]:
        """Return the instructor's overrides by label, once it is sure that `write` loses nothing.

        Raises `SpecError` if it would erase somebody's work.
        """
        overrides = read_overrides(self.path, class_list.labels)
        files = []
        if class_list.gradebook:
            self._check_gradebook(class_list, overrides)
        else:
            files.append(self.path / GRADEBOOK)
        # In a folder that has no grades yet, somebody else's results would be taken for ours.
        if results_of is not None or not class_list.gradebook:
            files.append(self.path / RESULTS)
        for student in class_list.current:
            files += [self._folder_of(student) / PAGE, self._folder_of(student) / RESULTS]
        files += [self.path / name for name in self.uploads(class_list).files]

        theirs = [str(file) for file in files if self._is_theirs(file)]
        if theirs and not self._force:
            raise SpecError(
                f"Plyground has no record of writing {count(len(theirs), 'file')} there as it is "
                f"now: {listing(theirs, 3)}. Move that away, choose another {setting('out')}, "
                f"or add {setting('force')} to replace it"
            )
        return overrides.by_label

    def uploads(self, class_list: ClassList) -> Uploads:
        return Uploads.of(class_list.current, read_groups(self.path))

    def make_private(self) -> None:
        """Keep the stores from other users, and the folder too unless it holds other things."""
        own = {file for name in _OWN_NAMES for file in self.path.glob(name)}
        with writing():
            _keep_private_if_ours(self.path, own)
            for store in (*self.path.glob(GAMES), *self.path.glob(EARLIER_GAMES)):
                keep_private(store)

    def write(
        self,
        class_list: ClassList,
        marks: Sequence[Marks],
        feedback: Feedback,
        results_of: str | None,
    ) -> None:
        """Write every file, after `checked_overrides`. `marks` are those of the current students.

        The student whose label is `results_of` also gets results.json at the top of the folder,
        where an autograder looks for it.
        """
        rows = []
        pages = {}
        with writing():
            students = self.path / STUDENTS
            students.mkdir(mode=0o700, exist_ok=True)
            _keep_private_if_ours(students, set(map(self._folder_of, class_list.students)))
            if results_of is None:
                self._remove(self.path / RESULTS)
            for student, own in zip(class_list.current, marks, strict=True):
                folder = self._folder_of(student)
                folder.mkdir(mode=0o700, exist_ok=True)
                _keep_private_if_ours(folder, (folder / PAGE, folder / RESULTS))
                results = json.dumps(feedback.results(own), indent=2).encode()
                pages[student] = feedback.page(own).encode()
                self._write(folder / PAGE, pages[student])
                self._write(folder / RESULTS, results)
                if student.label == results_of:
                    self._write(self.path / RESULTS, results)
                rows.append(gradebook.row_of(own, page_of(student)))
                student.give(in_figures(own.points))
            # `checked_overrides` has shown that whatever was changed in it may go.
            table = as_csv([rows[0].keys(), *(row.values() for row in rows)])
            self._write(self.path / GRADEBOOK, table, force=True)
            class_list.gradebook = rows
            self.write_class_list(class_list)
            uploads = self.uploads(class_list)
            for name in UPLOAD_NAMES:
                if name in uploads.files:
                    self._write(self.path / name, uploads.content(name, feedback.rubric, pages))
                else:
                    self._remove(self.path / name)
            for student in class_list.students:
                if student.withdrawn:
                    self._remove_feedback(student)

    def _name_to_set_aside(self, fingerprint: str) -> Path:
        def is_taken(stem: str) -> bool:
            return (self.path / f"{stem}.db").exists()

        stem = first_free(f"earlier-{fingerprint}", "-", is_taken)
        return self.path / f"{stem}.db"

    def _bring_back_games(self, config: TournamentConfig, registry: Registry) -> None:
        """Settings are compared by value, as each release has its own way to fingerprint them."""
        for file in sorted(self.path.glob(EARLIER_GAMES)):
            try:
                with Store(file) as store:
                    is_for_grades = store.setting(_FINGERPRINT)
                    fits = is_for_grades and not config.differences_from(store, registry)
            except StoreError:  # it is the user's own, or damaged; either way it stays as it is
                continue
            if fits:
                file.rename(self.games)
                return

    def _check_gradebook(self, class_list: ClassList, overrides: Overrides) -> None:
        file = self.path / GRADEBOOK
        # The ledger is no help here: an edit can bring back what an earlier run wrote.
        if not file.exists():
            return
        edits = gradebook.edits_in(read_sheet(file), class_list.gradebook)
        unsaved = {}
        for label, points in edits.points.items():
            override = overrides.by_label.get(label)
            if not (override and gradebook.same_points(override.points, points)):
                unsaved[label] = in_figures(points)
        if unsaved:
            advice = f"To keep that, put this in {overrides.file}"
            if unsaved.keys() & overrides.by_label.keys():
                advice += ", in place of any line for the same student"
            lines = "\n".join(overrides.lines_for(unsaved))
            raise SpecError(
                f"{count(len(unsaved), 'mark')} changed in {file} would be erased. "
                f"{advice}:\n\n{lines}\n\nTo drop the change instead, delete {file}."
            )
        if edits.others and not self._force:
            raise SpecError(
                f"{file} has changes that would be erased: {listing(edits.others, 3)}. "
                f"Rename it to keep them, or add {setting('force')} to replace it"
            )

    def _remove_feedback(self, student: Student) -> None:
        folder = self._folder_of(student)
        self._remove(folder / PAGE)
        self._remove(folder / RESULTS)
        with contextlib.suppress(OSError):  # it is gone already, or somebody has put more in it
            folder.rmdir()

    def _folder_of(self, student: Student) -> Path:
        return self.path / STUDENTS / student.folder

    def _is_theirs(self, file: Path) -> bool:
        return file.exists() and file.stat().st_size > 0 and not is_ours(file, self._ledger)

    def _remove(self, file: Path) -> None:
        if is_ours(file, self._ledger):
            file.unlink()

    def _write(self, file: Path, content: bytes, *, force: bool = False) -> None:
        if is_ours(file, self._ledger) and file.read_bytes() == content:
            keep_private(file)
            return
        force = force or self._force
        with written(file, force=force, private=True, ledger=self._ledger) as out:
            out.write(content)


def page_of(student: Student) -> str:
    """Return the path of a student's page, from the gradebook."""
    return f"{STUDENTS}/{student.folder}/{PAGE}"


def _keep_private_if_ours(folder: Path, own: Collection[Path]) -> None:
    """A folder that holds other things too may be meant for other users."""
    if all(each in own for each in folder.iterdir()):
        keep_private(folder)
