"""Asynchronous clients, one for each dialect."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from .connection import Connection
from .errors import VALIDATION_ERROR, AfterstateError
from .limits import LONGEST_NAME, Limits, refused_call, well_formed
from .observations import ConversationObservation, Opening, Result, State, Tool, ToolObservation
from .server import Server

SessionT = TypeVar("SessionT", bound="AsyncSession")


class AsyncSession:
    """A session on a server. It connects at its first request.

    If the session is lost, or the client is pickled, a deterministic episode is replayed in a new session.

    `token` defaults to `AFTERSTATE_TOKEN`. Pass the server's `limits` if they differ from the defaults. `timeout` is
    how many seconds to wait for a reply, which may involve a tool, a simulated user and a judge. `patience` is how many
    seconds an episode that has lost its session waits for the server to come back.
    """

    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        limits: Limits | None = None,
        timeout: float = 600,
        patience: float = 60,
    ) -> None:
        self._server = Server(url, token=token)
        self._limits = limits or Limits()
        self._connection = Connection(self._server.url, self._server.headers, timeout, patience)

    async def list_tools(self) -> list[Tool]:
        """The running episode's tools, or before a reset the default scenario's."""
        reply = await self._connection.exchange("step", {"type": "list_tools"})
        if "tools" not in reply["observation"]:
            raise AfterstateError(VALIDATION_ERROR, "The episode is over, so it has no tools. Reset first.")
        return [Tool.model_validate(tool) for tool in reply["observation"]["tools"]]

    async def state(self) -> State:
        return State.model_validate(await self._connection.exchange("state"))

    async def agent_url(self) -> str:
        """An MCP URL with which an agent can play the running episode, and do nothing else."""
        return str((await self._connection.exchange("agent"))["url"])

    async def fork(self: SessionT) -> SessionT:
        """Returns a client for an independent copy of the running episode. It must be closed too."""
        forked = copy.copy(self)
        forked._connection = await self._connection.fork()
        return forked

    async def close(self) -> None:
        """Drops an unfinished episode without a verdict. May be called twice."""
        await self._connection.close()

    async def __aenter__(self: SessionT) -> SessionT:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _reset(self, keys: dict[str, object], dialect_key: str) -> dict[str, Any]:
        """`dialect_key` is a key that the first observation has only in this client's dialect."""
        reply = await self._connection.exchange("reset", keys | {"replay": keys.get("replay") is not False}, anew=True)
        if dialect_key in reply["observation"]:
            return reply
        raise ValueError(
            f"{self._server.url} speaks the other dialect. "
            "ToolClient is for /scenarios/<name>/tools, and ConversationClient for / and /scenarios/<name>."
        )


class AsyncToolClient(AsyncSession):
    """A session at `/scenarios/<name>/tools`. An infrastructure failure raises `AfterstateError`."""

    async def reset(self, /, **keys: object) -> Result[Opening]:
        """Starts an episode. The keys are the protocol's: `test_uid`, `level`, `split`, `index`, `seed`, `reward`, …"""
        return Result[Opening].model_validate(await self._reset(keys, "instructions"))

    async def call_tool(self, name: str, arguments: object = None) -> Result[ToolObservation]:
        """Calls a tool. Any output of a model may be passed: a call that can't be sent returns a tool error."""
        arguments = {} if arguments is None else arguments
        problem = self._limits.refusal(name, arguments)
        if not problem:
            return await self._step({"tool_name": name, "arguments": arguments})
        observation = {
            "tool_name": well_formed(name[:LONGEST_NAME]),
            "result": {"data": problem},
            "error": {"error_type": "invalid_args", "message": problem},
        }
        return Result[ToolObservation].model_validate({"observation": observation, "reward": 0, "done": False})

    async def finish(self) -> Result[ToolObservation]:
        """Ends the episode and grades it as it is. If it has already ended, this returns the final result again."""
        return await self._step({"type": "_finish"})

    async def _step(self, action: dict[str, object]) -> Result[ToolObservation]:
        return Result[ToolObservation].model_validate(await self._connection.exchange("step", action))


def _conversation_result(reply: dict[str, Any]) -> Result[ConversationObservation]:
    result = Result[ConversationObservation].model_validate(reply)
    # The server sends 0 for a system error, which must not be taken for a score.
    if result.observation.system_error:
        result.reward = None
    return result


class AsyncConversationClient(AsyncSession):
    """A session at `/` or `/scenarios/<name>`. An infrastructure failure ends the episode with the reward None."""

    async def reset(self, /, **keys: object) -> Result[ConversationObservation]:
        """Starts an episode. The keys are the protocol's: `test_uid`, `level`, `split`, `index`, `seed`, `reward`, …"""
        return _conversation_result(await self._reset(keys, "kind"))

    async def step(self, action: dict[str, Any]) -> Result[ConversationObservation]:
        """Sends an action as it is."""
        return _conversation_result(await self._connection.exchange("step", action))

    async def call_tool(self, name: str, arguments: object = None) -> Result[ConversationObservation]:
        """Calls a tool. Any output of a model may be passed: a call that can't be sent returns a tool error."""
        arguments = {} if arguments is None else arguments
        problem = self._limits.refusal(name, arguments)
        if not problem:
            return await self.step({"type": "call_tool", "tool_name": name, "arguments": arguments})
        return await self.step({"type": "call_tool", "parallel_tool_calls": [refused_call(name, problem)]})

    async def call_tools(self, calls: Sequence[Mapping[str, Any]], aside: str = "") -> Result[ConversationObservation]:
        """Runs calls of `{name, arguments}` in order, as one turn. `aside` is the text that came with them."""
        return await self.step(self._limits.fit_calls(calls, aside))

    async def say(self, text: str) -> Result[ConversationObservation]:
        """Sends a message to the user. A final `<DONE>` ends the episode. Oversized text is cut in the middle."""
        return await self.step({"type": "submit_message", "content": self._limits.fit_text(text)})

    async def finish(self, reason: str | None = None) -> Result[ConversationObservation]:
        """Ends the episode and grades it as it is. If it has already ended, this returns the final result again."""
        return await self.step({"type": "_finish", "reason": reason})
