"""verl's real dataset, agent loop workers and V1 trainer on a CPU, from a file of rows to the loss.

The model is a script. The GPU workers are left out, so the tests call the steps of the trainer between them.
"""

import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import ray
import torch
import transfer_queue as tq
import verl
from afterstate import Chat
from afterstate.completions import UNREADABLE
from afterstate.errors import OutageError
from afterstate.verl import write_dataset
from conftest import VAULT, serving
from hydra import compose, initialize_config_dir
from scripted_text import (
    CRASH,
    DONE,
    EGGS,
    IDLE,
    MALFORMED,
    MILK,
    PLAIN,
    SOLVE,
    WRONG,
    Scripts,
    assert_no_session_is_open,
    example_settings,
    sampled,
    save_model,
    script_of,
    solved_tasks,
    template,
    written,
)
from verl.experimental.agent_loop import AgentLoopWorker
from verl.trainer.ppo.core_algos import compute_policy_loss_vanilla
from verl.trainer.ppo.utils import create_rl_dataset
from verl.trainer.ppo.v1 import AgentLoopManagerTQ, get_trainer_cls
from verl.utils.config import omega_conf_to_dataclass, validate_config
from verl.utils.dataset.rl_dataset import collate_fn
from verl.utils.skip import SkipManager
from verl.workers.rollout.replica import TokenOutput


class Engine:
    """Stands in for the LLM client. It reads its scripts from a file, since it lives on in a Ray worker."""

    def __init__(self, tokenizer, path):
        self._tokenizer, self._path, self._text = tokenizer, path, None

    async def generate(self, request_id, *, prompt_ids, sampling_params):
        if (text := self._path.read_text()) != self._text:
            self._text, self._scripts = text, Scripts(self._tokenizer, json.loads(text)["scripts"])
        tokens = self._scripts.next_tokens(request_id, prompt_ids)[: sampling_params["max_tokens"]]
        versions = {"min_global_steps": 0, "max_global_steps": 0}
        return TokenOutput(token_ids=tokens, log_probs=[-1.0] * len(tokens), extra_fields=versions)


@pytest.fixture(scope="module")
def url():
    with serving(VAULT, "travel", "retail") as server:
        yield server.url
        assert_no_session_is_open(server.url)


@pytest.fixture(scope="module")
def mortal():
    with serving(VAULT) as server:
        yield server


@pytest.fixture(scope="module")
def setup(url, mortal, tmp_path_factory):
    folder = tmp_path_factory.mktemp("verl")
    tokenizer, example = save_model(folder), example_settings("verl", url, folder, folder)

    def config(*settings):
        with initialize_config_dir(str(Path(verl.__file__).parent / "trainer/config"), version_base=None):
            return compose("ppo_trainer", [*example, "data.dataloader_num_workers=0", "data.shuffle=false", *settings])

    def write(groups, agent_name="afterstate"):
        """`groups` pairs each row with its rollouts' scripts. Gives the settings that name their file."""
        path, scripts = tmp_path_factory.mktemp("rows") / "rows.parquet", {}
        write_dataset([row for row, _ in groups], path, agent_name=agent_name)
        for row, own in groups:
            with Chat(url) as chat:
                scripts.setdefault(chat.reset(row).messages[-1]["content"], []).extend(own)
        (folder / "scripts.json").write_text(json.dumps({"for": str(path), "scripts": scripts}))
        return [f"data.train_files={path}", f"data.val_files={path}"]

    agents = Path(config().actor_rollout_ref.rollout.agent.agent_loop_config_path).read_text()
    agents += f"- {{name: mortal, _target_: afterstate.verl.AgentLoop, chat: {{url: '{mortal.url}', patience: 0}}}}\n"
    (folder / "agents.yaml").write_text(agents)
    example.append(f"actor_rollout_ref.rollout.agent.agent_loop_config_path={folder}/agents.yaml")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AFTERSTATE_URL", url)
        yield SimpleNamespace(
            tokenizer=tokenizer, config=config, write=write, engine=Engine(tokenizer, folder / "scripts.json")
        )


async def played(setup, pairs, *settings, chat_template=None):
    """One rollout for each row and script, through a worker in this process, which pads them into a batch."""
    config = setup.config(*setup.write([(row, [script]) for row, script in pairs]), *settings)
    worker = AgentLoopWorker(config, setup.engine)
    worker.tokenizer.chat_template = chat_template or worker.tokenizer.chat_template
    rows = create_rl_dataset(config.data.train_files, config.data, setup.tokenizer, None)
    batch = verl.DataProto.from_single_dict(collate_fn([rows[at] for at in range(len(rows))]))
    return [
        SimpleNamespace(
            reward=each["rm_scores"].sum().item(),
            text=setup.tokenizer.decode(each["input_ids"][each["attention_mask"].bool()]),
            learned=each["responses"][each["response_mask"].bool()].tolist(),
            logprobs_match=torch.equal(each["rollout_log_probs"], -each["response_mask"].float()),
        )
        for each in (await worker.generate_sequences(batch)).batch
    ]


