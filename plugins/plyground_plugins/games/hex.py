"""Hex."""

from plyground import RegisterBoard, hookimpl


@hookimpl
def register_boards(register: RegisterBoard) -> None:
    pass
