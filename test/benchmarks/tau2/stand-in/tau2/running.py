"""The agent's prompt, the simulated user and the evaluator."""

import json
import math
from types import SimpleNamespace

from pydantic import BaseModel, ConfigDict

from .worlds import DATA_DIR, Message, registry

DEFAULT_FIRST_AGENT_MESSAGE = Message(role="assistant", content="Hello, what can I do for you?")
SimulationRun = TextRunConfig = SimpleNamespace
EvaluationType = str


def _variant(kb_search=None, shell=None):
    return SimpleNamespace(kb_search=kb_search, kb_search_bm25=None, kb_search_dense=None, shell=shell)


_DENSE = SimpleNamespace(type="embedding", embedder_type="acme", embedder_model="acme-large", reranker=False)
RETRIEVAL_VARIANTS = {"full_kb": _variant(), "alltools": _variant(_DENSE, shell=True)}


def generate(**_):
    raise AssertionError("The bridge must hand every request to afterstate.")


def load_tasks(domain, split):
    return registry.tasks[domain][0](split)


def load_task_splits(domain):
    load = registry.tasks[domain][1]
    return load and load()


def _build_env_kwargs(config, task):
    return {}


def build_agent(name, world, llm):
    return SimpleNamespace(system_prompt=f"Follow this policy.\n{world.get_policy()}")


def is_valid_user_history_message(message):
    return message.requestor == "user" if message.role == "tool" else message.role == "user" or not message.tool_calls


class UserSimulator:
    def __init__(self, name, world, task, llm):
        self.tools = world.get_user_tools(include=task.user_tools)
        self.wish = task.user_scenario["instructions"]

    def get_init_state(self, history=()):
        guidelines = (DATA_DIR / "tau2/user_simulator/simulation_guidelines_tools.md").read_text()
        return [Message(role="system", content=guidelines + self.wish), *history]

    def generate_next_message(self, message, state):
        other = {"user": "assistant", "assistant": "user"}
        flipped = [each.model_copy(update={"role": other.get(each.role, each.role)}) for each in [*state, message]]
        return generate(messages=flipped, tools=self.tools)

    @staticmethod
    def is_stop(message):
        return "###STOP###" in message.content


build_user = UserSimulator


class RewardInfo(BaseModel):
    model_config = ConfigDict(extra="allow")
    reward_basis: list | None = None
    reward_breakdown: dict | None = None


class NLAssertionsEvaluator:
    @staticmethod
    def calculate_reward(task, full_trajectory):
        lines = [f"{message.role}: {message.content}" for message in full_trajectory]
        question = "\n".join([*lines, *task.evaluation_criteria.nl_assertions])
        results = json.loads(generate(messages=[Message(role="user", content=question)]).content)["results"]
        return [{"nl_assertion": each["expectedOutcome"], "met": each["metExpectation"]} for each in results]


def get_tool_types(toolkit):
    return {}


def evaluate_simulation(simulation, task, evaluation_type, solo_mode, domain, env_kwargs, strict_replay):
    if simulation.termination_reason not in ("user_stop", "agent_stop"):
        return RewardInfo(reward=0)
    criteria, state, messages = task.evaluation_criteria, task.initial_state, simulation.messages
    listed, replayed, golden = (registry.get_env_constructor(domain)(**env_kwargs) for _ in range(3))
    get_tool_types(listed.tools)
    for world, history in ((replayed, messages), (golden, [])):
        world.set_state(
            state and state.initialization_data, state and state.initialization_actions, history, strict_replay
        )
    for action in criteria.actions:
        golden.get_response(action)

    basis = [part.value for part in criteria.reward_basis]
    made = [(call.name, call.arguments) for message in messages for call in message.tool_calls or []]
    said = " ".join(message.content or "" for message in messages if message.role == "assistant")
    judges = evaluation_type == "all" and "NL_ASSERTION" in basis and criteria.nl_assertions
    judged = NLAssertionsEvaluator.calculate_reward(task, messages) if judges else []
    told = [{"info": info, "met": info in said} for info in criteria.communicate_info]
    held = [{"env_assertion": each, "met": replayed.run(each) == each.assert_value} for each in criteria.env_assertions]
    done = [{"action": each, "action_match": (each.name, each.arguments) in made} for each in criteria.actions]
    sides = ("assistant", "user")
    parts = {
        "DB": [replayed.side(side).get_db_hash() == golden.side(side).get_db_hash() for side in sides],
        "ENV_ASSERTION": [each["met"] for each in held],
        "ACTION": [each["action_match"] for each in done],
        "COMMUNICATE": [each["met"] for each in told],
        "NL_ASSERTION": [each["met"] for each in judged],
    }
    breakdown = {part: float(all(parts[part])) for part in basis}
    return RewardInfo(
        reward=math.prod(breakdown.values()),
        reward_basis=basis,
        reward_breakdown=breakdown,
        env_assertions=held,
        action_checks=done,
        communicate_checks=told,
        nl_assertions=judged,
    )
