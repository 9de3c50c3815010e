"""The worlds of open episodes, and the simulated user."""

import contextlib
import signal
from collections.abc import Iterator
from typing import NoReturn

from tau2.data_model.message import UserMessage
from tau2.user import user_simulator
from tau2.user.user_simulator_base import is_valid_user_history_message

from ..channel import Json
from .conversation import Question, answer_with, messages_from, tool_call
from .domains import Environment, domain_named

MAX_TOOL_CPU_SECONDS = 2

_worlds: dict[str, Environment] = {}


def _time_is_up(*_: object) -> NoReturn:
    raise TimeoutError(f"The tool was stopped after {MAX_TOOL_CPU_SECONDS} seconds.")


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    """All episodes share this process, and `calculate` and `grep` take arguments that keep them busy for years."""
    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGVTALRM, _time_is_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_TOOL_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def open_world(world: str, domain: str, task: str) -> Json:
    """Gives the agent's prompt only where it is not the domain's usual one, since it can hold every document."""
    found = domain_named(domain)
    environment = found.started_world(found.tasks[task])
    prompt = found.prompt_in(environment)
    _worlds[world] = environment
    return {"prompt": None if prompt == found.prompt else prompt}


def call_tool(world: str, name: str, arguments: Json, requestor: str) -> Json:
    if world not in _worlds:
        return {"lost": True}
    environment = _worlds[world]
    toolkit = environment.user_tools if requestor == "user" else environment.tools
    try:
        with _time_limit():
            result = environment.get_response(tool_call("call", name, arguments, requestor))
        content, failed = result.content, result.error
    except (ValueError, TimeoutError, RecursionError) as error:
        # The benchmark catches what a tool raises. This is a result that the arguments made impossible to write.
        content, failed = f"Error: {type(error).__name__} in writing the result.", True
    # The orchestrator does so after every step, and `get_response` only after a call that went through.
    environment.sync_tools()
    known = toolkit is not None and toolkit.has_tool(name)
    return {"content": content, "error": ("execution_error" if known else "tool_not_found") if failed else None}


def close_world(world: str) -> None:
    _worlds.pop(world, None)


def user_request(domain: str, task: str, messages: list[Json]) -> Json:
    """What the benchmark's user asks its model at the end of this conversation."""
    found = domain_named(domain)
    user = found.user(found.tasks[task])
    *earlier, last = filter(is_valid_user_history_message, messages_from(messages))
    answer_with(user_simulator, None)
    try:
        user.generate_next_message(last, user.get_init_state(earlier))
    except Question as question:
        return {"messages": question.messages, "tools": question.tool_names}
    raise RuntimeError("the benchmark's user asked no model")


def user_stops(text: str) -> bool:
    return bool(user_simulator.UserSimulator.is_stop(UserMessage(role="user", content=text)))
