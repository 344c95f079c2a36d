"""What a child's threads are doing, as far as Linux's /proc shows it."""

from collections.abc import Iterator
from pathlib import Path

from plyground.clocks.usage import Usage, stat_fields, usage_of
from plyground.isolation.supervisor import Descendants


class Activity:
    """Looks at all that runs below a supervisor. Where nothing can be seen, answers are False."""

    def __init__(self, supervisor: int) -> None:
        self._supervisor = supervisor
        self._descendants = Descendants(supervisor)

    def usage(self) -> Usage:
        """How long they have run, and waited to. The supervisor holds the times of orphans."""
        return usage_of({self._supervisor, *self._descendants.pids()})

    def waits_for_input(self) -> bool:
        """Whether nothing will happen until the child is sent more."""
        try:
            threads = [thread for thread in self._threads() if not _waits_for_a_child(thread)]
            return bool(threads) and all(map(_reads_standard_input, threads))
        except OSError:
            return False

    def is_asleep(self) -> bool:
        """Whether no thread has work to do."""
        try:
            states = {stat_fields(thread)[0] for thread in self._threads()}
        except (OSError, IndexError):
            return False
        return states == {b"S"}

    def _threads(self) -> Iterator[Path]:
        """The folder of each thread. In a sandbox, the supervisor is among the descendants."""
        for pid in self._descendants.pids():
            if b"supervisor.py" not in Path(f"/proc/{pid}/cmdline").read_bytes():
                yield from Path(f"/proc/{pid}/task").iterdir()


def _waits_for_a_child(thread: Path) -> bool:
    """`wchan` names the kernel's function in which a thread is waiting."""
    return (thread / "wchan").read_text() == "do_wait"


def _reads_standard_input(thread: Path) -> bool:
    function = (thread / "wchan").read_text()
    if "pipe" not in function or "write" in function:
        return False
    # This file has the number of a system call, and then its arguments: first, the descriptor.
    return (thread / "syscall").read_text().split()[1:2] == ["0x0"]
