"""Describes the installation and lists its tasks. A fault that the operator must fix is returned as `problem`."""

import json
import platform
from importlib import import_module, metadata, util
from typing import Any

from ..channel import Json, describe_error

NEEDED_VERSION = "v1.0.1"


def _version(package: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=package)), None)


def _import_problem() -> str | None:
    spec = util.find_spec("tau2")
    if spec is None or spec.origin is None:
        return "The package tau2 is not installed there."
    try:
        for module in ("episodes", "grading"):
            import_module(f".{module}", __package__)
    except (ImportError, AttributeError) as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        if missing and not missing.startswith("tau2"):
            return f"The package tau2 needs {missing}, which is not installed there."
        return f"Its package tau2 is not tau2-bench {NEEDED_VERSION}: {describe_error(error)}."
    return None


def _domain_problem(name: str) -> str | None:
    from tau2.registry import registry

    from . import retrieval
    from .domains import domain_named, retrieval_variant
    from .grading import PROXY_DOMAIN

    known = [each for each in registry.get_domains() if each != PROXY_DOMAIN]
    if name not in known:
        return f'There is no domain "{name}". The installed ones are {", ".join(known)}.'
    if name == retrieval.DOMAIN and (problem := retrieval.problem_with(retrieval_variant())):
        return problem
    try:
        domain = domain_named(name)
        # The user's prompt is read from a file too.
        domain.user(next(iter(domain.tasks.values()))).get_init_state()
    except FileNotFoundError as error:
        return f"The domain {name} lacks its file {error.filename or error}. Check out the whole repository."
    except Exception as error:
        return f"The files of the domain {name} can't be read: {describe_error(error)[:500]}."
    if any(task.initial_state and task.initial_state.message_history for task in domain.tasks.values()):
        return f"The domain {name} has tasks that start in the middle of a conversation, which afterstate can't run."
    return None


def describe(domains: list[str]) -> Json:
    """Loads the domains, so that whatever is wrong with them shows before any episode."""
    if problem := _import_problem():
        return {"problem": problem, "ofPython": True}
    if problem := next(filter(None, map(_domain_problem, domains)), None):
        return {"problem": problem}
    from tau2.orchestrator.orchestrator import DEFAULT_FIRST_AGENT_MESSAGE

    from .domains import domain_named

    def about(name: str) -> Json:
        domain = domain_named(name)
        tools = {side: list(specs.values()) for side, specs in domain.tools.items()}
        return {"name": name, "prompt": domain.prompt, "tools": tools["assistant"], "userTools": tools["user"]}

    return {
        "python": platform.python_version(),
        "version": _version("tau2"),
        "folder": import_module("tau2").__path__[0],
        "greeting": DEFAULT_FIRST_AGENT_MESSAGE.content,
        "domains": [about(name) for name in domains],
    }


def catalog(domain: str) -> list[Json]:
    """Lists a domain's tasks. It grades an idle agent on each, which takes seconds, so afterstate caches the result."""
    from tau2.runner.helpers import load_task_splits

    from .domains import domain_named
    from .grading import idle_passes, judged_assertions

    loaded, splits = domain_named(domain), load_task_splits(domain) or {}

    def entry(task: Any) -> Json:  # noqa: ANN401 - the benchmark's Task
        criteria = task.evaluation_criteria
        return {
            "id": task.id,
            "split": next((split for split in ("train", "test") if task.id in splits.get(split, ())), "base"),
            "assertions": len(judged_assertions(task)),
            "idlePasses": idle_passes(loaded, task),
            "actions": [
                # The arguments are sent as JSON text, so that 2.0 stays 2.0.
                {"requestor": action.requestor, "name": action.name, "arguments": json.dumps(action.arguments)}
                for action in (criteria and criteria.actions) or []
            ],
            "mustSay": (criteria and criteria.communicate_info) or [],
        }

    return [entry(task) for task in loaded.tasks.values()]
