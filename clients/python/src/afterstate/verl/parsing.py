"""Parses a turn's tokens with verl's tool parser, and turns malformed calls into errors that the model reads."""

from typing import Any

from verl.experimental.agent_loop.tool_parser import ToolParser
from verl.tools.schemas import OpenAIFunctionToolSchema

from ..completions import UNREADABLE, message_or_parse_error, without_thinking
from ..messages import Message

#: The attributes in which verl's parsers keep the text that opens or closes a call, or a block of calls.
_MARK_ATTRIBUTES = (
    "tool_call_start_token",
    "tool_call_end_token",
    "tool_call_begin_token",
    "tool_calls_start_token",
    "tool_calls_section_start_token",
)


class TurnReader:
    """One episode's parser. `name` is one of verl's formats, such as `hermes`."""

    def __init__(self, name: str, tokenizer: Any, tools: list[Message]) -> None:  # noqa: ANN401 (transformers')
        self._tokenizer = tokenizer
        self._parser = ToolParser.get_tool_parser(name, tokenizer)
        self._schemas = [_schema(tool["function"]) for tool in tools]
        self._marks = [getattr(self._parser, each) for each in _MARK_ATTRIBUTES if hasattr(self._parser, each)]
        self.stop_token_ids: list[int] = self._parser.stop_token_ids

    async def message(self, token_ids: list[int]) -> Message:
        whole = self._tokenizer.decode(token_ids)
        text = without_thinking(whole)
        if text != whole:
            token_ids = self._tokenizer.encode(text, add_special_tokens=False)
        try:
            content, found = await self._parser.extract_tool_calls(token_ids, self._schemas)
        except Exception:
            # verl would drop the rollout, which would excuse the model for the text that broke the parser.
            return {"tool_calls": [{"name": "unreadable", "parse_error": UNREADABLE}]}
        for token in self._tokenizer.all_special_tokens:
            content = content.replace(token, "")
        calls = [{"id": call.tool_call_id, "name": call.name, "arguments": call.arguments} for call in found]
        return message_or_parse_error(text, content, calls, self._marks)


def _schema(function: Message) -> Any:  # noqa: ANN401 (verl's)
    """A tool's schema, reduced to the argument types that parsers need. verl refuses an argument without `type`."""
    arguments = function["parameters"].get("properties", {})
    parameters = {
        "type": "object",
        "properties": {name: {"type": _type_of(schema)} for name, schema in arguments.items()},
        "required": function["parameters"].get("required", []),
    }
    described = {"name": function["name"], "description": "", "parameters": parameters}
    return OpenAIFunctionToolSchema(type="function", function=described)


def _type_of(schema: object) -> str:
    """A schema's type. For a union, it is the first type that is not null."""
    if not isinstance(schema, dict):
        return "string"
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        types = [_type_of(choice) for choice in choices]
    else:
        named = schema.get("type", "object" if "$ref" in schema else "string")
        types = named if isinstance(named, list) else [named]
    return next((each for each in types if each != "null"), "null")
