"""Serves afterstate from Python, and gives its episodes to clients and trainers."""

from .blocking import ConversationClient, ToolClient
from .chat import AsyncChat, Chat, Turn
from .clients import AsyncConversationClient, AsyncToolClient
from .curriculum import Curriculum
from .dataset import task_dataset, task_rows
from .errors import AfterstateError
from .limits import Limits
from .observations import ConversationObservation, Opening, Result, State, Tool, ToolObservation
from .server import Server
from .trl import environment_factories, environment_factory, unless_outage

__all__ = [
    "AfterstateError",
    "AsyncChat",
    "AsyncConversationClient",
    "AsyncToolClient",
    "Chat",
    "ConversationClient",
    "ConversationObservation",
    "Curriculum",
    "Limits",
    "Opening",
    "Result",
    "Server",
    "State",
    "Tool",
    "ToolClient",
    "ToolObservation",
    "Turn",
    "environment_factories",
    "environment_factory",
    "task_dataset",
    "task_rows",
    "unless_outage",
]
