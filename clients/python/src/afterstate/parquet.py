"""Writes rows for trainers that read their prompts from Parquet files."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from .dataset import Row
from .rows import environment_name, names_a_task, reset_keys

#: The column that holds a row's reset keys, as JSON text. As a struct, Arrow would give every row the same keys, and
#: would give a key that is always None a type that can't be concatenated with another file's.
TASK_COLUMN = "afterstate_task"


def write_parquet(rows: Iterable[Row], path: str | os.PathLike[str], columns: Callable[[int, str], Row]) -> None:
    """Writes the rows, with the trainer's own columns from `columns(position, label)`.

    The prompt column holds only a label. The real prompt and the tools come from the reset.
    """
    import pyarrow
    import pyarrow.parquet

    records = [_record(position, row, columns) for position, row in enumerate(rows)]
    if not records:
        raise ValueError("There are no rows to write.")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)


def _record(position: int, row: Row, columns: Callable[[int, str], Row]) -> Row:
    task: Row = reset_keys(row, "scenario", "level", "family")
    if not names_a_task(task):
        raise ValueError(f"Row {position} names no task: it has no test_uid, index or seed. See task_rows.")
    label = task.get("test_uid") or json.dumps(task)
    return {
        "prompt": [{"role": "user", "content": label}],
        "data_source": environment_name(task.get("scenario", "afterstate"), task.get("level", 0)),
        TASK_COLUMN: json.dumps(task),
        **columns(position, label),
    }


def task_of(record: Mapping[str, Any]) -> Row:
    """The row that `write_parquet` stored in a trainer's record."""
    if not isinstance(record.get(TASK_COLUMN), str):
        raise ValueError(f"The dataset's row has no {TASK_COLUMN}. Write the file with the adapter's write_dataset.")
    task: Row = json.loads(record[TASK_COLUMN])
    return task
