"""Answers afterstate's requests with the installed tau2-bench, one at a time.

Requests run on the main thread, where a timer can stop a tool that would never return. No request waits for a model.
One that needs a model returns the prompt, and afterstate sends a new request with the reply.
"""

import json
import os
from collections.abc import Callable
from importlib import import_module

from ..channel import Channel, Json

# The module that defines each method.
METHODS = {
    "describe": "installation",
    "catalog": "installation",
    "open_world": "episodes",
    "call_tool": "episodes",
    "close_world": "episodes",
    "user_request": "episodes",
    "user_stops": "episodes",
    "grade": "grading",
    "results_head": "domains",
}


def _parse_integer(digits: str) -> int | float:
    """Python refuses to read an integer of thousands of digits, and an agent's argument must not end the process."""
    return int(digits) if len(digits) < 4000 else float(digits)


def _method(name: str) -> Callable[..., object]:
    """Imports a method on first use, so that a missing package gives an error reply and not a crash."""
    method: Callable[..., object] = getattr(import_module(f".{METHODS[name]}", __package__), name)
    return method


def serve() -> None:
    channel = Channel()
    # This turns off the benchmark's log, which has every tool result and a warning for each golden call that fails.
    os.environ["LOGURU_AUTOINIT"] = "False"
    for line in channel.input:
        request = json.loads(line, parse_int=_parse_integer)
        outcome: Json | Exception
        try:
            outcome = {"value": _method(request["method"])(**request["params"])}
        except Exception as error:
            outcome = error
        channel.reply(request, outcome)
    os._exit(0)
