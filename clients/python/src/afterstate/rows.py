"""Reads a dataset's row as the keys of a reset."""

import operator
from collections.abc import Mapping
from typing import SupportsIndex

#: A row's other columns may hold anything, so they are not sent.
_RESET_KEYS = ("test_uid", "split", "index", "seed", "episode_id", "faults", "reward", "coerce_arguments")


def reset_keys(row: Mapping[str, object], *more: str) -> dict[str, object]:
    """Tables hold whole numbers in types of their own."""
    cells = {key: row.get(key) for key in (*_RESET_KEYS, *more)}
    return {key: _plain(value) for key, value in cells.items() if not _is_absent(value)}


def _is_absent(value: object) -> bool:
    """None, NaN, or pandas' NA, which is neither true nor false."""
    try:
        return value is None or bool(value != value)
    except TypeError:
        return True


def _plain(value: object) -> object:
    return operator.index(value) if isinstance(value, SupportsIndex) and not isinstance(value, bool) else value


def fault_plan(faults: Mapping[str, object] | None) -> dict[str, object] | None:
    if faults and not isinstance(faults, Mapping):
        raise TypeError(f'faults is a dict, such as {{"rate": 0.1}}, not {faults!r}.')
    return dict(faults) if faults else None


def names_a_task(keys: Mapping[str, object]) -> bool:
    return bool(keys.keys() & {"test_uid", "index", "seed"})


def environment_name(scenario: str, level: int) -> str:
    """The rows of one name share their tools."""
    return f"{scenario}-l{level}" if level else scenario
