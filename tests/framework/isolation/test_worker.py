import os
import signal
from contextlib import closing
from types import SimpleNamespace

import pytest

from plyground import Forfeit
from plyground.isolation import ChildError, Killed, Overdue, Worker


def test_a_stopped_child_times_out_though_its_pipe_is_full():
    with closing(Worker("importlib:import_module", "os")) as worker:
        os.kill(worker.call("getpid", timeout=60), signal.SIGSTOP)
        with pytest.raises(Overdue):
            worker.call("fspath", "x" * 200_000, timeout=0.5)
        assert not worker.alive


def test_arguments_and_results_larger_than_a_pipe_arrive_whole():
    with closing(Worker("importlib:import_module", "os")) as worker:
        assert worker.call("fspath", "x" * 2_000_000, timeout=60) == "x" * 2_000_000


def test_an_exception_in_the_handler_leaves_the_worker_running():
    with closing(Worker("builtins:dict")) as worker:
        with pytest.raises(ChildError, match="raised KeyError"):
            worker.call("pop", "absent", timeout=60)
        assert worker.call("copy", timeout=60) == {}


def test_a_child_that_is_killed_has_an_error_of_its_own():
    with closing(Worker("importlib:import_module", "os")) as worker:
        child = worker.call("getpid", timeout=60)
        with pytest.raises(Killed, match="SIGKILL") as caught:
            worker.call("kill", child, signal.SIGKILL, timeout=60)
    assert not isinstance(caught.value, Forfeit)  # nobody has lost a game


def test_ctrl_c_just_after_a_request_is_sent_does_not_block_the_next(monkeypatch):
    with closing(Worker("builtins:list", [3, 1])) as worker:
        assert worker.call("index", 3, timeout=30) == 0
        child = vars(worker)["_process"]
        pipe = vars(child)["_stdin"]

        def write_and_strike(data):
            pipe.write(data)
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(child, "_stdin", SimpleNamespace(write=write_and_strike))
            worker.send("index", 1, timeout=30)
        assert worker.result() == 1
        assert worker.call("index", 3, timeout=30) == 0
