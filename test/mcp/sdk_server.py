"""The Python SDK's server, on the transport that the first argument names. Over HTTP it prints its port."""

import os
import socket
import sys

import uvicorn
from mcp.server.mcpserver import MCPServer

server = MCPServer("words", log_level="CRITICAL")


@server.tool()
def say(word: str) -> str:
    if not word:
        raise ValueError("There is no word.")
    return word


@server.tool()
def die() -> None:
    os._exit(3)


if sys.argv[1] == "stdio":
    server.run()
else:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    app = server.sse_app() if sys.argv[1] == "sse" else server.streamable_http_app()
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])
