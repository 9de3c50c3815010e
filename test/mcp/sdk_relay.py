"""Both ends of the Python SDK around an agent URL.

With no argument it is a server whose tool reports progress, asks a question and returns a picture. With a list of
[mode, address] it calls that tool at each address, and prints what it got.
"""

import asyncio
import json
import sys
from typing import Annotated, Any

from mcp import Client
from mcp.server.mcpserver import Context, Elicit, Image, MCPServer, Resolve
from mcp_types import ElicitResult
from pydantic import BaseModel

server = MCPServer("desk", log_level="CRITICAL")


class Choice(BaseModel):
    seat: str


def ask_seat() -> Elicit[Choice]:
    return Elicit("Which seat?", Choice)


@server.tool(structured_output=False)
async def book(choice: Annotated[Choice, Resolve(ask_seat)], context: Context) -> list[str | Image]:
    await context.report_progress(1, 2)
    return [f"Seat {choice.seat}", Image(data=b"picture", format="png")]


async def answer(*_: object) -> ElicitResult:
    return ElicitResult(action="accept", content={"seat": "4A"})


async def play(mode: str, url: str) -> dict[str, Any]:
    progress: list[float] = []

    async def note(done: float, *_: object) -> None:
        progress.append(done)

    async with Client(url, mode=mode, elicitation_callback=answer) as client:
        result = await client.call_tool("book", progress_callback=note)
    return {"content": [getattr(block, "text", block.type) for block in result.content], "progress": progress}


if len(sys.argv) == 1:
    server.run()
else:
    print(json.dumps([asyncio.run(play(mode, url)) for mode, url in json.loads(sys.argv[1])]))
