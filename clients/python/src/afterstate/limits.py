"""Keeps a model's output within the server's limits.

An oversized or malformed frame would break the connection, and so turn the model's own mistake into an outage.
"""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

#: The bytes and the nesting that a frame adds around a call or a text.
_ENVELOPE_BYTES = 128
_ENVELOPE_DEPTH = 4
#: The most bytes that one character takes in ASCII JSON.
_MAX_BYTES_PER_CHAR = 12
_SURROGATE = re.compile("[\ud800-\udfff]")

LONGEST_NAME = 256


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which tokenizers and strict JSON parsers refuse."""
    return _SURROGATE.sub("\ufffd", text)


def refused_call(name: str, problem: str) -> dict[str, Any]:
    """A call that the server doesn't run, but answers with `problem` as its error."""
    return {"name": name[:LONGEST_NAME].encode("ascii", "replace").decode(), "parse_error": problem}


def _json_problem(value: object, depth: int) -> str | None:
    """Says why a value can't be sent as JSON, if it can't. `depth` is the nesting left, which also stops cycles."""
    if isinstance(value, str):
        return "hold text that is not valid Unicode" if _SURROGATE.search(value) else None
    if isinstance(value, int | float):
        return None if abs(value) <= sys.float_info.max else "hold a number that is not finite"
    if value is None:
        return None
    if not isinstance(value, dict | list | tuple):
        return f"hold a {type(value).__name__}, which is not JSON"
    if depth == 0:
        return "nest too deep"
    if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
        return "hold a key that is not text"
    for part in [*value, *value.values()] if isinstance(value, dict) else value:
        if problem := _json_problem(part, depth - 1):
            return problem
    return None


@dataclass(frozen=True)
class Limits:
    """What a server accepts in one frame. `Server.limits()` fetches a server's own."""

    frame_bytes: int = 2**20
    json_depth: int = 64
    batch_calls: int = 128

    def refusal(self, name: str, arguments: object) -> str | None:
        """Returns the reason why this call can't be sent, worded for the model, or None if it can."""
        room = self.frame_bytes - _ENVELOPE_BYTES
        # A string is allowed, because the server parses it as JSON.
        if not isinstance(arguments, dict | str):
            return "The arguments are not a JSON object."
        try:
            problem = _json_problem({name: arguments}, max(self.json_depth - _ENVELOPE_DEPTH, 1) + 1)
            if not problem and len(json.dumps([name, arguments])) > room:
                problem = f"are too large: a call may hold {room} bytes"
        except RecursionError:
            problem = "nest too deep"
        return problem and f"The arguments {problem}."

    def fit_calls(self, calls: Sequence[Mapping[str, Any]], aside: str = "") -> dict[str, Any]:
        """Builds the action for a batch.

        A call that can't be sent is replaced by one that gets an error as its result.
        """
        # The text that came with the calls may take up to half the frame.
        aside = self.fit_text(aside, self.frame_bytes // 2)
        room = self.frame_bytes - _ENVELOPE_BYTES - len(json.dumps(aside))
        if len(calls) > self.batch_calls:
            problem = f"This turn held {len(calls)} calls, and the limit is {self.batch_calls}. None of them was run."
            fitted = [refused_call(calls[0]["name"], problem)]
        else:
            fitted = [self._fit_call(call) for call in calls]
        if len(json.dumps(fitted)) > room:
            problem = f"The arguments are too large: this turn's calls may hold {room} bytes, so none was run."
            fitted = [refused_call(calls[0]["name"], problem)]
        return {"type": "call_tool", "parallel_tool_calls": fitted, "metadata": {"aside": aside} if aside else None}

    def _fit_call(self, call: Mapping[str, Any]) -> dict[str, Any]:
        name, arguments = call["name"], call.get("arguments")
        arguments = {} if arguments is None else arguments
        problem = call.get("parse_error") or self.refusal(name, arguments)
        return refused_call(name, well_formed(str(problem))) if problem else {"name": name, "arguments": arguments}

    def fit_text(self, text: str, frame_bytes: int | None = None) -> str:
        """Cuts the middle out of text that doesn't fit in a frame. The end is kept, because `<DONE>` comes last."""
        room = (frame_bytes or self.frame_bytes) - _ENVELOPE_BYTES
        text = well_formed(text)
        if len(json.dumps(text)) <= room:
            return text
        half = max(room // _MAX_BYTES_PER_CHAR // 2 - 4, 1)
        return f"{text[:half]} […] {text[-half:]}"
