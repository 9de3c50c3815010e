import sys

from afterstate import environment_factory, task_dataset
from trl import GRPOConfig, GRPOTrainer

url, model = sys.argv[1:]
trainer = GRPOTrainer(
    model=model,
    args=GRPOConfig("grpo", max_steps=2, max_completion_length=2048, logging_steps=1, bf16=False),
    train_dataset=task_dataset(url, "train"),
    environment_factory=environment_factory(url),
)
trainer.train()
