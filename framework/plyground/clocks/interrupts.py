"""Interrupting Python code that has run out of time, by a signal that raises an exception in it."""

import signal
import sys
import threading
from collections.abc import Callable


class Interrupted(BaseException):
    """Raised in the code that is interrupted. Its `except Exception` does not catch this."""


class Interrupter:
    """Turns one signal into `Interrupted` in the main thread.

    A worker's call can be interrupted by its parent while a move within that call is interrupted
    by its referee. So each of the two has an interrupter, with a signal of its own.
    """

    def __init__(self, signal_name: str) -> None:
        self._signal_name = signal_name
        self.is_wanted: Callable[[], bool] = lambda: False
        """Asked when the signal arrives, as the code that it was meant for may have ended."""

    def listen(self) -> bool:
        """Start to handle the signal. Return False if that cannot be done, or it is in use."""
        if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            return False
        number = signal.Signals[self._signal_name]
        if signal.getsignal(number) in (signal.SIG_DFL, signal.SIG_IGN):
            signal.signal(number, self._handle)
        return signal.getsignal(number) == self._handle

    def send(self) -> None:
        """Send the signal to the main thread, from another."""
        signal.pthread_kill(threading.main_thread().ident or 0, signal.Signals[self._signal_name])

    def _handle(self, number: int, frame: object) -> None:
        if self.is_wanted():
            raise Interrupted
