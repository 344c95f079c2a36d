"""How a child starts: its program, folder, environment, limits and sandbox."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from plyground.isolation.environment import inherited, with_heap_limits
from plyground.isolation.limits import ResourceLimits
from plyground.isolation.pausing import PauseGroup

if TYPE_CHECKING:
    from plyground.isolation.sandbox import Sandbox

SCRATCH_VARIABLE = "PLYGROUND_SCRATCH"
_SUPERVISOR = str(Path(__file__).with_name("supervisor.py"))


@dataclass(frozen=True, kw_only=True)
class Launch:
    """All that decides how a supervised child starts."""

    argv: Sequence[str] = ()
    """The program. With none, the child is the Python end of a `Worker`."""
    folder: Path | None = None
    """Its working folder. By default, that is the parent's."""
    environment: Mapping[str, str] | None = None
    """Its variables. By default, those are the user's, without a service's token."""
    memory: int | None = None
    """The megabytes that a handler of our own may reserve, on Linux. A bot has `limits`."""
    limits: ResourceLimits | None = None
    added_modules: Sequence[str] | None = None
    """If given, all that a Python child may import from outside Python's installation."""
    scratch: Path | None = None
    """A folder to delete when the child ends, even if its parent has been killed."""
    sandbox: "Sandbox | None" = None
    group: PauseGroup | None = field(default=None, compare=False)
    """The other children that take turns with it, and are paused while it works."""
    on_output: Callable[[bytes], None] | None = field(default=None, compare=False)
    """It is given what the child prints, as that arrives."""
    max_line: int = 4 << 20
    """The longest line, in bytes, that the parent will read from it."""

    def command(self, control: int) -> list[str]:
        """The words that start the supervisor, which starts the child.

        `control` is the descriptor of the control socket, or on Windows the parent's process id.
        """
        # -P keeps the supervisor's folder off the path; -u gets prints out before a crash.
        python = [sys.executable, "-P", "-u", _SUPERVISOR]
        limits = json.dumps(asdict(self.limits)) if self.limits else ""
        modules = ""
        if self.added_modules is not None:
            modules = " ".join(["plyground", *self.added_modules])
        words = [*python, str(control), str(self.memory or ""), str(self.scratch or "")]
        words += [limits, modules]
        if self.sandbox:
            settings = self.sandbox.settings | {"working_folder": str(self.folder or "")}
            return [*self.sandbox.command, *words, json.dumps(settings), *self.argv]
        return [*words, "", *self.argv]

    def variables(self) -> Mapping[str, str]:
        """The child's environment."""
        variables = inherited() if self.environment is None else self.environment
        if self.limits:
            return with_heap_limits(variables, self.limits.memory)
        return variables


def new_scratch() -> Path:
    """Make an empty folder. In a worker it is inside the worker's own, and goes when that does."""
    folder = tempfile.mkdtemp(prefix="plyground-", dir=os.environ.get(SCRATCH_VARIABLE))
    return Path(folder).resolve()
