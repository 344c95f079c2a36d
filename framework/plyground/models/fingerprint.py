"""Whether a board's rules and encoding are still those that a model was trained on.

The fingerprint is of what a board does, and not of its code. A model keeps the moves of some
games, its *witnesses*, which must go just as they did. So a plugin may be tidied, moved or made a
package. A change that no witness meets goes unseen, unless the board's `revision` is raised.
"""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from plyground.core.board import Board, Outcome
from plyground.core.encoding import Encoding
from plyground.core.moves import Move
from plyground.encoding.sample import SampleGame
from plyground.errors import BoardError, blaming_board
from plyground.models.format import MAX_OBSERVED, MAX_WITNESS_PLIES, MAX_WITNESSES, Identity
from plyground.models.identity import WrongBoardError, entry_of, origin_kind
from plyground.positions.position import Position
from plyground.registry.catalog import Entry
from plyground.registry.registry import Registry

_PLIES_IN_ALL = 2000  # they are replayed whenever a model is loaded
_BLOCKING_GAMES = 6
_BLOCKING_PLIES = 120
_BLOCKING_CHOICES = 8


def identify(
    spec: str, registry: Registry, games: Sequence[SampleGame], encoding: Encoding
) -> Identity:
    """The identity for a new model of this board, given its `sample_games`."""
    start = Position.replay(spec, registry=registry)
    entry = entry_of(spec, registry)
    with blaming_board():
        blocking = [_blocking_game(start.board, seed) for seed in range(_BLOCKING_GAMES)]
        witnesses = _witnesses([*games, *blocking])
        rules, boards = _replay(start.board, witnesses)
        if not rules or rules != _replay(start.board, witnesses)[0]:
            raise BoardError(
                f"the same moves went another way on {start.spec}, so it cannot be learnt;"
                " its `play` must use no randomness, and change nothing but give a new board"
            )
        seen = _encoding_digest(encoding, boards)
    return Identity(origin_kind(entry), start.spec, entry.revision, witnesses, rules, seen)


def check_rules(path: Path, identity: Identity, entry: Entry, start: Board) -> list[Board]:
    """Replay the witnesses, and give their boards. `WrongBoardError` says that they differ."""
    if identity.revision != entry.revision:
        raise stale(
            path, entry, f"its revision was {identity.revision}, and is now {entry.revision}"
        )
    with blaming_board():
        digest, boards = _replay(start, identity.witnesses)
    if digest != identity.rules_digest:
        raise stale(path, entry, "it had other rules")
    return boards


def has_same_encoding(identity: Identity, encoding: Encoding, boards: Sequence[Board]) -> bool:
    """Whether the witnesses' boards still turn into the same numbers."""
    with blaming_board():
        return _encoding_digest(encoding, boards) == identity.encoding_digest


def stale(path: Path, entry: Entry, change: str) -> WrongBoardError:
    """The refusal of a model whose board has changed. It may be sound for another plugin."""
    other_cause = "" if entry.is_bundled else f" (It may be for another plugin's {entry.name}.)"
    return WrongBoardError(
        f"{path} is stale: when {entry.name} was learnt, {change}.{other_cause}"
        " Undo the change, or train a new model"
    )


def _blocking_game(start: Board, seed: int) -> SampleGame:
    """A game in which one side leaves the other few moves. Random games seldom end in a block."""
    rng = Random(seed)
    boards = [start]
    moves: list[Move] = []
    legal_moves = []
    while len(moves) < _BLOCKING_PLIES and (legal := boards[-1].legal_moves()):
        board = boards[-1]
        tries = _BLOCKING_CHOICES if board.to_move() == seed % 2 else 1
        after = {move: board.play(move) for move in rng.choices(legal, k=tries)}
        moves.append(min(after, key=lambda move: len(after[move].legal_moves())))
        legal_moves.append(legal)
        boards.append(after[moves[-1]])
    return SampleGame(boards, moves, legal_moves, boards[-1].outcome())


def _witnesses(games: Sequence[SampleGame]) -> list[list[Move]]:
    """The shortest game with each ending, and then others, until there are plies enough."""
    shortest: dict[Outcome | None, SampleGame] = {}
    for game in sorted(games, key=lambda game: len(game.moves)):
        shortest.setdefault(game.outcome, game)

    witnesses: list[list[Move]] = []
    for game in *shortest.values(), *games:
        moves = game.moves[:MAX_WITNESS_PLIES]
        if moves not in witnesses:
            witnesses.append(moves)
        if len(witnesses) == MAX_WITNESSES or sum(map(len, witnesses)) >= _PLIES_IN_ALL:
            break
    return witnesses


def _replay(start: Board, witnesses: Sequence[Sequence[Move]]) -> tuple[str, list[Board]]:
    """A digest of each mover, its legal moves and each game's result; and the boards.

    The digest is empty if a move is not legal.
    """
    digest = hashlib.sha256()
    boards = []
    for moves in witnesses:
        board = start
        for move in moves:
            legal = board.legal_moves()
            if move not in legal:
                return "", []
            digest.update(f"{board.to_move():d} {' '.join(sorted(legal))}\n".encode())
            boards.append(board)
            board = board.play(move)
        outcome = board.outcome()
        digest.update(f"{outcome.winner if outcome else 'unfinished'}\n".encode())
    return digest.hexdigest(), boards


def _encoding_digest(encoding: Encoding, boards: Sequence[Board]) -> str:
    """That of some boards' observations, rounded so that machines agree, and move numbers."""
    digest = hashlib.sha256(json.dumps([*map(int, encoding.planes)]).encode())
    for board in boards[:: 1 + len(boards) // MAX_OBSERVED]:
        numbers = encoding.move_numbers(board, sorted(board.legal_moves()))
        digest.update(np.asarray(encoding.observe(board), dtype="<f2").tobytes())
        digest.update(np.asarray([encoding.move_count, *numbers], dtype="<i4").tobytes())
    return digest.hexdigest()
