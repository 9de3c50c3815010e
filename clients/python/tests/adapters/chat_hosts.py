"""Shared tests for every trainer that calls a chat endpoint. Each one's test file subclasses `Contract`."""

import json
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from importlib.metadata import entry_points
from statistics import fmean
from unittest.mock import patch

import httpx
import pytest
from afterstate import task_rows
from conftest import VAULT, serving
from scripted_endpoint import Refusal, endpoint, request_of, turn_of
from solutions import call, solutions, turns_of

TOKEN = "hush-7f3a91"
DONE = {"content": "Noted. <DONE>"}
LOOK = call("list_notes", "{}")
TOO_LONG = Refusal(400, "This model's maximum context length is 512 tokens. However, you requested 600 tokens.")


@dataclass
class Rollout:
    test_uid: str
    #: None where the host has no score for it.
    reward: float | None
    error: str | None


@dataclass
class Run:
    """What the host has saved. The means are its own."""

    rollouts: list[Rollout]
    mean: float
    component_means: dict[str, float]


def command(name, *arguments):
    """Runs an installed command in this process, so that imports happen once and a leaked socket stays visible."""
    [script] = entry_points(group="console_scripts", name=name)
    with patch.object(sys, "argv", [name, *map(str, arguments)]):
        try:
            script.load()()
        except SystemExit as ended:
            assert not ended.code


def open_sessions(url, token=""):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    metrics = httpx.get(f"{url}/metrics", headers=headers, trust_env=False).text
    counts = re.findall(r"^afterstate_sessions\b\S* (\d+)", metrics, re.MULTILINE)
    assert counts
    return sum(map(int, counts))


def note(request, **more):
    """The call that solves a generated task of the vault."""
    return call("add_note", json.dumps({"text": request_of(request)[len("Note ") : -1], **more}))


def following(*turns):
    def script(request):
        turn = turns[turn_of(request)]
        return turn(request) if callable(turn) else turn

    return script


def cut_off(request):
    return note(request) | {"finish_reason": "length"}


MALFORMED = {
    "unknown tool": call("nope", "{}"),
    "wrong type": call("add_note", '{"text": 3}'),
    "broken JSON": call("add_note", '{"text": '),
    "no object": call("add_note", "[1]"),
    "a date": call("add_note", "2026-05-19"),
    "not a number": call("add_note", '{"text": NaN}'),
    "half a pair": call("nope", '{"text": "\\ud800"}'),
}
#: By name, the model's turns and the reward.
CASES = {name: ([message, note, DONE], 1) for name, message in MALFORMED.items()} | {
    "too deep to parse": ([note, call("add_note", '{"text": ' + "[" * 20_000 + "]" * 20_000 + "}"), DONE], 1),
    "nothing": ([DONE], 0),
    "silence": ([{"content": ""}], 0),
    "out of context when solved": ([note, TOO_LONG], 1),
    "out of context when not": ([LOOK, TOO_LONG], 0),
    "out of tokens when solved": ([note, cut_off], 1),
    "out of tokens when not": ([cut_off], 0),
    "out of the scenario's turns": ([LOOK] * 8, 0),
    "a tool fails": ([note, call("crash", "{}")], None),
    "the endpoint fails": ([note, Refusal(404, "The model is gone.")], None),
    "no room for the prompt": ([TOO_LONG], None),
}


