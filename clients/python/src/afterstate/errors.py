"""The errors that the clients raise."""

CONNECTION_ERROR = "CONNECTION_ERROR"
EXECUTION_ERROR = "EXECUTION_ERROR"
REPLAY_ERROR = "REPLAY_ERROR"
SERVE_ERROR = "SERVE_ERROR"
SESSION_ERROR = "SESSION_ERROR"
VALIDATION_ERROR = "VALIDATION_ERROR"


class AfterstateError(RuntimeError):
    """A refused request, an infrastructure failure or a lost connection. Never score such an episode."""

    def __init__(self, code: str, message: str, status: int = 0) -> None:
        super().__init__(code, message)
        #: One of the protocol's codes, `CONNECTION_ERROR`, `REPLAY_ERROR`, `SERVE_ERROR` or `HTTP_ERROR`.
        self.code = code
        self.message = message
        #: The HTTP status, where a route refused the request.
        self.status = status

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


class OutageError(AfterstateError):
    """Signals a masked episode to a trainer that has no other way to be told of one."""
