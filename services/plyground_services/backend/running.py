"""A backend's life: its event loop, its workers, and the signals that end it."""

import asyncio
import signal
from collections.abc import AsyncIterator, Callable, Collection, Coroutine
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from typing import Any

from plyground.isolation import Launch, Worker, cores
from plyground_services.backend.access_log import AccessLog
from plyground_services.backend.calls import Backend
from plyground_services.backend.config import BOT_STARTUP_SECONDS, GRACE_SECONDS, STARTUP_SECONDS
from plyground_services.backend.games import Games
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.loading import Loader
from plyground_services.backend.metrics import Metrics
from plyground_services.backend.pool import Pool
from plyground_services.backend.server_secrets import ServerSecrets
from plyground_services.backend.upkeep import Upkeep

_MAX_OPEN_FILES = 65_536
_MAX_WAITING_FOR_RULES = 1000
_THINKERS_NICENESS = 5  # so that searches never keep the server from answering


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
    limits: RequestLimits,
    named: Collection[str],
    secrets: ServerSecrets | None = None,
    announce: Callable[[str], None] | None = None,
) -> AsyncIterator[Backend]:
    """Start a backend. It takes calls at once, while its workers start and load.

    If they cannot, or one of the `named` players does not load, the block is left with the cause.
    `announce` is told what is being loaded; by default, the log is.
    """
    config = limits.config
    secrets = secrets or ServerSecrets(config)
    metrics = None if config.metrics_port is None else Metrics(config, config.metrics_port, secrets)
    start_thinker = partial(_start_worker, limits, _THINKERS_NICENESS)
    with closing(AccessLog(secrets.hidden_in)) as log:
        pool = Pool(config.workers or cores(), config.queue, log.note, announce or log.note)
        rules_pool = Pool(config.rules_workers, _MAX_WAITING_FOR_RULES, log.note, lambda _: None)
        games = Games(pool, limits)
        if metrics:
            metrics.watch(pool)
        try:
            async with _in_background(
                Upkeep(pool, start_thinker, Loader(pool, games, limits, named).load).run(),
                Upkeep(rules_pool, partial(_start_worker, limits, 0)).run(),
                games.keep_evicting(),
                secrets.keep_renewing(log.note),
            ):
                try:
                    yield Backend(limits, pool, rules_pool, games, log, metrics, secrets)
                finally:
                    await games.close()
        finally:
            await asyncio.gather(pool.close(), rules_pool.close())


@asynccontextmanager
async def _in_background(*work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run these for as long as this is entered. The first to fail ends the block with its error."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in work]
            yield
            for task in tasks:
                task.cancel()
    except ExceptionGroup as failures:
        first: Exception = failures
        while isinstance(first, ExceptionGroup):
            first = first.exceptions[0]
        raise first from None


def _start_worker(limits: RequestLimits, niceness: int) -> Worker:
    config = limits.config
    bot_settings = {
        "sandbox": config.sandbox,
        "memory": config.memory,
        "private": [str(file.resolve()) for file in (config.token_file, config.tls_key) if file],
        "grace": GRACE_SECONDS,
        "startup_time": BOT_STARTUP_SECONDS,
    }
    return Worker(
        "plyground_services.backend.worker:Handler",
        limits.registry.recipe,
        sorted(limits.bots),
        bot_settings,
        config.max_moves,
        config.max_squares,
        niceness,
        startup_time=STARTUP_SECONDS,
        launch=Launch(memory=config.memory),
    )


def _allow_many_connections() -> None:
    """Each connection is an open file, and a shell usually allows only 1,024 of those."""
    with suppress(ImportError, ValueError, OSError):
        import resource  # Windows has no such module

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MAX_OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
