"""Reads a model's raw text as an assistant's message, for trainers that work on tokens and have no chat API."""

import json
import re
from collections.abc import Sequence

from .messages import Message

UNREADABLE = "A tool call could not be read, so none of this turn's calls was run."
CALL_MARKS = ("<tool_call>", "</tool_call>")

_CALL = re.compile("(.*?)".join(CALL_MARKS), re.DOTALL)


def without_thinking(text: str) -> str:
    """Nobody hears a thought, and a call in it is not run. Some templates open the thought for the model."""
    _, closed, answer = text.partition("</think>")
    if closed:
        return answer
    return "" if text.lstrip().startswith("<think>") else text


def checked_message(text: str, content: str, calls: list[Message], marks: Sequence[str]) -> Message:
    """Parsers skip a call that they can't read. With more `marks` in the text than calls, the model reads an error."""
    if any(text.count(mark) > len(calls) for mark in marks):
        calls = [{"name": "unreadable", "parse_error": UNREADABLE}]
    return {"role": "assistant", "content": content.strip(), "tool_calls": calls}


def hermes_message(text: str) -> Message:
    """The format in which each call is a JSON object between `CALL_MARKS`, as Qwen2.5 and Qwen3 write it."""
    text = without_thinking(text)
    calls = [call for block in _CALL.findall(text) if (call := _hermes_call(block))]
    return checked_message(text, _CALL.sub("", text), calls, CALL_MARKS)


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


def observations(messages: list[Message]) -> list[Message]:
    """Leaves out what a tool said in the agent's name, since the model's own turn must come next."""
    return [message for message in messages if message["role"] != "assistant"]
