"""OpenEnv's own validator and clients, against the built server."""

import json
import subprocess

import pytest
from openenv.core import GenericEnvClient
from openenv.core.env_server.mcp_types import CallToolAction
from openenv.core.mcp_client import MCPToolClient


@pytest.mark.parametrize("base", ["", "/scenarios/travel", "/scenarios/travel/tools"])
def test_the_validator_passes(url, base):
    run = subprocess.run(["openenv", "validate", "--json", "--url", url + base], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    report = json.loads(run.stdout)
    assert (report["passed"], report["mode"]) == (True, "simulation")


def fly(use, origin, destination, day, keep=lambda flight: True, by="price"):
    found = use("search_flights", {"from": origin, "to": destination, "date": f"2026-05-{day}"})["results"]
    assert found
    if fitting := [flight for flight in found if keep(flight)]:
        use("book_flight", {"flight_id": min(fitting, key=lambda flight: flight[by])["id"]})


def stay(use, city, first, last, keep=lambda hotel: True):
    found = filter(keep, use("search_hotels", {"city": city})["results"])
    hotel = min(found, key=lambda hotel: hotel["price_per_night"])
    use("book_hotel", {"hotel_id": hotel["id"], "check_in": f"2026-05-{first}", "check_out": f"2026-05-{last}"})


PLANS = {
    "t1": lambda use: fly(use, "Roma", "Parigi", 12),
    "t2": lambda use: stay(use, "Berlino", 14, 17, lambda hotel: hotel["stars"] == 4),
    "t3": lambda use: fly(use, "Milano", "Madrid", 14, lambda flight: flight["stops"] == 0),
    "t4": lambda use: fly(use, "Palermo", "Milano", 19, by="arrives"),
    "t5": lambda use: (fly(use, "Roma", "Amsterdam", 18), stay(use, "Amsterdam", 18, 21)),
    "t6": lambda use: fly(use, "Roma", "Tokyo", 20, lambda flight: flight["price"] < 400),
}


@pytest.mark.parametrize("base", ["", "/scenarios/travel"])
def test_the_generic_client_solves_all_six_tasks_on_one_socket(url, base):
    with GenericEnvClient(base_url=url + base).sync() as env:

        def use(name, arguments):
            result = env.step({"type": "call_tool", "tool_name": name, "arguments": arguments})
            assert (result.reward, result.done) == (0, False)
            return json.loads(result.observation["tool_result"])

        for task, plan in PLANS.items():
            assert env.reset(test_uid=f"travel:{task}").reward is None
            plan(use)
            last = env.step({"type": "submit_message", "content": "Fatto. <DONE>"})
            assert (task, last.reward, last.done) == (task, 1, True)
            assert env.state()["status"] == "done"


def test_the_generic_client_hears_why_a_reset_was_refused(url):
    with GenericEnvClient(base_url=url).sync() as env:
        with pytest.raises(RuntimeError, match="Nearest: travel:t"):
            env.reset(test_uid="travel:t9")
        assert env.reset(seed=3).observation["task_uid"] == "travel:train-3"


def test_the_mcp_tool_client_solves_t5(url):
    with MCPToolClient(base_url=f"{url}/scenarios/travel/tools").sync() as env:
        tools = {tool.name: tool for tool in env.list_tools()}
        assert "from" in tools["search_flights"].input_schema["required"]
        assert "Amsterdam" in env.reset(test_uid="travel:t5").observation.task
        with pytest.raises(RuntimeError, match="Invalid arguments"):
            env.call_tool("search_hotels")
        PLANS["t5"](lambda name, arguments: json.loads(env.call_tool(name, **arguments)))
        last = env.step(CallToolAction(tool_name="finish_task", arguments={"text": "Fatto."}))
        assert (last.reward, last.done, last.observation.error) == (1, True, None)
