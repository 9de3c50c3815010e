"""A split as a trainer's dataset. A row names one task, so all rollouts of a GRPO group share it."""

from typing import TYPE_CHECKING, Any

from .blocking import ToolClient
from .server import Server

if TYPE_CHECKING:
    from datasets import Dataset

#: The columns that hold these reset keys. Plain `level` and `family` are left to a dataset's own use.
SCOPE_COLUMNS = {"level": "afterstate_level", "family": "afterstate_family"}


def task_rows(
    url: str,
    split: str = "train",
    *,
    level: int | None = None,
    family: str | None = None,
    size: int = 10_000,
    start: int = 0,
    token: str | None = None,
) -> list[dict[str, Any]]:
    """Up to `size` rows of `{prompt, split, index}`, from the task at `start` on, with any level and family.

    The prompt is the instructions and an empty user message, to which the environment's reset adds the request.
    """
    server = Server(url, token=token)
    scope = {key: value for key, value in (("level", level), ("family", family)) if value is not None}
    count = server.num_tasks(split, level=level, family=family)
    if size < 1 or not 0 <= start < count:
        raise ValueError(f"The {split} split has {count} tasks, so size={size} and start={start} choose none.")
    with ToolClient(server.tool_url(), token=token) as client:
        instructions = client.reset(split=split, index=start, **scope).observation.instructions
    return [
        {
            "prompt": [{"role": "system", "content": instructions}, {"role": "user", "content": ""}],
            "split": split,
            "index": index,
            **{SCOPE_COLUMNS[key]: value for key, value in scope.items()},
        }
        for index in range(start, min(start + size, count))
    ]


def task_dataset(
    url: str,
    split: str = "train",
    *,
    level: int | None = None,
    family: str | None = None,
    size: int = 10_000,
    start: int = 0,
    token: str | None = None,
) -> "Dataset":
    """`task_rows` as a Hugging Face dataset. Needs the `datasets` package."""
    from datasets import Dataset

    return Dataset.from_list(task_rows(url, split, level=level, family=family, size=size, start=start, token=token))
