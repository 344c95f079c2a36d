"""Talking to a program in lines of text. Every protocol's adapter does so through this."""

import contextlib
import math
import re
import time
from collections.abc import Callable

from plyground.core.turn import Forfeit, Killed
from plyground.isolation.launch import Launch
from plyground.isolation.process import Process
from plyground.isolation.worker import Overdue

_LOOK_SECONDS = 0.5
_LAST_WORDS_SECONDS = 0.3
_SETTLE_SECONDS = 0.05
_FLUSH = (
    "end each line with a newline, and flush the output after it: fflush(stdout) in C, "
    "std::endl in C++, System.out.flush() in Java, print(..., flush=True) in Python"
)


class Stuck(Overdue):
    """The program was not slow: its answer never left it."""


class Conversation:
    """The framework's `Program`. Whoever calls the adapter sets the time with `allow`."""

    def __init__(self, launch: Callable[[], Launch]) -> None:
        self._launch = launch
        self._restless = 0  # how many times running it has failed to settle
        self.process = Process(launch())
        self._seconds, self._deadline = math.inf, math.inf

    def allow(self, seconds: float) -> None:
        """Start the clock. What the program has printed unasked goes to its log."""
        self.process.log_unread()
        self._seconds, self._deadline = seconds, self.process.clock.start() + seconds

    def send(self, *lines: str) -> None:
        """Write lines, without waiting."""
        self.process.send("".join(f"{line}\n" for line in lines).encode(errors="replace"))

    def expect(self, pattern: str) -> re.Match[str]:
        """The next line that matches whole, less its outer spaces. The others go to the log."""
        process, idle_looks = self.process, 0
        while not self._is_overdue() and idle_looks < 2:
            if found := self.poll(pattern, _LOOK_SECONDS):
                return found
            idle_looks = idle_looks + 1 if process.activity.waits_for_input() else 0
        raise self._silence(pattern, stuck=idle_looks > 0)

    def poll(self, pattern: str, seconds: float) -> re.Match[str] | None:
        """As `expect`, but None if no such line comes within `seconds`, or the time allowed."""
        if self._is_overdue():
            return None  # even if there is one, or a flood of lines would never be late
        now = self.process.clock.tick()
        try:
            return self._read(pattern, min(self._deadline, now + seconds))
        except EOFError:
            self.process.close()
            kind = Killed if self.process.was_killed else Forfeit
            raise kind("crash", self.process.ending(), output=self.output()) from None

    def settle(self) -> None:
        """Wait a moment for it to fall idle, unless it has shown that it thinks all the time."""
        if self._restless >= 2:
            return
        until = time.monotonic() + _SETTLE_SECONDS
        while not (asleep := self.process.activity.is_asleep()) and time.monotonic() < until:
            time.sleep(_SETTLE_SECONDS / 200)
        self._restless = 0 if asleep else self._restless + 1

    def restart(self) -> None:
        """Replace the program with a new run of it."""
        left = self._deadline - self.process.clock.tick()
        self.close()
        self.process = Process(self._launch())
        self._deadline = self.process.clock.start() + left

    def output(self) -> str:
        """The end of its log."""
        return self.process.output.decode(errors="replace")

    def close(self) -> None:
        """End its input, give it a moment to end by itself, and then make sure."""
        if self.process.running:
            self._last_words("(?!)")
        self.process.close()

    def _is_overdue(self) -> bool:
        clock = self.process.clock
        return clock.tick() >= self._deadline and clock.corrected() >= self._deadline

    def _read(self, pattern: str, deadline: float) -> re.Match[str] | None:
        while (line := self.process.receive(deadline)) is not None:
            if found := re.fullmatch(pattern, line.decode(errors="replace").strip("\ufeff \t")):
                return found
            self.process.log(line + b"\n")
            if self.process.clock.tick() > deadline:
                break
        return None

    def _last_words(self, pattern: str) -> bool:
        """Whether it says this once its input has ended, when most programs flush and exit."""
        self.process.end_input()
        with contextlib.suppress(EOFError):
            return bool(self._read(pattern, self.process.clock.start() + _LAST_WORDS_SECONDS))
        return False

    def _silence(self, pattern: str, *, stuck: bool) -> Overdue:
        """`stuck` means that it was seen waiting for input, and so was not merely slow."""
        late, late_anyway = f"gave no answer in {self._seconds:g} s", False
        if not stuck:
            with contextlib.suppress(EOFError):
                late_anyway = bool(
                    self._read(pattern, self.process.clock.start() + _LAST_WORDS_SECONDS)
                )
        if not late_anyway and self._last_words(pattern):
            message = f"did not send its answer until its input ended; {_FLUSH}"
        elif stuck:
            message = f"waited for more input when it should have answered; {_FLUSH}"
        else:
            message = late
        self.process.close()
        return (Overdue if message == late else Stuck)("timeout", message, output=self.output())
