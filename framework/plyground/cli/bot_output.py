"""Showing what bots print, for `--verbose`."""

from collections.abc import Sequence

from plyground.matches.game import Game
from plyground.matches.referee import Listener, PlayedMove
from plyground.seats.base import Seat
from plyground.seats.host import show_logs
from plyground.terminal import say
from plyground.text import without_secrets

_FIRST_BYTES = 20_000
_LAST_BYTES = 4000


class BotOutput(Listener):
    """Passes on what bots print and log, a line at a time, as they do so."""

    def __init__(self, seats: Sequence[Seat]) -> None:
        self._printers = [_LinePrinter(seat.name) for seat in seats]
        for seat, printer in zip(seats, self._printers, strict=True):
            seat.on_output = printer.add
        show_logs()  # for the players in this process

    def moved(self, game: Game, move: PlayedMove) -> None:
        self.end_move()

    def finished(self, game: Game) -> None:
        self.end_move()

    def end_move(self) -> None:
        """Print what has been held back."""
        for printer in self._printers:
            printer.end_move()


class _LinePrinter:
    """Prints one bot's output under its name. Of a flood in one move, it prints the two ends."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._unprinted = b""
        self._bytes_this_move = 0

    def add(self, printed: bytes) -> None:
        self._bytes_this_move += len(printed)
        self._unprinted += printed
        if self._bytes_this_move > _FIRST_BYTES:
            self._unprinted = self._unprinted[-_LAST_BYTES:]
            return
        *lines, self._unprinted = self._unprinted.split(b"\n")
        for line in lines:
            self._say(line)

    def end_move(self) -> None:
        if len(self._unprinted) >= _LAST_BYTES and self._bytes_this_move > _FIRST_BYTES:
            self._say(b"[earlier output dropped]")
        for line in self._unprinted.splitlines():
            self._say(line)
        self._unprinted = b""
        self._bytes_this_move = 0

    def _say(self, line: bytes) -> None:
        text = without_secrets(line.decode(errors="replace").removesuffix("\r"))
        say(f"[{self._name}] {text}", wrap=False, error=True)
