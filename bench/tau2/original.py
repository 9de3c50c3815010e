"""Plays scripted episodes with tau2-bench's own runner, and prints what it showed and decided, a line for each task.

original.py record    reads a JSON list of UIDs from stdin, and plays each task five ways
original.py time      reads one UID a line, and plays its golden actions

Only the three models are replaced. The user's part is the one in afterstate.ts.
"""

import copy
import gc
import json
import sys
import time
from functools import cache
from typing import Any

from loguru import logger
from tau2.agent import llm_agent
from tau2.data_model.message import AssistantMessage, Message, ToolCall
from tau2.data_model.simulation import TextRunConfig
from tau2.data_model.tasks import Task
from tau2.environment.tool import Tool
from tau2.evaluator import evaluator_nl_assertions
from tau2.runner.batch import run_single_task
from tau2.runner.helpers import load_tasks
from tau2.user import user_simulator

Json = dict[str, Any]

READS = ("get_", "find_", "search_", "list_", "calculate", "check_")
JUDGE_SAYS_YES = json.dumps({"results": [{"expectedOutcome": "all", "reasoning": "Scripted.", "metExpectation": True}]})


def call_message(call: Json, serial: int) -> AssistantMessage:
    made = ToolCall(id=f"call_{serial}", name=call["name"], arguments=copy.deepcopy(call["arguments"]))
    return AssistantMessage(role="assistant", tool_calls=[made], cost=0)


def text_message(text: str) -> AssistantMessage:
    return AssistantMessage(role="assistant", content=text, cost=0)


class Models:
    """Replaces the three models. The agent follows `steps`, and prompts are recorded in `shown` if it is given."""

    def __init__(self, steps: list[Json], shown: Json | None) -> None:
        self._steps = iter(steps)
        self._shown = shown
        llm_agent.generate = self._agent
        user_simulator.generate = self._user
        evaluator_nl_assertions.generate = lambda **_: text_message(JUDGE_SAYS_YES)

    def _record_prompt(self, side: str, messages: list[Message], tools: list[Tool] | None) -> None:
        if self._shown is not None and side not in self._shown:
            self._shown[side] = {"prompt": messages[0].content, "tools": [tool.openai_schema for tool in tools or []]}

    def _agent(self, messages: list[Message], tools: list[Tool], **_: object) -> AssistantMessage:
        self._record_prompt("agent", messages, tools)
        step = next(self._steps)
        return text_message(step["say"]) if "say" in step else call_message(step, len(messages))

    def _user(self, messages: list[Message], tools: list[Tool] | None, **_: object) -> AssistantMessage:
        self._record_prompt("user", messages, tools)
        last = messages[-1]
        if last.role == "tool":
            return text_message(f"It says: {last.content}")
        if last.content.startswith("Call "):
            return call_message(json.loads(last.content.removeprefix("Call ")), len(messages))
        return text_message("###STOP###" if last.content.endswith("Goodbye.") else "I need some help.")


def altered(value: Any) -> Any:  # noqa: ANN401 - any JSON value
    """A near miss: another order of a list where it has one, and otherwise another value in the last place."""
    if isinstance(value, dict):
        return {**value, **{key: altered(value[key]) for key in list(value)[-1:]}}
    if isinstance(value, list):
        return value[::-1] if value != value[::-1] else [altered(item) for item in value]
    if isinstance(value, str):
        return json.dumps(altered(json.loads(value))) if value.startswith("{") else f"{value} 2"
    return not value if isinstance(value, bool) or value is None else value + 1


def retyped(value: Any) -> Any:  # noqa: ANN401 - any JSON value
    """The same value with 2.0 for 2, and 2 for 2.0."""
    if isinstance(value, dict):
        return {key: retyped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [retyped(item) for item in value]
    if type(value) is int:
        return float(value)
    return int(value) if type(value) is float and value.is_integer() else value


def variants_of(task: Task) -> dict[str, list[Json]]:
    criteria = task.evaluation_criteria
    golden = [{"by": each.requestor, "name": each.name, "arguments": each.arguments} for each in criteria.actions or []]
    writes = [at for at, call in enumerate(golden) if not call["name"].startswith(READS)] or [len(golden) - 1]
    at = writes[-1]
    # A call without arguments gets one that its tool refuses.
    damaged = [{**call, "arguments": altered(call["arguments"]) or {"twice": True}} for call in golden[at : at + 1]]
    # No golden action searches the knowledge base.
    search = [{"by": "assistant", "name": "KB_search", "arguments": {"query": str(task.description)[:300]}}]
    told = " ".join([*(criteria.communicate_info or []), "Goodbye."])

    def steps(calls: list[Json], last: str) -> list[Json]:
        plain = [(call["by"], {"name": call["name"], "arguments": call["arguments"]}) for call in calls]
        return [{"say": f"Call {json.dumps(call)}"} if by == "user" else call for by, call in plain] + [{"say": last}]

    return {
        "golden": steps(golden, told),
        "idle": steps([], "Goodbye."),
        "cut": steps(search + golden[:at] + golden[at + 1 :], told),
        "altered": steps(golden[:at] + damaged + golden[at + 1 :], told),
        "retyped": steps(retyped(golden), told),
    }


@cache
def tasks_of(domain: str) -> dict[str, Task]:
    return {task.id: task for task in load_tasks(domain, "base")}


def play(uid: str, name: str, shown: Json | None = None) -> Json:
    domain, task_id = uid.removeprefix("tau2:").split("/", 1)
    task = tasks_of(domain)[task_id]
    steps = variants_of(task)[name]
    Models(steps, shown)
    config = TextRunConfig(domain=domain, retrieval_config="bm25" if domain == "banking_knowledge" else None)
    started = time.process_time()
    simulation = run_single_task(config, task)
    cpu_ms = (time.process_time() - started) * 1000
    answers = [
        {"content": message.content, "error": message.role == "tool" and message.error}
        for message in simulation.messages[2:]
        if (message.requestor == "assistant" if message.role == "tool" else message.role == "user" and message.content)
    ]
    reward = simulation.reward_info.model_dump(mode="json")
    return {"steps": steps, "answers": answers, "reward": reward, "cpuMs": cpu_ms}


if __name__ == "__main__":
    logger.remove()
    output, sys.stdout = sys.stdout, sys.stderr
    if sys.argv[1] == "record":
        # Half of the original's time goes to the collector, and nothing is timed here.
        gc.set_threshold(1_000_000)
        for uid in json.loads(sys.stdin.readline()):
            shown: Json = {}
            plays = {name: play(uid, name, shown) for name in ("golden", "idle", "cut", "altered", "retyped")}
            print(json.dumps({"uid": uid, **shown, "plays": plays}), file=output, flush=True)
    else:
        for line in sys.stdin:
            print(json.dumps(play(line.strip(), "golden")), file=output, flush=True)
