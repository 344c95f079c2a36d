"""The script that every child starts under. It makes sure that nothing outlives the parent.

    parent <-- lifeline socket --> supervisor --- fork ---> child ---> whatever the child starts

The supervisor runs none of the user's code, so even a child that holds the GIL cannot stop it from
noticing that the lifeline has closed, as it does however the parent ends. It then kills them all.

The parent's orders are single bytes. The supervisor answers in lines: `child PID` when it has
forked, `excess WHAT` if it kills them for a limit, `failed WHY` if the machine has, and `ended
STATUS` when they have all gone. The child says `started` as its last act before the user's code.
So whatever ends without that word was the machine's failure, and no bot can pretend to one.

This file is run by path, and imports the framework only where it must, so that it stays small.
"""

import contextlib
import ctypes
import errno
import os
import select
import signal
import sys
import threading

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from plyground.isolation.confine import Confinement
    from plyground.isolation.limits import Patrol

INTERRUPT, PAUSE, RESUME = b"i", b"p", b"r"
STARTED = "started"

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


class Descendants:
    """Finds all that a process has started, on Linux. Each pid is looked up only once."""

    def __init__(self, root: int) -> None:
        self._root = root
        self._known: dict[int, bool] = {}

    def __call__(self) -> set[int]:
        listed = os.listdir("/proc") if sys.platform == "linux" else []  # noqa: PTH208
        pids = {int(name) for name in listed if name.isdigit()}
        self._known = {pid: ours for pid, ours in self._known.items() if pid in pids}
        return {pid for pid in pids if self._is_ours(pid)}

    def _is_ours(self, pid: int) -> bool:
        if pid not in self._known:
            try:
                with open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
                    parent = int(stat.read().rpartition(b")")[2].split()[1])
            except (OSError, IndexError):
                return False
            ours = parent == self._root or (parent > 1 and self._is_ours(parent))
            if parent > 1 and parent != self._root and parent not in self._known:
                return False  # its parent has just ended, so the next look may differ
            self._known[pid] = ours
        return self._known[pid]


if sys.platform == "win32":

    def _supervise(
        parent: int, scratch: str, confinement: "Confinement | None", patrol: "Patrol | None"
    ) -> None:
        """There is no fork: join a job that dies with this process, which dies with the parent."""
        kernel, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = handle
        job = handle(kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * (36 if ctypes.sizeof(handle) == 8 else 28))()
        limits[4] = 0x2000  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, handle(-1))
        watched = handle(kernel.OpenProcess(0x100000, False, parent))  # SYNCHRONIZE

        def watch() -> None:
            kernel.WaitForSingleObject(watched, -1)
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()

    def _hand_over(parent: int) -> None:
        """There is no lifeline to tell."""

    def _become(argv: list[str]) -> None:
        import subprocess

        os._exit(subprocess.call(argv))

