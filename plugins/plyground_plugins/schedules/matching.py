"""Pairing everyone off at the least cost, which graph theory calls a weighted perfect matching."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeAlias

_Pair: TypeAlias = tuple[int, int]
_Costs: TypeAlias = dict[_Pair, tuple[int, ...]]

_NEIGHBOURS = 40
"""How far down the order a partner is looked for at first. To try all would take 1,000 entrants
ten times as long."""


def best_matching(
    order: Sequence[int],
    may_meet: Callable[[int, int], bool],
    cost: Callable[[int, int], tuple[int, ...]],
) -> list[_Pair]:
    """The cheapest way to pair off all of `order`, or nothing if there is no way.

    Each pair is in that order, and so are the arguments of the two functions. A cost is several
    whole numbers: the total of the first is made least, then that of the second, and so on.
    Where it can, this avoids a dead end: a matching after which there could be no other.
    """

    def costs_within(reach: int) -> _Costs:
        return {
            (upper, lower): cost(upper, lower)
            for place, upper in enumerate(order, 1)
            for lower in order[place : place + reach]
            if may_meet(upper, lower)
        }

    # By Dirac's theorem, there is a matching as long as each may still meet half of all.
    partners_left = sum(may_meet(order[0], other) for other in order[1:]) - 1
    if 2 * partners_left >= len(order):
        near = _cheapest(order, costs_within(_NEIGHBOURS))
        return near or _cheapest(order, costs_within(len(order)))

    costs = costs_within(len(order))
    best = _cheapest(order, costs)
    if partners_left == 0 or _leaves_another(best, order, costs):
        return best
    for banned in best:
        other = _cheapest(order, _without([banned], costs))
        if other and _leaves_another(other, order, costs):
            return other
    return best


def _leaves_another(pairs: Collection[_Pair], order: Sequence[int], costs: _Costs) -> bool:
    return bool(_cheapest(order, _without(pairs, costs)))


def _without(pairs: Collection[_Pair], costs: _Costs) -> _Costs:
    banned = set(pairs)
    return {pair: cost for pair, cost in costs.items() if pair not in banned}


def _cheapest(order: Sequence[int], costs: _Costs) -> list[_Pair]:
    """The perfect matching of least cost among these pairs, or nothing if they hold none."""
    import rustworkx  # slow to import, and no other format needs it

    # The library finds the heaviest matching, so each cost is taken from the greatest.
    totals = _as_single_numbers(costs, pairs=len(order) // 2)
    greatest = max(totals.values(), default=0)
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    node = dict(zip(order, graph.add_nodes_from(order), strict=True))
    for (upper, lower), total in totals.items():
        graph.add_edge(node[upper], node[lower], 1 + greatest - total)
    matched = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    if 2 * len(matched) < len(order):
        return []
    return [(order[upper], order[lower]) for upper, lower in sorted(map(sorted, matched))]


def _as_single_numbers(costs: _Costs, pairs: int) -> dict[_Pair, int]:
    """Make each part of a cost outweigh all that the later parts of a matching can add up to."""
    scales = [pairs * max(parts) + 1 for parts in zip(*costs.values(), strict=True)]
    totals = {}
    for pair, parts in costs.items():
        total = 0
        for part, scale in zip(parts, scales, strict=True):
            total = total * scale + part
        totals[pair] = total
    return totals
