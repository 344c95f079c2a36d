"""What a request may ask for. It is settled here, before any worker is troubled."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from plyground import Registry, Spec, SpecError, UnknownNameError
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.backend.config import DEFAULT_SECONDS, MAX_BOARD_OPTION, Config
from plyground_services.backend.describing import option_infos, too_large

_MAX_MOVE_CHARS = 200
_MAX_PASTED_CHARS = 10_000
_MOVES_TO_GO = 20


class RequestLimits:
    """Turns what a caller sent into what a worker may be given, or raises `SpecError`."""

    def __init__(self, config: Config, registry: Registry) -> None:
        self._config = config
        self._registry = registry
        self.bots: set[str] = set()
        """The specs of the published bot files and programs."""
        self.served = dict(self._published(config.players))
        """The spec that each served name stands for."""
        names = [entry.name for entry in registry.boards]
        self.boards = {
            name: registry.boards[name]
            for name in config.boards or [name for name in names if names.count(name) == 1]
        }
        known = {
            f"{entry.name}.{option}"
            for entry in (*registry.boards, *registry.players)
            for option in entry.options
        }
        if unknown := set(config.allowed_options) - known:
            raise SpecError(
                f"--allow-option {min(unknown)}: choose from {', '.join(sorted(known))}"
            )
        self.player = lru_cache(maxsize=256)(self._player)
        self.check_board = lru_cache(maxsize=256)(self._board)

    def listing(self) -> wire.ListPlayersResponse:
        """The answer to ListPlayers."""
        response, allowed = wire.ListPlayersResponse(referees=True), self._config.allowed_options
        for name, entry in sorted(self.boards.items()):
            response.boards.append(name)
            response.board_infos.add(
                name=name, help=entry.help, options=option_infos(entry, allowed)
            )
        for name, text in sorted(self.served.items()):
            spec = self._registered(text)
            if not spec:
                response.players.add(name=name)
                continue
            entry = self._registry.players[spec.name]
            options = entry.options if text == name else {}
            levels = options["level"].choices if "level" in options else ()
            response.players.add(
                name=name,
                help=entry.help,
                options=list(options),
                boards=entry.boards,
                option_infos=option_infos(entry, allowed) if options else (),
                levels=[level for level in levels if type(level) is int and level >= 0],
            )
        return response

    def position(self, position: wire.Position) -> tuple[str, list[str]]:
        """The board spec and the moves."""
        if len(position.moves) > self._config.max_moves:
            raise SpecError(f"this server takes at most {self._config.max_moves} moves")
        moves = list(position.moves)
        most = _MAX_PASTED_CHARS if len(moves) == 1 else _MAX_MOVE_CHARS
        if max(map(len, moves), default=0) > most:
            raise SpecError(
                f"a move has at most {_MAX_MOVE_CHARS} characters, "
                f"and a whole game as one text at most {_MAX_PASTED_CHARS:,}"
            )
        self.check_board(position.board)
        return position.board, moves

    def seconds(self, limit: wire.Limit, usual: float = DEFAULT_SECONDS) -> float:
        """How long a call may think."""
        if not limit.HasField("seconds"):
            return min(usual, self._config.max_seconds)
        self._check_seconds(limit.seconds)
        return limit.seconds

    def times(self, limit: wire.Limit) -> tuple[float, tuple[float, float] | None]:
        """How long a move may take; and under a clock, its share of that and the increment."""
        if not limit.HasField("clock"):
            return self.seconds(limit), None
        if not all(0 <= time < math.inf for time in (limit.clock, limit.seconds, limit.increment)):
            raise SpecError("a clock, its increment and the seconds must be numbers from 0")
        share = limit.seconds if limit.HasField("seconds") else limit.clock / _MOVES_TO_GO
        return min(limit.clock, self._config.max_seconds), (share, limit.increment)

    def is_bundled(self, player: str) -> bool:
        """Whether a registered player's spec names one of Plyground's own."""
        return self._registry.players[Spec.parse(player).name].is_bundled

    def _check_seconds(self, seconds: float) -> None:
        if not 0 <= seconds <= self._config.max_seconds:
            raise SpecError(
                f"this server thinks for 0 to {self._config.max_seconds:g} s, not {seconds:g}; "
                "ask for less (--move-time)"
            )

    def _player(self, text: str) -> str:
        spec = _by_name(text, "player")
        if spec.name not in self.served:
            raise UnknownNameError(
                f"there is no player '{spec.name[:60]}'; choose from {', '.join(self.served)}"
            )
        if self.served[spec.name] != spec.name or spec.name in self.bots:
            if spec.options:
                raise SpecError(f"{spec.name} takes no options")
            return self.served[spec.name]
        values = self._values(self._registry.players[spec.name], spec)
        seconds = values.get("seconds")
        if "threads" in spec.options and values["threads"] != 1:
            raise SpecError("on a server, each search has one thread; drop the option `threads`")
        if "seconds" in spec.options and isinstance(seconds, int | float):
            self._check_seconds(seconds)
        return text

    def _board(self, text: str) -> None:
        """By its options alone, so that a huge board is never built. A worker checks its view."""
        spec = _by_name(text, "board")
        if spec.name not in self.boards:
            raise UnknownNameError(
                f"there is no board '{spec.name[:60]}'; choose from {', '.join(self.boards)}"
            )
        entry = self.boards[spec.name]
        values = self._values(entry, spec)
        for key in spec.options:
            value, usual = values[key], entry.options[key].default
            most = max(MAX_BOARD_OPTION, abs(usual) if isinstance(usual, int | float) else 0)
            if isinstance(value, int | float) and abs(value) > most:
                raise SpecError(f"on this server, a board's {key} is at most {most}")
        if problem := too_large(values, self._config.max_squares):
            raise problem

    def _values(self, entry: Any, spec: Spec) -> dict[str, object]:
        """A spec's option values. Free text might name a file or an address, so it needs leave."""
        values: dict[str, object] = entry.values(spec.options)
        for key in spec.options:
            option, name = entry.options[key], f"{spec.name}.{key}"
            changed = option.type is str and values[key] != option.default
            if changed and name not in self._config.allowed_options:
                raise SpecError(f"this server does not let {key} be set (--allow-option {name})")
        return values

    def _published(self, players: Iterable[str]) -> Iterable[tuple[str, str]]:
        names = [entry.name for entry in self._registry.players if not entry.interactive]
        for text in players or [name for name in names if names.count(name) == 1]:
            name, _, target = text.partition("=")
            spec = self._registered(target or name)
            if not re.fullmatch("[a-z][a-z0-9_-]*", name) or (spec and spec.address):
                raise SpecError(
                    f"--player {text}: write NAME, NAME=FILE.py, NAME=PROGRAM "
                    "or NAME=PLAYER:OPTIONS"
                )
            if spec or not target:
                entry = self._registry.players[spec.name if spec else name]
                if entry.interactive:
                    raise SpecError(
                        f"{entry.name} needs a person at the terminal; it cannot be served"
                    )
                if spec and target:
                    entry.values(spec.options)
            else:
                self.bots.add(target)
            yield name, target or name

    def _registered(self, text: str) -> Spec | None:
        """The spec, unless it is a bot file's or a program's."""
        name = text.partition(":")[0].partition("@")[0]
        remote = re.match(r"[a-z][a-z0-9_-]*@", text)
        return (
            Spec.parse(text)
            if (name in self._registry.players or remote) and not text.endswith(".py")
            else None
        )


def _by_name(text: str, kind: str) -> Spec:
    if not text:
        raise SpecError(f"the request names no {kind}")
    spec = Spec.parse(text)
    if spec.path or spec.address:
        raise SpecError(f"a request may not name a file or an address; give the {kind}'s name")
    return spec
