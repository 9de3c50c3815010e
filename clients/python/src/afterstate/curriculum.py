"""Draws more of the tasks that a model can learn from.

A GRPO group whose rollouts all get one reward has no gradient, whether the task is too easy or too hard.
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
#: A scenario, a level and a family.
Kind = tuple[str, int, str | None]

_FORMAT = 1


@dataclass
class _Tally:
    #: Recent groups, and those of them with mixed rewards. Older groups count for less.
    groups: float = 0
    mixed: float = 0
    #: How many of this kind's rows have been drawn.
    drawn: int = 0


class Curriculum:
    """Each scenario keeps its share of the rows. Within it, draws go to the levels and families with mixed groups.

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
            self._rows.setdefault(_kind(row), []).append(row)
        if not self._rows:
            raise ValueError("A curriculum needs at least one row.")
        self._tallies = {kind: _Tally() for kind in self._rows}
        self._seed, self._memory, self._floor = seed, memory, floor
        self._draws = 0

    def sample(self, count: int) -> list[Row]:
        """No row is drawn twice before all of its kind have been."""
        weights = self.weights()
        rows = []
        for _ in range(count):
            (kind,) = random.Random(f"{self._seed}/{self._draws}").choices(list(weights), list(weights.values()))
            tally, own = self._tallies[kind], self._rows[kind]
            rows.append(own[tally.drawn % len(own)])
            tally.drawn += 1
            self._draws += 1
        return rows

    def __iter__(self) -> Iterator[Row]:
        """Endless, and each draw follows the updates so far."""
        while True:
            yield from self.sample(1)

    def as_dataset(self) -> "IterableDataset":
        """The endless draws as a Hugging Face dataset. Needs the `datasets` package."""
        from datasets import IterableDataset

        # datasets copies what it is given, which would cut a bound method off from later updates, but not a function.
        return IterableDataset.from_generator(lambda: iter(self))

    def update(self, row: Row, rewards: Iterable[float | None]) -> None:
        """Takes the rewards of one group. Masked rollouts (None or NaN) say nothing, and nor does a single one."""
        if not isinstance(rewards, Iterable):
            raise TypeError("update takes the rewards of a whole group, as a list.")
        tally = self._tallies.get(_kind(row))
        if tally is None:
            raise ValueError(f"This curriculum has no rows of {_kind(row)}.")
        scores = [float(reward) for reward in rewards if reward is not None and not math.isnan(reward)]
        if len(scores) > 1:
            kept = 1 - 1 / self._memory
            tally.groups = tally.groups * kept + 1
            tally.mixed = tally.mixed * kept + (min(scores) < max(scores))

    def weights(self) -> dict[Kind, float]:
        """The chance of each scenario, level and family at the next draw."""
        levels: dict[tuple[str, int], _Tally] = defaultdict(_Tally)
        for kind, tally in self._tallies.items():
            levels[kind[:2]].groups += tally.groups
            levels[kind[:2]].mixed += tally.mixed
        raw: dict[Kind, float] = {}
        rows: Counter[str] = Counter()
        sums: dict[str, float] = defaultdict(float)
        for kind, tally in self._tallies.items():
            # A family with few groups is taken to be like its level, and an untried level to be worth trying.
            level = levels[kind[:2]]
            share = (tally.mixed + (level.mixed + 1) / (level.groups + 1)) / (tally.groups + 1)
            raw[kind] = len(self._rows[kind]) * (self._floor + (1 - self._floor) * share)
            rows[kind[0]] += len(self._rows[kind])
            sums[kind[0]] += raw[kind]
        return {kind: weight / sums[kind[0]] * rows[kind[0]] / rows.total() for kind, weight in raw.items()}

    def state_dict(self) -> dict[str, Any]:
        """All that it has drawn and learned, as JSON data. The rows and the settings are not in it."""
        names = ("scenario", "level", "family")
        kinds = [dict(zip(names, kind, strict=True)) | asdict(tally) for kind, tally in self._tallies.items()]
        return {"format": _FORMAT, "draws": self._draws, "kinds": kinds}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Kinds that the state lacks start anew. Nothing changes if it is refused."""
        try:
            if state["format"] != _FORMAT:
                raise ValueError(f"it has format {state['format']!r}, and this version reads {_FORMAT}")
            draws = int(_count(state, "draws"))
            saved = {_kind(each): _read_tally(each) for each in state["kinds"]}
        except KeyError as error:
            raise ValueError(f"This is not a curriculum's state: it lacks {error}.") from error
        except (TypeError, ValueError) as error:
            raise ValueError(f"This is not a curriculum's state: {str(error).rstrip('.')}.") from error
        if unknown := [kind for kind in saved if kind not in self._rows]:
            log.warning("The curriculum has no rows of %d saved kinds, such as %s.", len(unknown), unknown[0])
        self._tallies = {kind: saved.get(kind, _Tally()) for kind in self._rows}
        self._draws = draws

    def save(self, path: str | os.PathLike[str]) -> None:
        """A crash leaves the old file or the new one, whole."""
        partial = Path(f"{os.fspath(path)}.{os.getpid()}.partial")
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(json.dumps(self.state_dict(), indent=1) + "\n", encoding="utf-8")
        partial.replace(path)

    def load(self, path: str | os.PathLike[str]) -> None:
        try:
            self.load_state_dict(json.loads(Path(path).read_bytes()))
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from error


def _kind(row: Row) -> Kind:
    if not isinstance(row.get("scenario"), str) or row.get("level") is None:
        raise ValueError("Each row needs a scenario and a level, as task_rows gives them.")
    family = row.get("family")
    return row["scenario"], int(row["level"]), family if isinstance(family, str) else None


def _read_tally(saved: Mapping[str, Any]) -> _Tally:
    tally = _Tally(_count(saved, "groups"), _count(saved, "mixed"), int(_count(saved, "drawn")))
    if tally.mixed > tally.groups:
        raise ValueError("a kind has more mixed groups than groups")
    return tally


def _count(holder: Mapping[str, Any], key: str) -> float:
    value = holder[key]
    if not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise ValueError(f"{key} is {value!r}, and must be a number of 0 or more")
    return value
