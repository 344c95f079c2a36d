"""Talking to a program in lines of text. Every protocol's adapter does so through this."""

import math
import re
import time
from collections.abc import Callable

from plyground.core.turn import Forfeit
from plyground.errors import Killed
from plyground.isolation.launch import Launch
from plyground.isolation.process import Process
from plyground.text import one_line, without_secrets

# The seconds between looks at whether a silent program is waiting for input.
_SHORTEST_LOOK, _LONGEST_LOOK = 0.05, 0.5
_LAST_WORDS_SECONDS = 0.3
SETTLE_SECONDS = 0.05
_SETTLE_STEP_SECONDS = 0.00025
_NO_LINE = "(?!)"  # a pattern that nothing matches
_UNSEEN = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\0\ufeff]")
"""What a terminal would not show: colours, the zero that ends a C string, and a byte order mark."""
_FLUSH_ADVICE = (
    "A program must answer as it reads, end each line with a newline, and flush its output: "
    "fflush(stdout) in C, std::endl in C++, System.out.flush() in Java, print(..., flush=True) in "
    "Python"
)


class Conversation:
    """The framework's `Program`. Whoever calls the adapter sets its time with `allow`."""

    def __init__(self, new_launch: Callable[[], Launch]) -> None:
        self._new_launch = new_launch
        launch = new_launch()
        self.process = Process(launch)
        self.memory = launch.limits.memory if launch.limits else None
        self._deadline = math.inf
        self._time_allowed = (math.inf, "")
        self._sent = ""
        """The last line that it was sent."""
        self._heard = ""
        """The last line that it has printed since its clock was started."""
        self._failures_to_settle = 0

    def allow(self, seconds: float, terms: str = "") -> None:
        """Start the clock. `terms` follows the seconds in the message, if the program is late.

        What the program has printed unasked goes to its log.
        """
        self.process.log_unread()
        self._heard = ""
        self._time_allowed = seconds, terms
        self._deadline = self.process.clock.start() + seconds

    def send(self, *lines: str) -> None:
        """Write lines, without waiting."""
        self.process.send("".join(f"{line}\n" for line in lines).encode(errors="replace"))
        if lines:
            self._sent = lines[-1]

    def expect(self, pattern: str, awaited: str = "", to: str = "") -> re.Match[str]:
        """Return the next line that matches whole, less its outer spaces. Log the others."""
        if found := self.poll(pattern, math.inf, awaited, to):
            return found
        message = self._explain_silence(pattern, self._exchange(pattern, awaited, to))
        self.process.close()
        raise Forfeit("timeout", message, output=self.process.output)

    def poll(
        self, pattern: str, seconds: float, awaited: str = "", to: str = ""
    ) -> re.Match[str] | None:
        """As `expect`, but return None if no such line comes in `seconds`, or the time allowed."""
        process = self.process
        try:
            return self._read_while_it_works(pattern, process.clock.tick() + seconds)
        except EOFError:
            process.close()
        exchange = self._exchange(pattern, awaited, to)
        message = f"{process.ending()}; it did not answer {exchange}, and {self._what_came()}"
        if process.was_killed:
            raise Killed(message, output=process.output)
        raise Forfeit("crash", message, output=process.output)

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
        self._heard = ""
        self._deadline = self.process.clock.start() + seconds_left

    def close(self) -> None:
        """End its input, give it a moment to end by itself, and then make sure."""
        if self.process.running:
            self.process.end_input()
            self._says_soon(_NO_LINE)
        self.process.close()

    def _read_while_it_works(self, pattern: str, until: float) -> re.Match[str] | None:
        """Give up early on a program that waits for input, as nothing more can come from it."""
        clock = self.process.clock
        seconds = _SHORTEST_LOOK
        was_waiting = False
        # The time is tested first, or a flood of lines would never be late.
        while not clock.has_passed(self._deadline):
            if found := self._read(pattern, min(self._deadline, until, clock.tick() + seconds)):
                return found
            is_waiting = self.process.activity.waits_for_input()
            if (is_waiting and was_waiting) or clock.tick() >= until:
                break
            was_waiting = is_waiting
            seconds = _SHORTEST_LOOK if is_waiting else min(2 * seconds, _LONGEST_LOOK)
        return None

    def _read(self, pattern: str, deadline: float) -> re.Match[str] | None:
        while (line := self.process.receive(deadline)) is not None:
            text = _as_seen(line)
            self._heard = text or self._heard
            if found := re.fullmatch(pattern, text):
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

    def _exchange(self, pattern: str, awaited: str, to: str) -> str:
        """What was sent and awaited, in words that follow "It did not answer"."""
        awaited = awaited or f"a line that matches {_quoted(pattern)}"
        if sent := (to or self._sent).strip():
            return f"{_quoted(sent)} with {awaited}"
        return f"with {awaited}"

    def _what_came(self) -> str:
        if self._heard:
            return f"its last line was {_quoted(self._heard)}"
        return "no answer or other line came on its standard output"

    def _explain_silence(self, pattern: str, exchange: str) -> str:
        """Say what was seen. To see whether it holds an answer back, its input is ended."""
        process = self.process
        failure = f"did not answer {exchange}"
        came = self._what_came()
        is_idle = process.activity.is_asleep()
        if process.activity.waits_for_input() or not process.clock.has_passed(self._deadline):
            came += ", and it went on to wait for more input"
        else:
            seconds, terms = self._time_allowed
            failure += f" in {seconds:g} s{terms}"
        *lines, unended = _as_seen(process.log_unread()).split("\n")
        if unended:
            return f"{failure}; it printed {_quoted(unended)} with no newline after it"
        if is_idle and not lines and not self._says_soon(pattern):
            process.end_input()  # at which most programs flush their output and exit
            if self._says_soon(pattern):
                answer = _quoted(self._heard)
                return f"{failure}; {answer} came only once its input was ended. {_FLUSH_ADVICE}"
        return f"{failure}; {came}"


def _as_seen(printed: bytes) -> str:
    text = printed.decode(errors="replace")
    if not text.isprintable():  # which is ten times as quick as the search
        text = _UNSEEN.sub("", text)
    return text.strip(" \t")


def _quoted(line: str) -> str:
    return f"`{one_line(without_secrets(line), 80)}`"
