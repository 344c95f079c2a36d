"""Serving the pages' files."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from starlette.responses import Response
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


def page_routes(texts: Mapping[str, str] | None = None) -> list[BaseRoute]:
    """They answer at any address, so they come after all other routes.

    `texts` are more files, by their names, which take the place of any in the folder.
    """
    board_script = (files("plyground.drawing") / "board.js").read_text(encoding="utf-8")
    routes: list[BaseRoute] = []
    for name, text in {"board.js": board_script, **(texts or {})}.items():
        response = Response(text, media_type=_TYPES[Path(name).suffix])
        routes.append(Route(f"/{name.removesuffix('index.html')}", response))
    return [*routes, Mount("/", _Files(directory=str(files(__package__) / "pages"), html=True))]
