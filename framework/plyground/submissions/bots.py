"""Choosing the bot among one student's files."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from plyground.bots.outline import Outline
from plyground.bots.scan import files_in, is_ignored
from plyground.submissions import names, reasons
from plyground.submissions.limits import NEVER_NEEDED
from plyground.submissions.reader import Reader
from plyground.submissions.submission import Unusable


def own_files(folder: Path, ignored: Callable[[Path], bool] = is_ignored) -> list[Path]:
    """The files below a folder, without litter or links to what may be a classmate's."""

    def is_left_out(path: Path) -> bool:
        return path.name in NEVER_NEEDED or ignored(path)

    try:
        inside = folder.resolve()
        return [
            file
            for file in files_in(folder, is_left_out)
            if not file.is_symlink() or Path(os.path.realpath(file)).is_relative_to(inside)
        ]
    except OSError as error:
        raise Unusable(f"its files cannot be read: {error.strerror}") from error


def choose_bot(folder: Path, files: list[Path], reader: Reader) -> Path:
    """The Python bot or the bot.toml among `files`. Else `Unusable` says why there is none."""
    if manifests := _manifests(files):
        holders = sorted({file.parent for file in manifests})
        if len(holders) > 1:
            raise Unusable(reasons.several_manifests(folder, holders))
        return max(manifests)  # bot.toml, if there is a Bot.toml too
    sources = _sources(folder, files, reader)
    found = _python_bots(sources)
    if not found:  # loading one of these gives the line of its syntax error
        found = [file for file, outline in sources.items() if outline.is_broken]
    if not found:
        raise Unusable(reasons.no_bot(folder, files, sources))
    if named := [file for file in found if names.is_bot_py(file.name)]:
        found = _nearest_the_top(named)
    found = _prefer(found, lambda file: not sources[file].is_broken)
    imported = {name for file in found for name in sources[file].import_words if name != file.stem}
    found = _prefer(found, lambda file: file.stem not in imported)
    if len(found) > 1:
        raise Unusable(reasons.several_bots(folder, found))
    return found[0]


def has_a_bot(folder: Path, files: list[Path], reader: Reader) -> bool:
    """Whether any of `files` is clearly a bot."""
    return bool(_manifests(files) or _python_bots(_sources(folder, files, reader)))


def _manifests(files: list[Path]) -> list[Path]:
    return _nearest_the_top([file for file in files if names.is_manifest(file.name)])


def _sources(folder: Path, files: list[Path], reader: Reader) -> dict[Path, Outline]:
    """The Python files that could be the bot. Beside a sound bot.py, no others need be read."""

    def is_no_test(file: Path) -> bool:
        path = file.relative_to(folder).as_posix().lower()
        return not re.search(r"(^|/)(tests?[/_.]|conftest\.)|_tests?\.py$", path)

    sources = _prefer([file for file in files if names.is_python(file.name)], is_no_test)
    named = reader.outlines([file for file in sources if names.is_bot_py(file.name)])
    if any(outline.defines_choose_move for outline in named.values()):
        return named
    return reader.outlines(sources)


def _python_bots(sources: Mapping[Path, Outline]) -> list[Path]:
    found = [file for file, outline in sources.items() if outline.defines_choose_move]
    return found or [file for file, outline in sources.items() if outline.is_kaggle_agent]


def _nearest_the_top(paths: list[Path]) -> list[Path]:
    least = min((len(path.parts) for path in paths), default=0)
    return [path for path in paths if len(path.parts) == least]


def _prefer(files: list[Path], is_better: Callable[[Path], bool]) -> list[Path]:
    return [file for file in files if is_better(file)] or files
