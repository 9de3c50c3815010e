import json
import math

import inspect_ai
import pytest
from afterstate.inspect_ai import components, verdict
from chat_hosts import DONE, LOOK, Contract, Rollout, Run, command, following, note, open_sessions
from conftest import ROOT
from inspect_ai.log import read_eval_log
from scripted_endpoint import Refusal, endpoint
from solutions import call


@pytest.fixture(autouse=True)
def local(monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "none")


def inspect_eval(folder, model_url, *arguments, task="afterstate/episodes", **settings):
    model = ["--model", "openai-api/local/script", "--model-base-url", model_url, "--max-samples", 1]
    logs = ["--log-dir", folder / "logs", "--log-format", "json", "--display", "none"]
    choices = [word for key, value in settings.items() for word in ("-T", f"{key}={value_text(value)}")]
    command("inspect", "eval", task, *model, *logs, *choices, *arguments)
    [path] = (folder / "logs").glob("*.json")
    log = read_eval_log(path)
    assert log.status == "success"
    return log


def value_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def rollout(sample):
    score = (sample.scores or {}).get("verdict")
    reward = None if not score or math.isnan(score.value) else score.value
    return Rollout(sample.id, reward, sample.error and sample.error.message)


def run_of(log):
    means = {score.name: score.metrics["mean"].value for score in log.results.scores}
    return Run([rollout(each) for each in log.samples], means.pop("verdict"), means)


class TestInspect(Contract):
    def run(self, folder, url, model_url, *, rollouts=1, max_turns=None, **settings):
        limit = ["--message-limit", 2 + 2 * max_turns] if max_turns else []
        settings = {"url": url, "split": "train"} | settings
        return run_of(inspect_eval(folder, model_url, "--epochs", rollouts, *limit, **settings))

    @pytest.mark.parametrize(
        ("limit", "turns"),
        [(["--token-limit", 200], [note, LOOK]), (["--time-limit", 2], [lambda request: note(request, wait_ms=2000)])],
        ids=["tokens", "time"],
    )
    def test_a_limit_has_the_episode_graded_as_it_stands(self, tmp_path, url, limit, turns):
        with endpoint(following(*turns)) as model_url:
            [sample] = inspect_eval(tmp_path, model_url, *limit, url=url, split="train", size=1).samples
        assert sample.limit.type == limit[0].split("-")[2]
        assert rollout(sample) == Rollout("vault:train-0", 1, None)
        assert open_sessions(url) == 0

    def test_a_failure_stays_unscored_when_errors_are_scored_and_when_the_log_is_scored_again(self, tmp_path, url):
        endings = iter([DONE, call("crash", "{}"), Refusal(404, "The model is gone.")])
        with endpoint(following(note, lambda request: next(endings))) as model_url:
            log = inspect_eval(tmp_path, model_url, "--score-on-error", url=url, split="train", size=3)
        again = inspect_ai.score(log, [verdict(), components()], action="overwrite", model="mockllm/model")
        for run in map(run_of, (log, again)):
            assert ([each.reward for each in run.rollouts], run.mean) == ([1, None, None], 1)

    def test_the_example_plays_an_outage_again(self, tmp_path, url, monkeypatch):
        endings = iter([call("crash", "{}"), DONE])
        monkeypatch.chdir(ROOT / "examples/trainers")
        with endpoint(following(note, lambda request: next(endings))) as model_url:
            choices = {"task": "inspect_task.py", "url": url, "split": "train", "level": 0}
            [sample] = inspect_eval(tmp_path, model_url, "--retry-on-error=1", "--limit", 1, **choices).samples
        assert (rollout(sample).reward, len(sample.error_retries)) == (1, 1)
