"""An agent on the OpenAI Agents SDK. Each run answers the conversation once, and prints its reply."""

import asyncio
import json
import os

from agents import Agent, Runner, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp

# By default the SDK sends a trace of every run to OpenAI.
set_tracing_disabled(True)


async def main() -> None:
    params = {"url": os.environ["AFTERSTATE_MCP_URL"]}
    async with MCPServerStreamableHttp(params, cache_tools_list=True, client_session_timeout_seconds=120) as tools:
        agent = Agent(
            name="Assistant",
            model="gpt-5-mini",
            instructions=os.environ["AFTERSTATE_INSTRUCTIONS"],
            mcp_servers=[tools],
        )
        result = await Runner.run(agent, json.loads(os.environ["AFTERSTATE_MESSAGES"]), max_turns=50)
    print(result.final_output)


asyncio.run(main())
