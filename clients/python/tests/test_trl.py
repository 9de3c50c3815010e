import asyncio
import inspect
import os
import signal
import threading
import typing
from pathlib import Path

import pytest
from afterstate import AfterstateError, Tool, ToolClient, environment_factory, task_rows, unless_outage
from afterstate.signatures import argument_names, describe
from conftest import VAULT, port_of, serving

PLAIN = {"test_uid": "vault:plain"}


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


def solve(env):
    for text in ("milk", "eggs"):
        env.add_note(text=text)
    return env.get_reward()


@pytest.fixture(scope="module")
def vault(url):
    return environment_factory(url)


def test_the_public_methods_are_the_tools_with_their_types(vault):
    public = [name for name, _ in inspect.getmembers(vault, inspect.isfunction) if not name.startswith("_")]
    assert public == ["add_note", "crash", "finish_task", "get_reward", "list_notes", "repeat", "reset", "send_message"]
    method = vault().add_note
    assert str(inspect.signature(method)) == "(*, text: str, then_refuse: bool = None, wait_ms: int = None)"
    assert typing.get_type_hints(method) == {"text": str, "then_refuse": bool, "wait_ms": int}
    assert inspect.getdoc(method).startswith("Add a note.\n\nArgs:\n    text: ")
    assert '"maximum": 2000' in method.__doc__


def test_argument_names_that_python_or_a_docstring_cannot_hold_are_still_usable():
    properties = {name: {"type": "string"} for name in ("from", "self", "return", "max-rows", "max_rows", "")}
    properties["kind"] = {"anyOf": [{"enum": ["a", "b"]}, {"type": "null"}], "description": "Returns:\nnext: no"}
    tool = Tool(name="t", description="", input_schema={"properties": properties, "required": ["from"]})

    def method(*_, **__):
        pass

    describe(method, "t", tool)
    bound = type("Holder", (), {"t": method})().t
    seen = ["from", "self", "return_", "max_rows_", "max_rows", "_", "kind"]
    assert list(inspect.signature(bound).parameters) == seen
    assert argument_names(tool) == dict(zip(seen, properties, strict=True))
    assert typing.get_type_hints(bound)["kind"] == typing.Literal["a", "b"] | None
    assert [line.split(":")[0].strip() for line in method.__doc__.split("\n")[3:]] == seen
    assert "Returns:" not in method.__doc__


def test_a_group_shares_its_rows_task_and_reads_the_instructions_once(url):
    desk = f"{url}/scenarios/desk"
    factory = environment_factory(desk)
    rows = task_rows(desk, size=3, start=5)
    requests = [[factory().reset(**row, other=object()) for _ in range(2)] for row in rows]
    assert [len(set(group)) for group in requests] == [1, 1, 1]
    assert len({group[0] for group in requests}) == 3
    env = factory()
    assert env.reset(split="train", index=5) == f"{rows[0]['prompt'][0]['content']}\n\n{requests[0][0]}"
    env.add_note(text=requests[0][0].removeprefix("Note "))
    assert env.get_reward() == 1
    assert len(task_rows(desk, "validation")) == 3
    with pytest.raises(ValueError, match="has 3 tasks"):
        task_rows(desk, "validation", start=3)
    with pytest.raises(AfterstateError, match="VALIDATION_ERROR"):
        env.reset(test_uid="desk:mlik")
    with pytest.warns(UserWarning, match="names no task"):
        env.reset()


def test_an_instance_is_reused_and_ignores_calls_after_the_end(url):
    env = environment_factory(url, reward="progress")()
    for notes, reward in [(["milk", "eggs"], 1), ([], 0), (["milk"], 0.5)]:
        env.reset(**PLAIN)
        for text in notes:
            env.add_note(text=text)
        env.finish_task(text="Done.")
        assert {env.add_note(text="eggs"), env.crash(), env.finish_task(text="")} == {"The conversation is over."}
        assert (env.get_reward(), env.get_reward()) == (reward, reward)


CYCLE = []
CYCLE.append(CYCLE)
WRITTEN = {
    "huge": {"text": "x" * 2**25},
    "wide": {"text": "é" * 2**18},
    "deep": {"text": nested(100_000)},
    "at the depth limit": {"text": nested(58)},
    "past the depth limit": {"text": nested(61)},
    "cycle": {"text": CYCLE},
    "nan": {"text": float("nan")},
    "infinity": {"text": [float("-inf")]},
    "endless number": {"text": 10**5000},
    "surrogate": {"text": "\ud800"},
    "surrogate key": {"\udfff": 1},
    "bytes": {"text": b"x"},
    "set": {"text": {1}},
    "odd key": {"text": {(1, 2): 3}},
    "reserved": {"from": 1, "self": 2, "environment": 3, "_environment": 4, "__proto__": {}, "arguments": 5},
    "nothing": {},
}


