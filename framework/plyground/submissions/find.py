"""Finding the submissions in a folder or a zip. The two give the same.

A folder is a class, in which each kind of `Download` finds its own students. It is one student's
submission instead if it has a bot.toml at the top, or if `PlainFolder` says so.
"""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from plyground.errors import SpecError
from plyground.submissions import names, zips
from plyground.submissions.downloads import (
    SYSTEMS,
    Canvas,
    Download,
    Gradescope,
    HandIn,
    is_whole_download,
    look_inside,
    owner_of,
    top_level,
)
from plyground.submissions.entries import DiskEntry, Entry, read_files
from plyground.submissions.neighbours import (
    AmongClassmates,
    NamedByTheUser,
    Neighbours,
    OnlySubmission,
)
from plyground.submissions.plain_folder import PlainFolder
from plyground.submissions.reader import Reader
from plyground.submissions.student import MAX_NESTING, BotFinder
from plyground.submissions.submission import Student, Submission, Unusable
from plyground.text import listing, one_line

log = logging.getLogger("plyground")


def find(path: Path, scratch: Path, reader: Reader) -> list[Submission]:
    """Return a submission for each student in a folder or a zip, with a usable bot or not.

    `scratch` is an empty folder, which the caller deletes when the files are no longer needed.
    Raises `SpecError` if `path` cannot be used at all.
    """
    entry = _entry_at(path)
    if not (entry.is_folder or names.is_zip(entry.name)):
        raise SpecError(f"{path} is not a folder or a .zip; unpack it, and give the folder")
    try:
        found = _find(entry, _own_name(path), BotFinder(zips.Scratch(scratch), reader))
    except Unusable as error:
        raise SpecError(f"cannot use {path}: {error}") from error
    return sorted(found, key=lambda each: (each.label, each.student_id, each.origin))


def find_one(path: Path, scratch: Path, reader: Reader | None = None) -> Submission:
    """Return the submission in one student's file, folder or zip. A bad one has a `problem`.

    If it comes from a download, it is the same as it would be in the class.
    Raises `SpecError` if there is nothing at `path`, or its download cannot be read.
    """
    if reader is None:
        with closing(Reader()) as own_reader:
            return find_one(path, scratch, own_reader)
    if names.is_manifest(path.name) and path.is_file():
        path = path.parent
    entry = _entry_at(path)
    finder = BotFinder(zips.Scratch(scratch), reader)
    try:
        found = _picked_from_a_download(entry, finder) or _download_of_one(entry, finder)
        if found:
            return found
        found = _as_one(entry, _owner_above(path, finder) or Student(_own_name(path)), finder)
        if names.is_python(entry.name) and not entry.is_folder:
            return NamedByTheUser(_siblings(entry), finder).added_to(found)
    except Unusable as error:
        raise SpecError(f"cannot use {path}: {error}") from error
    return found


def names_around(path: Path) -> list[str]:
    """Return the names that may say whose this is: its own, and those of folders that wrap it."""
    if not (path.is_dir() or names.is_zip(path.name)):
        return list(filter(names.may_be_a_person, [path.parent.name, _own_name(path)]))
    inside = top_level(DiskEntry(path), zips.Scratch(path))  # which unpacks nothing
    if any(map(owner_of, inside.entries)):
        return []
    found = [_own_name(path), *(each.name for each in inside.wrappers)]
    return list(filter(names.may_be_a_person, found))


def _find(entry: Entry, name: str, finder: BotFinder, depth: int = 0) -> list[Submission]:
    """`name` is the label for the whole folder or zip, if it turns out to be one submission."""
    with _opened(entry, finder.scratch) as folder:
        wrappers, entries = look_inside(folder)
        inner = wrappers[-1] if wrappers else folder
        outside = [one_line(path) for each in (folder, *wrappers) for path in each.paths_outside()]
        if outside:
            log.warning("Passed over in %s (paths outside it): %s", entry.origin, listing(outside))
        # In a class of one, the student's own folder is what wraps everything.
        people = [each.name for each in wrappers if names.may_be_a_person(each.name)]
        owner = people[-1] if people and people[-1] != name else ""
        whole = Student(owner or name)
        if any(names.is_manifest(each.name) and not each.is_folder for each in entries):
            return [_as_one(folder, whole, finder)]

        handed_in, others = _hand_ins(entries, inner.origin, finder)
        plain = PlainFolder(others, inner.origin, finder, beside_a_download=bool(handed_in))
        students = plain.hand_ins()
        if not handed_in:
            if plain.is_one_submission(in_a_persons_folder=bool(owner)):
                log.info(
                    "All of %s is taken as the work of %s.", entry.origin, one_line(whole.label)
                )
                return [_as_one(folder, whole, finder)]
            downloads = [each for each in others if is_whole_download(each, finder.scratch)]
            if not students and len(downloads) == 1 and depth < MAX_NESTING:
                return _find(downloads[0], downloads[0].stem, finder, depth + 1)
        plain.log_passed_over()
        return _submissions(handed_in + [(plain, each) for each in students], others, finder)


