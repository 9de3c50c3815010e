"""Reads a model's raw text as an assistant's message, for trainers that work on tokens and have no chat API."""

import json
import re
from collections.abc import Sequence

from .messages import Message

UNREADABLE = "A tool call could not be read, so none of this turn's calls was run."
CALL_MARKS = ("<tool_call>", "</tool_call>")

_CALL = re.compile("(.*?)".join(CALL_MARKS), re.DOTALL)


def without_thinking(text: str) -> str:
    """Removes the model's reasoning, so that the user doesn't see it and calls inside it are not run.

    Some chat templates write the opening `<think>` themselves, so only the closing tag is required.
    """
    _, closed, answer = text.partition("</think>")
    if closed:
        return answer
    return "" if text.lstrip().startswith("<think>") else text


def message_or_parse_error(text: str, content: str, calls: list[Message], marks: Sequence[str]) -> Message:
    """Builds the assistant's message, or one with a parse error if the parser has skipped a malformed call.

    A skipped call shows as more `marks` in the text than there are parsed calls.
    """
    if any(text.count(mark) > len(calls) for mark in marks):
        calls = [{"name": "unreadable", "parse_error": UNREADABLE}]
    return {"role": "assistant", "content": content.strip(), "tool_calls": calls}


def hermes_message(text: str) -> Message:
    """Parses the Hermes format of Qwen2.5 and Qwen3, in which each call is a JSON object between `CALL_MARKS`."""
    text = without_thinking(text)
    calls = [call for block in _CALL.findall(text) if (call := _hermes_call(block))]
    return message_or_parse_error(text, _CALL.sub("", text), calls, CALL_MARKS)


def _hermes_call(block: str) -> Message | None:
    try:
        call = json.loads(block)
    except (ValueError, RecursionError):
        return None
    return (
        {"name": call["name"], "arguments": call.get("arguments")}
        if isinstance(call, dict) and "name" in call
        else None
    )


def without_assistant_messages(messages: list[Message]) -> list[Message]:
    """Drops the messages that a tool sent in the agent's name, because the model's own turn must come next."""
    return [message for message in messages if message["role"] != "assistant"]
