"""Telling a student why their files give no bot, and what to do about it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from plyground.bots.outline import Outline
from plyground.submissions import names
from plyground.text import listing, one_line, quoted

NOTHING = "nothing was handed in; hand in a .py file that defines choose_move(turn)"


def several_bots(folder: Path, files: list[Path]) -> str:
    return (
        f"there are several possible bots ({_listed(folder, files)}); "
        "name one bot.py and put it at the top, or remove the others"
    )


def several_versions(versions: Sequence[str]) -> str:
    shown = listing([one_line(name, 80) for name in versions], 5)
    return f"there are several possible bots, which differ ({shown}); keep only one"


def link(name: str) -> str:
    return f"{quoted(name)} is a symbolic link; hand in the file itself"


def several_manifests(folder: Path, holders: list[Path]) -> str:
    return f"several folders have a bot.toml ({_listed(folder, holders)}); keep only one"


def no_bot(folder: Path, files: list[Path], sources: Mapping[Path, Outline]) -> str:
    """The likeliest cause. `sources` are the Python files that were considered."""
    for file, outline in sources.items():
        if outline.buried_agent and outline.chooser != "choose_move":
            return (
                f"the last function in {_listed(folder, [file])} is not its agent, and Kaggle "
                f"runs the last; move {one_line(outline.buried_agent, 60)} to the end of the file"
            )
        if outline.chooser:
            return _misplaced_function(folder, file, outline.chooser)
    if found := [file for file in files if names.is_saved_as_text(file.name)]:
        return (
            f"{_listed(folder, found[:1])} has the wrong ending; "
            f"save it as plain text, named {one_line(found[0].stem, 60)}"
        )
    if found := [file for file in files if names.is_notebook(file.name)]:
        return (
            f"a notebook cannot be run ({_listed(folder, found)}); "
            "export the code as a .py file that defines choose_move(turn)"
        )
    if found := [file for file in files if names.other_language(file.name)]:
        return (
            f"there is {names.other_language(found[0].name)} code ({_listed(folder, found)}) "
            'but no bot.toml; add one beside it, with the line run = "the command that starts it"'
        )
    if found := [file for file in files if names.is_other_archive(file.name)]:
        return f"{_listed(folder, found)} cannot be unpacked; hand in a .zip instead"
    if sources:
        return f"there is no choose_move in {_listed(folder, [*sources])}; define choose_move(turn)"
    if files:
        return (
            f"there is no program, only {_listed(folder, files)}; hand in a .py file that "
            "defines choose_move(turn), or a program with a bot.toml"
        )
    return NOTHING


def _misplaced_function(folder: Path, file: Path, function: str) -> str:
    shown = _listed(folder, [file])
    if function != "choose_move":
        return (
            f"{shown} defines {one_line(function, 60)} but no choose_move; "
            "name the function choose_move, with one parameter, turn"
        )
    if file.stem.startswith("test_"):
        return f"{shown} is named as a test is; name it bot.py"
    return (
        f"choose_move is inside a class or a function in {shown}; "
        "define choose_move(turn) at the top level of the file"
    )


def _listed(folder: Path, paths: list[Path]) -> str:
    return listing([one_line(path.relative_to(folder).as_posix(), 80) for path in paths], 5)
