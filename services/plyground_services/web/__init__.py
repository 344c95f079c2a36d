"""What is served over HTTP: the calls as JSON, and the app for browsers."""

from importlib.util import find_spec

from plyground import SpecError


def require_extra(what: str) -> None:
    """Raise an error that says what to install, unless the libraries for HTTP are here."""
    if not all(map(find_spec, ("starlette", "uvicorn", "httptools", "websockets"))):
        raise SpecError(f'{what} needs an extra; in Plyground\'s folder: pip install ".[web]"')
