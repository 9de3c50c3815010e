"""A task for Inspect AI: `inspect eval afterstate/episodes -T url=…`.

An outage becomes the sample's error. Inspect leaves such a sample out of its metrics, and can run it again.
"""

import asyncio
import json
from dataclasses import asdict, replace
from typing import Any, Literal

from .chat import AsyncChat, Turn
from .endpoints import OUT_OF_BUDGET, PROMPT_TOO_LONG, is_overflow, is_readable
from .messages import Message
from .settings import ChatSettings, TaskSettings

try:
    import anyio
    from inspect_ai import Task, task
    from inspect_ai.dataset import MemoryDataset, Sample
    from inspect_ai.model import (
        ChatMessage,
        ChatMessageAssistant,
        ChatMessageSystem,
        ChatMessageTool,
        ChatMessageUser,
        get_model,
    )
    from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.tool import ToolCall, ToolInfo
    from inspect_ai.util import LimitExceededError
except ImportError as error:
    raise ImportError("afterstate.inspect_ai needs Inspect AI: pip install 'afterstate-env[inspect]'") from error

#: The key of the final turn in a sample's store. With it, a saved log can be scored again without a server.
_VERDICT_KEY = "afterstate:verdict"


@task
def episodes(
    url: str = "http://127.0.0.1:8000",
    split: str = "test",
    mix: dict[str, float] | None = None,
    level: int | list[int] | None = None,
    family: str | list[str] | None = None,
    size: int = 10_000,
    start: int = 0,
    reward: Literal["binary", "progress"] = "binary",
    faults: dict[str, Any] | None = None,
    coerce_arguments: bool = False,
    patience: float = 60,
    timeout: float = 600,
    token_var: str = "AFTERSTATE_TOKEN",
) -> Task:
    """A sample for each row of `task_rows`, played with the options of `AsyncChat`.

    Inspect logs a task's arguments, so `token_var` names the environment variable that holds the token.
    """
    server = {"url": url, "token_var": token_var}
    choices = {"split": split, "mix": mix, "level": level, "family": family, "size": size, "start": start}
    rows = TaskSettings.model_validate(server | choices).rows()
    samples = [Sample(id=row["test_uid"], input=row["test_uid"], metadata=row) for row in rows]
    options = {"faults": faults, "coerce_arguments": coerce_arguments, "patience": patience, "timeout": timeout}
    return Task(
        dataset=MemoryDataset(samples, name="afterstate"),
        solver=play(**server, reward=reward, **options),
        scorer=[verdict(), components()],
        fail_on_error=False,
    )


@solver
def play(**options: Any) -> Solver:  # noqa: ANN401 (the fields of ChatSettings)
    """Plays the task that a sample's metadata names. Of the sample's earlier messages, only system ones are kept."""
    settings = ChatSettings.model_validate(options, extra="forbid")

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        async with settings.chat() as chat:
            opening = await chat.reset(state.metadata)
            try:
                await _converse(chat, opening, state)
            except (LimitExceededError, asyncio.CancelledError):
                # A time limit arrives as a cancellation.
                await _grade(chat, state)
                raise
            (await _grade(chat, state)).unless_masked()
        return state

    return solve


async def _grade(chat: AsyncChat, state: TaskState) -> Turn:
    with anyio.CancelScope(shield=True):
        last = await chat.finish(OUT_OF_BUDGET)
    state.store.set(_VERDICT_KEY, asdict(last))
    return last


async def _converse(chat: AsyncChat, turn: Turn, state: TaskState) -> None:
    state.messages = [message for message in state.messages if message.role == "system"]
    tools = [ToolInfo.model_validate(tool["function"]) for tool in chat.tools]
    opening = turn
    while not turn.done:
        state.messages.extend(_inspect_message(message) for message in turn.messages)
        stop_reason = await _generate(state, tools)
        if stop_reason == "model_length" and turn is opening:
            raise ValueError(PROMPT_TOO_LONG)
        if stop_reason in ("model_length", "max_tokens", "content_filter"):
            return
        # A time limit must not cancel a step. The episode would be masked, which would excuse the model.
        turn = await asyncio.shield(chat.step(_chat_message(state.output.message)))


async def _generate(state: TaskState, tools: list[ToolInfo]) -> str:
    """Calls the model, adds its message to the state, and returns its stop reason."""
    try:
        state.output = await get_model().generate([_with_readable_arguments(each) for each in state.messages], tools)
    except RuntimeError as refusal:
        # Inspect's providers recognise only some servers' overflow errors.
        if is_overflow(getattr(refusal, "status_code", None), getattr(refusal, "provider_message", None) or ""):
            return "model_length"
        raise
    # After an overflow, the output's text is the server's error.
    if state.output.stop_reason != "model_length":
        state.messages.append(state.output.message)
    return str(state.output.stop_reason)


def _with_readable_arguments(message: ChatMessage) -> ChatMessage:
    if not isinstance(message, ChatMessageAssistant) or not message.tool_calls:
        return message
    calls = [call if is_readable(call.arguments) else replace(call, arguments={}) for call in message.tool_calls]
    return message.model_copy(update={"tool_calls": calls})


def _chat_message(message: ChatMessageAssistant) -> Message:
    calls = [
        {"id": call.id, "name": call.function, "arguments": call.arguments, "parse_error": call.parse_error}
        for call in message.tool_calls or []
    ]
    return {"content": message.text, "tool_calls": calls}


def _inspect_message(message: Message) -> ChatMessage:
    content = message["content"]
    if message["role"] == "tool":
        return ChatMessageTool(content=content, tool_call_id=message["tool_call_id"], function=message["name"])
    if message["role"] == "assistant":
        calls = [
            ToolCall(call["id"], call["function"]["name"], json.loads(call["function"]["arguments"]))
            for call in message.get("tool_calls", [])
        ]
        return ChatMessageAssistant(content=content, tool_calls=calls or None)
    return ChatMessageSystem(content=content) if message["role"] == "system" else ChatMessageUser(content=content)


@scorer(metrics=[mean(), stderr()])
def verdict() -> Scorer:
    """The episode's reward. A sample without one is unscored, which metrics and reducers skip."""

    async def score(state: TaskState, target: Target) -> Score:
        last = Turn(**state.store.get(_VERDICT_KEY, {}))
        if last.reward is None:
            return Score.unscored(explanation=last.error or "No episode was played to a verdict.")
        return Score(value=last.reward, metadata={"finish_reason": last.finish_reason})

    return score


@scorer(metrics={"*": [mean()]})
def components() -> Scorer:
    """The parts of the reward, where there is one and the scenario gives them."""

    async def score(state: TaskState, target: Target) -> Score | None:
        parts = Turn(**state.store.get(_VERDICT_KEY, {})).components
        return Score(value=parts) if parts else None

    return score
