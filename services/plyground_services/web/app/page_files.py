"""Serving the pages' files."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

# Python's own guess follows Windows' registry, where a script may be called plain text.
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


class _Files(StaticFiles):
    def file_response(self, full_path: Any, *args: Any, **keywords: Any) -> Response:
        response = super().file_response(full_path, *args, **keywords)
        suffix = Path(full_path).suffix
        response.headers["content-type"] = _TYPES.get(suffix, "application/octet-stream")
        return response


def page_routes() -> list[BaseRoute]:
    """They answer at any address, so they come after all other routes."""
    board_script = str(files("plyground.drawing") / "board.js")
    return [
        Route("/board.js", FileResponse(board_script, media_type=_TYPES[".js"])),
        Mount("/", _Files(directory=str(files(__package__) / "pages"), html=True)),
    ]
