"""Imports an MCP server once, then gives each connection a forked copy of it.

Servers keep their state in module globals, so each process serves one episode. A copy first writes a line with its
process id, and then speaks MCP.
"""

import contextlib
import gc
import os
import random
import select
import signal
import socket
import stat
import sys
import threading
from importlib import import_module
from typing import NoReturn

from ..channel import Channel, Json
from .server import run_server

# Modules that every copy would otherwise import on its first request.
LAZY_IMPORTS = (
    "anyio._backends._asyncio",
    "fastmcp.server.tasks.handlers",
    "fastmcp.server.tasks.routing",
    "httpcore",
    "encodings.idna",
)

# A copy mostly allocates its database, which lives as long as it does, so frequent garbage collection finds little.
GC_THRESHOLD = 20_000


def _count_open_files() -> int:
    """Counts the descriptors that would let copies affect each other. Devices such as /dev/urandom don't count."""
    count = 0
    for name in os.listdir("/dev/fd"):
        with contextlib.suppress(OSError):
            count += not stat.S_ISCHR(os.fstat(int(name)).st_mode)
    return count


def _kill_group(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)


class ForkServer:
    def __init__(self, path: str, channel: Channel, request: Json) -> None:
        self._path = path
        self._channel = channel
        self._request = request
        self._files_at_start = _count_open_files()
        self._random_at_start = random.getstate()
        self._copies: set[int] = set()
        self.is_copy = False

    def decline(self, reason: str) -> NoReturn:
        """Tells afterstate that this server can't be forked, and exits."""
        self._channel.reply(self._request, {"value": {"declined": reason}})
        os._exit(0)

    def wait_for_episode(self) -> None:
        """Returns in each copy, with the connection as its stdin and stdout. Never returns in the original."""
        if threading.active_count() > 1 or _count_open_files() > self._files_at_start:
            self.decline("it starts a thread or keeps a file open when it is imported")
        for module in LAZY_IMPORTS:
            with contextlib.suppress(ImportError):
                import_module(module)
        try:
            listener = socket.create_server(self._path, family=socket.AF_UNIX, backlog=1024)
        except OSError as error:
            self.decline(f"there can be no socket in the temporary folder ({error})")
        # The garbage collector writes to every object that it visits, which would defeat copy-on-write.
        gc.collect()
        gc.freeze()
        gc.set_threshold(GC_THRESHOLD)
        on_terminate = signal.signal(signal.SIGTERM, lambda *_: self._shut_down())
        self._channel.reply(self._request, {"value": {"declined": None}})
        seeded = random.getstate()
        while True:
            ready, _, _ = select.select(
                [self._channel.input.fileno(), listener.fileno()], [], [], 1 if self._copies else None
            )
            if self._channel.input.fileno() in ready:
                self._shut_down()
            if ready and self._fork(listener):
                signal.signal(signal.SIGTERM, on_terminate)
                # Python seeds a fork afresh, which would undo a seed that the server set when it was imported.
                if seeded != self._random_at_start:
                    random.setstate(seeded)
                return
            self._reap()

    def _fork(self, listener: socket.socket) -> bool:
        """Accepts a connection and forks. Returns True in the copy."""
        connection, _ = listener.accept()
        with connection:
            if pid := os.fork():
                self._copies.add(pid)
                return False
            self.is_copy = True
            self._copies.clear()
            os.setsid()
            for inherited in (listener, self._channel.input, self._channel.output):
                inherited.close()
            with open(os.devnull, "wb") as nothing:
                os.dup2(nothing.fileno(), 2)
            os.dup2(connection.fileno(), 0)
            os.dup2(connection.fileno(), 1)
        sys.stdin, sys.stdout = os.fdopen(0, closefd=False), os.fdopen(1, "w", closefd=False)
        print(os.getpid(), flush=True)
        return True

    def _reap(self) -> None:
        while self._copies and (pid := os.waitpid(-1, os.WNOHANG)[0]):
            if pid in self._copies:
                self._copies.remove(pid)
                _kill_group(pid)

    def _shut_down(self) -> NoReturn:
        for pid in self._copies:
            _kill_group(pid)
        os._exit(0)


def serve_forks(path: str, arguments: list[str]) -> None:
    channel = Channel()
    request = channel.read()
    if request is None:
        return
    server = ForkServer(path, channel, request)
    try:
        run_server(arguments, server.wait_for_episode)
    except BaseException as error:
        if not server.is_copy and not (isinstance(error, SystemExit) and not error.code):
            channel.reply(request, error)
            return
    finally:
        if server.is_copy:
            # A copy skips the exit handlers, which are the original's, and kills any process that it started.
            _kill_group(os.getpid())
            os._exit(0)
    server.decline("it is not built on FastMCP")
