"""What runs in a service's worker processes. Arguments and results are JSON."""

import contextlib
import json
import os
from functools import lru_cache
from random import seed as seed_global_random
from typing import Any

from plyground import (
    Analysis,
    Board,
    Forfeit,
    Limit,
    PlygroundError,
    Position,
    Registry,
    Solution,
    Spec,
    SpecError,
    analyse,
    choose_move,
    review_game,
    solve,
)
from plyground_services.backend.describing import described, too_large
from plyground_services.backend.published import PublishedBot, blaming_board, check_position


class AnalysisBackend:
    """A `Worker` handler. The engines of the `warm` boards start here, before any call's clock.

    In a `replacement`, a bot that no longer loads fails only the calls that ask for it.
    """

    def __init__(
        self,
        plugin_files: list[str],
        bots: list[str],
        warm: list[str],
        caps: dict[str, int],
        bot_settings: dict[str, Any],
        replacement: bool,
    ) -> None:
        if hasattr(os, "nice"):  # so that searches never keep the server from answering
            os.nice(caps["nice"])
        self._max_moves, self._max_squares = caps["moves"], caps["squares"]
        self._registry = Registry.load(plugin_files)
        self._bots = {spec: PublishedBot(spec, self._registry, bot_settings) for spec in bots}
        for bot in self._bots.values():
            try:
                bot.load()
            except (PlygroundError, Forfeit):
                if not replacement:
                    raise
        for board in warm:
            with contextlib.suppress(PlygroundError):  # it needs options or an extra, or is broken
                self.prepare(board, None)
        self._check_size = lru_cache(maxsize=256)(self._size)

    def prepare(self, board: str, player: str | None) -> None:
        """Start what a player needs for a board; or, with none, what analysis needs."""
        if player in self._bots:
            self._bots[player].begin(self._position(board, []))
            return
        start = self._initial_board(board)
        if player is None:
            self._registry.prepare_solvers(start)
            return
        spec = Spec.parse(player)
        entry = self._registry.players[spec.name]
        made = entry.build(entry.values(spec.options), self._registry)
        getattr(made, "prepare", lambda _: None)(start)
        getattr(made, "close", lambda: None)()

    def choose(
        self,
        seconds: float,
        board: str,
        moves: list[str],
        player: str,
        seed: int,
        clock: list[float] | None,
    ) -> tuple[str | None, str] | None:
        """A registered player's move and the JSON of its info; None if the game is over.

        With a `clock`, which is a share of `seconds` and an increment, `seconds` is the time left.
        """
        position = self._live_position(board, moves)
        if not position:
            return None
        seed_global_random(seed)  # as in any child process
        choice = choose_move(
            player, position, seed=seed, limit=_limit(seconds, clock), registry=self._registry
        )
        return choice.move, json.dumps(choice.info) if choice.info else ""

    def ask_bot(
        self,
        seconds: float,
        board: str,
        moves: list[str],
        player: str,
        seed: int,
        clock: list[float] | None,
    ) -> dict[str, Any] | None:
        """The same for a published bot, once it has been prepared, as `PublishedBot.ask` has it."""
        position = self._live_position(board, moves)
        if not position:
            return None
        return self._bots[player].ask(position, seed, _limit(seconds, clock))

    def try_board(self, seconds: float, board: str, moves: list[str], traceback: str) -> None:
        """Do with a position what any player might, and more if `traceback` points to the board."""
        check_position(self._position(board, moves).board, Forfeit("crash", "", traceback))

    def solve(
        self, seconds: float, board: str, moves: list[str], each_move: bool
    ) -> dict[str, Any]:
        """The fields of a SolveResponse."""
        position = self._position(board, moves)
        found = solve(
            position.board,
            limit=Limit(seconds=seconds),
            registry=self._registry,
            each_move=each_move,
        )
        return _value(found) | {"moves": [{"move": m, **_value(s)} for m, s in found.moves.items()]}

    def analyse(self, seconds: float, board: str, moves: list[str]) -> dict[str, Any] | None:
        """The fields of an AnalyseResponse; None if the game is over."""
        position = self._live_position(board, moves)
        if not position:
            return None
        found = analyse(position.board, seconds=seconds, registry=self._registry, each_move=True)
        scored = [
            {"move": move, "score": each.score, "line": each.lines[move], **_value(each)}
            for move, each in found.each_move.items()
        ]
        return {"moves": scored, "best_moves": found.moves, "score": found.score, **_value(found)}

    def review(self, seconds: float, board: str, moves: list[str]) -> list[dict[str, object]]:
        """Each move's review. A position may be searched twice, so `seconds` is seldom reached."""
        each = max(0.001, seconds / (2 * len(moves) + 1))
        end = self._position(board, moves, played=True)
        reviewed = review_game(end, seconds=each, registry=self._registry)
        return [move.to_json() for move in reviewed]

    def describe(self, seconds: float, board: str, moves: list[str]) -> dict[str, Any]:
        """The fields of a DescribeResponse."""
        return described(self._position(board, moves))

    def _live_position(self, board: str, moves: list[str]) -> Position | None:
        position = self._position(board, moves)
        with blaming_board():
            return None if position.board.outcome() else position

    def _position(self, board: str, moves: list[str], *, played: bool = False) -> Position:
        self._check_size(board)
        position = Position.load(board, moves, registry=self._registry, played=played)
        if len(position.moves) > self._max_moves:  # as one text may hold many
            raise SpecError(f"this server takes at most {self._max_moves} moves")
        return position

    def _initial_board(self, board: str) -> Board:
        """Even one that no new game may start from, as an old game on it may be under review."""
        return Position.load(board, registry=self._registry, played=True).board

    def _size(self, board: str) -> None:
        with blaming_board():
            view = self._initial_board(board).view()
        if problem := too_large(view, self._max_squares):
            raise problem


def _limit(seconds: float, clock: list[float] | None) -> Limit:
    if not clock:
        return Limit(seconds=seconds)
    share, increment = clock
    return Limit(seconds=min(seconds, share), clock=seconds, increment=increment)


def _value(found: Solution | Analysis) -> dict[str, Any]:
    return {"value": f"VALUE_{found.value.upper()}", "plies": found.plies}
