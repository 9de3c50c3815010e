"""Builds the benchmark's message objects, and intercepts the model calls that its code makes."""

import copy
from typing import Any

from tau2.data_model.message import AssistantMessage, ToolCall, ToolMessage, UserMessage

from ..channel import Json

Message = Any


def tool_call(id: str, name: str, arguments: Json, requestor: str) -> Any:  # noqa: ANN401 - the benchmark's ToolCall
    """Builds a call with a copy of the arguments, because a tool may keep one and change it later."""
    return ToolCall(id=id, name=name, arguments=copy.deepcopy(arguments), requestor=requestor)


def messages_from(messages: list[Json]) -> list[Message]:
    def read(message: Json) -> Message:
        if message["role"] == "tool":
            return ToolMessage(**message)
        calls = [tool_call(**call) for call in message.get("tool_calls") or []]
        kind = UserMessage if message["role"] == "user" else AssistantMessage
        return kind(role=message["role"], content=message["content"], tool_calls=calls or None)

    return [read(message) for message in messages]


class ModelRequested(Exception):
    """Raised in place of a model call. It stops the benchmark's code and holds the request, for afterstate to send."""

    def __init__(self, messages: list[Message], tools: list[Any] | None) -> None:
        super().__init__("the benchmark asked a model")
        self.messages = [self._to_json(message) for message in messages]
        self.tool_names = [tool.name for tool in tools or []]

    @staticmethod
    def _to_json(message: Message) -> Json:
        if message.role == "tool":
            return {"role": "tool", "callId": message.id, "text": message.content}
        calls = [call.id for call in getattr(message, "tool_calls", None) or []]
        return {"role": message.role, "text": message.content or "", "callIds": calls}


def stub_model(module: Any, text: str | None) -> None:  # noqa: ANN401 - a module that imports `generate`
    """Replaces the module's model with one that replies `text`, or raises ModelRequested if `text` is None."""

    def generate(messages: list[Message], tools: list[Any] | None = None, **_: object) -> Message:
        if text is None:
            raise ModelRequested(messages, tools)
        return AssistantMessage(role="assistant", content=text)

    module.generate = generate
