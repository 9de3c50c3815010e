"""Trains with SkyRL. This module needs only skyrl-gym; `afterstate.skyrl.train` needs the trainer."""

import os
from collections.abc import Iterable
from importlib.util import find_spec

if not find_spec("skyrl_gym"):
    raise ImportError("afterstate.skyrl needs skyrl-gym: pip install 'afterstate-env[skyrl]'")

from ..dataset import Row
from ..parquet import write_parquet
from .env import ENV_CLASS, Env

__all__ = ["ENV_CLASS", "Env", "write_dataset"]


def write_dataset(rows: Iterable[Row], path: str | os.PathLike[str]) -> None:
    """Writes `task_rows` as a Parquet file for `data.train_data` or `data.val_data`."""
    write_parquet(rows, path, lambda _position, _label: {"env_class": ENV_CLASS})
