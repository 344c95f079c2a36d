"""The grades folder. It is for its owner alone, and nothing that a person put there is lost."""

import contextlib
import json
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from plyground.errors import PlygroundError, SpecError, StoreError
from plyground.files.writing import is_ours, written
from plyground.frontend import setting
from plyground.grading import gradebook
from plyground.grading.class_list import ClassList, Student
from plyground.grading.feedback import Feedback
from plyground.grading.marks import Marks, in_figures
from plyground.grading.overrides import OVERRIDES, Overrides
from plyground.grading.sheets import read_sheet
from plyground.text import count, listing

GRADEBOOK = "gradebook.csv"
STUDENTS = "students"
PAGE = "index.html"
RESULTS = "results.json"
GAMES = "games.db"
EARLIER_GAMES = "earlier-*.db"
_CLASS_LIST = ".plyground-class.json"
_LEDGER = ".plyground-ledger"
_OWN_NAMES = (GRADEBOOK, STUDENTS, RESULTS, OVERRIDES, f"{GAMES}*", EARLIER_GAMES, ".plyground-*")


class GradesFolder:
    """Making one of these creates the folder. With `force`, other people's files are replaced."""

    def __init__(self, path: Path, *, force: bool) -> None:
        self.path = path
        self._force = force
        self._ledger = path / _LEDGER
        with _explained():
            path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def read_class_list(self) -> ClassList | None:
        """None if the folder has none."""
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
        """Store it."""
        self._write(self.path / _CLASS_LIST, class_list.to_json().encode(), force=True)

    def adopt(self, file: Path) -> None:
        """Count a file as ours from now on, and make it private."""
        with _explained():
            self._write(file, file.read_bytes(), force=True)

    def check(self, class_list: ClassList, overrides: Overrides, *, with_results: bool) -> None:
        """Raise `SpecError` if writing the folder would erase somebody's work.

        `with_results` is whether results.json is to be written at the top.
        """
        files = []
        if class_list.gradebook:
            self._check_gradebook(class_list, overrides)
        else:
            files.append(self.path / GRADEBOOK)
        # In a folder that has no grades yet, somebody else's results would be taken for ours.
        if with_results or not class_list.gradebook:
            files.append(self.path / RESULTS)
        for student in class_list.current:
            files += [self._folder_of(student) / PAGE, self._folder_of(student) / RESULTS]

        theirs = [str(file) for file in files if self._is_theirs(file)]
        if theirs and not self._force:
            raise SpecError(
                f"Plyground has no record of writing {count(len(theirs), 'file')} there as it is "
                f"now: {listing(theirs, 3)}. Move that away, choose another {setting('out')}, "
                f"or add {setting('force')} to replace it"
            )

    def make_private(self) -> None:
        """A folder that also holds other things keeps its permissions. Our files in it do not."""
        own = {file for name in _OWN_NAMES for file in self.path.glob(name)}
        with _explained():
            if own.issuperset(self.path.iterdir()):
                _keep_from_others(self.path)
            for store in (*self.path.glob(GAMES), *self.path.glob(EARLIER_GAMES)):
                _keep_from_others(store)

    def write(
        self,
        class_list: ClassList,
        marks: Sequence[Marks],
        feedback: Feedback,
        results_of: str | None,
    ) -> None:
        """Write every file, once `check` has passed. `marks` are those of the current students.

        The student whose label is `results_of` also gets results.json at the top of the folder,
        where an autograder looks for it.
        """
        rows = []
        with _explained():
            self._make_student_folders(class_list)
            if results_of is None:
                self._remove(self.path / RESULTS)
            for student, own in zip(class_list.current, marks, strict=True):
                folder = self._folder_of(student)
                results = json.dumps(feedback.results(own), indent=2).encode()
                self._write(folder / PAGE, feedback.page(own).encode(), force=self._force)
                self._write(folder / RESULTS, results, force=self._force)
                if student.label == results_of:
                    self._write(self.path / RESULTS, results, force=self._force)
                rows.append(gradebook.row_of(own, page_of(student)))
            # `check` has shown that whatever was changed in it may go.
            self._write(self.path / GRADEBOOK, gradebook.as_csv(rows).encode(), force=True)
            class_list.gradebook = rows
            self.write_class_list(class_list)
            for student in class_list.students:
                if student.withdrawn:
                    self._remove_feedback(student)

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

    def _make_student_folders(self, class_list: ClassList) -> None:
        students = self.path / STUDENTS
        students.mkdir(mode=0o700, exist_ok=True)
        if {self._folder_of(each) for each in class_list.students}.issuperset(students.iterdir()):
            _keep_from_others(students)
        for student in class_list.current:
            folder = self._folder_of(student)
            folder.mkdir(mode=0o700, exist_ok=True)
            if {folder / PAGE, folder / RESULTS}.issuperset(folder.iterdir()):
                _keep_from_others(folder)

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

    def _write(self, file: Path, content: bytes, *, force: bool) -> None:
        with written(file, force=force, private=True, ledger=self._ledger) as out:
            out.write(content)


def page_of(student: Student) -> str:
    """Its path from the gradebook."""
    return f"{STUDENTS}/{student.folder}/{PAGE}"


def _keep_from_others(path: Path) -> None:
    with contextlib.suppress(PermissionError):  # it is another user's, who has let us write in it
        path.chmod(path.stat().st_mode & stat.S_IRWXU)


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PlygroundError(f"cannot write {error.filename}: {error.strerror}") from error
