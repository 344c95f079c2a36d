"""The parent's end of a supervised child process: its pipes, what it prints, and how it ends."""

import contextlib
import os
import selectors
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import IO

from plyground.clocks.clock import TICK_SECONDS, ChildClock
from plyground.errors import MachineError
from plyground.isolation.activity import Activity
from plyground.isolation.environment import without_notices
from plyground.isolation.launch import Launch
from plyground.isolation.pausing import QUICK_SECONDS
from plyground.isolation.supervisor import INTERRUPT, PAUSE, RESUME

OUTPUT_BYTES = 4000
_CHUNK_BYTES = 1 << 16
_CLOSE_SECONDS = 2.0
_POSIX = sys.platform != "win32"


class Process:
    """A child under a supervisor. No method waits for it without a deadline."""

    def __init__(self, launch: Launch) -> None:
        self.clock = ChildClock(lambda: self.activity.usage())
        """The clock that deadlines are on."""
        self._launch = launch
        self._unsent = memoryview(b"")  # for its standard input
        self._lines = _LineBuffer(launch.max_line)  # from its standard output
        self._output = b""  # from its standard error, and whatever else is logged
        self._reports = bytearray()  # from its supervisor
        self._is_paused = False
        self._pause_others_at = 0.0
        self._has_ended = False
        self._is_closed = False

        self._control, supervisors_end = socket.socketpair()
        with supervisors_end:
            self._popen = self._start(supervisors_end)
        assert self._popen.stdin and self._popen.stdout and self._popen.stderr
        self._stdin = self._popen.stdin
        self._pipes = self._popen.stdin, self._popen.stdout, self._popen.stderr
        self._selector = selectors.DefaultSelector()
        # Windows has no supervisor to report the end, so there the child ends with its output.
        self._listen(*pipe_reader(self._popen.stdout), self._lines.add, is_last=not _POSIX)
        self._listen(*pipe_reader(self._popen.stderr), self.log)
        if sys.platform != "win32":
            os.set_blocking(self._stdin.fileno(), False)
            control = self._control
            self._listen(control.fileno(), control.recv, self._reports.extend, is_last=True)
        self._wake()

    @property
    def running(self) -> bool:
        """Whether the child is still there."""
        return not (self._is_closed or self._has_ended) and self._popen.poll() is None

    @cached_property
    def activity(self) -> Activity:
        """What its threads are doing."""
        return Activity(self._popen.pid)

    def send(self, data: bytes) -> None:
        """Write without waiting. What the pipe has no room for is sent during `receive`."""
        self._wake()
        if not _POSIX:  # where a pipe cannot be asked whether it has room
            threading.Thread(target=_write_all, args=[self._stdin, data], daemon=True).start()
        elif self._unsent:
            self._unsent = memoryview(bytes(self._unsent) + data)
        else:
            self._unsent = memoryview(data)
            if self._write_some():
                self._selector.register(self._stdin, selectors.EVENT_WRITE, self._write_some)

    def receive(self, deadline: float) -> bytes | None:
        """Return the next line, or None if there is none by `deadline`.

        Raise `EOFError` if the child has ended, and so none can come.
        """
        group = self._launch.group
        while (line := self._lines.pop()) is None:
            now = self.clock.tick()
            wait = 0 if self._has_ended else min(deadline - now, TICK_SECONDS)
            if group and group.has_others_running():
                if now < self._pause_others_at:
                    wait = min(wait, QUICK_SECONDS)
                else:
                    group.pause_all(but=self)
            was_any_ready = self._serve_pipes(wait)
            if self._has_ended and not was_any_ready:
                raise EOFError
            if now >= deadline and not self._has_ended:
                return self._lines.pop()
        return line

    def end_input(self) -> None:
        """Close the child's standard input."""
        self._wake()
        if self._unsent:
            self._selector.unregister(self._stdin)
            self._unsent = memoryview(b"")
        self._stdin.close()

    def interrupt(self) -> bool:
        """Send the child SIGUSR1. Return False on a system that has no such thing."""
        self._command(INTERRUPT)
        return _POSIX

    def pause(self) -> None:
        """Stop the child and all that it started, until it is next sent something."""
        self._is_paused = True
        self._command(PAUSE)

    @property
    def output(self) -> str:
        """The end of what the child has printed."""
        return self._output.decode(errors="replace")

    def forget_output(self) -> None:
        """Start the output afresh."""
        self._output = b""

    def log(self, printed: bytes) -> None:
        """Add to the child's output."""
        printed = without_notices(printed)
        self._output = (self._output + printed)[-OUTPUT_BYTES:]
        if self._launch.on_output:
            self._launch.on_output(printed)

    def log_unread(self) -> bytes:
        """Move what has arrived, and was never received, to the output. Return it too."""
        self._serve_pipes(0)
        if unread := self._lines.pop_all().lstrip():
            self.log(unread)
        return unread

    def close(self) -> None:
        """End the child and all that it started."""
        if self._is_closed:
            return
        self._is_closed = True
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                self._control.shutdown(socket.SHUT_WR)  # at which the supervisor kills them all
            deadline = time.monotonic() + _CLOSE_SECONDS
            while not self._has_ended and time.monotonic() < deadline:
                self._serve_pipes(deadline - time.monotonic())
                self._lines.pop_all()
            child = self._report("child")
            if child and self._report("ended") is None:  # the supervisor was itself killed
                with contextlib.suppress(OSError):
                    os.killpg(int(child), signal.SIGKILL)
        self._popen.kill()
        self._popen.wait()
        for closable in (self._selector, *self._pipes):
            closable.close()
        self._clear_up()

    @property
    def succeeded(self) -> bool:
        """Whether a child that has ended did so with the exit status 0."""
        return self._report("ended") == "0" if _POSIX else self._popen.wait() == 0

    @property
    def was_killed(self) -> bool:
        """Whether a child that has been closed was ended as an operator ends one.

        So does a system that is short of memory. The child may also have done it to itself.
        """
        if not _POSIX or self._report("excess"):
            return False
        status = self._report("ended")
        return status is None or -int(status) in (signal.SIGKILL, signal.SIGTERM)

    def ending(self) -> str:
        """Say how a child that has been closed came to its end, in words that follow "It".

        Raise `MachineError` if that was before any of the user's code, or if the disk failed.
        """
        if _POSIX and self._report("started") is None:
            last_line = self.output.strip().rpartition("\n")[2]
            raise MachineError(f"a process failed to start: {last_line or 'it gave no reason'}")
        if failure := self._report("failed"):
            raise MachineError(failure)
        if excess := self._report("excess"):
            return excess
        status = int(self._report("ended") or self._popen.returncode)
        if -status in list(signal.Signals):  # the status is minus the signal that ended it
            return f"was ended by {signal.Signals(-status).name} ({signal.strsignal(-status)})"
        return f"ended its own process, with exit status {status}"

    def _start(self, control: socket.socket) -> subprocess.Popen[bytes]:
        launch = self._launch
        descriptors = [control.fileno()]
        if launch.sandbox:
            descriptors.append(launch.sandbox.transfer_file.fileno())
        try:
            return subprocess.Popen(
                launch.command(control.fileno() if _POSIX else os.getpid()),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=None if launch.sandbox else launch.folder,
                env=launch.variables(),
                # In a group of its own, Ctrl-C is the parent's alone to handle.
                start_new_session=_POSIX,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                pass_fds=descriptors if _POSIX else [],
            )
        except OSError as error:
            self._clear_up()
            raise MachineError(f"cannot start a process: {error.strerror}") from error

    def _clear_up(self) -> None:
        self._control.close()
        if self._launch.sandbox:
            self._launch.sandbox.transfer_file.close()
        if self._launch.scratch:  # in case the supervisor could not delete it
            shutil.rmtree(self._launch.scratch, ignore_errors=True)

    def _wake(self) -> None:
        if group := self._launch.group:
            self._pause_others_at = self.clock.tick() + QUICK_SECONDS
            group.set_to_work(self)
        if self._is_paused:
            self._is_paused = False
            self._command(RESUME)

    def _command(self, command: bytes) -> None:
        with contextlib.suppress(OSError):  # the supervisor has gone, or on Windows never listened
            self._control.send(command)

    def _report(self, word: str) -> str | None:
        """Return the rest of the supervisor's report that starts with this word, if it has come."""
        for line in self._reports.decode().splitlines():
            first, _, rest = line.partition(" ")
            if first == word:
                return rest
        return None

    def _listen(
        self,
        descriptor: int,
        read: Callable[[int], bytes],
        take: Callable[[bytes], None],
        is_last: bool = False,
    ) -> None:
        """Pass to `take` whatever arrives. The end of a stream that `is_last` is the child's."""

        def read_some() -> bool:
            try:
                chunk = read(_CHUNK_BYTES)
            except ConnectionError:
                chunk = b""
            take(chunk)
            if is_last and not chunk:
                self._has_ended = True
            return bool(chunk)

        self._selector.register(descriptor, selectors.EVENT_READ, read_some)

    def _serve_pipes(self, seconds: float) -> bool:
        """Wait for a pipe to be ready, and return whether any was.

        All that are ready are served, so that what was printed arrives with the reply. Each has a
        function that serves it, and returns whether there is more to come.
        """
        if not self._selector.get_map():  # Windows cannot wait on nothing
            return False
        ready = self._selector.select(max(0.0, seconds))
        for key, _ in ready:
            if not key.data():
                self._selector.unregister(key.fileobj)
        return bool(ready)

    def _write_some(self) -> bool:
        """Write what the pipe has room for, and return whether any is left."""
        # Ctrl-C may strike just after the write. What was sent must not then seem to be waiting.
        unsent = self._unsent
        self._unsent = memoryview(b"")
        try:
            written = self._stdin.write(unsent) or 0
        except (OSError, ValueError):  # the child has gone, as `receive` will say
            written = len(unsent)
        self._unsent = unsent[written:]
        return bool(self._unsent)


