"""The worlds of open episodes, and the simulated user."""

import contextlib
import signal
from collections.abc import Iterator
from typing import NoReturn

from tau2.data_model.message import UserMessage
from tau2.user import user_simulator
from tau2.user.user_simulator_base import is_valid_user_history_message

from ..channel import Json
from .conversation import ModelRequested, messages_from, stub_model, tool_call
from .domains import Environment, domain_named

MAX_TOOL_CPU_SECONDS = 2

_worlds: dict[str, Environment] = {}


def _raise_timeout(*_: object) -> NoReturn:
    raise TimeoutError(f"The tool was stopped after {MAX_TOOL_CPU_SECONDS} seconds.")


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    """Limits a tool's CPU time. All episodes share this process, and `calculate` or `grep` can run for ever."""
    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGVTALRM, _raise_timeout)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_TOOL_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def open_world(world: str, domain: str, task: str) -> Json:
    """Opens a world. The prompt can hold every document, so it is returned only if it differs from the domain's."""
    loaded = domain_named(domain)
    environment = loaded.started_world(loaded.tasks[task])
    prompt = loaded.prompt_in(environment)
    _worlds[world] = environment
    return {"prompt": None if prompt == loaded.prompt else prompt}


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
        # The benchmark catches a tool's own errors. These come from a result that the agent's arguments made impossible
        # to serialise.
        content, failed = f"Error: {type(error).__name__} in writing the result.", True
    # The benchmark's orchestrator syncs after every step, but `get_response` does so only after a successful call.
    environment.sync_tools()
    known = toolkit is not None and toolkit.has_tool(name)
    return {"content": content, "error": ("execution_error" if known else "tool_not_found") if failed else None}


def close_world(world: str) -> None:
    _worlds.pop(world, None)


def user_request(domain: str, task: str, messages: list[Json]) -> Json:
    """The request that the benchmark's user simulator would send to its model after these messages."""
    loaded = domain_named(domain)
    user = loaded.user(loaded.tasks[task])
    *earlier, last = filter(is_valid_user_history_message, messages_from(messages))
    stub_model(user_simulator, None)
    try:
        user.generate_next_message(last, user.get_init_state(earlier))
    except ModelRequested as question:
        return {"messages": question.messages, "tools": question.tool_names}
    raise RuntimeError("the benchmark's user asked no model")


def user_stops(text: str) -> bool:
    return bool(user_simulator.UserSimulator.is_stop(UserMessage(role="user", content=text)))
