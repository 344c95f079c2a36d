"""Timing, and one line of output per figure."""

import statistics
import time


def report(name, value, unit, *, at_least=None, at_most=None, detail=""):
    """Print a figure beside its target. A miss is shown, and stops nothing."""
    target = ""
    if at_least is not None:
        target = f"target >= {at_least:.3g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        target = f"target <= {at_most:.3g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{name:<58}{value:>9.2f} {unit:<6} {target:<24} {detail}".rstrip(), flush=True)


def side_by_side(*jobs, rounds):
    """Each job's median seconds. They take turns, so that a noisy moment slows them all."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            began = time.perf_counter()
            job()
            taken.append(time.perf_counter() - began)
    return [statistics.median(taken) for taken in times]
