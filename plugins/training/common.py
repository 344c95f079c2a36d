"""What the training scripts share."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser whose help shows a script's docstring as it is written."""
    keep_layout = argparse.RawDescriptionHelpFormatter
    return argparse.ArgumentParser(description=description, formatter_class=keep_layout)


@contextmanager
def saving(path: Path) -> Iterator[BinaryIO]:
    """Write a file whole or not at all, so that a run can go on from it after Ctrl-C."""
    unfinished = path.with_suffix(".unfinished")
    with unfinished.open("wb") as file:
        yield file
    unfinished.replace(path)


def td_targets(values: Sequence[float], lambdas: Sequence[float], last: float) -> list[float]:
    """What to learn from each position of a game, by TD(lambda).

    A position's target is its search's value, moved a share `lambda` of the way towards what the
    next position's target says. So it learns from what happened later, with less noise than the
    result alone would bring. `last` is the value of the position after them all. Every value is
    for the side that is to move there.
    """
    targets = []
    target = last
    for value, share in zip(reversed(values), reversed(lambdas), strict=True):
        target = value + share * (-target - value)
        targets.append(target)
    return targets[::-1]
