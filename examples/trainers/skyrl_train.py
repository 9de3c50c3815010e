"""GRPO with SkyRL, on one GPU: python skyrl_train.py URL MODEL [KEY=VALUE...]"""

import subprocess
import sys
from pathlib import Path

from afterstate import task_rows
from afterstate.skyrl import write_dataset


def prepare(url: str, model: str, folder: Path) -> list[str]:
    """Writes the datasets, and gives SkyRL's settings."""
    tasks = {"mix": {"travel": 2, "retail": 1}, "level": [0, 1]}
    write_dataset(task_rows(url, "train", **tasks, size=2000), folder / "train.parquet")
    write_dataset(task_rows(url, "validation", **tasks, size=100), folder / "validation.parquet")
    return [
        f"data.train_data=[{folder}/train.parquet]",
        f"data.val_data=[{folder}/validation.parquet]",
        f"environment.skyrl_gym.afterstate.url={url}",
        "environment.skyrl_gym.afterstate.reward=progress",
        "generator.max_turns=100",
        "generator.max_input_length=24576",
        # The rest is an ordinary GRPO run.
        f"trainer.policy.model.path={model}",
        "trainer.algorithm.advantage_estimator=grpo",
        "generator.n_samples_per_prompt=8",
        "trainer.train_batch_size=16",
        "trainer.policy_mini_batch_size=16",
        "trainer.logger=console",
    ]


if __name__ == "__main__":
    url, model, *more = sys.argv[1:]
    settings = prepare(url, model, Path("runs/skyrl").absolute())
    sys.exit(subprocess.call([sys.executable, "-m", "afterstate.skyrl.train", *settings, *more]))
