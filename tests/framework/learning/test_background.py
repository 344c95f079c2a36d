from threading import Event

import pytest

from plyground.learning.background import LearningThread
from tests.support import wait_until


class SlowCoach:
    model = "first"
    can_learn = True

    def __init__(self):
        self.taken = []
        self.may_finish = Event()

    def take(self, played):
        self.taken.append(played)

    def learn(self, share_left):
        assert self.may_finish.wait(60)
        self.model = 1 / share_left
        self.can_learn = False


def test_only_the_newest_lots_wait_for_a_coach_that_is_busy():
    coach = SlowCoach()
    learning = LearningThread(coach)
    for lot in range(1000):
        learning.add(lot)
        learning.go_on(0.5)
    assert (coach.taken, learning.model, learning.is_idle) == ([0], "first", False)

    coach.may_finish.set()
    wait_until(lambda: learning.go_on(0.5) or learning.is_idle)
    assert learning.model == 2
    assert len(coach.taken) < 100 and coach.taken[-1] == 999
    learning.close()


def test_a_failure_to_learn_is_raised():
    coach = SlowCoach()
    coach.may_finish.set()
    learning = LearningThread(coach)
    learning.go_on(0)
    learning.close()
    with pytest.raises(ZeroDivisionError):
        learning.go_on(0)
