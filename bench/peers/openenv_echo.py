"""OpenEnv's own server around a tool that only returns one of afterstate's recorded results."""

import json
import socket
import sys
from pathlib import Path
from typing import Any

import uvicorn
from fastmcp import FastMCP
from fastmcp.tools import FunctionTool
from openenv.core.env_server.http_server import create_fastapi_app
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.mcp_environment import MCPEnvironment
from openenv.core.env_server.mcp_types import CallToolAction, CallToolObservation
from openenv.core.env_server.types import Observation, State

RESULT: str = json.loads(json.loads(Path(sys.argv[1]).read_text())[1])["data"]["observation"]["tool_result"]


class Stateless:
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed: int | None = None, episode_id: str | None = None, **keys: object) -> Observation:
        return Observation()

    @property
    def state(self) -> State:
        return State()


class Bare(Stateless, Environment):
    def step(self, action: CallToolAction, timeout_s: float | None = None, **keys: object) -> Observation:
        return CallToolObservation(tool_name=action.tool_name, result=RESULT)


class WithMcp(Stateless, MCPEnvironment):
    def __init__(self) -> None:
        # Spelt out, because "from" can't name a parameter.
        parameters: dict[str, Any] = {"type": "object"}
        server = FastMCP("echo")
        server.add_tool(FunctionTool(name="search_flights", parameters=parameters, fn=search_flights))
        super().__init__(server)

    def _step_impl(self, action: CallToolAction, timeout_s: float | None = None, **keys: object) -> Observation:
        raise ValueError("Only tool calls are sent.")


async def search_flights(**arguments: str) -> str:
    return RESULT


def main() -> None:
    environment = {"mcp": WithMcp, "bare": Bare}[sys.argv[2]]
    app = create_fastapi_app(environment, CallToolAction, CallToolObservation, max_concurrent_envs=256)
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


main()
