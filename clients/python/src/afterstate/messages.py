"""Translates between OpenAI's chat format and the conversation dialect."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from .limits import well_formed
from .observations import BatchResult, Tool

#: A message or a tool in OpenAI's chat format, which chat templates take too.
Message = dict[str, Any]

#: Deeper than any server takes.
_MAX_DEPTH = 150


def chat_tools(tools: Sequence[Tool]) -> list[Message]:
    return [
        {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.input_schema}}
        for t in tools
    ]


def chat_messages(wire: Sequence[Mapping[str, Any]]) -> list[Message]:
    """A reset's conversation. The system messages become one, since many templates take no second."""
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


def assistant_message(written: object, position: int) -> Message:
    """What a model wrote, with text for content, and an id and a name for each call. Its other keys are kept."""
    if hasattr(written, "model_dump"):
        written = written.model_dump(exclude_none=True)
    if isinstance(written, str):
        written = {"content": written}
    if not isinstance(written, Mapping) or not _is_chat_message(written):
        raise TypeError(
            "A step takes the assistant's message in OpenAI's chat format: its text, or a dict with content and "
            "tool_calls, such as completion.choices[0].message."
        )
    message: Message = {**written, "role": "assistant", "content": _text(written.get("content"))}
    if calls := message.pop("tool_calls", None):
        calls = calls if isinstance(calls, list | tuple) else [calls]
        message["tool_calls"] = [_whole_call(call, f"call_{position}_{at}") for at, call in enumerate(calls)]
    return message


def _is_chat_message(written: Mapping[str, Any]) -> bool:
    """The calls of another format would go unseen, and every rollout would score as if it had done nothing."""
    content = written.get("content")
    kinds = [part.get("type") for part in content if isinstance(part, Mapping)] if isinstance(content, list) else []
    return (
        written.get("role", "assistant") == "assistant"
        and bool(written.keys() & {"role", "content", "tool_calls"})
        and not any(written.get(key) for key in ("function_call", "parts", "choices", "message"))
        and not isinstance(content, Mapping)
        and not any(kind in ("tool_use", "tool_call", "tool-call", "function_call") for kind in kinds)
    )


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text") if isinstance(part, Mapping) else part) for part in content)
    return "" if content is None else str(content)


def _whole_call(call: object, spare_id: str) -> Message:
    """A parser passes on whatever JSON the model wrote, so any part may be missing or of another type."""
    call = call if isinstance(call, Mapping) else {}
    function = call.get("function", call)
    function = function if isinstance(function, Mapping) else {}
    call_id, name = (each if isinstance(each, str) else "" for each in (call.get("id"), function.get("name")))
    whole = _chat_call(call_id or spare_id, name, function.get("arguments", {}))
    if _nests_too_deep(call):
        return _chat_call(whole["id"], whole["function"]["name"], {}) | {"parse_error": "The arguments nest too deep."}
    return {key: value for key, value in call.items() if key not in ("name", "arguments")} | whole


def _nests_too_deep(value: object) -> bool:
    """Such a call is not kept, since pickle and chat templates would overflow on it."""
    level = [value]
    for _ in range(_MAX_DEPTH):
        holders = {id(each): each for each in level if isinstance(each, dict | list | tuple)}.values()
        level = [part for each in holders for part in (each.values() if isinstance(each, dict) else each)]
        if not level:
            return False
    return True


def wire_calls(message: Message) -> list[dict[str, Any]]:
    return [{**call["function"], "parse_error": call.get("parse_error")} for call in message["tool_calls"]]


def answers(message: Message, results: Sequence[BatchResult]) -> list[Message]:
    """One tool message for each call, then what the tools said to the user in the agent's name."""
    calls = message["tool_calls"]
    # A batch that is refused as a whole has one result.
    texts = [result.content for result in results] * (len(calls) // len(results))
    return [
        *(_tool_message(call["id"], call["function"]["name"], text) for call, text in zip(calls, texts, strict=True)),
        *({"role": "assistant", "content": each.direct_response} for each in results if each.direct_response),
    ]
