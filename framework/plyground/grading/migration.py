"""Opening a grades folder of release 1.1, which has no class list and no ledger.

Its store says who is in the class. Each page says whose folder it is in, and the results.json
beside it says what the gradebook held before anyone edited it.
"""

import html
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from plyground.grading.class_list import ClassList, Student
from plyground.grading.folder import PAGE, RESULTS, STUDENTS, GradesFolder, page_of
from plyground.grading.gradebook import Cells
from plyground.storage.roster import read_roster
from plyground.storage.store import Store
from plyground.submissions.downloads import Canvas
from plyground.submissions.submission import Person
from plyground.text import decoded

_COPYING_SECONDS = 60
_PAGE = re.compile(r'<h1>(.*)</h1>\n<p class="total">')
_TEST_NAME = re.compile(r"Score \S+ against (.*)")
_SCORED = re.compile(r"You scored \S+ \((\d+) won, (\d+) drawn, (\d+) lost\)")
_FORFEITED = re.compile(r"^Your bot forfeited ([\d,]+) game", re.MULTILINE)


def migrate(folder: GradesFolder) -> ClassList:
    """Return the class list of a folder that has none. It is empty if nothing was graded there."""
    class_list = ClassList()
    # A run that was stopped may have left a page whose student the store does not have.
    for label, name in _folders_by_label(folder.path).items():
        class_list.students.append(Student(label=label, id="", folder=name))
    with_pages = {student.label: student for student in class_list.students}

    with Store(folder.games) as store:
        entrants = [each for each in read_roster(store) if each.challenger]
    for entrant in entrants:
        student = with_pages.get(entrant.label)
        if student is None:
            student = class_list.add(entrant.label, "")
            student.withdrawn = entrant.withdrawn
        student.id = entrant.student_id
        student.files = dict(entrant.files)
        upload = Canvas.read_name(Path(entrant.player).name)
        if upload and student.id == upload.student.id:
            student.upload = upload.upload
            student.people = list(upload.student.people)
        elif "_assignsubmission_" in entrant.player:
            student.people = [Person("moodle", student.label, student.id)]

    for student in with_pages.values():
        # A file that is no longer as it was written is the instructor's, and is not adopted.
        with suppress(OSError, ValueError, LookupError, TypeError, ZeroDivisionError):
            page = folder.path / page_of(student)
            if not _looks_edited(page):
                folder.adopt(page)
            results = json.loads(page.with_name(RESULTS).read_bytes())
            class_list.gradebook.append(_row(student, results))
            if results["score"] == _total(results, "score"):
                folder.adopt(page.with_name(RESULTS))
    return class_list


def labels_in(folder: GradesFolder) -> list[str]:
    """Return the labels of those who have been graded in a folder of any release."""
    class_list = folder.read_class_list()
    return class_list.labels if class_list else list(_folders_by_label(folder.path))


def _folders_by_label(path: Path) -> dict[str, str]:
    folders: dict[str, str] = {}
    for page in sorted(path.glob(f"{STUDENTS}/*/{PAGE}")):
        heading = _PAGE.search(decoded(page.read_bytes()))
        if heading:
            folders.setdefault(html.unescape(heading[1]), page.parent.name)
    return folders


def _looks_edited(page: Path) -> bool:
    """A page and its results were written together, and a copy of the folder keeps them so."""
    written_at = page.with_name(RESULTS).stat().st_mtime
    is_later = page.stat().st_mtime > written_at + _COPYING_SECONDS
    return is_later or not page.read_bytes().rstrip().endswith(b"</main>\n</body>\n</html>")


def _total(results: dict[str, Any], key: str) -> float:
    return round(float(sum(test[key] for test in results["tests"])), 6)


def _row(student: Student, results: dict[str, Any]) -> Cells:
    row = {
        "label": student.label,
        "id": student.id,
        "points": str(_total(results, "score")),
        "out_of": str(_total(results, "max_score")),
    }
    for number, test in enumerate(results["tests"], 1):
        opponent = _TEST_NAME.findall(test["name"])[0]
        wins, draws, losses = map(int, _SCORED.findall(test["output"])[0])
        share = (wins + draws / 2) / (wins + draws + losses)
        row[f"level {number}: {opponent}"] = str(round(share, 4))
    forfeits = sum(int(each.replace(",", "")) for each in _FORFEITED.findall(results["output"]))
    return row | {"forfeits": str(forfeits), "page": page_of(student)}
