"""Plays TRL's rollouts in the tool dialect, and decides which of them are masked."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from .background import SerialQueue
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
    """Resets, retrying while the server is down or full. It asks for reward components if the scenario allows them."""
    components = True
    while True:
        try:
            opened = await reset(**keys, components=components)
        except AfterstateError as error:
            # An evaluation-only scenario refuses to give components, so try again without them.
            if error.code == VALIDATION_ERROR and components:
                components = False
            else:
                await patience.wait_or_raise(error)
        else:
            patience.renew()
            return opened


class Rollouts:
    """Plays one rollout at a time. It holds a socket only during one, so it can stay idle in a pool indefinitely."""

    def __init__(self, client: AsyncToolClient, patience: Patience) -> None:
        self._client = client
        self._patience = patience
        self._running = False
        self._reward: float | None = None
        self._queue = SerialQueue()
        #: The parts of the last reward. Empty while a rollout runs, and when it is masked.
        self.components: dict[str, float] = {}

    def __getstate__(self) -> dict[str, object]:
        """A copy that is made during a request would lack that step, so it is masked."""
        return vars(self) | ({"_running": False, "_reward": None, "components": {}} if self._queue.is_busy() else {})

    async def start(self, keys: dict[str, object]) -> Opening | None:
        """Starts a rollout.

        Returns None after an outage, and raises for an invalid request, such as an unknown task.
        """
        return await self._queue.run(self._start(keys), self._on_cancelled)

    async def call(self, name: str, arguments: dict[str, object]) -> str:
        """Calls a tool, and returns the text for the model. Calls after the episode's end change nothing."""
        return await self._queue.run(self._call(name, arguments), self._on_cancelled)

    async def reward(self) -> float | None:
        """Returns the reward, or None if the rollout is masked. An unfinished episode is graded as it is."""
        return await self._queue.run(self._grade(), self._on_cancelled)

    def _on_cancelled(self) -> None:
        """Masks the rollout.

        The trainer never got a call's result, so its conversation no longer matches the episode.
        """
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
