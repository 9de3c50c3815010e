"""The reference agent's conversations, for scripted models to repeat."""

import json
import subprocess
import tempfile
from functools import cache

from conftest import ROOT


def afterstate(*arguments):
    command = ["node", "dist/cli/main.js", *arguments]
    return subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout


@cache
def reference_run(scenarios, levels, limit):
    folder = tempfile.TemporaryDirectory()
    choice = [word for level in levels for word in ("--level", str(level))]
    afterstate(
        "eval", *scenarios, *choice, f"--limit={limit}", "--agent=reference", "--split=train", f"--out={folder.name}"
    )
    return folder


@cache
def solutions(scenarios=("travel",), levels=(0,), limit=4, tool_dialect=False):
    """By UID, the whole conversation in OpenAI's format, for the first `limit` training tasks of each level."""
    dialect = ["--tool-dialect"] if tool_dialect else []
    lines = afterstate("export", reference_run(scenarios, levels, limit).name, "--format=chat", *dialect).splitlines()
    return {each["metadata"]["task_uid"]: each["messages"] for each in map(json.loads, lines)}


def turns_of(conversation):
    return [message for message in conversation if message["role"] == "assistant"]


def call(name, arguments):
    return {
        "role": "assistant",
        "tool_calls": [{"type": "function", "function": {"name": name, "arguments": arguments}}],
    }
