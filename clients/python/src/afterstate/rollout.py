"""Plays a trainer's rollouts, and decides which of them may be learned from."""

import asyncio
import logging
import time

from .clients import AsyncToolClient
from .errors import CONNECTION_ERROR, VALIDATION_ERROR, AfterstateError
from .limits import well_formed
from .observations import Opening

log = logging.getLogger("afterstate")

OVER = "The conversation is over."
UNAVAILABLE = "The environment is unavailable."

_PASSING = (CONNECTION_ERROR, "CAPACITY_REACHED", "SESSION_ERROR")
_RETRY_SECONDS = 0.25


class Patience:
    """How long resets wait for a server. Rollouts share it, so that a batch waits once and not once for each."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline: float | None = None

    def renew(self) -> None:
        self._deadline = None

    def lasts(self) -> bool:
        if self._deadline is None:
            self._deadline = time.monotonic() + self._seconds
        return time.monotonic() < self._deadline


class Rollouts:
    """One rollout at a time. Only a running one holds a socket, so an instance may lie in a pool for any time."""

    def __init__(self, client: AsyncToolClient, patience: Patience) -> None:
        self._client = client
        self._patience = patience
        self._running = False
        self._reward: float | None = None
        self._turn = asyncio.Lock()

    async def start(self, keys: dict[str, object]) -> Opening | None:
        """None after an outage. A wrong request is the operator's mistake, and raises."""
        async with self._turn:
            await self._end(None)
            while True:
                try:
                    opening = (await self._client.reset(**keys)).observation
                except AfterstateError as error:
                    if error.code == VALIDATION_ERROR:
                        await self._end(None)
                        raise
                    if error.code not in _PASSING or not self._patience.lasts():
                        await self._mask(error)
                        return None
                    await asyncio.sleep(_RETRY_SECONDS)
                else:
                    self._patience.renew()
                    self._running = True
                    return opening

    async def tool_names(self) -> set[str]:
        """The running episode's. None of them after an outage, which the next call meets too."""
        async with self._turn:
            try:
                return {tool.name for tool in await self._client.list_tools()}
            except AfterstateError:
                return set()

    async def call(self, name: str, arguments: dict[str, object]) -> str:
        """What the model reads. A trainer goes on calling after the end, which changes nothing."""
        async with self._turn:
            if not self._running:
                return UNAVAILABLE if self._reward is None else OVER
            try:
                result = await self._client.call_tool(name, arguments)
            except AfterstateError as error:
                # The server refused what the model wrote, and the episode goes on.
                if error.code in (VALIDATION_ERROR, "INVALID_JSON"):
                    return well_formed(error.message)
                await self._mask(error)
                return UNAVAILABLE
            if result.done:
                await self._end(result.reward)
            return well_formed(result.observation.text)

    async def reward(self) -> float | None:
        """Has an unfinished episode graded as it stands."""
        async with self._turn:
            if self._running:
                try:
                    await self._end((await self._client.finish()).reward)
                except AfterstateError as error:
                    await self._mask(error)
            return self._reward

    async def _mask(self, error: AfterstateError) -> None:
        log.warning("A rollout gets no reward: %s", error)
        await self._end(None)

    async def _end(self, reward: float | None) -> None:
        self._running = False
        self._reward = reward
        await self._client.close()
