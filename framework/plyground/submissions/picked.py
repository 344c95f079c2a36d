"""A file or a folder that the user picked out of a download. Its name says whose it is."""

import os
from dataclasses import replace
from pathlib import Path

from plyground.submissions import gradescope, names
from plyground.submissions.downloads import HandIn, hand_ins, tag_of
from plyground.submissions.listing import folder_entries
from plyground.submissions.neighbours import Named
from plyground.submissions.reader import Reader
from plyground.submissions.scratch import Scratch
from plyground.submissions.submission import Entry, Student, Submission, Unusable


def picked_submission(path: Path, scratch: Scratch) -> Submission | None:
    """With the student's other uploads beside it, as in the class. None if it is no download's."""
    hand_in = _hand_in_with(path)
    if hand_in is None:
        return None
    found = hand_in.submission(scratch)
    if found.original != path and _is_a_bot(path, scratch.reader):
        # To name one of several bots is to choose it.
        entries = [
            (tag, entry)
            for tag, entry in hand_in.entries
            if entry.path == path or not _is_a_bot(entry.path, scratch.reader)
        ]
        found = replace(hand_in, entries=entries).submission(scratch)
    if not hand_in.is_loose:
        return found
    others = [each for each in folder_entries(path.parent) if not _owner_of(each)]
    return Named(others, scratch.reader).added_to(found)


def owner_above(path: Path) -> Student | None:
    """The student for whom Moodle or Gradescope made a folder that holds this, or is this."""
    path = Path(os.path.normpath(path.absolute()))
    for folder in (path, *path.parents):
        tag = tag_of(folder.name, is_folder=True)
        if tag and not tag.file and (hand_in := _hand_in_with(folder)):
            return hand_in.student
    return None


def _hand_in_with(path: Path) -> HandIn | None:
    tag = tag_of(path.name, path.is_dir())
    if not (tag and tag.is_sure):
        return None
    entries = [
        each
        for each in folder_entries(path.parent)
        if _owner_of(each) == tag.owner or (each.name == gradescope.METADATA and not tag.id)
    ]
    # The user may name a link. Only those that they did not name are in doubt.
    named = Entry(path.name, path.is_dir(), str(path), path)
    entries = [named, *(each for each in entries if each.path != path)]
    found, _ = hand_ins(sorted(entries, key=lambda each: each.name), str(path.parent))
    return next((each for each in found if each.entries), None)


def _owner_of(entry: Entry) -> tuple[str, str] | None:
    tag = tag_of(entry.name, entry.is_folder)
    return tag.owner if tag and tag.is_sure else None


def _is_a_bot(file: Path, reader: Reader) -> bool:
    try:
        return names.is_python(file.name) and file.is_file() and reader.outline(file).is_bot
    except Unusable:  # which its submission says
        return False
