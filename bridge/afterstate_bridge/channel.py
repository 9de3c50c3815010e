"""JSON-RPC, one message a line, with the afterstate process that started this one."""

import json
import os
import threading
from typing import Any

Json = dict[str, Any]


def describe_error(error: BaseException) -> str:
    """Describes an error and its causes in one line, since a loader may wrap the useful message in general ones."""
    text = " ".join(f"{type(error).__name__}: {error}".split())
    return f"{text}, from {describe_error(error.__cause__)}" if error.__cause__ else text


class Channel:
    """Takes over stdin and stdout, so that nothing which the installed code reads or prints can disturb them."""

    def __init__(self) -> None:
        self.input = os.fdopen(os.dup(0), "rb")
        self.output = os.fdopen(os.dup(1), "wb")
        self._writing = threading.Lock()
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)

    def read(self) -> Json | None:
        """Returns the next request, or None when afterstate has closed the channel."""
        line = self.input.readline()
        return json.loads(line) if line else None

    def reply(self, request: Json, outcome: Json | BaseException) -> None:
        body: Json = (
            {"error": {"message": describe_error(outcome)}}
            if isinstance(outcome, BaseException)
            else {"result": outcome}
        )
        line = json.dumps({"jsonrpc": "2.0", "id": request["id"], **body}, default=str)
        with self._writing:
            self.output.write(line.encode() + b"\n")
            self.output.flush()
