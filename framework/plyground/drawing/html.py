"""Text and tables as HTML that needs no script or style sheet. All text is escaped."""

import html
from collections.abc import Iterable, Sequence

from plyground.text import plain


def escaped(text: str) -> str:
    """Text that is safe between tags."""
    return html.escape(plain(text), quote=False)


def paragraph(text: str) -> str:
    """A sentence or two."""
    return f"<p>{escaped(text)}</p>"


def preformatted(text: str) -> str:
    """Text whose layout matters."""
    return f"<pre>{escaped(text)}</pre>"


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table with a row of headers."""
    body = "".join(_row("td", values) for values in rows)
    return f"<table><thead>{_row('th', headers)}</thead><tbody>{body}</tbody></table>"


def _row(tag: str, values: Sequence[object]) -> str:
    cells = "".join(f"<{tag}>{escaped(str(value))}</{tag}>" for value in values)
    return f"<tr>{cells}</tr>"
