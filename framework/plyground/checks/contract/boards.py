"""Checks that a board keeps the contract, made on every position of some random games."""

import copy
import json
import logging
import random
import re
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from plyground.checks.contract.diagrams import DiagramWatcher
from plyground.checks.contract.result import Checked
from plyground.checks.contract.speed import Slowness, slowness
from plyground.core.board import Board, Outcome
from plyground.core.moves import Move
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.drawing.faults import diagram_faults, fatal_fault
from plyground.errors import (
    BoardError,
    ChildError,
    IllegalMoveError,
    SpecError,
    headline,
    their_traceback,
)
from plyground.frontend import progress, setting
from plyground.isolation import Worker
from plyground.positions.position import History, load_board
from plyground.registry.registry import Registry
from plyground.text import count

log = logging.getLogger("plyground")

GAMES = 20
_REPLAY = "replay from the move list"
_MOVES_TRIED = 8  # in each position


@dataclass
class _Visit:
    """What each check is given."""

    board: Board
    twin: Board
    """The same moves, played on a second initial board."""
    by_key: dict[Hashable, Board]
    """The first board that was seen with each key, in this game or an earlier one."""
    tried: Sequence[Move] = ()
    """Some of the legal moves. The first is played next."""


def check(target: str | Board, games: int | None, seed: int, registry: Registry) -> Checked:
    """Run every check on every position of `games` random games: by default, fewer if slow."""

    def initial() -> Board:
        return load_board(target, registry=registry) if isinstance(target, str) else target

    slow = _slowness(initial(), seed, is_shared=not isinstance(target, str))
    if games is None:
        games = max(1, int(GAMES / slow.factor)) if slow else GAMES
    if slow:
        message = "This board is slow: %s Checking %s; %s sets how many."
        log.info(message, slow.cause, count(games, "game"), setting("games"))

    checked = Checked(dict.fromkeys(_CHECKS))
    rng = random.Random(seed)
    by_key: dict[Hashable, Board] = {}
    watcher = DiagramWatcher()
    moves = None
    with progress("Checking", games) as advance:
        for _ in range(games):
            visit = _Visit(initial(), initial(), by_key)
            moves = _check_a_game(visit, rng, checked.problems, watcher)
            if moves is None:
                break
            advance(1)
    if moves is None:
        return checked.cut_short()
    if checked.passed:
        if warning := watcher.warning():
            checked.warnings["diagram"] = warning
        if slow:
            checked.warnings["speed"] = f"{slow.cause} {slow.advice}"
    if not isinstance(target, str):
        return checked  # the other checks need a spec, by which to find the board
    if checked.passed:
        checked.problems[_REPLAY] = _replay_elsewhere(target, moves, registry)
    elif not checked.problems[_REPLAY]:
        checked.not_run.append(_REPLAY)
    if checked.passed:
        _check_encoding(target, moves, registry, checked)
        _check_models(target, registry, checked)
    return checked


def _check_encoding(spec: str, moves: Sequence[Move], registry: Registry, checked: Checked) -> None:
    """Try the `Encoding` that a board's author gave, if there is one, on a game's positions."""
    make = registry.boards[Spec.name_of(spec)].encoding
    if make is None:
        return
    from plyground.encoding.contract import checked_encoding  # which needs numpy

    try:
        checked_encoding(make, History(spec, moves[:-1], registry).boards)
    except BoardError as error:
        checked.problems["encoding"] = str(error)
    except SpecError as error:  # it is too large to learn, and can be played all the same
        checked.warnings["encoding"] = str(error)
    else:
        checked.problems["encoding"] = None


def _check_models(spec: str, registry: Registry, checked: Checked) -> None:
    """Load each model that a board ships, on the board that it was trained for."""
    name = Spec.name_of(spec)
    for path in registry.boards[name].models:
        from plyground.models.format import Archive
        from plyground.models.saved import read_model  # which needs numpy

        subject = f"model {path.name}"
        try:
            its_spec = Archive(path).header.board.spec
            saved = read_model(path, its_spec if Spec.name_of(its_spec) == name else spec, registry)
        except SpecError as error:
            checked.warnings[subject] = str(error)
            continue
        if not saved.approved:
            checked.warnings[subject] = "it is not approved, so `computer` will not use it"


