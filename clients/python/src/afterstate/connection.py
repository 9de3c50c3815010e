"""One session's socket, on openenv's client."""

import asyncio
import re
from typing import Any

from openenv.core.generic_client import GenericEnvClient
from websockets.exceptions import WebSocketException

from .errors import CONNECTION_ERROR, AfterstateError

#: How openenv words an error frame.
_REFUSAL = re.compile(r"Server error: (.*) \(code: (\w+)\)", re.DOTALL)


class _Socket(GenericEnvClient):
    async def _ensure_connected(self) -> None:
        """openenv would replace a dropped socket unasked, and carry on in a new session that has no episode."""


class Connection:
    """Requests may overlap, and run in order. Once the socket is lost they all fail, until one asks to start anew."""

    def __init__(self, url: str, headers: dict[str, str], timeout: float) -> None:
        self._url = url
        self._headers = headers
        self._timeout = timeout
        self._socket: _Socket | None = None
        self._lost: AfterstateError | None = None
        self._turn = asyncio.Lock()

    async def exchange(self, kind: str, data: object = None, *, anew: bool = False) -> dict[str, Any]:
        """The reply's data. `anew` is for a request that needs nothing of the session's past."""
        async with self._turn:
            frame = {"type": kind, "data": data}
            if anew:
                self._lost = None
            if anew and self._socket:
                try:
                    return await self._exchange(frame)
                except AfterstateError:
                    # A socket that has been idle may have died unnoticed.
                    if not self._lost:
                        raise
                    self._lost = None
            return await self._exchange(frame)

    async def close(self) -> None:
        await self._drop(AfterstateError("SESSION_ERROR", "This client has been closed. Reset to use it again."))

    async def _exchange(self, frame: dict[str, Any]) -> dict[str, Any]:
        if self._lost:
            raise AfterstateError(self._lost.code, self._lost.message)
        try:
            socket = self._socket or await self._open()
            reply: dict[str, Any] = (await socket._send_and_receive(frame))["data"]
            return reply
        except asyncio.CancelledError:
            # Frames carry no ids, so the reply that is on its way would be taken for the next one.
            await self._drop(AfterstateError(CONNECTION_ERROR, "A request was cancelled, which ends the session."))
            raise
        except (RuntimeError, OSError, asyncio.TimeoutError, WebSocketException) as cause:
            refusal = _REFUSAL.fullmatch(str(cause))
            if refusal:
                error = AfterstateError(refusal[2], refusal[1])
            else:
                why = str(cause) or f"no reply in {self._timeout} s"
                error = AfterstateError(CONNECTION_ERROR, f"The connection to {self._url} failed: {why}")
            if error.code in (CONNECTION_ERROR, "SESSION_ERROR"):
                await self._drop(error)
            raise error from cause

    async def _open(self) -> _Socket:
        # A training step can hold this process for longer than any pong is waited for. `timeout` finds a dead server.
        socket = _Socket(
            self._url,
            headers=self._headers,
            message_timeout_s=self._timeout,
            websocket_ping_timeout_s=None,
            mode="simulation",
        )
        await socket.connect()
        self._socket = socket
        return socket

    async def _drop(self, reason: AfterstateError) -> None:
        socket, self._socket, self._lost = self._socket, None, reason
        if socket:
            await socket.close()
