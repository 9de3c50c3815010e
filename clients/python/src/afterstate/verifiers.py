"""A taskset for verifiers, with the harness that plays it: `vf-eval afterstate-verifiers`.

An outage fails the trace. That is how verifiers and prime-rl are told to leave a rollout out.
"""

import asyncio
from collections.abc import Iterator
from typing import Any

from pydantic import PrivateAttr

from .chat import AsyncChat
from .dataset import Row
from .endpoints import OUT_OF_BUDGET, is_overflow, is_readable
from .messages import Message
from .settings import ChatSettings, TaskSettings

try:
    import verifiers.v1 as vf
    from openai import APIStatusError, AsyncOpenAI, DefaultAsyncHttpxClient, omit
    from verifiers.v1.runtimes import ProgramResult, SubprocessConfig
except ImportError as error:
    raise ImportError("afterstate.verifiers needs verifiers 0.4: pip install 'afterstate-env[verifiers]'") from error

REWARD = "afterstate"


class AfterstateConfig(vf.TasksetConfig, TaskSettings, ChatSettings):
    """What goes under `--env.taskset`."""


class AfterstateData(vf.TaskData):
    """A task's data. It includes the settings, because an env server's worker receives nothing else."""

    row: Row
    settings: ChatSettings


class AfterstateState(vf.State):
    _chat: AsyncChat | None = PrivateAttr(None)


class AfterstateTask(vf.Task[AfterstateData, AfterstateState]):
    @property
    def key(self) -> str:
        return str(self.data.row["test_uid"])

    async def finalize(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        """Grades the episode as it is. verifiers calls this after any limit, but never after a failure."""
        chat = trace.state._chat
        if not chat:
            raise ValueError("No episode was played. These tasks need the harness afterstate-verifiers.")
        last = (await chat.finish(OUT_OF_BUDGET)).unless_masked()
        assert last.reward is not None
        trace.record_reward(REWARD, last.reward)
        trace.record_metrics(last.components)
        trace.info["finish_reason"] = last.finish_reason


class AfterstateTaskset(vf.Taskset[AfterstateTask, AfterstateConfig]):
    def load(self) -> Iterator[AfterstateTask]:
        settings = ChatSettings(**self.config.model_dump(include=set(ChatSettings.model_fields)))
        for row in self.config.rows():
            # The messages come from each rollout's reset. `prompt=None` would make verifiers expect a simulated user.
            data = AfterstateData(id=row["test_uid"], name=row["test_uid"], prompt=[], row=row, settings=settings)
            yield AfterstateTask(data, self.config.task)


class AfterstateHarness(vf.Harness[vf.HarnessConfig]):
    """Runs in verifiers' own process. The model is called through its interception server, which keeps the trace."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: AfterstateData,
    ) -> ProgramResult:
        chat = trace.state._chat = data.settings.chat()
        turn = await chat.reset(data.row)
        if data.system_prompt and not turn.done:
            _prepend_system_prompt(data.system_prompt, chat.messages)
        # The interception server is on loopback, so it needs neither a proxy nor certificates, which are slow to load.
        local = DefaultAsyncHttpxClient(trust_env=False, verify=False) if endpoint.startswith("http:") else None
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None, http_client=local) as client:
            while not turn.done and (message := await _reply(client, ctx.model, chat, trace)) is not None:
                # A time limit must not cancel a step. The episode would be masked, which would excuse the model.
                turn = await asyncio.shield(chat.step(message))
        return ProgramResult(exit_code=0, stdout="", stderr="")

    async def cleanup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        chat, trace.state._chat = trace.state._chat, None
        if chat:
            await chat.close()


def _prepend_system_prompt(system_prompt: str, messages: list[Message]) -> None:
    """Puts the system prompt before the scenario's instructions, which must stay because grading depends on them."""
    instructions = [messages.pop(0)["content"]] if messages[0]["role"] == "system" else []
    messages.insert(0, {"role": "system", "content": "\n\n".join([system_prompt, *instructions])})


async def _reply(client: AsyncOpenAI, model: str, chat: AsyncChat, trace: vf.Trace) -> object:
    """Returns the model's next message, or None if the episode should end and be graded as it is."""
    request: dict[str, Any] = {"model": model, "messages": chat.messages, "tools": chat.tools or omit}
    try:
        choice = (await client.chat.completions.create(**request)).choices[0]
    except APIStatusError as refusal:
        if trace.stop_condition:
            return None
        # An overflow before the model has written anything is the operator's to fix.
        if (trace.num_turns and is_overflow(refusal.status_code, refusal.message)) or _nests_too_deep(trace):
            return None
        if _replace_unreadable_arguments(chat.messages):
            return await _reply(client, model, chat, trace)
        raise
    return None if choice.finish_reason == "length" else choice.message


def _nests_too_deep(trace: vf.Trace) -> bool:
    """verifiers can't record a call whose arguments exhaust Python's stack, and blames the endpoint for it."""
    error = trace.calls[-1].error if trace.calls else None
    return bool(error and error.type == "RecursionError")


def _replace_unreadable_arguments(messages: list[Message]) -> bool:
    """Replaces unreadable arguments in earlier calls with `{}`, and returns whether there were any.

    Changing the history forks the trace, so this is done only after the endpoint has refused a request.
    """
    functions = [call["function"] for message in messages for call in message.get("tool_calls", [])]
    broken = [each for each in functions if not is_readable(each["arguments"])]
    for function in broken:
        function["arguments"] = "{}"
    return bool(broken)


class AfterstateEnvConfig(vf.EnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=SubprocessConfig())
    """The policy. Nothing runs in its runtime, which by verifiers' default would be a hosted sandbox."""


class AfterstateEnv(vf.Env[AfterstateEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        trace = await agents.agent.run(task)
        if trace.ok and REWARD not in trace.rewards:
            # verifiers passes a trace whose grading has timed out, and reads its missing reward as 0.
            trace.record_error(TimeoutError("The rollout is masked: no verdict came in time."))
            trace.ok = False
        if not trace.ok:
            # The run's average reward counts a failed trace as 0, unless it is untrainable.
            trace.agent.trainable = False
