"""Calling a player's functions in the same way, whether or not they are `async`."""

import threading
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio

_UNWINDING_SECONDS = 0.1
_this_thread = threading.local()


def awaited(result: Any) -> Any:
    """Return what a function returned; or, if that can be awaited, what it then gives.

    A thread keeps one event loop for all such calls, so that a player's connections stay open
    from move to move. The loop runs only during a call.
    """
    if not hasattr(result, "__await__"):
        return result
    if _has_running_loop():  # as a notebook has, and a thread can run only one
        return _in_another_thread(result)
    return _on_own_loop(result)


def _has_running_loop() -> bool:
    import asyncio  # it is slow to import, and most players never need it

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _in_another_thread(awaitable: Awaitable[object]) -> object:
    from concurrent.futures import ThreadPoolExecutor  # as above

    if not hasattr(_this_thread, "helper"):
        _this_thread.helper = ThreadPoolExecutor(1)
    helper: ThreadPoolExecutor = _this_thread.helper
    loop = helper.submit(_own_loop).result()
    task = loop.create_task(_result_or_error(awaitable))
    try:
        return _unwrapped(*helper.submit(loop.run_until_complete, task).result())
    finally:
        if not task.done():  # its time is up, and no other player must wait behind it
            loop.call_soon_threadsafe(task.cancel)
            helper.shutdown(wait=False)
            del _this_thread.helper


def _own_loop() -> "asyncio.AbstractEventLoop":
    import asyncio  # as above

    if not hasattr(_this_thread, "loop"):
        _this_thread.loop = asyncio.new_event_loop()
    loop: asyncio.AbstractEventLoop = _this_thread.loop
    return loop


def _on_own_loop(awaitable: Awaitable[object]) -> object:
    import asyncio  # as above

    loop = _own_loop()
    task = loop.create_task(_result_or_error(awaitable))
    try:
        result, error = loop.run_until_complete(task)
    except BaseException as interruption:
        # Its time is up, or Ctrl-C was pressed. Cancelling it shows where it was waiting.
        task.cancel()
        loop.run_until_complete(asyncio.wait([task], timeout=_UNWINDING_SECONDS))
        if task.done() and not task.cancelled() and (cancellation := task.result()[1]):
            raise interruption.with_traceback(cancellation.__traceback__) from None
        raise
    return _unwrapped(result, error)


def _unwrapped(result: object, error: BaseException | None) -> object:
    if error:
        raise error
    return result


async def _result_or_error(awaitable: Awaitable[object]) -> tuple[object, BaseException | None]:
    """An error is returned, so that its traceback has none of the event loop's frames."""
    try:
        return await awaitable, None
    except BaseException as error:  # noqa: BLE001
        return None, error