class _LineBuffer:
    """Turns chunks of bytes into lines."""

    def __init__(self, max_line: int) -> None:
        self._max_line = max_line
        self._bytes = bytearray()
        self._searched = 0  # there is no newline before this, so a long line is searched only once

    def add(self, chunk: bytes) -> None:
        """An empty chunk is the end of the stream, which also ends its last line."""
        self._bytes += chunk.replace(b"\r", b"\n") or b"\n"

    def pop(self) -> bytes | None:
        """Take the first whole line that is not blank, or the start of one that is too long."""
        while self._bytes:
            end = self._bytes.find(b"\n", self._searched)
            if end < 0:
                self._searched = len(self._bytes)
                if self._searched <= self._max_line:
                    return None
                end = self._searched
            line = bytes(self._bytes[:end])
            del self._bytes[: end + 1]
            self._searched = 0
            if line.strip():
                return line
        return None

    def pop_all(self) -> bytes:
        everything = bytes(self._bytes)
        self._bytes.clear()
        self._searched = 0
        return everything


def pipe_reader(pipe: IO[bytes]) -> tuple[int, Callable[[int], bytes]]:
    """Return a descriptor that a selector can wait on for this pipe, and how to read from it."""
    if _POSIX:
        return pipe.fileno(), partial(os.read, pipe.fileno())
    return relayed_pipe_reader(pipe)


def relayed_pipe_reader(pipe: IO[bytes]) -> tuple[int, Callable[[int], bytes]]:
    """Windows can wait only on sockets, so there a thread copies the pipe into one."""
    reading_end, writing_end = socket.socketpair()

    def relay() -> None:
        with writing_end, contextlib.suppress(OSError, ValueError):
            while chunk := pipe.read(_CHUNK_BYTES):
                writing_end.sendall(chunk)

    threading.Thread(target=relay, daemon=True).start()
    return reading_end.fileno(), reading_end.recv


def _write_all(pipe: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(OSError, ValueError):
        while data:
            data = data[pipe.write(data) :]
