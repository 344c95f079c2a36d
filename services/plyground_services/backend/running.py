"""A backend's life: its event loop, its workers, and the signals that end it."""

import asyncio
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

from plyground import Forfeit, PlygroundError
from plyground.isolation import ChildError, Launch, Worker, cores
from plyground_services.backend.access_log import AccessLog
from plyground_services.backend.calls import Backend
from plyground_services.backend.config import BOT_STARTUP_SECONDS, GRACE_SECONDS, STARTUP_SECONDS
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.metrics import Metrics
from plyground_services.backend.pool import Pool
from plyground_services.backend.server_secrets import ServerSecrets

_MAX_OPEN_FILES = 65_536


def run(main: Coroutine[Any, Any, None]) -> None:
    """Run a server, on uvloop if that is installed."""
    _allow_many_connections()
    new_loop: Callable[[], asyncio.AbstractEventLoop]
    try:
        from uvloop import new_event_loop as new_loop
    except ImportError:
        new_loop = asyncio.new_event_loop
    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(main)


def catch_sigterm() -> asyncio.Event:
    """Return an event that any SIGTERM from now on sets. Ctrl-C cancels a wait for it instead."""
    loop = asyncio.get_running_loop()
    terminated = asyncio.Event()
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(terminated.set))
    return terminated


@asynccontextmanager
async def open_backend(
    limits: RequestLimits, secrets: ServerSecrets | None = None
) -> AsyncIterator[Backend]:
    """Start a backend, and wait until its workers are ready."""
    config = limits.config
    secrets = secrets or ServerSecrets(config)
    metrics = None if config.metrics_port is None else Metrics(config, config.metrics_port, secrets)
    bot_settings = {
        "sandbox": config.sandbox,
        "memory": config.memory,
        "private": [str(file.resolve()) for file in (config.token_file, config.tls_key) if file],
        "grace": GRACE_SECONDS,
        "startup_time": BOT_STARTUP_SECONDS,
    }

    def start_worker(*, is_replacement: bool) -> Worker:
        return Worker(
            "plyground_services.backend.worker:Handler",
            limits.registry.recipe,
            sorted(limits.bots),
            bot_settings,
            list(limits.boards) if config.preload_engines else [],
            config.max_moves,
            config.max_squares,
            is_replacement,
            startup_time=STARTUP_SECONDS,
            launch=Launch(memory=config.memory),
        )

    workers = _start_workers(lambda: start_worker(is_replacement=False), config.workers or cores())
    with closing(AccessLog(secrets.hidden_in)) as log:
        pool = Pool(workers, lambda: start_worker(is_replacement=True), config.queue, log.note)
        if metrics:
            metrics.watch(pool)
        try:
            yield Backend(limits, pool, log, metrics, secrets)
        finally:
            await pool.close()


def _start_workers(start_worker: Callable[[], Worker], count: int) -> list[Worker]:
    # Nothing is being served yet, so this may hold up the loop, but Ctrl-C must get through.
    loops_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        # The first starts alone, so that engines are compiled once and a bad bot is reported once.
        first = start_worker()
        with ThreadPoolExecutor() as threads:
            others = [threads.submit(start_worker) for _ in range(count - 1)]
        return [first] + [other.result() for other in others]
    except (ChildError, Forfeit) as error:
        details = error.traceback or error.output
        raise PlygroundError(f"a worker could not start: it {error.message}\n{details}") from None
    finally:
        signal.signal(signal.SIGINT, loops_handler)


def _allow_many_connections() -> None:
    """Each connection is an open file, and a shell usually allows only 1,024 of those."""
    with suppress(ImportError, ValueError, OSError):
        import resource  # Windows has no such module

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MAX_OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
