"""Finding the submissions in a folder or a zip. The two give the same.

A folder is a class, in which each of the `SYSTEMS` finds its own students. It is one student's
submission instead if it has a bot.toml at the top, or if `PlainFolder` says so.
"""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from plyground.bots.scan import is_zip_or_tar
from plyground.errors import SpecError
from plyground.registry.registry import Registry
from plyground.submissions import names, neighbours, zips
from plyground.submissions.downloads import (
    SYSTEMS,
    Canvas,
    Gradescope,
    HandIn,
    is_whole_download,
    look_inside,
    owner_of,
    top_level,
)
from plyground.submissions.entries import DiskEntry, FileEntry, read_files, stem_of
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
    if not (entry.is_folder or is_zip_or_tar(entry.name)):
        raise SpecError(
            f"{path} is not a folder, a .zip or a .tar.gz; unpack it, and give the folder"
        )
    try:
        found = _find(entry, _own_name(path), BotFinder(zips.Scratch(scratch), reader))
    except Unusable as error:
        raise SpecError(f"cannot use {path}: {error}") from error
    return sorted(found, key=lambda each: (each.label, each.student_id, each.origin))


def find_one(
    path: Path, scratch: Path, reader: Reader | None = None, *, registry: Registry | None = None
) -> Submission:
    """Return the submission in one student's file, folder or zip. A bad one has a `problem`.

    If it comes from a download, it is the same as it would be in the class.
    Raises `SpecError` if there is nothing at `path`, or its download cannot be read.
    """
    if reader is None:
        with closing(Reader(registry)) as own_reader:
            return find_one(path, scratch, own_reader)
    if names.is_manifest(path.name) and path.is_file():
        path = path.parent
    entry = _entry_at(path)
    finder = BotFinder(zips.Scratch(scratch), reader)
    try:
        found = _picked_from_a_download(entry, finder) or _download_of_one(entry, finder)
        if found:
            return found
        hand_in = HandIn(_owner_above(path) or Student(_own_name(path)), entry.origin, [entry])
        if names.is_python(entry.name) and not entry.is_folder:
            return neighbours.NamedByTheUser(_siblings(entry), finder).submission_of(hand_in)
        return hand_in.submission(finder)
    except Unusable as error:
        raise SpecError(f"cannot use {path}: {error}") from error


def names_around(path: Path) -> list[str]:
    """Return the names that may say whose this is: its own, and those of folders that wrap it."""
    if not (path.is_dir() or is_zip_or_tar(path.name)):
        return list(filter(names.may_be_a_person, [path.parent.name, _own_name(path)]))
    inside = top_level(DiskEntry(path), zips.Scratch(path))  # which unpacks nothing
    if any(map(owner_of, inside.entries)):
        return []
    found = [_own_name(path), *(each.name for each in inside.wrappers)]
    return list(filter(names.may_be_a_person, found))


def _find(entry: FileEntry, name: str, finder: BotFinder, depth: int = 0) -> list[Submission]:
    """`name` is the label for the whole folder or zip, if it turns out to be one submission."""
    with _opened(entry, finder.scratch) as folder:
        wrappers, entries = look_inside(folder)
        _warn_of_paths_outside([folder, *wrappers])
        origin = wrappers[-1].origin if wrappers else folder.origin
        # In a class of one, the student's own folder is what wraps everything.
        people = [each.name for each in wrappers if names.may_be_a_person(each.name)]
        label = people[-1] if people else name
        whole = HandIn(Student(label), folder.origin, [folder])
        if any(names.is_manifest(each.name) and not each.is_folder for each in entries):
            return [whole.submission(finder)]

        hand_ins, others = _from_systems(entries, origin)
        plain = PlainFolder(others, finder, beside_a_download=bool(hand_ins))
        if not hand_ins and plain.is_one_submission(in_a_persons_folder=label != name):
            log.info("All of %s is taken as the work of %s.", entry.origin, one_line(label))
            return [whole.submission(finder)]

        plain_ones = plain.hand_ins()
        if not (hand_ins or plain_ones) and depth < MAX_NESTING:
            downloads = [each for each in others if is_whole_download(each, finder.scratch)]
            if len(downloads) == 1:  # as when the download was saved in a folder of its own
                return _find(downloads[0], downloads[0].stem, finder, depth + 1)
        for reason, passed in plain.passed_over.items():
            log.info("Passed over in %s (%s): %s", origin, reason, listing(passed))

        beside: neighbours.Neighbours = neighbours.OnlySubmission(others, finder)
        if hand_ins or len(plain_ones) > 1:
            labels = {each.student.label for each in hand_ins + plain_ones}
            beside = neighbours.AmongClassmates(others, finder, labels)
        return [beside.submission_of(each) for each in hand_ins + plain_ones]


