"""Answers afterstate's requests with the installed tau2-bench, one at a time.

Requests run on the main thread, where a timer can stop a tool that would never return. None of them waits for a
model: one that needs a model answers with the question, and afterstate comes back with the reply.
"""

import json
import os
from collections.abc import Callable
from importlib import import_module

from ..channel import Channel, Json

METHODS = {
    "describe": "installation",
    "catalog": "installation",
    "open_world": "episodes",
    "call_tool": "episodes",
    "close_world": "episodes",
    "user_request": "episodes",
    "user_stops": "episodes",
    "grade": "verdict",
    "results_head": "results",
}


def _integer(digits: str) -> int | float:
    """Python refuses to read an integer of thousands of digits, and an agent's argument must not end the process."""
    return int(digits) if len(digits) < 4000 else float(digits)


def _method(name: str) -> Callable[..., object]:
    """Imported late, so that a missing package is an answer and not a crash."""
    method: Callable[..., object] = getattr(import_module(f".{METHODS[name]}", __package__), name)
    return method


def serve() -> None:
    channel = Channel()
    # The benchmark logs every tool result, and a warning for each golden call that fails.
    os.environ["LOGURU_AUTOINIT"] = "False"
    for line in channel.input:
        request = json.loads(line, parse_int=_integer)
        outcome: Json | Exception
        try:
            outcome = {"value": _method(request["method"])(**request["params"])}
        except Exception as error:
            outcome = error
        channel.reply(request, outcome)
    os._exit(0)
