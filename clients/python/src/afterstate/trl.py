"""An environment class for TRL's `GRPOTrainer`, built from a server's URL. It doesn't import TRL."""

import asyncio
import operator
import warnings
from collections.abc import Callable, Coroutine, Mapping, Sequence
from functools import wraps
from typing import Any, ClassVar, Literal, SupportsIndex

from .background import submit
from .blocking import ToolClient
from .clients import AsyncToolClient
from .dataset import SCOPE_COLUMNS
from .limits import well_formed
from .observations import Tool
from .rollout import UNAVAILABLE, Patience, Rollouts
from .server import Server
from .signatures import argument_names, describe, free_name

#: A row's other columns may hold anything, so they are not sent.
_RESET_KEYS = ("test_uid", "split", "index", "seed", "episode_id", "faults", "reward", "coerce_arguments")

Rewards = Callable[..., Sequence[float | None]]


class Environment:
    """TRL offers the model every public method but these two, so there are no others."""

    _open: ClassVar[Callable[[], Rollouts]]
    _defaults: ClassVar[dict[str, object]]
    _tool_names: ClassVar[set[str]]
    #: The instructions whose tasks' tools have been compared with these.
    _compared: ClassVar[set[int]]

    def __init__(self) -> None:
        self._rollouts = type(self)._open()

    def reset(self, /, **row: object) -> str:
        """Starts the task that a row names. Returns the request, after the instructions if the row lacks them."""
        keys = {key: value for key, value in row.items() if key in _RESET_KEYS and value is not None}
        keys |= {key: row[column] for key, column in SCOPE_COLUMNS.items() if row.get(column) is not None}
        numbers = {key: value for key, value in keys.items() if not isinstance(value, bool)}
        keys |= {key: operator.index(value) for key, value in numbers.items() if isinstance(value, SupportsIndex)}
        if not keys.keys() & {"test_uid", "index", "seed"}:
            warnings.warn("The row names no task, so all such rows get the same one. See task_dataset.", stacklevel=2)
        level = self._defaults["level"]
        if "test_uid" not in keys and bool(keys.get("level", level)) != bool(level):
            raise ValueError(
                f"The row is of level {keys['level']}, and this environment has the tools of level {level or 0}. "
                "Give environment_factory the rows' highest level, and keep level 0 apart from the others."
            )
        opening = submit(self._rollouts.start(self._defaults | keys)).result()
        if opening is None:
            return UNAVAILABLE
        self._compare_tools(opening.instructions)
        prompt = row.get("prompt")
        given = [each.get("content") for each in prompt if isinstance(each, dict)] if isinstance(prompt, list) else []
        has_instructions = any(isinstance(text, str) and opening.instructions in text for text in given)
        return well_formed(opening.task if has_instructions else f"{opening.instructions}\n\n{opening.task}")

    def _compare_tools(self, instructions: str) -> None:
        """A benchmark's domains each have their own tools, and TRL offers a model one set for all rows."""
        if hash(instructions) in self._compared:
            return
        self._compared.add(hash(instructions))
        if lacking := submit(self._rollouts.tool_names()).result() - self._tool_names:
            warnings.warn(
                f"This task has tools that the environment lacks, such as {min(lacking)}, so the model can't solve it. "
                "Train on tasks that share their tools: one domain of a benchmark, or the rows' highest level.",
                stacklevel=3,
            )

    def get_reward(self) -> float | None:
        """Ends the episode if the model has not. None, which TRL masks, after an outage."""
        return submit(self._rollouts.reward()).result()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """Tells a type checker that tools exist."""
        raise AttributeError(f"{type(self).__name__} has no tool {name!r}.")


def _tool_method(name: str, tool: Tool, concurrent: bool) -> Callable[..., object]:
    names = argument_names(tool)

    def call(environment: Environment, arguments: Mapping[str, object]) -> Coroutine[Any, Any, str]:
        return environment._rollouts.call(tool.name, {names.get(key, key): value for key, value in arguments.items()})

    # The server checks the arguments, so that the model reads the same errors here as anywhere else.
    def blocking(environment: Environment, /, **arguments: object) -> str:
        return submit(call(environment, arguments)).result()

    async def awaited(environment: Environment, /, **arguments: object) -> str:
        return await asyncio.wrap_future(submit(call(environment, arguments)))

    method = awaited if concurrent else blocking
    describe(method, name, tool)
    return method


def environment_factory(
    url: str,
    *,
    level: int | None = None,
    token: str | None = None,
    reward: Literal["binary", "progress"] = "binary",
    faults: Mapping[str, object] | None = None,
    coerce_arguments: bool = False,
    concurrent: bool = False,
    patience: float = 60,
    timeout: float = 600,
) -> type[Environment]:
    """A class with one typed method for each of the scenario's tools. Raises unless the server answers now.

    Args:
        url: Any base URL of the scenario.
        level: The level whose tools it has, and that of rows which name none. Default: 0.
        token: Default: `AFTERSTATE_TOKEN`.
        reward: `progress` gives a share of the reward for a share of the work.
        faults: Seeded tool faults, such as `{"rate": 0.1}`.
        coerce_arguments: Convert arguments that came as text, such as `"2"`, to the types of the tool's schema.
        concurrent: Make the tools `async`, so that TRL runs a batch's calls side by side.
        patience: Seconds for which resets wait for a server that is down or full, before their rollouts are masked.
        timeout: Seconds to wait for one reply.
    """
    server = Server(url, token=token)
    tool_url, limits, shared = server.tool_url(), server.limits(), Patience(patience)
    with ToolClient(tool_url, token=server.token, timeout=timeout) as client:
        if level:
            client.reset(level=level)
        tools = client.list_tools()

    def open_rollouts() -> Rollouts:
        return Rollouts(AsyncToolClient(tool_url, token=server.token, limits=limits, timeout=timeout), shared)

    members: dict[str, object] = {
        "_open": open_rollouts,
        "_tool_names": {tool.name for tool in tools},
        "_compared": set(),
        "_defaults": {
            "level": level,
            "reward": reward,
            "faults": faults and dict(faults),
            "coerce_arguments": coerce_arguments,
        },
    }
    for tool in tools:
        name = tool.name
        if name.startswith("_") or name in ("reset", "get_reward"):
            name = free_name(f"tool_{name}", {*members, *(each.name for each in tools)})
        members[name] = _tool_method(name, tool, concurrent)
    # TRL logs the reward under the class's name.
    return type(server.scenario(), (Environment,), members)


def unless_outage(reward_function: Rewards) -> Rewards:
    """Wraps a further, synchronous reward function. TRL masks a rollout only if all of its rewards are None."""

    @wraps(reward_function)
    def masked(**inputs: Any) -> list[float | None]:  # noqa: ANN401 (TRL's keywords)
        pairs = zip(inputs["environments"], reward_function(**inputs), strict=True)
        return [None if isinstance(env, Environment) and env.get_reward() is None else value for env, value in pairs]

    return masked
