"""The Python package of afterstate: `serve` starts a server, and the clients and adapters play its episodes."""

from .blocking import ConversationClient, ToolClient
from .chat import AsyncChat, Chat, Turn
from .clients import AsyncConversationClient, AsyncToolClient
from .curriculum import Curriculum
from .dataset import task_dataset, task_rows
from .errors import AfterstateError, OutageError
from .limits import Limits
from .observations import ConversationObservation, Opening, Result, State, Tool, ToolObservation
from .server import Server
from .serving import Serving, serve
from .trl import environment_factories, environment_factory, log_components, unless_outage, update_curriculum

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
    "OutageError",
    "Result",
    "Server",
    "Serving",
    "State",
    "Tool",
    "ToolClient",
    "ToolObservation",
    "Turn",
    "environment_factories",
    "environment_factory",
    "log_components",
    "serve",
    "task_dataset",
    "task_rows",
    "unless_outage",
    "update_curriculum",
]
