"""Trains with verl: an agent loop, a sampler for its V1 trainer, and the dataset that they read."""

import os
from collections.abc import Iterable
from importlib.util import find_spec

if not (find_spec("verl") and find_spec("transfer_queue")):
    raise ImportError("afterstate.verl needs verl and TransferQueue: pip install 'afterstate-env[verl]'")

from ..dataset import Row
from ..parquet import write_parquet
from .loop import AgentLoop
from .sampler import Sampler

__all__ = ["AgentLoop", "Sampler", "write_dataset"]


def write_dataset(rows: Iterable[Row], path: str | os.PathLike[str], *, agent_name: str = "afterstate") -> None:
    """Writes `task_rows` as a Parquet file for `data.train_files` or `data.val_files`.

    `agent_name` is the loop's `name` in the file at `agent_loop_config_path`.
    """

    def columns(position: int, label: str) -> Row:
        return {
            "agent_name": agent_name,
            "reward_model": {"style": "rule", "ground_truth": label},
            "extra_info": {"index": position},
        }

    write_parquet(rows, path, columns)
