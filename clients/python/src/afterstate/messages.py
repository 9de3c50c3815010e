"""Translates between OpenAI's chat format and the conversation dialect."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from .limits import well_formed
from .observations import BatchResult, Tool

#: A message or a tool in OpenAI's chat format, which chat templates take too.
Message = dict[str, Any]

#: More nesting than any server accepts.
_MAX_DEPTH = 150


def chat_tools(tools: Sequence[Tool]) -> list[Message]:
    return [
        {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.input_schema}}
        for t in tools
    ]


def chat_messages(wire: Sequence[Mapping[str, Any]]) -> list[Message]:
    """Converts a reset's messages. System messages are joined into one, because many templates allow only one."""
    instructions = [each["content"] for each in wire if each.get("role") == "system"]
    system = [{"role": "system", "content": well_formed("\n\n".join(instructions))}] if instructions else []
    return system + [_chat_message(each) for each in wire if each.get("role") != "system"]


def _chat_message(wire: Mapping[str, Any]) -> Message:
    if wire["T"] == "ParallelToolCall":
        calls = [_chat_call(call["id"], call["name"], json.dumps(call["arguments"])) for call in wire["tool_calls"]]
        return {"role": "assistant", "content": "", "tool_calls": calls}
    if wire["T"] == "ToolResponse":
        return _tool_message(wire["id"], wire["name"], wire["content"])
    return {"role": wire["role"], "content": well_formed(wire["content"])}


def _chat_call(call_id: str, name: str, arguments: object) -> Message:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _tool_message(call_id: str, name: str, content: str) -> Message:
    return {"role": "tool", "tool_call_id": call_id, "name": well_formed(name), "content": well_formed(content)}


def assistant_message(raw: object, position: int) -> Message:
    """Normalises a model's message: its content becomes text, and each call gets an id and a name.

    Its other keys are kept. `position` is its index in the conversation, which makes the new ids unique.
    """
    if hasattr(raw, "model_dump"):
        raw = raw.model_dump(exclude_none=True)
    if isinstance(raw, str):
        raw = {"content": raw}
    if not isinstance(raw, Mapping) or not _is_chat_message(raw):
        raise TypeError(
            "A step takes the assistant's message in OpenAI's chat format: its text, or a dict with content and "
            "tool_calls, such as completion.choices[0].message."
        )
    message: Message = {**raw, "role": "assistant", "content": _text(raw.get("content"))}
    if calls := message.pop("tool_calls", None):
        calls = calls if isinstance(calls, list | tuple) else [calls]
        message["tool_calls"] = [_normalise_call(call, f"call_{position}_{at}") for at, call in enumerate(calls)]
    return message


def _is_chat_message(raw: Mapping[str, Any]) -> bool:
    """Whether the message is in OpenAI's chat format.

    Calls in another format would go unnoticed, and every rollout would be scored as if it had done nothing.
    """
    content = raw.get("content")
    kinds = [part.get("type") for part in content if isinstance(part, Mapping)] if isinstance(content, list) else []
    return (
        raw.get("role", "assistant") == "assistant"
        and bool(raw.keys() & {"role", "content", "tool_calls"})
        and not any(raw.get(key) for key in ("function_call", "parts", "choices", "message"))
        and not isinstance(content, Mapping)
        and not any(kind in ("tool_use", "tool_call", "tool-call", "function_call") for kind in kinds)
    )


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text") if isinstance(part, Mapping) else part) for part in content)
    return "" if content is None else str(content)


def _normalise_call(call: object, fallback_id: str) -> Message:
    """Fills in a call's missing parts. Parsers pass on any JSON, so a part may be absent or of the wrong type."""
    call = call if isinstance(call, Mapping) else {}
    function = call.get("function", call)
    function = function if isinstance(function, Mapping) else {}
    call_id, name = (each if isinstance(each, str) else "" for each in (call.get("id"), function.get("name")))
    normalised = _chat_call(call_id or fallback_id, name, function.get("arguments", {}))
    if _nests_too_deep(call):
        return _chat_call(normalised["id"], name, {}) | {"parse_error": "The arguments nest too deep."}
    return {key: value for key, value in call.items() if key not in ("name", "arguments")} | normalised


def _nests_too_deep(value: object) -> bool:
    """Whether a value nests so deeply that pickle and chat templates would overflow the stack on it."""
    level = [value]
    for _ in range(_MAX_DEPTH):
        holders = {id(each): each for each in level if isinstance(each, dict | list | tuple)}.values()
        level = [part for each in holders for part in (each.values() if isinstance(each, dict) else each)]
        if not level:
            return False
    return True


def wire_calls(message: Message) -> list[dict[str, Any]]:
    return [{**call["function"], "parse_error": call.get("parse_error")} for call in message["tool_calls"]]


def result_messages(message: Message, results: Sequence[BatchResult]) -> list[Message]:
    """One tool message for each call, followed by any messages that tools sent to the user in the agent's name."""
    calls = message["tool_calls"]
    # A batch that is refused as a whole has a single result, which is repeated for each call.
    texts = [result.content for result in results] * (len(calls) // len(results))
    return [
        *(_tool_message(call["id"], call["function"]["name"], text) for call, text in zip(calls, texts, strict=True)),
        *({"role": "assistant", "content": each.direct_response} for each in results if each.direct_response),
    ]
