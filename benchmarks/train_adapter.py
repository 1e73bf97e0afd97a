"""Trains a small LoRA adapter on the demo's training notes, to have a real one to evaluate."""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from tempre.config import Dataset, Prompt
from tempre.corpora import read_corpus
from tempre.pairs.gold_pairs import gold_pairs
from tempre.util import bundle
from tempre.zeroshot.choice_answers import LETTERS
from tempre.zeroshot.strategies import make_strategy

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def examples() -> Iterator[tuple[str, str]]:
    """The `choice` prompt of each gold pair, and its right letter."""
    strategy = make_strategy(Prompt(strategy="choice"))
    dataset = Dataset(format="jsonl", path="builtin:demo", split="train")
    for document in read_corpus(dataset, bundle.DEMO_CORPUS).documents:
        for pair in gold_pairs(document):
            turn = strategy.next_turn(document, pair, [])
            assert turn
            _question, *options = turn.questions
            for letter, relation in zip(LETTERS, options, strict=True):
                if relation in pair.relations:
                    yield turn.message, letter


def train(folder: Path, steps: int) -> None:
    torch.manual_seed(0)
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(MODEL)
    base = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
    model = peft.get_peft_model(base, peft.LoraConfig(r=8, target_modules=["q_proj", "v_proj"]))
    optimiser = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], 3e-4)
    for step, (message, letter) in enumerate(random.Random(0).sample([*examples()], steps), 1):
        prompt = tokenizer.apply_chat_template(
            [{"role": "user", "content": message}], add_generation_prompt=True, return_tensors="pt"
        )
        logits = model(**prompt, logits_to_keep=1).logits[:, -1]
        answer = torch.tensor([tokenizer.convert_tokens_to_ids(letter)])
        loss = torch.nn.functional.cross_entropy(logits, answer)
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        print(f"step {step}: loss {loss.item():.2f}", flush=True)
    model.save_pretrained(str(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=20)
    arguments = parser.parse_args()
    train(arguments.folder, arguments.steps)
