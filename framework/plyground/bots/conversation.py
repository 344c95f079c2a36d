"""Talking to a program in lines of text. Every protocol's adapter does so through this."""

import math
import re
import time
from collections.abc import Callable

from plyground.core.turn import Forfeit
from plyground.errors import Killed
from plyground.isolation.launch import Launch
from plyground.isolation.process import Process

_LOOK_SECONDS = 0.5  # between looks at whether a silent program is waiting for input
_LAST_WORDS_SECONDS = 0.3
SETTLE_SECONDS = 0.05
_SETTLE_STEP_SECONDS = 0.00025
_NO_LINE = "(?!)"  # a pattern that nothing matches
_FLUSH_ADVICE = (
    "end each line with a newline, and flush the output after it: fflush(stdout) in C, "
    "std::endl in C++, System.out.flush() in Java, print(..., flush=True) in Python"
)


class Conversation:
    """The framework's `Program`. Whoever calls the adapter sets its time with `allow`."""

    def __init__(self, new_launch: Callable[[], Launch]) -> None:
        self._new_launch = new_launch
        self.process = Process(new_launch())
        self._deadline = math.inf
        self._late_message = ""
        self._failures_to_settle = 0

    def allow(self, seconds: float, terms: str = "") -> None:
        """Start the clock. `terms` ends the message if the program is late.

        What the program has printed unasked goes to its log.
        """
        self.process.log_unread()
        self._late_message = f"gave no answer in {seconds:g} s{terms}"
        self._deadline = self.process.clock.start() + seconds

    def send(self, *lines: str) -> None:
        """Write lines, without waiting."""
        self.process.send("".join(f"{line}\n" for line in lines).encode(errors="replace"))

    def expect(self, pattern: str) -> re.Match[str]:
        """Return the next line that matches whole, less its outer spaces. Log the others."""
        times_seen_waiting = 0
        while times_seen_waiting < 2 and not self.process.clock.has_passed(self._deadline):
            if found := self.poll(pattern, _LOOK_SECONDS):
                return found
            if self.process.activity.waits_for_input():
                times_seen_waiting += 1
            else:
                times_seen_waiting = 0
        message = self._explain_silence(pattern, is_waiting=times_seen_waiting > 0)
        self.process.close()
        raise Forfeit("timeout", message, output=self.process.output)

    def poll(self, pattern: str, seconds: float) -> re.Match[str] | None:
        """As `expect`, but return None if no such line comes in `seconds`, or the time allowed."""
        process = self.process
        if process.clock.has_passed(self._deadline):
            return None  # even if there is a line, or a flood of them would never be late
        try:
            return self._read(pattern, min(self._deadline, process.clock.tick() + seconds))
        except EOFError:
            process.close()
            if process.was_killed:
                raise Killed(process.ending(), output=process.output) from None
            raise Forfeit("crash", process.ending(), output=process.output) from None

    def settle(self) -> None:
        """Wait a moment for it to fall idle, unless it has shown that it thinks all the time."""
        if self._failures_to_settle >= 2:
            return
        until = time.monotonic() + SETTLE_SECONDS
        while not self.process.activity.is_asleep():
            if time.monotonic() >= until:
                self._failures_to_settle += 1
                return
            time.sleep(_SETTLE_STEP_SECONDS)
        self._failures_to_settle = 0

    def restart(self) -> None:
        """Replace the program with a new run of it."""
        seconds_left = self._deadline - self.process.clock.tick()
        self.close()
        self.process = Process(self._new_launch())
        self._deadline = self.process.clock.start() + seconds_left

    def close(self) -> None:
        """End its input, give it a moment to end by itself, and then make sure."""
        if self.process.running:
            self.process.end_input()
            self._says_soon(_NO_LINE)
        self.process.close()

    def _read(self, pattern: str, deadline: float) -> re.Match[str] | None:
        while (line := self.process.receive(deadline)) is not None:
            # A C# bot that writes through `new StreamWriter(stdout, Encoding.UTF8)` puts a byte
            # order mark before its first line, which would then never match.
            if found := re.fullmatch(pattern, line.decode("utf-8-sig", "replace").strip(" \t")):
                return found
            self.process.log(line + b"\n")
            if self.process.clock.tick() > deadline:
                break
        return None

    def _says_soon(self, pattern: str) -> bool:
        try:
            return bool(self._read(pattern, self.process.clock.start() + _LAST_WORDS_SECONDS))
        except EOFError:
            return False

    def _explain_silence(self, pattern: str, *, is_waiting: bool) -> str:
        """Tell a program that is slow from one whose answer is stuck in its own buffer."""
        if not is_waiting and self._says_soon(pattern):
            return self._late_message
        self.process.end_input()  # at which most programs flush their output and exit
        if self._says_soon(pattern):
            return f"did not send its answer until its input ended; {_FLUSH_ADVICE}"
        if is_waiting:
            return f"waited for more input when it should have answered; {_FLUSH_ADVICE}"
        return self._late_message
