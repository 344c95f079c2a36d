"""`grade --seed`: openings that the students have not seen."""

import logging
import math
from dataclasses import replace

from plyground.core.book import Opening
from plyground.errors import SpecError, blaming_board
from plyground.frontend import setting
from plyground.grading.kit.openings import fair_openings
from plyground.grading.rubric import MAX_OPENINGS, Rubric, different_openings
from plyground.matches.openings import Openings, live_position

log = logging.getLogger("plyground")


def reseeded(rubric: Rubric, seed: int) -> Rubric:
    """Return the rubric with this seed, and with openings like its own that are none of them."""
    book = _other_openings(rubric, seed)
    if not book:
        log.warning("There are no other openings, so the seed changes only the random numbers.")
        return replace(rubric, seed=seed)
    return replace(rubric, seed=seed, openings=Openings.listed(book))


def _other_openings(rubric: Rubric, seed: int) -> tuple[Opening, ...]:
    registry = rubric.registry
    start = live_position(rubric.board, (), registry)
    pairs = min(rubric.games // 2, MAX_OPENINGS)
    own = rubric.openings
    positions = [own.of_game(2 * pair, start, rubric.seed, registry) for pair in range(pairs)]
    with blaming_board():
        seen = {each.board.key() for each in positions}

    if own.plies or not own.book:
        return different_openings(own, start, pairs, seed, registry, seen)
    if not rubric.book:  # so these were random too
        random = Openings.given(start, None, None, registry)
        return different_openings(random, start, pairs, seed, registry, seen)
    if rubric.book.is_shuffled:
        others = different_openings(own, start, pairs, seed, registry, seen)
        if len(others) == pairs:
            return others
    if any(each.spec != start.spec for each in positions):
        raise SpecError(
            f"{setting('seed')} cannot make positions like those in the rubric's file of openings; "
            "name another file there, or one twice as long with :order=random after its name"
        )
    # They are chosen as a kit's are, but with no clock, so that every run finds the same.
    return fair_openings(start, pairs, seed, registry, math.inf, seen)
