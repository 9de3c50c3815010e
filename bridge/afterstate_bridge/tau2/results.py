"""What a results file holds beside its simulations."""

from ..channel import Json
from .domains import domain_named


def results_head(domain: str, tasks: list[str]) -> Json:
    """The tasks as the benchmark writes them, since its tools grade by these and compare them with their own."""
    found = domain_named(domain)
    chosen = [found.tasks[task] for task in tasks]
    return {
        "policy": found.new_world(chosen[0]).get_policy(),
        # As text, in which 2.0 stays 2.0.
        "tasks": [task.model_dump_json() for task in chosen],
    }
