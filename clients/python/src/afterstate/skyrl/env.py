"""An episode as a skyrl-gym environment: the model's text goes in, and chat messages come out."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import skyrl_gym
from skyrl_gym.envs.base_text_env import BaseTextEnv

from ..chat import Chat, Turn
from ..completions import hermes_message, without_assistant_messages
from ..endpoints import OUT_OF_BUDGET
from ..messages import Message
from ..parquet import task_of

ENV_CLASS = "afterstate"

_TOOLS_PROMPT = """You have these tools, one on each line:
<tools>
{tools}
</tools>
Write each call as <tool_call>{{"name": "the tool", "arguments": {{"an argument": "its value"}}}}</tool_call>"""


def with_system_text(messages: list[Message], text: Callable[[str], str]) -> list[Message]:
    """Replaces the system message with `text(instructions)`, and adds one if there is none."""
    instructions = messages[0]["content"] if messages[0]["role"] == "system" else ""
    return [{"role": "system", "content": text(instructions)}, *(m for m in messages if m["role"] != "system")]


def with_tools(messages: list[Message], tools: list[Message]) -> list[Message]:
    """Writes the tools into the instructions, because SkyRL can't pass a row's own tools to the chat template."""
    listed = _TOOLS_PROMPT.format(tools="\n".join(json.dumps(tool, ensure_ascii=False) for tool in tools))
    return with_system_text(messages, lambda instructions: f"{instructions}\n\n{listed}".lstrip())


def metrics_of(last: Turn) -> dict[str, float]:
    """Each name ends in `_mean`, because otherwise SkyRL sums a metric over the batches of an evaluation."""
    return {
        f"afterstate/{name}_mean": value for name, value in {**last.components, "masked": float(last.masked)}.items()
    }


class Env(BaseTextEnv):
    """An episode for skyrl-gym. An outage raises `OutageError`, because skyrl-gym has no way to give no reward.

    Args:
        env_config: The arguments of `Chat`.
        extras: A row of `write_dataset`, and `max_turns`. A generator may add a `chat` of its own, and an `opening`
            to use in place of `with_tools`.
    """

    def __init__(self, env_config: Mapping[str, Any], extras: Mapping[str, Any]) -> None:
        super().__init__()
        self.max_turns = extras.get("max_turns")
        self._task = task_of(extras)
        self._chat: Chat = extras.get("chat") or open_chat(env_config)
        self._opening = extras.get("opening", with_tools)
        self._last: Turn | None = None

    def init(self, prompt: list[Message]) -> tuple[list[Message], dict[str, object]]:
        """The dataset's prompt only labels the row. The real one comes from the server."""
        self.turns, self._last = 0, None
        self._last = self._chat.reset(self._task).unless_masked()
        return self._opening(self._last.messages, self._chat.tools), {}

    def step(self, action: str) -> dict[str, object]:
        self.turns += 1
        self._last = self._chat.step(hermes_message(action))
        if not self._last.done and self.max_turns and self.turns >= self.max_turns:
            self._last = self._chat.finish(OUT_OF_BUDGET)
        turn = self._last.unless_masked()
        return {
            "observations": without_assistant_messages(turn.messages),
            "reward": turn.reward or 0.0,
            "done": turn.done,
            "metadata": {"finish_reason": turn.finish_reason},
        }

    def close(self) -> None:
        """A generator that is out of tokens only closes its environment, so the episode is graded here."""
        if self._last and not self._last.done:
            self._last = self._chat.finish(OUT_OF_BUDGET)
        self._chat.close()

    def get_metrics(self) -> dict[str, float]:
        return metrics_of(self._last) if self._last and self._last.done else {}


def open_chat(options: Mapping[str, Any]) -> Chat:
    if not options.get("url"):
        raise ValueError("The server's URL is missing. Set environment.skyrl_gym.afterstate.url.")
    return Chat(**options)


skyrl_gym.register(id=ENV_CLASS, entry_point=Env)
