"""A task of your own on afterstate's: inspect eval inspect_task.py --model MODEL"""

from afterstate.inspect_ai import episodes
from inspect_ai import Task, task, task_with


@task
def budgeted(url: str = "http://127.0.0.1:8000/scenarios/travel", split: str = "test", level: int = 2) -> Task:
    """Fifty tasks, each within a budget of tokens."""
    return task_with(episodes(url, split, level=level, size=50), token_limit=500_000)
