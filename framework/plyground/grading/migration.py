"""Opening a grades folder of release 1.1, which has no class list and no ledger.

Its store says who is in the class. Each page says whose folder it is in, and the results.json
beside it says what the gradebook held before anyone edited it.
"""

import html
import json
import re
from pathlib import Path
from typing import Any

from plyground.grading.class_list import ClassList, Student
from plyground.grading.folder import GAMES, PAGE, RESULTS, STUDENTS, GradesFolder, page_of
from plyground.grading.gradebook import Cells
from plyground.storage.roster import read_roster
from plyground.storage.store import Store
from plyground.submissions.downloads import tag_of

_COPYING_SECONDS = 60
_PAGE = re.compile(r'<h1>(.*)</h1>\n<p class="total">')
_TEST_NAME = re.compile(r"Score \S+ against (.*)")
_SCORED = re.compile(r"You scored \S+ \((\d+) won, (\d+) drawn, (\d+) lost\)")
_FORFEITED = re.compile(r"^Your bot forfeited ([\d,]+) game", re.MULTILINE)


def migrate(folder: GradesFolder) -> ClassList:
    """The class list of a folder that has none. It is empty if nothing was graded there."""
    with Store(folder.path / GAMES) as store:
        stored = {each.label: each for each in read_roster(store) if each.challenger}
    folders = _folders_by_label(folder.path)
    class_list = ClassList()
    # A run that was stopped may have left a page whose student the store does not have.
    for label, name in folders.items():
        class_list.students.append(Student(label=label, id="", folder=name))
    for label, entrant in stored.items():
        if label not in folders:
            class_list.add(label, "").withdrawn = entrant.withdrawn

    for student in class_list.students:
        if student.label in stored:
            student.id = stored[student.label].facts.get("id", "")
            student.files = dict(stored[student.label].facts["files"])
            student.upload = _upload_in(stored[student.label].facts["player"])
        if student.label not in folders:
            continue
        own = folder.path / STUDENTS / student.folder
        try:
            if not _looks_edited(own / PAGE):
                folder.adopt(own / PAGE)
            results = json.loads((own / RESULTS).read_bytes())
            class_list.gradebook.append(_row(student, results))
            if _adds_up(results):
                folder.adopt(own / RESULTS)
        except (OSError, ValueError, LookupError, TypeError, ZeroDivisionError):
            continue  # it is no longer as it was written, and so it is the instructor's
    return class_list


def labels_in(out: Path) -> list[str]:
    """Of the students who have been graded in a folder of any release. It changes nothing."""
    if not out.is_dir():
        return []
    class_list = GradesFolder(out, force=False).read_class_list()
    return class_list.labels if class_list else list(_folders_by_label(out))


def _folders_by_label(path: Path) -> dict[str, str]:
    folders: dict[str, str] = {}
    for page in sorted(path.glob(f"{STUDENTS}/*/{PAGE}")):
        heading = _PAGE.search(page.read_text("utf-8", errors="replace"))
        if heading:
            folders.setdefault(html.unescape(heading[1]), page.parent.name)
    return folders


def _upload_in(path: str) -> int:
    """Canvas's number for the file that a student's bot came from; or 0."""
    tag = tag_of(Path(path).name, is_folder=False)
    return tag.upload if tag and tag.upload and tag.is_sure else 0


def _looks_edited(page: Path) -> bool:
    """A page and its results were written together, and a copy of the folder keeps them so."""
    written_at = page.with_name(RESULTS).stat().st_mtime
    is_later = page.stat().st_mtime > written_at + _COPYING_SECONDS
    return is_later or not page.read_bytes().rstrip().endswith(b"</main>\n</body>\n</html>")


def _adds_up(results: dict[str, Any]) -> bool:
    return bool(results["score"] == _total(results, "score"))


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
