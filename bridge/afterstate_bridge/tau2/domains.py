"""A domain's tasks, and the worlds that they are played and graded in."""

import functools
import gc
import inspect
import os
from typing import Any

from tau2.data_model.simulation import TextRunConfig
from tau2.registry import registry
from tau2.runner.build import _build_env_kwargs, build_agent, build_user
from tau2.runner.helpers import load_tasks

from ..channel import Json
from . import retrieval
from .databases import BaseDatabase, hash_only_changes
from .memoize import memoize

Task = Any
Environment = Any
UserSimulator = Any

# The benchmark's builders need a model's name. It is never used, since afterstate makes every model call.
MODEL = "afterstate"


def retrieval_variant() -> str:
    return os.environ["AFTERSTATE_TAU2_RETRIEVAL"]


def tool_spec(tool: Any) -> Json:  # noqa: ANN401 - the benchmark's Tool
    function = tool.openai_schema["function"]
    return {"name": function["name"], "description": function["description"], "inputSchema": function["parameters"]}


def has_own_user_database(world: Environment) -> bool:
    return world.user_tools is not None and world.user_tools.db is not world.tools.db


class Domain:
    """One domain's tasks, tools and prompt. Its database is loaded once and copied for each world."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.tasks: dict[str, Task] = {task.id: task for task in load_tasks(name, "base")}
        has_documents = name == retrieval.DOMAIN
        if has_documents:
            retrieval.check_files(len(self.tasks))
            retrieval.share_between_worlds()
        if not self.tasks:
            raise ValueError("it has no task")
        self._config = TextRunConfig(domain=name, retrieval_config=retrieval_variant() if has_documents else None)
        self._construct = registry.get_env_constructor(name)
        first = next(iter(self.tasks.values()))
        loaded = self._construct(**_build_env_kwargs(self._config, first))
        # A domain with two databases is not copied, because building its world already syncs values between them.
        can_copy = "db" in inspect.signature(self._construct).parameters and not has_own_user_database(loaded)
        self._base = BaseDatabase(loaded.tools.db) if can_copy else None
        self._sample_world = self.new_world(first)
        self._sample_world.get_user_tools = memoize(
            self._sample_world.get_user_tools, lambda include=None: repr(include)
        )
        self.tools = {
            "assistant": self._specs(self._sample_world.tools),
            "user": self._specs(self._sample_world.user_tools),
        }
        self.prompt = self.prompt_in(self._sample_world)

    @staticmethod
    def _specs(toolkit: Any) -> dict[str, Json]:  # noqa: ANN401 - the benchmark's ToolKitBase
        tools = toolkit.get_tools() if toolkit is not None else {}
        return {
            name: {**tool_spec(tool), "readOnly": not toolkit.tool_mutates_state(name)} for name, tool in tools.items()
        }

    def new_world(self, task: Task) -> Environment:
        """Builds the environment as its constructor does, without the task's initial state."""
        options = _build_env_kwargs(self._config, task)
        if self._base:
            # Initial data is merged into a dump of the whole database, so a task that has any can't use lazy tables.
            options["db"] = self._base.copy(lazy=not (task.initial_state and task.initial_state.initialization_data))
        world = self._construct(**options)
        for toolkit in (world.tools, world.user_tools):
            if toolkit is not None and toolkit.db is not None:
                hash_only_changes(toolkit)
        return world

    def started_world(self, task: Task) -> Environment:
        """Builds the environment and applies the task's initial state."""
        world = self.new_world(task)
        # The state is copied because a tool may keep an argument and change it later.
        state = task.initial_state and task.initial_state.model_copy(deep=True)
        world.set_state(
            initialization_data=state and state.initialization_data,
            initialization_actions=state and state.initialization_actions,
            message_history=[],
        )
        return world

    def prompt_in(self, world: Environment) -> str:
        if world is not self._sample_world and world.get_policy() == self._sample_world.get_policy():
            return self.prompt
        return str(build_agent("llm_agent", world, llm=MODEL).system_prompt)

    def user(self, task: Task) -> UserSimulator:
        """Builds the user simulator. It only describes its tools to a model, so any world will do."""
        return build_user("user_simulator", self._sample_world, task, llm=MODEL)


@functools.cache
def domain_named(name: str) -> Domain:
    # Loading makes millions of objects, which the garbage collector would otherwise scan again and again.
    gc.disable()
    try:
        return Domain(name)
    finally:
        gc.enable()
        gc.collect()
        gc.freeze()


def results_head(domain: str, tasks: list[str]) -> Json:
    """The policy and tasks for a results file. The benchmark's tools regrade by them, so they are in its format."""
    loaded = domain_named(domain)
    chosen = [loaded.tasks[task] for task in tasks]
    return {
        "policy": loaded.new_world(chosen[0]).get_policy(),
        # Each is sent as JSON text, so that 2.0 stays 2.0.
        "tasks": [task.model_dump_json() for task in chosen],
    }
