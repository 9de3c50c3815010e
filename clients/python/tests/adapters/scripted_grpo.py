"""TRL's real trainer, with a script in place of the model's sampling.

Usage: scripted_grpo.py (mixed | crash) URL SOLUTIONS_JSON FOLDER. Each process writes what it saw to FOLDER/RANK.json.
"""

import json
import os
import sys
from pathlib import Path

from afterstate import Curriculum, environment_factories, log_components, task_rows, update_curriculum
from tokenizers import ByteLevelBPETokenizer, Tokenizer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template

MODE, URL, SOLUTIONS, FOLDER = sys.argv[1:]
KNOWN = json.loads(Path(SOLUTIONS).read_text())
RANK, PROCESSES = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
GROUP = 4

pieces, marks = ByteLevelBPETokenizer(), ["<|pad|>", "<|im_start|>", "<|im_end|>"]
pieces.train_from_iterator([json.dumps(KNOWN)], vocab_size=1500, special_tokens=marks, show_progress=False)
tokenizer = PreTrainedTokenizerFast(
    tokenizer_object=Tokenizer.from_str(pieces.to_str()),
    pad_token=marks[0],
    eos_token=marks[2],
    chat_template=qwen2_5_chat_template,
)
sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
sizes |= {"vocab_size": len(tokenizer), "max_position_embeddings": 32_768}
model = LlamaForCausalLM(LlamaConfig(eos_token_id=tokenizer.eos_token_id, **sizes))
seen = []


def written(name, arguments):
    return f'<tool_call>\n{{"name": "{name}", "arguments": {arguments}}}\n</tool_call>'


def reply(prompt, place):
    """At level 0 half of a group does nothing, or crashes a tool. Above it, all follow the solution."""
    turn = prompt.count("<|im_start|>assistant") - 1
    if MODE == "crash" and turn == 0:
        return [written("crash", "{}"), "No.", *[written("add_note", '{"text": "milk"}')] * 2][place]
    if MODE == "crash":
        return written("add_note", '{"text": "eggs"}') if turn == 1 else "Done."
    uid, conversation = next(each for each in KNOWN.items() if f"{each[1][1]['content']}<|im_end|>" in prompt)
    calls = [each["tool_calls"][0]["function"] for each in conversation if each["role"] == "assistant"]
    idles = turn == 0 and ":l" not in uid and (RANK if PROCESSES > 1 else place) % 2
    return "No." if idles or turn >= len(calls) else written(**calls[turn])


class Scripted(GRPOTrainer):
    def _generate_single_turn(self, prompt_ids, *_, **__):
        texts = [reply(tokenizer.decode(ids), place) + marks[2] for place, ids in enumerate(prompt_ids)]
        return [tokenizer.encode(text) for text in texts], None, None

    def _generate_and_score_completions(self, inputs):
        batch = super()._generate_and_score_completions(inputs)
        rewards = [env.get_reward() for env in self.environments]
        seen.append({"uid": inputs[0]["test_uid"], "rewards": rewards, "advantages": batch["advantages"].tolist()})
        return batch


if MODE == "crash":
    rows = task_rows(URL, "test", mix={"vault": 1}, start=2, size=1)
else:
    rows = task_rows(URL, mix={"lending": 1}, level=[0, 2], size=8)
curriculum = Curriculum(rows)
settings = {"use_cpu": True, "bf16": False, "gradient_checkpointing": False, "save_strategy": "no", "report_to": []}
trainer = Scripted(
    model=model,
    processing_class=tokenizer,
    args=GRPOConfig(
        FOLDER,
        max_steps=1 if MODE == "crash" else 16,
        num_generations=GROUP,
        per_device_train_batch_size=GROUP // PROCESSES,
        max_completion_length=8192,
        shuffle_dataset=False,
        logging_steps=1,
        **settings,
    ),
    train_dataset=curriculum.as_dataset(),
    environment_factory=environment_factories(URL, rows),
    reward_funcs=[log_components, update_curriculum(curriculum)],
)
trainer.train()
outcome = {"batches": seen, "logs": trainer.state.log_history, "curriculum": curriculum.state_dict()}
Path(FOLDER, f"{RANK}.json").write_text(json.dumps(outcome))
