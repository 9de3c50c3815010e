"""Extends SkyRL's generator with tools for each row, grading when tokens run out, and masked rollouts."""

from collections import defaultdict
from functools import partial
from statistics import fmean
from typing import Any

from skyrl.train.generators.skyrl_gym_generator import SkyRLGymGenerator, TrajectoryOutput

from ..chat import Turn
from ..completions import CALL_MARKS
from ..errors import OutageError
from ..messages import Message
from .env import ENV_CLASS, metrics_of, open_chat, with_system_text, with_tools

#: The stop reason of a masked rollout.
MASKED = "afterstate_masked"

Batch = dict[str, Any]


class Generator(SkyRLGymGenerator):
    """Plays afterstate's rows. Rows of other environments are left to the base class."""

    def _validate_cfg(self, config: Any) -> None:  # noqa: ANN401 (SkyRL's)
        super()._validate_cfg(config)
        engine = config.inference_engine
        refused = {
            "batched=true": config.batched,
            "step_wise_trajectories=true": config.step_wise_trajectories,
            "use_conversation_multi_turn=false": not config.use_conversation_multi_turn,
            "vision_language_generator=true": config.vision_language_generator,
            "inference_engine.enable_return_routed_experts=true": engine.enable_return_routed_experts,
            "inference_engine.enable_return_sample_support_set=true": engine.enable_return_sample_support_set,
            "max_turns=1, which ends an episode before the model reads any result": config.max_turns == 1,
        }
        for setting, chosen in refused.items():
            if chosen:
                raise ValueError(f"afterstate can't be played with generator.{setting}.")

    async def generate(self, input_batch: Batch, disable_tqdm: bool = False) -> Batch:
        """Gives each masked rollout its group's mean reward.

        SkyRL needs a reward for every rollout, and any other value could make a filter see a uniform group as mixed.
        """
        output: Batch = await super().generate(input_batch, disable_tqdm)
        groups = [each.instance_id for each in input_batch["trajectory_ids"]]
        scores = defaultdict(list)
        for at in unmasked_indexes(output):
            reward = output["rewards"][at]
            scores[groups[at]].append(sum(reward) if isinstance(reward, list) else reward)
        for at, reason in enumerate(output["stop_reasons"]):
            if reason == MASKED and (others := scores[groups[at]]):
                output["rewards"][at] = self._reward(others[0] if len(set(others)) == 1 else fmean(others), 1)
        return output

    async def agent_loop(
        self,
        prompt: list[Message],
        env_class: str,
        env_extras: dict[str, Any],
        max_tokens: int,
        max_input_length: int,
        **options: object,
    ) -> TrajectoryOutput:
        play = partial(super().agent_loop, max_tokens=max_tokens, max_input_length=max_input_length, **options)
        if env_class != ENV_CLASS:
            return await play(prompt, env_class, env_extras)
        with open_chat(getattr(self.skyrl_gym_cfg, ENV_CLASS, {})) as chat:
            extras = env_extras | {"chat": chat, "opening": partial(self._opening, max_input_length)}
            try:
                output = await play(prompt, env_class, extras)
                # The environment has been closed, so this only repeats its verdict.
                last = chat.finish().unless_masked()
            except OutageError:
                return self._masked_output()
        output.reward = self._reward(last.reward, len(output.response_ids))
        output.env_metrics = metrics_of(last)
        return output

    def _reward(self, score: float | None, length: int) -> object:
        """Formats a score like SkyRL's other rewards: a number with a custom chat template, and else one per token."""
        return score if self.custom_chat_template else [0.0] * (length - 1) + [score]

    def _masked_output(self) -> TrajectoryOutput:
        end = self.tokenizer.eos_token_id
        return TrajectoryOutput(
            prompt_ids=[end],
            response_ids=[end],
            loss_mask=[0],
            rollout_logprobs=[0.0],
            reward=self._reward(0.0, 1),
            stop_reason=MASKED,
            env_metrics=metrics_of(Turn(masked=True)),
        )

    def _opening(self, max_input_length: int, messages: list[Message], tools: list[Message]) -> list[Message]:
        opening = self._with_native_tools(messages, tools) or with_tools(messages, tools)
        length = len(self.tokenizer.encode(self._render(opening), add_special_tokens=False))
        if length > max_input_length:
            raise ValueError(f"The prompt and its tools take {length} tokens. Raise generator.max_input_length.")
        return opening

    def _with_native_tools(self, messages: list[Message], tools: list[Message]) -> list[Message] | None:
        """Writes the tools into the instructions exactly as the model's chat template would render them.

        Returns None if that can't be done, or if the template asks for calls in a format that `Env` can't parse.
        """
        wanted = self._render(messages, tools)
        head, _, tail = self._render(with_system_text(messages, lambda _: "\0")).partition("\0")
        text = wanted.removeprefix(head).removesuffix(tail)
        opening = with_system_text(messages, lambda _: text)
        readable = all(mark in text for mark in (*CALL_MARKS, '"arguments"'))
        return opening if readable and self._render(opening) == wanted else None

    def _render(self, messages: list[Message], tools: list[Message] | None = None) -> str:
        text: str = self.tokenizer.apply_chat_template(
            messages,
            tools=tools,
            chat_template=self.custom_chat_template,
            add_generation_prompt=True,
            tokenize=False,
            **self.generator_cfg.chat_template_kwargs,
        )
        return text


def unmasked_indexes(output: Batch) -> list[int]:
    """The indexes of the rollouts that are not masked."""
    return [at for at, reason in enumerate(output["stop_reasons"]) if reason != MASKED]
