"""Answers each request on a thread of its own.

A request that needs a model is answered with `ask`. The model's reply comes as an `answer` request, which is answered
in turn with the next `ask` or the result. So afterstate makes every model call, and times only the work done here.
"""

import itertools
import os
import queue
import threading
from collections.abc import Callable, Mapping
from typing import Any

from .channel import Channel, Json

Ask = Callable[[Json], Any]
Method = Callable[[Json, Ask], object]


class Job:
    """One request, through all the questions that it puts to a model."""

    _numbers = itertools.count()

    def __init__(self, channel: Channel, request: Json) -> None:
        self.number = next(self._numbers)
        self.answers: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._channel = channel
        self._request = request
        self._asking = threading.Lock()

    def ask(self, question: Json) -> Any:  # noqa: ANN401 - any JSON value, in the form that the job chose.
        # A test may ask from several threads, and there is one open request to answer.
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
    """Runs until afterstate has gone. A method takes the request's parameters, and a function that asks a model."""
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
