import json

import prime_runs
import pytest
import verifiers.v1 as vf
from chat_hosts import DONE, Contract, Rollout, Run, command, following, note, open_sessions
from conftest import ROOT
from scripted_endpoint import endpoint
from solutions import call
from verifiers.v1.episode import WireEpisode


@pytest.fixture(autouse=True)
def local(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIME_RUNS_MODE", "disabled")
    monkeypatch.setattr("verifiers.v1.runtimes.subprocess.CACHE_DIR", tmp_path / "cache")


def vf_eval(folder, model_url, *arguments):
    model = ["--model", "script", "--client.base-url", model_url, "--client.api-key-var", "NO_KEY"]
    command("vf-eval", *arguments, *model, "--no-push", "--no-rich", "-c", 1, "--output-dir", folder / "outputs")
    [traces] = folder.rglob("traces.jsonl")
    return [WireEpisode.model_validate_json(line) for line in traces.read_text().splitlines()]


def flags(**settings):
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in settings.items()}
    return [word for key, text in texts.items() for word in (f"--env.taskset.{key.replace('_', '-')}", text)]


def rollout(episode):
    [trace] = episode.traces
    assert episode.ok == trace.ok == trace.agent.trainable == bool(trace.rewards)
    error = trace.last_error and trace.last_error.message
    return Rollout(trace.task.key, trace.reward if trace.ok else None, error)


class TestVerifiers(Contract):
    def run(self, folder, url, model_url, *, rollouts=1, max_turns=None, **settings):
        limit = ["--env.agent.max-turns", max_turns] if max_turns else []
        episodes = vf_eval(
            folder, model_url, "afterstate-verifiers", "-r", rollouts, *limit, *flags(url=url, **settings)
        )
        means = prime_runs.metrics.from_episodes(episodes)
        return Run([rollout(each) for each in episodes], means["avg_reward"], means["avg_metrics"])

    def test_the_example_gives_one_unbroken_sequence_to_train_on(self, tmp_path, url):
        (tmp_path / "first.txt").write_text("Be brief.")
        (tmp_path / "vault.toml").write_text("env.taskset.mix = { travel = 0, retail = 0, vault = 1 }")
        thought = {"extra": {"reasoning_content": "A note, then."}}
        with endpoint(following(lambda request: note(request) | thought, DONE)) as model_url:
            example = ["@", ROOT / "examples/trainers/verifiers-taskset.toml", "-n", 1, "-r", 1]
            choices = ["@", "vault.toml", *flags(url=url, level=0, system_prompt="first.txt")]
            [episode] = vf_eval(tmp_path, model_url, *example, *choices)
        [branch] = episode.traces[0].branches
        assert [each.role for each in branch.messages] == ["system", "user", "assistant", "tool", "assistant"]
        assert branch.messages[0].content.startswith("Be brief.\n\nKeep the user's notes.")
        assert rollout(episode).reward == 1

    @pytest.mark.parametrize(("limits", "reward"), [({}, 1), ({"--env.agent.timeout.finalize": 0.01}, None)])
    def test_a_time_limit_in_a_slow_call_has_it_graded_or_else_masked(self, tmp_path, url, limits, reward):
        limits = [word for pair in ({"--env.agent.timeout.rollout": 2} | limits).items() for word in pair]
        with endpoint(following(lambda request: note(request, wait_ms=2000))) as model_url:
            [episode] = vf_eval(tmp_path, model_url, "afterstate-verifiers", *flags(url=url, size=1), *limits)
        assert episode.traces[0].is_timeout
        assert rollout(episode).reward == reward
        assert open_sessions(url) == 0

    def test_resuming_plays_a_masked_rollout_again(self, tmp_path, url):
        endings = iter([call("crash", "{}"), DONE])
        run = ["afterstate-verifiers", *flags(url=url, size=1), "--run.name", "twice"]
        with endpoint(following(note, lambda request: next(endings))) as model_url:
            episodes = vf_eval(tmp_path, model_url, *run) + vf_eval(tmp_path, model_url, *run, "--resume")
        assert [rollout(each).reward for each in episodes] == [None, 1]

    async def test_a_task_plays_from_its_data_alone_as_in_an_env_server(self, url):
        config = vf.resolve_env_config({"taskset": {"id": "afterstate-verifiers", "url": url, "size": 1}})
        env = vf.load_environment(vf.resolve_env_config(config.model_dump(mode="json")))
        [sent] = env.taskset
        task = type(sent)(type(sent).data_type().model_validate_json(sent.data.model_dump_json()))
        with endpoint(following(note, DONE)) as model_url:
            client = vf.EvalClientConfig(base_url=model_url, api_key_var="NO_KEY")
            async with env.serving():
                episode = await env.run_episode(task, vf.ModelContext(model="script", client=client))
        assert rollout(episode) == Rollout("vault:train-0", 1, None)
