"""Samples training rows so that the tasks which a model can learn from come up more often.

A GRPO group whose rollouts all get the same reward gives no gradient, whether the task is too easy or too hard.
"""

import json
import logging
import math
import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from datasets import IterableDataset

log = logging.getLogger("afterstate")

Row = Mapping[str, Any]
#: A kind of task: its scenario, level and family.
Kind = tuple[str, int, str | None]

_FORMAT = 1


@dataclass
class _KindStats:
    #: Decaying counts of the groups seen, and of those with mixed rewards. Older groups count for less.
    groups: float = 0
    mixed: float = 0
    #: How many of this kind's rows have been drawn.
    drawn: int = 0


class Curriculum:
    """Each scenario keeps its share of the rows. Within it, levels and families with mixed rewards are favoured.

    Args:
        rows: From `task_rows`, or any with `scenario`, `level` and `family`.
        seed: The same seed and updates give the same draws.
        memory: Roughly how many of a kind's latest groups count.
        floor: The weight of a kind whose groups are never mixed, against 1 for one whose groups always are. So a kind
            that was too hard is still tried.
    """

    def __init__(self, rows: Iterable[Row], *, seed: int = 0, memory: float = 20, floor: float = 0.05) -> None:
        if not (memory >= 1 and 0 < floor <= 1):
            raise ValueError(f"memory must be 1 or more and floor above 0 and at most 1, not {memory} and {floor}.")
        self._rows: dict[Kind, list[Row]] = {}
        for row in rows:
            self._rows.setdefault(_kind_of(row), []).append(row)
        if not self._rows:
            raise ValueError("A curriculum needs at least one row.")
        self._stats = {kind: _KindStats() for kind in self._rows}
        self._seed, self._memory, self._floor = seed, memory, floor
        self._draws = 0

    def sample(self, count: int) -> list[Row]:
        """Draws `count` rows. No row is drawn twice until all rows of its kind have been drawn."""
        weights = self.weights()
        rows = []
        for _ in range(count):
            (kind,) = random.Random(f"{self._seed}/{self._draws}").choices(list(weights), list(weights.values()))
            stats, kind_rows = self._stats[kind], self._rows[kind]
            rows.append(kind_rows[stats.drawn % len(kind_rows)])
            stats.drawn += 1
            self._draws += 1
        return rows

    def __iter__(self) -> Iterator[Row]:
        """Yields rows without end. Each draw reflects the updates made so far."""
        while True:
            yield from self.sample(1)

    def as_dataset(self) -> "IterableDataset":
        """The endless draws as a Hugging Face dataset. Needs the `datasets` package."""
        from datasets import IterableDataset

        # datasets copies its argument. A copied bound method would miss later updates, but a function isn't copied.
        return IterableDataset.from_generator(lambda: iter(self))

    def update(self, row: Row, rewards: Iterable[float | None]) -> None:
        """Records one group's rewards, leaving out masked ones (None or NaN). It counts only if two or more remain."""
        if not isinstance(rewards, Iterable):
            raise TypeError("update takes the rewards of a whole group, as a list.")
        stats = self._stats.get(_kind_of(row))
        if stats is None:
            raise ValueError(f"This curriculum has no rows of {_kind_of(row)}.")
        scores = [float(reward) for reward in rewards if reward is not None and not math.isnan(reward)]
        if len(scores) > 1:
            decay = 1 - 1 / self._memory
            stats.groups = stats.groups * decay + 1
            stats.mixed = stats.mixed * decay + (min(scores) < max(scores))

    def weights(self) -> dict[Kind, float]:
        """The chance of each scenario, level and family at the next draw."""
        levels: dict[tuple[str, int], _KindStats] = defaultdict(_KindStats)
        for kind, stats in self._stats.items():
            levels[kind[:2]].groups += stats.groups
            levels[kind[:2]].mixed += stats.mixed
        raw: dict[Kind, float] = {}
        rows: Counter[str] = Counter()
        sums: dict[str, float] = defaultdict(float)
        for kind, stats in self._stats.items():
            # A family with few groups is assumed to be like its level, and an untried level to give mixed groups.
            level = levels[kind[:2]]
            share = (stats.mixed + (level.mixed + 1) / (level.groups + 1)) / (stats.groups + 1)
            raw[kind] = len(self._rows[kind]) * (self._floor + (1 - self._floor) * share)
            rows[kind[0]] += len(self._rows[kind])
            sums[kind[0]] += raw[kind]
        return {kind: weight / sums[kind[0]] * rows[kind[0]] / rows.total() for kind, weight in raw.items()}

    def state_dict(self) -> dict[str, Any]:
        """The curriculum's progress, as JSON data. It doesn't include the rows or the settings."""
        names = ("scenario", "level", "family")
        kinds = [dict(zip(names, kind, strict=True)) | asdict(stats) for kind, stats in self._stats.items()]
        return {"format": _FORMAT, "draws": self._draws, "kinds": kinds}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Restores a `state_dict`.

        Kinds that it lacks start from zero. An invalid state raises, and changes nothing.
        """
        try:
            if state["format"] != _FORMAT:
                raise ValueError(f"it has format {state['format']!r}, and this version reads {_FORMAT}")
            draws = int(_read_count(state, "draws"))
            saved = {_kind_of(each): _read_stats(each) for each in state["kinds"]}
        except KeyError as error:
            raise ValueError(f"This is not a curriculum's state: it lacks {error}.") from error
        except (TypeError, ValueError) as error:
            raise ValueError(f"This is not a curriculum's state: {str(error).rstrip('.')}.") from error
        if unknown := [kind for kind in saved if kind not in self._rows]:
            log.warning("The curriculum has no rows of %d saved kinds, such as %s.", len(unknown), unknown[0])
        self._stats = {kind: saved.get(kind, _KindStats()) for kind in self._rows}
        self._draws = draws

    def save(self, path: str | os.PathLike[str]) -> None:
        """Saves the state atomically, so that a crash leaves either the old file or the new one."""
        partial = Path(f"{os.fspath(path)}.{os.getpid()}.partial")
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(json.dumps(self.state_dict(), indent=1) + "\n", encoding="utf-8")
        partial.replace(path)

    def load(self, path: str | os.PathLike[str]) -> None:
        try:
            self.load_state_dict(json.loads(Path(path).read_bytes()))
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from error


def _kind_of(row: Row) -> Kind:
    if not isinstance(row.get("scenario"), str) or row.get("level") is None:
        raise ValueError("Each row needs a scenario and a level, as task_rows gives them.")
    family = row.get("family")
    return row["scenario"], int(row["level"]), family if isinstance(family, str) else None


def _read_stats(saved: Mapping[str, Any]) -> _KindStats:
    stats = _KindStats(_read_count(saved, "groups"), _read_count(saved, "mixed"), int(_read_count(saved, "drawn")))
    if stats.mixed > stats.groups:
        raise ValueError("a kind has more mixed groups than groups")
    return stats


def _read_count(holder: Mapping[str, Any], key: str) -> float:
    value = holder[key]
    if not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise ValueError(f"{key} is {value!r}, and must be a number of 0 or more")
    return value
