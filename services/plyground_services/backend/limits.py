"""What a request may ask for. That is settled here, before any worker is troubled."""

import math
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path

from plyground import Catalog, Entry, Registry, Spec, SpecError, UnknownNameError
from plyground.core.spec import NAME
from plyground.seats.resolving import split_label
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.backend.config import Config
from plyground_services.backend.describing import check_squares, option_infos
from plyground_services.backend.published import published_entry

_MAX_BOARD_OPTION = 1000
_MAX_MOVE_CHARS = 200
_MAX_GAME_CHARS = 10_000
_WORDS = re.compile(r"[\w -]{0,60}", re.ASCII)


class RequestLimits:
    """The players and boards that are served. Its checks raise `SpecError` for all else."""

    def __init__(self, config: Config, registry: Registry) -> None:
        self.config = config
        self.registry = registry
        self.players: dict[str, str] = {}
        """The spec that each served name stands for."""
        self.bots: set[str] = set()
        """Those of the specs that are published bot files and programs."""
        self._entries: dict[str, Entry] = {}
        for text in config.players or computer_players(registry):
            self._publish(text)
        board_names = config.boards or _usable_names(registry.boards)
        self.boards = {name: registry.boards[name] for name in board_names}
        self._check_allowed_options()
        # Most calls repeat a few specs.
        self.player_spec = lru_cache(maxsize=256)(self._player_spec)
        self.is_bundled = lru_cache(maxsize=256)(self._is_bundled)
        self.check_board = lru_cache(maxsize=256)(self._check_board)

    def withdraw(self, name: str) -> None:
        """Stop serving a player."""
        del self.players[name]
        self.player_spec.cache_clear()

    def listing(self) -> wire.ListPlayersResponse:
        """Return the answer to ListPlayers."""
        allowed = self.config.allow_option
        response = wire.ListPlayersResponse(referees=True, boards=sorted(self.boards))
        for name, entry in sorted(self.boards.items()):
            options = option_infos(entry, allowed)
            response.board_infos.add(name=name, help=entry.help, options=options)
        for name in sorted(self.players):
            entry = self._entries[name]
            info = response.players.add(name=name, help=entry.help, boards=entry.boards)
            info.options.extend(entry.options)
            for fields in option_infos(entry, allowed):
                info.option_infos.add(**fields)
            if self._is_published(name):
                self._mark_published_options(info)
            else:
                info.levels.extend(_levels(entry))
        return response

    def bot_options(self, text: str) -> Mapping[str, str]:
        """Return the options that a request gives a published bot. `player_spec` checks them."""
        return Spec.parse(text).options if self.player_spec(text) in self.bots else {}

    def position(self, position: wire.Position) -> tuple[str, list[str]]:
        """Return a request's board spec and moves."""
        if len(position.moves) > self.config.max_moves:
            raise SpecError(f"this server takes at most {self.config.max_moves} moves")
        moves = list(position.moves)
        most = _MAX_GAME_CHARS if len(moves) == 1 else _MAX_MOVE_CHARS
        if max(map(len, moves), default=0) > most:
            raise SpecError(
                f"a move has at most {_MAX_MOVE_CHARS} characters, "
                f"and a whole game as one text at most {_MAX_GAME_CHARS:,}"
            )
        self.check_board(position.board)
        return position.board, moves

    def seconds(self, limit: wire.Limit, default: float) -> float:
        """Return how long a call may think."""
        if not limit.HasField("seconds"):
            return min(default, self.config.max_seconds)
        self._check_seconds(limit.seconds)
        return limit.seconds

    def time_left(self, limit: wire.Limit) -> float:
        """Return how long a move may take under a game clock."""
        if not all(0 <= time < math.inf for time in (limit.clock, limit.seconds, limit.increment)):
            raise SpecError("a clock, its increment and the seconds must be numbers from 0")
        return min(limit.clock, self.config.max_seconds)

    def entry_of(self, spec: str) -> Entry:
        """Return the registered player of a served spec that is no published bot."""
        return self.registry.players[Spec.name_of(spec)]

    def _is_bundled(self, spec: str) -> bool:
        """Say whether a served spec names one of Plyground's own players."""
        return spec not in self.bots and self.entry_of(spec).is_bundled

    def _publish(self, text: str) -> None:
        """Serve what one `--player` names."""
        label, spec = split_label(text)
        name = label or spec
        target = Spec.name_of(spec)
        if target in self.registry.players:
            is_remote = bool(Spec.parse(spec).address)
        else:  # it may be a program's command, which `Spec.parse` would refuse
            is_remote = spec.startswith(f"{target}@")
        if is_remote or not (label or NAME.fullmatch(spec)):
            raise SpecError(
                f"--player {text}: write NAME, NAME=FILE.py, NAME=PROGRAM or NAME=PLAYER:OPTIONS"
            )
        self.players[name] = spec
        if target in self.registry.players or not label:
            entry = self.registry.players[target]
            if entry.interactive:
                raise SpecError(f"{entry.name} needs a person at the terminal; it cannot be served")
            if label:
                entry.listed_values(Spec.parse(spec).options)
        else:
            self.bots.add(spec)
        self._entries[name] = published_entry(name, spec, self.registry)

    def _mark_published_options(self, info: wire.PlayerInfo) -> None:
        options = self._entries[info.name].options
        for each in info.option_infos:
            default = options[each.name].default
            each.settable = f"{info.name}.{each.name}" in self.config.allow_option
            if each.type == "object":  # nothing but its default says what it takes
                each.type = "int" if type(default) is int else "str"
            if isinstance(default, str) and not each.settable:  # it may be a path, or a key
                each.default_value = ""

    def _check_allowed_options(self) -> None:
        known: set[str] = set()
        for entry in (*self.registry.boards, *self.registry.players, *self._entries.values()):
            known.update(f"{entry.name}.{option}" for option in entry.options)
        for option in self.config.allow_option:
            if option not in known:
                raise SpecError(f"--allow-option {option}: choose from {', '.join(sorted(known))}")

    def _player_spec(self, text: str) -> str:
        """Return the spec that a worker is given for the player that a request names."""
        if text in self.players and self._is_published(text):  # its name need be no spec
            return self.players[text]
        spec = _served_spec(text, "player", self.players)
        served = self.players[spec.name]
        entry = self._entries[spec.name]
        if self._is_published(spec.name):
            self._check_published_options(entry, spec)
        values = self._option_values(entry, spec)
        if served in self.bots:
            return served  # whatever its options, as each spec has a process of its own
        if spec.options and entry.files:  # to read `files` may import the plugin
            for key in spec.options:
                _check_is_no_file(entry, key, values[key])
        if "threads" in spec.options and values["threads"] != 1:
            raise SpecError("on a server, each search has one thread; drop the option `threads`")
        if "seconds" in spec.options and isinstance(values["seconds"], int | float):
            self._check_seconds(values["seconds"])
        if self._is_published(spec.name):
            return str(Spec.parse(served).with_options(spec.options))
        return text

    def _check_published_options(self, entry: Entry, spec: Spec) -> None:
        values = entry.listed_values(spec.options)
        for key in spec.options:
            self._require_allowed(spec.name, key)
            _check_is_no_file(entry, key, values[key])

    def _check_board(self, text: str) -> None:
        """Check a board by its options, so that a huge one is never built."""
        spec = _served_spec(text, "board", self.boards)
        entry = self.boards[spec.name]
        values = self._option_values(entry, spec)
        for key in spec.options:
            value, default = values[key], entry.options[key].default
            most: float = _MAX_BOARD_OPTION
            if isinstance(default, int | float):
                most = max(most, abs(default))
            if isinstance(value, int | float) and abs(value) > most:
                raise SpecError(f"on this server, a board's {key} is at most {most}")
        check_squares(values, self.config.max_squares)

    def _check_seconds(self, seconds: float) -> None:
        if not 0 <= seconds <= self.config.max_seconds:
            raise SpecError(
                f"this server thinks for 0 to {self.config.max_seconds:g} s, not {seconds:g}; "
                "ask for less (--move-time)"
            )

    def _option_values(self, entry: Entry, spec: Spec) -> dict[str, object]:
        """Free text might name a file or an address, so the operator must have allowed it."""
        values = entry.listed_values(spec.options)
        listed = Spec.parse(entry.game(spec.options).spec).options if entry.family else {}
        for key in spec.options:
            if key in listed:  # it chooses one of the games that the plugin itself has named
                continue
            option = entry.options[key]
            if option.type is str and values[key] != option.default:
                self._require_allowed(spec.name, key)
        return values

    def _require_allowed(self, owner: str, key: str) -> None:
        name = f"{owner}.{key}"
        if name not in self.config.allow_option:
            raise SpecError(f"this server does not let {key} be set (--allow-option {name})")

    def _is_published(self, name: str) -> bool:
        """Whether it was served as NAME=SPEC. It then takes only the options that are allowed."""
        return self.players[name] != name or name in self.bots


