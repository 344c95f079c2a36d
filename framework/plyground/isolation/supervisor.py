"""The script that every child starts under. It makes sure that nothing outlives the parent.

    parent <-- control socket --> supervisor --- fork ---> child ---> whatever the child starts

The supervisor runs none of the user's code. So even a child that holds the GIL cannot stop it from
noticing that the control socket has closed, as it does however the parent ends. The supervisor then
kills the child and all its descendants.

The parent's commands are single bytes. It is sent reports, a line for each:

    child PID       the supervisor has forked
    started         the child is about to run the user's code
    excess WHAT     the supervisor is killing them all, for going over a limit
    failed WHY      the machine has failed
    ended STATUS    they have all gone

The child closes the socket once it has sent `started`. So whatever ends without that report was the
machine's failure, and no bot can pretend to one.

This file is run by its path as every child starts, so it imports only what that child needs.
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
    from plyground.isolation.limits import Monitor

INTERRUPT = b"i"
PAUSE = b"p"
RESUME = b"r"

NOT_RUN = 127
"""The exit status when a program cannot be executed, as in a shell."""
_AS_THE_WORKER = "--worker"
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


class Descendants:
    """Finds all that a process has started, on Linux. Each process is looked up only once."""

    def __init__(self, root: int) -> None:
        self._root = root
        self._is_descendant: dict[int, bool] = {}

    def pids(self) -> set[int]:
        """The ids of those that are running now."""
        if sys.platform != "linux":
            return set()
        running = {int(name) for name in os.listdir("/proc") if name.isdigit()}  # noqa: PTH208
        for ended in self._is_descendant.keys() - running:
            del self._is_descendant[ended]
        return {pid for pid in running if self._look_up(pid)}

    def known(self) -> set[int]:
        """The ids that the last look found. This is much quicker than another look."""
        return {pid for pid, is_descendant in self._is_descendant.items() if is_descendant}

    def _look_up(self, pid: int) -> bool | None:
        """Return None if it, or its parent, has just ended. The next look may then differ."""
        if pid in self._is_descendant:
            return self._is_descendant[pid]
        try:
            with open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            return None
        answer: bool | None = parent == self._root
        if not answer and parent > 1:
            answer = self._look_up(parent)
        if answer is not None:
            self._is_descendant[pid] = answer
        return answer


if sys.platform == "win32":

    def _start_child(
        parent: int, scratch: str, confinement: "Confinement | None", monitor: "Monitor | None"
    ) -> None:
        """There is no fork: join a job that dies with this process, which dies with the parent."""
        kernel = ctypes.WinDLL("kernel32")
        handle = ctypes.c_void_p
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = handle
        job = handle(kernel.CreateJobObjectW(None, None))
        # This is a JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags are its fifth word.
        limits = (ctypes.c_uint32 * (36 if ctypes.sizeof(handle) == 8 else 28))()
        limits[4] = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, handle(-1))
        parent_handle = handle(kernel.OpenProcess(0x100000, False, parent))  # SYNCHRONIZE

        def end_with_the_parent() -> None:
            kernel.WaitForSingleObject(parent_handle, -1)
            os._exit(1)

        threading.Thread(target=end_with_the_parent, daemon=True).start()

    def _report_started(parent: int) -> None:
        """Do nothing, as there is no control socket."""

    def _execute(argv: list[str]) -> None:
        import subprocess

        # A crash's status, such as 0xC0000005, is too large for `_exit` unless it is signed.
        os._exit(ctypes.c_int32(subprocess.call(argv)).value)

else:

    def _start_child(
        control: int, scratch: str, confinement: "Confinement | None", monitor: "Monitor | None"
    ) -> None:
        """Fork, and return in the child alone, once the supervisor is ready."""
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)  # so that orphans become the supervisor's children
        wait_for_ready, say_ready = os.pipe()
        child = os.fork()
        if child:
            os.close(wait_for_ready)
            _Supervisor(control, child, confinement, monitor).run(scratch, say_ready)
        os.close(say_ready)
        # A child that signals its own group must not hit the supervisor. And Linux shares the
        # processors out by session, however many threads each has.
        os.setsid()
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if not os.read(wait_for_ready, 1):  # the supervisor failed, and has said why
            os._exit(1)
        os.close(wait_for_ready)
        if confinement:
            confinement.enter()
        if monitor:
            monitor.cap_file_size()

    def _report_started(control: int) -> None:
        """All that follows in the child is the user's code, which must not hold the socket."""
        _report(control, "started")
        os.close(control)

    def _report(control: int, line: str) -> None:
        with contextlib.suppress(OSError):
            os.write(control, f"{line}\n".encode())

    class _Supervisor:
        def __init__(
            self,
            control: int,
            child: int,
            confinement: "Confinement | None",
            monitor: "Monitor | None",
        ) -> None:
            self._control = control
            self._child = child
            self._confinement = confinement
            self._monitor = monitor
            self._descendants = Descendants(os.getpid())
            self._signalling = threading.Lock()

        def run(self, scratch: str, say_ready: int) -> None:
            """Wait for the child to end, clear up after it, and exit."""
            os.close(0)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            if not self._confinement:  # in a sandbox, the id would mean another process outside
                _report(self._control, f"child {self._child}")
            threading.Thread(target=self._serve_then_kill, daemon=True).start()
            with contextlib.suppress(BrokenPipeError):  # the parent has given up already
                os.write(say_ready, b".")
            os.close(say_ready)

            ended, status = os.wait()
            while ended != self._child:  # orphans that end by themselves come here too
                ended, status = os.wait()
            with contextlib.suppress(ChildProcessError):
                while True:
                    self._signal_all(signal.SIGKILL)
                    os.wait()  # which raises once none is left
            self._clear_up(scratch)
            _report(self._control, f"ended {os.waitstatus_to_exitcode(status)}")
            os._exit(0)

        def _clear_up(self, scratch: str) -> None:
            if self._confinement:
                try:
                    self._confinement.return_files()
                except OSError as error:
                    if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
                        raise
                    why = f"cannot keep what a build made: {error.strerror}"
                    _report(self._control, f"failed {why}")
            if scratch:
                import shutil

                shutil.rmtree(scratch, ignore_errors=True)

        def _serve_then_kill(self) -> None:
            try:
                with contextlib.suppress(OSError):
                    self._serve()
            finally:
                _signal(self._child, signal.SIGKILL)

        def _serve(self) -> None:
            """Obey the parent and check the limits, until the parent goes or a limit is passed."""
            commands = select.poll()
            commands.register(self._control, select.POLLIN)
            is_paused = False
            while True:
                milliseconds = None
                if self._monitor and not is_paused:  # what is paused cannot grow
                    milliseconds = 1000 * self._monitor.seconds_to_wait()
                if commands.poll(milliseconds):
                    command = os.read(self._control, 1)
                    if not command:
                        return
                    if command == INTERRUPT:
                        _signal(self._child, signal.SIGUSR1)
                        continue
                    is_paused = command == PAUSE
                    self._signal_all(signal.SIGSTOP if is_paused else signal.SIGCONT)
                    if not is_paused:
                        continue  # a check now would take the processor from the bot
                if self._monitor and (excess := self._monitor.excess()):
                    _report(self._control, f"excess {excess}")
                    return

        def _signal_all(self, number: int) -> None:
            """Signal the child and all that it started, even what has left its process group."""
            if self._confinement:
                _signal(-1, number)
                return
            _signal(-self._child, number)
            with self._signalling:
                done = self._descendants.known()
                for pid in done:
                    _signal(pid, number)
                if number == signal.SIGCONT:  # the pause found them all
                    return
                while new := self._descendants.pids() - done:
                    for pid in new:
                        _signal(pid, number)
                    done |= new

    def _signal(pid: int, number: int) -> None:
        with contextlib.suppress(OSError):
            os.kill(pid, number)

    def _prctl(option: int, value: int) -> None:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)

    def _execute(argv: list[str]) -> None:
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        with contextlib.suppress(OSError), open(argv[0], "rb") as script:  # noqa: PTH123
            line = script.readline(256)
            # The kernel cannot read the first line of a script that was saved on Windows.
            if line.removeprefix(b"\xef\xbb\xbf").startswith(b"#!") and line.endswith(b"\r\n"):
                interpreter = os.fsdecode(line.partition(b"#!")[2]).split()
                argv = [*interpreter, *argv]
        os.execvp(argv[0], argv)


