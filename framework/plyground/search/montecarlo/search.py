"""One Monte Carlo search within a limit, and what it found."""

import math
import time
from collections.abc import Collection
from dataclasses import replace
from random import Random

from plyground.clocks.garbage import without_garbage_collection
from plyground.core.analysis import Analysis
from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.core.playout import Played, Playout
from plyground.core.spec import Spec
from plyground.errors import IllegalMoveError, blaming_board
from plyground.registry.registry import Registry, installed
from plyground.search.engines import bounded
from plyground.search.findings import findings, guessed_move, proven_move
from plyground.search.montecarlo.playouts import PlacementPlayout, PlainPlayout, is_placement
from plyground.search.montecarlo.tree import DISTINCT_MOVES, PLACEMENT, PLAIN, Edge, Node, Tree
from plyground.search.tactics import moves_worth_searching, winning_moves

_USABLE_SHARE = 0.96  # of the time; the rest is for answering
_SAMPLING_SHARE = 0.2  # of the time, at most, for finding out what kind of game it is
_LEAST_DISTINCT_SHARE = 0.7  # of a game's moves, for AMAF to be of use
_MAX_PLIES_BETWEEN_TURNS = 4


class MonteCarlo:
    """Monte Carlo tree search of the boards of one game, which `spec` names if it is registered.

    By the clock it goes on with its last tree, if that reached the board. Under `nodes`, which
    counts simulations, it starts afresh, so that it repeats.
    """

    def __init__(self, spec: str = "", *, registry: Registry | None = None) -> None:
        boards = (registry or installed()).boards
        name = Spec.name_of(spec)
        self._playout: Playout | None = boards[name].playout if name in boards else None
        self._last_tree: Tree | None = None

    def analyse(
        self,
        board: Board,
        limit: Limit,
        *,
        rng: Random | None = None,
        moves: Collection[Move] = (),
        each_move: bool = False,
    ) -> Analysis:
        """Search until the limit is met or the result is certain. With no limit, for one second.

        Whatever the limit, it takes a win in one and finds the only block. Give `moves` if all the
        others are known to lose. Its `each_move` has the moves that it weighed, and their `nodes`
        are their visits. Ask for it to have the poorer moves weighed with more care.
        """
        limit = bounded(limit)
        with blaming_board(), without_garbage_collection(limit.seconds):
            if not board.legal_moves():
                raise IllegalMoveError("the game is already over")
            return self._search(board, limit, rng or Random(0), moves, each_move)

    def sample_game(self, board: Board, rng: Random, deadline: float) -> Played:
        """Each side's moves in one playout, or in as much of one as there is time for."""
        played: Played = ([], [])
        (self._playout or PlainPlayout(board, deadline)).run(board, rng, played)
        return played

    def _search(
        self, board: Board, limit: Limit, rng: Random, moves: Collection[Move], each_move: bool
    ) -> Analysis:
        began = time.perf_counter()
        deadline = began + _USABLE_SHARE * (limit.deadline() - began)
        if not moves:
            moves = winning_moves(board) or moves_worth_searching(board) or board.legal_moves()
        if limit.nodes is not None:
            self._last_tree = None
        tree = self._last_tree = self._tree_for(board, rng, deadline)
        tree.expand_root(set(moves), rng)

        wanted = limit.nodes or math.inf
        if len(moves) == 1:
            wanted = min(wanted, 100)  # only to have something to report
        # In a placement game, AMAF says more of a move than a few visits would.
        spreads = each_move and tree.style is not PLACEMENT
        done = 0
        out_of_time = False
        slowest_lately = 0.0  # no simulation starts that might end after the deadline
        while tree.root.result is None and done < wanted:
            now = time.perf_counter()
            if now + slowest_lately > deadline or limit.is_stopped:
                out_of_time = True
                break
            is_spread = spreads and done % 2 == 1
            tree.simulate(rng, tree.least_visited() if is_spread else None)
            done += 1
            slowest_lately = max(0.9 * slowest_lately, time.perf_counter() - now)

        root = tree.root
        by_move = {edge.move: _analysis_of(root, edge) for edge in root.edges}
        found = findings(by_move, root.best_edge().move, is_proven=root.result is not None)
        return replace(found, nodes=done, out_of_time=out_of_time)

    def _tree_for(self, board: Board, rng: Random, deadline: float) -> Tree:
        """A tree that suits the kind of game, with whatever the last one knew of this board."""
        now = time.perf_counter()
        end_of_sampling = now + _SAMPLING_SHARE * (deadline - now)
        first, second = self.sample_game(board, rng, end_of_sampling)
        playout = self._playout or PlainPlayout(board, deadline)
        style = PLAIN
        if len(set(first)) + len(set(second)) >= _LEAST_DISTINCT_SHARE * len(first + second):
            style = DISTINCT_MOVES
            if time.perf_counter() < end_of_sampling and is_placement(board, rng):
                style = PLACEMENT
                playout = self._playout or PlacementPlayout(board, deadline)

        last = self._last_tree
        root = _node_of(board, last.root) if last else None
        if last is None or root is None:
            return Tree(Node(board), playout, style)
        # Counting the edges that are kept would be slow, so their share of the visits stands in.
        return Tree(root, playout, style, last.edge_count * root.visits // (last.root.visits + 1))


def _node_of(board: Board, root: Node) -> Node | None:
    """The most visited node near the root that has this board."""
    nodes = [root]
    for _ in range(_MAX_PLIES_BETWEEN_TURNS + 1):
        if found := [node for node in nodes if node.board == board]:
            return max(found, key=lambda node: node.visits)
        # Only a side that moves several times running is followed past the opponent's reply.
        if nodes != [root]:
            nodes = [node for node in nodes if node.side != root.side]
        nodes = [e.node for node in nodes for e in node.edges if e.node and e.node.edges]
    return None


def _analysis_of(root: Node, edge: Edge) -> Analysis:
    """What one of the root's moves is worth."""
    line = root.line_from(edge)
    points = root.proven_points(edge)
    if edge.node and points is not None:
        return proven_move(line, 2 * points - 1, edge.node.plies, edge.visits)
    margin = 2 / math.sqrt(edge.visits + 1)  # twice the standard error of a fair coin's score
    return guessed_move(line, 2 * edge.expected_points - 1, margin, edge.visits)
