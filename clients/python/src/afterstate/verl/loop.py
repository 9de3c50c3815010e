"""Plays one rollout for verl. The model's tokens are kept exactly as sampled, and only they are trained on."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from omegaconf import OmegaConf
from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput
from verl.utils.profiler import simple_timer

from ..chat import AsyncChat, Turn
from ..completions import without_assistant_messages
from ..endpoints import OUT_OF_BUDGET
from ..errors import EXECUTION_ERROR, OutageError
from ..messages import Message
from ..parquet import task_of
from .parsing import TurnReader


@dataclass
class _Trajectory:
    request_id: str
    #: The prompt and the response. `mask` and `logprobs` cover the response alone.
    token_ids: list[int]
    mask: list[int] = field(default_factory=list)
    logprobs: list[float] | None = None
    routed_experts: object = None
    model_turns: int = 0
    environment_turns: int = 0
    metrics: dict[str, float] = field(default_factory=dict)
    extra_fields: dict[str, Any] = field(default_factory=dict)


class AgentLoop(AgentLoopBase):
    """The `_target_` of an entry at `agent_loop_config_path`, whose `chat` holds the arguments of `AsyncChat`.

    An outage raises. That is how verl's V1 trainer is told to leave a rollout out of its batch.
    """

    def __init__(self, *, chat: object, **verl: object) -> None:
        super().__init__(**verl)
        self._options = OmegaConf.to_container(OmegaConf.create(chat), resolve=True)

    async def run(self, sampling_params: dict[str, Any], **record: Any) -> AgentLoopOutput:  # noqa: ANN401 (columns)
        deterministic = self.rollout_config.full_determinism
        request_id = f"det-{record.get('index')}-{record.get('session_id')}" if deterministic else uuid4().hex
        async with AsyncChat(**self._options) as chat:
            opening = (await chat.reset(task_of(record))).unless_masked()
            trajectory = _Trajectory(request_id, await self._prompt(opening.messages, chat.tools))
            last = (await self._play(chat, trajectory, sampling_params)).unless_masked()
        prompt_length = len(trajectory.token_ids) - len(trajectory.mask)
        return AgentLoopOutput(
            prompt_ids=trajectory.token_ids[:prompt_length],
            response_ids=trajectory.token_ids[prompt_length:],
            response_mask=trajectory.mask,
            response_logprobs=trajectory.logprobs,
            routed_experts=trajectory.routed_experts,
            reward_score=last.reward,
            num_turns=1 + trajectory.model_turns + trajectory.environment_turns,
            metrics=trajectory.metrics,
            extra_fields=trajectory.extra_fields | {"reward_extra_info": last.components},
        )

    async def _prompt(self, messages: list[Message], tools: list[Message]) -> list[int]:
        """Tokenizes the prompt. verl's own method would cut a long prompt's start, which holds the instructions."""
        build = self.continuous_token_builder.build_initial_tokens
        token_ids: list[int] = await self.loop.run_in_executor(None, lambda: build(messages, tools=tools))
        if len(token_ids) > self.rollout_config.prompt_length:
            raise ValueError(f"The prompt and its tools take {len(token_ids)} tokens. Raise data.max_prompt_length.")
        return token_ids

    async def _play(self, chat: AsyncChat, trajectory: _Trajectory, sampling: dict[str, Any]) -> Turn:
        reader = TurnReader(self.rollout_config.multi_turn.format, self.tokenizer, chat.tools)
        if reader.stop_token_ids:
            sampling = sampling | {"stop_token_ids": [*(sampling.get("stop_token_ids") or []), *reader.stop_token_ids]}
        history = list(chat.messages)
        while True:
            message = await reader.message(await self._generate(trajectory, sampling))
            with simple_timer("tool_calls", trajectory.metrics):
                turn = await chat.step(message)
            if turn.done:
                return turn
            history.append(_without_arguments(chat.messages[-len(turn.messages) - 1]))
            before, history = history, history + without_assistant_messages(turn.messages)
            if self._out_of_turns(trajectory) or not await self._observe(trajectory, before, history, chat.tools):
                return await chat.finish(OUT_OF_BUDGET)

    def _out_of_turns(self, trajectory: _Trajectory) -> bool:
        limits = self.rollout_config.multi_turn
        used = {"max_assistant_turns": trajectory.model_turns, "max_user_turns": trajectory.environment_turns}
        return any(limits[name] and count >= limits[name] for name, count in used.items())

    async def _generate(self, trajectory: _Trajectory, sampling: dict[str, Any]) -> list[int]:
        room = self.rollout_config.response_length - len(trajectory.mask)
        with simple_timer("generate_sequences", trajectory.metrics):
            output = await self.server_manager.generate(
                request_id=trajectory.request_id,
                prompt_ids=trajectory.token_ids,
                sampling_params=sampling | {"max_tokens": room},
            )
        token_ids: list[int] = output.token_ids
        if not token_ids or output.stop_reason in ("abort", "aborted"):
            raise OutageError(EXECUTION_ERROR, "The inference engine gave up a request of this rollout.")
        logprobs = (trajectory.logprobs or []) if output.log_probs else None
        merged, trajectory.mask, trajectory.logprobs = await self.ct_merge_assistant_token(
            trajectory.token_ids, token_ids, trajectory.mask, logprobs, assistant_logprobs=output.log_probs or None
        )
        trajectory.token_ids = merged.token_ids
        trajectory.routed_experts = output.routed_experts
        trajectory.model_turns += 1
        # verl measures staleness from the versions of the weights at the first turn and at the last.
        trajectory.extra_fields = output.extra_fields | trajectory.extra_fields
        trajectory.extra_fields["max_global_steps"] = output.extra_fields.get("max_global_steps")
        return token_ids

    async def _observe(
        self, trajectory: _Trajectory, before: list[Message], after: list[Message], tools: list[Message]
    ) -> bool:
        """Adds the environment's messages, unless they would leave the model no room to answer."""
        merged, mask, logprobs = await self.ct_merge_context_msg(
            before, after, trajectory.token_ids, trajectory.mask, trajectory.logprobs, tools=tools
        )
        if len(mask) >= self.rollout_config.response_length:
            return False
        trajectory.token_ids, trajectory.mask, trajectory.logprobs = merged.token_ids, mask, logprobs
        trajectory.environment_turns += 1
        return True


def _without_arguments(message: Message) -> Message:
    """Some templates render the history to find the next prompt, and fail on arguments that are not an object.

    The trajectory has the model's own tokens, so the arguments are not needed here.
    """
    calls = [call | {"function": call["function"] | {"arguments": {}}} for call in message.get("tool_calls", [])]
    return {"role": "assistant", "content": ""} | ({"tool_calls": calls} if calls else {})
