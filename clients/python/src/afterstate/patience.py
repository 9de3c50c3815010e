"""Waiting for a server that is down, full or draining."""

import asyncio
import time

from .errors import CONNECTION_ERROR, SESSION_ERROR, AfterstateError

#: The failures that may pass by themselves.
PASSING = (CONNECTION_ERROR, "CAPACITY_REACHED", SESSION_ERROR)
_RETRY_SECONDS = 0.25

#: When each server that is out now first failed this process, by URL.
_outages: dict[str, float] = {}


class Patience:
    """How long to wait for the server at `url`. It counts from the outage's start, so a whole batch waits once."""

    def __init__(self, seconds: float, url: str = "") -> None:
        self._seconds = seconds
        self._url = url

    def renew(self) -> None:
        _outages.pop(self._url, None)

    def lasts(self) -> bool:
        now = time.monotonic()
        return now - _outages.setdefault(self._url, now) < self._seconds

    async def wait_or_raise(self, error: AfterstateError) -> None:
        """Returns when it is time for another try."""
        # A proxy answers 502 or 503 for a server that is down.
        if not (error.code in PASSING or error.status >= 500) or not self.lasts():
            raise error
        await asyncio.sleep(_RETRY_SECONDS)