def test_verl_accepts_the_examples_settings(setup):
    validate_config(setup.config(), use_reference_policy=False, use_critic=False)


async def test_the_solution_gets_1_and_only_the_models_tokens_are_learned(url, setup):
    tasks = solved_tasks(url)
    ends = await played(setup, [(row, script_of(conversation)) for row, conversation in tasks])
    assert any(sum(message["role"] == "user" for message in conversation) > 1 for _, conversation in tasks)
    for (row, conversation), end in zip(tasks, ends, strict=True):
        own = [token for text in script_of(conversation) for token in sampled(setup.tokenizer, text)]
        assert (end.reward, end.learned, end.logprobs_match) == (1, own, True)
        with Chat(url) as chat:
            chat.reset(row)
        assert end.text + "\n" == setup.tokenizer.apply_chat_template(conversation, tools=chat.tools, tokenize=False)
    assert {end.reward for end in await played(setup, [(row, ["<DONE>"] * 9) for row, _ in tasks])} == {0}


async def test_a_format_that_takes_its_types_from_the_tools_solves_the_same_tasks(url, setup):
    def script(conversation):
        def render(messages, **options):
            return setup.tokenizer.apply_chat_template(messages, chat_template=xml, tokenize=False, **options)

        start = render(conversation[:2], add_generation_prompt=True)
        turns = [render([*conversation[:2], each]) for each in conversation if each["role"] == "assistant"]
        # The template writes null as Python does, which verl's parser takes for text.
        turns = [text.replace(">\nNone\n<", ">\nnull\n<") for text in turns]
        return [text.removeprefix(start).removesuffix("<|im_end|>\n") for text in turns]

    xml, pairs = template("qwen3_coder"), solved_tasks(url)
    pairs = [(row, script(conversation)) for row, conversation in pairs]
    ends = await played(setup, pairs, "actor_rollout_ref.rollout.multi_turn.format=qwen3_coder", chat_template=xml)
    assert {(end.reward, "<parameter=" in setup.tokenizer.decode(end.learned)) for end in ends} == {(1, True)}


async def test_a_bad_call_gets_an_error_and_the_episode_goes_on(setup):
    ends = await played(setup, [(PLAIN, [text, *SOLVE]) for text in MALFORMED.values()])
    assert [(end.reward, end.text.count(UNREADABLE)) for end in ends] == [(1, 1)] * len(MALFORMED)
    ends = await played(setup, [(PLAIN, [text, *SOLVE]) for text in WRONG.values()])
    assert [(end.reward, end.text.count("<tool_response>")) for end in ends] == [(1, 3)] * len(WRONG)


async def test_a_thought_is_learned_but_neither_heard_nor_run(setup):
    script = [f"<think>{written('crash')} <DONE></think>{MILK}{EGGS}", DONE]
    [end] = await played(setup, [(PLAIN, script)], chat_template=template("qwen3"))
    assert (end.reward, end.learned) == (1, [token for text in script for token in sampled(setup.tokenizer, text)])


async def test_a_rollout_that_is_out_of_tokens_or_turns_is_graded_as_it_stands(setup):
    first, limit = sampled(setup.tokenizer, MILK), "actor_rollout_ref.rollout.multi_turn.max"
    for setting, reward, learned in [
        (f"data.max_response_length={len(first) - 9}", 0, first[:-9]),
        (f"data.max_response_length={len(first) + 2}", 0.5, first),
        (f"{limit}_assistant_turns=1", 0.5, first),
        (f"{limit}_user_turns=1", 1, first + sampled(setup.tokenizer, EGGS)),
    ]:
        [end] = await played(setup, [(PLAIN, SOLVE)], setting)
        assert (end.reward, end.learned) == (reward, learned)


async def test_a_long_prompt_an_outage_and_a_failed_engine_raise_and_leave_no_session(url, setup):
    with pytest.raises(ValueError, match="Raise data.max_prompt_length"):
        await played(setup, [(PLAIN, SOLVE)], "data.max_prompt_length=50")
    with pytest.raises(OutageError):
        await played(setup, [(PLAIN, CRASH)])
    with pytest.raises(RuntimeError, match="StopIteration"):
        await played(setup, [(PLAIN, [MILK])])
    assert_no_session_is_open(url)


GROUP = ["actor_rollout_ref.rollout.n=4", "actor_rollout_ref.rollout.val_kwargs.n=4"]


@pytest.fixture(scope="module")
def manager(setup, tmp_path_factory):
    """Even with its reports off, Ray asks the clouds' metadata addresses where it runs, unless a file tells it."""
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    small = ["transfer_queue.backend.SimpleStorage.num_data_storage_units=1", "transfer_queue.enable=true"]
    config = setup.config(*GROUP, *small, "actor_rollout_ref.rollout.agent.num_workers=1")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("PYTHONPATH", os.pathsep.join(os.path.abspath(each) for each in sys.path))
        ray.init("local", num_cpus=4, include_dashboard=False, object_store_memory=2**28)
        try:
            tq.init(config.transfer_queue)
            SkipManager.init(config)
            yield AgentLoopManagerTQ.create(config=config, llm_client=setup.engine)
            tq.close()
        finally:
            ray.shutdown()


