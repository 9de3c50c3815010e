"""Environment classes for TRL's `GRPOTrainer`, built from a server's URL. It doesn't import TRL."""

import copyreg
import sys
import warnings
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar, Literal, TypeVar

from .background import submit
from .blocking import ToolClient
from .clients import AsyncToolClient
from .curriculum import Curriculum
from .limits import Limits, well_formed
from .observations import Opening, Tool
from .patience import Patience
from .rollout import UNAVAILABLE, Rollouts
from .rows import environment_name, fault_plan, names_a_task, reset_keys
from .server import Server
from .signatures import argument_names, describe, free_name

T = TypeVar("T")
Rewards = Callable[..., Sequence[float | None]]

_USE_FACTORIES = "Give the trainer environment_factories(url, rows), which has one for each scenario and level."


@dataclass(frozen=True)
class _Recipe:
    """All that a class is made from, so that another process can make it again without asking the server."""

    server: Server
    scenario: str
    level: int
    #: The server's other scenarios.
    others: list[str]
    tools: list[Tool]
    limits: Limits
    keys: dict[str, object]
    concurrent: bool
    patience: float
    timeout: float


class _MadeFromRecipe(type):
    """pickle finds a class by its name, and these are made at run time. It takes another way for a metaclass."""


class Environment(metaclass=_MadeFromRecipe):
    """TRL offers the model every public method but these two, so there are no others."""

    _recipe: ClassVar[_Recipe]

    def __init__(self) -> None:
        recipe, server = self._recipe, self._recipe.server
        client = AsyncToolClient(
            server.url, token=server.token, limits=recipe.limits, timeout=recipe.timeout, patience=recipe.patience
        )
        self._rollouts = Rollouts(client, Patience(recipe.patience, server.url))

    def reset(self, /, **row: object) -> str:
        """Starts the task that a row names. Returns the request, after the instructions if the row lacks them."""
        keys = _keys_of(row, self._recipe)
        if not names_a_task(keys):
            warnings.warn("The row names no task, so all such rows get the same one. See task_dataset.", stacklevel=2)
        opening = submit(self._rollouts.start(keys)).result()
        if opening is None:
            return UNAVAILABLE
        _compare_tools(opening, keys["level"], self._recipe)
        prompt = row.get("prompt")
        given = [each.get("content") for each in prompt if isinstance(each, dict)] if isinstance(prompt, list) else []
        has_instructions = any(isinstance(text, str) and opening.instructions in text for text in given)
        return well_formed(opening.task if has_instructions else f"{opening.instructions}\n\n{opening.task}")

    def get_reward(self) -> float | None:
        """Ends the episode if the model has not. None, which TRL masks, after an outage."""
        return submit(self._rollouts.reward()).result()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """Tells a type checker that tools exist."""
        raise AttributeError(f"{type(self).__name__} has no tool {name!r}.")


def _keys_of(row: Mapping[str, object], recipe: _Recipe) -> dict[str, object]:
    """A row that names none of the server's scenarios may use `scenario`, `level` and `family` for its own ends."""
    scenario = row.get("scenario")
    if isinstance(scenario, str) and scenario in recipe.others:
        raise ValueError(f"The row is of {scenario}, and this environment plays {recipe.scenario}. {_USE_FACTORIES}")
    own = reset_keys(row, "level", "family") if scenario == recipe.scenario else reset_keys(row)
    unused = reset_keys(row, "scenario", "level", "family").keys() - own.keys()
    if unused and scenario != recipe.scenario and "test_uid" not in own:
        warnings.warn(
            f"The row's {' and '.join(sorted(unused))} chose nothing, since its scenario is not {recipe.scenario!r}. "
            f"It plays {recipe.scenario} at level {recipe.level}.",
            stacklevel=3,
        )
    return recipe.keys | {"level": recipe.level} | own


def _compare_tools(opening: Opening, level: object, recipe: _Recipe) -> None:
    """Levels and a benchmark's domains have their own tools, and a class offers a model one set for all its rows."""
    lacking = {tool.name for tool in opening.tools} - {tool.name for tool in recipe.tools}
    if lacking and level != recipe.level:
        raise ValueError(
            f"The row is of level {level}, and this environment has the tools of level {recipe.level}. {_USE_FACTORIES}"
        )
    if lacking:
        warnings.warn(
            f"This task has tools that the environment lacks, such as {min(lacking)}, so the model can't solve it. "
            "Train on tasks that share their tools: one level, or one domain of a benchmark.",
            stacklevel=3,
        )


