"""Keeps what a model wrote from breaking a connection, which would turn its own mistake into an outage."""

import json
import re
import sys
from dataclasses import dataclass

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

    def fit_text(self, text: str) -> str:
        """A cut keeps both ends, since the mark that ends an episode comes last."""
        room = self.frame_bytes - _ENVELOPE_BYTES
        text = well_formed(text)
        if len(json.dumps(text)) <= room:
            return text
        half = max(room // _WIDEST // 2 - 4, 1)
        return f"{text[:half]} […] {text[-half:]}"
