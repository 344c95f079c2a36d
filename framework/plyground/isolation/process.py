"""The parent's hold on a child process: its pipes, what it prints, and its end."""

import contextlib
import os
import re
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
from plyground.isolation.launch import Launch
from plyground.isolation.pausing import PATIENCE_SECONDS
from plyground.isolation.runtimes import without_notices
from plyground.isolation.supervisor import INTERRUPT, PAUSE, RESUME, STARTED

OUTPUT_BYTES = 4000
_CHUNK = 1 << 16
_CLOSE_SECONDS = 2.0
_POSIX = sys.platform != "win32"


class Process:
    """A child under a supervisor. No method waits for it without a deadline."""

    def __init__(self, launch: Launch) -> None:
        self._output = b""
        self._unseen = 0
        self.clock = ChildClock(lambda: self.activity.usage())
        """Deadlines are on this."""
        self._launch = launch
        self._paused, self._pause_others_at = False, 0.0
        self._pending, self._searched = bytearray(), 0
        self._unsent, self._news = memoryview(b""), b""
        self._open, self._ended = True, False
        self._lifeline, theirs = socket.socketpair()
        inherited: list[socket.socket | IO[bytes]] = (
            [theirs, launch.sandbox.parcel] if launch.sandbox else [theirs]
        )
        try:
            self._popen = subprocess.Popen(
                launch.command(theirs.fileno() if _POSIX else os.getpid()),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=None if launch.sandbox else launch.folder,
                env=launch.variables(),
                # In a group of its own, Ctrl-C is the parent's alone to handle.
                start_new_session=_POSIX,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                pass_fds=[each.fileno() for each in inherited] if _POSIX else [],
            )
        except OSError as error:
            self._lifeline.close()
            self._clear_up()
            raise MachineError(f"cannot start a process: {error.strerror}") from error
        finally:
            theirs.close()
        assert self._popen.stdin and self._popen.stdout and self._popen.stderr
        self._pipes = self._popen.stdin, self._popen.stdout, self._popen.stderr
        self._selector = selectors.DefaultSelector()
        for pipe, take in ((self._popen.stdout, self._take_reply), (self._popen.stderr, self.log)):
            source, read = _selectable(pipe) if _POSIX else _relayed(pipe)
            self._selector.register(source, selectors.EVENT_READ, (read, take))
        if sys.platform != "win32":
            os.set_blocking(self._popen.stdin.fileno(), False)
            self._selector.register(
                self._lifeline, selectors.EVENT_READ, (self._lifeline.recv, self._take_news)
            )
        self._wake()

    @property
    def running(self) -> bool:
        """Whether the child is still there."""
        return self._open and not self._ended and self._popen.poll() is None

    @property
    def output(self) -> str:
        """The end of what the child has printed."""
        return self._output.decode(errors="replace")

    def send(self, data: bytes) -> None:
        """Write without waiting. What the pipe has no room for goes during `receive`."""
        self._wake()
        if not _POSIX:  # where a pipe cannot be asked whether it has room
            threading.Thread(target=_write_all, args=[self._pipes[0], data], daemon=True).start()
        elif self._unsent:
            self._unsent = memoryview(bytes(self._unsent) + data)
        elif rest := self._write(memoryview(data)):
            self._unsent = rest
            self._selector.register(self._pipes[0], selectors.EVENT_WRITE)

    def receive(self, deadline: float) -> bytes | None:
        """The next line; None if there is none by `deadline`; EOFError if none can come."""
        while True:
            if (line := self._next_line()) is not None:
                return line
            now, group = self.clock.tick(), self._launch.group
            left = deadline - now
            wait = 0 if self._ended else min(left, TICK_SECONDS)
            if group and group.has_company():
                if now < self._pause_others_at:
                    wait = min(wait, PATIENCE_SECONDS)
                else:
                    group.pause_all(but=self)
            if not self._pump(wait) and self._ended:
                raise EOFError
            if left <= 0 and not self._ended:
                return self._next_line()

    def interrupt(self) -> bool:
        """Send the child SIGUSR1. False where there is no such thing."""
        self._order(INTERRUPT)
        return _POSIX

    def pause(self) -> None:
        """Stop the child and all that it started, until it is next sent something."""
        self._paused = True
        self._order(PAUSE)

    def end_input(self) -> None:
        """Close the child's standard input."""
        self._wake()
        if self._unsent:
            self._selector.unregister(self._pipes[0])
            self._unsent = memoryview(b"")
        self._pipes[0].close()

    @cached_property
    def activity(self) -> Activity:
        """What its threads are doing."""
        return Activity(self._popen.pid)

    def log_unread(self) -> None:
        """Move what has arrived on standard output, and was never received, to the output."""
        self._pump(0)
        if self._pending.strip():
            self.log(bytes(self._pending.lstrip()))
        self._discard_pending()

    def log(self, printed: bytes) -> None:
        """Add to the child's output."""
        printed = without_notices(printed)
        self._output = (self._output + printed)[-OUTPUT_BYTES:]
        self._unseen += len(printed)

    def new_output(self) -> str:
        """The end of what the child has printed since this was last asked."""
        new, self._unseen = self._unseen, 0
        dropped = "[earlier output dropped]\n" if new > len(self._output) else ""
        return dropped + self._output[-new:].decode(errors="replace") if new else ""

    def forget_output(self) -> None:
        """Start the output afresh."""
        self._output, self._unseen = b"", 0

    def close(self) -> None:
        """End the child and all that it started."""
        if not self._open:
            return
        self._open = False
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                self._lifeline.shutdown(socket.SHUT_WR)
            deadline = time.monotonic() + _CLOSE_SECONDS
            while not self._ended and (left := deadline - time.monotonic()) > 0:
                self._pump(left)
                self._discard_pending()
            child = self._told(b"child")
            if child and self._told(b"ended") is None:  # the supervisor was itself killed
                with contextlib.suppress(OSError):
                    os.killpg(child, signal.SIGKILL)
        self._popen.kill()
        self._popen.wait()
        for closable in (self._selector, self._lifeline, *self._pipes):
            closable.close()
        self._clear_up()

    @property
    def succeeded(self) -> bool:
        """Whether a child that has ended did so with the exit status 0."""
        return (self._told(b"ended") if _POSIX else self._popen.wait()) == 0

    @property
    def was_killed(self) -> bool:
        """Whether a child that has been closed was ended as an operator ends one.

        So does a system that is short of memory. The child may also have done it to itself.
        """
        if not _POSIX or b"excess" in self._news:
            return False
        status = self._told(b"ended")
        return status is None or status in (-signal.SIGKILL, -signal.SIGTERM)

    def ending(self) -> str:
        """How a child that has been closed came to its end, in words.

        `MachineError` if that was before any of the user's code, or for a failure of the disk.
        """
        if _POSIX and STARTED.encode() not in self._news:
            last_words = self._output.decode(errors="replace").strip().rpartition("\n")[2]
            raise MachineError(f"a process failed to start: {last_words or 'it gave no reason'}")
        if failed := re.search(rb"failed (.*)", self._news):
            raise MachineError(failed[1].decode())
        if excess := re.search(rb"excess (.*)", self._news):
            return excess[1].decode()
        status = self._told(b"ended")
        status = self._popen.returncode if status is None else status
        if -status in list(signal.Signals):
            return f"was ended by {signal.Signals(-status).name} ({signal.strsignal(-status)})"
        return f"ended its own process, with exit status {status}"

    def _next_line(self) -> bytes | None:
        """The first whole line that is not blank, or the start of one that is too long."""
        while self._pending:
            end = self._pending.find(b"\n", self._searched)
            if end < 0 and len(self._pending) <= self._launch.max_line:
                self._searched = len(self._pending)
                break
            end, self._searched = len(self._pending) if end < 0 else end, 0
            line = bytes(self._pending[:end])
            del self._pending[: end + 1]
            if line.strip():
                return line
        return None

    def _discard_pending(self) -> None:
        self._pending, self._searched = bytearray(), 0

    def _wake(self) -> None:
        if group := self._launch.group:
            now = self.clock.tick()
            group.working(self, time.monotonic())
            self._pause_others_at = now + PATIENCE_SECONDS
        if self._paused:
            self._paused = False
            self._order(RESUME)

    def _order(self, order: bytes) -> None:
        with contextlib.suppress(OSError):  # the supervisor has gone, or on Windows never listened
            self._lifeline.send(order)

    def _clear_up(self) -> None:
        if self._launch.sandbox:
            self._launch.sandbox.parcel.close()
        if self._launch.scratch:  # in case the supervisor could not
            shutil.rmtree(self._launch.scratch, ignore_errors=True)

    def _pump(self, seconds: float) -> bool:
        """Serve every pipe that is ready, so that what was printed arrives with the reply."""
        if not self._selector.get_map():  # which Windows cannot wait on
            return False
        ready = self._selector.select(max(0.0, seconds))
        for key, _ in ready:
            if key.data:
                read, take = key.data
                try:
                    chunk = read(_CHUNK)
                except ConnectionError:
                    chunk = b""
                take(chunk)
            else:
                self._unsent = self._write(self._unsent)
            if not (chunk if key.data else self._unsent):
                self._selector.unregister(key.fileobj)
        return bool(ready)

    def _write(self, data: memoryview) -> memoryview:
        """What is left unwritten. If the child has gone that is nothing, and `receive` says so."""
        try:
            return data[self._pipes[0].write(data) or 0 :]
        except (OSError, ValueError):
            return data[:0]

    def _take_reply(self, chunk: bytes) -> None:
        self._pending += chunk.replace(b"\r", b"\n") or b"\n"
        self._ended |= not (chunk or _POSIX)

    def _take_news(self, chunk: bytes) -> None:
        self._news += chunk
        self._ended |= not chunk

    def _told(self, word: bytes) -> int | None:
        found = re.search(word + rb" (-?\d+)\n", self._news)
        return int(found[1]) if found else None


def _write_all(pipe: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(OSError, ValueError):
        while data:
            data = data[pipe.write(data) :]


def _selectable(pipe: IO[bytes]) -> tuple[int, Callable[[int], bytes]]:
    return pipe.fileno(), partial(os.read, pipe.fileno())


def _relayed(pipe: IO[bytes]) -> tuple[int, Callable[[int], bytes]]:
    """Windows can select only on sockets, so there a thread copies the pipe into one."""
    near, far = socket.socketpair()

    def relay() -> None:
        with far, contextlib.suppress(OSError, ValueError):
            while chunk := pipe.read(_CHUNK):
                far.sendall(chunk)

    threading.Thread(target=relay, daemon=True).start()
    return near.fileno(), near.recv
