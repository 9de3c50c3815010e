"""Runs the server that came with this package."""

import logging
import os
import re
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from concurrent.futures import TimeoutError as FutureTimeoutError
from pathlib import Path

from .errors import SERVE_ERROR, AfterstateError
from .node import find_server

log = logging.getLogger("afterstate.server")

_LAUNCHER = Path(__file__).with_name("launch.mjs")
_STOP_SECONDS = 30
_MAX_STARTUP_LINES = 40


class Serving:
    """A running server. It stops with `close`, at the end of a `with` block, or when this Python ends in any way."""

    def __init__(self, arguments: Sequence[str], env: Mapping[str, str], timeout: float) -> None:
        node, main = find_server()
        self._owner_pid = os.getpid()
        self._process = subprocess.Popen(
            [node, _LAUNCHER, main, "serve", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=env,
            encoding="utf-8",
            errors="replace",
            # Ctrl-C in a notebook or a REPL should interrupt the running code, and not stop the server.
            start_new_session=True,
        )
        started: Future[str] = Future()
        # The thread also keeps this object, and so the server's stdin, alive if the caller keeps only the URL.
        threading.Thread(target=self._read_output, args=[started], name="afterstate-server", daemon=True).start()
        try:
            #: The root base URL, such as `http://127.0.0.1:43210`.
            self.url = started.result(timeout)
        except BaseException as error:
            self.close()
            if isinstance(error, FutureTimeoutError):
                raise AfterstateError(SERVE_ERROR, f"The server was not ready in {timeout} s.") from None
            raise

    @property
    def pid(self) -> int:
        return self._process.pid

    def close(self) -> None:
        """Drops the running episodes, and waits until the server has ended. May be called twice."""
        process = self._process
        if self._owner_pid != os.getpid() or not process.stdin:
            return
        # Closing its stdin also stops the server, but a forked process may hold the pipe open, so a signal is better.
        if os.name == "nt":
            process.stdin.close()
        else:
            process.send_signal(signal.SIGINT)
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        process.stdin.close()

    def __enter__(self) -> "Serving":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read_output(self, started: Future[str]) -> None:
        """Reads the server's output, and resolves `started` with its URL.

        Lines before the URL are kept to explain a failed start. Once the server has started, all lines go to the log.
        """
        assert self._process.stdout
        startup_lines: deque[str] = deque(maxlen=_MAX_STARTUP_LINES)
        with self._process.stdout as lines:
            for line in map(str.rstrip, lines):
                if started.done():
                    log.log(logging.DEBUG if line.startswith(("  ", "Try: ")) else logging.WARNING, "%s", line)
                elif banner := re.match(r"afterstate \S+ is serving at (\S+)", line):
                    for warning in startup_lines:
                        log.warning("%s", warning)
                    started.set_result(banner[1])
                else:
                    startup_lines.append(line)
        if not started.done():
            why = "\n".join(startup_lines).removeprefix("afterstate: ") or f"It ended with code {self._process.wait()}."
            started.set_exception(AfterstateError(SERVE_ERROR, f"The server did not start. {why}"))


def serve(
    *scenarios: str | os.PathLike[str],
    port: int = 0,
    workers: int = 1,
    args: Sequence[str | os.PathLike[str]] = (),
    timeout: float = 300,
) -> Serving:
    """Starts a server and waits until it is ready. Use it in a `with` block, and give its `url` to clients.

    Args:
        scenarios: Built-in names or folders, the default first. Default: every built-in.
        port: 0 picks a free one.
        workers: How many processes serve the port.
        args: Further arguments of `afterstate serve`, such as `["--record", "runs/train"]`.
        timeout: Seconds to wait for the start.
    """
    if isinstance(args, str):
        raise TypeError('args is a list of words, such as ["--record", "runs/train"].')
    if not all(isinstance(each, str | os.PathLike) for each in scenarios):
        raise TypeError('Each scenario is an argument of its own, as in serve("travel", "retail").')
    words: list[str | os.PathLike[str]] = ["--port", str(port), "--workers", str(workers), *args, "--", *scenarios]
    env = {"AFTERSTATE_LOG_LEVEL": "warn", **os.environ}
    return Serving([os.fspath(word) for word in words], env, timeout)