else:

    def _supervise(
        lifeline: int, scratch: str, confinement: "Confinement | None", patrol: "Patrol | None"
    ) -> None:
        """Fork, and return in the child alone, once the supervisor is ready."""
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        waiting, ready = os.pipe()
        child = os.fork()
        if child:
            os.close(waiting)
            _Supervisor(lifeline, child, confinement, patrol).run(scratch, ready)
        os.close(ready)
        # A child that signals its own group must not hit the supervisor. And Linux shares the
        # processors out by session, however many threads each has.
        os.setsid()
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if not os.read(waiting, 1):  # the supervisor failed, and has said why
            os._exit(1)
        os.close(waiting)
        if confinement:
            confinement.enter()
        if patrol:
            patrol.cap_files()

    def _hand_over(lifeline: int) -> None:
        """In the child: all that follows is the user's code, which must not hold the lifeline."""
        _tell(lifeline, STARTED)
        os.close(lifeline)

    def _tell(lifeline: int, news: str) -> None:
        with contextlib.suppress(OSError):
            os.write(lifeline, f"{news}\n".encode())

    class _Supervisor:
        def __init__(
            self,
            lifeline: int,
            child: int,
            confinement: "Confinement | None",
            patrol: "Patrol | None",
        ) -> None:
            self._lifeline, self._child = lifeline, child
            self._confinement, self._patrol = confinement, patrol
            self._descendants = Descendants(os.getpid())
            self._signalling = threading.Lock()

        def run(self, scratch: str, ready: int) -> None:
            os.close(0)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            if not self._confinement:  # where the id would mean another process to the parent
                self._tell(f"child {self._child}")
            threading.Thread(target=self._obey, daemon=True).start()
            with contextlib.suppress(BrokenPipeError):  # the parent has given up already
                os.write(ready, b".")
            os.close(ready)
            ended, status = os.wait()
            while ended != self._child:  # orphans that end by themselves come here too
                ended, status = os.wait()
            with contextlib.suppress(ChildProcessError):
                while True:
                    self._signal_all(signal.SIGKILL)
                    os.wait()  # which raises once none is left
            if self._confinement:
                self._leave(self._confinement)
            if scratch:
                import shutil

                shutil.rmtree(scratch, ignore_errors=True)
            self._tell(f"ended {os.waitstatus_to_exitcode(status)}")
            os._exit(0)

        def _leave(self, confinement: "Confinement") -> None:
            try:
                confinement.leave()
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
                    raise
                self._tell(f"failed cannot keep what a build made: {error.strerror}")

        def _obey(self) -> None:
            """Carry out orders and patrol, until the parent goes or a limit is passed."""
            orders, paused = select.poll(), False
            orders.register(self._lifeline, select.POLLIN)
            try:
                while True:
                    milliseconds = None  # what is paused cannot grow
                    if self._patrol and not paused:
                        milliseconds = 1000 * self._patrol.seconds_to_wait()
                    if orders.poll(milliseconds):
                        order = os.read(self._lifeline, 1)
                        if not order:
                            return
                        if order == INTERRUPT:
                            _signal(self._child, signal.SIGUSR1)
                            continue
                        paused = order == PAUSE
                        self._signal_all(signal.SIGSTOP if paused else signal.SIGCONT)
                        if not paused:
                            continue  # the processor is the bot's now
                    if self._patrol and (excess := self._patrol.excess()):
                        self._tell(f"excess {excess}")
                        return
            except OSError:
                pass
            finally:
                _signal(self._child, signal.SIGKILL)

        def _signal_all(self, number: int) -> None:
            """Signal the child and all that it started, even what has left its process group."""
            if self._confinement:
                _signal(-1, number)
                return
            _signal(-self._child, number)
            with self._signalling:
                done: set[int] = set()
                while new := self._descendants() - done:
                    for pid in new:
                        _signal(pid, number)
                    done |= new
                    if number == signal.SIGCONT:  # those that run again may start more for ever
                        break

        def _tell(self, news: str) -> None:
            _tell(self._lifeline, news)

    def _signal(pid: int, number: int) -> None:
        with contextlib.suppress(OSError):
            os.kill(pid, number)

    def _prctl(option: int, value: int) -> None:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)

    def _become(argv: list[str]) -> None:
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        with contextlib.suppress(OSError), open(argv[0], "rb") as script:  # noqa: PTH123
            line = script.readline(256)
            # The kernel cannot read the first line of a script that was saved on Windows.
            if line.removeprefix(b"\xef\xbb\xbf").startswith(b"#!") and line.endswith(b"\r\n"):
                argv = [*line.decode(errors="replace").partition("#!")[2].split(), *argv]
        os.execvp(argv[0], argv)


def _cap_memory(megabytes: int) -> None:
    if megabytes and sys.platform == "linux":
        import resource

        # RLIMIT_AS would count address space that libraries reserve and never use.
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))


def _patrol(limits: str, confinement: "Confinement | None") -> "Patrol | None":
    if not limits or sys.platform != "linux":
        return None
    import json

    from plyground.isolation.limits import Limits, Patrol

    pids = confinement.pids if confinement else Descendants(os.getpid())
    return Patrol(Limits(**json.loads(limits)), pids)


def _main() -> None:
    lifeline, memory, scratch, limits, modules, sandbox, *argv = sys.argv[1:]
    del sys.argv[1:]
    confinement = None
    if sandbox:
        from plyground.isolation.confine import Confinement

        if os.getpid() != 1:  # anywhere else, a signal to -1 would reach the user's own programs
            sys.exit("the sandbox did not start")
        confinement = Confinement(sandbox)
    _supervise(int(lifeline), scratch, confinement, _patrol(limits, confinement))
    _cap_memory(int(memory))
    if not argv:
        from plyground.isolation.child import serve

        if modules:
            from plyground.isolation.imports import hide_all_but

            hide_all_but(modules.split())
        _hand_over(int(lifeline))
        serve()
    _hand_over(int(lifeline))
    try:
        _become(argv)
    except OSError as error:
        print(f"cannot run {argv[0]}: {error.strerror}", file=sys.stderr)
        os._exit(127)


if __name__ == "__main__":
    _main()
