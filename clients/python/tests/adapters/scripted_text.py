"""What the tests of trainers that work on tokens share: a tokenizer, and a model that writes a script's text."""

import json
import os
import runpy
import signal
import time
from importlib.metadata import distribution

import httpx
from afterstate import task_rows
from conftest import ROOT
from solutions import solutions

END = "<|im_end|>"
PLAIN = {"scenario": "vault", "test_uid": "vault:plain"}


def written(name, /, **arguments):
    return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments}, ensure_ascii=False)}\n</tool_call>"


MILK, EGGS, DONE = written("add_note", text="milk"), written("add_note", text="eggs"), "Noted. <DONE>"
SOLVE, IDLE, CRASH = [MILK, EGGS, DONE], [DONE], [MILK, written("crash")]

#: Each would spoil the solution, if the call in it were run.
MALFORMED = {
    "broken JSON": '<tool_call>{"name": "add_note", "arguments": {"text": </tool_call>',
    "no name": '<tool_call>{"arguments": {"text": "x"}}</tool_call>',
    "no object": "<tool_call>[1]</tool_call>",
    "unclosed": '<tool_call>{"name": "add_note", "arguments": {"text": "x"}} <DONE>',
    "unopened": '{"name": "add_note", "arguments": {"text": "x"}}</tool_call> <DONE>',
    "beside a good one": written("add_note", text="x") + "<tool_call>{</tool_call>",
    "too deep": "<tool_call>" + "[" * 12_000 + "</tool_call>",
}
#: These are read, and the server refuses them.
WRONG = {
    "unknown tool": written(END),
    "list of arguments": '<tool_call>{"name": "add_note", "arguments": [1]}</tool_call>',
    "NaN": '<tool_call>{"name": "add_note", "arguments": {"text": NaN}}</tool_call>',
    "half a character": '<tool_call>{"name": "\\ud800", "arguments": {"text": "\\ud800"}}</tool_call>',
}


def solved_tasks(url):
    """Rows of two scenarios at two levels, each with the reference agent's conversation."""
    known = solutions(("travel", "retail"), (0, 3), 2)
    rows = task_rows(url, mix={"travel": 1, "retail": 1}, level=[0, 3], size=8)
    return [(row, [_with_objects(message) for message in known[row["test_uid"]]]) for row in rows]


def _with_objects(message):
    calls = [each["function"] for each in message.get("tool_calls", [])]
    calls = [{"function": each | {"arguments": json.loads(each["arguments"])}} for each in calls]
    return message | {"content": message["content"] or ""} | ({"tool_calls": calls} if calls else {})


def script_of(conversation):
    def text(message):
        calls = [written(c["function"]["name"], **c["function"]["arguments"]) for c in message.get("tool_calls", [])]
        return "\n".join(filter(None, [message["content"], *calls]))

    return [text(message) for message in conversation if message["role"] == "assistant"]


def template(name):
    return distribution("trl").locate_file(f"trl/chat_templates/{name}.jinja").read_text()


def save_model(folder):
    """SmolLM2's tokenizer has Qwen's turn marks, and gets Qwen2.5's template. There are no weights."""
    from transformers import AutoTokenizer, Qwen2Config

    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer.chat_template = template("qwen2_5")
    tokenizer.model_max_length = 2**20
    tokenizer.save_pretrained(folder)
    Qwen2Config(architectures=["Qwen2ForCausalLM"], vocab_size=len(tokenizer)).save_pretrained(folder)
    return AutoTokenizer.from_pretrained(folder)


def sampled(tokenizer, text):
    """Not the tokens that encoding the text gives, so that a trainer which encodes it again is found out."""
    return [token for part in (text[:1], text[1:2], text[2:], END) for token in tokenizer.encode(part)]


class Scripts:
    """Gives each new rollout the next script for the request in its prompt. A number in one is a server to kill."""

    def __init__(self, tokenizer, by_request):
        self._tokenizer, self._running = tokenizer, {}
        self._waiting = {request: list(scripts) for request, scripts in by_request.items()}

    def next_tokens(self, rollout, prompt_ids):
        if rollout not in self._running:
            prompt = self._tokenizer.decode(prompt_ids)
            self._running[rollout] = iter(next(s for text, s in self._waiting.items() if text in prompt and s).pop(0))
        text = next(self._running[rollout])
        if isinstance(text, int):
            os.kill(text, signal.SIGKILL)
            text = EGGS
        return sampled(self._tokenizer, text)


def example_settings(trainer, *arguments):
    return runpy.run_path(str(ROOT / f"examples/trainers/{trainer}_train.py"))["prepare"](*arguments)


def assert_no_session_is_open(url):
    for _ in range(100):
        if "\nafterstate_sessions 0\n" in httpx.get(f"{url}/metrics").text:
            return
        time.sleep(0.05)
    raise AssertionError("A session was left open.")
