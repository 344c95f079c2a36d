"""The search tree, and one simulation: select a path, expand it, play out, and back up the result.

Three things are added to the plain method, which is called UCT:

- A node whose result is certain is marked as proven, and so are the nodes above it that this
  decides. This is known as MCTS-Solver.
- Until a move has many visits of its own, it is also judged by the simulations in which the same
  side made it later on. Those counts are "all moves as first", or AMAF, and the mix is RAVE.
- A quick win counts for more than a slow one, as it was less a matter of luck.
"""

import math
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from enum import IntEnum, auto
from random import Random

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.core.playout import Played, Playout
from plyground.search.montecarlo.playouts import points

_AMAF_EQUIVALENCE = 300  # the visits at which a move's own results count as much as those of AMAF
_UNVISITED = 9  # higher than the priority of any move that has been visited
_MAX_EDGES = 600_000  # about 150 MB; a full tree stops growing, and goes on learning


@dataclass(frozen=True)
class Style:
    """How to search one kind of game."""

    exploration: float
    """How much a move is favoured for having few visits."""
    max_length_bonus: float = 0.0
    """In points. Where a quick win is mostly a random player's oversight, it does harm."""
    uses_amaf: bool = False
    mirrors_amaf: bool = False
    """Whether the opponent's moves are counted too. If the mover did worse than usual without a
    cell, it would have done that much better with it."""


PLAIN = Style(exploration=0.7)
"""Where a move can mean many things in one game, as a column does."""
DISTINCT_MOVES = Style(exploration=0.15, max_length_bonus=0.4, uses_amaf=True)
PLACEMENT = Style(exploration=0.0, max_length_bonus=0.4, uses_amaf=True, mirrors_amaf=True)
"""Where each move fills a cell for good, AMAF says enough of them all, tried or not."""


class _Kind(IntEnum):
    """Kinds of move, from the worst to the best."""

    LOSS = auto()
    NO_BETTER_THAN_A_SURE_DRAW = auto()
    DRAW = auto()
    OPEN = auto()
    WIN = auto()


class Edge:
    """A move, and the points that its mover has had from it."""

    __slots__ = ("amaf_points", "amaf_visits", "key", "move", "node", "points", "visits")

    def __init__(self, move: Move, key: Hashable) -> None:
        self.move = move
        self.key = key
        """What stands for the move in a playout's lists."""
        self.node: Node | None = None
        """The position after the move. It is made on the first visit."""
        self.visits = 0
        self.points = 0.0
        # It starts as if it had been seen twice, and had done a little better than a draw.
        self.amaf_visits = 2
        self.amaf_points = 1.2

    @property
    def expected_points(self) -> float:
        """Its mean, drawn a little towards that of AMAF, which matters while it has few visits."""
        weight = 4 + self.amaf_visits / 100  # in visits
        return (self.points + weight * self.amaf_points / self.amaf_visits) / (self.visits + weight)


class Node:
    """A position in the tree."""

    __slots__ = (
        "board",
        "can_draw",
        "edges",
        "has_all_moves",
        "plies",
        "points",
        "result",
        "side",
        "visits",
    )

    def __init__(self, board: Board) -> None:
        outcome = board.outcome()
        self.board = board
        self.side = board.to_move()
        self.result = points(outcome) if outcome else None
        """Side 0's points, once they are proven."""
        self.plies = 0
        """How far off the proven result is."""
        self.edges: list[Edge] = []
        self.visits = 0
        self.points = 0.5
        """The mover's, from all its moves. The half stands for the visit that made the node."""
        self.has_all_moves = False
        self.can_draw = False
        """Whether one of the moves is a proven draw."""

    def proven_points(self, edge: Edge) -> float | None:
        """The mover's points from a move, or None if they are not proven."""
        if edge.node is None or edge.node.result is None:
            return None
        return edge.node.result if self.side == 0 else 1 - edge.node.result

    def best_edge(self) -> Edge:
        """The move to play here."""
        return max(self.edges, key=self._preference)

    def line_from(self, edge: Edge) -> tuple[Move, ...]:
        """The principal variation: the play that is expected, starting with one of the moves."""
        line = [edge.move]
        while edge.node and edge.node.edges:
            edge = edge.node.best_edge()
            if edge.node is None:
                break
            line.append(edge.move)
        return tuple(line)

    def _preference(self, edge: Edge) -> tuple[_Kind, float]:
        """A key that ranks the kinds of move, and then the moves of each kind."""
        proven = self.proven_points(edge)
        plies = edge.node.plies if edge.node else 0
        if proven == 1:
            return _Kind.WIN, -plies  # the quickest win
        if proven == 0:
            return _Kind.LOSS, plies  # the slowest loss
        if proven is not None:
            return _Kind.DRAW, 0
        mean = edge.points / (edge.visits or 1)
        if self.can_draw and mean <= 0.5:
            return _Kind.NO_BETTER_THAN_A_SURE_DRAW, edge.visits + mean
        return _Kind.OPEN, edge.visits + edge.expected_points  # the most visited


class LengthBonus:
    """Adds to a win that came sooner than playouts have lately ended, and takes from a late one."""

    def __init__(self, most: float, plies: int) -> None:
        self._most = most
        self._mean = float(plies)
        self._spread = 5.0

    def added_to(self, result: float, plies: int) -> float:
        """Side 0's points, with the bonus, from a game that was this long."""
        if result not in (0, 1):
            return result
        sooner = self._mean - plies
        self._mean -= 0.02 * sooner
        self._spread += 0.02 * (abs(sooner) - self._spread)
        bonus = self._most * math.tanh(sooner / (2 * self._spread + 0.1))
        return result + bonus if result == 1 else result - bonus


