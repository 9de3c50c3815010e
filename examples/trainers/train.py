import sys

from afterstate import environment_factories, log_components, serve, task_dataset
from trl import GRPOConfig, GRPOTrainer

if len(sys.argv) != 2:
    sys.exit("Give a model's name or folder: python train.py MODEL")

with serve("travel", "retail") as server:
    tasks = task_dataset(server.url, "train", mix={"travel": 2, "retail": 1})
    trainer = GRPOTrainer(
        model=sys.argv[1],
        args=GRPOConfig("runs/grpo", max_steps=2, max_completion_length=8192, logging_steps=1, bf16=False),
        train_dataset=tasks,
        environment_factory=environment_factories(server.url, tasks),
        reward_funcs=[log_components],
    )
    trainer.train()
