"""Answers each request on a thread of its own.

A request that needs a model is answered with `ask`. The model's reply comes as an `answer` request, which is answered
in turn with the next `ask` or the result. So afterstate makes every model call, and times only the work done here.
"""

import itertools
import os
import queue
import threading
from collections.abc import Callable
from importlib import import_module

from .channel import Channel, Json

Ask = Callable[[Json], str]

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


class Job:
    """One request, through all the questions that it puts to a model."""

    _numbers = itertools.count()

    def __init__(self, channel: Channel, request: Json) -> None:
        self.number = next(self._numbers)
        self.answers: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._channel = channel
        self._request = request
        self._asking = threading.Lock()

    def ask(self, question: Json) -> str:
        # A test may ask from several threads, and there is one open request to answer.
        with self._asking:
            self._channel.reply(self._request, {"job": self.number, "ask": question})
            self._request = self.answers.get()
            text: str | None = self._request["params"].get("text")
        if text is None:
            raise RuntimeError("the model gave no answer")
        return text

    def run(self, jobs: dict[int, "Job"]) -> None:
        method, params = self._request["method"], self._request["params"]
        outcome: Json | BaseException
        try:
            function = getattr(import_module(f".{METHODS[method]}", __package__), method)
            outcome = {"value": function(self.ask, **params) if METHODS[method] == "actors" else function(**params)}
        except BaseException as error:
            outcome = error
        with self._asking:
            del jobs[self.number]
            self._channel.reply(self._request, outcome)


def serve() -> None:
    channel = Channel()
    jobs: dict[int, Job] = {}
    while request := channel.read():
        if request["method"] != "answer":
            job = Job(channel, request)
            jobs[job.number] = job
            threading.Thread(target=job.run, args=(jobs,)).start()
        else:
            jobs[request["params"]["job"]].answers.put(request)
    # A test that never ends must not keep the process alive.
    os._exit(0)
