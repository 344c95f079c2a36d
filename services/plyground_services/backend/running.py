"""A backend's life: its event loop, its workers, and the signals that end it."""

import asyncio
import signal
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from functools import partial
from typing import Any

from plyground import Forfeit, PlygroundError, Registry
from plyground.isolation import Worker
from plyground_services.backend.access_log import AccessLog
from plyground_services.backend.calls import Backend
from plyground_services.backend.config import (
    BOT_STARTUP_SECONDS,
    GRACE_SECONDS,
    STARTUP_SECONDS,
    Config,
)
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.metrics import Metrics
from plyground_services.backend.network import allow_many_connections
from plyground_services.backend.pool import Pool

_NICE = 5


def run(main: Coroutine[Any, Any, None]) -> None:
    """Run a server, on uvloop if it is installed."""
    allow_many_connections()
    new_loop: Callable[[], asyncio.AbstractEventLoop]
    try:
        from uvloop import new_event_loop as new_loop
    except ImportError:
        new_loop = asyncio.new_event_loop
    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(main)


def until_terminated() -> Awaitable[object]:
    """A wait for any SIGTERM from now on. Ctrl-C cancels the wait instead."""
    loop, terminated = asyncio.get_running_loop(), asyncio.Event()
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(terminated.set))
    return terminated.wait()


@asynccontextmanager
async def started(
    config: Config, registry: Registry, limits: RequestLimits, bearer: str | None = None
) -> AsyncIterator[Backend]:
    """A backend whose workers are ready."""
    metrics = None if config.metrics_port is None else Metrics(config, config.metrics_port, bearer)
    spawn = partial(
        Worker,
        "plyground_services.backend.analysis:AnalysisBackend",
        registry.files,
        sorted(limits.bots),
        list(limits.boards) if config.warm else [],
        {"moves": config.max_moves, "squares": config.max_squares, "nice": _NICE},
        _bot_settings(config),
        startup_time=STARTUP_SECONDS,
        memory=config.memory,
    )
    workers = _first_workers(partial(spawn, False), config.workers)
    with closing(AccessLog()) as log:
        pool = Pool(workers, partial(spawn, True), config.queue, log.note)
        if metrics:
            metrics.watch(pool)
        try:
            yield Backend(limits, pool, log, metrics, bearer)
        finally:
            await pool.close()


def _bot_settings(config: Config) -> dict[str, object]:
    """The fields of the published bots' `MatchSettings`."""
    secrets = [str(file.resolve()) for file in (config.token_file, config.tls_key) if file]
    return {
        "sandbox": config.sandbox,
        "memory": config.memory,
        "private": secrets,
        "grace": GRACE_SECONDS,
        "startup_time": BOT_STARTUP_SECONDS,
    }


def _first_workers(spawn: Callable[[], Worker], count: int) -> list[Worker]:
    # Nothing is being served yet, so this may hold up the loop, but Ctrl-C must get through.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        # The first alone, so that engines are compiled once and a bad bot is reported once.
        first = spawn()
        with ThreadPoolExecutor() as starters:
            return [first, *starters.map(lambda _: spawn(), range(count - 1))]
    except Forfeit as forfeit:
        details = forfeit.traceback or forfeit.output
        raise PlygroundError(f"a worker could not start: it {forfeit.message}\n{details}") from None
    finally:
        signal.signal(signal.SIGINT, before)
