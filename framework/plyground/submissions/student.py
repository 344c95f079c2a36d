"""From one student's files to their bot, or to the reason that they have none."""

import posixpath
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import TypeVar

from plyground.bots.bundle import file_digest
from plyground.bots.outline import Outline
from plyground.bots.scan import is_ignored, is_ignored_by_programs, is_zip_or_tar
from plyground.submissions import names
from plyground.submissions.entries import Allowance, DiskEntry, read_files, stem_of
from plyground.submissions.reader import Reader
from plyground.submissions.submission import Files, Submission, Unusable
from plyground.submissions.zips import MAX_STUDENT_INDEX_BYTES, Scratch, ZipEntry, open_zip
from plyground.text import listing, one_line, quoted

MAX_NESTING = 3

_File = TypeVar("_File")


@dataclass(frozen=True)
class BotFinder:
    """Looks through students' files. Whatever is wrong with them raises `Unusable`."""

    scratch: Scratch
    reader: Reader

    def with_bot(self, submission: Submission, files: Files) -> Submission:
        """Return the submission with the bot that is among `files`, and the files that it gets."""
        files = self.unzipped(files)
        visible = without_wrapper(without_litter(files))
        main = self._choose_bot(visible)
        if names.is_manifest(main):
            # A program may need hidden files and libraries, but nothing above its own folder.
            full_name = next(name for name in files if files[name] == visible[main])
            own = _inside(posixpath.dirname(full_name), files)
            own = without_litter(own, is_ignored_by_programs)
            main = posixpath.basename(main)
        else:
            self._refuse_zipped_versions(main, visible)
            own = visible
        was_zipped = own[main].is_relative_to(self.scratch.folder)
        return replace(submission, files=own, main=main, original=None if was_zipped else own[main])

    def has_a_bot(self, files: Files) -> bool:
        """Whether any of these files is clearly a bot."""
        files = without_litter(files)
        if any(map(names.is_manifest, files)):
            return True
        bots = {name: each for name, each in self._sources(files).items() if each.is_bot}
        return any(not self.is_a_plugin(name, outline) for name, outline in bots.items())

    def is_a_plugin(self, name: str, outline: Outline) -> bool:
        """Whether it is a game's plugin or a copy, and no copy that a student has made a bot of."""
        if not outline.registers_boards:
            return False
        return not outline.is_bot or posixpath.basename(name) in self.reader.plugin_names()

    def unzipped(self, files: Files) -> Files:
        """Unpack the zips among these files, until there is a bot.

        A zip beside a bot stays shut, as it may be the bot's own data. A saved model is one.
        """
        depth = 0
        while True:
            zips = [name for name in without_litter(files) if is_zip_or_tar(name)]
            if not zips or self.has_a_bot(files):
                return files
            if depth == MAX_NESTING:
                raise Unusable(
                    f"{quoted(zips[0])} is inside {MAX_NESTING} other zips; "
                    "put the files themselves in one zip"
                )
            files = self._with_zips_opened(_prefer(zips, partial(self._holds_code, files)), files)
            depth += 1

    def _with_zips_opened(self, zips: list[str], files: Files) -> Files:
        """A single zip's files take its place. Several zips each become a folder."""
        opened = {name: file for name, file in files.items() if name not in zips}
        allowance = Allowance()
        allowance.add_files(opened.values())
        for name in zips:
            with self._open(name, files) as zipped:
                contents = read_files({"": zipped}, allowance)
            folder = posixpath.dirname(name)
            if len(zips) > 1 or _tops(contents) & _tops(_inside(folder, opened)):
                folder = _unused_folder(posixpath.join(folder, _stem(name)), opened)
            opened |= {posixpath.join(folder, each): file for each, file in contents.items()}
        return dict(sorted(opened.items()))

    def _holds_code(self, files: Files, name: str) -> bool:
        try:
            with self._open(name, files, only=names.may_hold_a_bot) as zipped:
                return any(zipped.children())
        except Unusable:
            return False

    def _open(
        self, name: str, files: Files, only: Callable[[str], bool] | None = None
    ) -> AbstractContextManager[ZipEntry]:
        """Open one of a student's zips. They share one limit on the size of their indexes."""
        index_bytes = MAX_STUDENT_INDEX_BYTES // sum(map(is_zip_or_tar, files))
        return open_zip(DiskEntry(files[name]), self.scratch, index_bytes, only=only)

    def _choose_bot(self, files: Files) -> str:
        """Return the name of the bot.toml or the Python bot."""
        manifests = _nearest_the_top([name for name in files if names.is_manifest(name)])
        if manifests:
            folders = sorted({posixpath.dirname(name) for name in manifests})
            if len(folders) > 1:
                shown = _listed(folders)
                raise Unusable(f"several folders have a bot.toml ({shown}); keep only one")
            return max(manifests)  # which is bot.toml, if there is a Bot.toml too

        sources = self._sources(files)
        # Loading a broken file tells the student the line of its syntax error.
        found = (
            [name for name in sources if sources[name].defines_choose_move]
            or _adapted_bots(sources)
            or [name for name in sources if sources[name].is_broken]
        )
        if not found:
            raise Unusable(_why_no_bot(files, sources))
        if any(map(names.is_bot_py, found)):
            found = _nearest_the_top([name for name in found if names.is_bot_py(name)])
        found = _prefer(found, lambda name: not sources[name].is_broken)
        imported = set()
        for name in found:
            imported |= set(sources[name].import_words) - {_stem(name)}
        found = _prefer(found, lambda name: _stem(name) not in imported)
        if len(found) > 1:
            raise Unusable(
                f"there are several possible bots ({_listed(found)}); "
                "name one bot.py and put it at the top, or remove the others"
            )
        return found[0]

    def _sources(self, files: Files) -> dict[str, Outline]:
        """Outline the Python files that could be the bot. Beside a bot.py, no others are read."""
        python = [name for name in files if names.is_python(name)]
        python = _prefer(python, lambda name: not names.is_test(name))
        called_bot = self.reader.outlines({n: files[n] for n in python if names.is_bot_py(n)})
        if any(outline.defines_choose_move for outline in called_bot.values()):
            return called_bot
        sources = self.reader.outlines({name: files[name] for name in python})
        python = [name for name in python if not _is_surely_a_test(name, sources[name])]
        python = _prefer(python, lambda name: not sources[name].registers_boards)
        return {name: sources[name] for name in python}

    def _refuse_zipped_versions(self, main: str, files: Files) -> None:
        """Refuse a bot if a zip beside it holds another version, as either may be the one meant.

        A zip that the bot names is its data, and so is one such as model.zip or backup.zip.
        """
        named = self.reader.outline(files[main]).named
        is_a_rival = names.is_bot_py if names.is_bot_py(main) else names.is_python
        allowance = Allowance()
        zipped_code: Files = {}
        for name in filter(is_zip_or_tar, files):
            if posixpath.basename(name) in named or names.is_helper(_stem(name)):
                continue
            # A zip that cannot be read may still be data that the bot can use.
            with suppress(Unusable), self._open(name, files, only=is_a_rival) as zipped:
                zipped_code |= read_files({name: zipped}, allowance)
        outlines = self.reader.outlines(zipped_code)
        bots = {name: file for name, file in zipped_code.items() if outlines[name].is_bot}
        for name in filter(is_zip_or_tar, files):
            versions = set(map(file_digest, _inside(name, bots).values()))
            if versions and file_digest(files[main]) not in versions:
                raise Unusable(several_versions([main, name]))


