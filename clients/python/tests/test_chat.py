import os
import pickle

import pandas
import pytest
from afterstate import AfterstateError, AsyncChat, Chat, Curriculum, serve, task_rows
from afterstate.errors import OutageError
from conftest import VAULT, serving
from solutions import call, solutions, turns_of
from test_trl import WRITTEN, nested

PLAIN = {"test_uid": "vault:plain"}


def solve(chat):
    for text in ("milk", "eggs"):
        chat.step(call("add_note", {"text": text}))
    return chat.step("Noted. <DONE>")


def roles_and_contents(messages):
    return [(each["role"], each["content"]) for each in messages]


async def test_the_solution_gets_1_and_reads_what_the_evaluator_showed_it_and_doing_nothing_gets_0(url):
    known = solutions(levels=(0, 3))
    rows = task_rows(url, mix={"travel": 1}, level=[0, 3], size=8)
    chat = AsyncChat(url)
    for row in rows:
        turns = iter(turns_of(known[row["test_uid"]]))
        last = await chat.play(row, lambda messages, tools, turns=turns: next(turns))
        assert (last.reward, last.masked, last.components["state"]) == (1, False, 1)
        assert roles_and_contents(chat.messages) == roles_and_contents(known[row["test_uid"]])
        assert ("read_documents" in [tool["function"]["name"] for tool in chat.tools]) == (row["level"] == 3)

    async def idle(messages, tools):
        return None

    last = await chat.play(rows[0], idle)
    assert (last.done, last.reward, last.finish_reason) == (True, 0, "harness")


def test_text_goes_to_the_user_and_each_call_gets_its_own_answer(url):
    with Chat(url) as chat:
        assert roles_and_contents(chat.reset({"test_uid": "vault:private"}).messages)[1] == ("user", "Note my word.")
        asked = chat.step({"role": "assistant", "content": [{"type": "text", "text": "Which colour?"}]})
        assert (asked.messages, asked.reward) == ([{"role": "user", "content": "Green."}], None)
        calls = [{"id": "a", "function": {"name": "list_notes", "arguments": "{}"}}, {"name": "nope"}]
        broken = {"function": {"name": "add_note", "arguments": {"text": "x"}}, "parse_error": "Unreadable."}
        first, second, third = chat.step({"content": "Looking.", "tool_calls": [*calls, broken]}).messages
        ids = [each["id"] for each in chat.messages[-4]["tool_calls"]]
        assert [each["tool_call_id"] for each in (first, second, third)] == ids and len(set(ids)) == 3
        assert (first["content"], third["content"]) == ("[]", "Unreadable.")
        assert "nope" in second["content"]
        last = chat.finish("agent_limit")
        assert (last.reward, last.finish_reason) == (0, "agent_limit")
        assert chat.step("More.") == chat.finish() == last


MALFORMED = {name: call("add_note", arguments) for name, arguments in WRITTEN.items()} | {
    "no object": call("add_note", [1]),
    "broken text": call("add_note", '{"text": '),
    "deep text": call("add_note", "[" * 100_000),
    "huge name": call("x" * 2**25, {}),
    "surrogate name": call("\ud800", {}),
    "name of another type": call({"a": 1}, {}),
    "no call": {"tool_calls": [None, 3, {"function": "f"}]},
    "too many calls": {"tool_calls": call("list_notes", {})["tool_calls"] * 100_000},
    "too much together": {"tool_calls": call("add_note", {"text": "x" * 2**19})["tool_calls"] * 100},
    "huge aside": {**call("list_notes", {}), "content": "😀\ud800" * 2**22},
    "huge parse error": {"tool_calls": [{"name": "add_note", "parse_error": "x" * 2**25}]},
    "many parts": call("add_note", {"text": [[]] * 200_000}),
    "deep in a batch": call("add_note", {"text": nested(59)}),
}


@pytest.mark.parametrize("message", MALFORMED.values(), ids=MALFORMED)
def test_nothing_that_a_model_writes_is_masked(url, message):
    with Chat(url) as chat:
        chat.reset(PLAIN)
        turn = chat.step(message)
        assert [each["role"] for each in turn.messages] == ["tool"] * len(message["tool_calls"])
        assert turn.messages[0]["content"].encode()
        assert solve(pickle.loads(pickle.dumps(chat))).reward == solve(chat).reward == 1


