"""Cheap copies of a domain's database."""

import functools
import pickle
import weakref
from typing import Any

from tau2.environment import toolkit as toolkits

from .lazy_table import BaseTable, LazyTable

Database = Any
Toolkit = Any


_merge = toolkits.update_pydantic_model_with_dict


@functools.lru_cache(maxsize=128)
def _merged(arguments: bytes) -> bytes:
    return pickle.dumps(_merge(*pickle.loads(arguments)))


# Merging a task's initial data into the database is slow, and is done for each of an episode's four worlds.
toolkits.update_pydantic_model_with_dict = lambda *arguments: pickle.loads(_merged(pickle.dumps(arguments)))


def _is_table(value: object) -> bool:
    return isinstance(value, dict) and bool(value) and all(hasattr(row, "model_dump") for row in value.values())


def lazy_tables(database: Database) -> dict[str, LazyTable]:
    return {name: value for name, value in vars(database).items() if isinstance(value, LazyTable)}


class BaseDatabase:
    def __init__(self, database: Database) -> None:
        self._tables = {name: BaseTable(value) for name, value in vars(database).items() if _is_table(value)}
        self._rest = pickle.dumps(database.model_copy(update={name: {} for name in self._tables}))

    def copy(self, lazy: bool) -> Database:
        database = pickle.loads(self._rest)
        for name, base in self._tables.items():
            vars(database)[name] = LazyTable(base) if lazy else dict(LazyTable(base))
        return database


def hash_only_changes(toolkit: Toolkit) -> None:
    """Has the toolkit's own hash run over the changed rows of its lazy tables, and over everything else.

    Two worlds share all other rows, so these hashes are equal exactly when those of the whole databases are.
    """
    # A method that held its own toolkit would keep each world alive until the collector runs.
    owner: Toolkit = weakref.proxy(toolkit)

    def get_db_hash() -> str:
        whole, tables = owner.db, lazy_tables(owner.db)
        owner.db = whole.model_copy(update={name: table.changed() for name, table in tables.items()})
        try:
            return f"{own_hash(owner)} without {[table.deleted() for table in tables.values()]}"
        finally:
            owner.db = whole

    own_hash = type(toolkit).get_db_hash
    if lazy_tables(toolkit.db):
        toolkit.get_db_hash = get_db_hash
