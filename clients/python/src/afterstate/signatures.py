"""Describes a tool as a Python method, since transformers reads tools from type hints and docstrings alone."""

import inspect
import json
import re
from collections.abc import Callable, Collection
from functools import reduce
from operator import or_
from typing import Any, Literal

from .observations import Tool

_PLAIN_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "null": type(None), "object": dict}
#: Words that transformers reads as the start of a docstring section wherever a colon follows them.
_SECTION = "(Args|Returns|Raises)"
_RECEIVER = "_environment"
#: The bound that zod writes for any integer. It tells a model nothing, so it is left out.
_SAFE_INTEGER = 2**53 - 1


class _Argument(inspect.Parameter):
    """A keyword parameter that may be named `from` or `class`, which the base class refuses."""

    def __init__(self, name: str, hint: object, required: bool) -> None:
        super().__init__("_", self.KEYWORD_ONLY, annotation=hint, default=self.empty if required else None)
        self._name = name

    def __reduce__(self) -> tuple[Any, ...]:
        return _Argument, (self.name, self.annotation, self.default is self.empty)


def free_name(wanted: str, taken: Collection[str]) -> str:
    while wanted in taken:
        wanted += "_"
    return wanted


def _hint(schema: object) -> Any:  # noqa: ANN401 (a type)
    if not isinstance(schema, dict):
        return Any
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    if values and not any(isinstance(value, dict | list) for value in values):
        return Literal.__getitem__(tuple(values))
    kind = schema.get("type")
    choices = [{**schema, "type": each} for each in kind] if isinstance(kind, list) else None
    if choices := choices or schema.get("anyOf") or schema.get("oneOf"):
        return reduce(or_, map(_hint, choices))
    if kind == "array":
        return list.__class_getitem__(_hint(schema.get("items")))
    return _PLAIN_TYPES.get(str(kind), Any)


def _beyond_type_hint(schema: dict[str, Any]) -> dict[str, Any]:
    """The parts of a schema that a type hint can't express, such as formats, ranges and nested fields."""
    return {
        key: value
        for key, value in schema.items()
        if key not in ("type", "enum", "const", "description", "title")
        and not (key in ("minimum", "maximum") and value in (_SAFE_INTEGER, -_SAFE_INTEGER))
        and not (
            key == "items" and isinstance(value, dict) and not _beyond_type_hint(value) and "description" not in value
        )
    }


def _escape_for_docstring(text: str) -> str:
    """Puts a space before any colon that would make transformers' docstring parser see a section or choices."""
    return re.sub(f"{_SECTION}:|\\(choices:", lambda found: f"{found[0][:-1]} :", text, flags=re.IGNORECASE)


def _argument_text(name: str, schema: object, root_schema: dict[str, Any]) -> str:
    schema = schema if isinstance(schema, dict) else {}
    rest = _beyond_type_hint(schema)
    if "$ref" in json.dumps(rest):
        rest |= {key: root_schema[key] for key in ("$defs", "definitions") if key in root_schema}
    parts = [str(schema.get("description") or ""), f"Schema: {json.dumps(rest, ensure_ascii=False)}" if rest else ""]
    return " ".join(_escape_for_docstring(" ".join(parts)).split()) or _escape_for_docstring(
        name.replace("_", " ").strip() or "A value."
    )


def argument_names(tool: Tool) -> dict[str, str]:
    """Maps the argument names that the model sees to the server's. They differ where a docstring can't hold one."""
    properties = tool.input_schema.get("properties") or {}
    names: dict[str, str] = {}
    for name in properties:
        needs_renaming = not re.fullmatch(r"\w+", name) or re.fullmatch(f"return|{_RECEIVER}|.*{_SECTION}", name)
        names[free_name(re.sub(r"\W", "_", name) or "_", {*properties, *names}) if needs_renaming else name] = name
    return names


def describe(method: Callable[..., object], name: str, tool: Tool) -> None:
    """Gives a `**kwargs` method the tool's name, signature, type hints and docstring."""
    schema = tool.input_schema
    names = argument_names(tool)
    required = schema.get("required") or []
    arguments = [_Argument(seen, _hint(schema["properties"][own]), own in required) for seen, own in names.items()]
    lines = [f"    {seen}: {_argument_text(own, schema['properties'][own], schema)}" for seen, own in names.items()]
    method.__name__ = method.__qualname__ = name
    method.__doc__ = "\n".join(
        [_escape_for_docstring(tool.description.strip() or name), *(["", "Args:", *lines] if lines else [])]
    )
    # There is no return hint, because it would appear in the prompt and add nothing.
    method.__annotations__ = {argument.name: argument.annotation for argument in arguments}
    receiver = inspect.Parameter(_RECEIVER, inspect.Parameter.POSITIONAL_ONLY)
    vars(method)["__signature__"] = inspect.Signature([receiver, *arguments])
