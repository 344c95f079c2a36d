"""Undoing the -1 and -2 that Canvas adds to the name of a file that it has seen before."""

import re
from contextlib import suppress
from pathlib import Path

from plyground.submissions import names
from plyground.text import decoded

_SEARCHED_BYTES = 1 << 20
_SEARCHED_BYTES_IN_ALL = 2 << 20
# After several repeats Canvas adds a UUID in place of a number.
_ADDED = re.compile(
    r"(?P<stem>.*[^.])-([1-9]\d?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?P<ending>(\.\w+)*)"
)
_NAME = re.compile(r"[\w.-]+")


class _Mentions:
    """The file names that some code may mean. It is read once, however many files there are."""

    def __init__(self, code: str) -> None:
        self._names: set[str] = set()
        self._starts: set[str] = set()
        for found in _NAME.finditer(code):
            name = found[0].rstrip(".")
            before, after = code[found.start() - 1], code[found.end() : found.end() + 1]
            self._names.add(name)
            if {before, after} <= {'"', "'"}:  # as in import_module("bot-2")
                self._names.add(f"{name}.py")
            if name.endswith("-") and after in ('"', "'", "{", "%", "*"):
                self._starts.add(name)

    def has(self, name: str) -> bool:
        return _last_word(name) in self._names

    def builds(self, stem: str) -> bool:
        """Whether the code makes numbered names from this stem, as in f"model-{n}.json"."""
        return _last_word(f"{stem}-") in self._starts


def original_names(uploads: list[tuple[str, Path]]) -> dict[str, Path]:
    """One student's files, by the names that they gave them.

    `uploads` are names and files, oldest first. A program replaces its earlier versions.
    """
    mentions = _Mentions(_code(uploads))
    versions: dict[str, list[tuple[str, Path]]] = {}
    for name, path in uploads:
        versions.setdefault(_original(name, mentions), []).append((name, path))
    files: dict[str, Path] = {}
    for original, found in versions.items():
        if len(found) == 1 or names.may_hold_a_bot(original) or mentions.has(original):
            files[original] = found[-1][1]
        else:  # a numbered series, such as layer-1.npy and layer-2.npy
            files.update(found)
    return files


def _original(name: str, mentions: _Mentions) -> str:
    added = _ADDED.fullmatch(name)
    if not added or mentions.has(name) or mentions.builds(added["stem"]):
        return name
    return _original(added["stem"] + added["ending"], mentions)


def _last_word(name: str) -> str:
    words: list[str] = _NAME.findall(name)
    return words[-1] if words else name


def _code(uploads: list[tuple[str, Path]]) -> str:
    """The start of each file of code, newest first."""
    texts, room, nothing = [], _SEARCHED_BYTES_IN_ALL, _Mentions("")
    for name, path in reversed(uploads):
        plain_name = _original(name, nothing).lower()
        if names.is_code(plain_name) or plain_name.endswith(("makefile", ".h", ".hpp", ".sh")):
            with suppress(OSError), path.open("rb") as stream:
                start = stream.read(min(_SEARCHED_BYTES, room))
                room -= len(start)
                texts.append(decoded(start))
    return "\n".join(texts)
