"""What anyone may see of a tournament: names, results and moves, and no account of a fault."""

import re
from collections.abc import Mapping
from dataclasses import replace

from plyground.core.record import GameRecord
from plyground.tournaments.standings import Standing, Standings

# Earlier releases named an entrant after its file, into which Canvas and Moodle write ids:
# doejane_LATE_12345_67890_bot, and Jane Doe_123_assignsubmission_file_. A date is no id.
_CANVAS_IDS = re.compile(r"(_LATE|_late)?(?<!_20\d\d)_(?!20\d\d_\d\d?_)\d+_\d+_.*")
_MOODLE_ID = re.compile(r"(_\d+)?_assignsubmission_.*")
_ABSOLUTE_FOLDER = re.compile(r"""(?<![^\s='"(])(~|[A-Za-z]:)?[/\\][^,='"]*[/\\]""")
_NAMESAKE_NUMBER = re.compile(r" #\d+$")


def public_labels(standings: Standings) -> dict[str, str]:
    """For each label, one with no student id and no folder. No two are the same."""
    names = {row.label: _public_name(row) for row in standings.rows}
    labels = {label: name for label, name in names.items() if label == name}
    taken = set(labels)
    # By label and not by rank, so that a name does not change hands as games come in.
    for label in sorted(names.keys() - labels.keys()):
        name, number = names[label], 1
        while name in taken:
            number += 1
            name = f"{names[label]} #{number}"
        labels[label] = name
        taken.add(name)
    return labels


def public_standings(standings: Standings) -> Standings:
    """The same table under the public labels, which also stand in for the players' paths."""
    labels = public_labels(standings)
    rows = [
        replace(
            row,
            label=labels[row.label],
            player=_NAMESAKE_NUMBER.sub("", labels[row.label]),
            against={labels[opponent]: score for opponent, score in row.against.items()},
            student_id="",
            _faults=[(number, public_game(game, labels)) for number, game in row._faults],
        )
        for row in standings.rows
    ]
    return replace(standings, rows=rows)


def public_game(game: GameRecord, labels: Mapping[str, str]) -> GameRecord:
    """A game with nothing that a bot wrote but its moves. A forfeit keeps its kind."""
    players = tuple(labels[player] for player in game.players)
    return replace(game, players=players, fault=None, infos=())


def without_folders(text: str) -> str:
    """Text with each absolute path cut down to its last name."""
    return _ABSOLUTE_FOLDER.sub("", text)


def _public_name(row: Standing) -> str:
    name = without_folders(row.label)
    name = _CANVAS_IDS.sub("", _MOODLE_ID.sub("", name))
    # A group has several ids. Someone with no name in a download is labelled by an id alone.
    for student_id in filter(None, row.student_id.split(",")):
        name = re.sub(rf"(?<![^\W_])(?<!#){re.escape(student_id)}(?![^\W_])", "student", name)
    return name or "student"


from plyground.tournaments.standings import in_own_folder as in_own_folder  # noqa: E402  # TEMPORARY
