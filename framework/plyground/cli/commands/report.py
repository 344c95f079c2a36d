"""`plyground report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.commands.games import Force
from plyground.cli.output import explain, json_output, table
from plyground.errors import SpecError, StoreError
from plyground.files.writing import check_output, is_same_file, is_store, written
from plyground.storage.store import Store
from plyground.terminal import say
from plyground.terminal.console import width
from plyground.text import abbreviations
from plyground.tournaments.report.csv import as_csv
from plyground.tournaments.report.html import as_html
from plyground.tournaments.standings import HEADERS, Standings
from plyground.tournaments.tally import standings_in

_CROSS_TABLE_ENTRANTS = 40


def report(
    ctx: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file that a tournament stored.")
    ],
    html: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write one self-contained page, to hand out.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write the standings for a spreadsheet.")
    ] = None,
    with_faults: Annotated[
        bool,
        typer.Option(
            "--with-faults",
            help="Put bots' errors, output, paths and ids in those files, for you alone to read.",
        ),
    ] = False,
    force: Force = False,
    times: flags.Times = False,
    as_json: flags.Json = False,
) -> None:
    """Show a tournament's standings again, or write them out.

    \b
    Examples:
      plyground report class.db
      plyground report class.db --html class.html --csv class.csv
    """
    if not is_store(file):
        raise StoreError(
            f"{file} is no tournament's store, and a report reads only those; give the file that "
            "a tournament's --out named. `plyground games --file` lists other files of games"
        )
    if html and csv and is_same_file(html, csv):
        raise SpecError(f"--html and --csv both name {csv}; give each a file of its own")
    with json_output(as_json) as emit, Store(flags.store_path(file)) as store:
        for path in filter(None, (html, csv)):
            check_output(path, force=force, inputs=[file])
        standings = standings_in(store, times=times)
        outputs = {}
        if html:
            outputs[html] = as_html(standings, store, ctx.obj, with_faults=with_faults).encode()
        if csv:
            # Excel needs the mark to see UTF-8.
            outputs[csv] = as_csv(standings, with_faults=with_faults).encode("utf-8-sig")
        for path, content in outputs.items():
            with written(path, force=force, private=with_faults) as out:
                out.write(content)
            say(f"Wrote {path}", error=True)
        if as_json:
            emit(standings.to_json())
        elif not outputs:
            show_standings(standings)


def show_standings(standings: Standings) -> None:
    """Print the table, the cross-table and each bot's forfeits."""
    rows, narrow = standings.rows, width(sys.stdout) < 78
    say(f"\n{standings._title()}")
    if standings.games < standings.scheduled:
        say(f"Unfinished: {standings.games:,} of {standings.scheduled:,} games have been played.")
    table_rows = standings._table()
    if narrow:  # the times get a table of their own
        table((*HEADERS[:4], "W", "D", "L", "F"), (row[:8] for row in table_rows), text=[1])
        say()
        table(HEADERS[1:2] + HEADERS[8:], (row[1:2] + row[8:] for row in table_rows), text=[0])
    else:
        table(HEADERS, table_rows, text=[1])
    say("\n" + "\n".join(standings._notes()))
    if len(rows) > _CROSS_TABLE_ENTRANTS:
        say("The cross-table is too wide for a terminal; see --html or --json.")
    elif len(rows) > 2:
        _show_cross_table(standings)
    for row in rows:
        for index, (number, game) in enumerate(row._faults):
            summary = f"{row.label} forfeited: {row._forfeit_counts()}. " * (not index)
            assert game.fault
            explain(f"{summary}Its first {game.forfeit} was in game {number}.", game.fault)


def _show_cross_table(standings: Standings) -> None:
    say("\nPercent of the points that the row took from the column:")
    ranked = list(enumerate(standings.rows, 1))
    short = abbreviations((row.label for row in standings.rows), 16)
    room = max(map(len, short.values()))
    across = max(1, (width(sys.stdout) - room - 3) // 4)
    for start in range(0, len(ranked), across):
        columns = ranked[start : start + across]
        say("\n" * bool(start) + " " * (room + 3) + "".join(f"{rank:>4}" for rank, _ in columns))
        for rank, row in ranked:
            scores = (row.against.get(column.label) for _, column in columns)
            cells = "".join(f"{100 * score.share:>4.0f}" if score else "   -" for score in scores)
            say(f"{rank:>2} {short[row.label]:<{room}}{cells}", wrap=False)
