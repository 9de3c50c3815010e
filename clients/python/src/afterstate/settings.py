"""The arguments of `task_rows` and `AsyncChat` as models, for trainers that read and save a config file."""

import os
from typing import Any, Literal

from pydantic import BaseModel, field_validator

from .chat import AsyncChat
from .dataset import Row, task_rows

#: The columns that identify a row's task and group it in logs. The prompt and the tools come from the reset.
_TASK_KEYS = ("test_uid", "scenario", "level", "family")


class ServerSettings(BaseModel):
    url: str = "http://127.0.0.1:8000"
    """Any base URL of the afterstate server."""
    token_var: str = "AFTERSTATE_TOKEN"
    """The environment variable that holds the server's token. The token itself would be saved with the config."""

    def token(self) -> str:
        return os.environ.get(self.token_var, "").strip()


class ChatSettings(ServerSettings):
    reward: Literal["binary", "progress"] = "binary"
    """`progress` gives a share of the reward for a share of the work."""
    faults: dict[str, Any] | None = None
    """Seeded tool faults, such as `{"rate": 0.1}`."""
    coerce_arguments: bool = False
    """Convert arguments that came as text to the types of the tool's schema."""
    patience: float = 60
    """Seconds to wait for a server that is down or full, before the episode is masked."""
    timeout: float = 600
    """Seconds to wait for one reply of the server."""

    def chat(self) -> AsyncChat:
        options = self.model_dump(include=set(ChatSettings.model_fields) - {"token_var"})
        return AsyncChat(**options, token=self.token())


class TaskSettings(ServerSettings):
    split: str = "train"
    """`train`, `validation` or `test`."""
    mix: dict[str, float] | None = None
    """Each scenario's weight. Default: the URL's scenario alone."""
    level: list[int] | None = None
    """One level, or several, which get equal shares. Default: 0."""
    family: list[str] | None = None
    """One family, or several. Default: all."""
    size: int = 10_000
    """The most tasks to give."""
    start: int = 0
    """How many tasks to leave out before them."""

    @field_validator("level", "family", mode="before")
    @classmethod
    def _as_list(cls, choice: object) -> object:
        """The fields are plain lists, since verifiers' command line can't fill a union of one value and a list."""
        return [choice] if isinstance(choice, int | str) else choice

    def rows(self) -> list[Row]:
        choices = self.model_dump(include=set(TaskSettings.model_fields) - {"token_var"})
        return [task_of_row(row) for row in task_rows(**choices, token=self.token())]


def task_of_row(row: Row) -> Row:
    return {key: row[key] for key in _TASK_KEYS}
