"""A WebSocket that carries one request and its reply at a time. It lives on the background loop."""

import asyncio
import os
import weakref
from contextlib import suppress

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from .errors import CONNECTION_ERROR, AfterstateError
from .server import uses_proxies

#: This is long because a thousand sockets may be opening at once.
_OPEN_SECONDS = 30
_CLOSE_SECONDS = 2


def _abort(connection: ClientConnection, pid: int) -> None:
    """Aborts the connection, unless this is a forked process, whose inherited socket belongs to the parent."""
    if pid == os.getpid():
        connection.loop.call_soon_threadsafe(connection.transport.abort)


class Socket:
    """A session's WebSocket. Dropping the last reference closes it, which frees the session on the server."""

    def __init__(self, url: str, connection: ClientConnection) -> None:
        self._url = url
        self._connection = connection
        self._pid = os.getpid()
        self.timed_out = False
        weakref.finalize(self, _abort, connection, self._pid).atexit = False

    @classmethod
    async def open(cls, url: str, headers: dict[str, str]) -> "Socket":
        """Connects to the WebSocket route under the base URL `url`."""
        try:
            connection = await connect(
                f"ws{url.removeprefix('http')}/ws",
                additional_headers=headers,
                proxy=True if uses_proxies(url) else None,
                compression=None,
                max_size=None,
                open_timeout=_OPEN_SECONDS,
                close_timeout=_CLOSE_SECONDS,
                # A training step can block this process for longer than any reasonable ping timeout.
                ping_timeout=None,
            )
        except (OSError, EOFError, asyncio.TimeoutError, WebSocketException) as cause:
            raise _failure(url, str(cause) or f"no answer in {_OPEN_SECONDS} s") from cause
        return cls(url, connection)

    async def exchange(self, request: str, timeout: float) -> bytes:
        timer = asyncio.get_running_loop().call_later(timeout, self._time_out)
        try:
            # A server that refuses a socket says why and closes it, and that reply can still be read.
            with suppress(ConnectionClosed):
                await self._connection.send(request)
            return await self._connection.recv(decode=False)
        except ConnectionClosed as cause:
            raise _failure(self._url, f"no reply in {timeout} s" if self.timed_out else str(cause)) from cause
        finally:
            timer.cancel()

    def abort(self) -> None:
        _abort(self._connection, self._pid)

    async def close(self) -> None:
        await self._connection.close()

    def _time_out(self) -> None:
        self.timed_out = True
        self.abort()


def _failure(url: str, why: str) -> AfterstateError:
    return AfterstateError(CONNECTION_ERROR, f"The connection to {url} failed: {why}")
