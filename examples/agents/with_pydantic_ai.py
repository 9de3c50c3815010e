"""An agent on Pydantic AI. Each run answers the user's last message, and prints its reply.

It keeps its own history, tool calls included, in its working folder, which lasts as long as the trial.
"""

import json
import os
from pathlib import Path

import pydantic_ai
from pydantic_ai import Agent, ModelMessagesTypeAdapter
from pydantic_ai.mcp import MCPToolset

# The banner also checks online for a newer version. Tracing is off by default.
pydantic_ai.BANNER_ENABLED = False

agent = Agent(
    os.environ.get("MODEL", "anthropic:claude-haiku-4-5"),
    instructions=os.environ["AFTERSTATE_INSTRUCTIONS"],
    # By default a tool's second error in a row ends the run with an exception.
    toolsets=[MCPToolset(os.environ["AFTERSTATE_MCP_URL"], max_retries=10, init_timeout=60)],
)

saved = Path("history.json")
history = ModelMessagesTypeAdapter.validate_json(saved.read_bytes()) if saved.exists() else []
result = agent.run_sync(json.loads(os.environ["AFTERSTATE_MESSAGES"])[-1]["content"], message_history=history)
saved.write_bytes(result.all_messages_json())
print(result.output)
