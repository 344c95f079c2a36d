"""Making a game that is yet to be stored: from what a page chose, or as a rematch."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec

from plyground import GameRecord, Side, Spec, SpecError, other
from plyground.core.moves import SIDES
from plyground.core.settings import GameClock, MatchSettings
from plyground.matches.play import checked_name
from plyground.storage.saved_games import SavedGame
from plyground_services.backend.limits import RequestLimits
from plyground_services.web.app import playing
from plyground_services.web.app.rules import Rules

_PERSON_SPEC = "human"  # who plays a person's side if the game is continued in a terminal
_PRECEDENCE = ("bot", "you", "friend")  # of two with one name, the earlier keeps it


@dataclass(frozen=True)
class Participant:
    """Who is to play one side of a new game."""

    kind: Literal["you", "friend", "bot"]
    name: str
    """A person's name, or a bot's spec."""


@dataclass(frozen=True)
class Choices:
    """What a page asks for."""

    board: str
    seats: tuple[Participant, Participant]
    moves: Annotated[tuple[str, ...], msgspec.Meta(max_length=2000)] = ()
    clock: str | None = None
    in_turn_order: bool = False
    """Whether the first seat is for whoever is to move, and not for side 0."""


class NewGame(NamedTuple):
    """A game, and the sides of it that the host plays."""

    saved: SavedGame
    hosts_sides: frozenset[Side]


async def from_choices(choices: Choices, limits: RequestLimits, rules: Rules) -> NewGame:
    """Make the game that a page asks for, or raise `SpecError`."""
    seats = list(choices.seats)
    kinds = {seat.kind for seat in seats}
    if "friend" in kinds and "you" not in kinds:
        raise SpecError("a friend plays against you")
    limits.check_board(choices.board)
    settings = MatchSettings(clock=GameClock.parse(choices.clock or None))
    record, to_move = await _start(choices.board, choices.moves, settings, rules)
    if choices.in_turn_order and to_move == 1:
        seats.reverse()
    people = frozenset(side for side in SIDES if seats[side].kind != "bot")
    saved = SavedGame(
        record=replace(record, players=_names(seats), people=people),
        specs=tuple(_spec_of(seat, choices.board, limits) for seat in seats),
        folder=str(Path.cwd()),
        settings=settings,
        with_friend="friend" in kinds,
        times_people=bool(settings.clock),
    )
    return NewGame(saved, frozenset(side for side in SIDES if seats[side].kind == "you"))


async def rematch_of(old: SavedGame, hosts_sides: frozenset[Side], rules: Rules) -> NewGame:
    """Make a game from the board's start, with the same players and clock, and the sides traded."""
    record, _ = await _start(old.record.board, (), old.settings, rules)
    players = (old.record.name(1), old.record.name(0))
    saved = SavedGame(
        record=replace(record, players=players, people=frozenset(map(other, old.record.people))),
        specs=old.specs[::-1],
        labels=old.labels[::-1],
        folder=old.folder,
        settings=old.settings,
        with_friend=old.with_friend,
        times_people=old.times_people,
    )
    return NewGame(saved, frozenset(map(other, hosts_sides)))


def told_apart(name: str, taken: str) -> str:
    """Return a person's name, with a mark if their opponent's looks the same."""
    if _looks(name) == _looks(taken):
        return f"{name} (2)"
    return name


def _looks(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


async def _start(
    board: str, moves: Sequence[str], settings: MatchSettings, rules: Rules
) -> tuple[GameRecord, Side]:
    answer = await rules.run(board, playing.new_game, board, moves, settings.to_json())
    return playing.unpacked(answer["record"]), answer["side"]


def _names(seats: Sequence[Participant]) -> tuple[str, ...]:
    """Return the names for the record, or raise `SpecError`."""
    names = [seat.name if seat.kind == "bot" else checked_name(seat.name) for seat in seats]
    keeper, yielder = sorted(SIDES, key=lambda side: _PRECEDENCE.index(seats[side].kind))
    if seats[yielder].kind != "bot":
        names[yielder] = told_apart(names[yielder], names[keeper])
    return tuple(names)


def _spec_of(seat: Participant, board: str, limits: RequestLimits) -> str:
    if seat.kind != "bot":
        return _PERSON_SPEC
    spec = limits.player_spec(seat.name)
    if spec not in limits.bots:
        entry = limits.entry_of(spec)
        if entry.boards and Spec.name_of(board) not in entry.boards:
            raise SpecError(f"{entry.name} plays only {', '.join(entry.boards)}")
    return spec
