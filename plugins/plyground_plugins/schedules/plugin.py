"""Registers the tournament formats."""

from plyground import RegisterSchedule, hookimpl
from plyground_plugins.schedules.fixed import Gauntlet, RoundRobin
from plyground_plugins.schedules.swiss import Swiss


@hookimpl
def register_schedules(register: RegisterSchedule) -> None:
    register("round-robin", RoundRobin)
    register("gauntlet", Gauntlet)
    register("swiss", Swiss)