def _slowness(start: Board, seed: int, *, is_shared: bool) -> Slowness | None:
    """Time a board that has not been checked yet, and so may raise, or change as it is played."""
    try:
        return slowness(copy.deepcopy(start) if is_shared else start, random.Random(seed))
    except Exception:  # noqa: BLE001 - the checks will tell what it raises
        return None


def _check_a_game(
    visit: _Visit, rng: random.Random, problems: dict[str, str | None], watcher: DiagramWatcher
) -> list[Move] | None:
    """Add to `problems`. The result is the game's moves, or None if checking cannot go on."""
    moves: list[Move] = []
    while len(moves) < MatchSettings.max_plies:
        name = "legal moves"  # the check that gets the blame if the board raises an error
        try:
            legal = list(visit.board.legal_moves())
            visit.tried = rng.sample(legal, min(len(legal), _MOVES_TRIED))
            for name, check in _CHECKS.items():
                if not problems[name] and (problem := check(visit)):
                    problems[name] = f"{problem} ({_where(moves)})"
            if problems["immutability"]:
                return None  # the other checks would only report its effects
            if not any(problems.values()):
                watcher.visit(visit.board, visit.tried, _where(moves))
            if not legal:
                break
            move = visit.tried[0]
            moves.append(move)
            visit.board = visit.board.play(move)
            visit.twin = visit.twin.play(move)
        except Exception as error:  # noqa: BLE001 - a board may raise anything
            raised = f"raised {headline(error)} ({_where(moves)})\n{their_traceback(error)}"
            problems[name] = problems[name] or raised
            return None
    return moves


class Replayer:
    """A `Worker` handler."""

    def __init__(self, recipe: object) -> None:
        self._registry = Registry.from_recipe(recipe)

    def legal_moves(self, spec: str, moves: Sequence[Move]) -> list[list[Move]]:
        """At each ply of a game."""
        return _legal_moves_along(spec, moves, self._registry)


def _legal_moves_along(spec: str, moves: Sequence[Move], registry: Registry) -> list[list[Move]]:
    return [list(board.legal_moves()) for board in History(spec, moves, registry).boards]


def _replay_elsewhere(spec: str, moves: Sequence[Move], registry: Registry) -> str | None:
    """Another process hashes strings differently, and so walks a set in another order."""
    try:
        with closing(Worker(f"{__name__}:Replayer", registry.recipe)) as worker:
            theirs = worker.call("legal_moves", spec, moves, timeout=MatchSettings.startup_time)
    except ChildError as error:
        return f"in another process it {error.message}\n{error.traceback}"
    if theirs != _legal_moves_along(spec, moves, registry):
        return "another process gets other legal moves, or another order; sort any set of moves"
    return None


def _where(moves: Sequence[Move]) -> str:
    return f"after {' '.join(map(str, moves))}" if moves else "on the initial board"


def _facts(board: Board) -> tuple[object, ...]:
    """What the rules say of a position."""
    outcome = board.outcome()
    if outcome:
        return (outcome.winner,)
    return board.to_move(), list(board.legal_moves())


def _legal_moves(visit: _Visit) -> str | None:
    board = visit.board
    legal = board.legal_moves()
    if not isinstance(legal, Sequence):
        return f"legal_moves() must give a list or a tuple, not a {type(legal).__name__}"
    for move in legal:
        if not isinstance(move, str) or not re.fullmatch(r"[^\s,]+", move):
            return f"the move {move!r} must be a string with no spaces or commas"
    if len(set(legal)) < len(legal):
        return "legal_moves() lists a move twice"
    if board.to_move() not in (0, 1):
        return f"to_move() must give 0 or 1, not {board.to_move()!r}"
    return None


def _endings(visit: _Visit) -> str | None:
    outcome = visit.board.outcome()
    legal = visit.board.legal_moves()
    if outcome is None:
        return None if legal else "there is no legal move, yet no outcome; add a pass or a draw"
    if not isinstance(outcome, Outcome) or outcome.winner not in (0, 1, None):
        return f"outcome() must give Outcome(0, 1 or None), not {outcome!r}"
    return "the game is over, yet legal_moves() is not empty" if legal else None


def _immutability(visit: _Visit) -> str | None:
    board = visit.board
    before = copy.deepcopy((_facts(board), board.view(), str(board)))
    for move in visit.tried:
        if not isinstance(board.play(move), Board):
            return "play() must return the new board"
        if (_facts(board), board.view(), str(board)) != before:
            return f"play({move!r}) changed the board that it was called on; build a new one"
    for name in [*getattr(board, "__dict__", ()), *getattr(board, "__slots__", ())]:
        if not name.startswith("_") and isinstance(getattr(board, name, None), list | dict | set):
            return f"the field '{name}' can be changed in place; use a tuple or a frozenset"
    return None