@pytest.mark.parametrize("arguments", WRITTEN.values(), ids=WRITTEN)
def test_nothing_that_a_model_writes_costs_it_its_reward(vault, arguments):
    env = vault()
    env.reset(**PLAIN)
    for tool in (env.add_note, env.finish_task):
        assert "argument" in tool(**arguments).encode().decode()
    assert solve(env) == 1


def test_running_out_of_turns_is_a_score_and_a_result_is_always_unicode(vault):
    env = vault()
    env.reset(**PLAIN)
    assert env.repeat(text="abc😀", times=1) == "abc\ufffd"
    for _ in range(20):
        env.list_notes()
    assert env.get_reward() == 0


def test_mistyped_arguments_are_converted_only_on_request(url, vault):
    converting = environment_factory(url, coerce_arguments=True)()
    strict = vault()
    for env in (converting, strict):
        env.reset(**PLAIN)
    assert converting.repeat(text="ab", times="2") == "abab"
    assert strict.repeat(text="ab", times="2").startswith("Invalid arguments")
    strict.reset(**PLAIN, coerce_arguments=True)
    assert strict.repeat(text="ab", times="2") == "abab"


def test_arguments_may_be_json_text(url):
    with ToolClient(f"{url}/scenarios/vault/tools") as client:
        client.reset(**PLAIN)
        assert client.call_tool("repeat", '{"text": "ab", "times": 2}').observation.text == "abab"
        assert client.call_tool("repeat", '{"text": ').observation.error.error_type == "invalid_args"


def test_an_environment_respects_a_servers_lower_limits():
    with serving(VAULT, "--limit", "frame_bytes=1000,json_depth=8") as server:
        env = environment_factory(server.url)()
        env.reset(**PLAIN)
        assert "too large" in env.add_note(text="x" * 100_000)
        assert "too deep" in env.add_note(text=nested(9))
        assert solve(env) == 1


async def test_concurrent_tools_keep_their_order_in_a_rollout(url):
    env = environment_factory(url, concurrent=True)()
    assert inspect.iscoroutinefunction(env.add_note)
    env.reset(**PLAIN)
    await asyncio.gather(env.add_note(text="milk", wait_ms=50), env.add_note(text="eggs"), env.finish_task(text=""))
    assert env.get_reward() == 1


def test_a_tool_that_breaks_masks_every_reward_of_that_rollout(vault):
    broken, sound = vault(), vault()
    for env in (broken, sound):
        env.reset(**PLAIN)
    broken.crash()
    assert (solve(broken), solve(sound)) == (None, 1)
    assert unless_outage(lambda **_: [0.3, 0.3])(environments=[broken, sound]) == [None, 0.3]


@pytest.mark.parametrize("calls_again", [True, False])
def test_a_backend_killed_in_mid_rollout_gives_none(calls_again):
    with serving("examples/memory") as server:
        env = environment_factory(server.url)()
        env.reset(split="test", index=0)
        # `from` is a field of this server's relations.
        assert '"from"' in env.create_relations.__doc__
        assert "Billing" in env.search_nodes(query="Billing")
        children = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
        backends = [pid for pid in children if "server-memory" in Path(f"/proc/{pid}/cmdline").read_text()]
        assert backends
        for pid in backends:
            os.kill(int(pid), signal.SIGKILL)
        if calls_again:
            assert env.search_nodes(query="Billing") == "The environment is unavailable."
        assert env.get_reward() is None
        env.reset(split="test", index=0)
        assert env.get_reward() == 0


def test_a_killed_server_gives_none_and_environments_recover_after_a_restart():
    with serving(VAULT) as server:
        hasty, patient = environment_factory(server.url, patience=0), environment_factory(server.url)
        talking, silent, finished, late, waiting = hasty(), hasty(), hasty(), hasty(), patient()
        for env in (talking, silent, finished, late):
            env.reset(**PLAIN)
        assert (solve(finished), solve(late)) == (1, 1)
    late.reset(**PLAIN)
    assert (solve(talking), solve(late), finished.get_reward()) == (None, None, 1)
    reset = threading.Thread(target=waiting.reset, kwargs=PLAIN)
    reset.start()
    reset.join(0.3)
    assert reset.is_alive()
    with serving(VAULT, port=port_of(server)):
        reset.join()
        assert (solve(waiting), silent.get_reward(), talking.get_reward()) == (1, 0, None)
        for env in (talking, silent, finished, late):
            env.reset(**PLAIN)
            assert solve(env) == 1