def several_versions(versions: Collection[str]) -> str:
    """Return the problem of a student who has handed in these versions of their bot."""
    return f"there are several possible bots, which differ ({_listed(versions)}); keep only one"


def without_litter(
    files: Mapping[str, _File], is_litter: Callable[[PurePosixPath], bool] = is_ignored
) -> dict[str, _File]:
    """Leave out the files that are litter, or are in a folder that is."""
    kept = {}
    for name, file in files.items():
        if not any(is_litter(PurePosixPath(part)) for part in name.split("/")):
            kept[name] = file
    return kept


def _adapted_bots(sources: Mapping[str, Outline]) -> list[str]:
    """Return the likeliest of the files that an adapter can play. Their frameworks run main.py."""
    bots = [name for name in sources if sources[name].is_bot]
    mains = _nearest_the_top([name for name in sources if _stem(name).lower() == "main"])
    if any(sources[name].is_bot for name in mains):
        return [name for name in mains if sources[name].is_bot]
    if any(sources[name].advice or sources[name].is_broken for name in mains):
        # A helper's last function may take the same arguments, and must not play in its place.
        return [name for name in bots if names.is_generic(_stem(name))]
    return _prefer(bots, lambda name: not names.is_helper(_stem(name)))


def _is_surely_a_test(name: str, outline: Outline) -> bool:
    """The name is not enough, since a student may be called test_user."""
    if not names.is_test(name):
        return False
    has_a_bot_of_its_own = outline.move_function or outline.adapter
    return not has_a_bot_of_its_own or "pytest" in outline.modules or "unittest" in outline.modules


