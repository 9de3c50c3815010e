"""One event loop on a thread of its own, so that a thousand blocking clients don't need a thousand threads."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

#: By process id, since a forked process inherits a loop but not its thread.
_loops: dict[int, asyncio.AbstractEventLoop] = {}
_starting = threading.Lock()


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Work starts in the order in which it was submitted."""
    with _starting:
        loop = _loops.get(os.getpid())
        if loop is None:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="afterstate", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, loop)
