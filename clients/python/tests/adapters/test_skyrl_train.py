"""SkyRL's real dataset, generator and trainer on a CPU, from a file of rows to the loss. The model is a script."""

import sys
from statistics import fmean
from types import SimpleNamespace

import pytest
import torch
from afterstate import Chat
from afterstate.skyrl import train, write_dataset
from afterstate.skyrl.train import Config, Experiment
from conftest import VAULT, serving
from scripted_text import (
    CRASH,
    EGGS,
    IDLE,
    MILK,
    PLAIN,
    SOLVE,
    Scripts,
    assert_no_session_is_open,
    example_settings,
    sampled,
    save_model,
    script_of,
    solved_tasks,
    template,
)
from skyrl.backends.skyrl_train.utils.ppo_utils import dppo_policy_loss
from skyrl.train.dataset import PromptDataset
from skyrl.train.generators.utils import prepare_generator_input
from skyrl.train.utils import validate_cfg


class Engine:
    """Stands in for the inference client. `scripts` holds a script for each rollout, by its session."""

    def __init__(self, tokenizer, scripts):
        self._tokenizer = tokenizer
        self._scripts = {session: Scripts(tokenizer, {"": [script]}) for session, script in scripts.items()}

    async def generate(self, request, model):
        [session], [prompt] = request["session_ids"], request["prompt_token_ids"]
        tokens = self._scripts[session].next_tokens(session, prompt)
        text = self._tokenizer.decode(tokens, skip_special_tokens=True)
        logprobs = [[-1.0] * len(tokens)]
        return {"responses": [text], "response_ids": [tokens], "stop_reasons": ["stop"], "response_logprobs": logprobs}

    async def finish_session(self, session):
        pass


@pytest.fixture(scope="module")
def url():
    with serving(VAULT, "travel", "retail") as server:
        yield server.url
        assert_no_session_is_open(server.url)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return folder, save_model(folder)


@pytest.fixture(scope="module")
def example(url, model):
    return example_settings("skyrl", url, *[model[0]] * 2)


@pytest.fixture
def trainer_for(example, model, tmp_path):
    """The example's trainer, without its GPU workers. `groups` pairs each row with its rollouts' scripts."""

    def build(groups, *settings):
        tokenizer, count = model[1], len(groups[0][1])
        sizes = [f"trainer.{name}_batch_size={len(groups)}" for name in ("train", "policy_mini", "eval")]
        counts = [f"generator.{name}n_samples_per_prompt={count}" for name in ("", "eval_")]
        quiet = [
            f"trainer.export_path={tmp_path}",
            "trainer.enable_ray_gpu_monitor=false",
            "data.dataloader.num_workers=0",
        ]
        quiet += ["generator.inference_engine.enable_ray_prometheus_stats=false"]
        config = Config.from_cli_overrides([*example, *sizes, *counts, *quiet, *settings])
        write_dataset([row for row, _ in groups], tmp_path / "rows.parquet")
        rows = PromptDataset(str(tmp_path / "rows.parquet"), tokenizer, config.trainer.max_prompt_length, 1)
        scripts = {f"{at}_{n}": script for at, (_, own) in enumerate(groups) for n, script in enumerate(own)}
        engine, experiment = Engine(tokenizer, scripts), Experiment.__new__(Experiment)
        trainer = experiment.get_trainer(
            cfg=config,
            tracker=None,
            tokenizer=tokenizer,
            train_dataset=rows,
            eval_dataset=rows,
            inference_engine_client=engine,
            generator=experiment.get_generator(config, tokenizer, engine),
            colocate_pg=None,
        )
        trainer.dispatch = SimpleNamespace(get_lcm_dp_size=lambda: 5)
        return trainer

    return build


async def rollouts(trainer):
    prompts = trainer.train_dataset.collate_fn([trainer.train_dataset[at] for at in range(len(trainer.train_dataset))])
    batch, uids = prepare_generator_input(prompts, trainer.cfg.generator.n_samples_per_prompt, None, "", "train", 1)
    return await trainer.generate(batch), uids


async def step(trainer):
    """Each rollout's advantage, and the size of the gradient that it gives."""
    output, uids = trainer.postprocess_generator_output(*await rollouts(trainer))
    data = trainer.convert_to_training_input(output, uids)
    data["values"] = None
    data = trainer.compute_advantages_and_returns(data)
    logprobs = torch.full_like(data["advantages"], -1.0).requires_grad_()
    algorithm = trainer.cfg.trainer.algorithm
    inputs = (data["advantages"], algorithm, data["loss_mask"], data["rollout_logprobs"])
    dppo_policy_loss(logprobs, logprobs.detach(), *inputs)[0].backward()
    return data["advantages"][: len(uids), -1].tolist(), logprobs.grad.abs().sum(1)[: len(uids)].tolist()


def test_skyrl_accepts_the_examples_settings(example):
    validate_cfg(Config.from_cli_overrides(example))


def test_the_entry_point_names_a_wrong_option_before_it_starts_ray(example, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["train", *example, "environment.skyrl_gym.afterstate.rewards=binary"])
    monkeypatch.setattr(train, "initialize_ray", None)
    with pytest.raises(TypeError, match="rewards"):
        train.main()


async def test_the_solution_gets_1_and_its_tokens_are_the_templated_conversation(url, model, trainer_for):
    tokenizer, tasks = model[1], solved_tasks(url)
    groups = [(row, [script_of(conversation), ["<DONE>"] * 9]) for row, conversation in tasks]
    output, _ = await rollouts(trainer_for(groups, "environment.skyrl_gym.afterstate.reward=binary"))
    assert [sum(each) for each in output["rewards"]] == [1, 0] * len(tasks)
    for at, (row, conversation) in zip(range(0, 2 * len(tasks), 2), tasks, strict=True):
        prompt, response, mask = (output[key][at] for key in ("prompt_token_ids", "response_ids", "loss_masks"))
        own = [token for text in script_of(conversation) for token in sampled(tokenizer, text)]
        assert [token for token, learned in zip(response, mask, strict=True) if learned] == own
        with Chat(url) as chat:
            chat.reset(row)
        expected = tokenizer.apply_chat_template(conversation, tools=chat.tools, tokenize=False)
        assert tokenizer.decode(prompt + response) + "\n" == expected


