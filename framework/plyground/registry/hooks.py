"""The hooks that a plugin may implement. Plugins arrive by the entry-point group `plyground`.

Each `register_` hook is given a function, whose type is the `Register` class of the same name.
What is registered as a `fallback` gives up its name to any other plugin that claims it. All that
comes with Plyground does so too.
"""

import ast
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

import pluggy

from plyground.core.board import Board
from plyground.core.encoding import Encoding
from plyground.core.engine import Engine, EngineFunction, SolverFunction
from plyground.core.moves import Move, Side
from plyground.core.playout import Playout
from plyground.core.record import GameRecord
from plyground.core.turn import Player
from plyground.registry.catalog import LAST_IN_MENU
from plyground.registry.families import GameInfo

hookspec = pluggy.HookspecMarker("plyground")
hookimpl = pluggy.HookimplMarker("plyground")


class RegisterBoard(Protocol):
    def __call__(
        self,
        name: str,
        factory: Callable[..., Board],
        *,
        title: str = "",
        order: int = LAST_IN_MENU,
        fallback: bool = False,
        revision: int = 1,
        later_options: Collection[str] = (),
        check: Callable[..., None] | None = None,
        can_win: Callable[[Any, Side], bool] | None = None,
        playout: Playout | None = None,
        encoding: Callable[[Any], Encoding] | None = None,
        models: Iterable[str | os.PathLike[str]] = (),
        move_number: Callable[[Any, int], str] | None = None,
        split_fen: Callable[[str], tuple[str, str]] | None = None,
        parses_strictly: bool = False,
        without_draws: Mapping[str, str] | None = None,
        family: Callable[[], Sequence[GameInfo]] | None = None,
    ) -> None:
        """`factory` gives the initial board. Its annotated parameters are the board's options.

        - `title` is what menus call it, and they are sorted by `order` and then by title.
        - `revision` must be raised when the rules change.
        - `later_options` are left out of a spec while they are at their defaults, so that adding
          one keeps stored scores.
        - `check(**options)` raises ValueError for a start that no new game may have. Games that
          were already played from it still open.
        - `can_win(board, side)` is false if no line of play lets that side win. Its opponent then
          draws by running out of time.
        - `playout` plays random games faster than the board's own methods can.
        - `encoding(start)` gives the `Encoding` to learn from, in place of the one worked out.
        - `models` are files that `plyground train` wrote, for `computer` to play with. A relative
          path starts from the folder of the hook's own file.
        - `move_number(board, ply)` numbers the next move as the game's players do, such as "10."
          or "19...". Without it, moves are counted from 1.
        - `split_fen(text)` parts a FEN from whatever follows it, such as moves or a score.
        - `parses_strictly` promises that `parse_move` gives only legal moves, and none once the
          game is over. Files of games are then read without listing the legal moves.
        - `without_draws` are the options that turn off the draws which people must claim. An
          archive's game that goes on past such a draw is read with them.
        - `family()` lists the games of a board that plays several, so that menus can offer each.
        """


class RegisterPlayer(Protocol):
    def __call__(
        self,
        name: str,
        factory: Callable[..., Player],
        *,
        title: str = "",
        order: int = LAST_IN_MENU,
        fallback: bool = False,
        revision: int = 1,
        boards: Collection[str] | None = None,
        interactive: bool = False,
        reuse: bool = False,
        in_menus: bool = True,
        files: Callable[..., Sequence[Path]] | None = None,
        levels: Mapping[int, str] = ...,
        fixed_effort: Callable[..., str] | None = None,
    ) -> None:
        """`factory` makes the player, once for each seat in each game.

        - `title` and `order` are as for a board.
        - `revision` must be raised when its moves change.
        - `boards` names the only boards that it plays.
        - `interactive` marks a person at the terminal.
        - `reuse` builds it once for each process. It is then closed when the process ends.
        - `in_menus` is false for a player that can play only once the user has set something up.
        - `files(board_spec, registry, **options)` gives the paths of the files that decide its
          moves there. Its stored games count only while those are unchanged. It is called before
          each game, off the clock, and may refuse to play by raising `SpecError`.
        - `levels` has each value of its option `level`, weakest first, with a few words on it.
        - `fixed_effort(**options)` says why its moves would depend on the machine's speed with
          those options, or gives "" if they would not.
        """


class RegisterSolver(Protocol):
    def __call__(
        self, name: str, solver: Engine | SolverFunction, *, fallback: bool = False
    ) -> None:
        """A function `solver(board, limit)` gives the board's value, or None to decline.

        If it has `prepare(board)`, that is called off the clock, for boards of every game.
        """


