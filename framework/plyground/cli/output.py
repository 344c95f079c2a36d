"""How commands print JSON, tables and forfeits."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout

from plyground.core.record import Fault, GameRecord
from plyground.core.spending import MAX_KEYS
from plyground.terminal import say
from plyground.terminal.console import console, width
from plyground.text import one_line

_MOST_TOTALS_SHOWN = 6
_MOST_KEY_CHARS = 24


@contextmanager
def json_output(enabled: bool) -> Iterator[Callable[[object], None]]:
    """A function that prints a line of JSON. If enabled, all else goes to standard error."""
    stdout = sys.stdout

    def emit(value: object) -> None:
        print(json.dumps(value, allow_nan=False), file=stdout, flush=True)

    with redirect_stdout(sys.stderr if enabled else stdout):
        yield emit


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, text: Sequence[int]) -> None:
    """Print a table. The columns in `text` fold to fit; the others hold numbers, and never do."""
    from rich.table import Table  # slow to import, and most commands print no table

    is_narrow = width(sys.stdout) < 10 * len(headers)
    grid = Table(
        box=None, pad_edge=False, collapse_padding=True, padding=(0, 1 if is_narrow else 2)
    )
    for index, header in enumerate(headers):
        if index in text:
            grid.add_column(header, justify="left", overflow="fold")
        else:
            grid.add_column(header, justify="right", overflow="fold", no_wrap=True)
    for row in rows:
        grid.add_row(*map(_cell_text, row))
    screen = console(sys.stdout)
    with screen.capture() as captured:
        screen.print(grid)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def _cell_text(value: object) -> str:
    if type(value) is int:
        return f"{value:,}"
    return one_line(str(value))


def show_totals(totals: Mapping[str, Mapping[str, float]]) -> None:
    """Print a table of what `Totals.to_json` gave, if any player has spent anything."""
    keys = sorted({key for sums in totals.values() for key in sums})
    if not keys:
        return
    shown = keys[:_MOST_TOTALS_SHOWN]
    rows = [
        [label, *(_amount(sums[key]) if key in sums else "" for key in shown)]
        for label, sums in totals.items()
        if sums
    ]
    say()
    table(["Totals", *(one_line(key, _MOST_KEY_CHARS) for key in shown)], rows, text=[0])
    if len(keys) > len(shown):
        say(f"--json has {len(keys) - len(shown):,} more, up to {MAX_KEYS} for each player.")


def _amount(number: float) -> str:
    if abs(number) >= 100_000:
        return f"{round(number):,}"
    return f"{number:,.6g}"


def explain(heading: str, fault: Fault) -> None:
    """Print the whole account of a forfeit."""
    first, _, details = str(fault).partition("\n")
    say(f"\n{heading} {first}")
    say(details, wrap=False)


def explain_ending(result: str, game: GameRecord) -> None:
    """Print a game's `result`, with any forfeit's account, and any info that came with no move."""
    if game.fault:
        explain(result, game.fault)
    else:
        say(result)
    if game.last_info:
        info = json.dumps(dict(game.last_info), ensure_ascii=False)
        say(f"Its last info:\n  {info}", wrap=False)
