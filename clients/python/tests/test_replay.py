import asyncio
import gc
import multiprocessing
import pickle
import shutil
import socket
import time

import httpx
import pytest
from afterstate import (
    AfterstateError,
    AsyncChat,
    AsyncToolClient,
    Chat,
    ConversationClient,
    ToolClient,
    environment_factory,
)
from conftest import ROOT, VAULT, port_of, serving
from ray import cloudpickle
from solutions import call

TOOLS = "/scenarios/vault/tools"
PLAIN = {"test_uid": "vault:plain"}


def half_solved(url, **options):
    client = ToolClient(url + TOOLS, **options)
    client.reset(**PLAIN)
    client.call_tool("add_note", {"text": "milk"})
    return client


def finish_solving(client):
    client.call_tool("add_note", {"text": "eggs"})
    return client.finish().reward


def test_episodes_and_forks_go_on_after_a_restart_under_their_own_ids():
    with serving(VAULT) as server:
        client, over = half_solved(server.url), half_solved(server.url)
        client.list_tools()
        used, unused = client.fork(), client.fork()
        used.call_tool("add_note", {"text": "salt"})
        states = [each.state() for each in (client, used)]
        assert finish_solving(over) == 1
    assert over.finish().reward == 1
    with serving(VAULT, port=port_of(server)):
        assert [each.state() for each in (client, used)] == states
        assert [finish_solving(each) for each in (client, used, unused)] == [1, 0, 1]
        assert over.state().reward == 1


async def test_a_step_that_was_cut_off_runs_exactly_once():
    with serving(VAULT) as server:
        client = AsyncToolClient(server.url + TOOLS)
        await client.reset(**PLAIN)
        await client.call_tool("add_note", {"text": "milk"})
        slow = asyncio.ensure_future(client.call_tool("add_note", {"text": "eggs", "wait_ms": 1000}))
        await asyncio.sleep(0.2)
        assert not slow.done()
    with serving(VAULT, port=port_of(server)):
        assert "NOT-0002" in (await slow).observation.text
        assert (await client.finish()).reward == 1


def test_seeded_faults_strike_the_same_calls_in_a_copy(url):
    with ConversationClient(url) as client:
        client.reset(**PLAIN, faults={"rate": 0.6, "seed": 3})
        assert {client.call_tool("list_notes").observation.tool_error for _ in range(5)} == {None, "execution_error"}
        copy = pickle.loads(pickle.dumps(client))
        assert [copy.call_tool("list_notes") for _ in range(5)] == [client.call_tool("list_notes") for _ in range(5)]


def assert_refuses(client, code, words):
    for _ in range(2):
        with pytest.raises(AfterstateError, match=words) as raised:
            client.finish()
        assert raised.value.code == code


def test_a_changed_scenario_or_a_tool_that_varies_is_never_scored(tmp_path):
    vault = shutil.copytree(ROOT / VAULT, tmp_path / "vault")
    tools = vault / "tools.ts"
    tools.write_text(tools.read_text().replace("text.slice(0, 4).repeat(times)", "String(Math.random())"))
    with serving(vault) as server:
        edited, varied = half_solved(server.url), half_solved(server.url)
        varied.call_tool("repeat", {"text": "", "times": 1})
        assert_refuses(pickle.loads(pickle.dumps(varied)), "REPLAY_ERROR", "step 2 got another reply")
        renamed = environment_factory(server.url)()
        renamed.reset(test_uid="vault:private")
    plain = vault / "tasks/plain.yaml"
    plain.write_text(plain.read_text().replace("{ text: eggs }]", "{ text: ham }]"))
    (vault / "tasks/private.yaml").unlink()
    with serving(vault, port=port_of(server)):
        assert_refuses(edited, "REPLAY_ERROR", "have changed")
        assert (renamed.list_notes(), renamed.get_reward()) == ("The environment is unavailable.", None)
        edited.reset(**PLAIN)
        assert edited.finish().reward == 0


def test_an_episode_that_the_journal_cannot_reproduce_is_never_replayed(url):
    handed_over, crashed, declined = (half_solved(url) for _ in range(3))
    handed_over.agent_url()
    with pytest.raises(AfterstateError, match="EXECUTION_ERROR"):
        crashed.call_tool("crash")
    declined.reset(**PLAIN, replay=False)
    for client, why in [(handed_over, "has its URL"), (crashed, "has failed"), (declined, "replay=False")]:
        assert_refuses(pickle.loads(pickle.dumps(client)), "SESSION_ERROR", why)
    with serving("examples/memory") as server, ConversationClient(server.url) as external:
        external.reset(split="test", index=0)
        assert_refuses(pickle.loads(pickle.dumps(external)), "SESSION_ERROR", "not deterministic")


def test_an_episode_that_has_lost_a_step_or_a_reset_stays_lost():
    with serving(VAULT) as server:
        stepped, reset, slow = (
            half_solved(server.url, patience=0),
            half_solved(server.url),
            half_solved(server.url, timeout=1),
        )
        with pytest.raises(AfterstateError, match="no reply in 1 s"):
            slow.call_tool("add_note", {"text": "eggs", "wait_ms": 2000})
    for attempt in (lambda: finish_solving(stepped), lambda: reset.reset(test_uid="vault:private")):
        with pytest.raises(AfterstateError, match="CONNECTION_ERROR"):
            attempt()
    with serving(VAULT, port=port_of(server)):
        for client in (stepped, reset, slow):
            assert_refuses(client, "CONNECTION_ERROR", "failed")


