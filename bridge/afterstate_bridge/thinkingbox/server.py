"""Runs a Python MCP server as its own command would, with a hook just before it starts to serve."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import os
import runpy
import sys
from collections.abc import Callable
from logging.handlers import BufferingHandler
from typing import Any, TypeVar

from fastmcp import FastMCP
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext

from .tables import tables_of
from .typesense_redirect import redirect_typesense

ABOUT_TOOL = "__afterstate__about"
VERBATIM = "__afterstate__json"

Result = TypeVar("Result")


class VerbatimConfig(Middleware):
    """Parses an init config that was sent as JSON text, which keeps 1.0 a float and the keys in order."""

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Result]) -> Result:
        arguments = context.message.arguments
        if context.message.name == "__reserved__init" and VERBATIM in arguments["config"]:
            arguments["config"] = json.loads(arguments["config"][VERBATIM])
        return await call_next(context)


def _list_tools_once(server: FastMCP[Any]) -> None:
    """Fills the MCP library's cache of tools before forking. Otherwise each copy would do so on its first call."""
    # This is only an optimisation, and another version of the library may lack the method.
    with contextlib.suppress(Exception):
        asyncio.run(server._mcp_server._get_cached_tool_definition(ABOUT_TOOL))


def run_server(arguments: list[str], before_serving: Callable[[], None] | None = None) -> None:
    """Does what `python ARGUMENTS` does. `before_serving` is called only by a server built on FastMCP."""
    original: Callable[..., None] = FastMCP.run
    # A server that lacks a package may only log it and go on without some of its tools.
    warning_log = BufferingHandler(capacity=1000)
    warning_log.setLevel(logging.WARNING)
    logging.getLogger().addHandler(warning_log)

    def run(server: FastMCP[Any], *given: object, **options: object) -> None:
        logging.getLogger().removeHandler(warning_log)
        warnings = [record.getMessage() for record in warning_log.buffer]
        about = json.dumps({"tables": tables_of(vars(sys.modules["__main__"])), "warnings": warnings})
        server.tool(name=ABOUT_TOOL)(lambda: about)
        server.add_middleware(VerbatimConfig())
        if before_serving:
            _list_tools_once(server)
            before_serving()
        original(server, *given, **options)

    setattr(FastMCP, "run", run)  # noqa: B010 - an assignment to a method does not type-check.
    redirect_typesense()
    if arguments[0] == "-m":
        sys.argv, sys.path[0] = arguments[1:], os.getcwd()
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path[0] = arguments, os.path.dirname(os.path.abspath(arguments[0]))
        runpy.run_path(arguments[0], run_name="__main__")
