"""Messages, tasks, tools and the registry."""

import hashlib
import inspect
import json
import os
from enum import Enum
from pathlib import Path
from types import SimpleNamespace

from pydantic import BaseModel, create_model

DATA_DIR = Path(os.environ["TAU2_DATA_DIR"])
ToolType = Enum("ToolType", ["READ", "WRITE"])
RewardType = Enum(
    "RewardType", {part: part for part in ["DB", "ENV_ASSERTION", "ACTION", "COMMUNICATE", "NL_ASSERTION"]}
)


def get_dict_hash(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


class ToolCall(BaseModel):
    id: str = ""
    name: str
    arguments: dict
    requestor: str = "assistant"


class Message(BaseModel):
    role: str
    content: str | None = None
    tool_calls: list[ToolCall] | None = None
    id: str = ""
    requestor: str = ""
    error: bool = False


AssistantMessage = UserMessage = ToolMessage = Message


class Step(BaseModel):
    env_type: str
    func_name: str
    arguments: dict
    assert_value: bool = True


class Criteria(BaseModel):
    actions: list[ToolCall] = []
    env_assertions: list[Step] = []
    communicate_info: list[str] = []
    nl_assertions: list[str] = []
    reward_basis: list[RewardType] = [RewardType.DB, RewardType.COMMUNICATE]


class InitialState(BaseModel):
    initialization_data: dict | None = None
    initialization_actions: list[Step] | None = None
    message_history: list[Message] | None = None


class Task(BaseModel):
    id: str
    user_scenario: dict
    initial_state: InitialState | None = None
    evaluation_criteria: Criteria
    user_tools: list[str] | None = None


class DB(BaseModel):
    @classmethod
    def load(cls, path):
        return cls.model_validate(json.loads(Path(path).read_text()))


def update_pydantic_model_with_dict(database, tables):
    dump = database.model_dump()
    return type(database).model_validate({name: {**rows, **tables.get(name, {})} for name, rows in dump.items()})


def is_tool(kind):
    def mark(method):
        method.kind = kind
        return method

    return mark


class ToolKitBase:
    def __init__(self, db):
        self.db = db

    def has_tool(self, name):
        return hasattr(getattr(self, name, None), "kind")

    def tool_mutates_state(self, name):
        return getattr(self, name).kind == ToolType.WRITE

    def get_tools(self):
        def tool(name, method):
            fields = {key: (each.annotation, ...) for key, each in inspect.signature(method).parameters.items()}
            schema = create_model("parameters", **fields).model_json_schema()
            function = {"name": name, "description": method.__doc__, "parameters": schema}
            return SimpleNamespace(name=name, openai_schema={"function": function})

        return {name: tool(name, getattr(self, name)) for name in vars(type(self)) if self.has_tool(name)}

    def get_db_hash(self):
        return get_dict_hash(self.db.model_dump())


class Environment:
    def __init__(self, domain_name, policy, tools, user_tools):
        self.tools, self.user_tools, self.get_policy = tools, user_tools, lambda: policy
        self.sync_tools()

    def sync_tools(self):
        pass

    def get_user_tools(self, include=None):
        return [tool for name, tool in self.user_tools.get_tools().items() if include is None or name in include]

    def side(self, name):
        return self.user_tools if name == "user" else self.tools

    def run(self, step):
        value = getattr(self.side(step.env_type), step.func_name)(**step.arguments)
        self.sync_tools()
        return value

    def get_response(self, call):
        try:
            if not self.side(call.requestor).has_tool(call.name):
                raise ValueError(f"No tool is called {call.name}.")
            value = self.run(Step(env_type=call.requestor, func_name=call.name, arguments=call.arguments))
        except Exception as error:
            return Message(role="tool", content=f"Error: {error}", error=True)
        return Message(role="tool", content=value if isinstance(value, str) else json.dumps(value.model_dump()))

    def set_state(self, initialization_data, initialization_actions, message_history, strict=True):
        if initialization_data:
            merged = update_pydantic_model_with_dict(self.tools.db, initialization_data["agent_data"])
            self.tools.db = self.user_tools.db = merged
        for step in initialization_actions or []:
            self.run(step)
        calls = [call for message in message_history for call in message.tool_calls or []]
        for call, recorded in zip(calls, [each for each in message_history if each.role == "tool"], strict=True):
            toolkit = self.side(call.requestor)
            writes = toolkit.has_tool(call.name) and toolkit.tool_mutates_state(call.name)
            if writes and self.get_response(call).content != recorded.content and strict:
                raise ValueError("The replay gives another result.")


class Registry:
    def __init__(self):
        self.domains, self.tasks = {}, {}
        self.get_env_constructor, self.get_domains = self.domains.__getitem__, self.domains.keys

    def register_domain(self, construct, name):
        self.domains[name] = construct

    def register_tasks(self, load, name, get_task_splits=None):
        self.tasks[name] = (load, get_task_splits)


registry = Registry()
registry.register_domain(None, "banking_knowledge")