def test_a_refused_reset_on_a_new_socket_leaves_the_episode_running(url):
    client = pickle.loads(pickle.dumps(half_solved(url)))
    with pytest.raises(AfterstateError, match="VALIDATION_ERROR"):
        client.reset(test_uid="vault:plan")
    assert finish_solving(client) == 1


@pytest.mark.parametrize("pickler", [pickle, cloudpickle], ids=["pickle", "cloudpickle"])
def test_everything_pickles_in_mid_episode_and_a_copy_is_independent(url, pickler):
    def copied(value):
        return pickler.loads(pickler.dumps(value))

    client, chat, factory = half_solved(url), Chat(url), environment_factory(url)
    results = [client.list_tools(), client.state(), client.call_tool("list_notes"), chat.reset(PLAIN)]
    results += [ToolClient(url + TOOLS).reset(**PLAIN), ConversationClient(url).reset(**PLAIN)]
    assert copied(results) == results
    assert copied(AfterstateError("A", "b", 401)).status == 401
    assert (finish_solving(copied(client)), client.finish().reward) == (1, 0)

    chat.step(call("add_note", {"text": "milk"}))
    other = copied(chat)
    other.step(call("add_note", {"text": "eggs"}))
    assert (other.finish().reward, chat.finish().reward, len(other.messages)) == (1, 0, 6)

    env = copied(factory)()
    assert (type(env).__name__, env.add_note.__doc__) == ("vault", factory.add_note.__doc__)
    env.reset(**PLAIN)
    env.add_note(text="milk")
    other = copied(env)
    other.add_note(text="eggs")
    assert (other.get_reward(), env.get_reward()) == (1, 0)


@pytest.mark.parametrize("is_fork", [False, True])
def test_a_forked_process_leaves_its_parents_session_alone(url, is_fork):
    client = half_solved(url).fork() if is_fork else half_solved(url)
    child = multiprocessing.get_context("fork").Process(target=lambda: exit(int(finish_solving(client)) + 10))
    child.start()
    child.join()
    assert (child.exitcode, client.finish().reward) == (11, 0)


async def players(url):
    """Returns a client, a chat and a TRL environment that have noted milk, and a function for each to add a note."""
    client, chat, env = AsyncToolClient(url + TOOLS), AsyncChat(url), environment_factory(url, concurrent=True)()
    await asyncio.gather(client.reset(**PLAIN), chat.reset(PLAIN))
    env.reset(**PLAIN)
    adders = [
        lambda **note: client.call_tool("add_note", note),
        lambda **note: chat.step(call("add_note", note)),
        env.add_note,
    ]
    await asyncio.gather(*(add(text="milk") for add in adders))
    return (client, chat, env), adders


async def assert_unscored(client, chat, env, words):
    with pytest.raises(AfterstateError, match=words):
        await client.finish()
    assert ((await chat.finish()).masked, env.get_reward()) == (True, None)


async def test_a_step_that_is_cancelled_after_it_has_run_is_never_scored_twice(url):
    held, adders = await players(url)
    steps = [asyncio.ensure_future(add(text="eggs")) for add in adders]
    await asyncio.sleep(0)
    time.sleep(1)
    assert all(step.cancel() for step in steps)
    await asyncio.wait(steps)
    await assert_unscored(*held, "cancelled")


async def test_a_copy_that_is_made_during_a_step_is_never_scored_without_it(url):
    held, adders = await players(url)
    steps = [asyncio.ensure_future(add(text="eggs", wait_ms=500)) for add in adders]
    await asyncio.sleep(0)
    copies = pickle.loads(pickle.dumps(held))
    await asyncio.wait(steps)
    await assert_unscored(*copies, "copied during a request")
    assert (await held[1].finish()).reward == held[2].get_reward() == 1


async def test_a_chat_that_is_closed_while_its_reset_waits_for_a_server_stays_closed():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        chat = AsyncChat(f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        resetting = asyncio.ensure_future(chat.reset(PLAIN))
        await asyncio.sleep(0.3)
        assert not resetting.done()
        await chat.close()
        assert "closed during its reset" in (await resetting).error


def test_a_blocked_or_closed_event_loop_loses_nothing_even_where_nothing_can_be_replayed():
    with serving(VAULT, "--limit", "ping_seconds=1") as server:
        client = AsyncToolClient(server.url + TOOLS)

        async def blocking():
            await client.call_tool("add_note", {"text": "milk"})
            time.sleep(2.5)
            await client.call_tool("add_note", {"text": "eggs"})

        asyncio.run(client.reset(**PLAIN, replay=False))
        asyncio.run(blocking())
        assert asyncio.run(client.finish()).reward == 1


def test_a_client_that_is_dropped_frees_its_session():
    with serving(VAULT, "--max-sessions", "1") as server:
        holder = half_solved(server.url)
        assert httpx.post(f"{server.url}/reset", json=PLAIN).status_code == 503
        copy = pickle.loads(pickle.dumps(holder))
        del holder
        gc.collect()
        assert finish_solving(copy) == 1