@pytest.mark.parametrize("name", ["qwen3", "qwen3_coder"])
async def test_a_templates_own_words_for_tools_are_used_only_if_its_calls_can_be_read(
    model, trainer_for, monkeypatch, name
):
    monkeypatch.setattr(model[1], "chat_template", template(name))
    output, _ = await rollouts(trainer_for([(PLAIN, [SOLVE])]))
    prompt = model[1].decode(output["prompt_token_ids"][0])
    assert (sum(output["rewards"][0]), "add_note" in prompt, "Write each call as" in prompt) == (
        1,
        True,
        name != "qwen3",
    )


@pytest.mark.parametrize("estimator", ["grpo", "rloo", "reinforce++"])
async def test_masked_rollouts_change_no_advantage_and_no_logged_reward(trainer_for, estimator):
    setting = f"trainer.algorithm.advantage_estimator={estimator}"
    calm = trainer_for([(PLAIN, [SOLVE, IDLE, IDLE]), (PLAIN, [SOLVE, SOLVE, IDLE])], setting)
    expected, _ = await step(calm)
    groups = [[CRASH, SOLVE, IDLE, IDLE, CRASH], [CRASH] * 5, [SOLVE, SOLVE, IDLE, CRASH, CRASH]]
    broken = trainer_for([(PLAIN, scripts) for scripts in groups], setting)
    advantages, gradients = await step(broken)
    real = [script is not CRASH for scripts in groups for script in scripts]
    assert [each for each, kept in zip(advantages, real, strict=True) if kept] == pytest.approx(expected)
    assert [each > 0 for each in gradients] == real
    for name in ("reward/avg_raw_reward", "loss/avg_final_rewards", "environment/afterstate/state_mean"):
        assert broken.all_metrics[name] == calm.all_metrics[name] == 0.5
    assert (broken.all_metrics["reward/avg_pass_at_5"], broken.all_metrics["environment/afterstate/masked_mean"]) == (
        1,
        0.6,
    )


async def test_a_rollout_that_is_left_alone_gives_no_gradient_and_no_group_looks_mixed(trainer_for):
    groups = [(PLAIN, [SOLVE, CRASH]), (PLAIN, [SOLVE, IDLE])]
    assert [each > 0 for each in (await step(trainer_for(groups)))[1]] == [False, False, True, True]
    trainer = trainer_for(groups, "trainer.algorithm.dynamic_sampling.type=filter")
    trainer.handle_dynamic_sampling(*await rollouts(trainer))
    assert trainer.dynamic_sampling_state["collected_uids"] == ["1", "1"]


async def test_a_lost_server_is_masked_in_mid_episode_and_at_reset(trainer_for):
    with serving(VAULT) as server:
        settings = [f"environment.skyrl_gym.afterstate.{each}" for each in (f"url={server.url}", "patience=0")]
        output, _ = await rollouts(trainer_for([(PLAIN, [[MILK, server.pid]])], *settings))
        assert server.wait() == -9
    assert output["loss_masks"] == [[0]]
    with pytest.raises(RuntimeError, match="Every rollout"):
        await step(trainer_for([(PLAIN, [SOLVE, SOLVE])], *settings))


async def test_an_evaluation_scores_only_what_is_not_masked(trainer_for):
    groups = [[SOLVE, CRASH], [CRASH, CRASH], [IDLE, IDLE]]
    metrics = await trainer_for([(PLAIN, scripts) for scripts in groups]).eval()
    for source in ("all", "vault"):
        assert (metrics[f"eval/{source}/avg_score"], metrics[f"eval/{source}/pass_at_2"]) == (fmean([1, 0, 0]), 0.5)
    assert metrics["eval/all/environment/afterstate/masked_mean"] == 0.5


async def test_a_rollout_that_is_out_of_tokens_or_turns_is_graded_as_it_stands(trainer_for):
    whole, _ = await rollouts(trainer_for([(PLAIN, [SOLVE])]))
    prompt = len(whole["prompt_token_ids"][0])
    short, _ = await rollouts(trainer_for([(PLAIN, [SOLVE])], f"generator.max_input_length={prompt}"))
    assert (short["stop_reasons"], short["rewards"][0][-1], any(short["loss_masks"][0])) == (["length"], 0.5, True)
    few, _ = await rollouts(trainer_for([(PLAIN, [[MILK, EGGS]])], "generator.max_turns=2"))
    assert sum(few["rewards"][0]) == 1
    with pytest.raises(ValueError, match=f"take {prompt} tokens. Raise generator.max_input_length"):
        await rollouts(trainer_for([(PLAIN, [SOLVE])], f"generator.max_input_length={prompt - 1}"))


async def test_an_engine_that_fails_leaves_no_session(url, trainer_for):
    with pytest.raises(RuntimeError, match="StopIteration"):
        await rollouts(trainer_for([(PLAIN, [[MILK]])]))
    assert_no_session_is_open(url)


@pytest.mark.parametrize("setting", ["batched=true", "step_wise_trajectories=true", "max_turns=1"])
def test_a_setting_that_would_score_wrongly_is_refused(trainer_for, setting):
    with pytest.raises(ValueError, match=f"generator.{setting}"):
        trainer_for([(PLAIN, [SOLVE])], f"generator.{setting}")
