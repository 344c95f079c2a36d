"""A worker: an object that lives in a supervised child process, and is called with JSON."""

import json
import math
from collections.abc import Callable
from typing import Any

from plyground import errors
from plyground.clocks.clock import ChildClock
from plyground.clocks.interrupts import Interrupted
from plyground.core.replies import json_ready
from plyground.core.turn import FORFEIT_CODES, Forfeit
from plyground.errors import ChildError, Killed, Overdue, Unavailable
from plyground.isolation.launch import Launch
from plyground.isolation.process import Process
from plyground.text import without_secrets

# A child is not believed if it says that the machine has failed, so `NoResult` is not among these.
# Whether it is believed that it is `Unavailable` is for its seat to say.
_BELIEVED = errors.SpecError, errors.UnknownNameError, errors.IllegalMoveError, errors.BoardError
_ERRORS_BY_NAME = {error.__name__: error for error in _BELIEVED}
_INTERRUPT_SECONDS = 0.25
_POLL_SECONDS = 0.02
_MAX_MESSAGE_CHARS = 1000
_encode = json.JSONEncoder().encode  # at every move, these cost less than `dumps` and `loads`
_decode = json.JSONDecoder().decode


class Worker:
    """Builds `handler(*arguments)` in a child process, where `handler` is `"module:name"`.

    A worker is no sandbox: its code has your permissions, your files and your network. It only
    contains accidents. The child cannot hang or crash its parent, and nothing that it starts
    outlives the parent.

    A `PlygroundError` or a `Forfeit` that the handler raises is raised here as itself. Any other
    failure is a `ChildError`. One thread at a time may use a worker.

    `launch` says how the child starts, and `on_note` is given whatever it passes to `child.note`.
    """

    def __init__(
        self,
        handler: str,
        *arguments: object,
        startup_time: float = 60,
        launch: Launch | None = None,
        on_note: Callable[[str], None] | None = None,
    ) -> None:
        self._on_note = on_note
        self._call_began = 0.0
        self._timeout = 0.0
        self._reply: Any = None
        self._process = Process(launch or Launch())
        try:
            self.call("begin", handler, arguments, timeout=startup_time)
        except BaseException:
            self.close()
            raise

    @property
    def alive(self) -> bool:
        """Whether it can take another call."""
        return self._process.running

    @property
    def clock(self) -> ChildClock:
        """The clock that times its calls."""
        return self._process.clock

    def call(
        self,
        method: str,
        *arguments: object,
        timeout: float,
        wanted: Callable[[], bool] | None = None,
    ) -> Any:
        """Call a method of the handler, with arguments and a result that JSON can carry.

        After `timeout` seconds, or once `wanted()` is false, the call is interrupted and raises
        `Overdue`. A child that ignores the interruption is killed.
        """
        self.send(method, *arguments, timeout=timeout)
        return self.result(wanted)

    def send(self, method: str, *arguments: object, timeout: float) -> None:
        """Begin a `call`. Its `result` must be taken before the next, perhaps by another thread."""
        self._timeout = timeout
        self._reply = None
        self._call_began = self._process.clock.start(has_deadline=timeout < math.inf)
        self._process.send(_encode((method, *arguments)).encode() + b"\n")

    def has_result(self, seconds: float) -> bool:
        """Wait until this long after `send`, and say whether `result` would return at once."""
        if self._reply is None:
            self._reply = self._wait_for_reply(self._call_began + seconds)
        return isinstance(self._reply, list) and self._reply[0] == "ok"

    def result(self, wanted: Callable[[], bool] | None = None) -> Any:
        """Finish the `call` that `send` began."""
        timeout = self._timeout
        try:
            reply = self._reply or self._wait_for_reply(self._call_began + timeout, wanted)
        except (KeyboardInterrupt, Interrupted):
            self._interrupt()  # or its reply would pass for that of the next call
            raise
        match reply:
            case ["ok", result]:
                return result
            case None:
                traceback = self._interrupt()
                raise Overdue(*self._details(f"gave no answer in {timeout:g} s", traceback))
        raise self._error(reply)

    def elapsed(self) -> float:
        """The seconds since its last call began, less any that a busy machine took from it."""
        return self._process.clock.corrected() - self._call_began

    def output(self) -> str:
        """The last few thousand characters that the child printed since this was last asked."""
        output = self._process.output
        self._process.forget_output()
        return output

    def forget_output(self) -> None:
        """Leave what has been printed so far out of later errors."""
        self._process.forget_output()

    def stop(self, seconds: float) -> None:
        """Give the child up to this long to run its `atexit` handlers, and then `close` it."""
        try:
            if self.alive:
                self._process.interrupt()  # in case it is still at a call that it has answered
                # Closing its input would not do, as a fork of this process may hold that open.
                self._process.send(b"[]\n")
                self._wait_for_reply(self._process.clock.start() + seconds)
        finally:
            self.close()

    def close(self) -> None:
        """End the child at once, and all that it started."""
        self._process.close()

    def _wait_for_reply(self, deadline: float, wanted: Callable[[], bool] | None = None) -> Any:
        """Return None if the deadline passes first, or the reply is no longer wanted."""
        clock = self._process.clock
        while True:
            until = min(deadline, clock.tick() + _POLL_SECONDS) if wanted else deadline
            try:
                line = self._process.receive(until)
                message = _decode(line.decode()) if line else None
            except EOFError:
                return ["ended"]
            except (ValueError, RecursionError):
                return ["garbled"]
            match message:
                case ["note", str(text)]:
                    if self._on_note:
                        self._on_note(text)
                case _ if line:
                    return message or ["garbled"]
            if (wanted and not wanted()) or clock.has_passed(deadline):
                return None

    def _error(self, reply: Any) -> Exception:
        """Return what to raise for any reply but a result."""
        match reply:
            case ["error", str(name), str(message)]:
                return _ERRORS_BY_NAME.get(name, errors.PlygroundError)(message)
            case ["unavailable", str(message), float(retry_after)]:
                return Unavailable(self._details(message)[0], retry_after)
            case ["forfeit", code, str(message), str(trace), dict(info)] if code in FORFEIT_CODES:
                forfeit = Forfeit(code, *self._details(message, trace))
                forfeit.info = json_ready(info)
                return forfeit
            case ["raised", str(message), str(traceback), is_spent]:
                if is_spent:
                    self.close()
                return ChildError(*self._details(message, traceback))
            case ["ended"]:
                self.close()
                error = Killed if self._process.was_killed else ChildError
                return error(*self._details(self._process.ending()))
        self.close()
        return ChildError(*self._details("wrote to a pipe that is not its own"))

    def _interrupt(self) -> str:
        """Interrupt the call, and return the traceback of where it had got to."""
        if self._process.interrupt():
            match self._wait_for_reply(self._process.clock.start() + _INTERRUPT_SECONDS):
                case ["raised", _, str(traceback), _] | ["forfeit", _, _, str(traceback), _]:
                    return traceback.rpartition("\n")[0]  # the last line names our own exception
                case ["ok" | "error" | "unavailable", *_]:
                    return ""
        self.close()
        return ""

    def _details(self, message: str, traceback: str = "") -> tuple[str, str, str]:
        """The message, traceback and output of an error, each of a bounded size."""
        output = errors.without_our_frames(self._process.output)
        message = without_secrets(message)[:_MAX_MESSAGE_CHARS]
        return message, traceback[-errors.TRACEBACK_CHARS :], output