def _run_worker(control: int, added_modules: str) -> None:
    from plyground.isolation.child import serve

    if added_modules:
        from plyground.isolation.imports import hide_all_but

        hide_all_but(added_modules.split())
    _report_started(control)
    serve()


def _run_program(control: int, argv: list[str]) -> None:
    _report_started(control)
    try:
        _execute(argv)
    except OSError as error:
        print(f"cannot run {argv[0]}: {error.strerror}", file=sys.stderr)
        os._exit(NOT_RUN)


def _supervise(arguments: list[str]) -> None:
    """The arguments are those of `Launch.command`. An empty one means that there is none."""
    descriptor, memory, scratch, limits, added_modules, sandbox, *argv = arguments
    control = int(descriptor)
    confinement = None
    if sandbox:
        from plyground.isolation.confine import Confinement

        if os.getpid() != 1:  # anywhere else, a signal to -1 would reach the user's own programs
            sys.exit("the sandbox did not start")
        confinement = Confinement(sandbox)
    monitor = None
    if limits and sys.platform == "linux":
        from plyground.isolation.limits import Monitor

        processes = confinement or Descendants(os.getpid())
        monitor = Monitor(limits, processes.pids)

    _start_child(control, scratch, confinement, monitor)
    if memory and sys.platform == "linux":
        import resource

        # RLIMIT_AS would count address space that libraries reserve and never use.
        resource.setrlimit(resource.RLIMIT_DATA, (int(memory) << 20, int(memory) << 20))
    if argv:
        _run_program(control, argv)
    elif sys.platform == "darwin":  # whose own libraries may crash after a fork with no exec
        python = sys.executable, "-P", "-u", __file__
        os.execv(sys.executable, [*python, _AS_THE_WORKER, descriptor, added_modules])
    else:
        _run_worker(control, added_modules)


def _main() -> None:
    arguments = sys.argv[1:]
    del sys.argv[1:]
    if arguments[0] == _AS_THE_WORKER:
        _run_worker(int(arguments[1]), arguments[2])
    else:
        _supervise(arguments)


if __name__ == "__main__":
    _main()
