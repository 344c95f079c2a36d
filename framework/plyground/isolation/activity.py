"""What a program's threads are doing, as far as Linux shows it."""

from collections.abc import Iterator
from pathlib import Path

from plyground.clocks.usage import Usage, usage_of
from plyground.isolation.supervisor import Descendants


class Activity:
    """Of all that runs below a supervisor. Where nothing can be seen, each answer is False."""

    def __init__(self, supervisor: int) -> None:
        self._supervisor = supervisor
        self._descendants = Descendants(supervisor)

    def usage(self) -> Usage:
        """How long they have run, and waited to. The supervisor holds the times of orphans."""
        return usage_of({self._supervisor, *self._descendants()})

    def waits_for_input(self) -> bool:
        """Whether nothing will happen until it is sent more."""
        try:
            waits = set(map(_wait_of, self._threads()))
        except OSError:
            return False
        return "input" in waits and "other" not in waits

    def is_asleep(self) -> bool:
        """Whether no thread has work to do."""
        try:
            states = {
                (each / "stat").read_bytes().rpartition(b")")[2].split()[0]
                for each in self._threads()
            }
        except (OSError, IndexError):
            return False
        return states == {b"S"}

    def _threads(self) -> Iterator[Path]:
        for pid in self._descendants():
            if b"supervisor.py" not in Path(f"/proc/{pid}/cmdline").read_bytes():
                yield from Path(f"/proc/{pid}/task").iterdir()


def _wait_of(thread: Path) -> str:
    """What a thread, by its folder in /proc, is waiting for: "input", a "child", or "other"."""
    where = (thread / "wchan").read_text()
    if "pipe" in where and "write" not in where:
        return "input" if (thread / "syscall").read_text().split()[1:2] == ["0x0"] else "other"
    return "child" if where == "do_wait" else "other"
