"""Reads from a server's pydantic models how its rows are keyed and which fields its hash leaves out.

This is used for findings and never for a verdict, so a server that is built another way just reports no tables.
"""

from pydantic import BaseModel

from ..channel import Json


def _table(model: type[BaseModel]) -> Json:
    fields = model.model_fields
    key_code = getattr(getattr(model, "get_id", None), "__code__", None)
    return {
        "key": [name for name in getattr(key_code, "co_names", ()) if name in fields],
        "unstable": [
            name
            for name, field in fields.items()
            if any(type(mark).__name__ == "UnstableField" for mark in field.metadata)
        ],
        "only": list(fields) if getattr(model, "unstable_extra_fields", False) is True else None,
    }


def tables_of(namespace: Json) -> Json:
    database = getattr(namespace.get("sandbox_system"), "db", None)
    return {name: _table(model) for model, name in getattr(database, "_model_cls_to_stem", {}).items()}