class RegisterEngine(Protocol):
    def __call__(
        self, name: str, engine: Engine | EngineFunction, *, fallback: bool = False
    ) -> None:
        """A function `engine(board, limit)` searches for `limit.seconds`, or gives None to decline.

        If it has `prepare(board)`, that is called off the clock, for boards of every game.
        """


class RegisterTransport(Protocol):
    def __call__(
        self, scheme: str, connect: Callable[[str, str, float], Player], *, fallback: bool = False
    ) -> None:
        """`connect(player_spec, address, grace_seconds)` gives a player, once for each match."""


class Program(Protocol):
    """A running program, as a protocol sees it. The framework keeps its time and its log."""

    memory: int | None
    """The megabytes that it may use, if it has a limit."""

    def send(self, *lines: str) -> None:
        """Write lines to its standard input."""

    def expect(self, pattern: str, awaited: str = "", to: str = "") -> re.Match[str]:
        """Wait for a line that matches the whole pattern, and raise `Forfeit` if none comes.

        Other lines go to its log. The forfeit reads "It did not answer `TO` with AWAITED", where
        `to` is the last line that was sent, unless it is given.
        """

    def poll(
        self, pattern: str, seconds: float, awaited: str = "", to: str = ""
    ) -> re.Match[str] | None:
        """As `expect`, but None if no such line comes in `seconds`, or it waits for input."""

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
        fallback: bool = False,
        fixed_effort: Callable[..., str] | None = None,
        serve: Callable[[Any, Any], None] | None = None,
        usual_board: str | None = None,
    ) -> None:
        """`connect(program, options)` greets a new process. The player may also have `quit()`.

        Any further parameters, which need defaults, are settings: `NAME:depth=4,run=COMMAND`.
        `fixed_effort(**settings)` is as for a player.

        `serve(caller, player)` is the other direction, for `plyground engine`: it answers a
        `Caller` with the moves of a `HostedPlayer`, on `usual_board` unless the user names one.
        """


class GameFormat(Protocol):
    """A way to write games as text. One is made for each file."""

    def read(self, lines: Iterable[str]) -> Iterator[tuple[int, GameRecord | str]]:
        """For each game, the number of its first line, and its record or why it cannot be read.

        The record's moves are as the file spells them: the framework has the board read them.
        """

    def write(self, game: GameRecord) -> str | None:
        """The game's text, or None if the format is not for its board."""


class RegisterFormat(Protocol):
    def __call__(
        self,
        suffix: str,
        factory: Callable[[Any], GameFormat],
        *,
        fallback: bool = False,
        writes_reviews: bool = False,
    ) -> None:
        """`factory(registry)` is called for a file whose name ends in a dot and `suffix`.

        With `writes_reviews`, its `write` may also be given a list of `ReviewedMove`.
        """


class Script(Protocol):
    """A bot's Python file, which has been run."""

    path: str
    module: ModuleType

    def run(self) -> None:
        """Run the file afresh."""


class BotAdapter(Protocol):
    """Plays Python files that were written for another framework, and have no `choose_move`.

    It may also have `hosted_folder`, the absolute path at which its framework puts a bot's files,
    and `pip_names`, which gives the package to install for each of that framework's modules.
    """

    def __call__(self, script: Script) -> Player:
        """The player for a file that it recognises."""

    def recognises(self, tree: ast.Module) -> bool:
        """Whether a file is one of its kind, from the syntax alone."""

    def advice(self, tree: ast.Module) -> str:
        """What a file that is nearly of its kind should change, or else nothing."""

    def overage(self, board: Board) -> float:
        """The bank of seconds that covers its late moves in one game, in place of the grace."""


class RegisterAdapter(Protocol):
    def __call__(self, name: str, adapter: BotAdapter, *, fallback: bool = False) -> None:
        """`adapter` is asked about each Python bot that has no `choose_move`."""


class RegisterSchedule(Protocol):
    def __call__(self, name: str, schedule: type[Any], *, fallback: bool = False) -> None:
        """`schedule` is a subclass of `Schedule`, for `plyground tournament --format NAME`."""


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
    """Add ways to reach the player in `name@scheme://address`. A bare `@` means `auto`."""


@hookspec
def register_protocols(register: RegisterProtocol) -> None:
    """Add ways to talk to a program, for `NAME:run=COMMAND` and a bot.toml's `protocol`."""


@hookspec
def register_formats(register: RegisterFormat) -> None:
    """Add kinds of file that games are read from and exported to."""


@hookspec
def register_adapters(register: RegisterAdapter) -> None:
    """Add ways to play the bots of other frameworks."""


@hookspec
def register_schedules(register: RegisterSchedule) -> None:
    """Add tournament formats."""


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
