"""Finding the submissions in a folder or a zip. The two give the same."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from plyground.errors import SpecError
from plyground.submissions import names
from plyground.submissions.downloads import HandIn, hand_ins
from plyground.submissions.listing import (
    Wrapper,
    entries_in,
    folder_entries,
    glance_at,
    is_download,
)
from plyground.submissions.neighbours import Alone, InAClass, Named, Neighbours
from plyground.submissions.picked import owner_above, picked_submission
from plyground.submissions.plain_folder import Candidate, PlainFolder
from plyground.submissions.reader import Reader
from plyground.submissions.scratch import Scratch
from plyground.submissions.student import MAX_NESTING, from_path
from plyground.submissions.submission import Entry, Student, Submission

__all__ = ["Submission", "find", "find_one", "names_around"]


def find(path: Path, scratch: Path, reader: Reader) -> list[Submission]:
    """One submission for each student in a folder or a zip, by label, with a usable bot or not.

    `scratch` is an empty folder, which the caller deletes when the files are no longer needed.
    Raises `SpecError` if `path` cannot be used at all.
    """
    _require(path)
    if not (path.is_dir() or names.is_zip(path.name)):
        raise SpecError(f"{path} is not a folder or a .zip; unpack it, and give the folder")
    found = _find(path, str(path), Scratch(scratch, reader))
    return sorted(found, key=lambda each: (each.label, each.student_id, each.origin))


def find_one(path: Path, scratch: Path, reader: Reader | None = None) -> Submission:
    """The submission in one student's file, folder or zip. A bad one has a `problem`.

    Raises `SpecError` if there is nothing at `path`, or its download cannot be read.
    """
    if not reader:
        with closing(Reader()) as own_reader:
            return find_one(path, scratch, own_reader)
    _require(path)
    if names.is_manifest(path.name) and path.is_file():
        path = path.parent
    room = Scratch(scratch, reader)
    if found := picked_submission(path, room) or _download_of_one(path, room):
        return found
    student = owner_above(path) or Student(_own_name(path), "")
    found = from_path(replace(student, origin=str(path)), path, room)
    if path.is_file() and names.is_python(path.name):
        return Named(folder_entries(path.parent), reader).added_to(found)
    return found


def names_around(path: Path) -> list[str]:
    """The names that may say whose all of this is: its own, and those of folders that wrap it."""
    if not (path.is_dir() or names.is_zip(path.name)):
        found = [path.parent.name, _own_name(path)]
    else:
        wrapper, tags = glance_at(path)
        if any(tag.is_sure for tag in tags):
            return []
        found = [_own_name(path), *wrapper]
    return [name for name in found if name and names.names_a_person(name)]


def _download_of_one(path: Path, scratch: Scratch) -> Submission | None:
    """The submission in a folder or a zip of one student's files, under a download's names."""
    _, tags = glance_at(path)
    if len({tag.owner for tag in tags}) != 1 or not all(tag.id and tag.is_sure for tag in tags):
        return None
    found = _find(path, str(path), scratch)
    return found[0] if len(found) == 1 else None


def _require(path: Path) -> None:
    try:
        path.stat()
    except FileNotFoundError as error:
        raise SpecError(f"there is no folder or file {path}; check the path") from error
    except OSError as error:
        raise SpecError(f"cannot read {path}: {error.strerror}") from error


def _find(path: Path, origin: str, scratch: Scratch, depth: int = 0) -> list[Submission]:
    wrapper, entries = entries_in(path, origin, scratch)
    owner = _owner(path, wrapper)
    whole = Student(owner or _own_name(path), origin)
    origin = "/".join([origin, *wrapper])
    if any(names.is_manifest(entry.name) and not entry.is_folder for entry in entries):
        return [from_path(whole, path, scratch)]

    handed_in, others = hand_ins(entries, origin)
    plain = PlainFolder(others, scratch)
    if not (handed_in or plain.students) and depth < MAX_NESTING:
        downloads = [entry for entry in others if is_download(entry)]
        if len(downloads) == 1:  # as when the download was unzipped into a folder of its own
            return _find(downloads[0].path, downloads[0].origin, scratch, depth + 1)
    main = None
    if handed_in:
        plain.narrow_to_attempts()
    else:
        main = plain.narrow_to_project()
    plain.log_passed_over(origin)
    if main and names.names_a_bot(main.entry.stem):
        return [from_path(whole, path, scratch)]
    if owner and not handed_in and _could_be_one_students(plain.students):
        return [from_path(whole, path, scratch)]
    return _submissions(plain.students, handed_in, others, scratch)


def _submissions(
    students: list[Candidate], handed_in: list[HandIn], others: list[Entry], scratch: Scratch
) -> list[Submission]:
    """Everybody's, with what the loose bots may have of the `others` beside them."""
    found = [(each.submission, each.is_loose) for each in students]
    found += [(each.submission(scratch), each.is_loose) for each in handed_in]
    neighbours: Neighbours
    if len(found) == 1 and not handed_in:
        neighbours = Alone(others, scratch.reader)
    else:
        neighbours = InAClass(others, scratch.reader, {each.label for each, _ in found})
    return [neighbours.added_to(each) if is_loose else each for each, is_loose in found]


def _owner(path: Path, wrapper: Wrapper) -> str:
    """The student that a wrapping folder is named after, as in a class of one; or nothing."""
    personal = [name for name in wrapper if names.names_a_person(name) and name != _own_name(path)]
    return personal[-1] if personal else ""


def _could_be_one_students(found: list[Candidate]) -> bool:
    """One loose file, or a bot.py and one more."""
    if not found or not all(each.is_loose for each in found):
        return False
    has_bot_py = any(names.is_bot_py(each.entry.name) for each in found)
    return len(found) == 1 or (len(found) == 2 and has_bot_py)


def _own_name(path: Path) -> str:
    """Whose this is, if it is all one student's."""
    path = Path(os.path.normpath(path.absolute()))
    if path.is_dir():
        return path.name
    return path.parent.name if names.is_bot_py(path.name) else path.stem