class Contract:
    def run(self, folder, url, model_url, *, rollouts=1, max_turns=None, **settings):
        """Runs the host's own command, one rollout at a time, with all its files under `folder`. Gives a `Run`."""
        raise NotImplementedError

    @pytest.fixture(autouse=True)
    def at_home(self, tmp_path, monkeypatch):
        """Gives the host an empty home, so that it finds none of the developer's accounts and leaves no files."""
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.chdir(tmp_path)

    def test_the_solution_gets_1_and_doing_nothing_0_in_each_rows_own_world(self, tmp_path, monkeypatch):
        choices = {"mix": {"travel": 1, "retail": 1}, "level": [0, 1], "size": 4}
        known = solutions(("travel", "retail"), (0, 1), 1)
        monkeypatch.setenv("OTHER_TOKEN", TOKEN)
        with serving("travel", "retail", env={**os.environ, "AFTERSTATE_TOKEN": TOKEN}) as server:
            rows = {
                row["messages"][1]["content"]: row
                for row in task_rows(server.url, **choices, opening=True, token=TOKEN)
            }
            begun, last_seen = Counter(), {}

            def script(request):
                row = rows[request_of(request)]
                begun[row["test_uid"]] += turn_of(request) == 0
                if begun[row["test_uid"]] == 2:
                    return DONE
                last_seen[row["test_uid"]] = request
                return turns_of(known[row["test_uid"]])[turn_of(request)]

            with endpoint(script) as model_url:
                run = self.run(tmp_path, server.url, model_url, rollouts=2, token_var="OTHER_TOKEN", **choices)
            assert open_sessions(server.url, TOKEN) == 0

        assert sorted((each.test_uid, each.reward) for each in run.rollouts) == [
            (uid, reward) for uid in sorted(known) for reward in (0, 1)
        ]
        assert (run.mean, run.component_means["state"]) == (0.5, 0.5)
        for row in rows.values():
            request = last_seen[row["test_uid"]]
            assert [each["function"]["name"] for each in request["tools"]] == [
                each["function"]["name"] for each in row["tools"]
            ]
            assert [(each["role"], each["content"] or "") for each in request["messages"]] == [
                (each["role"], each["content"]) for each in known[row["test_uid"]][:-1]
            ]
        assert any(each["role"] == "user" for request in last_seen.values() for each in request["messages"][2:])
        saved = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
        assert any(b"travel:train-0" in text for text in saved)
        assert not any(TOKEN.encode() in text for text in saved)

    def test_the_models_mistakes_and_limits_are_scored_and_failures_are_not(self, tmp_path, url):
        rows = task_rows(url, size=len(CASES), opening=True)
        names = {row["messages"][1]["content"]: name for row, name in zip(rows, CASES, strict=True)}
        answers = {}

        def script(request):
            name = names[request_of(request)]
            if turn_of(request) == 1:
                answers[name] = request["messages"][-1]
            return following(*CASES[name][0])(request)

        with endpoint(script) as model_url:
            run = self.run(tmp_path, url, model_url, size=len(CASES))
        played = {each.test_uid: each for each in run.rollouts}
        ends = {name: played[row["test_uid"]] for row, name in zip(rows, CASES, strict=True)}
        assert {name: each for name, each in ends.items() if each.reward != CASES[name][1]} == {}
        assert run.mean == pytest.approx(fmean(reward for _, reward in CASES.values() if reward is not None))
        assert run.component_means["state"] == pytest.approx(run.mean)
        assert all(answers[name]["role"] == "tool" and answers[name]["content"] for name in MALFORMED)
        assert "The model is gone" in ends["the endpoint fails"].error
        assert "context" in ends["no room for the prompt"].error
        assert "MARKER" not in ends["a tool fails"].error
        assert open_sessions(url) == 0

    def test_a_lost_server_is_masked_in_mid_episode_and_at_reset(self, tmp_path):
        with serving(VAULT) as server:
            begun = []

            def look(request):
                begun.append(request)
                return LOOK

            def note_or_lose(request):
                if len(begun) == 2:
                    server.kill()
                    server.wait()
                return note(request)

            with endpoint(following(look, note_or_lose, DONE)) as model_url:
                run = self.run(tmp_path, server.url, model_url, rollouts=3, size=1, patience=0)
        assert len(begun) == 2
        assert Counter(each.reward for each in run.rollouts) == {1: 1, None: 2}
        assert all(server.url in each.error for each in run.rollouts if each.reward is None)
        assert (run.mean, run.component_means["state"]) == (1, 1)

    def test_the_hosts_turn_limit_has_the_episode_graded_with_the_chosen_options(self, tmp_path, url):
        options = {"reward": "progress", "coerce_arguments": True, "split": "validation", "family": "MARKER-family"}
        with endpoint(following(LOOK, lambda request: note(request, wait_ms="1"), note)) as model_url:
            run = self.run(tmp_path, url, model_url, max_turns=2, size=1, start=1, **options)
        assert run.rollouts == [Rollout("vault:validation-001", 1, None)]
        assert open_sessions(url) == 0
