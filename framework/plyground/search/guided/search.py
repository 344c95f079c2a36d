"""One search that a model guides, within a limit, and what it found."""

import math
import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from random import Random

from plyground.clocks.garbage import without_garbage_collection
from plyground.core.analysis import Analysis
from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.errors import IllegalMoveError, blaming_board
from plyground.models.model import Model, on_one_thread
from plyground.search.engines import bounded
from plyground.search.findings import findings, guessed_move, proven_move
from plyground.search.guided.tree import Node, back_up, descend, judge_leaves
from plyground.search.tactics import moves_worth_searching, winning_moves

_USABLE_SHARE = 0.97  # of the time; the rest is for answering
_EXPLORATION = 0.7
_TEMPERATURE = 1.7  # a policy from such short searches as self-play's is too sure of itself
_LARGEST_BATCH = 16
_VISITS_FOR_EACH_LEAF = 8  # a batch is chosen blind, so it must be small beside the tree
_VARIETY = 0.1  # how much the root's priors are shaken, so that games differ
_MOST_NODES = 20_000
_MOST_MOVES = 800_000  # of all the nodes together; with that, a tree keeps to about 70 MB
_MAX_PLIES_BETWEEN_TURNS = 4
_VALUE_ERROR = 0.5  # how far off one of the model's values may well be


class GuidedSearch:
    """Tree search in which a model, and no playout, judges each new position.

    By the clock it goes on with its last tree, if that reached the board. Under `nodes`, which
    counts simulations, it starts afresh, so that it repeats. It stops when its tree is full.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._last_choice: Node | None = None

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
        others are known to lose. Its `each_move` has the moves that it weighed: ask for it to have
        all of them there.
        """
        limit = bounded(limit)
        began = time.perf_counter()
        deadline = began + _USABLE_SHARE * (limit.deadline() - began)
        with blaming_board(), without_garbage_collection(limit.seconds), on_one_thread():
            if not board.legal_moves():
                raise IllegalMoveError("the game is already over")
            if limit.nodes is not None or each_move:
                self._last_choice = None
            if not (moves or each_move):
                moves = winning_moves(board) or moves_worth_searching(board, deadline)
            root = self._root_for(board, set(moves or board.legal_moves()), rng or Random(0))
            if each_move:
                self._visit_each_move(root)
            kept_visits = root.visits
            out_of_time = self._grow(root, limit, deadline, each_move)
            while not root.is_proven and all(_is_lost(root, child) for child in root.children):
                self._simulate(root, [None])  # whatever the limit, as some move may hold
            self._last_choice = root.best_child()
            by_move = {child.move: _analysis_of(root, child) for child in root.children}
            found = findings(by_move, self._last_choice.move, is_proven=root.is_proven)
            return replace(found, nodes=root.visits - kept_visits, out_of_time=out_of_time)

    def _root_for(self, board: Board, moves: Collection[Move], rng: Random) -> Node:
        """A judged node of this board that has only these moves."""
        root = _node_of(board, self._last_choice)
        if root is None or (root.is_proven and root.best_child().move not in moves):
            root = Node(board)
        if root.guess is None:
            self._simulate(root, [None])
        priors = {move: prior for move, prior in root.priors().items() if move in moves}
        root.set_priors({move: priors[move] * rng.lognormvariate(0, _VARIETY) for move in priors})
        if root.children:
            root.try_to_prove()
        return root

    def _visit_each_move(self, root: Node) -> None:
        while root.untried:
            root.add_child()
        self._simulate(root, root.children)
        root.try_to_prove()

    def _grow(self, root: Node, limit: Limit, deadline: float, each_move: bool) -> bool:
        """Run batches of simulations, and say whether the clock ended them."""
        most = min(_MOST_NODES, _MOST_MOVES // len(root.moves))
        most = min(most, root.visits + (limit.nodes or most))
        if len(root.children) + len(root.untried) == 1:
            most = min(most, 100)  # only to have something to report
        last_took = 0.0  # no batch starts that might end after the deadline
        batches = 0
        while root.visits < most and (firsts := _first_moves(root, each_move, batches)):
            now = time.perf_counter()
            if now + last_took > deadline or limit.is_stopped:
                return True
            self._simulate(root, firsts[: most - root.visits])
            batches += 1
            last_took = time.perf_counter() - now
        return False

    def _simulate(self, root: Node, firsts: Sequence[Node | None]) -> None:
        """Run one batch. Each simulation starts with its child; with None, the tree chooses."""
        paths = [path for first in firsts if (path := descend(root, _EXPLORATION, first))]
        judge_leaves(paths, self._model, _TEMPERATURE)
        for path in paths:
            back_up(path)


def _is_lost(root: Node, child: Node) -> bool:
    return child.is_proven and child.value == -root.sign


def _first_moves(root: Node, each_move: bool, batches: int) -> list[Node | None]:
    """How each simulation of the next batch starts.

    To weigh every move, each second batch goes to those that have had the fewest visits.
    """
    size = min(_LARGEST_BATCH, 1 + root.visits // _VISITS_FOR_EACH_LEAF)
    if each_move and (root.is_proven or batches % 2 == 1):
        unproven = [child for child in root.children if not child.is_proven]
        return [*sorted(unproven, key=lambda child: child.visits)[:size]]
    return [] if root.is_proven else [None] * size


def _node_of(board: Board, last_choice: Node | None) -> Node | None:
    """The most visited node at or a little below the last move chosen that has this board."""
    nodes = [last_choice] if last_choice else []
    for _ in range(_MAX_PLIES_BETWEEN_TURNS):
        if found := [node for node in nodes if node.board == board]:
            return max(found, key=lambda node: node.visits)
        opponents = [node for node in nodes if node.board.to_move() != board.to_move()]
        nodes = [child for node in opponents for child in node.children]
    return None


def _analysis_of(root: Node, child: Node) -> Analysis:
    """What one of the root's moves is worth."""
    line, node = [child.move], child
    while node.children:
        node = node.best_child()
        line.append(node.move)
    score = root.sign * child.value
    if child.is_proven:
        return proven_move(line, score, child.plies, child.visits)
    return guessed_move(line, score, _VALUE_ERROR / math.sqrt(child.visits + 1), child.visits)
