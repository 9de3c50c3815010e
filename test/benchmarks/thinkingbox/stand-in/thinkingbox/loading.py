import ast
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import yaml


class Record(SimpleNamespace):
    def model_dump(self, **_):
        return dict(vars(self))


HydratedTestCase = ToolDefOverride = FixtureConfig = Record


def read(path):
    return yaml.safe_load(Path(path).read_text())


def settings(node):
    marked = isinstance(node, ast.Expr) and str(getattr(node.value, "value", "")).startswith("!")
    return yaml.safe_load(textwrap.dedent(node.value.value[1:])) if marked else {}


def iter_cases_from_file_or_folder(path, dataset, agent):
    prompts = read(f"{dataset}/agent/{agent}.yaml")
    builtin = [Record(**{"direct_response": None, **tool}) for tool in prompts["builtin_tools"]]
    for file in sorted(Path(path).glob("*.py")) or [Path(path)]:
        code = file.read_text()
        body = ast.parse(code).body
        shared = {key: value for node in body for key, value in settings(node).items()}
        for test in (node for node in body if isinstance(node, ast.FunctionDef) and settings(node.body[0])):
            own = {**shared, **settings(test.body[0])}
            scenario = read(f"{dataset}/scenario/{own['scenario']}.yaml")
            history = read(file.with_suffix(".meta.yaml"))["$history"][own["history"][:-3]] if "history" in own else []
            yield Record(
                uid=f"{file.name}:{test.name}",
                agent=Record(system_instructions=prompts["system_instructions"], builtin_tools=builtin),
                scenario=Record(**{**scenario, "tools": [Record(**tool) for tool in scenario["tools"]]}),
                history=[Record(**message) for message in history],
                test_code=f"{code}\n__tb_test_fn = {test.name}\n",
                metadata={"scenario": own["scenario"]},
                tags=Record(labels=own.get("tags", []), category=[]),
                fixtures={},
                max_user_sim_turns=own.get("max_user_sim_turns", 10),
                max_agent_sim_turns=own.get("max_agent_sim_turns", sys.maxsize),
                **{key: own.get(key) for key in ("query", "user_context", "bot_instructions", "format_query", "init")},
            )


def iter_cases_by_names(uids, dataset, agent):
    cases = {case.uid: case for case in iter_cases_from_file_or_folder(f"{dataset}/test_case", dataset, agent)}
    for uid in uids:
        if uid not in cases:
            raise FileNotFoundError(uid)
        yield cases[uid]


def merge_init_config(world, init):
    return {server: {**config, **(init or {}).get(server, {})} for server, config in world.items()}


def merge_bot_instructions(*texts):
    return "\n".join(filter(None, texts))


def format_string_or_none(text, result):
    return text and text.format(init=result)


def update_tools_with_client_config(tools, overrides):
    for tool in tools:
        (override,) = (vars(each) for each in overrides if each.name == tool.name)
        tool.description = override.get("override_description", tool.description)
        tool.direct_response = override.get("direct_response")
        tool.is_end_turn = override.get("is_end_turn", False)


def convert_and_add_tools(into, tools):
    into.update({tool.name: vars(tool) for tool in tools})


def load_servers_config(path, internal_servers_root):
    servers = {name: Record(**{"env": {}, "cwd": None, **entry}) for name, entry in read(path)["servers"].items()}
    for server in servers.values():
        server.command = [part.replace("{python}", sys.executable) for part in getattr(server, "command", [])]
    return Record(servers=servers)
