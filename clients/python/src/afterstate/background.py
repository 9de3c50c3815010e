"""One event loop, on a background thread, that owns every socket.

A thousand blocking clients therefore don't need a thousand threads, and a socket answers the server's pings even while
its owner's event loop is blocked or closed.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

#: Keyed by process id, because a forked process inherits the loop but not the thread that runs it.
_loops: dict[int, asyncio.AbstractEventLoop] = {}


def _loop() -> asyncio.AbstractEventLoop:
    pid = os.getpid()
    if pid not in _loops:
        # There is no lock, because a fork could inherit it while it is held. If two threads race, one loop is kept.
        loop = asyncio.new_event_loop()
        if _loops.setdefault(pid, loop) is loop:
            threading.Thread(target=loop.run_forever, name="afterstate", daemon=True).start()
        else:
            loop.close()
    return _loops[pid]


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Schedules a coroutine on the background loop. Coroutines start in the order in which they are submitted."""
    return asyncio.run_coroutine_threadsafe(work, _loop())


async def in_background(work: Coroutine[Any, Any, T]) -> T:
    """Awaits a coroutine on the background loop, from any event loop. Cancelling the caller cancels the coroutine."""
    return await (work if asyncio.get_running_loop() is _loop() else asyncio.wrap_future(submit(work)))


class SerialQueue:
    """Runs coroutines on the background loop, one at a time and in order. A pickled or forked copy starts empty."""

    def __init__(self) -> None:
        #: Both are keyed by process id. `_awaited` holds the coroutines whose callers are still waiting.
        self._locks: dict[int, asyncio.Lock] = {}
        self._awaited: dict[int, set[object]] = {}

    def __reduce__(self) -> tuple[type["SerialQueue"], tuple[()]]:
        return SerialQueue, ()

    def is_busy(self, pid: int | None = None) -> bool:
        """Whether a caller is waiting in this process or, given the parent's `pid`, was waiting there at the fork."""
        return bool(self._awaited.get(pid or os.getpid()))

    async def run(self, work: Coroutine[Any, Any, T], on_cancelled: Callable[[], None]) -> T:
        """Runs `work` after all earlier work, and returns its result.

        `on_cancelled` runs if the caller is cancelled after the work has begun. That includes work that has finished,
        since the caller never got its result.
        """
        began = False

        async def run_in_order() -> T:
            nonlocal began
            try:
                async with self._locks.setdefault(os.getpid(), asyncio.Lock()):
                    began = True
                    return await work
            finally:
                # A coroutine that was cancelled in the queue never started. Closing it avoids Python's warning.
                work.close()

        awaited = self._awaited.setdefault(os.getpid(), set())
        awaited.add(work)
        try:
            return await in_background(run_in_order())
        except asyncio.CancelledError:
            _loop().call_soon_threadsafe(lambda: on_cancelled() if began else None)
            raise
        finally:
            awaited.discard(work)
