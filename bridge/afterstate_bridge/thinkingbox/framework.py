"""The jobs that the installed loader, simulated user and test runner do."""

from functools import partial
from importlib import import_module

from ..channel import Json
from ..jobs import Ask, serve_jobs

# Imported on first use, so that a missing package is an answer and not a crash.
METHODS = {
    "describe": "installation",
    "load": "tasks",
    "tools": "wording",
    "format_texts": "wording",
    "direct_response": "wording",
    "user": "actors",
    "test": "actors",
}


def run(method: str, params: Json, ask: Ask) -> object:
    function = getattr(import_module(f".{METHODS[method]}", __package__), method)
    return function(ask, **params) if METHODS[method] == "actors" else function(**params)


def serve() -> None:
    serve_jobs({method: partial(run, method) for method in METHODS})
