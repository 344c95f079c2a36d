import time

from plyground.clocks.clock import ChildClock
from plyground.clocks.usage import Usage, usage_of


def test_a_flood_that_keeps_the_referee_busy_gains_no_time():
    clock = ChildClock(lambda: usage_of(()))
    began = clock.start()
    until = time.thread_time() + 0.3
    while time.thread_time() < until:
        pass
    assert clock.tick() - began >= 0.29


def test_waiting_for_a_processor_is_given_back_but_never_time_that_was_used():
    before = Usage(read_at=0, processes={1}, used=0, waited={"1": 0})
    crowded_by_others = Usage(read_at=4, processes={1}, used=1, waited={"1": 3})
    crowded_by_itself = Usage(read_at=4, processes={1}, used=4, waited={"1": 3, "2": 1})
    assert crowded_by_others.taken_since(before) == 3
    assert crowded_by_itself.taken_since(before) == 0