def computer_players(registry: Registry) -> list[str]:
    """Return the names of the registered players that a server can offer."""
    players = registry.players
    return [name for name in _usable_names(players) if not players[name].interactive]


def _check_is_no_file(entry: Entry, key: str, value: object) -> None:
    option = entry.options[key]
    if not isinstance(value, str) or value in (option.default, *option.choices):
        return
    folders = (Path(), Path(entry.origin).parent)
    if not _WORDS.fullmatch(value) or any(Path(each, value).exists() for each in folders):
        raise SpecError(f"{key} may not name a file; use at most 60 letters, digits, '-' and '_'")


def _usable_names(catalog: Catalog) -> list[str]:
    return [entry.name for entry in catalog if not catalog.is_contested(entry.name)]


def _levels(entry: Entry) -> list[int]:
    """The protos promise the values of the option `level`, even if no menu offers them."""
    choices = entry.options["level"].choices if "level" in entry.options else ()
    return list(entry.levels) or [level for level in choices if type(level) is int and level >= 0]


def _served_spec(text: str, kind: str, names: Collection[str]) -> Spec:
    if not text:
        raise SpecError(f"the request names no {kind}")
    spec = Spec.parse(text)
    if spec.path or spec.address:
        raise SpecError(f"a request may not name a file or an address; give the {kind}'s name")
    if spec.name not in names:
        raise UnknownNameError(
            f"there is no {kind} '{spec.name[:60]}'; choose from {', '.join(names)}"
        )
    return spec
