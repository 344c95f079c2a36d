"""`plyground report`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from plyground.cli import flags
from plyground.cli.commands.games import Force
from plyground.cli.output import explain, json_output, show_totals, table
from plyground.core.record import Fault
from plyground.errors import SpecError, StoreError
from plyground.files.writing import check_output, is_same_file, is_store, written
from plyground.storage.store import Store
from plyground.terminal import say
from plyground.terminal.console import width
from plyground.text import abbreviations, command_words
from plyground.tournaments.report.csv import as_csv
from plyground.tournaments.report.reproducing import bot_in, in_own_folder, may_miss_a_neighbour
from plyground.tournaments.standings import (
    RoundPairing,
    Standing,
    Standings,
    as_points,
    cells,
    headers,
    notes,
    title,
)
from plyground.tournaments.tally import standings_in

_CROSS_TABLE_ENTRANTS = 40
_WHOLE_TABLE_WIDTH = 78


def report(
    ctx: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="The store of a tournament, a comparison or a match."),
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
        standings = replace(standings_in(store, ctx.obj), times=times)
        outputs = {}
        if html:
            # Jinja is slow to import, and `tournament` has no use for it.
            from plyground.tournaments.report.html import as_html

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
    say(f"\n{title(standings)}")
    if standings.games < standings.scheduled:
        say(f"Unfinished: {standings.games:,} of {standings.scheduled:,} games have been played.")
    _show_table(standings)
    say("\n" + "\n".join(notes(standings)))
    if len(standings.rows) > _CROSS_TABLE_ENTRANTS:
        what = "cross-table is too wide" if standings.rounds is None else "rounds are too long"
        say(f"The {what} for a terminal; see --html or --json.")
    elif standings.rounds is not None:
        _show_rounds(standings.rounds)
    elif len(standings.rows) > 2:
        _show_cross_table(standings.rows)
    show_totals(standings.totals)
    for row in standings.rows:
        _show_forfeits(row)


def _show_table(standings: Standings) -> None:
    headings = headers(standings)
    lines = [cells(row) for row in standings.rows]
    scores_width = sum(len(heading) + 2 for heading in standings.rows[0].scores())
    if width(sys.stdout) >= _WHOLE_TABLE_WIDTH + scores_width:
        table(headings, lines, text=[1])
        return
    # In a narrow terminal, the last two columns get a table of their own.
    table([*headings[:-6], "W", "D", "L", "F"], [each[:-2] for each in lines], text=[1])
    say()
    times = [(label, mean, longest) for _, label, *_, mean, longest in lines]
    table(("Entrant", "Mean", "Longest"), times, text=[0])


def _show_rounds(rounds: Sequence[Sequence[RoundPairing]]) -> None:
    for number, pairings in enumerate(rounds, 1):
        say(f"\nRound {number}")
        for players, points in pairings:
            score = "-".join(map(as_points, points))
            if len(players) == 1:
                say(f"  {players[0]} had a bye: {score}")
            else:
                say(f"  {players[0]} against {players[1]}: {score}")


def _show_cross_table(rows: Sequence[Standing]) -> None:
    """It is printed in as many parts as the terminal's width needs. A cell takes 4 characters."""
    short = abbreviations((row.label for row in rows), 16)
    headings = [f"{place:>2} {short[row.label]}" for place, row in enumerate(rows, 1)]
    margin = max(map(len, headings))
    across = max(1, (width(sys.stdout) - margin) // 4)
    say("\nPercent of the points that the row took from the column:")
    for start in range(0, len(rows), across):
        if start > 0:
            say()
        columns = rows[start : start + across]
        say(" " * margin + "".join(f"{place:>4}" for place, _ in enumerate(columns, start + 1)))
        for heading, row in zip(headings, rows, strict=True):
            shares = "".join(_share_cell(row, column) for column in columns)
            say(heading.ljust(margin) + shares, wrap=False)


def _share_cell(row: Standing, column: Standing) -> str:
    if column.label not in row.against:
        return "   -"
    return f"{100 * row.against[column.label].share:>4.0f}"


def _show_forfeits(row: Standing) -> None:
    if not row.forfeits:
        return
    say(f"\n{row.label} forfeited: {row.faults.summary()}.")
    for kind in row.faults.shown():
        if kind.game.fault:
            heading = f"Its first {kind.name} was in game {kind.game_id}."
            _explain(heading, kind.game.fault, row)
    if row.faults.left_out():
        say(f"\n{row.faults.left_out()}")


def _explain(heading: str, fault: Fault, row: Standing) -> None:
    """A submission's command works as it is if the file is there, and it is run in a sandbox."""
    bot = bot_in(fault.reproduce)
    works_here = bot == row.player and "--sandbox" in command_words(fault.reproduce)
    if may_miss_a_neighbour(fault, row.copied_files):
        works_here = False
    if works_here or not (bot and row.copied_files):
        explain(heading, fault)
        return
    moved, folder = in_own_folder(fault, row.copied_files, sandbox=True)
    explain(heading, replace(fault, reproduce=moved.reproduce))
    say(f"Run that in {folder}.")
