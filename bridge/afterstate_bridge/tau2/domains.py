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
from .remember import remembered

Task = Any
Environment = Any
UserSimulator = Any

# Every request for a model is handed to afterstate, so the name is never used.
MODEL = "afterstate"


def retrieval_variant() -> str:
    return os.environ["AFTERSTATE_TAU2_RETRIEVAL"]


def tool_spec(tool: Any) -> Json:  # noqa: ANN401 - the benchmark's Tool
    function = tool.openai_schema["function"]
    return {"name": function["name"], "description": function["description"], "inputSchema": function["parameters"]}


def has_own_user_database(world: Environment) -> bool:
    return world.user_tools is not None and world.user_tools.db is not world.tools.db


class Domain:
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
        # Where there are two databases, building a world already copies values between them.
        copies = "db" in inspect.signature(self._construct).parameters and not has_own_user_database(loaded)
        self._base = BaseDatabase(loaded.tools.db) if copies else None
        self._sample = self.new_world(first)
        self._sample.get_user_tools = remembered(self._sample.get_user_tools, lambda include=None: repr(include))
        self.tools = {"assistant": self._specs(self._sample.tools), "user": self._specs(self._sample.user_tools)}
        self.prompt = self.prompt_in(self._sample)

    @staticmethod
    def _specs(toolkit: Any) -> dict[str, Json]:  # noqa: ANN401 - the benchmark's ToolKitBase
        tools = toolkit.get_tools() if toolkit is not None else {}
        return {
            name: {**tool_spec(tool), "readOnly": not toolkit.tool_mutates_state(name)} for name, tool in tools.items()
        }

    def new_world(self, task: Task) -> Environment:
        """The environment as its constructor gives it, before the task's initial state."""
        options = _build_env_kwargs(self._config, task)
        if self._base:
            # Initial data is merged into a dump of the whole database.
            options["db"] = self._base.copy(lazy=not (task.initial_state and task.initial_state.initialization_data))
        world = self._construct(**options)
        for toolkit in (world.tools, world.user_tools):
            if toolkit is not None and toolkit.db is not None:
                hash_only_changes(toolkit)
        return world

    def started_world(self, task: Task) -> Environment:
        world = self.new_world(task)
        # A tool may keep an argument, and change it later.
        state = task.initial_state and task.initial_state.model_copy(deep=True)
        world.set_state(
            initialization_data=state and state.initialization_data,
            initialization_actions=state and state.initialization_actions,
            message_history=[],
        )
        return world

    def prompt_in(self, world: Environment) -> str:
        if world is not self._sample and world.get_policy() == self._sample.get_policy():
            return self.prompt
        return str(build_agent("llm_agent", world, llm=MODEL).system_prompt)

    def user(self, task: Task) -> UserSimulator:
        """Its tools are only described to a model, so any world's will do."""
        return build_user("user_simulator", self._sample, task, llm=MODEL)


@functools.cache
def domain_named(name: str) -> Domain:
    # Loading makes millions of objects that the collector would visit again and again.
    gc.disable()
    try:
        return Domain(name)
    finally:
        gc.enable()
        gc.collect()
        gc.freeze()
