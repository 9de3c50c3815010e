"""Has the benchmark's evaluator grade a conversation, and keeps the worlds that it compared."""

from typing import Any

from tau2.data_model.simulation import SimulationRun
from tau2.evaluator import evaluator, evaluator_nl_assertions
from tau2.evaluator.evaluator import EvaluationType, evaluate_simulation
from tau2.registry import registry

from ..channel import Json, describe
from .conversation import Message, Question, answer_with, messages_from, tool_call
from .domains import Domain, Environment, Task, domain_named
from .remember import remembered
from .rows import changes

RewardInfo = Any

GRADED_ENDINGS = ("user_stop", "agent_stop")

# The evaluator finds a domain's constructor by name. This one builds whatever world it is told to.
WORLDS = "afterstate"
registry.register_domain(lambda build, solo_mode=False: build(), WORLDS)

# Listing a toolkit's tools builds two models for each. The evaluator adds to the answer, so it gets a copy.
_tool_types = remembered(evaluator.get_tool_types, type)
evaluator.get_tool_types = lambda toolkit: dict(_tool_types(toolkit))


def _basis(task: Task) -> list[str]:
    return [part.value for part in task.evaluation_criteria.reward_basis] if task.evaluation_criteria else []


def judged_assertions(task: Task) -> list[str]:
    return list(task.evaluation_criteria.nl_assertions or []) if "NL_ASSERTION" in _basis(task) else []


def _evaluate(
    domain: Domain, task: Task, messages: list[Message], ending: str, kind: str = "all", strict: bool = True
) -> tuple[RewardInfo, list[Environment]]:
    """The reward, with the replayed world and the golden one where the evaluator built them."""
    worlds: list[Environment] = []

    def build() -> Environment:
        worlds.append(domain.new_world(task))
        return worlds[-1]

    simulation = SimulationRun(
        id="", task_id=task.id, start_time="", end_time="", duration=0, termination_reason=ending, messages=messages
    )
    reward = evaluate_simulation(
        simulation=simulation,
        # A tool may keep an argument of a golden call, and change it later.
        task=task.model_copy(deep=True),
        evaluation_type=EvaluationType(kind),
        solo_mode=False,
        domain=WORLDS,
        env_kwargs={"build": build},
        strict_replay=strict,
    )
    # The first is only asked for the types of its tools.
    return reward, worlds[1:]


def idle_passes(domain: Domain, task: Task) -> bool:
    """False where that is for a judge to say."""
    return not judged_assertions(task) and _evaluate(domain, task, [], "user_stop")[0].reward == 1


def _played_golden(domain: Domain, task: Task) -> Environment:
    """The evaluator's golden world is never synced, which shows where the user has a database of its own."""
    world = domain.started_world(task)
    for action in task.evaluation_criteria.actions or []:
        world.get_response(tool_call("golden", action.name, action.arguments, action.requestor))
    return world


def _rows(domain: Domain, task: Task, messages: list[Message], worlds: list[Environment]) -> Json:
    """What the episode and the golden actions changed. Where that can't be told, the verdict stands without it."""
    try:
        # An episode that was cut short scores 0 unseen, and still has rows to show.
        replayed, golden = worlds or _evaluate(domain, task, messages, "agent_stop", "env", strict=False)[1]
        start = domain.started_world(task)
        if "DB" not in _basis(task):
            golden = _played_golden(domain, task)
        return {"actual": changes(start, replayed), "golden": changes(start, golden)}
    except Exception:
        return {"actual": [], "golden": []}


def _graded(domain: Domain, task: Task, messages: list[Message], ending: str) -> Json:
    try:
        (reward, worlds), differs = _evaluate(domain, task, messages, ending), False
    except ValueError:
        # A recorded result is not what the tool says now. The benchmark grades old results in this way too.
        (reward, worlds), differs = _evaluate(domain, task, messages, ending, strict=False), True
    return {"reward": reward.model_dump(mode="json"), "replayDiffers": differs, **_rows(domain, task, messages, worlds)}


def grade(domain: str, task: str, messages: list[Json], ending: str, judgement: str | None = None) -> Json:
    """Answers with `question` when it needs the judge, whose reply then comes as `judgement`."""
    found = domain_named(domain)
    chosen, conversation = found.tasks[task], messages_from(messages)
    answer_with(evaluator_nl_assertions, judgement)
    if ending in GRADED_ENDINGS and judged_assertions(chosen):
        try:
            evaluator_nl_assertions.NLAssertionsEvaluator.calculate_reward(task=chosen, full_trajectory=conversation)
        except Question as question:
            return {"question": question.messages}
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return {"unreadable": describe(error)}
    try:
        return _graded(found, chosen, conversation, ending)
    except (OSError, MemoryError):
        raise
    except Exception as error:
        # This raises too when the task is at fault. Otherwise it is something that the episode stored.
        _evaluate(found, chosen, [], "agent_stop", "env")
        return {"crashed": describe(error)}