def _equality(visit: _Visit) -> str | None:
    advice = "make the class a @dataclass(frozen=True)"
    if type(visit.board).__hash__ is None:
        return f"the board is not hashable; {advice}"
    for move in visit.tried[:2]:
        one, same = visit.board.play(move), visit.board.play(move)
        if _facts(one) == _facts(same) and (one != same or hash(one) != hash(same)):
            return f"the same position reached twice is not equal to itself; {advice}"
        if one == visit.board and _facts(one) != _facts(visit.board):
            return f"the boards before and after {move} are equal, yet differ"
    return None


def _replay(visit: _Visit) -> str | None:
    if _facts(visit.board) != _facts(visit.twin) or visit.board.view() != visit.twin.view():
        return "the same moves led to a different position; a board may use no dice or hidden state"
    return None


def _keys(visit: _Visit) -> str | None:
    if type(visit.board).__hash__ is None and visit.board.key() is visit.board:
        return None  # reported under value equality
    for board in (visit.board, *map(visit.board.play, visit.tried)):
        earlier = visit.by_key.setdefault(board.key(), board)
        if earlier is board:
            continue
        if not _have_the_same_future(earlier, board):
            return f"these have equal keys but different futures:\n{earlier}\n{board}\n"
    return None


def _have_the_same_future(one: Board, two: Board) -> bool:
    """As far as a few moves of one ply show."""
    if _facts(one) != _facts(two):
        return False
    moves = one.legal_moves()[:_MOVES_TRIED]
    return all(_facts(one.play(move)) == _facts(two.play(move)) for move in moves)


def _view(visit: _Visit) -> str | None:
    try:
        json.dumps(dict(visit.board.view()), allow_nan=False)
    except (TypeError, ValueError) as error:
        return f"view() is not ready for JSON: {error}"
    return None


def _parsing(visit: _Visit) -> str | None:
    for move in visit.tried:
        if not isinstance(move, str):
            continue  # reported under legal moves
        read = visit.board.parse_move(move)
        if read != move:
            return f"parse_move({move!r}) gave {read!r}"
    for text in ("", "not a move!"):
        try:
            return f"parse_move({text!r}) gave {visit.board.parse_move(text)!r}"
        except IllegalMoveError:
            continue
    return None


def _search_hints(visit: _Visit) -> str | None:
    board = visit.board
    if board.outcome():
        return None
    guess = board.evaluate()
    if not -1 <= guess <= 1:
        return f"evaluate() gave {guess}, which is outside [-1, 1]"
    hinted = board.promising_moves()
    if len(set(hinted) & set(board.legal_moves())) < len(hinted):
        return f"promising_moves() gave {hinted}, which are not all different legal moves"
    return None


def _drawing(visit: _Visit) -> str | None:
    if not str(visit.board).isascii():
        return "str(board) is not ASCII, so not every terminal has it"
    diagram = visit.board.diagram()
    if diagram is None:
        return None
    if fault := fatal_fault(diagram):
        return fault
    if None in diagram.owners.values():
        return "the diagram's owners must be 0 or 1, not None"
    # A slip in one of these fields is only a warning.
    rest = replace(
        diagram, rows=list(diagram.rows), ground="wood", targets={}, clicks={}, winning_cells=()
    )
    if faults := diagram_faults(rest):
        return faults[0]
    legal = visit.board.legal_moves()
    for move in diagram.paths:
        if move not in legal:
            return f"the diagram has a path for {move!r}, which is not a legal move"
    for move in visit.tried[:2]:
        if move in diagram.move_names:
            name = diagram.move_names[move]
            read = visit.board.parse_move(name)
            if read != move:
                return f"the diagram calls {move!r} {name!r}, which parse_move reads as {read!r}"
    return None


_CHECKS: dict[str, Callable[[_Visit], str | None]] = {
    "legal moves": _legal_moves,
    "moves empty exactly at the end": _endings,
    "immutability": _immutability,
    "value equality": _equality,
    _REPLAY: _replay,
    "sound keys": _keys,
    "JSON-ready view": _view,
    "parse_move": _parsing,
    "evaluate and hints": _search_hints,
    "drawing": _drawing,
}
