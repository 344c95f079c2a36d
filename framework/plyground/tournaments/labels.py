"""Knowing a student again in a stored tournament, where they keep the label that they have had."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import PurePath

from plyground.storage.roster import StoredEntrant
from plyground.tournaments.entrants import Entrant


def with_stored_labels(
    entrants: Sequence[Entrant], stored: Sequence[StoredEntrant]
) -> list[Entrant]:
    """Each under its stored label, whichever namesakes come and go, or else under a free one."""
    labels: dict[int, str] = {}
    for is_same in (_has_same_file, _has_same_id, _is_named_in_label):
        labels |= _matches(entrants, stored, labels, is_same)

    # A label that belongs to another id is not free, even if that student has withdrawn.
    taken = set(labels.values())
    owners = {each.label: each.facts["id"] for each in stored if each.facts.get("id")}
    for index, entrant in enumerate(entrants):
        if index in labels:
            continue
        name = re.sub(r" #\d+$", "", entrant.label)
        for label in chain([entrant.label], (f"{name} #{number}" for number in count(2))):
            if label not in taken and owners.get(label, entrant.student_id) == entrant.student_id:
                break
        labels[index] = label
        taken.add(label)
    return [replace(entrant, label=labels[index]) for index, entrant in enumerate(entrants)]


def _matches(
    entrants: Sequence[Entrant],
    stored: Sequence[StoredEntrant],
    matched: dict[int, str],
    is_same: Callable[[Entrant, StoredEntrant], bool],
) -> dict[int, str]:
    """Stored labels by the entrants' places, wherever just one submission fits."""
    taken = set(matched.values())
    waiting = {
        index: entrant
        for index, entrant in enumerate(entrants)
        if entrant.source.is_submission and index not in matched
    }
    found = {}
    for was in stored:
        if was.label in taken:
            continue
        fitting = [index for index, entrant in waiting.items() if is_same(entrant, was)]
        if len(fitting) == 1:
            found[fitting[0]] = was.label
            del waiting[fitting[0]]
    return found


def _has_same_file(entrant: Entrant, was: StoredEntrant) -> bool:
    is_another_student = was.facts.get("id", entrant.student_id) != entrant.student_id
    return entrant.player == was.facts["player"] and not is_another_student


def _has_same_id(entrant: Entrant, was: StoredEntrant) -> bool:
    return bool(entrant.student_id) and entrant.student_id == was.facts.get("id")


def _is_named_in_label(entrant: Entrant, was: StoredEntrant) -> bool:
    """A store of release 1.0 has no ids. Its labels are names such as `doejane_12345_678_bot`."""
    if was.facts.get("id") or not entrant.student_id:
        return False
    path = PurePath(entrant.player)
    return entrant.student_id in was.label.split("_")[1:] or was.label in (path.stem, *path.parts)
