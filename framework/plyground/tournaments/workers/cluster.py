"""Playing on a Dask cluster. Each task goes to one chosen worker, which has passed its checks.

Dask's asynchronous client runs in a thread of its own, where every wait can be given up.
"""

import asyncio
import contextlib
import logging
import pickle
import secrets
import threading
from collections.abc import Coroutine, Iterator, Mapping
from concurrent.futures import CancelledError, Future, wait
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar
from weakref import WeakSet

from plyground.bots.bundle import MAX_BYTES
from plyground.errors import (
    MachineError,
    NoResult,
    PlygroundError,
    SpecError,
    headline,
)
from plyground.frontend import setting
from plyground.registry.registry import Registry
from plyground.text import listing
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.workers.admission import BUILD, Admission, Folders
from plyground.tournaments.workers.pool import Conditions
from plyground.tournaments.workers.runner import Runner, Task, WorkerLost, result_of
from plyground.tournaments.workers.tasks import Batch, Trial

log = logging.getLogger("plyground")

_CONNECT_SECONDS = 5
_POLL_SECONDS = 0.5
# These are counted in polls, so time in which this process is suspended is held against nobody.
_SILENCE_SECONDS = 10  # a worker's heartbeat comes every 0.5 to 2 s, on up to 200 workers
_WAIT_FOR_ANY_SECONDS = 30
_CLOSING_SECONDS = 3
_MOST_SECONDS_TO_FINISH = 120
_WAIT_FOR_BETTER_SECONDS = 5  # workers that were started together do not all join at once

# What a worker is sent is text for `eval`, with bytes. So neither the scheduler nor a worker with
# some other Plyground, or none, is given anything of ours to unpickle.
_ASK_VERSION = "__import__('plyground').__version__"
_ASK_BUILD = "__import__('plyground.tournaments.workers.admission', fromlist=['BUILD']).BUILD"
_RUN_TASK = (
    "__import__('plyground.tournaments.workers.runner', fromlist=['run_task']).run_task(task)"
)

_Result = TypeVar("_Result")


@dataclass
class _Worker:
    """One of Dask's workers, as this run knows it."""

    address: str
    threads: int
    last_seen: float
    """When its heartbeat was last heard, by the scheduler's clock."""
    silent_seconds: float = 0.0
    check: asyncio.Task[None] = field(init=False)
    folders: Folders | None = None
    """These are known once it has passed its check."""
    dropped: asyncio.Future[None] = field(default_factory=asyncio.Future)
    """Done when it is lost or refused. Nothing that it answers after that is heard."""
    is_refused: bool = False


