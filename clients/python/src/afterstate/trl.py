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
class _EnvironmentSpec:
    """Everything needed to build an environment class, so that another process can do so without the server."""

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


class _GeneratedClass(type):
    """The metaclass of the environment classes, which lets them be pickled.

    pickle normally finds a class by name, which fails for one built at run time. A metaclass can register a reducer.
    """


class Environment(metaclass=_GeneratedClass):
    """The base of the environment classes.

    TRL offers the model every public method except `reset` and `get_reward` as a tool, so it must have no others.
    """

    _spec: ClassVar[_EnvironmentSpec]

    def __init__(self) -> None:
        spec, server = self._spec, self._spec.server
        client = AsyncToolClient(
            server.url, token=server.token, limits=spec.limits, timeout=spec.timeout, patience=spec.patience
        )
        self._rollouts = Rollouts(client, Patience(spec.patience, server.url))

    def reset(self, /, **row: object) -> str:
        """Starts the row's task, and returns its request, preceded by the instructions if the prompt lacks them."""
        keys = _reset_keys_for(row, self._spec)
        if not names_a_task(keys):
            warnings.warn("The row names no task, so all such rows get the same one. See task_dataset.", stacklevel=2)
        opening = submit(self._rollouts.start(keys)).result()
        if opening is None:
            return UNAVAILABLE
        _check_tools(opening, keys["level"], self._spec)
        prompt = row.get("prompt")
        given = [each.get("content") for each in prompt if isinstance(each, dict)] if isinstance(prompt, list) else []
        has_instructions = any(isinstance(text, str) and opening.instructions in text for text in given)
        return well_formed(opening.task if has_instructions else f"{opening.instructions}\n\n{opening.task}")

    def get_reward(self) -> float | None:
        """Ends the episode if necessary, and returns its reward. After an outage that is None, which TRL masks."""
        return submit(self._rollouts.reward()).result()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """Exists so that type checkers accept calls of the generated tool methods."""
        raise AttributeError(f"{type(self).__name__} has no tool {name!r}.")


def _reset_keys_for(row: Mapping[str, object], spec: _EnvironmentSpec) -> dict[str, object]:
    """Builds the reset keys for a row.

    A row whose `scenario` is none of the server's may come from another dataset, so its `scenario`, `level` and
    `family` columns are ignored.
    """
    scenario = row.get("scenario")
    if isinstance(scenario, str) and scenario in spec.others:
        raise ValueError(f"The row is of {scenario}, and this environment plays {spec.scenario}. {_USE_FACTORIES}")
    own = reset_keys(row, "level", "family") if scenario == spec.scenario else reset_keys(row)
    unused = reset_keys(row, "scenario", "level", "family").keys() - own.keys()
    if unused and scenario != spec.scenario and "test_uid" not in own:
        warnings.warn(
            f"The row's {' and '.join(sorted(unused))} chose nothing, since its scenario is not {spec.scenario!r}. "
            f"It plays {spec.scenario} at level {spec.level}.",
            stacklevel=3,
        )
    return spec.keys | {"level": spec.level} | own


def _check_tools(opening: Opening, level: object, spec: _EnvironmentSpec) -> None:
    """Raises or warns if the task has tools that this class lacks.

    Each level, and each domain of a benchmark, has its own tools, but a class offers the same set for every row.
    """
    lacking = {tool.name for tool in opening.tools} - {tool.name for tool in spec.tools}
    if lacking and level != spec.level:
        raise ValueError(
            f"The row is of level {level}, and this environment has the tools of level {spec.level}. {_USE_FACTORIES}"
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
    return _build_class(
        _EnvironmentSpec(
            tool_server, scenario, level or 0, others, tools, limits, {**keys}, concurrent, patience, timeout
        )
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


def _build_class(spec: _EnvironmentSpec) -> type[Environment]:
    members: dict[str, object] = {"_spec": spec}
    for tool in spec.tools:
        name = tool.name
        if name.startswith("_") or name in ("reset", "get_reward"):
            name = free_name(f"tool_{name}", {*members, *(each.name for each in spec.tools)})
        members[name] = _tool_method(name, tool, spec.concurrent)
    # TRL logs the reward under the class's name.
    return type(environment_name(spec.scenario, spec.level), (Environment,), members)


def _reduce_class(cls: type) -> str | tuple[Any, ...]:
    """Pickles a generated class as its spec. A subclass that a program defines is pickled by name, as usual."""
    spec = vars(cls).get("_spec")
    return (_build_class, (spec,)) if spec else cls.__qualname__


copyreg.pickle(_GeneratedClass, _reduce_class)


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
        for row, group in groupby(_gather_from_all_processes(own), itemgetter(0)):
            # An evaluation's rows must not steer the training.
            if row["split"] == "train":
                curriculum.update(row, [reward for _, reward in group])
        return [None] * len(environments)

    return curriculum_update


def _gather_from_all_processes(own: list[T]) -> list[T]:
    """Gathers the values of all processes.

    A group may be split across processes, and each process's curriculum needs the same updates to draw the same rows.
    """
    distributed = sys.modules.get("torch.distributed")
    if not (distributed and distributed.is_available() and distributed.is_initialized()):
        return own
    shares = [own] * distributed.get_world_size()
    distributed.all_gather_object(shares, own)
    return [each for share in shares for each in share]
