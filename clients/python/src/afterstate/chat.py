"""Plays an episode as a chat. Each step takes the model's message, and returns the environment's or the reward.

Every trainer's adapter except TRL's is built on this. It enforces two rules: an outage is masked and never scored, and
nothing that a model writes counts as an outage.
"""

import asyncio
import inspect
import logging
import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from .background import SerialQueue, submit
from .clients import AsyncConversationClient
from .errors import EXECUTION_ERROR, VALIDATION_ERROR, AfterstateError, OutageError
from .limits import Limits, well_formed
from .messages import Message, assistant_message, chat_messages, chat_tools, result_messages, wire_calls
from .observations import ConversationObservation, Result
from .patience import Patience
from .rollout import reset_patiently
from .rows import fault_plan, names_a_task, reset_keys
from .server import Server

log = logging.getLogger("afterstate")


@dataclass(frozen=True)
class Turn:
    """The environment's answer to a reset or a step."""

    #: The messages to append to the model's conversation. After a reset they are the instructions and the request, and
    #: after a step the tool results or the user's reply.
    messages: list[Message] = field(default_factory=list)
    done: bool = False
    #: The episode's reward. None until it is done, and when it is masked.
    reward: float | None = None
    #: The infrastructure failed. The episode is done, and must be neither scored nor learned from.
    masked: bool = False
    #: Why it is masked.
    error: str | None = None
    finish_reason: str | None = None
    #: The parts of the reward, for logs.
    components: dict[str, float] = field(default_factory=dict)

    def unless_masked(self) -> "Turn":
        """Returns this turn, or raises `OutageError` if it is masked."""
        if self.masked:
            raise OutageError(EXECUTION_ERROR, f"The rollout is masked: {self.error}")
        return self


#: Each server's limits, by process, URL and token.
_limits: dict[tuple[int, str, str], asyncio.Task[Limits]] = {}


async def _limits_of(server: Server) -> Limits:
    """Fetches a server's limits once per process. Concurrent rollouts share one request, and its failure."""
    key = (os.getpid(), server.url, server.token)
    if key not in _limits or (_limits[key].done() and _limits[key].exception()):
        _limits[key] = asyncio.create_task(asyncio.to_thread(server.limits))
    return await asyncio.shield(_limits[key])


def _masked_turn(why: str) -> Turn:
    return Turn(done=True, masked=True, error=why, finish_reason="system_error")