def _from_systems(
    entries: Sequence[FileEntry], origin: str
) -> tuple[list[HandIn], list[FileEntry]]:
    """Return what students handed in through any of the systems, and the entries that are left."""
    hand_ins = []
    others = list(entries)
    for system in SYSTEMS:
        hand_ins += system.among(others, origin)
        claimed = {entry for each in hand_ins for entry in each.entries}
        others = [entry for entry in others if entry not in claimed]
    return hand_ins, [entry for entry in others if entry.name != Gradescope.METADATA]


def _picked_from_a_download(entry: DiskEntry, finder: BotFinder) -> Submission | None:
    """If a download named this entry, return it together with its student's other uploads."""
    hand_in = _hand_in_with(entry)
    if hand_in is None:
        return None
    if _is_a_python_bot(entry, finder) and hand_in.submission(finder).original != entry.path:
        # To name one of several bots is to choose it.
        not_bots = [each for each in hand_in.entries if not _is_a_python_bot(each, finder)]
        hand_in = replace(hand_in, entries=[*not_bots, entry])
    others = [each for each in _siblings(entry) if not owner_of(each)]
    return neighbours.NamedByTheUser(others, finder).submission_of(hand_in)


def _download_of_one(entry: FileEntry, finder: BotFinder) -> Submission | None:
    """If a folder or a zip is a download with just one student in it, return their submission."""
    owners = set(filter(None, map(owner_of, top_level(entry, finder.scratch).entries)))
    if len(owners) != 1 or not owners.pop().id:
        return None
    found = _find(entry, entry.stem, finder)
    return found[0] if len(found) == 1 and found[0].student_id else None


def _owner_above(path: Path) -> Student | None:
    """Return the student for whom a download made a folder that holds this path."""
    for folder in _absolute(path).parents:
        hand_in = _hand_in_with(DiskEntry(folder))
        if hand_in and not isinstance(hand_in, Canvas):  # which makes no folders
            return hand_in.student
    return None


def _hand_in_with(entry: DiskEntry) -> HandIn | None:
    """If a download named this entry, return all that lies beside it from the same student."""
    owner = owner_of(entry)
    if owner is None:
        return None
    related: list[FileEntry] = [entry]
    for each in _siblings(entry):
        if owner_of(each) == owner or (each.name == Gradescope.METADATA and not owner.id):
            related.append(each)
    related.sort(key=lambda each: each.name)
    hand_ins, _ = _from_systems(related, str(entry.path.parent))
    return next((each for each in hand_ins if entry in each.entries), None)


def _is_a_python_bot(entry: FileEntry, finder: BotFinder) -> bool:
    if entry.is_folder or not names.is_python(entry.name):
        return False
    try:
        return finder.has_a_bot(read_files({entry.name: entry}))
    except Unusable:  # its submission says why
        return False


@contextmanager
def _opened(entry: FileEntry, scratch: zips.Scratch) -> Iterator[FileEntry]:
    """Give a folder as it is, and a class's zip as a folder."""
    if entry.is_folder:
        yield entry
        return
    with zips.open_zip(entry, scratch, zips.MAX_DOWNLOAD_INDEX_BYTES) as folder:
        if folder.is_encrypted():
            raise Unusable("it is encrypted; unzip it with its password, and give the folder")
        yield folder


def _warn_of_paths_outside(folders: Sequence[FileEntry]) -> None:
    outside = [one_line(path) for folder in folders for path in folder.paths_outside()]
    if outside:
        log.warning("Passed over in %s (paths outside it): %s", folders[0].origin, listing(outside))


def _entry_at(path: Path) -> DiskEntry:
    try:
        path.stat()
    except FileNotFoundError as error:
        raise SpecError(f"there is no folder or file {path}; check the path") from error
    except OSError as error:
        raise SpecError(f"cannot read {path}: {error.strerror}") from error
    return DiskEntry(path)


def _siblings(entry: DiskEntry) -> list[FileEntry]:
    return [each for each in DiskEntry(entry.path.parent).children() if each.name != entry.name]


def _own_name(path: Path) -> str:
    """Return whose this is, if it is all one student's."""
    path = _absolute(path)
    if path.is_dir():
        return path.name
    return path.parent.name if names.is_bot_py(path.name) else stem_of(path.name)


def _absolute(path: Path) -> Path:
    """Unlike `resolve`, this keeps the names of links, which may be students' names."""
    return Path(os.path.normpath(path.absolute()))
