"""A client's connection to one session. If the session is lost, its episode is replayed in a new one."""

import asyncio
import json
import logging
import os
from contextlib import suppress
from typing import Any

from .background import SerialQueue, in_background
from .errors import CONNECTION_ERROR, EXECUTION_ERROR, REPLAY_ERROR, SESSION_ERROR, AfterstateError
from .journal import Journal
from .patience import TRANSIENT_CODES, Patience
from .sockets import Socket

log = logging.getLogger("afterstate")

#: After one of these errors the socket can't be used again.
_SOCKET_FATAL_CODES = (CONNECTION_ERROR, SESSION_ERROR)
#: How many sessions one request may lose. Beyond that, the request itself is probably what ends them.
_MAX_LOST_SESSIONS = 3
_CLOSE_SESSION = json.dumps({"type": "mcp", "data": {"jsonrpc": "2.0", "id": 1, "method": "openenv/session/close"}})


class Connection:
    """Sends requests in order. They may overlap, and may come from any event loop.

    Once a request has failed because the session was lost and couldn't be restored, every request fails until the next
    reset. That way an episode with a missing step is never graded.
    """

    def __init__(self, url: str, headers: dict[str, str], timeout: float, patience: float = 60) -> None:
        self._url = url
        self._headers = headers
        self._timeout = timeout
        self._patience = Patience(patience, url)
        self._queue = SerialQueue()
        self._socket: Socket | None = None
        #: The id of a fork's session. That session exists on the server before a socket attaches, and outlives it.
        self._session_id: str | None = None
        self._journal: Journal | None = None
        #: Whether the server's session is in the state that the journal describes.
        self._synced = False
        #: Set when the episode is beyond recovery. Every request raises it until the next reset.
        self._lost_error: AfterstateError | None = None
        self._pid = os.getpid()

    def __getstate__(self) -> dict[str, Any]:
        self._leave_inherited_session()
        return self._copied_state() | ({"_lost_error": _copied_in_mid_request()} if self._queue.is_busy() else {})

    def _copied_state(self) -> dict[str, Any]:
        """The state of a copy. It has no session, and opens its own at its first request."""
        journal = self._journal and self._journal.copy()
        return {**vars(self), "_socket": None, "_session_id": None, "_synced": False, "_journal": journal}

    async def exchange(self, kind: str, data: object = None, *, anew: bool = False) -> dict[str, Any]:
        """Sends a request, and returns the reply's data. Set `anew` for a reset, which needs no earlier episode."""
        request = json.dumps({"type": kind, "data": data})
        work = self._reset(request) if anew else self._send_in_episode(kind, request)
        return await self._queue.run(work, self._on_cancelled)

    async def fork(self) -> "Connection":
        return await self._queue.run(self._fork(), self._on_cancelled)

    async def close(self) -> None:
        """Closes the session without waiting in the queue, so a running request fails.

        A fork's session outlives its socket and is closed by a request, which does wait for the earlier ones.
        """
        await in_background(self._close())

    async def _reset(self, request: str) -> dict[str, Any]:
        self._leave_inherited_session()
        if self._lost_error:
            self._lost_error = self._journal = None
        try:
            data, _ = await self._send_with_reconnect(request)
        except AfterstateError as error:
            # A reset that is merely refused leaves the running episode intact. These two failures don't.
            if error.code in _SOCKET_FATAL_CODES:
                self._drop(error)
            if error.code == EXECUTION_ERROR and self._journal:
                self._journal.forbid_replay("a later reset has failed")
            raise
        self._journal, self._synced = Journal.begin(request, data), True
        self._patience.renew()
        return data

    async def _send_with_reconnect(self, request: str) -> tuple[dict[str, Any], bytes]:
        """Sends a request, and retries it on a new socket if the existing one has died while it was idle."""
        if self._socket or self._session_id:
            try:
                return await self._send(request)
            except AfterstateError as error:
                if error.code not in _SOCKET_FATAL_CODES:
                    raise
        return await self._send(request)

    async def _send_in_episode(self, kind: str, request: str) -> dict[str, Any]:
        self._leave_inherited_session()
        journal = self._journal
        failure: AfterstateError | None = None
        for _ in range(_MAX_LOST_SESSIONS):
            self._check_not_lost()
            if journal and not self._synced:
                if journal.final and kind == "step":
                    return journal.final
                await self._restore(journal, failure)
            try:
                data, reply = await self._send(request)
            except AfterstateError as error:
                if journal and error.code == EXECUTION_ERROR:
                    journal.forbid_replay("its infrastructure has failed")
                if error.code not in _SOCKET_FATAL_CODES:
                    raise
                failure = error
            else:
                if journal and kind == "step":
                    journal.add(request, data, reply)
                if journal and kind == "agent":
                    journal.forbid_replay("an agent has its URL, and this client doesn't see those calls")
                return data
        assert failure
        if journal:
            self._lost_error = failure
        raise failure

    async def _restore(self, journal: Journal, failure: AfterstateError | None) -> None:
        """Replays the episode in a new session, and waits for the server if it is down."""
        try:
            if journal.replay_blocker:
                cause = failure or AfterstateError(SESSION_ERROR, "This client doesn't hold the episode's session")
                message = f"{cause.message.rstrip('.')}. The episode can't be played again: {journal.replay_blocker}."
                raise AfterstateError(cause.code, message)
            while not self._synced:
                try:
                    await journal.replay(self._send)
                    self._synced = True
                except AfterstateError as error:
                    self._check_not_lost()
                    await self._patience.wait_or_raise(error)
        except AfterstateError as error:
            # Trainers count a refused step as the model's mistake, so a refused replay needs a code of its own.
            code = error.code if error.code in TRANSIENT_CODES else REPLAY_ERROR
            self._drop(AfterstateError(code, error.message))
            self._check_not_lost()
        except asyncio.CancelledError:
            self._on_cancelled()
            raise
        self._patience.renew()
        log.debug("Played %d steps of episode %s again.", len(journal.steps), journal.episode_id)

    async def _send(self, request: str) -> tuple[dict[str, Any], bytes]:
        self._check_not_lost()
        socket = self._socket
        try:
            if not socket:
                attach = {"X-Session-Id": self._session_id} if self._session_id else {}
                socket = self._socket = await Socket.open(self._url, self._headers | attach)
                self._check_not_lost()
            reply = await socket.exchange(request, self._timeout)
            frame = _parse_frame(reply, self._url)
        except asyncio.CancelledError:
            self._on_cancelled()
            raise
        except AfterstateError as error:
            if error.code in _SOCKET_FATAL_CODES:
                self._drop(error if socket and socket.timed_out else None)
            raise
        return frame, reply

    async def _fork(self) -> "Connection":
        forked = await self._send_in_episode("fork", json.dumps({"type": "fork"}))
        copy = Connection.__new__(Connection)
        vars(copy).update(self._copied_state(), _queue=SerialQueue(), _session_id=forked["session_id"], _synced=True)
        copy._journal = self._journal and self._journal.copy(forked["episode_id"])
        return copy

    async def _close(self) -> None:
        self._leave_inherited_session()
        if self._session_id:
            # If the server can't be reached, it releases the session by itself after the idle timeout.
            with suppress(AfterstateError):
                await self._queue.run(self._send(_CLOSE_SESSION), self._on_cancelled)
        socket, self._socket, self._journal = self._socket, None, None
        self._lost_error = None
        self._drop(AfterstateError(SESSION_ERROR, "This client has been closed. Reset to use it again."))
        if socket:
            await socket.close()

    def _check_not_lost(self) -> None:
        if self._lost_error:
            raise AfterstateError(self._lost_error.code, self._lost_error.message)

    def _leave_inherited_session(self) -> None:
        """In a forked process, drops the inherited session without closing it, because it belongs to the parent."""
        if self._pid != os.getpid():
            self._drop(_copied_in_mid_request() if self._queue.is_busy(self._pid) else None)
            self._pid = os.getpid()

    def _on_cancelled(self) -> None:
        """Gives up the episode after a cancelled request.

        The caller can't know whether its step has run. Frames carry no ids, so the late reply would also be taken for
        that of the next request.
        """
        self._drop(AfterstateError(CONNECTION_ERROR, "A request was cancelled, which ends the session."))

    def _drop(self, permanent_error: AfterstateError | None) -> None:
        """Drops the session. With `permanent_error` the episode is given up too, instead of being replayed later."""
        if self._socket:
            self._socket.abort()
        self._socket, self._session_id, self._synced = None, None, False
        self._lost_error = self._lost_error or permanent_error


def _copied_in_mid_request() -> AfterstateError:
    return AfterstateError(SESSION_ERROR, "This client was copied during a request, which the copy would lack.")


def _parse_frame(reply: bytes, url: str) -> dict[str, Any]:
    """Returns a frame's data, or raises for an error frame."""
    try:
        frame = json.loads(reply)
        data: dict[str, Any] = frame["data"]
        if frame["type"] == "error":
            raise AfterstateError(data["code"], data["message"])
    except (ValueError, LookupError, TypeError) as cause:
        raise AfterstateError(CONNECTION_ERROR, f"{url} sent a frame that no afterstate server sends.") from cause
    return data
