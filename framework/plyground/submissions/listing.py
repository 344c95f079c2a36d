"""The top level of a class's folder or zip. The two give the same entries."""

import logging
import os
import zlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path

from plyground.bots.scan import is_ignored
from plyground.errors import SpecError
from plyground.submissions import names, reasons
from plyground.submissions.archive import MAX_INDEX_BYTES, Member, members_of, top_level
from plyground.submissions.downloads import Tag, tags_in
from plyground.submissions.limits import MAX_FOLDER_DEPTH, NEVER_NEEDED, Allowance
from plyground.submissions.scratch import Scratch, clash
from plyground.submissions.submission import Entry, Unusable, composed
from plyground.text import listing, one_line

Top = tuple[str, bool]
"""The name of something at the top level, and whether it is a folder."""
Wrapper = tuple[str, ...]
"""The folders that hold everything, outermost first."""

_log = logging.getLogger("plyground")


def entries_in(path: Path, origin: str, scratch: Scratch) -> tuple[Wrapper, list[Entry]]:
    """The folders that wrap all of a folder or a zip, and the entries inside them, by name.

    Each student has an allowance of their own, and what goes wrong is their entries' `problem`.
    """
    if path.is_dir():
        wrapper = _folder_wrapper(path)
        entries = _within_limits(folder_entries(path.joinpath(*wrapper)))
    else:
        wrapper, entries = _unpacked(path, origin, scratch)
    return wrapper, sorted(entries, key=lambda entry: entry.name)


def folder_entries(folder: Path) -> list[Entry]:
    """A folder's files, folders and links, with no look inside them."""
    entries = []
    try:
        for each in list(os.scandir(folder)):
            name, path = composed(each.name), folder / each.name
            if name in NEVER_NEEDED:
                continue
            if each.is_symlink():
                entries.append(_link(name, str(path), path))
            elif each.is_dir() or each.is_file():  # and so no pipe or device, which may never end
                entries.append(Entry(name, each.is_dir(), str(path), path))
    except OSError as error:
        raise SpecError(f"cannot read {error.filename}: {error.strerror}") from error
    return entries


def is_download(entry: Entry) -> bool:
    """Whether a folder or a zip is itself a download, with several students in it."""
    if entry.is_link or not (entry.is_folder or names.is_zip(entry.name)):
        return False
    try:
        if entry.is_folder:
            tops = _tops(folder_entries(entry.path))
        else:
            with members_of(entry.path) as members:
                tops = list(top_level(members, _zip_wrapper(members)))
    except (Unusable, SpecError):
        return False
    tags = tags_in(tops).values()
    return len({tag.owner for tag in tags if not tag.file or names.may_hold_a_bot(tag.file)}) > 1


def glance_at(path: Path) -> tuple[Wrapper, list[Tag]]:
    """The folders that wrap a folder or a zip, and the tags inside them. Nothing is unpacked."""
    try:
        if path.is_dir():
            wrapper = _folder_wrapper(path)
            tops = _tops(folder_entries(path.joinpath(*wrapper)))
        elif path.is_file() and names.is_zip(path.name):
            with members_of(path) as members:
                wrapper = _zip_wrapper(members)
                tops = list(top_level(members, wrapper))
        else:
            return (), []
    except (Unusable, SpecError):  # which is reported when it is read
        return (), []
    return wrapper, list(tags_in(tops).values())


def is_unzipped(entry: Entry) -> bool:
    """Whether this is a zip whose files are all beside it already, unchanged."""
    if entry.is_link or entry.is_folder or not names.is_zip(entry.name):
        return False
    try:
        with members_of(entry.path) as members:
            files = [member for member in members if not member.is_folder]
            # A name that is repeated would have us read one large file over and over.
            if not files or len({member.parts for member in files}) < len(files):
                return False
            return all(_is_copied(member, entry.path.parent) for member in files)
    except (Unusable, OSError, ValueError):
        return False


