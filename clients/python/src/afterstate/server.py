"""A client for a server's HTTP routes that need no session."""

import ipaddress
import os
import re
from typing import Any
from urllib.parse import quote, urlsplit

import httpx

from .errors import CONNECTION_ERROR, AfterstateError
from .limits import Limits

#: The most tasks that a server lists at once.
_MAX_TASKS_PER_REQUEST = 100_000


def uses_proxies(url: str) -> bool:
    """Whether the environment's proxy settings apply. They do for any server that is not on loopback."""
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host != "localhost"


class Server:
    """A base URL with its token, which defaults to `AFTERSTATE_TOKEN`."""

    def __init__(self, url: str, *, token: str | None = None) -> None:
        if not isinstance(url, str):
            raise TypeError(f"A server's URL is text, such as serve().url, not a {type(url).__name__}.")
        parts = urlsplit(url)
        if not re.fullmatch("(http|ws)s?", parts.scheme) or not parts.hostname or parts.username or parts.query:
            raise ValueError("Write the server's URL like http://127.0.0.1:8000, without credentials or query.")
        self.url = f"{parts.scheme.replace('ws', 'http')}://{parts.netloc}{parts.path.rstrip('/')}"
        self.token = os.environ.get("AFTERSTATE_TOKEN", "").strip() if token is None else token
        if not re.fullmatch("[ -~]*", self.token):
            raise ValueError("The token holds a character that a header can't carry.")
        self.headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        self._root = re.sub("/scenarios/[^/]+(/tools)?$", "", self.url)

    def at(self, scenario: str | None) -> "Server":
        """Returns the `Server` for a scenario's conversation dialect. None keeps this URL's scenario."""
        own = self.url if self.url == self._root else re.sub("(/scenarios/[^/]+)/tools$", r"\1", self.url)
        return Server(own if scenario is None else f"{self._root}/scenarios/{quote(scenario, '')}", token=self.token)

    def scenarios(self) -> list[str]:
        """The names of all the scenarios that the server has loaded."""
        return [each["name"] for each in Server(self._root, token=self.token)._request("/scenarios")["scenarios"]]

    def scenario(self) -> str:
        """The name of this base URL's scenario; at the root, the default one's."""
        return str(self._request("/list_environments")[0])

    def tool_url(self) -> str:
        """The base URL of the tool dialect for this URL's scenario."""
        return f"{self._root}/scenarios/{self.scenario()}/tools"

    def splits(self) -> list[str]:
        return [split["name"] for split in self._request(f"/{self.scenario()}/splits")]

    def levels(self) -> dict[int, list[str]]:
        """Each level, with the names of its families."""
        return {each["level"]: each["families"] for each in self._request(f"/{self.scenario()}/levels")}

    def num_tasks(self, split: str, *, level: int | None = None, family: str | None = None) -> int:
        body = {"split": split, "level": level, "family": family}
        return int(self._request(f"/{self.scenario()}/num_tasks", body)["num_tasks"])

    def tasks(
        self, split: str, start: int, stop: int, *, level: int | None = None, family: str | None = None
    ) -> list[dict[str, Any]]:
        """Each task from `start` up to `stop` as `{id, split, index}`, with its `family` where one generates it."""
        path = f"/{self.scenario()}/task_range"
        body = {"split": split, "level": level, "family": family, "with_family": True}
        parts = (
            {**body, "start": at, "stop": min(at + _MAX_TASKS_PER_REQUEST, stop)}
            for at in range(start, stop, _MAX_TASKS_PER_REQUEST)
        )
        return [task for part in parts for task in self._request(path, part)["tasks"]]

    def limits(self) -> Limits:
        limits = self._request("/limits")
        return Limits(limits["frame_bytes"], limits["json_depth"], limits.get("batch_calls", Limits.batch_calls))

    def _request(self, path: str, body: object = None) -> Any:  # noqa: ANN401 (JSON)
        try:
            response = httpx.request(
                "GET" if body is None else "POST",
                self.url + path,
                json=body,
                headers=self.headers,
                timeout=60,
                trust_env=uses_proxies(self.url),
                # Loading the certificates takes far longer than a request, and plain HTTP has no use for them.
                verify=self.url.startswith("https"),
            )
            reply = response.json()
        except httpx.HTTPError as error:
            raise AfterstateError(CONNECTION_ERROR, f"The connection to {self.url} failed: {error}") from error
        except ValueError as error:
            raise AfterstateError(
                "HTTP_ERROR", f"{self.url} answered HTTP {response.status_code}, and no JSON.", response.status_code
            ) from error
        if response.is_success:
            return reply
        refusal = reply if isinstance(reply, dict) else {}
        detail = refusal.get("detail", f"{self.url} answered HTTP {response.status_code}.")
        raise AfterstateError(refusal.get("code", "HTTP_ERROR"), str(detail), response.status_code)
