"""TEMPORARY."""

from plyground.positions.file import PositionReader
from plyground.positions.position import Position


class LineReader(PositionReader):  # TEMPORARY
    def read(self, line: str) -> tuple[Position, str, str]:  # type: ignore[override]
        return (*super().read(line), "")
