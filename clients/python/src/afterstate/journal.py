"""Records an episode's requests, so that replaying them brings a new session to the same state."""

import hashlib
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any

from .errors import REPLAY_ERROR, AfterstateError

#: Sends a request, and returns the reply's parsed data and its raw bytes.
Send = Callable[[str], Awaitable[tuple[dict[str, Any], bytes]]]


def _digest(reply: bytes) -> bytes:
    return hashlib.sha256(reply).digest()


def _opening_digest(data: dict[str, Any]) -> bytes:
    """Hashes only the observation, because the rest of a reset's reply has the episode's id, which a fork changes."""
    return _digest(json.dumps(data["observation"]).encode())


@dataclass
class Journal:
    #: The reset request, and the digest of the observation that it returned.
    reset: str
    opening: bytes
    #: The server's replay key, which changes with its version, scenario, limits and models.
    key: str | None
    episode_id: str | None
    #: Why the episode can't be replayed, or None if it can.
    replay_blocker: str | None
    #: Each step's request, and the digest of its reply.
    steps: list[tuple[str, bytes]] = field(default_factory=list)
    #: The reply that ended the episode, which a server repeats for any later step.
    final: dict[str, Any] | None = None

    @classmethod
    def begin(cls, request: str, data: dict[str, Any]) -> "Journal":
        replay = data.get("replay") or {}
        replay_blocker = None if replay else "it is not deterministic, or the reset said replay=False"
        return cls(request, _opening_digest(data), replay.get("key"), replay.get("episode_id"), replay_blocker)

    def add(self, request: str, data: dict[str, Any], reply: bytes) -> None:
        if self.final:
            return
        if not self.replay_blocker:
            self.steps.append((request, _digest(reply)))
        if data["done"]:
            self.final = data
            if data["observation"].get("system_error"):
                self.forbid_replay("its infrastructure has failed")

    def forbid_replay(self, replay_blocker: str) -> None:
        self.replay_blocker = self.replay_blocker or replay_blocker
        self.steps = []

    def copy(self, episode_id: str | None = None) -> "Journal":
        return replace(self, steps=list(self.steps), episode_id=episode_id or self.episode_id)

    async def replay(self, send: Send) -> None:
        """Sends every request again. Raises `REPLAY_ERROR` unless each reply is the same as before."""
        frame = json.loads(self.reset)
        frame["data"]["episode_id"] = self.episode_id
        data, _ = await send(json.dumps(frame))
        if (data.get("replay") or {}).get("key") != self.key:
            raise _mismatch("the server's version, scenario, limits or models have changed")
        if _opening_digest(data) != self.opening:
            raise _mismatch("the task opened differently")
        for number, (request, digest) in enumerate(self.steps, 1):
            _, reply = await send(request)
            if _digest(reply) != digest:
                raise _mismatch(f"step {number} got another reply. `afterstate check` finds tools that vary")


def _mismatch(why: str) -> AfterstateError:
    return AfterstateError(REPLAY_ERROR, f"The episode's session was lost, and playing it again failed: {why}.")
