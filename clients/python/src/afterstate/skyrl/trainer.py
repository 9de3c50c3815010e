"""SkyRL's trainer, with masked rollouts kept out of its advantages and of the rewards that it logs."""

import re
from collections import Counter
from typing import Any

import torch
from skyrl.backends.skyrl_train.training_batch import TrainingInputBatch
from skyrl.train.generators.utils import get_metrics_from_generator_output
from skyrl.train.trainer import RayPPOTrainer
from skyrl.train.utils.trainer_utils import calculate_per_dataset_metrics

from .generator import Batch, Generator, unmasked_indexes

_EVAL_SCORE = re.compile(r"eval/[^/]+/(avg_score|pass_at_\d+|mean_positive_reward)")


class Trainer(RayPPOTrainer):
    """SkyRL needs complete groups, so a masked rollout stays in the batch but is left out of every statistic."""

    generator: Any

    def postprocess_generator_output(self, generator_output: Batch, uids: list[str]) -> tuple[Batch, list[str]]:
        kept = unmasked_indexes(generator_output)
        if not kept:
            raise RuntimeError("Every rollout of this batch is masked. The log above says why.")
        real = {"rewards": [generator_output["rewards"][at] for at in kept]}
        done: tuple[Batch, list[str]] = super().postprocess_generator_output(
            generator_output, uids, metrics_generator_output=real, metrics_uids=[uids[at] for at in kept]
        )
        return done

    def convert_to_training_input(self, generator_output: Batch, uids: list[str]) -> TrainingInputBatch:
        data = super().convert_to_training_input(generator_output, uids)
        data.metadata["scored"] = unmasked_indexes(generator_output)
        return data

    def compute_advantages_and_returns(self, data: TrainingInputBatch) -> TrainingInputBatch:
        """Computes advantages from the unmasked rollouts alone, whichever estimator is set."""
        kept, all_uids = data.metadata.pop("scored"), data.metadata["uids"]
        uids = [all_uids[at] for at in kept]
        columns = {key: data[key] for key in ("rewards", "response_mask", "values")}
        part = TrainingInputBatch({key: None if each is None else each[kept] for key, each in columns.items()})
        part.metadata = data.metadata | {"uids": uids, "pad_size": 0}
        part = super().compute_advantages_and_returns(part)
        # SkyRL gives a group of one a baseline of 0, so the last rollout left would gain from the others' outage.
        left, asked = Counter(uids), Counter(all_uids)
        part["advantages"][[at for at, uid in enumerate(uids) if left[uid] == 1 < asked[uid]]] = 0
        data = data.to("cpu")
        for key in ("advantages", "returns"):
            data[key] = torch.zeros_like(data["rewards"], dtype=part[key].dtype)
            data[key][kept] = part[key]
        data.metadata["metrics"] = part.metadata["metrics"]
        return data

    async def eval(self, *arguments: object, **options: object) -> dict[str, float]:
        """Recomputes the scores without masked rollouts, since SkyRL has no hook between generating and scoring."""
        self.generator = recorder = _Recorder(self.generator)
        try:
            metrics: dict[str, float] = await super().eval(*arguments, **options)
        finally:
            self.generator = recorder.generator
        others = {name: value for name, value in metrics.items() if not _EVAL_SCORE.fullmatch(name)}
        return others | recorder.scores(self.cfg.generator.eval_n_samples_per_prompt)


class _Recorder:
    """Wraps the generator during an evaluation, and keeps the rewards of the unmasked rollouts."""

    def __init__(self, generator: Generator) -> None:
        self.generator = generator
        self._rewards: list[object] = []
        self._uids: list[str] = []
        self._sources: list[str | None] = []

    async def generate(self, batch: Batch) -> Batch:
        output = await self.generator.generate(batch)
        for at in unmasked_indexes(output):
            self._rewards.append(output["rewards"][at])
            self._uids.append(batch["trajectory_ids"][at].instance_id)
            self._sources.append(batch["env_extras"][at].get("data_source"))
        return output

    def scores(self, group_size: int) -> dict[str, float]:
        if not self._rewards:
            return {}
        output = {"rewards": self._rewards}
        overall = get_metrics_from_generator_output(output, self._uids)
        return {
            **calculate_per_dataset_metrics(output, self._uids, self._sources, group_size),
            "eval/all/avg_score": overall["avg_score"],
            f"eval/all/pass_at_{group_size}": overall["pass_at_n"],
            "eval/all/mean_positive_reward": overall["mean_positive_reward"],
        }
