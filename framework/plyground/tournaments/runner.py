"""What a dispatcher needs of the place where games run."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, TypeAlias

from plyground.errors import PlygroundError
from plyground.registry.registry import Registry
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.seat_pool import Conditions

Task: TypeAlias = Callable[[], object]


class WorkerLost(Exception):
    """A worker died or froze, and took its task with it. The task can be run again."""


class Runner(ABC):
    """Some workers."""

    def begin(  # noqa: B027
        self, conditions: Conditions, entrants: Mapping[int, Entrant], registry: Registry
    ) -> None:
        """Hear what is to be played, before the first task."""

    @abstractmethod
    def submit(self, task: Task) -> Future[Any]:
        """Start a task, as soon as a worker is free."""

    @abstractmethod
    def count(self) -> int:
        """How many tasks can run at once. It raises `NoResult` if none ever will."""


def run_task(task: bytes) -> bytes:
    """On a worker: the pickle of a pickled task's result, or of the error that it raised."""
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
