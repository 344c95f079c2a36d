"""The search tree, and one simulation: select a path, expand it, play out, and back up the result.

Two things are added to the plain method, which is called UCT:

- A node whose result is certain is marked as proven, and so are the nodes above it that this
  decides. This is known as MCTS-Solver.
- Until a move has many visits of its own, it is also judged by the simulations in which the same
  side made it later on. This is known as "all moves as first", or AMAF.
"""

import math
from collections.abc import Hashable, Sequence
from random import Random

from plyground import Board, Move, Outcome, Playout

_EXPLORATION = 0.7
_EXPLORATION_WITH_AMAF = 0.15
_AMAF_EQUIVALENCE = 300  # the visits at which a move's own results count as much as those of AMAF
_UNVISITED = 9  # higher than the priority of any move that has been visited
_MAX_EDGES = 600_000  # about 150 MB; a full tree stops growing, and goes on learning
_MAX_PLAYOUT_PLIES = 600  # some games never end
_MAX_PLAYOUT_PLIES_IF_EVALUATED = 60


def _points(outcome: Outcome) -> float:
    """What side 0 gets: 1 for a win, a half for a draw and 0 for a loss."""
    if outcome.winner is None:
        return 0.5
    return 1.0 if outcome.winner == 0 else 0.0


class PlainPlayout:
    """Judges a position by a random game, on a board that registered no `Playout` of its own."""

    def __init__(self, board: Board) -> None:
        can_evaluate = type(board).evaluate is not Board.evaluate
        self._max_plies = _MAX_PLAYOUT_PLIES_IF_EVALUATED if can_evaluate else _MAX_PLAYOUT_PLIES

    def move_keys(self, board: Board, moves: Sequence[Move]) -> Sequence[Hashable]:
        """Each move stands for itself."""
        return moves

    def run(
        self, board: Board, rng: Random, played: tuple[list[Hashable], list[Hashable]]
    ) -> float:
        """Side 0's points in one random game, whose moves are added to `played`."""
        random = rng.random
        for _ in range(self._max_plies):
            legal = board.legal_moves()
            if not legal:
                break
            move = legal[int(random() * len(legal))]  # quicker than `rng.choice`
            played[board.to_move()].append(move)
            board = board.play(move)
        if outcome := board.outcome():
            return _points(outcome)
        lead = board.evaluate() if board.to_move() == 0 else -board.evaluate()
        # After so many random moves, even a small lead is worth counting: the root enlarges it.
        return 0.5 + math.copysign(math.sqrt(abs(lead)), lead) / 2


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


class Node:
    """A position in the tree."""

    __slots__ = ("board", "can_draw", "edges", "has_all_moves", "plies", "result", "side", "visits")

    def __init__(self, board: Board) -> None:
        outcome = board.outcome()
        self.board = board
        self.side = board.to_move()
        self.result = _points(outcome) if outcome else None
        """Side 0's points, once they are proven."""
        self.plies = 0
        """How far off the proven result is."""
        self.edges: list[Edge] = []
        self.visits = 0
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

    def principal_variation(self) -> list[Move]:
        """The play that is expected from here."""
        line = []
        node: Node | None = self
        while node and node.edges:
            edge = node.best_edge()
            line.append(edge.move)
            node = edge.node
        return line

    def _preference(self, edge: Edge) -> tuple[int, float]:
        """A key that ranks the kinds of move, and then the moves of each kind."""
        proven = self.proven_points(edge)
        plies = edge.node.plies if edge.node else 0
        if proven == 1:
            return 4, -plies  # the quickest win
        if proven == 0:
            return 0, plies  # the slowest loss
        if proven is not None:
            return 2, 0  # a sure draw
        mean = edge.points / (edge.visits or 1)
        if self.can_draw and mean <= 0.5:
            return 1, edge.visits + mean  # it looks no better than the sure draw
        return 3, edge.visits + mean  # the most visited


