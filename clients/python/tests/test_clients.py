import asyncio
import os

import pytest
from afterstate import (
    AfterstateError,
    AsyncConversationClient,
    AsyncToolClient,
    ConversationClient,
    Server,
    ToolClient,
)
from conftest import VAULT, port_of, serving
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

TOOLS = "/scenarios/vault/tools"


def test_a_blocking_client_solves_a_task_and_a_fork_is_independent(url):
    with ToolClient(url + TOOLS) as env:
        assert "finish_task" in [tool.name for tool in env.list_tools()]
        first = env.reset(test_uid="vault:plain", reward="progress")
        assert (first.observation.task, first.reward) == ("Note milk and eggs.", None)
        assert env.call_tool("add_not").observation.error.error_type == "tool_not_found"
        assert "milk" in env.call_tool("add_note", {"text": "milk"}).observation.text
        with env.fork() as half, env.fork() as whole:
            whole.call_tool("add_note", {"text": "eggs"})
            assert [each.finish().reward for each in (half, whole)] == [0.5, 1]
        assert env.state().status == "active"


def test_long_numbers_keep_their_digits():
    account, amount = 1234567890123456789, "0.123456789012345678901"
    with serving("test/numbers/bank") as server, ConversationClient(server.url) as env:
        for paid, reward in ((account, 1), (account + 1, 0)):
            env.reset(test_uid="bank:written")
            result = env.call_tool("pay", f'{{"account": {paid}, "amount": {amount}}}')
            assert f'"account":{paid},"amount":{amount}' in result.observation.tool_result
            assert env.finish().reward == reward
        env.reset(test_uid="bank:written")
        assert f'"account":{account}' in env.call_tool("pay", {"account": account}).observation.tool_result


async def test_overlapping_requests_get_their_own_replies(url):
    async with AsyncConversationClient(url) as env:
        await env.reset(test_uid="vault:plain")
        results = await asyncio.gather(*(env.call_tool("add_note", {"text": text}) for text in ("milk", "eggs")))
        assert "milk" in results[0].observation.tool_result and "eggs" in results[1].observation.tool_result
        assert (await env.call_tool("add_note", {"text": float("nan")})).observation.tool_results[0].tool_error
        last = await env.say("😀" * 2**21 + "<DONE>")
        assert (last.reward, last.observation.test_summary.passed) == (1, True)


async def test_a_cancelled_request_never_hands_its_reply_to_the_next(url):
    async with AsyncToolClient(url + TOOLS) as env:
        await env.reset(test_uid="vault:plain")
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(env.call_tool("add_note", {"text": "slow", "wait_ms": 2000}), 0.01)
        with pytest.raises(AfterstateError, match="cancelled"):
            await env.finish()
        assert (await env.reset(test_uid="vault:plain")).done is False


def test_an_infrastructure_failure_is_never_a_score(url):
    with ConversationClient(url) as talk, ToolClient(url + TOOLS) as tools:
        for env in (talk, tools):
            env.reset(test_uid="vault:plain")
        crashed = talk.call_tool("crash")
        assert (crashed.done, crashed.reward, crashed.observation.system_error) == (True, None, True)
        with pytest.raises(AfterstateError) as raised:
            tools.call_tool("crash")
        assert raised.value.code == "EXECUTION_ERROR"


def test_a_wrong_url_or_task_raises_an_error_that_names_it(url):
    with ToolClient(url) as env, pytest.raises(ValueError, match="other dialect"):
        env.reset()
    with ConversationClient(url) as env, pytest.raises(AfterstateError, match="vault:plain"):
        env.reset(test_uid="vault:plan")
    with pytest.raises(AfterstateError, match="no scenario"):
        Server(url + "/scenarios/vaults").splits()
    with pytest.raises(ValueError, match="http://"):
        ToolClient("localhost:8000")


def test_only_a_reset_replaces_a_lost_socket_without_replay_and_a_closed_fork_frees_its_session():
    with serving(VAULT) as server:
        env, idle = ToolClient(server.url + TOOLS), ToolClient(server.url + TOOLS)
        for each in (env, idle):
            each.reset(test_uid="vault:plain", replay=False)
    with serving(VAULT, "--max-sessions", "2", port=port_of(server)), env, idle:
        for _ in range(2):
            with pytest.raises(AfterstateError, match="CONNECTION_ERROR"):
                env.finish()
        idle.reset(test_uid="vault:plain")
        for _ in range(3):
            idle.fork().close()


async def test_the_official_mcp_client_solves_a_task_through_an_agent_url_without_the_token():
    with serving(VAULT, "--agent-port", "0", env={**os.environ, "AFTERSTATE_TOKEN": "hush"}) as server:
        with pytest.raises(AfterstateError, match="token"):
            Server(server.url).splits()
        async with AsyncToolClient(server.url + TOOLS, token="hush") as harness:
            await harness.reset(test_uid="vault:plain")
            agent_url = await harness.agent_url()
            assert not agent_url.startswith(server.url + "/")
            async with streamable_http_client(agent_url) as streams, ClientSession(*streams[:2]) as agent:
                assert "Keep the user's notes." in (await agent.initialize()).instructions
                task = (await agent.get_prompt("task")).messages[0].content.text
                for text in task.removeprefix("Note ").removesuffix(".").split(" and "):
                    await agent.call_tool("add_note", {"text": text})
                await agent.call_tool("finish_task", {"text": "Noted."})
            assert (await harness.finish()).reward == 1


def test_components_come_with_the_last_observation_in_both_dialects(url: str) -> None:
    half = {"state": 0, "conduct": 1, "progress": 0.5, "missing": 1, "wrong": 0, "extra": 0}
    with ToolClient(url + TOOLS) as calling, ConversationClient(url) as talking:
        for env in (calling, talking):
            env.reset(test_uid="vault:plain", components=True)
            assert "components" not in env.call_tool("add_note", {"text": "milk"}).observation.metadata
            assert env.finish().observation.metadata["components"] == half
