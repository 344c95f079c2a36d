"""A tar that is named as a player. It holds a Python bot and its files."""

import posixpath
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from plyground.bots.bundle import Bundle
from plyground.core.spec import MAIN_FILES
from plyground.errors import SpecError
from plyground.seats.base import Seat, SeatContext
from plyground.seats.botfile import BotFileSeat, BotFileSource
from plyground.submissions.entries import DiskEntry, read_files, stem_of
from plyground.submissions.student import without_litter, without_wrapper
from plyground.submissions.submission import Unusable
from plyground.submissions.zips import Scratch, open_zip


@dataclass(frozen=True, kw_only=True)
class PackedSource(BotFileSource):
    """Its files are read at once, and it always runs in a child, in a copy of them."""

    @classmethod
    def of(cls, spec: str) -> Self:
        """The bot in the file `spec`, which has the limits of one student's archive."""
        with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
            try:
                with open_zip(DiskEntry(Path(spec)), Scratch(Path(scratch))) as archive:
                    files = without_wrapper(without_litter(read_files({"": archive})))
            except Unusable as error:
                raise SpecError(f"cannot use {spec}: {error}") from error
            main = next((name for name in MAIN_FILES if name in files), None)
            if not main:
                raise SpecError(
                    f"{spec} has no bot.py or main.py at its top; "
                    "unpack it and name the bot, or give it to a tournament"
                )
            bundle = replace(Bundle.of(posixpath.join(spec, main), main, files), originals={})
        return cls(spec=spec, kind="file", path=spec, bundle=bundle, works_in_own_folder=True)

    @property
    def label(self) -> str:
        return stem_of(Path(self.path).name)

    def files(self, others: Collection[Path] | None = None) -> Bundle:
        assert self.bundle
        return self.bundle

    def _new_seat(self, context: SeatContext) -> Seat:
        return BotFileSeat(self, context)
