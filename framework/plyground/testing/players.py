"""Checks that a player keeps the contract, made in real games against random moves."""

import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

from plyground.board import Board, Move, Side
from plyground.player import Choice, Player, Turn
from plyground.position import Position
from plyground.records import GameRecord
from plyground.referee import Referee
from plyground.registry import Registry
from plyground.seat import LocalSeat, Seat, Terms
from plyground.seating import home_board, open_seat
from plyground.seeds import derive

GAMES = 6
_CLOCK_SLACK = 0.05  # seconds: the cost of reaching the player, on a busy machine


def player_problems(
    player: str | Player, board: str | None, games: int, seed: int, registry: Registry, terms: Terms
) -> dict[str, str | None]:
    """Each check's name, with its first problem or None. A person gets no checks."""
    spec = Position.load(board or home_board(player, registry), registry=registry).spec
    trials = _Trials(spec, seed, registry, terms)
    problems: dict[str, str | None] = dict.fromkeys(("legal replies", "time", "repeatability"))
    with closing(open_seat(player, spec, registry, terms)) as seat:
        if seat.interactive:
            return {}
        first = trials.play(seat, range(games))
    for game in first.values():
        if game.forfeit:
            check = "time" if game.forfeit == "timeout" else "legal replies"
            return problems | {check: f"{game.forfeit}\n{game.fault}"}
    if trials.slowest > terms.move_time + _CLOCK_SLACK:
        problems["time"] = f"a move took {trials.slowest:.2f} s of the {terms.move_time:g} allowed"

    # In another order, so that what one game leaves for the next will show; and where the player
    # usually runs, which for a registered one is here, with nothing to seed the global `random`.
    with closing(open_seat(player, spec, registry, replace(terms, isolate=None))) as seat:
        second = trials.play(seat, reversed(range(games)))
    for index, again in second.items():
        ply = _first_difference(first[index].moves, again.moves)
        if ply is not None and (index, ply) not in trials.hurried:
            moves = " ".join(again.moves[:ply]) or "no moves"
            problems["repeatability"] = (
                f"with the same seed it chose differently after {moves}; "
                "take random numbers from turn.rng, and keep nothing from game to game"
            )
    return problems


class _Trials:
    def __init__(self, board: str, seed: int, registry: Registry, terms: Terms) -> None:
        self._board, self._seed, self._registry, self._terms = board, seed, registry, terms
        self.slowest = 0.0
        self.hurried: set[tuple[int, int]] = set()
        """The (game, ply) of moves that the player said the clock had cut short."""

    def play(self, seat: Seat, indexes: Iterable[int]) -> dict[int, GameRecord]:
        """The games with these indexes, up to the first forfeit."""
        games = {}
        for index in indexes:
            games[index] = self._game(seat, index)
            if games[index].forfeit:
                break
        return games

    def _game(self, seat: Seat, index: int) -> GameRecord:
        seats = [seat, LocalSeat("random", lambda: _any_move)][:: -1 if index % 2 else 1]
        names = tuple(each.name for each in seats)
        game = GameRecord(board=self._board, players=names, seed=derive(self._seed, index))
        referee = Referee(game, seats, self._registry, self._terms)
        ply = 0

        def on_move(side: Side, choice: Choice, before: Board, after: Board) -> None:
            nonlocal ply
            self.slowest = max(self.slowest, time.monotonic() - referee.asked_at)
            if choice.info.get("out_of_time"):
                self.hurried.add((index, ply))
            ply += 1

        return referee.run(on_move)


def _any_move(turn: Turn) -> Move:
    return turn.rng.choice(turn.board.legal_moves())


def _first_difference(one: tuple[Move, ...], two: tuple[Move, ...]) -> int | None:
    if one == two:
        return None
    pairs = zip((*one, None), (*two, None), strict=False)
    return next(ply for ply, (a, b) in enumerate(pairs) if a != b)
