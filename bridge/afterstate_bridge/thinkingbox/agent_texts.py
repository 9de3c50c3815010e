"""The tools and texts that an agent is shown, formatted by the installed framework."""

from types import SimpleNamespace

from thinkingbox.common.agent_session import try_pop_direct_response
from thinkingbox.common.chat_types import ToolCall, ToolDef
from thinkingbox.common.config_types import (
    ToolDefOverride,
    format_string_or_none,
    merge_bot_instructions,
    update_tools_with_client_config,
)
from thinkingbox.tools.client.worker import convert_and_add_tools

from ..channel import Json


def tools(listed: list[Json], overrides: list[Json]) -> list[Json]:
    """Flattens the schemas of the servers' tools, and applies the scenario's overrides."""
    flat: dict[str, Json] = {}
    convert_and_add_tools(flat, [SimpleNamespace(**tool) for tool in listed])
    shown = [
        ToolDef(name=name, description=tool["description"], input_schema=tool["inputSchema"])
        for name, tool in flat.items()
    ]
    update_tools_with_client_config(shown, [ToolDefOverride(**override) for override in overrides])
    return [tool.model_dump(mode="json") for tool in shown]


def format_texts(query: str, context: str | None, instructions: list[str | None], init_result: Json) -> Json:
    """Fills the templates in a task's own texts, but not its scenario's, from the servers' init results."""
    shared, own = instructions
    return {
        "query": format_string_or_none(query, init_result),
        "userContext": format_string_or_none(context, init_result),
        "botInstructions": merge_bot_instructions(shared, format_string_or_none(own, init_result)),
    }


def direct_response(name: str, content: str, template: str) -> Json:
    response = try_pop_direct_response(
        ToolCall(name=name, arguments={}), content, template, "Error in function execution"
    )
    return {"content": response.content, "directResponse": response.metadata["direct_response"]}
