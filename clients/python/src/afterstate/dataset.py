"""Tasks as a trainer's dataset. A row names one task, so all rollouts of a GRPO group share it."""

import heapq
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from typing import TYPE_CHECKING, Any

from .blocking import ToolClient
from .chat import Chat
from .errors import CONNECTION_ERROR, AfterstateError
from .rows import environment_name
from .server import Server

if TYPE_CHECKING:
    from datasets import Dataset

Row = dict[str, Any]


@dataclass(frozen=True)
class _Source:
    """The tasks of one scenario and level, and perhaps of one family."""

    server: Server
    scenario: str
    level: int
    family: str | None
    count: int
    weight: float


def task_rows(
    url: str,
    split: str = "train",
    *,
    mix: Mapping[str, float] | None = None,
    level: int | Sequence[int] | None = None,
    family: str | Sequence[str] | None = None,
    size: int = 10_000,
    start: int = 0,
    opening: bool = False,
    token: str | None = None,
) -> list[Row]:
    """Up to `size` rows, from the one at `start` on. The same arguments always give the same rows.

    Args:
        url: Any base URL of the server. Without `mix`, the rows are of this URL's scenario.
        split: `train`, `validation` or `test`.
        mix: Each scenario's weight. Any stretch of rows is in those proportions, until a scenario has no more tasks.
        level: One level, or several, which get equal shares. Default: 0.
        family: One family, or several, which get equal shares wherever they exist. Default: all.
        size: The most rows to give.
        start: How many rows to leave out before them.
        opening: Add each task's first `messages` and its `tools`, as `Chat` gives them. It takes a reset for each row.
        token: Default: `AFTERSTATE_TOKEN`.
    """
    server = Server(url, token=token)
    sources = _sources(server, split, {server.scenario(): 1} if mix is None else mix, _as_list(level), _as_list(family))
    count = sum(source.count for source in sources)
    if size < 1 or not 0 <= start < count:
        raise ValueError(f"The {split} split has {count} tasks, so size={size} and start={start} choose none.")
    order = heapq.merge(*(_merge_keys(at, source) for at, source in enumerate(sources)))
    chosen = [(at, index) for _, at, index in islice(order, start, start + size)]
    indexes = [[index for each, index in chosen if each == at] for at in range(len(sources))]
    streams = [_rows(source, split, own) for source, own in zip(sources, indexes, strict=True)]
    rows = [next(streams[at]) for at, _ in chosen]
    if opening:
        _add_openings(server, rows)
    return rows


def task_dataset(url: str, split: str = "train", **options: Any) -> "Dataset":  # noqa: ANN401 (those of task_rows)
    """`task_rows` as a Hugging Face dataset. Needs the `datasets` package.

    `tools` is JSON text there, since Arrow would give every schema the keys of all the others.
    """
    try:
        from datasets import Dataset
    except ImportError as error:
        raise ImportError("task_dataset needs Hugging Face's datasets: pip install datasets") from error

    rows = task_rows(url, split, **options)
    return Dataset.from_list([row | {"tools": json.dumps(row["tools"])} if "tools" in row else row for row in rows])


def _as_list(choice: object) -> list[Any]:
    if isinstance(choice, str) or not isinstance(choice, Sequence):
        return [choice]
    if not choice:
        raise ValueError("An empty list of levels or families chooses no task. Leave it out for the default.")
    return list(dict.fromkeys(choice))


def _sources(
    server: Server, split: str, mix: Mapping[str, float], levels: list[int | None], families: list[str | None]
) -> list[_Source]:
    if not isinstance(mix, Mapping) or not all(isinstance(weight, Real) for weight in mix.values()):
        raise TypeError(f'mix gives each scenario a weight, as in {{"travel": 2, "retail": 1}}, not {mix!r}.')
    if not all(0 <= weight < math.inf for weight in mix.values()) or not any(mix.values()):
        raise ValueError(f"mix needs weights of 0 or more, and one above 0, not {dict(mix)}.")
    sources = []
    for name, weight in mix.items():
        own = server.at(name)
        scopes = _scopes(own, [int(level or 0) for level in levels], families) if weight else []
        for level, family in scopes:
            count = own.num_tasks(split, level=level, family=family)
            sources.append(_Source(own, name, level, family, count, weight / len(scopes)))
    if unknown := set(families) - {source.family for source in sources}:
        raise ValueError(f"None of the chosen scenarios and levels has the family {min(map(str, unknown))!r}.")
    return sources


def _scopes(server: Server, levels: list[int], families: list[str | None]) -> list[tuple[int, str | None]]:
    """The pairs of level and family that exist.

    An unknown level is kept, and so is every pair if none exists, so that the server's error lists the valid choices.
    """
    known = server.levels()
    scopes = [(level, family) for level in levels for family in families]
    kept = [(level, name) for level, name in scopes if name is None or level not in known or name in known[level]]
    return kept or scopes


def _merge_keys(at: int, source: _Source) -> Iterator[tuple[float, int, int]]:
    """Sort keys that space a source's tasks by its weight, so that merging the sources keeps their proportions."""
    return (((index + 0.5) / source.weight, at, index) for index in range(source.count))


def _rows(source: _Source, split: str, indexes: list[int]) -> Iterator[Row]:
    """Yields the rows at `indexes`, which must be consecutive.

    Each prompt ends in an empty user message, to which TRL appends the request.
    """
    server, level = source.server, source.level
    tasks = server.tasks(split, indexes[0], indexes[-1] + 1, level=level, family=source.family)
    with ToolClient(server.tool_url(), token=server.token) as client:
        instructions = client.reset(test_uid=tasks[0]["id"]).observation.instructions
    for task in tasks:
        yield {
            "prompt": [{"role": "system", "content": instructions}, {"role": "user", "content": ""}],
            "split": split,
            "index": task["index"],
            "scenario": source.scenario,
            "level": level,
            "family": task.get("family"),
            "test_uid": task["id"],
            "environment": environment_name(source.scenario, level),
        }


def _add_openings(server: Server, rows: list[Row]) -> None:
    """Adds each row's first messages and its tools. Equal lists of tools are shared, being most of a row's size."""
    known: dict[str, object] = {}
    with Chat(server.url, token=server.token, patience=0) as chat:
        for row in rows:
            turn = chat.reset(row)
            if turn.masked:
                raise AfterstateError(CONNECTION_ERROR, f"{row['test_uid']} could not be opened. {turn.error}")
            if known.get(row["environment"]) != chat.tools:
                known[row["environment"]] = chat.tools
            row |= {"messages": turn.messages, "tools": known[row["environment"]]}