class Cluster(Runner):
    """The workers of one scheduler. Its coroutines run in `loop`, which has its own thread."""

    def __init__(
        self, dask: Any, address: str, admission: Admission, loop: asyncio.AbstractEventLoop
    ) -> None:
        self._dask = dask
        self._address = address
        self._loop = loop
        self._client: Any = None
        self._admission = admission
        self._workers: dict[str, _Worker] = {}
        """All that the scheduler lists, by address."""
        self._free: asyncio.Queue[_Worker] = asyncio.Queue()
        """Each worker that has passed its check, once for each of its idle threads."""
        self._refusals: dict[str, list[str]] = {}
        """The addresses that have been refused, by the cause."""
        self._has_lost_one = False
        self._running: WeakSet[Future[Any]] = WeakSet()
        self._watching: Future[None] = Future()

    def open(self) -> None:
        """Connect, and check the workers that are there. Later ones are checked as they join."""
        self._start(self._connect()).result()
        self._watching = self._start(self._watch())

    def close(self) -> None:
        """Leave the cluster, and end whatever is still waiting for it."""
        self._start(self._disconnect()).result()

    def submit(self, task: Task) -> Future[Any]:
        future = self._start(self._run(task))
        self._running.add(future)
        return future

    def finish(self, last_task: Task, patience: float) -> list[Any]:
        # A task that a worker has begun cannot be interrupted. The last one waits its turn there.
        for future in self._running:
            future.cancel()
        if self._watching.done():
            return []
        calls = [
            self._start(self._call(each, last_task))
            for each in self._live_workers()
            if each.folders
        ]
        done, _ = wait(calls, min(patience + _CLOSING_SECONDS, _MOST_SECONDS_TO_FINISH))
        return [call.result() for call in done if not call.exception()]

    def count(self) -> int:
        if self._watching.done():
            self._watching.result()  # it ends only by raising why the run cannot go on
        return sum(worker.threads for worker in self._live_workers() if worker.folders)

    def _live_workers(self) -> list[_Worker]:
        workers = list(self._workers.values())  # a copy, as the loop's thread may change them
        return [worker for worker in workers if not worker.dropped.done()]

    async def _connect(self) -> None:
        try:
            self._client = self._dask.Client(
                self._address, timeout=_CONNECT_SECONDS, set_as_default=False, asynchronous=True
            )
            await asyncio.wait_for(self._client, 2 * _CONNECT_SECONDS)
        except (OSError, ValueError, AssertionError) as error:
            raise PlygroundError(
                f"no Dask scheduler answers at {self._address}; check the address, or start one "
                "with `dask scheduler`"
            ) from error
        await self._poll()
        if self._workers:  # even a short run should name each worker that is refused
            checks = [worker.check for worker in self._workers.values()]
            await asyncio.wait(checks, timeout=_SILENCE_SECONDS)

    async def _disconnect(self) -> None:
        if self._client:
            closing = asyncio.ensure_future(self._client.close())
            await asyncio.wait([closing], timeout=2)
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        if others:
            await asyncio.wait(others, timeout=1)

    def _start(self, work: Coroutine[Any, Any, _Result]) -> Future[_Result]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _watch(self) -> None:
        """Follow the workers as they come and go, until there is no hope of playing on."""
        waited = 0.0
        while True:
            await self._poll()
            all_were_refused = self._refusals and not self._has_lost_one
            patience = _WAIT_FOR_BETTER_SECONDS if all_were_refused else _WAIT_FOR_ANY_SECONDS
            if self._live_workers():
                waited = 0.0
            elif waited >= patience:
                raise NoResult(self._why_no_workers())
            else:
                if not (waited or all_were_refused):
                    log.warning(
                        "the cluster has no workers to play on; waiting %s s for `dask worker %s`",
                        patience,
                        self._address,
                    )
                waited += _POLL_SECONDS
            await asyncio.sleep(_POLL_SECONDS)

    def _why_no_workers(self) -> str:
        cluster = f"the cluster at {self._address}"
        if not self._refusals:
            return f"{cluster} has no workers; start some with `dask worker {self._address}`"
        lines = [f"no worker of {cluster} can play these games:"]
        lines += [f"  {listing(workers, 3)}: {cause}" for cause, workers in self._refusals.items()]
        return "\n".join([*lines, "Mend that, and restart the workers."])

    async def _poll(self) -> None:
        """Bring the list of workers up to date with the scheduler's."""
        listed = await self._listed_workers()
        for address in self._workers.keys() - listed.keys():
            self._lose(self._workers.pop(address), "has gone")
        for address, facts in listed.items():
            worker = self._workers.get(address)
            if worker and worker.last_seen == facts["last_seen"]:
                worker.silent_seconds += _POLL_SECONDS
                if worker.silent_seconds > _SILENCE_SECONDS:
                    self._lose(worker, f"has been silent for {_SILENCE_SECONDS} s")
            elif worker and (worker.is_refused or not worker.dropped.done()):
                worker.last_seen = facts["last_seen"]
                worker.silent_seconds = 0.0
            else:  # it is new, or was lost and has woken
                worker = _Worker(address, facts["nthreads"], facts["last_seen"])
                worker.check = asyncio.create_task(self._admit(worker))
                self._workers[address] = worker

    async def _listed_workers(self) -> dict[str, Any]:
        """What the scheduler knows of each worker, by address."""
        cause = "the connection to its scheduler was lost"
        if self._client.status == "running":
            asking = asyncio.ensure_future(self._client.scheduler.identity(n_workers=-1))
            waited = 0.0
            while not asking.done() and waited < _SILENCE_SECONDS:
                await asyncio.wait([asking], timeout=_POLL_SECONDS)
                waited += _POLL_SECONDS
            if not asking.done():
                cause = f"its scheduler has been silent for {_SILENCE_SECONDS} s"
            elif not asking.exception():
                return dict(asking.result()["workers"])
        raise NoResult(f"the cluster at {self._address} failed: {cause}; start it again")

    async def _admit(self, worker: _Worker) -> None:
        try:
            await self._check_build(worker)
            worker.folders = await self._call(worker, self._admission.needs.check)
        except WorkerLost:
            self._lose(worker, "has gone")
        except PlygroundError as error:
            self._refuse(worker, str(error))
        else:
            for _ in range(worker.threads):
                self._free.put_nowait(worker)

    async def _check_build(self, worker: _Worker) -> None:
        found = "no Plyground that loads"
        with contextlib.suppress(NoResult):
            found = f"Plyground {await self._evaluate(worker, _ASK_VERSION)}"
            found = await self._evaluate(worker, _ASK_BUILD)
        if found != BUILD:
            raise NoResult(f"it has {found}, and needs {BUILD}")

    async def _run(self, task: Task) -> object:
        """A task's result. If it is one worker that cannot give one, the next is asked."""
        while True:
            worker = await self._free.get()
            if worker.dropped.done():
                continue
            try:
                return self._confirmed(await self._call(worker, task), worker)
            except NoResult as failure:
                self._refuse(worker, str(failure))
            except WorkerLost:
                if not worker.is_refused:
                    raise
            finally:
                self._free.put_nowait(worker)

    def _confirmed(self, result: object, worker: _Worker) -> object:
        """Raise `NoResult` unless the games would have gone the same way on this machine."""
        assert worker.folders
        if isinstance(result, Batch | Trial):
            result.dependencies = {
                number: self._admission.confirmed(number, used, worker.folders)
                for number, used in result.dependencies.items()
            }
        # Any other failure, such as a service's, would be the same on the next worker.
        if isinstance(result, Batch) and isinstance(result.failure, MachineError):
            raise result.failure
        return result

    async def _call(self, worker: _Worker, task: Task) -> Any:
        return result_of(await self._evaluate(worker, _RUN_TASK, task=pickle.dumps(task)))

    async def _evaluate(self, worker: _Worker, expression: str, **variables: bytes) -> Any:
        """The value of a Python expression on that worker. `NoResult` if it raises there."""
        answer = asyncio.ensure_future(self._submit(worker, partial(eval, expression, variables)))
        await asyncio.wait([answer, worker.dropped], return_when=asyncio.FIRST_COMPLETED)
        if worker.dropped.done():
            answer.cancel()
            raise WorkerLost(f"the last was {worker.address}")
        return answer.result()

    async def _submit(self, worker: _Worker, call: Task) -> Any:
        if self._client.status != "running":
            await asyncio.Future()  # for ever: `_watch` is about to end the run
        key = f"plyground-{secrets.token_hex(8)}"
        future = self._client.submit(call, key=key, workers=[worker.address])
        try:
            return await future
        except (self._dask.KilledWorker, CancelledError):
            raise WorkerLost(f"the last was {worker.address}") from None
        except Exception as error:
            raise NoResult(f"it failed with {headline(error)}") from error
        finally:
            future.release()

    def _lose(self, worker: _Worker, how: str) -> None:
        if worker.dropped.done():
            return
        worker.dropped.set_result(None)
        if worker.folders:
            self._has_lost_one = True
            log.warning("the worker %s %s; its games go to the others", worker.address, how)

    def _refuse(self, worker: _Worker, cause: str) -> None:
        if worker.dropped.done():
            return
        worker.dropped.set_result(None)
        worker.is_refused = True
        self._refusals.setdefault(cause, []).append(worker.address)
        log.warning("the worker %s is refused: %s", worker.address, cause.partition("\n")[0])


