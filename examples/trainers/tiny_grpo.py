"""Trains a tiny model from nothing, on a CPU: briefly on exported trials, then with GRPO against a server.

python tiny_grpo.py URL CHAT_JSONL MODEL_FOLDER
"""

import json
import sys
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from afterstate import environment_factory, task_dataset
from tokenizers import ByteLevelBPETokenizer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template

TUNING_STEPS = 150
GRPO_STEPS = 30

Chat = dict[str, Any]


def make_tokenizer(chats: list[Chat]) -> PreTrainedTokenizerFast:
    """A small vocabulary, with a chat template whose tool calls TRL can parse."""
    marks = ["<|pad|>", "<|im_start|>", "<|im_end|>"]

    def wrap(pieces: ByteLevelBPETokenizer) -> PreTrainedTokenizerFast:
        return PreTrainedTokenizerFast(
            tokenizer_object=pieces, pad_token=marks[0], eos_token=marks[2], chat_template=qwen2_5_chat_template
        )

    render = wrap(ByteLevelBPETokenizer()).apply_chat_template
    texts = [render(chat["messages"], tools=chat["tools"], tokenize=False) for chat in chats]
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(texts, vocab_size=1000, special_tokens=marks, show_progress=False)
    return wrap(pieces)


def tuned_model(tokenizer: PreTrainedTokenizerFast, chats: list[Chat], tools: list[Any]) -> LlamaForCausalLM:
    """Tuned long enough to write tool calls, and too briefly to get them right."""
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
    marks = {"pad_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.eos_token_id, "bos_token_id": None}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=32_768, **sizes, **marks))
    optimiser = torch.optim.AdamW(model.parameters(), lr=5e-3)
    for step in range(TUNING_STEPS):
        messages = chats[step % len(chats)]["messages"]
        ids = tokenizer.apply_chat_template(messages, tools=tools, return_tensors="pt")["input_ids"]
        model(ids, labels=ids).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    return model


def main(url: str, export: str, folder: str) -> None:
    set_seed(0)
    chats = [json.loads(line) for line in Path(export).read_text().splitlines()]
    factory = environment_factory(url)
    # As TRL will show them: from the methods, in alphabetical order.
    tools = [getattr(factory(), name) for name in sorted(tool["function"]["name"] for tool in chats[0]["tools"])]
    tokenizer = make_tokenizer(chats)
    tuned_model(tokenizer, chats, tools).save_pretrained(folder)
    tokenizer.save_pretrained(folder)

    settings = {"max_steps": GRPO_STEPS, "learning_rate": 1e-4, "max_completion_length": 160, "logging_steps": 1}
    trainer = GRPOTrainer(
        model=folder,
        args=GRPOConfig(folder, use_cpu=True, bf16=False, gradient_checkpointing=False, save_strategy="no", **settings),
        train_dataset=task_dataset(url, size=100),
        environment_factory=factory,
    )
    trainer.train()
    steps = [entry for entry in trainer.state.log_history if "reward" in entry]
    moved = sum(entry["grad_norm"] > 0 for entry in steps)
    calls = mean(entry["tools/call_frequency"] for entry in steps)
    first, last = (mean(entry["reward"] for entry in part) for part in (steps[:10], steps[-10:]))
    print(f"{len(steps)} steps, {moved} with a gradient; {calls:.1f} tool calls a rollout")
    print(f"mean reward: {first:.2f} in the first ten steps, {last:.2f} in the last ten")
    if not (moved and calls):
        sys.exit("Nothing was learned from the server.")


if __name__ == "__main__":
    main(*sys.argv[1:])
