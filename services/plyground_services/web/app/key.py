"""The owner's key: where it is kept, and how it reaches a browser unseen by other users."""

import asyncio
import html
import os
import re
import secrets
import tempfile
import threading
import webbrowser
from pathlib import Path

from plyground import PlygroundError
from plyground.files.places import data_folder, make_folder

_KEY = re.compile(rb"[A-Za-z0-9_-]{24}")
_BROWSER_START_SECONDS = 120
_REDIRECT_PAGE = """\
<!doctype html>
<meta charset="utf-8">
<title>Plyground</title>
<meta http-equiv="refresh" content="0;url={address}">
<a href="{address}">Open Plyground</a>
"""


def key_file() -> Path:
    """Return where the key is kept."""
    return data_folder() / "web.key"


def owners_key() -> str:
    """Return the key. It outlasts a restart, unless others could have read its file."""
    file = key_file()
    try:
        if _is_private(file):
            key = file.read_bytes().strip()
            if _KEY.fullmatch(key):
                return key.decode()
        make_folder(file.parent)
        new_key = secrets.token_urlsafe(18)
        _write_private(file.parent, ".key", f"{new_key}\n").replace(file)
        return new_key
    except OSError as error:
        raise PlygroundError(f"cannot keep the app's key in {file}: {error.strerror}") from error


async def open_in_browser(url: str) -> None:
    """Open a private page that leads to `url`, since anybody can read a browser's command line."""
    # Ubuntu's browsers are snaps, which can read neither /tmp nor a hidden folder.
    folder = Path.home() if (Path.home() / "snap").is_dir() else data_folder()
    page = _write_private(folder, ".html", _REDIRECT_PAGE.format(address=html.escape(url)))
    try:
        # In a thread that nothing waits for, as a browser may not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        await asyncio.sleep(_BROWSER_START_SECONDS)
    finally:
        page.unlink(missing_ok=True)


def _is_private(file: Path) -> bool:
    if not file.is_file():
        return False
    if os.name != "posix":  # Windows keeps a user's data folder to that user
        return True
    status = file.stat()
    return status.st_uid == os.geteuid() and not status.st_mode & 0o077


def _write_private(folder: Path, suffix: str, text: str) -> Path:
    """Write a new file that only its owner can read, from its first byte."""
    descriptor, name = tempfile.mkstemp(suffix, "plyground-", folder)
    with os.fdopen(descriptor, "w", encoding="utf-8") as opened:
        opened.write(text)
    return Path(name)