def _is_copied(member: Member, folder: Path) -> bool:
    member.check()
    copy = folder.joinpath(*member.parts)
    if not copy.is_file() or copy.stat().st_size != member.info.file_size:
        return False
    Allowance().add_bytes(member.info.file_size)
    return zlib.crc32(copy.read_bytes()) == member.info.CRC


def _tops(entries: Iterable[Entry]) -> list[Top]:
    return [(entry.name, entry.is_folder) for entry in entries]


def _link(name: str, origin: str, path: Path) -> Entry:
    return Entry(name, False, origin, path, reasons.link(name), is_link=True)


def _wrapper(tops_inside: Callable[[Wrapper], Iterable[Top]]) -> Wrapper:
    """It stops short of a folder that a download made for a student."""
    wrapper: Wrapper = ()
    while len(wrapper) < MAX_FOLDER_DEPTH:
        tops = [top for top in tops_inside(wrapper) if not is_ignored(Path(top[0]))]
        if len(tops) != 1:
            break
        [(name, is_folder)] = tops
        if not is_folder or tags_in(tops):
            break
        wrapper += (name,)
    return wrapper


def _folder_wrapper(folder: Path) -> Wrapper:
    return _wrapper(lambda inside: _tops(folder_entries(folder.joinpath(*inside))))


def _zip_wrapper(members: list[Member]) -> Wrapper:
    return _wrapper(lambda inside: top_level(members, inside))


def _by_owner(tops: Collection[Top]) -> Iterable[list[Top]]:
    """What shares one allowance: all that a download has from a student, or else one entry."""
    tags = tags_in(tops)
    owners: dict[object, list[Top]] = {}
    for name, is_folder in sorted(tops):
        owner = tags[name].owner if name in tags else name
        owners.setdefault(owner, []).append((name, is_folder))
    return owners.values()


def _within_limits(entries: list[Entry]) -> list[Entry]:
    by_name = {entry.name: entry for entry in entries}
    for owned in _by_owner(_tops(entries)):
        allowance = Allowance()
        try:
            for name, _ in owned:
                allowance.add_path(by_name[name].path, (name,))
        except Unusable as error:
            for name, _ in owned:
                by_name[name] = replace(by_name[name], problem=str(error))
    return list(by_name.values())


def _unpacked(file: Path, origin: str, scratch: Scratch) -> tuple[Wrapper, list[Entry]]:
    try:
        with members_of(file, MAX_INDEX_BYTES) as members:
            if {member.is_encrypted for member in members if not member.is_folder} == {True}:
                raise Unusable("it is encrypted; unzip it with its password, and give the folder")
            wrapper = _zip_wrapper(members)
            if outside := [one_line(m.name) for m in members if m.starts_outside(len(wrapper))]:
                _log.warning("Passed over in %s (paths outside it): %s", origin, listing(outside))
            return wrapper, _unpack(members, wrapper, "/".join([origin, *wrapper]), scratch)
    except Unusable as error:
        raise SpecError(f"cannot use {origin}: {error}") from error


def _unpack(members: list[Member], wrapper: Wrapper, origin: str, scratch: Scratch) -> list[Entry]:
    tops = top_level(members, wrapper)
    links = {name for name, is_folder in tops if not is_folder and tops[name, False][0].is_link}
    shared, entries = scratch.new_folder(), []
    for owned in _by_owner(tops):
        problem = ""
        real = [top for top in owned if top[0] not in links]
        try:
            # Apart at first, so that a failure leaves nothing behind and touches nobody else.
            with scratch.student_folder() as folder:
                folder.unpack((m for top in real for m in tops[top]), folder.path, len(wrapper))
                for name, _ in real:
                    if os.path.lexists(shared / name):  # where letter case does not count
                        raise Unusable(clash(name))
                    (folder.path / name).rename(shared / name)
            folder.path.rmdir()
        except Unusable as error:
            problem = str(error)
        for name, is_folder in dict(owned).items():
            if name in links:
                entries.append(_link(name, f"{origin}/{name}", shared / name))
            else:
                entries.append(Entry(name, is_folder, f"{origin}/{name}", shared / name, problem))
    return entries
