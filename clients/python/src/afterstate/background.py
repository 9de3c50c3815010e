"""One event loop on a thread of its own, which holds every socket.

So a thousand blocking clients don't need a thousand threads, and a socket answers the server's pings whether its
owner's loop is running, blocked or closed.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

#: By process id, since a forked process inherits a loop but not its thread.
_loops: dict[int, asyncio.AbstractEventLoop] = {}


def _loop() -> asyncio.AbstractEventLoop:
    pid = os.getpid()
    if pid not in _loops:
        # No lock, which a fork could inherit while it is held. Of two threads that race here, one loop is kept.
        loop = asyncio.new_event_loop()
        if _loops.setdefault(pid, loop) is loop:
            threading.Thread(target=loop.run_forever, name="afterstate", daemon=True).start()
        else:
            loop.close()
    return _loops[pid]


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Work starts in the order in which it was submitted."""
    return asyncio.run_coroutine_threadsafe(work, _loop())


async def in_background(work: Coroutine[Any, Any, T]) -> T:
    """`submit` for a caller on any event loop. Cancelling the caller cancels the work."""
    return await (work if asyncio.get_running_loop() is _loop() else asyncio.wrap_future(submit(work)))


class Turns:
    """Runs work on the background loop, one piece at a time and in order. A pickled or forked copy starts free."""

    def __init__(self) -> None:
        #: By process id, the lock, and the work whose caller is still waiting.
        self._locks: dict[int, asyncio.Lock] = {}
        self._awaited: dict[int, set[object]] = {}

    def __reduce__(self) -> tuple[type["Turns"], tuple[()]]:
        return Turns, ()

    def is_busy(self, pid: int | None = None) -> bool:
        """In this process, or in the one that it was forked from as that was then."""
        return bool(self._awaited.get(pid or os.getpid()))

    async def run(self, work: Coroutine[Any, Any, T], unheard: Callable[[], None]) -> T:
        """`unheard` runs when the caller is cancelled after the work has begun, even if the work has finished."""
        began = False

        async def in_turn() -> T:
            nonlocal began
            try:
                async with self._locks.setdefault(os.getpid(), asyncio.Lock()):
                    began = True
                    return await work
            finally:
                # Work that was cancelled while it waited has never started, which Python would warn of.
                work.close()

        awaited = self._awaited.setdefault(os.getpid(), set())
        awaited.add(work)
        try:
            return await in_background(in_turn())
        except asyncio.CancelledError:
            _loop().call_soon_threadsafe(lambda: unheard() if began else None)
            raise
        finally:
            awaited.discard(work)
