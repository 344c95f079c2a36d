"""What a dispatcher needs of the place where games run."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeAlias

from plyground.errors import PlygroundError

Task: TypeAlias = Callable[[], object]
"""Work that can be pickled, and that is safe to run twice."""


class WorkerLost(Exception):
    """A worker died or froze, and took its task with it. The task can be run again."""


class Runner(ABC):
    """Some workers."""

    @abstractmethod
    def submit(self, task: Task) -> Future[Any]:
        """Start a task, as soon as a worker is free. It is not pickled until then."""

    @abstractmethod
    def count(self) -> int:
        """How many tasks can run at once. It raises `NoResult` if none ever will."""

    @abstractmethod
    def finish(self, last_task: Task, patience: float) -> list[Any]:
        """Have every worker run one last task, and start no other. Return the answers that came.

        The tasks that are running get about `patience` seconds to end first.
        """


def run_task(task: bytes) -> bytes:
    """On a worker: run a pickled task, and pickle its result or the error that it raised."""
    try:
        return pickle.dumps(pickle.loads(task)())
    except PlygroundError as error:
        return pickle.dumps(error)


def result_of(answer: bytes) -> Any:
    """What a task gave, from the answer of `run_task`. Its error is raised here."""
    result = pickle.loads(answer)
    if isinstance(result, PlygroundError):
        raise result
    return result