@pytest.fixture
def trainer_for(setup, manager):
    def build(groups, *settings, agent_name="afterstate", prompts=None):
        files, prompts = setup.write(groups, agent_name), prompts or len(groups)
        sizes = [f"data.train_batch_size={prompts}", f"actor_rollout_ref.actor.ppo_mini_batch_size={prompts}"]
        config = setup.config(*files, *GROUP, *sizes, *settings)
        trainer = get_trainer_cls(config.trainer.v1.trainer_mode)(config)
        trainer.tokenizer, trainer.processor, trainer.global_steps = setup.tokenizer, None, 1
        trainer.agent_loop_manager = manager
        trainer.actor_rollout_wg = SimpleNamespace(_dispatch_info={"actor": [0]})
        trainer.reward_loop_manager = SimpleNamespace(reward_loop_worker_handles=[])
        trainer.resource_pool_manager = SimpleNamespace(get_n_gpus=lambda: 1)
        trainer._init_dataloader()
        return trainer

    return build


def step(trainer):
    """The sorted advantages of the rollouts that give a gradient, and the step's metrics."""
    trainer.prepare_step()
    batch, metrics = trainer.replay_buffer.sample(1, "train", trainer.config.data.train_batch_size)
    batch = trainer._balance_batch(batch, metrics)
    old = tq.kv_batch_get(batch.keys, "train", select_fields=["rollout_log_probs"])
    tq.kv_batch_put(batch.keys, "train", fields=old.rename_key_("rollout_log_probs", "old_log_probs"))
    trainer._compute_advantage(batch, metrics)
    trainer._compute_metrics(batch, metrics, {"step": 1.0}, 1, 0)
    data = tq.kv_batch_get(batch.keys, "train", select_fields=["advantages", "loss_mask"]).to_padded_tensor()
    tq.kv_clear(batch.keys, "train")
    assert not tq.kv_list().get("train")
    logprobs = torch.full_like(data["advantages"], -1.0).requires_grad_()
    actor = omega_conf_to_dataclass(trainer.config.actor_rollout_ref.actor)
    inputs = (logprobs.detach(), logprobs, data["advantages"], data["loss_mask"].bool())
    compute_policy_loss_vanilla(*inputs, config=actor)[0].backward()
    return sorted(data["advantages"][logprobs.grad.abs().sum(1) > 0, 0].tolist()), metrics


def normalised(*rewards):
    scores = torch.tensor(rewards, dtype=torch.float)
    return pytest.approx(sorted(((scores - scores.mean()) / scores.std()).tolist()), abs=1e-4)


PRIVATE = {"scenario": "vault", "test_uid": "vault:private"}


def test_a_masked_rollout_gives_no_gradient_and_shifts_no_baseline_and_no_logged_mean(trainer_for):
    groups = [(PLAIN, [CRASH, SOLVE, IDLE, IDLE]), (PRIVATE, [CRASH] * 4)]
    advantages, metrics = step(trainer_for(groups))
    assert advantages == normalised(1, 0, 0)
    assert [metrics[name] for name in ("critic/score/mean", "afterstate/state")] == pytest.approx([1 / 3] * 2)
    assert metrics["afterstate/masked"] == 5 / 8
    scores = trainer_for(groups)._validate()
    assert scores["val-core/vault/reward/mean@3"] == scores["val-aux/vault/state/mean@3"] == pytest.approx(1 / 3)


def test_a_rollout_that_is_left_alone_gives_no_gradient(trainer_for):
    groups = [(PLAIN, [SOLVE, CRASH, CRASH, CRASH]), (PRIVATE, [["<DONE>"] * 9] * 4)]
    assert step(trainer_for(groups))[0] == []
    with pytest.raises(RuntimeError, match="two rollouts"):
        step(trainer_for(groups[:1]))


@pytest.mark.parametrize(
    ("first", "setting"),
    [
        (CRASH, "trainer.v1.sampler.sync_refill_failed_groups=true"),
        (CRASH, "trainer.v1.trainer_mode=colocate_async"),
        (["<DONE>"] * 9, "++algorithm.filter_groups={enable: true, metric: reward}"),
    ],
)
def test_verls_settings_for_replacing_groups_still_work(trainer_for, first, setting):
    groups = [(PRIVATE, [first] * 4), (PLAIN, [SOLVE, SOLVE, IDLE, IDLE])]
    assert step(trainer_for(groups, setting, prompts=1))[0] == normalised(1, 1, 0, 0)


def test_a_lost_server_is_masked_in_mid_episode_and_at_reset(trainer_for, mortal):
    for script in ([MILK, mortal.pid], SOLVE):
        with pytest.raises(RuntimeError, match="no materializable trajectories"):
            step(trainer_for([(PLAIN, [script] * 4)], agent_name="mortal"))
        assert mortal.wait() == -9
