"""Telling copies of a student's bot from versions that differ. Nobody can say which is meant."""

import hashlib
import re
import zlib
from collections.abc import Sequence
from pathlib import Path

from plyground.submissions import names, reasons
from plyground.submissions.archive import MAX_STUDENT_INDEX_BYTES, Member, members_of
from plyground.submissions.reader import Reader
from plyground.submissions.submission import Submission, Unusable
from plyground.text import decoded

_MAX_SEARCHED_FILES = 200
_DEFINES_A_BOT = re.compile(r"def (choose_move ?\(|\w{1,100} ?\(obs)")


def fullest_copy(copies: Sequence[Submission]) -> Submission | None:
    """The one that has the same bot as the others, and all their files; None if they differ."""
    if any(each.problem for each in copies):
        return None
    try:
        mains = {_digest(each.files[each.main]) for each in copies}
        contents = [set(map(_digest, each.files.values())) for each in copies]
    except OSError:
        return None
    everything = set().union(*contents)
    if len(mains) > 1 or everything not in contents:
        return None
    return copies[contents.index(everything)]


def refuse_zipped_versions(main: Path, files: Sequence[Path], reader: Reader) -> None:
    """Raise `Unusable` if a zip among a student's `files` holds another version of `main`.

    A zip that the bot names is its data, and so is one such as model.zip or backup.zip.
    """
    named = set(reader.outline(main).named)
    zips = [file for file in files if names.is_zip(file.name)]
    zips = [file for file in zips if file.name not in named and not names.names_support(file.stem)]
    if not zips:
        return
    try:
        checksum = zlib.crc32(main.read_bytes())
    except OSError as error:
        raise Unusable(f"its files cannot be read: {error.strerror}") from error
    for file in zips:
        checksums = _bots_in(file, main, len(zips))
        if checksums and checksum not in checksums:
            raise Unusable(reasons.several_versions([main.name, file.name]))


def _bots_in(file: Path, main: Path, zips: int) -> set[int]:
    """The checksums of the zipped bots that could be chosen in place of `main`."""
    is_rival = names.is_bot_py if names.is_bot_py(main.name) else names.is_python
    try:
        with members_of(file, MAX_STUDENT_INDEX_BYTES // zips) as members:
            sources = [each for each in members if is_rival(each.parts[-1])]
            sources.sort(key=lambda each: len(each.parts))
            searched = sources[: max(1, _MAX_SEARCHED_FILES // zips)]
            return {each.info.CRC for each in searched if _looks_like_a_bot(each)}
    except Unusable:
        return set()


def _looks_like_a_bot(member: Member) -> bool:
    member.check()
    start = next(member.chunks(), b"")
    is_cut_short = len(start) < member.info.file_size
    return is_cut_short or bool(_DEFINES_A_BOT.search(decoded(start)))


def _digest(file: Path) -> bytes:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").digest()
