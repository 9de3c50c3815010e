"""Answers afterstate's requests with the installed ThinkingBox framework."""

from functools import partial
from importlib import import_module

from ..channel import Json
from ..jobs import AskModel, serve_jobs

# The module that defines each method. It is imported on first use, so that a missing package gives an error reply and
# not a crash.
METHODS = {
    "describe": "installation",
    "load": "tasks",
    "tools": "agent_texts",
    "format_texts": "agent_texts",
    "direct_response": "agent_texts",
    "user": "actors",
    "test": "actors",
}


def run(method: str, params: Json, ask: AskModel) -> object:
    function = getattr(import_module(f".{METHODS[method]}", __package__), method)
    return function(ask, **params) if METHODS[method] == "actors" else function(**params)


def serve() -> None:
    serve_jobs({method: partial(run, method) for method in METHODS})
