"""Blocking versions of the clients, for code without an event loop. They also work inside one, as in a notebook."""

import copy
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from .background import submit
from .clients import AsyncConversationClient, AsyncSession, AsyncToolClient
from .limits import Limits

P = ParamSpec("P")
T = TypeVar("T")
SessionT = TypeVar("SessionT", bound="Session")


def _blocking(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate["Session", P], T]:
    @wraps(method)
    def call(self: "Session", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return submit(method(self._inner, *args, **kwargs)).result()

    return call


class Session:
    """The blocking version of `AsyncSession`, with the same arguments."""

    _async_class: type[AsyncSession]

    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        limits: Limits | None = None,
        timeout: float = 600,
        patience: float = 60,
    ) -> None:
        self._inner = self._async_class(url, token=token, limits=limits, timeout=timeout, patience=patience)

    list_tools = _blocking(AsyncSession.list_tools)
    state = _blocking(AsyncSession.state)
    agent_url = _blocking(AsyncSession.agent_url)
    close = _blocking(AsyncSession.close)

    def fork(self: SessionT) -> SessionT:
        """Returns a client for an independent copy of the running episode. It must be closed too."""
        forked = copy.copy(self)
        forked._inner = submit(self._inner.fork()).result()
        return forked

    def __enter__(self: SessionT) -> SessionT:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class ToolClient(Session):
    """The blocking version of `AsyncToolClient`."""

    _async_class = AsyncToolClient
    reset = _blocking(AsyncToolClient.reset)
    call_tool = _blocking(AsyncToolClient.call_tool)
    finish = _blocking(AsyncToolClient.finish)


class ConversationClient(Session):
    """The blocking version of `AsyncConversationClient`."""

    _async_class = AsyncConversationClient
    reset = _blocking(AsyncConversationClient.reset)
    step = _blocking(AsyncConversationClient.step)
    call_tool = _blocking(AsyncConversationClient.call_tool)
    call_tools = _blocking(AsyncConversationClient.call_tools)
    say = _blocking(AsyncConversationClient.say)
    finish = _blocking(AsyncConversationClient.finish)
