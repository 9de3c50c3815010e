"""Loads tasks with the installed loader. Nothing else reads the dataset's files."""

import ast
import base64
import json
import zlib

from thinkingbox.common.config_types import HydratedTestCase, merge_bot_instructions, merge_init_config
from thinkingbox.common.hydrator import iter_cases_by_names, iter_cases_from_file_or_folder

from ..channel import Json

# The loader ends a task's code with a line that assigns its test function to this name.
TEST_ALIAS = "__tb_test_fn = "


def uses_judge(code: str) -> bool:
    """Whether the test function mentions its `judge`. Every test takes one, and most never use it."""
    name = code.rpartition(TEST_ALIAS)[2].strip()
    tests = [node for node in ast.parse(code).body if isinstance(node, ast.FunctionDef) and node.name == name]
    return any(isinstance(node, ast.Name) and node.id == "judge" for test in tests for node in ast.walk(test))


def _to_json(value: object) -> str:
    return json.dumps(value, default=str)


def _task(case: HydratedTestCase) -> Json:
    configs = merge_init_config(case.scenario.world_state, case.init)
    goldens = [config["golden_test_case"] for config in configs.values() if (config or {}).get("golden_test_case")]
    steps = [step for golden in goldens for step in golden.get("tool_interactions", []) if step.get("tool")]
    details = {
        "query": case.query,
        "systemInstructions": case.agent.system_instructions,
        "botInstructions": merge_bot_instructions(case.scenario.bot_instructions, case.bot_instructions),
        "userContext": case.user_context,
        "unformatted": [case.scenario.bot_instructions, case.bot_instructions] if case.format_query else None,
        "userTurns": case.max_user_sim_turns,
        "history": [message.model_dump(mode="json") for message in case.history or []],
        "builtinTools": [tool.model_dump(mode="json") for tool in case.agent.builtin_tools],
        "overrides": [tool.model_dump(mode="json") for tool in case.scenario.tools],
        # Kept as text: JavaScript would turn 1.0 into 1 and move keys that look like numbers to the front.
        "configs": [[name, _to_json(config)] for name, config in configs.items()],
        "fixtures": _to_json({name: fixture.model_dump() for name, fixture in case.fixtures.items()}),
        "testCode": case.test_code,
        "solution": [[step["tool"], step.get("parameters") or {}] for step in steps] if goldens else None,
    }
    tags = case.tags.model_dump(mode="json")
    return {
        "uid": case.uid,
        "scenario": case.metadata["scenario"],
        "servers": list(configs),
        "labels": [*tags["labels"], *tags["category"]],
        "maxTurns": case.max_agent_sim_turns if case.max_agent_sim_turns < 2**31 else None,
        "needsJudge": uses_judge(case.test_code),
        "details": base64.b64encode(zlib.compress(_to_json(details).encode())).decode(),
    }


def load(dataset: str, agent: str, uids: list[str] | None, path: str | None) -> list[Json]:
    """The tasks with these UIDs, or else all those of a test file or folder."""
    if uids is not None:
        return [_task(case) for case in iter_cases_by_names(uids, dataset, agent)]
    tasks = [_task(case) for case in iter_cases_from_file_or_folder(path, dataset, agent)]
    # The loader walks a folder in the file system's order, which varies, so the tasks are sorted by file.
    return sorted(tasks, key=lambda task: task["uid"].partition(":")[0])
