"""Decides how long to retry against a server that is down, full or draining."""

import asyncio
import time

from .errors import CONNECTION_ERROR, SESSION_ERROR, AfterstateError

#: The errors that may go away on a retry.
TRANSIENT_CODES = (CONNECTION_ERROR, "CAPACITY_REACHED", SESSION_ERROR)
_RETRY_SECONDS = 0.25

#: The time at which each server's current outage was first seen by this process, by URL.
_outage_starts: dict[str, float] = {}


class Patience:
    """How long to wait for the server at `url`.

    The time counts from the start of the outage, so a whole batch waits once, and not once for each rollout.
    """

    def __init__(self, seconds: float, url: str = "") -> None:
        self._seconds = seconds
        self._url = url

    def renew(self) -> None:
        """Records that the server has answered, which ends its outage."""
        _outage_starts.pop(self._url, None)

    def lasts(self) -> bool:
        """Whether there is time left. The first call in an outage starts the clock."""
        now = time.monotonic()
        return now - _outage_starts.setdefault(self._url, now) < self._seconds

    async def wait_or_raise(self, error: AfterstateError) -> None:
        """Sleeps until the next retry. Raises `error` if it is not transient, or if the time has run out."""
        # A proxy answers 502 or 503 for a server that is down.
        if not (error.code in TRANSIENT_CODES or error.status >= 500) or not self.lasts():
            raise error
        await asyncio.sleep(_RETRY_SECONDS)