def _tool_method(name: str, tool: Tool, concurrent: bool) -> Callable[..., object]:
    names = argument_names(tool)

    def call(environment: Environment, arguments: Mapping[str, object]) -> Coroutine[Any, Any, str]:
        return environment._rollouts.call(tool.name, {names.get(key, key): value for key, value in arguments.items()})

    # The server checks the arguments, so that the model reads the same errors here as anywhere else.
    def blocking(environment: Environment, /, **arguments: object) -> str:
        return submit(call(environment, arguments)).result()

    async def awaited(environment: Environment, /, **arguments: object) -> str:
        return await call(environment, arguments)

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
        patience: Seconds to wait for a server that is down or full, before rollouts are masked.
        timeout: Seconds to wait for one reply.
    """
    server = Server(url, token=token)
    scenario = server.scenario()
    tool_server = Server(server.tool_url(), token=server.token)
    with ToolClient(tool_server.url, token=server.token, timeout=timeout) as client:
        tools = client.reset(level=level).observation.tools if level else client.list_tools()
    others = [name for name in server.scenarios() if name != scenario]
    keys = {"reward": reward, "faults": fault_plan(faults), "coerce_arguments": coerce_arguments}
    limits = server.limits()
    return _class_of(
        _Recipe(tool_server, scenario, level or 0, others, tools, limits, {**keys}, concurrent, patience, timeout)
    )


def environment_factories(
    url: str,
    rows: Iterable[Mapping[str, Any]],
    **options: Any,  # noqa: ANN401 (those of environment_factory)
) -> dict[str, type[Environment]]:
    """A class for each scenario and level of the rows, by the name in their `environment` column, as TRL takes them."""
    server = Server(url, token=options.get("token"))
    scopes = sorted({(row["scenario"], row["level"]) for row in rows})
    return {
        environment_name(scenario, level): environment_factory(server.at(scenario).url, level=level, **options)
        for scenario, level in scopes
    }


def _class_of(recipe: _Recipe) -> type[Environment]:
    members: dict[str, object] = {"_recipe": recipe}
    for tool in recipe.tools:
        name = tool.name
        if name.startswith("_") or name in ("reset", "get_reward"):
            name = free_name(f"tool_{name}", {*members, *(each.name for each in recipe.tools)})
        members[name] = _tool_method(name, tool, recipe.concurrent)
    # TRL logs the reward under the class's name.
    return type(environment_name(recipe.scenario, recipe.level), (Environment,), members)


def _reduce_class(made: type) -> str | tuple[Any, ...]:
    """A subclass that a program defines is found by its name, as usual."""
    recipe = vars(made).get("_recipe")
    return (_class_of, (recipe,)) if recipe else made.__qualname__


copyreg.pickle(_MadeFromRecipe, _reduce_class)


def unless_outage(reward_function: Rewards) -> Rewards:
    """Wraps a further, synchronous reward function. TRL masks a rollout only if all of its rewards are None."""

    @wraps(reward_function)
    def masked(**inputs: Any) -> list[float | None]:  # noqa: ANN401 (TRL's keywords)
        pairs = zip(inputs["environments"], reward_function(**inputs), strict=True)
        return [None if isinstance(env, Environment) and env.get_reward() is None else value for env, value in pairs]

    return masked


def log_components(environments: Sequence[object], log_metric: Callable[[str, float], None], **_: object) -> list[None]:
    """For `reward_funcs`. It adds nothing to the reward, and logs its parts and the share of masked rollouts."""
    for env in environments:
        if isinstance(env, Environment):
            log_metric("afterstate/masked", float(env.get_reward() is None))
            for name, value in env._rollouts.components.items():
                log_metric(f"afterstate/{name}", value)
    return [None] * len(environments)


def update_curriculum(curriculum: Curriculum) -> Rewards:
    """For `reward_funcs`. It adds nothing to the reward, and tells the curriculum of each group's rewards."""

    def curriculum_update(environments: Sequence[Environment], **columns: Sequence[object]) -> list[None]:
        names = ("test_uid", "split", "scenario", "level", "family")
        own = [({name: columns[name][at] for name in names}, env.get_reward()) for at, env in enumerate(environments)]
        for row, group in groupby(_of_all_processes(own), itemgetter(0)):
            # An evaluation's rows must not steer the training.
            if row["split"] == "train":
                curriculum.update(row, [reward for _, reward in group])
        return [None] * len(environments)

    return curriculum_update


def _of_all_processes(own: list[T]) -> list[T]:
    """A group may span processes. Each has a curriculum too, and all of those must go on drawing the same rows."""
    distributed = sys.modules.get("torch.distributed")
    if not (distributed and distributed.is_available() and distributed.is_initialized()):
        return own
    shares = [own] * distributed.get_world_size()
    distributed.all_gather_object(shares, own)
    return [each for share in shares for each in share]
