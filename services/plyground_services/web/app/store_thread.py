"""The user's store, reached without holding up the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, ParamSpec, TypeVar

from plyground.files.places import scores_file
from plyground.storage.store import Store

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_thread = ThreadPoolExecutor(1)  # SQLite has one writer at a time, and makes the others sleep


async def with_store(
    function: Callable[Concatenate[Store, _Arguments], _Result],
    *arguments: _Arguments.args,
    **keywords: _Arguments.kwargs,
) -> _Result:
    """Call `function(store, ...)`. The file is opened each time, as the terminal shares it."""

    def run() -> _Result:
        with Store(scores_file(), write=True) as store:
            return function(store, *arguments, **keywords)

    return await asyncio.get_running_loop().run_in_executor(_thread, run)
