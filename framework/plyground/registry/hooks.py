"""The hooks that a plugin may implement. Plugins arrive by the entry-point group `plyground`."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeAlias

import pluggy

from plyground.core.analysis import Analysis, Solution
from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move, Side
from plyground.core.record import GameRecord
from plyground.core.turn import Player

hookspec = pluggy.HookspecMarker("plyground")
hookimpl = pluggy.HookimplMarker("plyground")

Solver: TypeAlias = Callable[[Board, Limit], Solution | None]


class RegisterBoard(Protocol):
    def __call__(
        self,
        name: str,
        factory: Callable[..., Board],
        *,
        fallback: bool = False,
        later_options: Collection[str] = (),
        revision: int = 1,
        check: Callable[..., None] | None = None,
        can_win: Callable[[Any, Side], bool] | None = None,
    ) -> None:
        """`factory` gives the initial board. Its annotated parameters are the board's options.

        A `fallback` gives up its name to any other plugin that claims it. A spec leaves out
        the `later_options` while they are at their defaults, so adding one keeps stored scores.

        Raise `revision` when the rules change. `can_win(board, side)` is false if no line of play
        lets that side win; its opponent then draws by running out of time. `check` takes the
        factory's options, and raises ValueError for a start that no new game may have. Games that
        were already played from it still open.
        """


class RegisterPlayer(Protocol):
    def __call__(
        self,
        name: str,
        factory: Callable[..., Player],
        *,
        boards: Collection[str] | None = None,
        interactive: bool = False,
        fallback: bool = False,
        revision: int = 1,
        fixed_effort: Callable[..., str] | None = None,
    ) -> None:
        """`factory` is called once per seat per game. `boards` names the only ones it plays.

        Raise `revision` when its moves change. `fixed_effort(**options)` says why the player's
        moves would depend on the machine's speed with those options, or gives "" if they would not.
        """


class RegisterSolver(Protocol):
    def __call__(self, name: str, solver: Solver) -> None:
        """`solver` returns None to decline. Its `prepare(board)`, if any, runs off the clock."""


class RegisterEngine(Protocol):
    def __call__(self, name: str, engine: Callable[[Board, Limit], Analysis | None]) -> None:
        """`engine` searches a live board for `limit.seconds` at most, or returns None to decline.

        Its `prepare(board)`, if any, runs off the clock, and is called for boards of every kind.
        """


class RegisterTransport(Protocol):
    def __call__(self, scheme: str, connect: Callable[[str, str, float], Player]) -> None:
        """`connect(player_spec, address, grace_seconds)` is called once per seat per match."""


class Program(Protocol):
    """A running program, as an adapter sees it. The framework keeps its time and its log."""

    def send(self, *lines: str) -> None:
        """Write lines to its standard input."""

    def expect(self, pattern: str) -> re.Match[str]:
        """Its next line that matches whole; others go to its log. `Forfeit` if none comes."""

    def poll(self, pattern: str, seconds: float) -> re.Match[str] | None:
        """As `expect`, but None if no such line comes within `seconds`."""

    def settle(self) -> None:
        """Wait, for at most a few hundredths of a second, until it has fallen idle."""

    def restart(self) -> None:
        """Replace it with a new run of the same command."""


class RegisterProtocol(Protocol):
    def __call__(
        self,
        name: str,
        connect: Callable[[Program, Mapping[str, str]], Player],
        *,
        fixed_effort: Callable[..., str] | None = None,
    ) -> None:
        """`connect(program, options)` greets a new process. The player may also have `quit()`.

        Any further parameters, which need defaults, are settings: `NAME:depth=4,run=COMMAND`.
        `fixed_effort(**settings)` is as for a player.
        """


class GameFormat(Protocol):
    """A way to write games as text. One is made for each file."""

    def read(self, lines: Iterable[str]) -> Iterator[tuple[int, GameRecord | str]]:
        """Each game's first line; and its record, or a sentence on why there can be none.

        The record's moves are as the file spells them: the framework has the board read them.
        """

    def write(self, game: GameRecord) -> str | None:
        """The game's text, or None if the format is not for its board."""


class RegisterFormat(Protocol):
    def __call__(self, suffix: str, factory: Callable[[Any], GameFormat]) -> None:
        """`factory(registry)` is called for a file whose name ends in a dot and `suffix`."""


class RegisterCommand(Protocol):
    def __call__(
        self, name: str, function: Callable[..., object], *, menu: str = "", fallback: bool = False
    ) -> None:
        """`function` is a typer command. With a `menu` title it is also offered in the menu."""


@hookspec
def register_boards(register: RegisterBoard) -> None:
    """Add games."""


@hookspec
def register_players(register: RegisterPlayer) -> None:
    """Add players."""


@hookspec
def register_solvers(register: RegisterSolver) -> None:
    """Add exact solvers, which are asked before the generic search."""


@hookspec
def register_engines(register: RegisterEngine) -> None:
    """Add searches for some boards, which `minimax` and `analyse` use under the clock."""


@hookspec
def register_transports(register: RegisterTransport) -> None:
    """Add ways to reach the player in `name@scheme://address`. A bare `@` means `grpc`."""


@hookspec
def register_protocols(register: RegisterProtocol) -> None:
    """Add ways to talk to a program, for `NAME:run=COMMAND` and a bot.toml's `protocol`."""


@hookspec
def register_formats(register: RegisterFormat) -> None:
    """Add kinds of file that games are read from and exported to."""


@hookspec
def register_commands(register: RegisterCommand) -> None:
    """Add commands to the command line."""


@hookspec
def game_started(game: GameRecord) -> None:
    """A game begins; its `moves` are the opening."""


@hookspec
def move_played(game: GameRecord, move: Move, board: Board) -> None:
    """`move`, the last of `game.moves`, led to `board`."""


@hookspec
def game_finished(game: GameRecord) -> None:
    """A game has its result."""
