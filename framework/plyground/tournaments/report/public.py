"""What others may see of a tournament.

Anyone may see names, results and moves. The account of a bot's faults is private.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from plyground.core.record import GameRecord
from plyground.matches.fault_kinds import FaultKinds
from plyground.tournaments.entrants import unused_label, without_number
from plyground.tournaments.standings import RoundPairing, Standing, Standings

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
            faults=_public_faults(row.faults, labels),
        )
        for row in standings.rows
    ]
    public = replace(standings, rows=rows, totals={})
    if standings.rounds is None:
        return public
    rounds = [[_public_pairing(each, labels) for each in pairings] for pairings in standings.rounds]
    return replace(public, rounds=rounds)


def public_games(
    games: Mapping[int, GameRecord], labels: Mapping[str, str]
) -> dict[int, GameRecord]:
    """These games, with nothing that a bot wrote but its moves. A forfeit keeps its kind."""
    return {game_id: _public_game(game, labels) for game_id, game in games.items()}


def without_folders(text: str) -> str:
    """Text with each absolute path cut down to its last name."""
    return _ABSOLUTE_FOLDER.sub("", text)


def _public_game(game: GameRecord, labels: Mapping[str, str]) -> GameRecord:
    players = tuple(labels[player] for player in game.players)
    return replace(game, players=players, fault=None, infos=())


def _public_pairing(pairing: RoundPairing, labels: Mapping[str, str]) -> RoundPairing:
    return pairing._replace(players=tuple(labels[player] for player in pairing.players))


def _public_faults(faults: FaultKinds, labels: Mapping[str, str]) -> FaultKinds:
    """All crashes become one kind, since even the name of an exception is the bot's own text."""
    public = FaultKinds()
    for kind in faults.kinds.values():
        public.add(_public_game(kind.game, labels), kind.game_id, games=kind.games)
    return public


def _public_name(row: Standing) -> str:
    name = without_folders(row.label)
    name = _MOODLE_ID.sub("", name)
    name = _CANVAS_IDS.sub("", name)
    # A group has several ids. Someone with no name in a download is labelled by an id alone.
    for student_id in filter(None, row.student_id.split(",")):
        as_a_word = rf"(?<![^\W_])(?<!#){re.escape(student_id)}(?![^\W_])"
        name = re.sub(as_a_word, "student", name)
    return name or "student"
