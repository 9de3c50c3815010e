"""Plays a trainer's rollouts, and decides which of them may be learned from."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from .background import Turns
from .clients import AsyncToolClient
from .errors import VALIDATION_ERROR, AfterstateError
from .limits import well_formed
from .observations import Opening, Result, ToolObservation
from .patience import Patience

log = logging.getLogger("afterstate")

T = TypeVar("T")

OVER = "The conversation is over."
UNAVAILABLE = "The environment is unavailable."


async def reset_patiently(reset: Callable[..., Awaitable[T]], keys: Mapping[str, object], patience: Patience) -> T:
    """Waits for a server that is down or full, and asks for the reward's components where the scenario has them."""
    components = True
    while True:
        try:
            opened = await reset(**keys, components=components)
        except AfterstateError as error:
            # A scenario that is for evaluation only refuses them.
            if error.code == VALIDATION_ERROR and components:
                components = False
            else:
                await patience.wait_or_raise(error)
        else:
            patience.renew()
            return opened


class Rollouts:
    """One rollout at a time. Only a running one holds a socket, so an instance may lie in a pool for any time."""

    def __init__(self, client: AsyncToolClient, patience: Patience) -> None:
        self._client = client
        self._patience = patience
        self._running = False
        self._reward: float | None = None
        self._turns = Turns()
        #: The parts of the last reward. Empty while a rollout runs, and when it is masked.
        self.components: dict[str, float] = {}

    def __getstate__(self) -> dict[str, object]:
        """A copy that is made during a request would lack it, and so is masked."""
        return vars(self) | ({"_running": False, "_reward": None, "components": {}} if self._turns.is_busy() else {})

    async def start(self, keys: dict[str, object]) -> Opening | None:
        """None after an outage. A wrong request is the operator's mistake, and raises."""
        return await self._turns.run(self._start(keys), self._lose)

    async def call(self, name: str, arguments: dict[str, object]) -> str:
        """What the model reads. A trainer goes on calling after the end, which changes nothing."""
        return await self._turns.run(self._call(name, arguments), self._lose)

    async def reward(self) -> float | None:
        """Has an unfinished episode graded as it stands."""
        return await self._turns.run(self._grade(), self._lose)

    def _lose(self) -> None:
        """The trainer has not heard how a call went, so the model's conversation and the episode differ."""
        self._running, self._reward, self.components = False, None, {}

    async def _start(self, keys: dict[str, object]) -> Opening | None:
        await self._end(None)
        try:
            opening = (await reset_patiently(self._client.reset, keys, self._patience)).observation
        except AfterstateError as error:
            if error.code == VALIDATION_ERROR:
                await self._end(None)
                raise
            await self._mask(error)
            return None
        self._running = True
        return opening

    async def _call(self, name: str, arguments: dict[str, object]) -> str:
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
            await self._end(result)
        return well_formed(result.observation.text)

    async def _grade(self) -> float | None:
        if self._running:
            try:
                await self._end(await self._client.finish())
            except AfterstateError as error:
                await self._mask(error)
        return self._reward

    async def _mask(self, error: AfterstateError) -> None:
        log.warning("A rollout gets no reward: %s", error)
        await self._end(None)

    async def _end(self, last: Result[ToolObservation] | None) -> None:
        self._running = False
        self._reward = last.reward if last else None
        self.components = last.observation.metadata.get("components", {}) if last else {}
        await self._client.close()
