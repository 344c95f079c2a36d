"""A worker: an object that lives in a supervised child process, and is called with JSON."""

import json
import math
from collections.abc import Callable
from typing import Any

from plyground import errors
from plyground.clocks.clock import ChildClock
from plyground.core.turn import FORFEIT_CODES, Forfeit, ForfeitCode, Killed
from plyground.isolation.launch import Launch
from plyground.isolation.process import Process

# A child is not believed if it says that the machine has failed, so `NoResult` is not among these.
_ERRORS = {
    error.__name__: error
    for error in (
        errors.SpecError,
        errors.UnknownNameError,
        errors.IllegalMoveError,
        errors.BoardError,
    )
}
_INTERRUPT_SECONDS = 0.25
_POLL_SECONDS = 0.02
_MAX_NOTES, _MAX_NOTE_CHARS = 5000, 4096


class Overdue(Forfeit):
    """The parent stopped waiting. A child may also raise a `timeout` of its own."""


class Worker:
    """Builds `handler(*arguments)` in a child, `handler` being `"module:name"`.

    The child cannot hang, crash or outlive its parent, nor can anything that it starts. Whatever
    goes wrong in it is raised here: a `PlygroundError` as itself, and all else as a `Forfeit`.
    `memory` caps it in megabytes, on Linux. One thread at a time may use a worker.
    """

    def __init__(
        self, handler: str, *arguments: object, startup_time: float = 60, memory: int | None = None
    ) -> None:
        self._begin(Launch(memory=memory), handler, arguments, startup_time)

    def _begin(self, launch: Launch, handler: str, arguments: object, seconds: float) -> None:
        self._began = 0.0
        self.notes: set[str] = set()
        """What the child has said with `child.note`."""
        self._process = Process(launch)
        try:
            self.call("begin", handler, arguments, timeout=seconds)
        except BaseException:
            self.close()
            raise

    @property
    def alive(self) -> bool:
        """Whether it can take another call."""
        return self._process.running

    def call(
        self,
        method: str,
        *arguments: object,
        timeout: float,
        wanted: Callable[[], bool] | None = None,
    ) -> Any:
        """Call a method of the handler, with arguments and a result that JSON can carry.

        After `timeout` seconds, or once `wanted()` is false, the call is interrupted and forfeits
        with `timeout`. A child that ignores the interruption is killed.
        """
        clock = self._process.clock
        self._began = clock.start(has_deadline=timeout < math.inf)
        deadline = self._began + timeout
        self._process.send(json.dumps((method, *arguments)).encode() + b"\n")
        while True:
            until = min(deadline, clock.tick() + _POLL_SECONDS) if wanted else deadline
            match self._reply(until):
                case ["ok", result]:
                    return result
                case None if until < deadline and wanted and wanted():
                    continue
                case None if until == deadline and clock.corrected() < deadline:
                    continue
                case None:
                    late = f"gave no answer in {timeout:g} s"
                    raise self._forfeit("timeout", late, self._stop(), Overdue)
                case ["forfeit", code, str(message), str(trace), spent] if code in FORFEIT_CODES:
                    if spent:
                        self.close()
                    raise self._forfeit(code, message, trace)
                case ["error", str(name), str(message)]:
                    raise _ERRORS.get(name, errors.PlygroundError)(message)
                case ["ended"]:
                    self.close()
                    kind = Killed if self._process.was_killed else Forfeit
                    raise self._forfeit("crash", self._process.ending(), kind=kind)
                case _:
                    self.close()
                    raise self._forfeit("crash", "wrote to a pipe that is not its own")

    @property
    def clock(self) -> ChildClock:
        """What times its calls."""
        return self._process.clock

    def elapsed(self) -> float:
        """The seconds since its last call began, less any that a busy machine took from it."""
        return self._process.clock.corrected() - self._began

    def output(self) -> str:
        """The last few thousand characters that the child printed since this was last asked."""
        return self._process.new_output()

    def forget_output(self) -> None:
        """Leave what has been printed so far out of later forfeits."""
        self._process.forget_output()

    def close(self) -> None:
        """End the child, and all that it started."""
        self._process.close()

    def _reply(self, deadline: float) -> Any:
        """The next message that is no note; None if there is none by `deadline`."""
        while True:
            try:
                line = self._process.receive(deadline)
                message = None if line is None else json.loads(line.decode()) or []
            except EOFError:
                return ["ended"]
            except (ValueError, RecursionError):
                return []
            match message:
                case ["note", str(text)]:
                    self._keep_note(text)
                case _:
                    return message
            if self._process.clock.tick() > deadline:
                return None

    def _keep_note(self, text: str) -> None:
        if len(self.notes) < _MAX_NOTES and len(text) <= _MAX_NOTE_CHARS:
            self.notes.add(text)

    def _stop(self) -> str:
        """Interrupt the call, and return the traceback of where it had got to."""
        if self._process.interrupt():
            match self._reply(self._process.clock.start() + _INTERRUPT_SECONDS):
                case ["forfeit", _, _, str(trace), _]:
                    return trace.rpartition("\n")[0]
                case ["ok" | "error", *_]:
                    return ""
        self.close()
        return ""

    def _forfeit(
        self, code: ForfeitCode, message: str, traceback: str = "", kind: type[Forfeit] = Forfeit
    ) -> Forfeit:
        output = errors.without_our_frames(self._process.output.decode(errors="replace"))
        return kind(code, message[:1000], traceback[-errors.TRACEBACK_CHARS :], output)


class LaunchedWorker(Worker):
    """A worker whose start the framework sets in full."""

    def __init__(self, launch: Launch, handler: str, *arguments: object, seconds: float) -> None:
        self._begin(launch, handler, arguments, seconds)