def _hand_ins(
    entries: Sequence[Entry], origin: str, finder: BotFinder
) -> tuple[list[tuple[Download, HandIn]], list[Entry]]:
    """Return what students handed in through each system, and the entries that are left."""
    found = []
    others = list(entries)
    for system in SYSTEMS:
        download = system(others, origin, finder)
        hand_ins = download.hand_ins()
        found += [(download, each) for each in hand_ins]
        claimed = {entry for each in hand_ins for entry in each.entries}
        others = [entry for entry in others if entry not in claimed]
    return found, [entry for entry in others if entry.name != Gradescope.METADATA]


def _submissions(
    handed_in: Sequence[tuple[Download, HandIn]], others: Sequence[Entry], finder: BotFinder
) -> list[Submission]:
    """Return everybody's submission. A loose bot also gets its share of the `others`."""
    neighbours: Neighbours
    if len(handed_in) == 1 and isinstance(handed_in[0][0], PlainFolder):
        neighbours = OnlySubmission(others, finder)
    else:
        labels = {hand_in.student.label for _, hand_in in handed_in}
        neighbours = AmongClassmates(others, finder, labels)
    found = []
    for download, hand_in in handed_in:
        submission = download.submission(hand_in)
        if download.is_loose(hand_in):
            submission = neighbours.added_to(submission)
        found.append(submission)
    return found


def _as_one(entry: Entry, student: Student, finder: BotFinder) -> Submission:
    """Return all of a file, a folder or a zip as one student's submission."""
    submission = Submission.of(student, entry.origin)
    name = "" if entry.is_folder else entry.name
    try:
        return finder.with_bot(submission, read_files({name: entry}))
    except Unusable as error:
        return submission.unusable(str(error))


def _picked_from_a_download(entry: DiskEntry, finder: BotFinder) -> Submission | None:
    """If a download named this entry, return it together with its student's other uploads."""
    found = _hand_in_with(entry, finder)
    if found is None:
        return None
    download, hand_in = found
    submission = download.submission(hand_in)
    if submission.original != entry.path and _is_a_python_bot(entry, finder):
        # To name one of several bots is to choose it.
        kept = [e for e in hand_in.entries if e is entry or not _is_a_python_bot(e, finder)]
        submission = download.submission(replace(hand_in, entries=kept))
    if not download.is_loose(hand_in):
        return submission
    others = [each for each in _siblings(entry) if not owner_of(each)]
    return NamedByTheUser(others, finder).added_to(submission)


def _download_of_one(entry: Entry, finder: BotFinder) -> Submission | None:
    """If a folder or a zip is a download with just one student in it, return their submission."""
    owners = set(filter(None, map(owner_of, top_level(entry, finder.scratch).entries)))
    if len(owners) != 1 or not owners.pop().id:
        return None
    found = _find(entry, entry.stem, finder)
    return found[0] if len(found) == 1 and found[0].student_id else None


def _owner_above(path: Path, finder: BotFinder) -> Student | None:
    """Return the student for whom a download made a folder that holds this path."""
    for folder in _absolute(path).parents:
        found = _hand_in_with(DiskEntry(folder), finder)
        if found and not isinstance(found[0], Canvas):  # which makes no folders
            return found[1].student
    return None


def _hand_in_with(entry: DiskEntry, finder: BotFinder) -> tuple[Download, HandIn] | None:
    owner = owner_of(entry)
    if owner is None:
        return None
    related: list[Entry] = [entry]
    for each in _siblings(entry):
        if owner_of(each) == owner or (each.name == Gradescope.METADATA and not owner.id):
            related.append(each)
    related.sort(key=lambda each: each.name)
    handed_in, _ = _hand_ins(related, str(entry.path.parent), finder)
    return next((each for each in handed_in if entry in each[1].entries), None)


def _is_a_python_bot(entry: Entry, finder: BotFinder) -> bool:
    if entry.is_folder or not names.is_python(entry.name):
        return False
    try:
        return finder.has_a_bot(read_files({entry.name: entry}))
    except Unusable:  # its submission says why
        return False


@contextmanager
def _opened(entry: Entry, scratch: zips.Scratch) -> Iterator[Entry]:
    """Give a folder as it is, and a class's zip as a folder."""
    if entry.is_folder:
        yield entry
        return
    with zips.open_zip(entry, scratch, zips.MAX_DOWNLOAD_INDEX_BYTES) as folder:
        if folder.is_encrypted():
            raise Unusable("it is encrypted; unzip it with its password, and give the folder")
        yield folder


def _entry_at(path: Path) -> DiskEntry:
    try:
        path.stat()
    except FileNotFoundError as error:
        raise SpecError(f"there is no folder or file {path}; check the path") from error
    except OSError as error:
        raise SpecError(f"cannot read {path}: {error.strerror}") from error
    return DiskEntry(path)


def _siblings(entry: DiskEntry) -> list[Entry]:
    return [each for each in DiskEntry(entry.path.parent).children() if each.name != entry.name]


def _own_name(path: Path) -> str:
    """Return whose this is, if it is all one student's."""
    path = _absolute(path)
    if path.is_dir():
        return path.name
    return path.parent.name if names.is_bot_py(path.name) else path.stem


def _absolute(path: Path) -> Path:
    """Unlike `resolve`, this keeps the names of links, which may be students' names."""
    return Path(os.path.normpath(path.absolute()))
