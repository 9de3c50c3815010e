"""Tables whose rows are copied when they are first used, so that a world costs what its episode touches."""

import pickle
from collections.abc import Iterator, MutableMapping
from typing import Any

from tau2.utils import get_dict_hash

Row = Any


class BaseTable:
    """The rows that every world starts with. They are kept as bytes, which no tool can change."""

    def __init__(self, rows: dict[str, Row]) -> None:
        self.stored = {key: pickle.dumps(row) for key, row in rows.items()}
        self._hashes: dict[str, str] = {}

    def row(self, key: str) -> Row:
        return pickle.loads(self.stored[key])

    def is_unchanged(self, key: str, row: Row) -> bool:
        """Whether the row has the same hash, by the benchmark's function, as the starting row with this key."""
        if key not in self.stored or not hasattr(row, "model_dump"):
            return False
        if key not in self._hashes:
            self._hashes[key] = get_dict_hash(self.row(key).model_dump())
        return bool(self._hashes[key] == get_dict_hash(row.model_dump()))


class LazyTable(MutableMapping[str, Row]):
    """One world's table. It doesn't subclass `dict`, so that no read can bypass these methods."""

    def __init__(self, base: BaseTable) -> None:
        self.base = base
        self._keys = dict.fromkeys(base.stored)
        self._own: dict[str, Row] = {}

    def __getitem__(self, key: str) -> Row:
        if key not in self._keys:
            raise KeyError(key)
        if key not in self._own:
            self._own[key] = self.base.row(key)
        return self._own[key]

    def __setitem__(self, key: str, row: Row) -> None:
        self._keys[key] = None
        self._own[key] = row

    def __delitem__(self, key: str) -> None:
        del self._keys[key]
        self._own.pop(key, None)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def changed(self) -> dict[str, Row]:
        """The rows that are new, or differ from the base's."""
        return {key: row for key, row in self._own.items() if not self.base.is_unchanged(key, row)}

    def deleted(self) -> list[str]:
        return sorted(self.base.stored.keys() - self._keys.keys())
