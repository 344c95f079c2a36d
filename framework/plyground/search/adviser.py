"""Choosing the search that suits a board, for the computer, hints and reviews."""

from dataclasses import replace
from functools import cached_property, lru_cache
from random import Random

from plyground.clocks.garbage import without_garbage_collection
from plyground.core.analysis import Analysis
from plyground.core.board import Board, defines_evaluate
from plyground.core.limit import Limit
from plyground.core.spec import Spec
from plyground.errors import blaming_board
from plyground.models.finding import approved_model
from plyground.positions.position import Position
from plyground.registry.registry import Registry, installed
from plyground.search.analyse import Analyser
from plyground.search.engines import bounded, is_claimed, until
from plyground.search.montecarlo.search import MonteCarlo
from plyground.search.trained import TrainedSearch

_MAX_SAMPLE_PLIES = 200
# What takes about as long as a node of the plain search, and as a simulation's work in the tree.
_PLAYOUT_PLIES_PER_NODE = 8
_PLAYOUT_PLIES_PER_DESCENT = 20
_NODES_PER_GUIDED_SIMULATION = 4
# Shares of a limit that go to the plain search, where it is only there to find proofs.
_GLANCE_SHARE = 0.1
_PROVING_SHARE = 0.5


class Adviser:
    """The best search for the boards of one game, which `spec` names if it is registered.

    That is the board's engine, if it has one; else a model that was trained for it and approved,
    unless `use_model` is false; else alpha-beta, if it can evaluate; and else Monte Carlo tree
    search. It starts no engine, so call `Registry.prepare_solvers` first.
    """

    def __init__(
        self, spec: str = "", *, registry: Registry | None = None, use_model: bool = True
    ) -> None:
        self._spec = spec
        self._registry = registry or installed()
        self.monte_carlo = MonteCarlo(spec, registry=self._registry)
        self._is_registered = Spec.name_of(spec) in self._registry.boards
        self.trained = self._approved_search() if use_model and self._is_registered else None

    def analyse(
        self, board: Board, limit: Limit, *, rng: Random | None = None, each_move: bool = False
    ) -> Analysis:
        """The best moves, as the function `analyse` gives them. With no limit, it takes a second.

        `nodes` are those of alpha-beta. Any other search does what takes about as long.
        """
        limit = bounded(limit)
        deadline = limit.deadline()
        with blaming_board(), without_garbage_collection(limit.seconds):
            analyser = Analyser(board, limit, self._registry)
            if not self.trained and self.can_evaluate(board):
                return analyser.each_move() if each_move else analyser.best_moves()
            if found := analyser.by_engines(each_move=each_move):
                return found
            return self._by_tree(board, until(deadline, limit), rng or Random(0), each_move)

    def can_evaluate(self, board: Board) -> bool:
        """Whether the game has an `evaluate` that says anything.

        It is tried from the game's start, so that the answer is the same at every move.
        """
        if not defines_evaluate(board):
            return False
        return _has_opinions(self._start if self._is_registered else board)

    @cached_property
    def _start(self) -> Board:
        return Position.replay(self._spec, registry=self._registry).board

    def _approved_search(self) -> TrainedSearch | None:
        """A board with an engine has no model at all, so that no game of it depends on one."""
        found = approved_model(self._spec, self._registry)
        if found is None or is_claimed(self._registry.engines, self._start):
            return None
        return TrainedSearch(*found)

    def _by_tree(self, board: Board, limit: Limit, rng: Random, each_move: bool) -> Analysis:
        """Prove what can be proven, and judge the other moves by the model or by random games."""
        deadline = limit.deadline()
        # A model can overlook a short forced line, and a review, which counts nodes, must not.
        is_wary = self.trained is not None and limit.nodes is not None
        glance = _share_of(limit, _PROVING_SHARE if is_wary else _GLANCE_SHARE)
        plies = sum(map(len, self.monte_carlo.sample_game(board, rng, glance.deadline())))

        known = Analyser(board, glance, self._registry).each_move()
        depth = min((each.depth for each in _unproven(known).values()), default=0)
        if not known.is_proven and depth > 1 and 3 * depth >= plies:  # the end is nearly in sight
            known = Analyser(board, _share_of(limit, _PROVING_SHARE), self._registry).each_move()
        if not _unproven(known) or (known.is_proven and not each_move):
            return known

        rest = until(deadline, limit)
        if limit.nodes is not None:
            rest = replace(rest, nodes=self._simulations_for(limit.nodes, plies))
        open_moves = [m for m, each in known.each_move.items() if each.value in ("unknown", "draw")]
        search = self.trained or self.monte_carlo
        guessed = search.analyse(board, rest, rng=rng, moves=open_moves, each_move=each_move)

        # A move that the board did not think promising counts as no better than the worst that was.
        lowest = min(each.score for each in guessed.each_move.values())
        by_move = dict(known.each_move)
        for move, unproven in _unproven(known).items():
            untried = replace(unproven, score=min(lowest, guessed.score - 0.01), margin=1.0)
            by_move[move] = guessed.each_move.get(move, untried)
        return replace(known if known.is_proven else guessed, each_move=by_move)

    def _simulations_for(self, nodes: int, playout_plies: int) -> int:
        """How many take about as long as these nodes of the plain search."""
        if self.trained:
            return 1 + nodes // _NODES_PER_GUIDED_SIMULATION
        return 1 + nodes * _PLAYOUT_PLIES_PER_NODE // (playout_plies + _PLAYOUT_PLIES_PER_DESCENT)


@lru_cache(maxsize=16)
def _has_opinions(board: Board) -> bool:
    """Whether `evaluate` gives anything but 0 in a random game from this board."""
    rng = Random(0)
    for _ in range(_MAX_SAMPLE_PLIES):
        if board.outcome():
            break
        if board.evaluate() != 0:
            return True
        board = board.play(rng.choice(board.legal_moves()))
    return False


def _unproven(found: Analysis) -> dict[str, Analysis]:
    return {move: each for move, each in found.each_move.items() if not each.is_proven}


def _share_of(limit: Limit, share: float) -> Limit:
    if limit.seconds is not None:
        limit = replace(limit, seconds=share * limit.seconds)
    if limit.nodes is not None:
        limit = replace(limit, nodes=1 + int(share * limit.nodes))
    return limit
