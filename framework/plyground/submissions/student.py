"""From one student's file, folder or zips to their submission."""

import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from plyground.bots.bundle import is_history
from plyground.submissions import names
from plyground.submissions.archive import MAX_STUDENT_INDEX_BYTES, Member, members_of
from plyground.submissions.bots import choose_bot, has_a_bot, own_files
from plyground.submissions.limits import Allowance
from plyground.submissions.reader import Reader
from plyground.submissions.scratch import Scratch, StudentFolder
from plyground.submissions.submission import Student, Submission, Unusable, by_name
from plyground.submissions.versions import refuse_zipped_versions
from plyground.text import quoted

MAX_NESTING = 3


@dataclass(frozen=True)
class Work:
    """One student's files, ready to be looked through."""

    folder: Path
    """The innermost that holds them all. For a loose file, it holds other people's too."""
    files: list[Path]
    copied_from: Mapping[Path, Path] = field(default_factory=dict)


def from_path(student: Student, path: Path, scratch: Scratch) -> Submission:
    """The submission in a file, a folder or a zip."""
    try:
        return submission_in(student, work_at(path, scratch), scratch)
    except Unusable as error:
        return student.unusable(str(error))


def from_parts(student: Student, parts: Mapping[str, Path], scratch: Scratch) -> Submission:
    """The submission in files and folders that must first be put together, each under its key."""
    try:
        return submission_in(student, _collected(parts, scratch), scratch)
    except Unusable as error:
        return student.unusable(str(error))


def work_at(path: Path, scratch: Scratch) -> Work:
    """The files of a file, a folder or a zip. They are read where they are, unless zipped."""
    if not path.is_dir():
        if not path.is_file():
            raise Unusable(f"{quoted(path.name)} is not a regular file; hand in a .py file")
        if names.is_zip(path.name):
            return _collected({path.name: path}, scratch)
        Allowance().add_path(path.resolve(), (path.name,))
        return Work(path.parent, [path])
    Allowance().add_path(path.resolve(), ())
    work = _work_in(path, {})
    if _zips_to_open(work.folder, work.files, scratch.reader):
        return _collected({"": path}, scratch)
    return work


def submission_in(student: Student, work: Work, scratch: Scratch) -> Submission:
    """Choose the bot, and with it the files that it is given. Else `Unusable` says why not."""
    main = choose_bot(work.folder, work.files, scratch.reader)
    if names.is_manifest(main.name):
        files = by_name(own_files(main.parent, is_history), main.parent)
    else:
        refuse_zipped_versions(main, work.files, scratch.reader)
        files = by_name(work.files, work.folder)
    Allowance().add_each(files.values())
    original = work.copied_from.get(main, main)
    name = next(name for name, file in files.items() if file == main)
    return student.submission(files, name, None if scratch.holds(original) else original)


def _work_in(folder: Path, copied_from: Mapping[Path, Path]) -> Work:
    files = own_files(folder)
    while files:
        tops = {file.relative_to(folder).parts[0] for file in files}
        if len(tops) > 1 or files[0].parent == folder:
            break
        folder = folder / tops.pop()
    return Work(folder, files, copied_from)


def _collected(parts: Mapping[str, Path], scratch: Scratch) -> Work:
    """A new folder with each part under its key, and zips opened until there is a bot."""
    copied_from = {}
    with scratch.student_folder() as folder:
        for name, part in parts.items():
            for file in own_files(part) if part.is_dir() else [part]:
                inside = name / file.relative_to(part)
                folder.copy(file, inside)
                copied_from[folder.path / inside] = file
        for depth in itertools.count():
            zips = _zips_to_open(folder.path, own_files(folder.path), scratch.reader)
            if not zips:
                break
            if depth == MAX_NESTING:
                raise Unusable(
                    f"{quoted(zips[0].name)} is inside {MAX_NESTING} other zips; "
                    "put the files themselves in one zip"
                )
            for file in zips:
                _open(file, folder, len(zips))
    return _work_in(folder.path, copied_from)


def _zips_to_open(folder: Path, files: list[Path], reader: Reader) -> list[Path]:
    """A zip beside the code is left shut, as it may be the bot's own data: a saved model is one."""
    zips = [file for file in files if names.is_zip(file.name)]
    if not zips or has_a_bot(folder, files, reader):
        return []
    return [file for file in zips if _holds_code(file, len(zips))] or zips


def _index_bytes(zips: int) -> int:
    """A student's zips share one limit on their lists of members."""
    return MAX_STUDENT_INDEX_BYTES // zips


def _holds_code(file: Path, zips: int) -> bool:
    try:
        with members_of(file, _index_bytes(zips)) as members:
            return any(names.may_hold_a_bot(member.parts[-1]) for member in members)
    except Unusable:
        return False


def _open(file: Path, folder: StudentFolder, zips: int) -> None:
    with folder.replacing(file), members_of(file, _index_bytes(zips)) as members:
        beside = zips == 1 and not _would_clash(members, file.parent)
        folder.unpack(members, file.parent if beside else _unused(file.with_suffix("")))


def _would_clash(members: list[Member], folder: Path) -> bool:
    taken = {path.name.lower() for path in folder.iterdir()}
    return any(member.parts[0].lower() in taken for member in members)


def _unused(path: Path) -> Path:
    numbered = (path.with_name(f"{path.name} {number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not os.path.lexists(each))
