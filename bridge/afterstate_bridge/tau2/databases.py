"""Cheap copies of a domain's database."""

import functools
import pickle
import weakref
from typing import Any

from tau2.environment import toolkit as toolkits

from .lazy_table import BaseTable, LazyTable

Database = Any
Toolkit = Any


_original_merge = toolkits.update_pydantic_model_with_dict


@functools.lru_cache(maxsize=128)
def _cached_merge(arguments: bytes) -> bytes:
    return pickle.dumps(_original_merge(*pickle.loads(arguments)))


# Merging a task's initial data into the database is slow, and each of an episode's four worlds needs it, so it is
# cached.
toolkits.update_pydantic_model_with_dict = lambda *arguments: pickle.loads(_cached_merge(pickle.dumps(arguments)))


def _is_table(value: object) -> bool:
    return isinstance(value, dict) and bool(value) and all(hasattr(row, "model_dump") for row in value.values())


def lazy_tables(database: Database) -> dict[str, LazyTable]:
    return {name: value for name, value in vars(database).items() if isinstance(value, LazyTable)}


class BaseDatabase:
    """A domain's starting database, from which each world gets its own copy."""

    def __init__(self, database: Database) -> None:
        self._tables = {name: BaseTable(value) for name, value in vars(database).items() if _is_table(value)}
        self._rest = pickle.dumps(database.model_copy(update={name: {} for name in self._tables}))

    def copy(self, lazy: bool) -> Database:
        database = pickle.loads(self._rest)
        for name, base in self._tables.items():
            vars(database)[name] = LazyTable(base) if lazy else dict(LazyTable(base))
        return database


def hash_only_changes(toolkit: Toolkit) -> None:
    """Makes the toolkit's hash skip the unchanged rows of its lazy tables.

    All worlds share those rows, so two of these hashes are equal exactly when the whole databases' hashes are.
    """
    # A strong reference would make a cycle, which keeps each world alive until the garbage collector runs.
    owner: Toolkit = weakref.proxy(toolkit)

    def get_db_hash() -> str:
        whole, tables = owner.db, lazy_tables(owner.db)
        owner.db = whole.model_copy(update={name: table.changed() for name, table in tables.items()})
        try:
            return f"{original_hash(owner)} without {[table.deleted() for table in tables.values()]}"
        finally:
            owner.db = whole

    original_hash = type(toolkit).get_db_hash
    if lazy_tables(toolkit.db):
        toolkit.get_db_hash = get_db_hash
