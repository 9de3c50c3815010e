"""Plays tasks through the installed loader, Session Proxy and test runner, with nothing of afterstate in between.

Usage: original.py (record | time | hold) DATA PROXY_URL < uids.json
Prints one JSON line for each task.
"""

import asyncio
import contextlib
import json
import sys
import time
from collections.abc import Iterator
from typing import Any

from thinkingbox.common.chat_types import TestContext, Text
from thinkingbox.common.config_types import (
    HydratedTestCase,
    merge_bot_instructions,
    merge_init_config,
    update_tools_with_client_config,
)
from thinkingbox.common.hydrator import get_dataset_case_by_name, iter_cases_by_names
from thinkingbox.common.judge import Judge
from thinkingbox.common.mcp_proxy_client import MCPProxyClient, MCPProxyContext
from thinkingbox.common.testrunner import TestScript

MODE, DATA, PROXY = sys.argv[1:]
DATASET = f"{DATA}/dataset"


class AgreeableJudge:
    def get_completion_sync(self, **_: object) -> list[Text]:
        return [Text(role="assistant", content="Yes")]


def session_of(case: HydratedTestCase) -> contextlib.AbstractAsyncContextManager[MCPProxyContext]:
    config = merge_init_config(case.scenario.world_state, case.init)
    return MCPProxyClient.session_context(PROXY, config, [tool.name for tool in case.scenario.tools], timeout=900)


def golden_calls(case: HydratedTestCase) -> list[dict[str, Any]]:
    (config,) = case.init.values()
    steps = config["golden_test_case"]["tool_interactions"]
    return [{"name": step["tool"], "arguments": step.get("parameters", {})} for step in steps]


def leaves(holder: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    for key, value in holder.items():
        if isinstance(value, dict):
            yield from leaves(value)
        elif value is not None:
            yield holder, key


def damaged(call: dict[str, Any], salt: int) -> dict[str, Any]:
    """A copy of the call with one value changed or left out."""
    copy: dict[str, Any] = json.loads(json.dumps(call))
    places = list(leaves(copy["arguments"]))
    if places:
        holder, key = places[salt % len(places)]
        value = holder.pop(key)
        if salt % 3:
            holder[key] = not value if isinstance(value, bool) else value * 2
    return copy


async def verdict(case: HydratedTestCase, session: MCPProxyContext) -> str:
    context = TestContext(response="Done. <DONE>", effects=await session.get_effects())
    result = TestScript(case.test_code, Judge(AgreeableJudge())).evaluate_sync(context)
    return "system_error" if result.is_system_error else "pass" if result.result else "fail"


async def record(case: HydratedTestCase) -> dict[str, Any]:
    """Reading the effects changes nothing, so one session gives the verdict on each prefix of its calls."""
    golden = golden_calls(case)
    salt = sum(case.uid.encode())
    calls = golden + [damaged(call, salt + index) for index, call in enumerate(golden)]
    lengths = {"idle": 0, "cut": max(len(golden) - 1, 0), "golden": len(golden), "altered": len(calls)}
    results: list[str] = []
    plays = {}
    async with session_of(case) as session:
        tools = await session.list_tools()
        update_tools_with_client_config(tools, case.scenario.tools)
        for play, length in lengths.items():
            for call in calls[len(results) : length]:
                results.append(await session.call_tool(call["name"], **call["arguments"]))
            plays[play] = {"length": length, "verdict": await verdict(case, session)}
    shown = {"name", "description", "input_schema"}
    return {
        "reset": {
            "task": case.query,
            "system_instructions": case.agent.system_instructions,
            "bot_instructions": merge_bot_instructions(case.scenario.bot_instructions, case.bot_instructions),
            "tools": [tool.model_dump(include=shown) for tool in case.agent.builtin_tools + tools],
        },
        "calls": calls,
        "results": results,
        "plays": plays,
    }


async def play_golden(case: HydratedTestCase, session: MCPProxyContext) -> None:
    await session.list_tools()
    for call in golden_calls(case):
        await session.call_tool(call["name"], **call["arguments"])


def emit(uid: str, facts: dict[str, Any]) -> None:
    print(json.dumps({"uid": uid, **facts}), flush=True)


async def main(uids: list[str]) -> None:
    if MODE == "record":
        for case in iter_cases_by_names(uids, DATASET, "think"):
            emit(case.uid, await record(case))
    elif MODE == "time":
        for uid in uids:
            start = time.perf_counter()
            case = get_dataset_case_by_name(uid, DATASET, "think")
            loaded = time.perf_counter()
            async with session_of(case) as session:
                await play_golden(case, session)
                outcome = await verdict(case, session)
            times = {"ms": (time.perf_counter() - start) * 1000, "loadMs": (loaded - start) * 1000}
            emit(uid, {**times, "verdict": outcome, "calls": golden_calls(case)})
            # The other side takes its turn, so that both meet the same load.
            sys.stdin.readline()
    else:
        async with contextlib.AsyncExitStack() as sessions:
            for case in iter_cases_by_names(uids, DATASET, "think"):
                await play_golden(case, await sessions.enter_async_context(session_of(case)))
                emit(case.uid, {})
            await asyncio.to_thread(sys.stdin.read)


asyncio.run(main(json.loads(sys.stdin.readline())))