class Tree:
    """What is known about one position and those after it."""

    def __init__(self, root: Node, playout: Playout, style: Style, edge_count: int = 0) -> None:
        """The root may be a node of an earlier tree, with about `edge_count` edges below it."""
        self.root = root
        self.edge_count = edge_count
        self._playout = playout
        self.style = style
        self._length_bonus: LengthBonus | None = None

    def expand_root(self, moves: Collection[Move], rng: Random) -> None:
        """Look once at each of these moves, so that no win in one is missed. The others lose."""
        root = self.root
        while not any(edge.move in moves for edge in root.edges):
            self._add_moves(root)
        root.edges = [edge for edge in root.edges if edge.move in moves]
        rng.shuffle(root.edges)  # or a short search would favour the board's first moves
        self._try_to_prove(root)
        while root.result is None and not all(edge.node for edge in root.edges):
            for edge in root.edges:
                if edge.node is None:
                    edge.node = Node(root.board.play(edge.move))
            self._try_to_prove(root)

    def least_visited(self) -> Edge:
        """The root's unproven move that has had the fewest simulations."""
        unproven = [edge for edge in self.root.edges if self.root.proven_points(edge) is None]
        return min(unproven, key=lambda edge: edge.visits)

    def simulate(self, rng: Random, first: Edge | None = None) -> None:
        """Run one simulation, from a root that is not proven. It may be given its first move."""
        node = self.root
        path: list[tuple[Node, Edge]] = []
        while node.result is None:
            if not node.edges:
                if node.visits == 0 or self.edge_count >= _MAX_EDGES:
                    break
                self._add_moves(node)
            edge = first if first and not path else self._select(node, rng)
            path.append((node, edge))
            if edge.node is None:
                edge.node = Node(node.board.play(edge.move))
            node = edge.node
        node.visits += 1

        played: Played = ([], [])
        result = node.result
        if result is None:
            parent, edge = path[-1]
            played[parent.side].append(edge.key)  # so that the playout can reply to it
            result = self._playout.run(node.board, rng, played)
            plies = len(path) + len(played[0]) + len(played[1])
            if self._length_bonus is None:
                self._length_bonus = LengthBonus(self.style.max_length_bonus, plies)
            result = self._length_bonus.added_to(result, plies)
        self._back_up(path, result, node.result is not None, [set(keys) for keys in played])

    def _back_up(
        self,
        path: list[tuple[Node, Edge]],
        result: float,
        is_proven: bool,
        played_later: list[set[Hashable]],
    ) -> None:
        """Count side 0's `result` for each move of the path, from the last up to the root's."""
        for node, edge in reversed(path):
            gained = result if node.side == 0 else 1 - result
            node.visits += 1
            node.points += gained
            edge.visits += 1
            edge.points += gained
            if is_proven:
                is_proven = self._try_to_prove(node)
            if self.style.uses_amaf:
                played_later[node.side].add(edge.key)
                self._count_amaf(node, gained, played_later)
            if node.can_draw and edge.points < edge.visits / 2:
                result = 0.5  # the mover would take the draw, and not this move

    def _count_amaf(self, node: Node, gained: float, played_later: list[set[Hashable]]) -> None:
        own = played_later[node.side]
        opponents = played_later[1 - node.side] if self.style.mirrors_amaf else ()
        mirrored = 2 * node.points / node.visits - gained
        for edge in node.edges:
            if edge.key in own:
                edge.amaf_visits += 1
                edge.amaf_points += gained
            elif edge.key in opponents:
                edge.amaf_visits += 1
                edge.amaf_points += mirrored

    def _add_moves(self, node: Node) -> None:
        """Add the moves that the board thinks promising; or, when called again, the others."""
        board = node.board
        legal = board.legal_moves()
        if node.edges:
            known = {edge.move for edge in node.edges}
            moves = [move for move in legal if move not in known]
        else:
            moves = list(board.promising_moves() or legal)
        node.edges += map(Edge, moves, self._playout.move_keys(board, moves))
        node.has_all_moves = len(node.edges) == len(legal)
        self.edge_count += len(moves)

    def _select(self, node: Node, rng: Random) -> Edge:
        """The unproven move with the best mix of good results and few visits."""
        uses_amaf = self.style.uses_amaf
        bonus = self.style.exploration * math.log(node.visits + 1) ** 0.5
        best_priority = -math.inf
        best_edge = node.edges[0]
        for edge in node.edges:
            visits = edge.visits
            if not uses_amaf:
                if visits:
                    priority = edge.points / visits + bonus / visits**0.5
                else:
                    priority = _UNVISITED + rng.random()
            elif visits:
                own_weight = visits * (1 + _AMAF_EQUIVALENCE / edge.amaf_visits)
                amaf_share = _AMAF_EQUIVALENCE / (_AMAF_EQUIVALENCE + own_weight)
                priority = amaf_share * edge.amaf_points / edge.amaf_visits
                priority += (1 - amaf_share) * edge.points / visits + bonus / (visits + 1) ** 0.5
            else:
                priority = edge.amaf_points / edge.amaf_visits + bonus
            if priority > best_priority and (edge.node is None or edge.node.result is None):
                best_priority = priority
                best_edge = edge
        return best_edge

    def _try_to_prove(self, node: Node) -> bool:
        """Mark the node as proven if one move wins or all are proven, and say whether it is."""
        proven = [node.proven_points(edge) for edge in node.edges]
        node.can_draw = 0.5 in proven
        if 1 not in proven:
            if None in proven:
                return False
            if not node.has_all_moves:
                self._add_moves(node)
                return False
        best = node.best_edge().node
        assert best is not None
        node.result = best.result
        node.plies = best.plies + 1
        return True
