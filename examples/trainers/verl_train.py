"""GRPO with verl, on one GPU: python verl_train.py URL MODEL [KEY=VALUE...]"""

import subprocess
import sys
from pathlib import Path

from afterstate import task_rows
from afterstate.verl import write_dataset


def prepare(url: str, model: str, folder: Path) -> list[str]:
    """Writes the datasets, and gives verl's settings."""
    tasks = {"mix": {"travel": 2, "retail": 1}, "level": [0, 1]}
    write_dataset(task_rows(url, "train", **tasks, size=2000), folder / "train.parquet")
    write_dataset(task_rows(url, "validation", **tasks, size=100), folder / "validation.parquet")
    return [
        f"data.train_files={folder}/train.parquet",
        f"data.val_files={folder}/validation.parquet",
        f"+ray_kwargs.ray_init.runtime_env.env_vars.AFTERSTATE_URL={url}",
        f"actor_rollout_ref.rollout.agent.agent_loop_config_path={Path(__file__).with_name('verl_agent.yaml')}",
        "actor_rollout_ref.rollout.multi_turn.format=hermes",
        "trainer.v1.sampler.custom_sampler.path=pkg://afterstate.verl",
        "trainer.v1.sampler.custom_sampler.name=Sampler",
        "data.max_prompt_length=8192",
        "data.max_response_length=16384",
        # The rest is an ordinary GRPO run.
        f"actor_rollout_ref.model.path={model}",
        "algorithm.adv_estimator=grpo",
        "actor_rollout_ref.rollout.name=vllm",
        "actor_rollout_ref.rollout.n=8",
        "actor_rollout_ref.rollout.tensor_model_parallel_size=1",
        "actor_rollout_ref.rollout.log_prob_micro_batch_size_per_gpu=1",
        "actor_rollout_ref.actor.ppo_micro_batch_size_per_gpu=1",
        "actor_rollout_ref.actor.ppo_mini_batch_size=16",
        "data.train_batch_size=16",
        "trainer.n_gpus_per_node=1",
        "trainer.logger=[console]",
    ]


if __name__ == "__main__":
    url, model, *more = sys.argv[1:]
    settings = prepare(url, model, Path("runs/verl").absolute())
    sys.exit(subprocess.call([sys.executable, "-m", "verl.trainer.main_ppo", *settings, *more]))
