"""Training a model for a board: checking what was asked for, and running it."""

import logging
import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.core.seeds import given_or_fresh
from plyground.encoding.choosing import check_size
from plyground.errors import SpecError
from plyground.files.writing import check_output, written
from plyground.frontend import setting
from plyground.learning.chart import chart_of
from plyground.learning.deadline import Deadline
from plyground.learning.loop import TrainingConfig, TrainingLoop
from plyground.learning.training import Status, Training
from plyground.learning.verdict import HAS_AN_ENGINE, has_an_engine, verdict
from plyground.matches.openings import live_position
from plyground.matches.stopping import deferring_signals
from plyground.models.finding import default_place
from plyground.models.format import Totals
from plyground.models.identity import entry_of
from plyground.models.saving import open_for_training
from plyground.positions.position import DEFAULT_BOARD
from plyground.registry.registry import Registry, installed
from plyground.tournaments.config import check_workers
from plyground.tournaments.workers.dispatch import workers_at
from plyground.tournaments.workers.pool import Conditions, close_run

log = logging.getLogger("plyground")

MAX_MINUTES = 10_000


def train(
    board: str = DEFAULT_BOARD,
    *,
    minutes: float = 10,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    seed: int | None = None,
    chart: str | os.PathLike[str] | None = None,
    force: bool = False,
    on_progress: Callable[[Status], object] | None = None,
    registry: Registry | None = None,
) -> Training:
    """Learn a board by self-play, as `plyground train` does. Nothing is printed.

    The same call goes on training the same file. `on_progress` is called many times a second.
    """
    end = Deadline(_seconds_in(minutes))
    check_workers(workers, cluster)
    _require_the_extra()
    registry = registry or installed()
    start = live_position(board, (), registry)
    check_size(entry_of(start.spec, registry), start.board)
    conditions = Conditions(
        board=start.spec,
        seed=given_or_fresh(seed),
        plugins=tuple(map(Bundle.of_plugin, registry.files)),
        plugins_left_out=tuple(registry.installation.left_out),
        is_on_a_cluster=bool(cluster),
    )
    file = default_place(start.spec, registry) if out is None else Path(out)
    if chart is not None:
        if Path(chart).suffix.lower() != ".svg":
            raise SpecError(f"a chart is an SVG picture, so end its name in .svg, not {chart}")
        check_output(Path(chart), force=force, inputs=[file])
    config = TrainingConfig(
        start=start,
        registry=registry,
        conditions=conditions,
        file=file,
        is_default_file=out is None,
        chart=None if chart is None else Path(chart),
        force=force,
        end=end,
        on_progress=on_progress or (lambda _: None),
    )
    return _run(config, cluster or workers)


def _run(config: TrainingConfig, place: str | int | None) -> Training:
    registry, conditions = config.registry, config.conditions
    with ExitStack() as stack:
        holding = open_for_training(config.file, config.start.spec, registry, force=config.force)
        saved = stack.enter_context(holding)
        if has_an_engine(config.start.board, registry):
            log.info("%s", HAS_AN_ENGINE)  # now, and not only when the minutes are spent
        runner = stack.enter_context(workers_at(place, conditions, {}, registry, pinned=False))
        stack.callback(runner.finish, partial(close_run, conditions.run), patience=0)
        loop = TrainingLoop(config, saved, runner, stack.enter_context(deferring_signals()))
        try:
            match, move_seconds, against_approved = loop.run()
        except KeyboardInterrupt:
            _write_chart(config, loop.saved.totals)
            raise

    totals, earlier = loop.saved.totals, saved.totals if saved else Totals()
    _write_chart(config, totals)
    if totals.games == earlier.games:
        log.warning(
            "no game of self-play ended, so this run has not learnt who wins;"
            " give more %s, or make the board smaller or quicker",
            setting("minutes"),
        )
    is_used, words = verdict(
        config.start,
        config.file,
        match,
        against_approved,
        registry,
        is_default_file=config.is_default_file,
    )
    return Training(
        board=config.start.spec,
        file=config.file,
        seed=conditions.seed,
        totals=totals,
        earlier=earlier,
        last_match=match,
        move_seconds=move_seconds,
        against_approved=against_approved,
        is_used=is_used,
        verdict=words,
    )


def _write_chart(config: TrainingConfig, totals: Totals) -> None:
    if config.chart is not None:
        with written(config.chart, force=config.force) as picture:
            picture.write(chart_of(config.start.spec, totals).encode())


def _seconds_in(minutes: object) -> float:
    if isinstance(minutes, int | float) and 0 < minutes <= MAX_MINUTES:
        return 60.0 * minutes
    raise SpecError(
        f"{setting('minutes')} must be a number above 0 and up to {MAX_MINUTES:,}, not {minutes!r}"
    )


def _require_the_extra() -> None:
    if not all(map(find_spec, ("jax", "jaxlib", "optax"))):
        raise SpecError(
            'training needs the extra `learn`; in a Plyground checkout, run: pip install ".[learn]"'
        )
