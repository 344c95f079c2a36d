# ruff: noqa: F401  # TEMPORARY
from plyground.seats.local import FunctionSource as FunctionPlayer  # TEMPORARY
from plyground.seats.registered import RegisteredSource as RegisteredPlayer  # TEMPORARY
from plyground.seats.resolving import PlayerLike as PlayerLike  # TEMPORARY
from plyground.seats.resolving import load_bot as load_bot  # TEMPORARY
from plyground.seats.resolving import on_disk as on_disk  # TEMPORARY
from plyground.seats.resolving import resolve as resolve  # TEMPORARY
