"""Keeps what a model wrote from breaking a connection, which would turn its own mistake into an outage."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

#: What a frame takes around a call or a text.
_ENVELOPE_BYTES = 128
_ENVELOPE_DEPTH = 4
#: The most bytes that one character takes in ASCII JSON.
_WIDEST = 12
_SURROGATE = re.compile("[\ud800-\udfff]")

LONGEST_NAME = 256


def well_formed(text: str) -> str:
    """Tokenizers and strict parsers refuse half a surrogate pair."""
    return _SURROGATE.sub("\ufffd", text)


def refused_call(name: str, problem: str) -> dict[str, Any]:
    return {"name": name[:LONGEST_NAME].encode("ascii", "replace").decode(), "parse_error": problem}


def _not_json(value: object, depth: int) -> str | None:
    """`depth` is the nesting that is left, which also stops a value that holds itself."""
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
        if problem := _not_json(part, depth - 1):
            return problem
    return None


@dataclass(frozen=True)
class Limits:
    """What a server accepts in one frame. `Server.limits()` asks it."""

    frame_bytes: int = 2**20
    json_depth: int = 64
    batch_calls: int = 128

    def refusal(self, name: str, arguments: object) -> str | None:
        """Why this call can't be sent, in words for the model, if it can't."""
        room = self.frame_bytes - _ENVELOPE_BYTES
        # The server parses JSON text.
        if not isinstance(arguments, dict | str):
            return "The arguments are not a JSON object."
        try:
            problem = _not_json({name: arguments}, max(self.json_depth - _ENVELOPE_DEPTH, 1) + 1)
            if not problem and len(json.dumps([name, arguments])) > room:
                problem = f"are too large: a call may hold {room} bytes"
        except RecursionError:
            problem = "nest too deep"
        return problem and f"The arguments {problem}."

    def fit_calls(self, calls: Sequence[Mapping[str, Any]], aside: str = "") -> dict[str, Any]:
        """The action for a batch. What no frame could carry becomes a call that the server answers with an error."""
        # The text beside the calls is cut only when it would crowd them out.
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
        """A cut keeps both ends, since the mark that ends an episode comes last."""
        room = (frame_bytes or self.frame_bytes) - _ENVELOPE_BYTES
        text = well_formed(text)
        if len(json.dumps(text)) <= room:
            return text
        half = max(room // _WIDEST // 2 - 4, 1)
        return f"{text[:half]} […] {text[-half:]}"
