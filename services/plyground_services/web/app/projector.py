"""`web --file`: a tournament's report, live. No route here leads to the user's own scores."""

import asyncio
import secrets
import threading
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
from starlette.requests import Request

from plyground import PlygroundError, Registry
from plyground.isolation import ChildError, Launch, Worker
from plyground.terminal import say
from plyground.tournaments.report.html import live_files
from plyground.tournaments.report.live import has_begun
from plyground_services.backend.access_log import AccessLog
from plyground_services.web.app.api import Api
from plyground_services.web.app.app_server import AppServer
from plyground_services.web.app.page_files import page_routes

_LOOK_SECONDS = 600
_SECONDS_AFTER_A_FAILURE = 3
_MAX_PAGE_BYTES = 256 << 20
_WAITING = "Waiting for the tournament."
_FAILED = "The tournament cannot be read just now. The terminal has the cause."


async def serve(file: Path, registry: Registry, server: AppServer) -> None:
    """Show the tournament in `file` until SIGTERM or Ctrl-C."""
    if not has_begun(file, registry):  # nothing is being served yet, so this may take its time
        say(f"{file} holds no tournament yet; the page will wait for one.", error=True)
    projector = _Projector(file, registry)
    with closing(AccessLog(str)) as log:
        api = Api(server.key, log)
        routes = [
            api.key_route(),
            api.route("GET", "/tournament", projector.news, owner_only=True),
            *page_routes(live_files()),
        ]
        following = asyncio.create_task(asyncio.to_thread(projector.follow))
        try:
            await server.run(routes, "Press Ctrl-C to stop. That does not stop the tournament.")
        finally:
            projector.stop()
            await following


class _Projector:
    """Has a child process follow the store, whenever a page is asking for news."""

    def __init__(self, file: Path, registry: Registry) -> None:
        self._file = file
        self._registry = registry
        self._report: tuple[str, msgspec.Raw | None] = ("", None)
        """The newest report's JSON, after a token by which a page says that it has seen it."""
        self._problem = ""
        """Why the last look failed. It may name a path, so only the terminal is told."""
        self._worker: Worker | None = None
        self._is_asked = threading.Event()
        self._is_stopped = threading.Event()

    async def news(self, request: Request) -> Any:
        """Give the report unless the page has `seen` it, and any notice to show above it."""
        self._is_asked.set()
        version, report = self._report
        notice = "" if report else _WAITING
        if request.query_params.get("seen") == version:
            report = None
        return {
            "version": version,
            "report": report,
            "notice": _FAILED if self._problem else notice,
        }

    def follow(self) -> None:
        """Look at the store at once, and again after each request. Run this in a thread."""
        try:
            while not self._is_stopped.is_set():
                self._is_stopped.wait(self._look())
                self._is_asked.wait()
                self._is_asked.clear()
        finally:
            if self._worker:
                self._worker.close()

    def stop(self) -> None:
        """Make `follow` return."""
        self._is_stopped.set()
        self._is_asked.set()

    def _look(self) -> float:
        """Return the seconds to rest for."""

        def is_wanted() -> bool:
            return not self._is_stopped.is_set()

        try:
            news, rest = self._follower().call("look", timeout=_LOOK_SECONDS, wanted=is_wanted)
        except (PlygroundError, ChildError) as error:
            if is_wanted() and str(error) != self._problem:
                say(f"The page cannot be brought up to date: {error}", error=True)
            self._problem = str(error)
            return _SECONDS_AFTER_A_FAILURE
        self._problem = ""
        if news:
            self._report = secrets.token_hex(8), msgspec.Raw(news)
        return float(rest)

    def _follower(self) -> Worker:
        if not (self._worker and self._worker.alive):
            self._worker = Worker(
                "plyground.tournaments.report.live:Follower",
                str(self._file),
                self._registry.recipe,
                launch=Launch(max_line=_MAX_PAGE_BYTES),
            )
        return self._worker
