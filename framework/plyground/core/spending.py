"""What players spend in one game: the sums of the numbers in their infos, such as `tokens`."""

import math
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from plyground.core.record import GameRecord

Amounts: TypeAlias = Mapping[str, float]

MAX_KEYS = 100
"""A player with more keeps those that sort first, which the order of its games cannot change."""
MAX_KEY_CHARS = 100
MAX_AMOUNT = 10**18

_OF_A_SEARCH = frozenset(
    {"centipawns", "depth", "mate", "nodes", "plies", "reused", "score", "simulations"}
)
"""Beside a `line`, these describe a search. Their sums mean nothing, or vary from run to run."""


def spent_in(game: GameRecord) -> tuple[Amounts, Amounts]:
    """Return what each side spent, counting a last reply that was no move."""
    if game.spent:
        return game.spent
    if not (any(game.infos) or game.last_info):
        return {}, {}
    infos: tuple[list[Mapping[str, object]], ...] = ([], [])
    for side, info in zip(game.movers, game.infos, strict=False):
        if info:
            infos[side].append(info)
    if game.last_info and game.last_side is not None:
        infos[game.last_side].append(game.last_info)
    return _added_up(infos[0]), _added_up(infos[1])


def _added_up(infos: Iterable[Mapping[str, object]]) -> Amounts:
    amounts: dict[str, list[float]] = {}
    for info in infos:
        for key, value in info.items():
            if isinstance(value, bool) or not isinstance(value, int | float):
                continue
            if key in _OF_A_SEARCH and "line" in info:
                continue
            if abs(value) <= MAX_AMOUNT and len(key) <= MAX_KEY_CHARS:  # NaN fails this too
                amounts.setdefault(key, []).append(value)
    return {key: _sum(amounts[key]) for key in sorted(amounts)[:MAX_KEYS]}


def _sum(amounts: list[float]) -> float:
    if all(isinstance(amount, int) for amount in amounts):
        return sum(amounts)
    return math.fsum(amounts)
