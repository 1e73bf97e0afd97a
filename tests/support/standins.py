"""Tiny random BERT, BART and T5 checkpoints, each with its family's kind of tokenizer."""

import json
import re
import string
from collections import Counter
from functools import cache

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from tempre.config import Supervised
from tempre.core.documents import Document, Link, Mention
from tempre.core.relations import Relation
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.model_store import ModelStore
from tempre.util import bundle

SIZES = {
    "bert": {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    | {"num_attention_heads": 4, "hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    | {"initializer_range": 0.2},
    "bart": {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "dropout": 0}
    | {"encoder_ffn_dim": 64, "decoder_ffn_dim": 64, "init_std": 0.1}
    | {"encoder_attention_heads": 4, "decoder_attention_heads": 4},
    "t5": {"d_model": 32, "d_ff": 64, "d_kv": 8, "num_layers": 1, "num_heads": 4}
    | {"dropout_rate": 0, "decoder_start_token_id": 0},
}


def marked(id, text, links=()):
    """From text with events as `[fever]` and times as `{May}`, and links between their places."""
    plain, mentions = "", []
    for number, part in enumerate(re.split(r"(\[.*?\]|\{.*?\})", text)):
        if number % 2:
            kind, part = "time" if part[0] == "{" else "event", part[1:-1]
            mentions.append(Mention(len(plain), len(plain) + len(part), f"m{number // 2}", kind))
        plain += part
    joined = tuple(Link(f"m{a}", f"m{b}", Relation.INCLUDES) for a, b in links)
    return Document(id, plain, tuple(mentions), joined)


NOTES = [
    marked("a", "In {May} a [fever] and a [cough] began. No [rash].", [(0, 1), (0, 2)]),
    marked("b", "A [bleed] during [surgery] was stopped in {June}.", [(1, 0)]),
    marked("c", "The [scan] of {Monday} led to a [biopsy].", [(1, 0)]),
]


@cache
def tokenizer_of(family):
    texts = [json.loads(line)["text"] for line in bundle.DEMO_CORPUS.read_text().splitlines()]
    texts += [note.text + " task : relext; text : contains(0; _)" for note in NOTES] * 30
    words = [w for w, _ in Counter(re.findall(r"[A-Za-z]{2,}", " ".join(texts))).most_common(300)]
    if family == "bert":
        letters = string.ascii_lowercase + string.digits
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters]
        pieces += [*(f"##{letter}" for letter in letters), *map(str.lower, words)]
        return transformers.BertTokenizer({p: n for n, p in enumerate(dict.fromkeys(pieces))})
    if family == "t5":
        letters = (string.ascii_letters + string.digits + string.punctuation).replace("<", "")
        pieces = ["<pad>", "</s>", "<unk>", "▁", *letters, *(f"▁{word}" for word in words)]
        return transformers.T5Tokenizer([(piece, -1.0) for piece in pieces], extra_ids=0)
    bpe = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    bpe.train_from_iterator(texts, vocab_size=600, special_tokens=special, show_progress=False)
    merges = json.loads(bpe.to_str())["model"]["merges"]
    return transformers.BartTokenizer(bpe.get_vocab(), list(map(tuple, merges)))


def save_standin(family, folder, **changes):
    torch.manual_seed(0)
    tokenizer = tokenizer_of(family)
    spare = 20 * (family == "t5")  # As in the real T5.
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer) + spare, **SIZES[family] | changes
    )
    auto = transformers.AutoModel if family == "bert" else transformers.AutoModelForSeq2SeqLM
    model = auto.from_config(config)
    if family == "bart":
        model.generation_config.no_repeat_ngram_size = 3  # As in the real BART.
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def store(own, folder, **notes):
    return ModelStore(folder / "store", "s", own.system, "revision", own.language, notes)


def family_of(system):
    return "bert" if system.kind != "seq2seq" else "bart" if "bart" in system.id else "t5"


def reader(standins, family="bert", **keys):
    return CheckpointReader(Supervised(id=family, **{"gpus": 0} | keys), standins / family)
