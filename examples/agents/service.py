"""An agent on the OpenAI Agents SDK, as a service with an OpenAI-style chat endpoint.

Start it with `uvicorn service:app`. It connects to whatever MCP URL a request names, so let only afterstate reach it.
"""

from agents import Agent, Runner, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp
from openai import APIConnectionError, InternalServerError, RateLimitError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

# By default the SDK sends a trace of every run to OpenAI.
set_tracing_disabled(True)


async def chat(request: Request) -> JSONResponse:
    body = await request.json()
    params = {"url": request.headers["x-afterstate-mcp-url"]}
    async with MCPServerStreamableHttp(params, cache_tools_list=True, client_session_timeout_seconds=120) as tools:
        agent = Agent(name="Assistant", model=body["model"], mcp_servers=[tools])
        try:
            result = await Runner.run(agent, body["messages"], max_turns=50)
        except (APIConnectionError, InternalServerError, RateLimitError) as error:
            # A 503 says that the provider is down, which is not held against the agent.
            return JSONResponse({"error": {"message": str(error)}}, status_code=503)
    usage = result.context_wrapper.usage
    return JSONResponse(
        {
            "object": "chat.completion",
            "model": body["model"],
            "choices": [
                {"index": 0, "message": {"role": "assistant", "content": result.final_output}, "finish_reason": "stop"}
            ],
            "usage": {
                "prompt_tokens": usage.input_tokens,
                "prompt_tokens_details": {"cached_tokens": usage.input_tokens_details.cached_tokens},
                "completion_tokens": usage.output_tokens,
                "total_tokens": usage.total_tokens,
            },
        }
    )


app = Starlette(routes=[Route("/v1/chat/completions", chat, methods=["POST"])])
