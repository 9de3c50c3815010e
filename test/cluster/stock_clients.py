"""Plays desk:milk again and again with OpenEnv's own clients until stdin closes, and prints a line for each episode."""

import asyncio
import json
import sys

from openenv.core.env_server.mcp_types import CallToolAction
from openenv.core.generic_client import GenericEnvClient
from openenv.core.mcp_client import MCPToolClient

URL = sys.argv[1]
NOTE = {"type": "call_tool", "tool_name": "add_note", "arguments": {"text": "milk"}}
THINKING_SECONDS = 0.3


def report(client, reward):
    print(json.dumps([client, reward]), flush=True)


async def one_socket(stop, name, reads_state):
    """A trainer's client: never closed, and each reset follows the last step at once."""
    async with GenericEnvClient(base_url=URL) as env:
        while not stop.done():
            await env.reset(test_uid="desk:milk")
            await env.step(NOTE)
            await asyncio.sleep(THINKING_SECONDS)
            result = await env.step({"type": "submit_message", "content": "Noted. <DONE>"})
            report(name, (await env.state())["reward"] if reads_state else result.reward)


async def tool_client(stop):
    while not stop.done():
        async with MCPToolClient(base_url=f"{URL}/scenarios/desk/tools") as env:
            await env.reset(test_uid="desk:milk")
            await env.call_tool("add_note", text="milk")
            await asyncio.sleep(THINKING_SECONDS)
            result = await env.step(CallToolAction(tool_name="finish_task", arguments={"text": "Noted."}))
            report("MCPToolClient", result.reward)


async def main():
    stop = asyncio.ensure_future(asyncio.to_thread(sys.stdin.read))
    sockets = [one_socket(stop, "GenericEnvClient", reads_state) for reads_state in (False, True, False, True)]
    for outcome in await asyncio.gather(*sockets, tool_client(stop), return_exceptions=True):
        if outcome:
            report("error", repr(outcome))


asyncio.run(main())
