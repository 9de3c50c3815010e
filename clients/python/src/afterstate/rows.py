"""Reads a dataset's row as the keys of a reset."""

import operator
from collections.abc import Mapping
from typing import SupportsIndex

#: A row's other columns may hold anything, so they are not sent.
_RESET_KEYS = ("test_uid", "split", "index", "seed", "episode_id", "faults", "reward", "coerce_arguments")


def reset_keys(row: Mapping[str, object], *more: str) -> dict[str, object]:
    """Picks a row's reset keys, and those in `more`. Empty cells are dropped, and NumPy integers become `int`."""
    cells = {key: row.get(key) for key in (*_RESET_KEYS, *more)}
    return {key: _native_int(value) for key, value in cells.items() if not _is_absent(value)}


def _is_absent(value: object) -> bool:
    """Whether a cell is None, NaN, or pandas' NA, which raises when it is converted to a bool."""
    try:
        return value is None or bool(value != value)
    except TypeError:
        return True


def _native_int(value: object) -> object:
    return operator.index(value) if isinstance(value, SupportsIndex) and not isinstance(value, bool) else value


def fault_plan(faults: Mapping[str, object] | None) -> dict[str, object] | None:
    if faults and not isinstance(faults, Mapping):
        raise TypeError(f'faults is a dict, such as {{"rate": 0.1}}, not {faults!r}.')
    return dict(faults) if faults else None


def names_a_task(keys: Mapping[str, object]) -> bool:
    return bool(keys.keys() & {"test_uid", "index", "seed"})


def environment_name(scenario: str, level: int) -> str:
    """The value of a row's `environment` column. Rows with the same value have the same tools."""
    return f"{scenario}-l{level}" if level else scenario