def _why_no_bot(files: Files, sources: Mapping[str, Outline]) -> str:
    """Tell a student the likeliest cause, and what to do about it."""
    for name, outline in sources.items():
        if outline.advice:
            return f"in {_listed([name])}, {one_line(outline.advice, 300)}"
    for name, outline in sources.items():
        shown = _listed([name])
        if outline.move_function == "choose_move":
            return (
                f"choose_move is inside a class or a function in {shown}; "
                "define choose_move(turn) at the top level of the file"
            )
        if outline.move_function:
            return (
                f"{shown} defines {one_line(outline.move_function, 60)} but no choose_move; "
                "name the function choose_move, with one parameter, turn"
            )
    if found := list(filter(names.is_saved_as_text, files)):
        return (
            f"{_listed(found[:1])} has the wrong ending; "
            f"save it as plain text, named {one_line(_stem(found[0]), 60)}"
        )
    if found := list(filter(names.is_notebook, files)):
        return (
            f"a notebook cannot be run ({_listed(found)}); "
            "export the code as a .py file that defines choose_move(turn)"
        )
    if found := list(filter(names.is_other_language, files)):
        return (
            f"there is code that is not Python ({_listed(found)}) "
            'but no bot.toml; add one beside it, with the line run = "the command that starts it"'
        )
    if found := list(filter(names.is_other_archive, files)):
        return f"{_listed(found)} cannot be unpacked; hand in a .zip instead"
    if sources:
        return f"there is no choose_move in {_listed(sources)}; define choose_move(turn)"
    if files:
        return (
            f"there is no program, only {_listed(files)}; hand in a .py file that "
            "defines choose_move(turn), or a program with a bot.toml"
        )
    return "nothing was handed in; hand in a .py file that defines choose_move(turn)"


def without_wrapper(files: Files) -> Files:
    """Name the files from the innermost folder that holds them all."""
    if not files:
        return files
    return _inside(posixpath.commonpath([posixpath.dirname(name) for name in files]), files)


def _inside(folder: str, files: Files) -> Files:
    """Return the files below a folder, named from there."""
    start = f"{folder}/" if folder else ""
    return {name[len(start) :]: file for name, file in files.items() if name.startswith(start)}


def _tops(files: Files) -> set[str]:
    """Return the names at the top level, in lower case, since some systems ignore case."""
    return {name.partition("/")[0].lower() for name in files}


def _unused_folder(name: str, files: Files) -> str:
    def is_taken(folder: str) -> bool:
        return folder in files or bool(_inside(folder, files))

    return names.first_free(name, " ", is_taken)


def _nearest_the_top(paths: list[str]) -> list[str]:
    least = min((path.count("/") for path in paths), default=0)
    return [path for path in paths if path.count("/") == least]


def _prefer(paths: list[str], is_better: Callable[[str], bool]) -> list[str]:
    """Return the better paths, or all of them if none is better."""
    return [path for path in paths if is_better(path)] or paths


def _stem(path: str) -> str:
    return stem_of(posixpath.basename(path))


def _listed(paths: Collection[str]) -> str:
    return listing([one_line(path, 80) for path in paths], 5)