class AsyncChat:
    """Plays one episode at a time. It holds a socket only during an episode, and can be pickled between steps.

    Args:
        url: Any base URL of the server. A row that names no scenario plays this URL's.
        token: Default: `AFTERSTATE_TOKEN`.
        reward: `progress` gives a share of the reward for a share of the work.
        faults: Seeded tool faults, such as `{"rate": 0.1}`.
        coerce_arguments: Convert arguments that came as text, such as `"2"`, to the types of the tool's schema.
        patience: Seconds to wait for a server that is down or full, before the episode is masked.
        timeout: Seconds to wait for one reply.
    """

    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        reward: Literal["binary", "progress"] = "binary",
        faults: Mapping[str, object] | None = None,
        coerce_arguments: bool = False,
        patience: float = 60,
        timeout: float = 600,
    ) -> None:
        self._server = Server(url, token=token)
        self._keys = {
            "reward": reward,
            "faults": fault_plan(faults),
            "coerce_arguments": coerce_arguments,
        }
        self._patience = patience
        self._timeout = timeout
        self._queue = SerialQueue()
        self._client: AsyncConversationClient | None = None
        #: The turn that ended the episode. None while the episode runs.
        self._final_turn: Turn | None = None
        #: Lets a reset notice that `close` was called while it waited.
        self._close_count = 0
        #: The whole conversation so far.
        self.messages: list[Message] = []
        #: The episode's tools, in OpenAI's format.
        self.tools: list[Message] = []

    def __getstate__(self) -> dict[str, object]:
        if not self._queue.is_busy():
            return vars(self)
        return vars(self) | {"_client": None, "_final_turn": _masked_turn("The chat was copied during a step.")}

    async def reset(self, row: Mapping[str, object]) -> Turn:
        """Starts the task that a row names.

        It raises for an unknown task, a path that the server lacks or a refused token. A server that can't be reached
        gives a masked turn.
        """
        keys = self._keys | reset_keys(row, "level", "family") if isinstance(row, Mapping) else {}
        if not names_a_task(keys):
            raise ValueError('A row is a dict with a test_uid, an index or a seed, such as {"test_uid": "travel:t1"}.')
        scenario = row.get("scenario")
        work = self._reset(scenario if isinstance(scenario, str) else None, keys, self._close_count)
        return await self._queue.run(work, self._on_cancelled)

    async def step(self, message: object) -> Turn:
        """Takes the assistant's message: text, a dict with `content` and `tool_calls`, or an SDK's object.

        Its tool calls are run. If it has none, its text goes to the user. A call with a `parse_error` is not run, and
        gets that text as its result.
        """
        return await self._queue.run(self._step(message), self._on_cancelled)

    async def finish(self, reason: str = "harness") -> Turn:
        """Ends the episode and grades it as it is, for example when the model is out of tokens. May be repeated."""
        return await self._queue.run(self._finish(reason), self._on_cancelled)

    async def play(self, row: Mapping[str, object], model: Callable[[list[Message], list[Message]], object]) -> Turn:
        """Plays a whole episode. `model(messages, tools)`, sync or async, returns a message, or None to stop."""
        try:
            turn = await self.reset(row)
            while not turn.done:
                message = model(list(self.messages), self.tools)
                message = await message if inspect.isawaitable(message) else message
                turn = await (self.finish() if message is None else self.step(message))
            return turn
        finally:
            await self.close()

    async def close(self) -> None:
        """Drops an unfinished episode without a verdict. May be called twice."""
        self._close_count += 1
        await self._close_client()

    async def __aenter__(self) -> "AsyncChat":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _reset(self, scenario: str | None, keys: dict[str, object], close_count: int) -> Turn:
        await self._close_client()
        self._final_turn, self.messages, self.tools = None, [], []
        server = self._server.at(scenario)

        async def connect_and_reset(**all_keys: object) -> Result[ConversationObservation]:
            try:
                limits = await _limits_of(server)
            finally:
                # This is in `finally` so that closing also stops the retries against a server that is down.
                if self._close_count != close_count:
                    raise AfterstateError(EXECUTION_ERROR, "The chat was closed during its reset.")
            self._client = self._client or AsyncConversationClient(
                server.url, token=server.token, limits=limits, timeout=self._timeout, patience=self._patience
            )
            return await self._client.reset(**all_keys, messages=False)

        try:
            result = await reset_patiently(connect_and_reset, keys, Patience(self._patience, server.url))
        except AfterstateError as error:
            if error.code == VALIDATION_ERROR or error.status in (401, 403, 404):
                await self._close_client()
                raise
            return await self._mask(str(error))
        if result.done:
            return await self._end(result)
        self.tools = chat_tools(result.observation.tools or [])
        return self._append(chat_messages(result.observation.messages or []))

    async def _step(self, raw_message: object) -> Turn:
        if self._final_turn:
            return self._final_turn
        client = self._require_client()
        message = assistant_message(raw_message, len(self.messages))
        self.messages.append(message)
        if "tool_calls" not in message:
            return await self._act(client.say(message["content"]), message)
        return await self._act(client.call_tools(wire_calls(message), aside=message["content"]), message)

    async def _finish(self, reason: str) -> Turn:
        return self._final_turn or await self._act(self._require_client().finish(reason), {})

    async def _act(self, request: Awaitable[Result[ConversationObservation]], message: Message) -> Turn:
        try:
            result = await request
        except AfterstateError as error:
            if error.code == VALIDATION_ERROR:
                raise
            return await self._mask(str(error))
        if result.done:
            return await self._end(result)
        if result.observation.kind == "error":
            return await self._mask(result.observation.error or "The session has no episode.")
        if results := result.observation.tool_results:
            return self._append(result_messages(message, results))
        return self._append([{"role": "user", "content": well_formed(result.observation.user_message or "")}])

    async def _close_client(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    def _require_client(self) -> AsyncConversationClient:
        if not self._client:
            raise AfterstateError(VALIDATION_ERROR, "There is no episode. Reset first.")
        return self._client

    def _append(self, messages: list[Message]) -> Turn:
        self.messages += messages
        return Turn(messages)

    async def _end(self, result: Result[ConversationObservation]) -> Turn:
        observation = result.observation
        if result.reward is None:
            return await self._mask(observation.error or "The infrastructure failed.")
        components: dict[str, Any] = observation.metadata.get("components", {})
        self._final_turn = Turn(
            done=True, reward=result.reward, finish_reason=observation.finish_reason, components=components
        )
        await self._close_client()
        return self._final_turn

    def _on_cancelled(self) -> None:
        """Masks the episode, since the caller doesn't know the step's result. Dropping the client closes its socket."""
        self._client, self._final_turn = None, _masked_turn("A request was cancelled.")

    async def _mask(self, why: str) -> Turn:
        log.warning("A rollout gets no reward: %s", why)
        self._final_turn = _masked_turn(why)
        await self._close_client()
        return self._final_turn


class Chat:
    """The blocking version of `AsyncChat`, with the same arguments."""

    def __init__(self, url: str, **options: Any) -> None:  # noqa: ANN401 (AsyncChat's)
        self._inner = AsyncChat(url, **options)

    @property
    def messages(self) -> list[Message]:
        return self._inner.messages

    @property
    def tools(self) -> list[Message]:
        return self._inner.tools

    def reset(self, row: Mapping[str, object]) -> Turn:
        return submit(self._inner.reset(row)).result()

    def step(self, message: object) -> Turn:
        return submit(self._inner.step(message)).result()

    def finish(self, reason: str = "harness") -> Turn:
        return submit(self._inner.finish(reason)).result()

    def play(self, row: Mapping[str, object], model: Callable[[list[Message], list[Message]], object]) -> Turn:
        """Plays a whole episode, as `AsyncChat.play` does. The model runs on the caller's thread."""
        with self:
            turn = self.reset(row)
            while not turn.done:
                message = model(list(self.messages), self.tools)
                turn = self.finish() if message is None else self.step(message)
            return turn

    def close(self) -> None:
        submit(self._inner.close()).result()

    def __enter__(self) -> "Chat":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
