"""One session, and its episode, which is played again in a new session when the old one is lost."""

import asyncio
import json
import logging
import os
from contextlib import suppress
from typing import Any

from .background import Turns, in_background
from .errors import CONNECTION_ERROR, EXECUTION_ERROR, REPLAY_ERROR, SESSION_ERROR, AfterstateError
from .journal import Journal
from .patience import PASSING, Patience
from .sockets import Socket

log = logging.getLogger("afterstate")

#: After these the socket is of no more use.
_FATAL = (CONNECTION_ERROR, SESSION_ERROR)
#: One request may lose this many sessions. Past that, it is probably what ends them.
_MAX_LOSSES = 3
_CLOSE_SESSION = json.dumps({"type": "mcp", "data": {"jsonrpc": "2.0", "id": 1, "method": "openenv/session/close"}})


class Connection:
    """Requests may overlap and come from any event loop, and run in order.

    Once one has failed for want of a session they all do, until a reset: an episode that lacks a step is never graded.
    """

    def __init__(self, url: str, headers: dict[str, str], timeout: float, patience: float = 60) -> None:
        self._url = url
        self._headers = headers
        self._timeout = timeout
        self._patience = Patience(patience, url)
        self._turns = Turns()
        self._socket: Socket | None = None
        #: A fork's session, which is on the server before its socket and outlives it.
        self._session_id: str | None = None
        self._journal: Journal | None = None
        #: Whether the session holds the journal's episode.
        self._in_step = False
        self._lost: AfterstateError | None = None
        self._pid = os.getpid()

    def __getstate__(self) -> dict[str, Any]:
        self._leave_inherited_session()
        return self._copied_state() | ({"_lost": _copied_in_mid_request()} if self._turns.is_busy() else {})

    def _copied_state(self) -> dict[str, Any]:
        """A copy has no session. It gets one of its own with its first request."""
        journal = self._journal and self._journal.copy()
        return {**vars(self), "_socket": None, "_session_id": None, "_in_step": False, "_journal": journal}

    async def exchange(self, kind: str, data: object = None, *, anew: bool = False) -> dict[str, Any]:
        """The reply's data. `anew` is for a reset, which needs nothing of the session's past."""
        request = json.dumps({"type": kind, "data": data})
        work = self._reset(request) if anew else self._continue(kind, request)
        return await self._turns.run(work, self._cancel)

    async def fork(self) -> "Connection":
        return await self._turns.run(self._fork(), self._cancel)

    async def close(self) -> None:
        """Doesn't wait for its turn, so a running request fails."""
        await in_background(self._close())

    async def _reset(self, request: str) -> dict[str, Any]:
        self._leave_inherited_session()
        if self._lost:
            self._lost = self._journal = None
        try:
            data, _ = await self._send_afresh(request)
        except AfterstateError as error:
            # Only a refusal leaves the running episode as it was.
            if error.code in _FATAL:
                self._drop(error)
            if error.code == EXECUTION_ERROR and self._journal:
                self._journal.forbid_replay("a later reset has failed")
            raise
        self._journal, self._in_step = Journal.begin(request, data), True
        self._patience.renew()
        return data

    async def _send_afresh(self, request: str) -> tuple[dict[str, Any], bytes]:
        """A socket that has been idle may have died unnoticed, so a new one gets a try too."""
        if self._socket or self._session_id:
            try:
                return await self._send(request)
            except AfterstateError as error:
                if error.code not in _FATAL:
                    raise
        return await self._send(request)

    async def _continue(self, kind: str, request: str) -> dict[str, Any]:
        self._leave_inherited_session()
        journal = self._journal
        failure: AfterstateError | None = None
        for _ in range(_MAX_LOSSES):
            self._check_not_lost()
            if journal and not self._in_step:
                if journal.final and kind == "step":
                    return journal.final
                await self._restore(journal, failure)
            try:
                data, reply = await self._send(request)
            except AfterstateError as error:
                if journal and error.code == EXECUTION_ERROR:
                    journal.forbid_replay("its infrastructure has failed")
                if error.code not in _FATAL:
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
            self._lost = failure
        raise failure

    async def _restore(self, journal: Journal, failure: AfterstateError | None) -> None:
        """Plays the episode again, waiting for a server if it must."""
        try:
            if journal.obstacle:
                cause = failure or AfterstateError(SESSION_ERROR, "This client doesn't hold the episode's session")
                message = f"{cause.message.rstrip('.')}. The episode can't be played again: {journal.obstacle}."
                raise AfterstateError(cause.code, message)
            while not self._in_step:
                try:
                    await journal.replay(self._send)
                    self._in_step = True
                except AfterstateError as error:
                    self._check_not_lost()
                    await self._patience.wait_or_raise(error)
        except AfterstateError as error:
            # A trainer takes a refused step for the model's mistake, which a refused replay is not.
            code = error.code if error.code in PASSING else REPLAY_ERROR
            self._drop(AfterstateError(code, error.message))
            self._check_not_lost()
        except asyncio.CancelledError:
            self._cancel()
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
            frame = _read(reply, self._url)
        except asyncio.CancelledError:
            self._cancel()
            raise
        except AfterstateError as error:
            if error.code in _FATAL:
                self._drop(error if socket and socket.timed_out else None)
            raise
        return frame, reply

    async def _fork(self) -> "Connection":
        named = await self._continue("fork", json.dumps({"type": "fork"}))
        copy = Connection.__new__(Connection)
        vars(copy).update(self._copied_state(), _turns=Turns(), _session_id=named["session_id"], _in_step=True)
        copy._journal = self._journal and self._journal.copy(named["episode_id"])
        return copy

    async def _close(self) -> None:
        self._leave_inherited_session()
        if self._session_id:
            # A server that can't be told releases the session when it has been idle.
            with suppress(AfterstateError):
                await self._turns.run(self._send(_CLOSE_SESSION), self._cancel)
        socket, self._socket, self._journal = self._socket, None, None
        self._lost = None
        self._drop(AfterstateError(SESSION_ERROR, "This client has been closed. Reset to use it again."))
        if socket:
            await socket.close()

    def _check_not_lost(self) -> None:
        if self._lost:
            raise AfterstateError(self._lost.code, self._lost.message)

    def _leave_inherited_session(self) -> None:
        """A forked process must leave its parent's session alone."""
        if self._pid != os.getpid():
            self._drop(_copied_in_mid_request() if self._turns.is_busy(self._pid) else None)
            self._pid = os.getpid()

    def _cancel(self) -> None:
        """The caller can't know whether its step has run. Frames carry no ids, so its reply would go to the next."""
        self._drop(AfterstateError(CONNECTION_ERROR, "A request was cancelled, which ends the session."))

    def _drop(self, for_good: AfterstateError | None) -> None:
        """Lets go of the session. With an error, the episode goes with it."""
        if self._socket:
            self._socket.abort()
        self._socket, self._session_id, self._in_step = None, None, False
        self._lost = self._lost or for_good


def _copied_in_mid_request() -> AfterstateError:
    return AfterstateError(SESSION_ERROR, "This client was copied during a request, which the copy would lack.")


def _read(reply: bytes, url: str) -> dict[str, Any]:
    """A frame's data. An error frame raises."""
    try:
        frame = json.loads(reply)
        data: dict[str, Any] = frame["data"]
        if frame["type"] == "error":
            raise AfterstateError(data["code"], data["message"])
    except (ValueError, LookupError, TypeError) as cause:
        raise AfterstateError(CONNECTION_ERROR, f"{url} sent a frame that no afterstate server sends.") from cause
    return data
