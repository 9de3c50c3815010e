"""An agent server for NeMo Gym, and the dataset that it reads.

An outage gives a result with a failure class and no reward. Gym saves those separately, and runs them again on
`--resume`.
"""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from .chat import AsyncChat, Turn
from .dataset import Row
from .endpoints import OUT_OF_BUDGET, PROMPT_TOO_LONG, is_overflow, is_readable
from .messages import Message
from .rows import names_a_task, reset_keys
from .settings import ChatSettings, task_of_row

try:
    from aiohttp import ClientError
    from fastapi import HTTPException
    from nemo_gym.base_resources_server import AggregateMetrics, AggregateMetricsRequest, BaseRunRequest
    from nemo_gym.base_responses_api_agent import BaseResponsesAPIAgentConfig, SimpleResponsesAPIAgent
    from nemo_gym.config_types import ModelServerRef
    from nemo_gym.rollout_collection import NG_FAILURE_CLASS_KEY
except ImportError as error:
    raise ImportError("afterstate.nemo_gym needs NeMo Gym: pip install 'afterstate-env[nemo-gym]'") from error

#: A request, a response or one of their items, in the Responses API's format.
Item = dict[str, Any]


def write_dataset(rows: Iterable[Row], path: str | os.PathLike[str], *, agent_name: str = "afterstate_agent") -> None:
    """Writes `task_rows` as Gym's JSON Lines. The input and the tools come from each rollout's own reset."""
    agent = {"type": "responses_api_agents", "name": agent_name}
    lines = [{"agent_ref": agent, "responses_create_params": {"input": []}, "task": task_of_row(row)} for row in rows]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{json.dumps(line)}\n" for line in lines), encoding="utf-8")


class AfterstateAgentConfig(BaseResponsesAPIAgentConfig, ChatSettings):
    model_server: ModelServerRef
    max_steps: int | None = Field(None, ge=1)
    """The most calls of the model in a rollout. The scenario has a limit of its own."""
    attempts: int = Field(1, ge=1)
    """How often a rollout is played, from its start, before it counts as masked."""
    on_outage: Literal["record", "refuse"] = "record"
    """`refuse` answers a masked rollout with HTTP 503, for a trainer that takes every result as a score."""


class AfterstateRunRequest(BaseRunRequest):
    task: Row

    @field_validator("task")
    @classmethod
    def _names_a_task(cls, task: Row) -> Row:
        if not names_a_task(reset_keys(task)):
            raise HTTPException(422, "The row's task has no test_uid, index or seed. See write_dataset.")
        return task


class _ModelFailure(Exception):
    """The model server gave no response."""


@dataclass
class _Rollout:
    request: Item
    #: The model's items, unchanged and with any token ids, interleaved with the environment's.
    output: list[Item] = field(default_factory=list)
    responses: list[Item] = field(default_factory=list)
    #: A model server sends all requests with the same cookie to one replica, whose cache holds the conversation.
    cookies: object = None

    def next_request(self) -> Item:
        items = [_with_readable_arguments(item) for item in self.output]
        return self.request | {"input": self.request["input"] + items}

    def response(self) -> Item:
        usages = [each["usage"] for each in self.responses if each.get("usage")]
        last = self.responses[-1] if self.responses else {}
        return last | {"output": self.output, "usage": _sum_usage(usages) if usages else None}


