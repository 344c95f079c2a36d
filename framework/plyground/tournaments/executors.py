"""Where games run: here, in local workers, or on a Dask cluster, behind `concurrent.futures`."""

import base64
import contextlib
import logging
import math
import os
import pickle
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeAlias

from plyground.errors import PlygroundError, SpecError, headline
from plyground.frontend import setting
from plyground.game.player import Forfeit
from plyground.isolation.launch import SCRATCH_VARIABLE, Launch, new_scratch
from plyground.isolation.processors import cores
from plyground.isolation.worker import LaunchedWorker, Worker
from plyground.seats.settings import MAX_WORKERS, check_count
from plyground.seats.sources import FunctionPlayer
from plyground.submissions.entrants import Entrant
from plyground.text import listing

log = logging.getLogger("plyground")

Task: TypeAlias = Callable[[], object]

_CONNECT_SECONDS = 5
_STARTUP_SECONDS = 120
_MAX_RESULT_BYTES = 1 << 30


@dataclass(frozen=True)
class Runner:
    """How to start a task, how many can run at once, and what a lost worker looks like."""

    submit: Callable[[Task], Future[Any]]
    count: Callable[[], int]
    lost: tuple[type[BaseException], ...] = ()


@contextlib.contextmanager
def in_this_process() -> Iterator[Runner]:
    """One task at a time, for players that cannot leave the caller's process."""

    def submit(task: Task) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(task())
        return future

    yield Runner(submit, lambda: 1)


class _WorkerLost(Exception):
    """A local worker died, and took its task with it."""


class TaskHandler:
    """A `Worker` handler. Both ends of its pipe are the framework's, so they can use pickles."""

    def __init__(self, processors: list[int]) -> None:
        if processors and sys.platform == "linux":
            os.sched_setaffinity(0, processors)  # which its bots inherit

    def run(self, task: str) -> str:
        """The result of a task."""
        return _packed(_unpacked(task)())


def _packed(value: object) -> str:
    return base64.b64encode(pickle.dumps(value)).decode()


def _unpacked(text: str) -> Any:
    return pickle.loads(base64.b64decode(text))


@contextlib.contextmanager
def local_workers(count: int, *, pinned: bool) -> Iterator[Runner]:
    """`count` supervised processes, each fed by a thread. They end at once when this does.

    If `pinned`, and there are enough, each keeps to its own share of the processors. A bot with
    many threads then takes nothing from another game.
    """
    processors = sorted(os.sched_getaffinity(0)) if pinned and sys.platform == "linux" else []
    shares = [processors[i::count] if count <= len(processors) else [] for i in range(count)]
    share_of: dict[int, list[int]] = defaultdict(shares.pop)
    workers: dict[int, Worker] = {}
    closing = threading.Event()

    def new_worker() -> Worker:
        # It needs the service's token, which it keeps from the bots that it starts.
        scratch = new_scratch()
        environment = {**os.environ, SCRATCH_VARIABLE: str(scratch)}
        launch = Launch(environment=environment, scratch=scratch, max_line=_MAX_RESULT_BYTES)
        share = share_of[threading.get_ident()]
        return LaunchedWorker(launch, f"{__name__}:TaskHandler", share, seconds=_STARTUP_SECONDS)

    def run(task: Task) -> object:
        worker = workers.get(threading.get_ident())
        try:
            if not (worker and worker.alive):
                if worker:
                    worker.close()
                worker = workers[threading.get_ident()] = new_worker()
            reply = worker.call(
                "run", _packed(task), timeout=math.inf, wanted=lambda: not closing.is_set()
            )
        except Forfeit as failure:
            if worker and worker.alive:
                raise PlygroundError(f"a worker {failure.message}\n{failure.traceback}") from None
            raise _WorkerLost(f"the last {failure.message}\n{failure.output}".strip()) from None
        if printed := worker.output().rstrip():
            log.info("%s", printed)
        return _unpacked(reply)

    threads = ThreadPoolExecutor(count)
    try:
        yield Runner(lambda task: threads.submit(run, task), lambda: count, (_WorkerLost,))
    finally:
        closing.set()
        threads.shutdown(cancel_futures=True)
        for worker in workers.values():
            worker.close()


@contextlib.contextmanager
def cluster_workers(address: str) -> Iterator[Runner]:
    """The workers of the Dask scheduler at `address`."""
    try:
        import distributed
    except ImportError:
        raise SpecError(
            f"{setting('cluster')} needs Dask; "
            'in a Plyground checkout, run: pip install ".[cluster]"'
        ) from None
    dask: Any = distributed
    with contextlib.ExitStack() as stack:
        # These print tracebacks for failures that are explained here in a line.
        for name in (
            "distributed",
            "distributed.client",
            "tornado",
            "tornado.application",
            "asyncio",
        ):
            theirs = logging.getLogger(name)
            stack.callback(theirs.setLevel, theirs.level)
            theirs.setLevel(logging.CRITICAL + 1)
        try:
            client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, AssertionError) as error:
            raise PlygroundError(
                f"no Dask scheduler answers at {address}; check the address, or start one with "
                "`dask scheduler`"
            ) from error

        had_workers = True

        def threads() -> int:
            nonlocal had_workers
            if client.status != "running":
                raise ConnectionError("the connection to its scheduler was lost")
            count = int(sum(client.nthreads().values()))
            if had_workers and not count:
                log.warning("the cluster has no workers; waiting for `dask worker %s`", address)
            had_workers = bool(count)
            return count

        try:
            # Without pure=False, Dask would merge tasks that look alike.
            executor: Executor = client.get_executor(pure=False)
            yield Runner(executor.submit, threads, (dask.KilledWorker, CancelledError))
        except (PlygroundError, BrokenPipeError):
            raise
        except Exception as error:
            raise PlygroundError(
                f"the cluster at {address} failed ({headline(error)}). Its scheduler and workers "
                "must be running, with this version of Plyground; then run this again to resume"
            ) from error
        finally:
            with contextlib.suppress(OSError):
                client.close(timeout=_CONNECT_SECONDS)


def runner_for(
    entrants: Sequence[Entrant],
    workers: int | None,
    cluster: str | None,
    *,
    ponder: bool,
    sandbox: bool | None,
) -> contextlib.AbstractContextManager[Runner]:
    """Where these entrants' games will run. Nothing starts until it is entered."""
    if workers is not None:
        check_count("workers", workers, 1, MAX_WORKERS)
    if cluster and workers:
        raise SpecError(
            f"{setting('workers')} is for this machine, and a cluster has its own; use one"
        )
    if functions := [each.label for each in entrants if isinstance(each.source, FunctionPlayer)]:
        if cluster or sandbox:
            raise SpecError(
                f"{functions[0]} is a function, "
                f"which {setting('cluster' if cluster else 'sandbox')} "
                "cannot take; put it in a bot file"
            )
        return in_this_process()
    if cluster:
        for entrant in entrants:
            if entrant.source.bundle and (large := entrant.source.bundle.large):
                log.warning("%s has files too large to send: %s", entrant.label, listing(large, 3))
        return cluster_workers(cluster)
    return local_workers(workers or cores(), pinned=not ponder)
