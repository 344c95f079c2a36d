"""The parent's end of a supervised child process: its pipes, what it prints, and how it ends."""

import contextlib
import os
import selectors
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import IO

from plyground.clocks.clock import TICK_SECONDS, ChildClock
from plyground.errors import MachineError
from plyground.isolation.activity import Activity
from plyground.isolation.environment import without_notices
from plyground.isolation.launch import Launch
from plyground.isolation.pausing import QUICK_SECONDS
from plyground.isolation.pipes import CHUNK_BYTES, LineBuffer, relayed_input, relayed_output
from plyground.isolation.supervisor import INTERRUPT, NOT_RUN, PAUSE, RESUME

OUTPUT_BYTES = 4000
_CLOSE_SECONDS = 2.0
_POSIX = sys.platform != "win32"
_WINDOWS_CRASHES = {
    0xC0000005: "an access violation",
    0xC000001D: "an illegal instruction",
    0xC0000094: "an integer divided by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a DLL was not found",
}


class Process:
    """A child under a supervisor. No method waits for it without a deadline."""

    def __init__(self, launch: Launch) -> None:
        self.clock = ChildClock(lambda: self.activity.usage())
        """The clock that deadlines are on."""
        self._launch = launch
        self._unsent = memoryview(b"")  # for its standard input
        self._buffer = LineBuffer(launch.max_line)  # from its standard output
        self._output = b""  # from its standard error, and whatever else is logged
        self._reports = bytearray()  # from its supervisor
        self._is_paused = False
        self._pause_others_at = 0.0
        self._has_ended = False
        self._is_closed = False

        self._control, supervisors_end = socket.socketpair()
        with supervisors_end:
            self._popen = self._start(supervisors_end)
        self._selector = selectors.DefaultSelector()
        self._connect()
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
        if self._unsent:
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
        lines = self._buffer.lines
        while not lines:
            now = self.clock.tick()
            wait = 0 if self._has_ended else min(deadline - now, TICK_SECONDS)
            if group and group.has_others_running():
                if now < self._pause_others_at:
                    wait = min(wait, QUICK_SECONDS)
                else:
                    group.pause_all(but=self)
            was_any_ready = self._serve_pipes(wait)
            if self._has_ended and not was_any_ready:
                self._buffer.add(b"")  # its output may still be open, but its last line has ended
                if not lines:
                    raise EOFError
            if now >= deadline and not (lines or self._has_ended):
                return None
        return lines.popleft()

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
        if unread := self._buffer.pop_all().lstrip():
            self.log(unread)
        return unread

    def close(self) -> None:
        """End the child and all that it started."""
        if self._is_closed:
            return
        self._is_closed = True
        if _POSIX:
            with contextlib.suppress(OSError):
                self._control.shutdown(socket.SHUT_WR)  # at which the supervisor kills them all
            deadline = time.monotonic() + _CLOSE_SECONDS
            while not self._has_ended and time.monotonic() < deadline:
                self._serve_pipes(deadline - time.monotonic())
                self._buffer.pop_all()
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
        last_line = self.output.strip().rpartition("\n")[2]
        if _POSIX and self._report("started") is None:
            raise MachineError(f"a process failed to start: {last_line or 'it gave no reason'}")
        if failure := self._report("failed"):
            raise MachineError(failure)
        if excess := self._report("excess"):
            return excess
        status = int(self._report("ended") or self._popen.returncode)
        if -status in list(signal.Signals):  # the status is minus the signal that ended it
            return f"was ended by {signal.Signals(-status).name} ({signal.strsignal(-status)})"
        if status >= 0xC0000000:  # these are the errors for which Windows ends a program
            meaning = _WINDOWS_CRASHES.get(status, "an error")
            return f"was ended by Windows, with status 0x{status:08X} ({meaning})"
        if status == NOT_RUN and last_line.startswith("cannot run "):
            return f"could not be started ({last_line.rpartition(': ')[2][:100]})"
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

    def _connect(self) -> None:
        stdin, stdout, stderr = self._popen.stdin, self._popen.stdout, self._popen.stderr
        assert stdin and stdout and stderr
        self._pipes: Sequence[IO[bytes] | socket.socket]
        if _POSIX:
            self._stdin = stdin
            self._pipes = stdin, stdout, stderr
            os.set_blocking(stdin.fileno(), False)
            self._listen(stdout, stdout.read, self._buffer.add)
            self._listen(stderr, stderr.read, self.log)
            self._listen(self._control, self._control.recv, self._reports.extend, is_last=True)
            return
        # Windows can wait only on sockets. With no reports, its child ends when the output does.
        self._stdin = relayed_input(stdin)
        output, errors = relayed_output(stdout), relayed_output(stderr)
        self._pipes = self._stdin, output, errors
        self._listen(output, output.recv, self._buffer.add, is_last=True)
        self._listen(errors, errors.recv, self.log)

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
        stream: IO[bytes] | socket.socket,
        read: Callable[[int], bytes],
        take: Callable[[bytes], None],
        is_last: bool = False,
    ) -> None:
        """Pass to `take` whatever arrives. The end of a stream that `is_last` is the child's."""

        def read_some() -> bool:
            try:
                chunk = read(CHUNK_BYTES)
            except ConnectionError:
                chunk = b""
            take(chunk)
            if is_last and not chunk:
                self._has_ended = True
            return bool(chunk)

        self._selector.register(stream, selectors.EVENT_READ, read_some)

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
