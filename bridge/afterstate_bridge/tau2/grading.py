"""Grades a conversation with the benchmark's evaluator, and reports the changes in the worlds that it compared."""

from typing import Any

from tau2.data_model.simulation import SimulationRun
from tau2.evaluator import evaluator, evaluator_nl_assertions
from tau2.evaluator.evaluator import EvaluationType, evaluate_simulation
from tau2.registry import registry

from ..channel import Json, describe_error
from .conversation import Message, ModelRequested, messages_from, stub_model, tool_call
from .domains import Domain, Environment, Task, domain_named
from .memoize import memoize
from .row_changes import row_changes

RewardInfo = Any

GRADED_ENDINGS = ("user_stop", "agent_stop")

# The evaluator looks up a domain's constructor by name. This domain's constructor calls the `build` that it is given,
# so that `_evaluate` can supply the worlds and keep them.
PROXY_DOMAIN = "afterstate"
registry.register_domain(lambda build, solo_mode=False: build(), PROXY_DOMAIN)

# Listing a toolkit's tools builds two pydantic models for each, so the result is cached. The evaluator changes the
# result, so it gets a copy.
_tool_types = memoize(evaluator.get_tool_types, type)
evaluator.get_tool_types = lambda toolkit: dict(_tool_types(toolkit))


def _reward_basis(task: Task) -> list[str]:
    return [part.value for part in task.evaluation_criteria.reward_basis] if task.evaluation_criteria else []


def judged_assertions(task: Task) -> list[str]:
    return list(task.evaluation_criteria.nl_assertions or []) if "NL_ASSERTION" in _reward_basis(task) else []


def _evaluate(
    domain: Domain, task: Task, messages: list[Message], ending: str, kind: str = "all", strict: bool = True
) -> tuple[RewardInfo, list[Environment]]:
    """Returns the reward, and the replayed and golden worlds if the evaluator built them."""
    worlds: list[Environment] = []

    def build() -> Environment:
        worlds.append(domain.new_world(task))
        return worlds[-1]

    simulation = SimulationRun(
        id="", task_id=task.id, start_time="", end_time="", duration=0, termination_reason=ending, messages=messages
    )
    reward = evaluate_simulation(
        simulation=simulation,
        # The task is copied because a tool may keep an argument of a golden call and change it later.
        task=task.model_copy(deep=True),
        evaluation_type=EvaluationType(kind),
        solo_mode=False,
        domain=PROXY_DOMAIN,
        env_kwargs={"build": build},
        strict_replay=strict,
    )
    # The evaluator uses its first world only to list the types of the tools.
    return reward, worlds[1:]


def idle_passes(domain: Domain, task: Task) -> bool:
    """Whether doing nothing passes the task. This is False for any task that needs a judge."""
    return not judged_assertions(task) and _evaluate(domain, task, [], "user_stop")[0].reward == 1


def _synced_golden_world(domain: Domain, task: Task) -> Environment:
    """Replays the golden calls. The evaluator never syncs its golden world, which leaves a user's database stale."""
    world = domain.started_world(task)
    for action in task.evaluation_criteria.actions or []:
        world.get_response(tool_call("golden", action.name, action.arguments, action.requestor))
    return world


def _changed_rows(domain: Domain, task: Task, messages: list[Message], worlds: list[Environment]) -> Json:
    """The rows that the episode and the golden calls changed. On any error both are empty, and the verdict stands."""
    try:
        # The evaluator gives 0 to an episode that was cut short without replaying it, so it is replayed here.
        replayed, golden = worlds or _evaluate(domain, task, messages, "agent_stop", "env", strict=False)[1]
        start = domain.started_world(task)
        if "DB" not in _reward_basis(task):
            golden = _synced_golden_world(domain, task)
        return {"actual": row_changes(start, replayed), "golden": row_changes(start, golden)}
    except Exception:
        return {"actual": [], "golden": []}


def _grade_with_rows(domain: Domain, task: Task, messages: list[Message], ending: str) -> Json:
    try:
        (reward, worlds), differs = _evaluate(domain, task, messages, ending), False
    except ValueError:
        # A tool's result on replay differs from the recorded one. The benchmark regrades old results leniently too.
        (reward, worlds), differs = _evaluate(domain, task, messages, ending, strict=False), True
    return {
        "reward": reward.model_dump(mode="json"),
        "replayDiffers": differs,
        **_changed_rows(domain, task, messages, worlds),
    }


def grade(domain: str, task: str, messages: list[Json], ending: str, judgement: str | None = None) -> Json:
    """Returns `question` if the judge is needed. afterstate then calls again, with the judge's reply as `judgement`."""
    loaded = domain_named(domain)
    chosen, conversation = loaded.tasks[task], messages_from(messages)
    stub_model(evaluator_nl_assertions, judgement)
    if ending in GRADED_ENDINGS and judged_assertions(chosen):
        try:
            evaluator_nl_assertions.NLAssertionsEvaluator.calculate_reward(task=chosen, full_trajectory=conversation)
        except ModelRequested as question:
            return {"question": question.messages}
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return {"unreadable": describe_error(error)}
    try:
        return _grade_with_rows(loaded, chosen, conversation, ending)
    except (OSError, MemoryError):
        raise
    except Exception as error:
        # If the task is at fault, grading an empty episode raises too. If not, something that the episode stored is.
        _evaluate(loaded, chosen, [], "agent_stop", "env")
        return {"crashed": describe_error(error)}