class Tree:
    """What is known about one position and those after it."""

    def __init__(self, board: Board, playout: Playout, rng: Random) -> None:
        self.root = Node(board)
        self._playout = playout
        self._edge_count = 0
        self._uses_amaf = _suits_amaf(board, playout, rng)

    def advance(self, board: Board, moves: tuple[Move, ...]) -> bool:
        """Move the root down by `moves` to `board`, and say whether the tree reached that far."""
        node = self.root
        for move in moves:
            child = next((edge.node for edge in node.edges if edge.move == move), None)
            if child is None:
                return False
            node = child
        if node.board != board:
            return False
        # Counting the edges that are kept would be slow, so their share of the visits stands in.
        self._edge_count = self._edge_count * node.visits // max(1, self.root.visits)
        self.root = node
        return True

    def expand_root(self) -> None:
        """Look at the root's moves once each, so that no win in one is missed."""
        root = self.root
        if not root.edges:
            self._add_moves(root)
        while root.result is None and not all(edge.node for edge in root.edges):
            for edge in root.edges:
                if edge.node is None:
                    edge.node = Node(root.board.play(edge.move))
            self._try_to_prove(root)

    def simulate(self, rng: Random) -> None:
        """Run one simulation, from a root that is not proven."""
        node = self.root
        path: list[tuple[Node, Edge]] = []
        while node.result is None:
            if not node.edges:
                if node.visits == 0 or self._edge_count >= _MAX_EDGES:
                    break
                self._add_moves(node)
            edge = self._select(node, rng)
            path.append((node, edge))
            if edge.node is None:
                edge.node = Node(node.board.play(edge.move))
            node = edge.node
        node.visits += 1

        played: tuple[list[Hashable], list[Hashable]] = ([], [])
        result = node.result
        if result is None:
            result = self._playout.run(node.board, rng, played)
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
            edge.visits += 1
            edge.points += gained
            if is_proven:
                is_proven = self._try_to_prove(node)
            if self._uses_amaf:
                made = played_later[node.side]
                made.add(edge.key)
                for sibling in node.edges:
                    if sibling.key in made:
                        sibling.amaf_visits += 1
                        sibling.amaf_points += gained
            if node.can_draw and edge.points < edge.visits / 2:
                result = 0.5  # the mover would take the draw, and not this move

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
        self._edge_count += len(moves)

    def _select(self, node: Node, rng: Random) -> Edge:
        """The unproven move with the best mix of good results and few visits."""
        uses_amaf = self._uses_amaf
        exploration = _EXPLORATION_WITH_AMAF if uses_amaf else _EXPLORATION
        bonus = exploration * math.log(node.visits + 1) ** 0.5
        best_priority = -1.0
        best_edge = node.edges[0]
        for edge in node.edges:
            if edge.node and edge.node.result is not None:
                continue
            visits = edge.visits
            if uses_amaf:
                own_weight = visits * (1 + _AMAF_EQUIVALENCE / edge.amaf_visits)
                amaf_share = _AMAF_EQUIVALENCE / (_AMAF_EQUIVALENCE + own_weight)
                priority = amaf_share * edge.amaf_points / edge.amaf_visits
                priority += bonus / (visits + 1) ** 0.5
                if visits:
                    priority += (1 - amaf_share) * edge.points / visits
            elif visits:
                priority = edge.points / visits + bonus / visits**0.5
            else:
                priority = _UNVISITED + rng.random()
            if priority > best_priority:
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


def _suits_amaf(board: Board, playout: Playout, rng: Random) -> bool:
    """Whether a side seldom repeats a move in a sample game.

    AMAF helps where a move means one thing all game long, and not where it names a column.
    """
    first: list[Hashable] = []
    second: list[Hashable] = []
    playout.run(board, rng, (first, second))
    return len(set(first)) + len(set(second)) >= 0.7 * (len(first) + len(second))
