"""The bulk downloads of Canvas, Moodle and Gradescope.

Canvas      doejane_LATE_12345_67890_bot-1.py         name, user id, file id, file name
Moodle      Jane Doe_123_assignsubmission_file_/      or, with no folders, ..._file_bot.py
Gradescope  submission_901/                           named in submission_metadata.yml
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from plyground.bots.scan import is_ignored
from plyground.submissions import canvas, gradescope, names, reasons
from plyground.submissions.scratch import Scratch
from plyground.submissions.student import from_parts, from_path
from plyground.submissions.submission import Entry, Student, Submission, composed

# Canvas keeps a name's vowel signs and other marks, which Python's \w does not match.
# A name with other characters, as in o'brien or st.john, needs long numbers after it.
_CANVAS = re.compile(
    r"(?:(?:LATE_)?(?P<anonymous>anon_[A-Za-z0-9]+)"
    r"|(?P<name>[\w\x80-\U0010ffff-]+?"
    r"|[^.~#].*?(?=(?:_LATE|_late)?_\d{3,}_(?:\d{3,}_|text|link)))(?:_LATE|_late)?"
    r"_(?!20\d\d_\d\d?_)(?P<id>[1-9]\d*))"  # but not a date
    r"_(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)",
    re.DOTALL,
)
# A group's name can end in a number, which is short beside the ids that follow it.
_CANVAS_GROUP = re.compile(
    r"(?P<name>[A-Za-z_\x80-\U0010ffff-]+_\d{1,2}|(?:\w*_)?(?:team|group)_\d{1,4})"
    r"_(?P<id>[1-9]\d{2,})"
    r"_(?:(?P<upload>\d{3,})_|(?=(?:text|link)\.html$))(?P<file>.+)",
    re.DOTALL,
)
_MOODLE = re.compile(
    r"(?P<name>[^.~].*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL
)
_GRADESCOPE = re.compile(r"submission_\d+")
_LEAST_UPLOAD = 100


@dataclass(frozen=True)
class Tag:
    """What a download wrote into the name of a file or a folder."""

    name: str
    id: str
    file: str
    """The student's own name for it. Nothing, for a folder that the download made."""
    upload: int | None = None
    """Canvas alone numbers its files, in the order that they arrived."""

    @property
    def owner(self) -> tuple[str, str]:
        return self.name, self.id

    @property
    def is_sure(self) -> bool:
        """Canvas's numbers are long, and those of a name such as bot_2_1_final.py are not."""
        return not self.upload or self.upload >= _LEAST_UPLOAD


def tag_of(name: str, is_folder: bool) -> Tag | None:
    """What this name means, if it is part of a download."""
    name = composed(name)
    if found := _MOODLE.fullmatch(name):
        file = found["file"] or ("" if is_folder else name)
        tag = Tag(found["name"].strip(), found["id"] or "", file)
    elif found := _CANVAS_GROUP.fullmatch(name) or _CANVAS.fullmatch(name):
        who = found.groupdict().get("anonymous")
        tag = Tag(
            who or found["name"], who or found["id"], found["file"], int(found["upload"] or 0)
        )
    else:
        return Tag(name, "", "") if is_folder and _GRADESCOPE.fullmatch(name) else None
    # What is left of the name becomes a path, and must not lead out of the student's folder.
    return replace(tag, file=name) if tag.file in (".", "..") else tag


def tags_in(tops: Iterable[tuple[str, bool]]) -> dict[str, Tag]:
    """The tags of a folder's entries, each given as its name and whether it is a folder."""
    tags, other_code = {}, False
    for name, is_folder in tops:
        if len(name) < 1000 and (tag := tag_of(name, is_folder)):
            tags[name] = tag
        elif not is_ignored(Path(name)):
            other_code |= is_folder or names.is_code(name)
    # A name such as model_10_20_best.pt looks like Canvas's, so among other code it takes more.
    uploads = [tag for tag in tags.values() if tag.upload is not None]
    several = len({tag.owner for tag in uploads}) > 1
    if other_code and not (several and any(names.may_hold_a_bot(tag.file) for tag in uploads)):
        return {name: tag for name, tag in tags.items() if tag.upload is None}
    return tags


@dataclass
class HandIn:
    """All that a download has from one student."""

    student: Student
    entries: list[tuple[Tag, Entry]] = field(default_factory=list)

    @property
    def is_loose(self) -> bool:
        """Whether its files lie among the classmates', with no folder of their own."""
        return not any(entry.is_folder for _, entry in self.entries)

    def submission(self, scratch: Scratch) -> Submission:
        upload = max((tag.upload or 0 for tag, _ in self.entries), default=0)
        return replace(self._put_together(scratch), upload=upload)

    def _put_together(self, scratch: Scratch) -> Submission:
        if problem := next((entry.problem for _, entry in self.entries if entry.problem), ""):
            return self.student.unusable(problem)
        if parts := self._parts():
            return from_parts(self.student, parts, scratch)
        # Moodle makes a folder for the files, and others for online text and comments.
        folders = [entry for _, entry in self.entries]
        if not folders:
            return self.student.unusable(reasons.NOTHING)
        folder = next((each for each in folders if "_file" in each.name), folders[0])
        return from_path(replace(self.student, origin=folder.origin), folder.path, scratch)

    def _parts(self) -> dict[str, Path]:
        ordered = sorted(self.entries, key=lambda each: each[0].upload or 0)
        uploads = [(tag.file, entry.path) for tag, entry in ordered]
        if not any(name for name, _ in uploads):
            return {}
        is_canvas = any(tag.upload is not None for tag, _ in ordered)
        return canvas.original_names(uploads) if is_canvas else dict(uploads)


def hand_ins(entries: list[Entry], origin: str) -> tuple[list[HandIn], list[Entry]]:
    """The students of a download, and the entries that are no part of one."""
    tags = tags_in((entry.name, entry.is_folder) for entry in entries)
    metadata = next((entry for entry in entries if entry.name == gradescope.METADATA), None)
    exported = [name for name in tags if _GRADESCOPE.fullmatch(name)]
    submitters = gradescope.submitters(metadata, exported, origin)
    found: dict[tuple[str, str], HandIn] = {}
    others = []
    for entry in entries:
        if entry.name in submitters or entry.stem in submitters:
            key = entry.name if entry.name in submitters else entry.stem
            tags[entry.name] = Tag(key, "", "" if entry.is_folder else entry.name)
        if tag := tags.get(entry.name):
            student = Student(tag.name, entry.origin, tag.id)
            found.setdefault(tag.owner, HandIn(student)).entries.append((tag, entry))
        elif entry is not metadata:
            others.append(entry)
    for key, who in submitters.items():
        # A zip has no folder for a submission with no files.
        hand_in = found.setdefault((key, ""), HandIn(Student(key, f"{origin}/{key}")))
        hand_in.student = replace(
            hand_in.student, label=who.name or key, id=who.id, emails=who.emails
        )
    return list(found.values()), others
