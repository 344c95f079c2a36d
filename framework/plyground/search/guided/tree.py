"""The search tree: going down to a new leaf, and backing up what the model makes of it.

The way down is chosen by the rule called PUCT. It favours a move that has done well, and one that
the model's policy likes and that has had few visits. A node whose result is certain is marked as
proven, and so are the nodes above it that this decides.

All values here are side 0's, from -1 to 1, as a side may move twice running.
"""

import math
from array import array
from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.models.features import Floats
from plyground.models.model import Model
from plyground.search.montecarlo.playouts import points

_FIRST_PLAY_REDUCTION = 0.2  # an untried move is taken to be up to this much worse than its node


class Node:
    """A position in the tree, and the move that led to it."""

    __slots__ = (
        "_priors",
        "_total",
        "_untried",
        "board",
        "children",
        "guess",
        "is_proven",
        "move",
        "moves",
        "plies",
        "prior",
        "results",
        "sign",
        "value",
        "visits",
    )

    def __init__(self, board: Board, move: Move = "", prior: float = 1.0) -> None:
        self.board = board
        self.move = move
        self.prior = prior
        """The probability that the policy gave to its move."""
        self.sign = 1 if board.to_move() == 0 else -1
        """Multiply a value by this to get the mover's."""
        self.moves = board.legal_moves()
        self.children: list[Node] = []
        self.visits = 0
        self.results = 0
        """How many of its visits have been backed up. The rest are waiting for the model."""
        self.guess: float | None = None
        """The model's own value, once it has been asked."""
        self.is_proven = not self.moves
        outcome = board.outcome() if self.is_proven else None
        self.value = 2 * points(outcome) - 1 if outcome else 0.0
        """The proven result, or else the mean of its results."""
        self.plies = 0
        """How far off the proven result is."""
        self._total = 0.0
        self._priors: Sequence[float] = ()
        self._untried: list[int] | None = None

    def judge(self, policy: Floats, value: float) -> None:
        """Take the model's probability for each legal move, and its value for the mover."""
        self._priors = array("f", policy.tobytes())  # a list would take eight times the memory
        self.guess = self.sign * value

    @property
    def untried(self) -> list[int]:
        """The index of each move that has no child, with the likeliest last."""
        if self._untried is None:  # most leaves are never visited again, so this is put off
            self._untried = sorted(range(len(self.moves)), key=self._priors.__getitem__)
        return self._untried

    def priors(self) -> dict[Move, float]:
        """Every move's."""
        return dict(zip(self.moves, self._priors, strict=False))

    def set_priors(self, priors: Mapping[Move, float]) -> None:
        """Give the moves new priors. A move that is not given one is dropped."""
        self._priors = [priors.get(move, 0.0) for move in self.moves]
        self.children = [child for child in self.children if child.move in priors]
        for child in self.children:
            child.prior = priors[child.move]
        kept = [index for index in self.untried if self.moves[index] in priors]
        self._untried = sorted(kept, key=self._priors.__getitem__)

    def add_child(self) -> "Node":
        """Play the likeliest of the untried moves."""
        index = self.untried.pop()
        move = self.moves[index]
        child = Node(self.board.play(move), move, self._priors[index])
        self.children.append(child)
        return child

    def best_child(self) -> "Node":
        """The move to play: the quickest win, else the most visited, else the slowest loss."""
        return max(self.children, key=self._preference)

    def select(self, exploration: float) -> "Node":
        """The child to go down to, which may be a new one. `exploration` weighs the priors."""
        sign = self.sign
        bonus = exploration * math.sqrt(self.visits)
        best, best_priority = None, -math.inf
        tried_prior = 0.0
        for child in self.children:
            tried_prior += child.prior
            value = sign * child.value
            if child.is_proven:
                if value == -1:
                    continue
            elif child.results < child.visits:
                # A waiting visit counts as a loss, so that one batch goes down different ways.
                value = (value * child.results + child.results - child.visits) / child.visits
            priority = value + bonus * child.prior / (1 + child.visits)
            if priority > best_priority:
                best, best_priority = child, priority
        if untried := self.untried:
            value = sign * self.value - _FIRST_PLAY_REDUCTION * math.sqrt(tried_prior)
            if value + bonus * self._priors[untried[-1]] > best_priority:
                return self.add_child()
        return best or self.children[0]

    def add_result(self, value: float) -> None:
        """Count what one of its visits found."""
        self.results += 1
        if not self.is_proven:
            self._total += value
            self.value = self._total / self.results

    def try_to_prove(self) -> None:
        """Mark it as proven if one of its moves wins, or if all are proven."""
        results = [self.sign * child.value for child in self.children if child.is_proven]
        if 1 in results or (len(results) == len(self.children) and not self.untried):
            best = self.best_child()
            self.is_proven = True
            self.value = best.value
            self.plies = best.plies + 1

    def _preference(self, child: "Node") -> tuple[float, float]:
        value = self.sign * child.value
        if child.is_proven and value != 0:
            return value, -value * child.plies
        return 0, child.visits + value


Path: TypeAlias = list[Node]
"""The nodes from a root down to a leaf."""


def descend(root: Node, exploration: float, first: Node | None = None) -> Path | None:
    """Visit the nodes down to one that is new or proven, by way of a `first` child if one is given.

    If that leaf is already waiting for the model, nothing is visited, and this gives None.
    """
    path = [root] if first is None else [root, first]
    node = path[-1]
    while node.guess is not None and not node.is_proven:
        node = node.select(exploration)
        path.append(node)
    if node.visits and not node.is_proven:
        return None
    for node in path:
        node.visits += 1
    return path


def judge_leaves(paths: Collection[Path], model: Model, temperature: float = 1.0) -> None:
    """Ask the model about all the new leaves at once, which is far quicker than one by one."""
    leaves = [path[-1] for path in paths if not path[-1].is_proven]
    if leaves:
        boards, moves = [leaf.board for leaf in leaves], [leaf.moves for leaf in leaves]
        policies, values = model.judge(boards, moves, temperature)
        for leaf, policy, value in zip(leaves, policies, values, strict=True):
            leaf.judge(policy, value)


def back_up(path: Sequence[Node]) -> None:
    """Count the value of a path's leaf, which is proven or judged, for each node up to the root."""
    value = path[-1].guess or 0.0
    is_proven = False
    for node in reversed(path):
        if is_proven and not node.is_proven:
            node.try_to_prove()
        is_proven = node.is_proven
        if is_proven:
            value = node.value
        node.add_result(value)
