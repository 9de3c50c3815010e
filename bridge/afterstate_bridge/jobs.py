"""Answers each request on a thread of its own.

When a request needs a model, the reply is `ask`, with the prompt. afterstate sends the model's text in an `answer`
request, whose reply is the next `ask` or the result. In this way afterstate makes every model call, and its timeout
covers only the work done here.
"""

import itertools
import os
import queue
import threading
from collections.abc import Callable, Mapping
from typing import Any

from .channel import Channel, Json

AskModel = Callable[[Json], Any]
Method = Callable[[Json, AskModel], object]


class Job:
    """The work on one request, including all its calls to a model."""

    _numbers = itertools.count()

    def __init__(self, channel: Channel, request: Json) -> None:
        self.number = next(self._numbers)
        self.answers: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._channel = channel
        self._request = request
        self._asking = threading.Lock()

    def ask(self, question: Json) -> Any:  # noqa: ANN401 - any JSON value, in the form that the job chose.
        # A test may call a model from several threads, but only one request is open to reply to.
        with self._asking:
            self._channel.reply(self._request, {"job": self.number, "ask": question})
            self._request = self.answers.get()
            params = self._request["params"]
        if "answer" not in params:
            raise RuntimeError("the model gave no answer")
        return params["answer"]

    def run(self, methods: Mapping[str, Method], jobs: dict[int, "Job"]) -> None:
        method, params = self._request["method"], self._request["params"]
        outcome: Json | BaseException
        try:
            outcome = {"value": methods[method](params, self.ask)}
        except BaseException as error:
            outcome = error
        with self._asking:
            del jobs[self.number]
            self._channel.reply(self._request, outcome)


def serve_jobs(methods: Mapping[str, Method]) -> None:
    """Serves until the channel closes. A method takes the request's parameters and a function that calls a model."""
    channel = Channel()
    jobs: dict[int, Job] = {}
    while request := channel.read():
        if request["method"] != "answer":
            job = Job(channel, request)
            jobs[job.number] = job
            threading.Thread(target=job.run, args=(methods, jobs)).start()
        else:
            jobs[request["params"]["job"]].answers.put(request)
    # A test that never ends must not keep the process alive.
    os._exit(0)
