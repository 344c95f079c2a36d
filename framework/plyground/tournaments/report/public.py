"""What others may see of a tournament.

Anyone may see names, results and moves. Only a bot's author may see the account of its faults,
and then without the folders of whoever ran the tournament.
"""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from plyground.core.record import Fault, GameRecord
from plyground.tournaments.entrants import unused_label, without_number
from plyground.tournaments.standings import Standing, Standings

# Earlier releases named an entrant after its file, into which Canvas and Moodle write ids:
# doejane_LATE_12345_67890_bot, and Jane Doe_123_assignsubmission_file_. A date is no id.
_CANVAS_IDS = re.compile(r"(_LATE|_late)?(?<!_20\d\d)_(?!20\d\d_\d\d?_)\d+_\d+_.*")
_MOODLE_ID = re.compile(r"(_\d+)?_assignsubmission_.*")
_ABSOLUTE_FOLDER = re.compile(
    r"""
    (?<![^\s='"(])  # At the start of a word,
    (~|[A-Za-z]:)?  # perhaps a home or a drive,
    [/\\][^,='"]*[/\\]  # and then all from the first separator to the last.
    """,
    re.VERBOSE,
)


def public_labels(standings: Standings) -> dict[str, str]:
    """For each label, one with no student id and no folder. No two are the same."""
    names = {row.label: _public_name(row) for row in standings.rows}
    labels = {label: name for label, name in names.items() if label == name}
    # By label and not by rank, so that a name does not change hands as games come in.
    for label in sorted(names.keys() - labels.keys()):
        labels[label] = unused_label(names[label], labels.values())
    return labels


def public_standings(standings: Standings) -> Standings:
    """The same table under the public labels, which also stand in for the players' paths.

    It has no totals, as their keys are whatever a bot wrote.
    """
    labels = public_labels(standings)
    rows = [
        replace(
            row,
            label=labels[row.label],
            player=without_number(labels[row.label]),
            against={labels[opponent]: score for opponent, score in row.against.items()},
            student_id="",
            first_forfeits=public_games(row.first_forfeits, labels),
        )
        for row in standings.rows
    ]
    return replace(standings, rows=rows, totals={})


def public_games(
    games: Mapping[int, GameRecord], labels: Mapping[str, str]
) -> dict[int, GameRecord]:
    """These games, with nothing that a bot wrote but its moves. A forfeit keeps its kind."""
    public = {}
    for game_id, game in games.items():
        players = tuple(labels[player] for player in game.players)
        public[game_id] = replace(game, players=players, fault=None, infos=())
    return public


def without_folders(text: str) -> str:
    """Text with each absolute path cut down to its last name."""
    return _ABSOLUTE_FOLDER.sub("", text)


def _public_name(row: Standing) -> str:
    name = without_folders(row.label)
    name = _MOODLE_ID.sub("", name)
    name = _CANVAS_IDS.sub("", name)
    # A group has several ids. Someone with no name in a download is labelled by an id alone.
    for student_id in filter(None, row.student_id.split(",")):
        as_a_word = rf"(?<![^\W_])(?<!#){re.escape(student_id)}(?![^\W_])"
        name = re.sub(as_a_word, "student", name)
    return name or "student"


def folder_of(player: str) -> str:
    """The folder in a player's spec, with its last separator, or nothing if it is a command."""
    found = re.fullmatch(r"(.*[/\\])[^/\\]*?(\.py(:.*)?)?", player, re.IGNORECASE)
    if not found or player.startswith("program:"):
        return ""
    return found[1]


def in_own_folder(fault: Fault, folder: str) -> Fault:
    """A fault as it would read in the bot's own `folder`, with the plugins there too.

    The folder ends with a separator.
    """
    command = _words_of(fault.reproduce)
    plugins = [Path(word) for flag, word in pairwise(command) if flag == "--plugin"]
    plugin_folders = {f"{plugin.parent}{os.sep}" for plugin in plugins if plugin.parent.name}

    def cleaned(text: str) -> str:
        text = _without_folder(text, folder)
        for each in sorted(plugin_folders, key=len, reverse=True):  # one may be inside another
            text = text.replace(each, "")
        return text

    return replace(
        fault,
        message=cleaned(fault.message),
        traceback=cleaned(fault.traceback),
        output=cleaned(fault.output),
        reproduce=_command_in_folder(command, folder),
    )


def _words_of(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []


def _without_folder(text: str, folder: str) -> str:
    ending = re.escape(folder.removeprefix("./"))
    if not ending:
        return text
    # Tracebacks have the absolute path, which ends with the folder as it was given.
    in_a_traceback = rf'(?<=File ")[^"\n]*{ending}'
    at_start_of_a_path = rf"(?<![\w/\\.])(\./)?{ending}"
    return re.sub(f"{in_a_traceback}|{at_start_of_a_path}", "", text)


def _command_in_folder(given: list[str], folder: str) -> str:
    """The command with no sandbox, and with the bot and the plugins in the working folder."""
    words: list[str] = []
    for word in given:
        if words[-1:] == ["--plugin"]:
            words.append(Path(word).name)
        elif folder and word.startswith(folder):
            name = word.removeprefix(folder)
            words.append(name if ".py" in name.lower() else f"./{name}")
        elif word != "--sandbox":
            words.append(word)
    return shlex.join(words)