@contextlib.contextmanager
def cluster_workers(
    address: str, conditions: Conditions, entrants: Mapping[int, Entrant], registry: Registry
) -> Iterator[Runner]:
    """Those workers of the Dask scheduler at `address` that can play these entrants' games."""
    try:
        import distributed  # an optional extra
    except ImportError:
        raise SpecError(
            f"{setting('cluster')} needs Dask; "
            'in a Plyground checkout, run: pip install ".[cluster]"'
        ) from None
    for bundle in (*(entrant.source.bundle for entrant in entrants.values()), *conditions.plugins):
        if bundle and bundle.large:
            raise SpecError(
                f"{bundle.path} has over {MAX_BYTES >> 20} MB of files, so "
                f"{listing(bundle.large, 3)} cannot be sent to a cluster; trim them, or play "
                f"without {setting('cluster')}"
            )
    admission = Admission(conditions, entrants, registry)
    with (
        _quiet_dask(),
        _loop_in_a_thread() as loop,
        contextlib.closing(Cluster(distributed, address, admission, loop)) as cluster,
    ):
        cluster.open()
        yield cluster


@contextlib.contextmanager
def _loop_in_a_thread() -> Iterator[asyncio.AbstractEventLoop]:
    loop = asyncio.new_event_loop()
    # Dask leaves failed tasks behind when a connection breaks, and the run has said why.
    loop.set_exception_handler(lambda *_: None)
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@contextlib.contextmanager
def _quiet_dask() -> Iterator[None]:
    """Dask logs tracebacks for failures that are explained here in a line."""
    with contextlib.ExitStack() as stack:
        for name in ("distributed", "distributed.client", "tornado", "tornado.application"):
            theirs = logging.getLogger(name)
            stack.callback(theirs.setLevel, theirs.level)
            theirs.setLevel(logging.CRITICAL + 1)
        yield
