"""The difference between two worlds, row by row. It explains a verdict and has no part in it."""

import enum
import math
from typing import Any

from ..channel import Json
from .databases import Database, lazy_tables
from .domains import Environment, has_own_user_database

Tables = dict[str, dict[str, Json]]

MAX_DEPTH = 12


def _to_json(value: object, depth: int = 0) -> Any:  # noqa: ANN401 - any JSON value
    """Converts a value to JSON. Tools store whatever they are given, which may be anything."""
    if isinstance(value, enum.Enum):
        return _to_json(value.value, depth)
    if isinstance(value, dict) and depth < MAX_DEPTH:
        return {str(key): _to_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple) and depth < MAX_DEPTH:
        return [_to_json(item, depth + 1) for item in value]
    if isinstance(value, int | float) and not (abs(value) < 2**53 and math.isfinite(value)):
        return repr(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _flatten(row: Json, prefix: str = "") -> Json:
    """Nested objects become fields such as `address.zip`, so that a finding names the value at fault."""
    fields: Json = {}
    for name, value in row.items():
        fields |= _flatten(value, f"{prefix}{name}.") if isinstance(value, dict) and value else {prefix + name: value}
    return fields


def _all_rows(values: Any) -> bool:  # noqa: ANN401 - any iterable
    return all(isinstance(value, dict) for value in values)


def _rows_by_key(name: str, value: object) -> dict[str, Json]:
    """The rows of one field of a database, in each of the layouts that the domains use."""
    if isinstance(value, list) and _all_rows(value):
        ids = [next((item for field, item in row.items() if field.endswith("id")), None) for row in value]
        distinct = len({str(each) for each in ids}) == len(ids) and None not in ids
        return dict(zip(map(str, ids if distinct else range(len(value))), value, strict=True))
    if not isinstance(value, dict):
        return {name: {name: value}}
    rows = value["data"] if isinstance(value.get("data"), dict) else value
    return rows if _all_rows(rows.values()) else {name: value}


def _eager_tables(database: Database) -> Tables:
    """The rows of every table that is not lazy."""
    lazy = lazy_tables(database)
    dumped = database.model_copy(update={name: {} for name in lazy}).model_dump()
    return {name: _rows_by_key(name, value) for name, value in dumped.items() if name not in lazy}


def _database_changes(start: Database, end: Database, prefix: str) -> list[Json]:
    before, after = _eager_tables(start), _eager_tables(end)
    for name, table in lazy_tables(end).items():
        first = getattr(start, name)
        keys = {*first.changed(), *first.deleted(), *table.changed(), *table.deleted()}
        for tables, rows in ((before, first), (after, table)):
            tables[name] = {key: rows[key].model_dump() for key in sorted(keys, key=str) if key in rows}

    def row(rows: dict[str, Json], key: str) -> Json | None:
        return _flatten(_to_json(rows[key])) if key in rows else None

    return [
        {"table": prefix + name, "key": str(key), "before": row(before[name], key), "after": row(rows, key)}
        for name, rows in after.items()
        for key in {**before[name], **rows}
        if before[name].get(key) != rows.get(key)
    ]


def row_changes(start: Environment, end: Environment) -> list[Json]:
    """Each row that differs. The tables of a database that only the user's tools hold are named `user.TABLE`."""
    found = _database_changes(start.tools.db, end.tools.db, "")
    if has_own_user_database(end):
        found += _database_changes(start.user_tools.db, end.user_tools.db, "user.")
    return found
