"""The Python SDK's client. For each [revision, address or command] it keeps a word, and prints what it saw."""

import asyncio
import json
import sys
from typing import Any

import mcp.client.session
from mcp import Client, StdioServerParameters, stdio_client
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_HANDSHAKE_VERSION


async def play(revision: str, server: str | list[str]) -> dict[str, Any]:
    handshake = revision in HANDSHAKE_PROTOCOL_VERSIONS
    # The SDK has no option for the revision that it offers in `initialize`.
    mcp.client.session.LATEST_HANDSHAKE_VERSION = revision if handshake else LATEST_HANDSHAKE_VERSION
    target = (
        server if isinstance(server, str) else stdio_client(StdioServerParameters(command=server[0], args=server[1:]))
    )
    async with Client(target, mode="legacy" if handshake else revision) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        refused = await client.call_tool("test_error_handling")
        kept = await client.call_tool("keep_word", {"word": "é"})
        if "finish_task" in names:
            await client.call_tool("finish_task", {"text": "Kept."})
        return {"revision": client.protocol_version, "refused": refused.is_error, "said": kept.content[0].text}


async def main() -> None:
    print(json.dumps([await play(revision, server) for revision, server in json.loads(sys.argv[1])]))


asyncio.run(main())
