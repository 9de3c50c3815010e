"""Typed clients and a TRL environment for an afterstate server."""

from .blocking import ConversationClient, ToolClient
from .clients import AsyncConversationClient, AsyncToolClient
from .dataset import task_dataset, task_rows
from .errors import AfterstateError
from .limits import Limits
from .observations import ConversationObservation, Opening, Result, State, Tool, ToolObservation
from .server import Server
from .trl import environment_factory, unless_outage

__all__ = [
    "AfterstateError",
    "AsyncConversationClient",
    "AsyncToolClient",
    "ConversationClient",
    "ConversationObservation",
    "Limits",
    "Opening",
    "Result",
    "Server",
    "State",
    "Tool",
    "ToolClient",
    "ToolObservation",
    "environment_factory",
    "task_dataset",
    "task_rows",
    "unless_outage",
]
