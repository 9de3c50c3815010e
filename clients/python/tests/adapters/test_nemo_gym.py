"""Runs the example through `gym env start` and `gym eval run`. Each test starts its servers anew."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import httpx
import pytest
import ray
from afterstate import task_rows
from afterstate.nemo_gym import write_dataset
from chat_hosts import DONE, Contract, Rollout, Run, following, note
from conftest import ROOT
from scripted_endpoint import endpoint, turn_of
from solutions import call

GYM = Path(sys.executable).with_name("gym")
AGENT = "afterstate_agent.responses_api_agents.afterstate_agent"
CHOICES = ("split", "mix", "level", "family", "size", "start")


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    """Holds the one Ray cluster that all starts share."""
    folder = tmp_path_factory.mktemp("home")
    # Even with its reports off, Ray asks the clouds' metadata addresses where it runs, unless this file tells it.
    (folder / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    local = {"HOME": str(folder), "WANDB_MODE": "disabled", "HF_HUB_OFFLINE": "1", "MLFLOW_DISABLE_TELEMETRY": "true"}
    with patch.dict(os.environ, local):
        ray.init("local", num_cpus=0, include_dashboard=False, object_store_memory=2**27)
        yield folder
        ray.shutdown()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def gym(folder, model_url, model_type="vllm_model", **settings):
    """Gives the flags with which a command finds the servers, and the agent's URL."""
    shutil.copytree(ROOT / "examples/trainers/nemo-gym", folder, dirs_exist_ok=True)
    # Gym installs nothing where it finds an environment, so each server gets this one.
    for server in ("responses_api_agents/afterstate_agent", "responses_api_models/vllm_model"):
        (folder / "venvs" / server).mkdir(parents=True)
        (folder / "venvs" / server / ".venv").symlink_to(sys.prefix)
    head, port = ["+head_server.host=127.0.0.1", f"+head_server.port={free_port()}"], free_port()
    model = ["--model-type", model_type, "--model", "script", "--model-url", model_url, "--model-api-key", "none"]
    own = [f"++{AGENT}.{key}={json.dumps(value)}" for key, value in (settings | {"port": port}).items()]
    venvs = ["+skip_venv_if_present=true", f"+uv_venv_dir={folder / 'venvs'}", f"+nemo_gym_log_dir={folder / 'logs'}"]
    cluster = f"+ray_head_node_address='{ray.get_runtime_context().gcs_address}'"
    start = [GYM, "env", "start", "--config", "afterstate.yaml", *model, *head, *own, *venvs, cluster]
    log = folder / "gym.log"
    with log.open("w") as out, subprocess.Popen(start, stdout=out, stderr=out, start_new_session=True) as servers:
        try:
            while "servers ready!" not in log.read_text():
                assert servers.poll() is None, log.read_text()
                time.sleep(0.2)
            yield head, f"http://127.0.0.1:{port}"
        finally:
            if servers.poll() is None:
                os.killpg(servers.pid, signal.SIGINT)


def collect(folder, head, *arguments):
    files = ["--input", "tasks.jsonl", "--output", "rollouts.jsonl"]
    subprocess.run([GYM, "eval", "run", "--no-serve", *files, "--concurrency", "1", *arguments, *head], check=True)
    scored, failed = (lines(folder / name) for name in ("rollouts.jsonl", "rollouts_failures.jsonl"))
    [metrics] = json.loads((folder / "rollouts_aggregate_metrics.json").read_text())
    return scored, failed, metrics["key_metrics"]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


class TestNemoGym(Contract):
    @pytest.fixture(autouse=True)
    def at_home(self, home, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)

    def run(self, folder, url, model_url, *, rollouts=1, max_turns=None, **settings):
        choices = {key: settings.pop(key) for key in CHOICES if key in settings}
        token = os.environ.get(settings.get("token_var", "AFTERSTATE_TOKEN"))
        write_dataset(task_rows(url, **choices, token=token), folder / "tasks.jsonl")
        with gym(folder, model_url, url=url, max_steps=max_turns, **settings) as (head, _):
            scored, failed, metrics = collect(folder, head, "--num-repeats", str(rollouts))
        assert all(each["reward"] is not None for each in scored) and all(each["reward"] is None for each in failed)
        assert metrics["masked_rollouts"] == len(failed)
        means = {key.split("/")[-1]: value for key, value in metrics.items() if key.startswith("mean/afterstate/")}
        ends = [Rollout(each["task"]["test_uid"], each["reward"], each.get("error")) for each in scored + failed]
        return Run(ends, metrics["mean/reward"], means)

    def test_resuming_plays_a_masked_rollout_again(self, tmp_path, url):
        write_dataset(task_rows(url, size=1), tmp_path / "tasks.jsonl")
        endings = iter([call("crash", "{}"), DONE])
        script = following(note, lambda request: next(endings))
        with endpoint(script) as model_url, gym(tmp_path, model_url, url=url) as (head, _):
            scored, [failed], metrics = collect(tmp_path, head)
            assert (scored, failed["_ng_failure_class"], metrics) == ([], "environment_outage", {"masked_rollouts": 1})
            [again], _, metrics = collect(tmp_path, head, "--resume")
        assert (again["reward"], metrics["mean/reward"], metrics["mean/output_tokens"]) == (1, 1, 20)

    def test_a_trainer_gets_token_ids_and_a_refusal_for_what_stays_masked(self, tmp_path, url):
        write_dataset(task_rows(url, size=1), tmp_path / "tasks.jsonl")
        [row] = lines(tmp_path / "tasks.jsonl")
        endings = iter([call("crash", "{}"), DONE, call("crash", "{}"), call("crash", "{}")])

        def script(request):
            turn = turn_of(request)
            ids = {"prompt_token_ids": [1, 2, 3][: 2 * turn + 1], "generation_token_ids": [2 * turn + 2]}
            return following(note, lambda _: next(endings))(request) | {"extra": ids | {"generation_log_probs": [-1]}}

        training = {"model_type": "vllm_model/vllm_model_for_training", "on_outage": "refuse", "attempts": 2}
        with endpoint(script) as model_url, gym(tmp_path, model_url, url=url, **training) as (_, agent):
            played, refused, unnamed = (
                httpx.post(f"{agent}/run", json=each, trust_env=False, timeout=60)
                for each in (row, row, row | {"task": {}})
            )
        output = played.json()["response"]["output"]
        assert played.json()["reward"] == 1
        assert [(each["type"], each.get("generation_token_ids")) for each in output] == [
            ("function_call", [2]),
            ("function_call_output", None),
            ("message", [4]),
        ]
        assert (refused.status_code, next(endings, None)) == (503, None)
        assert unnamed.status_code == 422 and "test_uid" in unnamed.text