def test_calls_that_are_no_list_are_a_tool_error_and_absent_cells_are_left_out(url):
    with Chat(url) as chat:
        chat.reset(PLAIN | {"seed": pandas.NA, "index": float("nan")})
        assert [each["role"] for each in chat.step({"tool_calls": 5}).messages] == ["tool"]


@pytest.mark.parametrize("text", ["", None, "\ud800" * 2**22], ids=["empty", "none", "huge"])
def test_any_text_is_graded(url, text):
    assert Chat(url).play(PLAIN, lambda messages, tools: {"content": text}).reward == 0


def test_an_outage_is_masked_at_any_point_and_the_next_episode_is_not():
    with serving(VAULT) as server:
        crashed, cut, late = (Chat(server.url, patience=0) for _ in range(3))
        for chat in (crashed, cut):
            chat.reset(PLAIN)
        turns = [crashed.step(call("crash", {})), solve(crashed), crashed.finish()]
        crashed.reset(PLAIN)
        assert solve(crashed).reward == 1
    turns += [solve(cut), late.reset(PLAIN), pickle.loads(pickle.dumps(late)).finish()]
    assert {(turn.done, turn.masked, turn.reward, bool(turn.error)) for turn in turns} == {(True, True, None, True)}
    assert "MARKER" not in repr(turns)
    with pytest.raises(OutageError, match="masked"):
        turns[0].unless_masked()


NOTE = {"name": "add_note", "arguments": {"text": "milk"}}
FOREIGN = {
    "the user's": {"role": "user", "content": "Hello."},
    "a whole completion": {"choices": [{"message": call(**NOTE)}]},
    "a choice": {"index": 0, "message": call(**NOTE)},
    "a bare call": NOTE,
    "the older function call": {"role": "assistant", "content": None, "function_call": NOTE},
    "Anthropic's": {"role": "assistant", "content": [{"type": "tool_use", "name": "add_note", "input": {}}]},
    "Gemini's": {"content": {"parts": [{"functionCall": NOTE}]}},
    "the Responses API's": {"type": "function_call", **NOTE},
}


@pytest.mark.parametrize("message", FOREIGN.values(), ids=FOREIGN)
def test_a_message_of_another_format_raises_and_costs_nothing(url, message):
    with Chat(url) as chat:
        chat.reset(PLAIN)
        with pytest.raises(TypeError, match="OpenAI's chat format"):
            chat.step(message)
        assert solve(chat).reward == 1


def test_an_argument_of_the_wrong_type_is_named(url):
    row = {"scenario": "vault", "level": 0}
    for mistake, words in [
        (lambda: Chat(object()), "URL is text"),
        (lambda: Chat(url, faults=0.1), "faults is a dict"),
        (lambda: task_rows(url, mix=["travel"]), "a weight"),
        (lambda: Curriculum([row]).update(row, 1.0), "whole group"),
        (lambda: serve(["travel"]), "argument of its own"),
    ]:
        with pytest.raises(TypeError, match=words):
            mistake()


def test_the_operators_mistakes_raise(url):
    chat = Chat(url)
    with pytest.raises(AfterstateError, match="Reset first"):
        chat.step("Hello.")
    with pytest.raises(AfterstateError, match="vault:plain"):
        chat.reset({"test_uid": "vault:plan"})
    with pytest.raises(AfterstateError, match="no scenario"):
        chat.reset({"scenario": "vaults", "index": 0})
    with pytest.raises(AfterstateError, match="no such route"):
        Chat(f"{url}/v1").reset(PLAIN)
    for row in ({"task_uid": "vault:plain"}, "vault:plain"):
        with pytest.raises(ValueError, match="test_uid"):
            chat.reset(row)
    with serving(VAULT, env={**os.environ, "AFTERSTATE_TOKEN": "hush"}) as server:
        with pytest.raises(AfterstateError, match="token"):
            Chat(server.url, token="wrong").reset(PLAIN)
        assert not Chat(server.url, token="hush").reset(PLAIN).done