class AfterstateAgent(SimpleResponsesAPIAgent):
    """Needs no resources server: the afterstate server has the tools, the user and the grader."""

    config: AfterstateAgentConfig

    async def responses(self) -> None:
        raise HTTPException(404, "This agent plays only the tasks of an afterstate server. Post a row to /run.")

    async def run(self, body: AfterstateRunRequest) -> Item:
        for _ in range(self.config.attempts):
            rollout = _Rollout(body.responses_create_params.model_dump(exclude_unset=True))
            try:
                async with self.config.chat() as chat:
                    last, failure = await self._play(chat, body.task, rollout), "environment_outage"
            except _ModelFailure as error:
                last, failure = Turn(done=True, masked=True, error=str(error)), "model_failure"
            if not last.masked:
                break
        result = {"task": body.task, "responses_create_params": rollout.request, "response": rollout.response()}
        if not last.masked:
            # Gym makes a metric of each number at the top of a result.
            parts = {f"afterstate/{name}": value for name, value in last.components.items()}
            return result | parts | {"reward": last.reward, "finish_reason": last.finish_reason}
        if self.config.on_outage == "refuse":
            raise HTTPException(503, f"The rollout is masked: {last.error}")
        return result | {"reward": None, "error": last.error, NG_FAILURE_CLASS_KEY: failure}

    async def aggregate_metrics(self, body: AggregateMetricsRequest) -> AggregateMetrics:
        """Gym passes in failed rollouts too.

        They are counted as `masked_rollouts`, and left out of every other figure.
        """
        scored = [each for each in body.verify_responses if NG_FAILURE_CLASS_KEY not in each]
        metrics = await super().aggregate_metrics(AggregateMetricsRequest(verify_responses=scored))
        for figures in (metrics.agent_metrics, metrics.key_metrics):
            figures["masked_rollouts"] = len(body.verify_responses) - len(scored)
        return metrics

    async def _play(self, chat: AsyncChat, task: Row, rollout: _Rollout) -> Turn:
        turn = await chat.reset(task)
        tools = [{"type": "function", **tool["function"], "strict": False} for tool in chat.tools]
        rollout.request |= {"input": _items(turn.messages), "tools": tools}
        while not turn.done and len(rollout.responses) != self.config.max_steps:
            response = await self._respond(rollout)
            if response is None and not rollout.responses:
                raise _ModelFailure(PROMPT_TOO_LONG)
            if response is None:
                break
            rollout.responses.append(response)
            rollout.output += response["output"]
            if response.get("incomplete_details"):
                break
            turn = await chat.step(_chat_message(response["output"]))
            rollout.output += _items(turn.messages)
        return await chat.finish(OUT_OF_BUDGET)

    async def _respond(self, rollout: _Rollout) -> Item | None:
        """The model's response, or None when the conversation no longer fits its context."""
        try:
            reply = await self.server_client.post(
                self.config.model_server.name, "/v1/responses", json=rollout.next_request(), cookies=rollout.cookies
            )
            text = await reply.text()
        except ClientError as error:
            raise _ModelFailure(f"The model server's reply was lost: {error!r}") from error
        if not reply.ok:
            if is_overflow(reply.status, text):
                return None
            raise _ModelFailure(f"The model server answered HTTP {reply.status}: {text[:2000]}")
        rollout.cookies = reply.cookies
        response: Item = json.loads(text)
        if response.get("error"):
            raise _ModelFailure(f"The model failed: {response['error']}")
        return None if _is_overflow_response(response) else response


def _is_overflow_response(response: Item) -> bool:
    """Whether this is how Gym's vLLM server reports an overflow: an empty, incomplete message with no usage."""
    empty = [(item["type"], _text(item)) for item in response["output"]] == [("message", "")]
    return bool(response.get("incomplete_details")) and empty and not response.get("usage")


def _text(item: Item) -> str:
    content = item.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text") or p.get("refusal") or "" for p in content)


def _chat_message(output: list[Item]) -> Message:
    """Converts a response's items to a chat message, leaving out the model's reasoning."""
    calls = [item for item in output if item["type"] == "function_call"]
    return {
        "content": "".join(_text(item) for item in output if item["type"] == "message"),
        "tool_calls": [{"id": call["call_id"], "name": call["name"], "arguments": call["arguments"]} for call in calls],
    }


def _items(messages: list[Message]) -> list[Item]:
    items: list[Item] = []
    for message in messages:
        if message["role"] == "tool":
            output = {"call_id": message["tool_call_id"], "output": message["content"]}
            items.append({"type": "function_call_output", **output})
        elif calls := message.get("tool_calls"):
            items += [{"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls]
        else:
            items.append({"type": "message", "role": message["role"], "content": message["content"]})
    return items


def _with_readable_arguments(item: Item) -> Item:
    return item if is_readable(item.get("arguments", {})) else item | {"arguments": "{}"}


def _sum_usage(usages: list[Item]) -> Item:
    """Adds up the token counts of several responses, including the nested details."""
    columns = {key: [usage[key] for usage in usages if usage.get(key) is not None] for key in usages[0]}
    return {key: _sum_usage(got) if isinstance(got[0], dict) else sum(got) for key, got in columns.items() if got}
