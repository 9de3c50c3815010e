"""Samples batches for verl's V1 trainer, and adds the reward's components and the masked share to its metrics."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

import transfer_queue as tq
from omegaconf import DictConfig, OmegaConf
from verl.trainer.ppo.v1.replay_buffer import ReplayBuffer, ReplayBufferAsync


class Sampler:
    """The `custom_sampler`. It wraps the buffer that verl would have built, and takes the same settings."""

    def __init__(self, *, trainer_mode: str, sampler_kwargs: DictConfig, **verl: object) -> None:
        def setting(path: str) -> Any:  # noqa: ANN401 (any setting)
            # verl passes in only this node of its config. The leading dots climb from it to the root.
            return OmegaConf.select(sampler_kwargs, f".....{path}")

        filters = setting("algorithm.filter_groups") or {}
        metric = filters.get("metric") if filters.get("enable") else None
        if filters.get("enable") and not metric:
            raise ValueError("algorithm.filter_groups needs a metric, such as reward.")
        self._group_size: int = setting("actor_rollout_ref.rollout.n")
        self._buffer = (ReplayBuffer if trainer_mode == "sync" else ReplayBufferAsync)(
            trainer_mode=trainer_mode,
            sampler_kwargs=sampler_kwargs,
            filter_groups_metric=metric,
            sync_refill_failed_groups=bool(setting("trainer.v1.sampler.sync_refill_failed_groups")),
            train_batch_size=setting("data.train_batch_size"),
            # The buffer reads this only when it refills, and verl then fetches one prompt at a time.
            gen_batch_size=1,
            max_inflight_gen_batches=filters.get("max_inflight_gen_batches", 1),
            **verl,
        )

    def __getattr__(self, name: str) -> object:
        return getattr(self._buffer, name)

    def sample(self, global_steps: int, partition_id: str, batch_size: int) -> tuple[tq.KVBatchMeta, dict[str, float]]:
        batch, metrics = self._buffer.sample(
            global_steps=global_steps, partition_id=partition_id, batch_size=batch_size
        )
        if partition_id != "train":
            return batch, metrics
        # A key has the form `<group>_<rollout>_<part>`.
        rollouts = {tuple(key.split("_")[:2]) for key in batch.keys}
        masked = {"afterstate/masked": 1 - len(rollouts) / (batch_size * self._group_size)}
        batch = self._without_lone_rollouts(batch, Counter(group for group, _ in rollouts))
        return batch, metrics | masked | _component_means(batch)

    def _without_lone_rollouts(self, batch: tq.KVBatchMeta, sizes: Counter[str]) -> tq.KVBatchMeta:
        """Drops a rollout whose group has otherwise failed.

        verl gives a group of one a baseline of 0, so that rollout would gain from the others' outage.
        """
        broken = self._buffer.failure_keys["train"]
        lone = {key for key in batch.keys if (group := key.split("_")[0]) in broken and sizes[group] == 1}
        if not lone:
            return batch
        tq.kv_clear(keys=list(lone), partition_id="train")
        kept = {key: tag for key, tag in zip(batch.keys, batch.tags, strict=True) if key not in lone}
        if not kept:
            raise RuntimeError("No group of this batch has two rollouts with a reward. The log above says why.")
        return tq.KVBatchMeta(partition_id="train", keys=list(kept), tags=list(kept.values()))


def _component_means(batch: tq.KVBatchMeta) -> dict[str, float]:
    """Averages the reward's components, since verl logs `reward_extra_info` only for validation."""
    stored = tq.kv_batch_get(keys=batch.keys, partition_id="train", select_fields=["extra_fields"])
    values = defaultdict(list)
    for fields in stored["extra_fields"]:
        for name, value in getattr(fields, "data", fields).get("reward_extra_info", {}).items():
            if isinstance(value, int | float):
                values[f"afterstate/{name}"].append(value)
    return {name: fmean(each) for name, each in values.items()}
