"""Each saving of the fast path saves what it should, and changes no token."""

import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import torch
from authors import prompt_tokens
from tiny import TEMPLATE, TEXT, ask, job, note, save_tiny, tiny_backend, tiny_model
from tokenizers import AddedToken, Tokenizer, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast
from work import distinct_beginnings, least

from tempre.backends.interface import Generate
from tempre.backends.transformers import generation
from tempre.backends.transformers.chat_tokens import Chat
from tempre.backends.transformers.engine import PlainEngine
from tempre.backends.transformers.forked_engine import ForkedEngine
from tempre.config import Model, Prompt
from tempre.core.documents import Pair
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.strategies import make_strategy


def passes_of(backend):
    passes = []
    backend.engine.model.register_forward_pre_hook(lambda *_: passes.append(1))
    return passes


@pytest.mark.parametrize("scheme", ["first", "always", "never"])
@pytest.mark.parametrize("strip", [{}, {"lstrip": True}, {"rstrip": True}])
def test_a_prompt_encoded_in_pieces_is_the_whole_one(scheme, strip):
    """SentencePiece marks the start of a text, and a control token may swallow spaces."""
    pieces = Tokenizer(models.BPE())
    pieces.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme=scheme)
    pieces.train_from_iterator([TEXT, "user\nassistant"], trainers.BpeTrainer(show_progress=False))
    pieces.add_special_tokens(
        [AddedToken(each, normalized=False, **strip) for each in ("<s>", "</s>", "<turn>")]
    )
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=pieces, bos_token="<s>", chat_template=TEMPLATE
    )
    chat, rng = Chat(tokenizer, Model(id="tiny"), seq2seq=False), random.Random(0)
    for _ in range(30):
        words = ["fever", " ", "\n", "a cough", "."]
        asked = tuple(
            "".join(rng.choices(words, k=rng.choice([4, 400])))
            for _ in range(rng.choice([1, 3, 5]))
        )
        assert chat.prompt(asked).tolist() == prompt_tokens(tokenizer, asked)


@pytest.mark.parametrize("seed", range(40))
def test_a_guess_is_what_followed_the_longest_match(seed):
    rng = random.Random(seed)
    tokens = rng.choices([1, 2], [4, 1], k=rng.randint(1, 60))
    matches = [
        (length, end)
        for length in range(generation.SHORTEST_MATCH, generation.LONGEST_MATCH + 1)
        for end in range(length, len(tokens))
        if tokens[end - length : end] == tokens[-length:]
    ]
    expected = tokens[max(matches)[1] :][:3] if matches else []
    assert generation.continuation(np.array(tokens), 3) == expected


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize("right", [0, 0.7, 1])
def test_guesses_save_passes_if_right_and_change_nothing(
    tokenizer, monkeypatch, temperature, right
):
    asked, decoding, rng = [(TEXT,)], Generate(26, temperature), random.Random(0)
    plain, truth = tiny_backend(tokenizer), prompt_tokens(tokenizer, asked[0])
    plain.selection.engine = PlainEngine(tiny_model("llama", tokenizer))
    extend = plain.engine.extend
    plain.engine.extend = lambda rows, tokens: truth.extend(tokens[0]) or extend(rows, tokens)
    expected = plain.answer(asked, decoding)
    assert expected[0].reply_tokens == 26

    def guess(sequence, length):
        return [t if rng.random() < right else t + 1 for t in truth[len(sequence) :][:length]]

    monkeypatch.setattr(generation, "continuation", guess)
    backend = tiny_backend(tokenizer)
    passes = passes_of(backend)
    assert backend.answer(asked, decoding) == expected
    assert len(passes) in {0: [26], 0.7: range(6, 26), 1: [5]}[right]


def test_a_long_reply_holds_up_no_other_and_goes_on_where_it_was(tokenizer, monkeypatch):
    monkeypatch.setattr(generation, "continuation", lambda sequence, length: [])
    backend, decoding = tiny_backend(tokenizer, context=120), Generate(30)
    long, short, later = ("A fever",), (" a" * 100,), ("A cough",)
    expected = tiny_backend(tokenizer, context=120).answer([long, short, later], decoding)
    assert [reply.stop for reply in expected] == ["length", "context", "length"]

    passes = passes_of(backend)
    assert backend.advance([long, short], decoding) == {short: expected[1]}
    assert backend.advance([long, later], decoding) == {long: expected[0]}
    assert len(passes) == 30
    assert backend.advance([later], decoding) == {later: expected[2]}
    assert backend.engine.computed <= sum(r.prompt_tokens + r.reply_tokens for r in expected)


@pytest.mark.parametrize("strategy", ["cot", "batchqa"])
def test_tokens_stay_within_a_tenth_of_the_least(tokenizer, demo, strategy):
    prompt, document = Prompt(strategy=strategy, answers="score"), demo[0]
    pairs = [Pair(a, b, frozenset()) for a, b in combinations(document.mentions, 2)][:30]
    backend = tiny_backend(tokenizer, token_budget=4000)
    replies, answered = iter(ask(backend, prompt, document, pairs)), []
    for pair in pairs:
        dialogue = Dialogue(make_strategy(prompt), document, pair)
        while asked := dialogue.pending():
            dialogue.record(reply := next(replies))
            answered.append({asked: reply})
    needed = least(answered, tokenizer, backend.engine.model.config).tokens
    assert needed > 4000
    assert backend.engine.computed == pytest.approx(needed, rel=0.1)


@pytest.mark.parametrize("seed", range(10))
def test_the_least_counts_each_beginning_once(seed):
    rng = random.Random(seed)
    sequences = [rng.choices([1, 2], k=rng.randint(0, 6)) for _ in range(8)]
    beginnings = {tuple(each[: n + 1]) for each in sequences for n in range(len(each))}
    assert sorted(distinct_beginnings(sequences)) == sorted(map(len, beginnings))


def test_a_pair_whose_questions_were_all_asked_already_asks_nothing(tokenizer, tmp_path):
    document = note("A fever, a cough, and a fever.", ("cough", "fever"))
    cough, fever = document.mentions
    again = fever._replace(start=24, end=29, id="again")
    document = replace(document, mentions=(cough, fever, again))
    pairs = [Pair(cough, fever, frozenset()), Pair(cough, again, frozenset())]
    model = Model(id=str(save_tiny(tmp_path / "model", tokenizer)), token_budget=1)
    prompt = Prompt(strategy="cot", answers="score", order="fixed")
    first, second = job(model, prompt, tmp_path, [(document, pairs)]).transcripts()
    assert len(first.exchanges) == 6
    assert first.exchanges == second.exchanges


@torch.inference_mode()
def test_the_forked_path_keeps_the_note_for_those_who_join_later(tokenizer):
    engine, text = ForkedEngine(tiny_model("lfm2", tokenizer)), [5] * 200
    engine.start([np.array([*text, 6, 6])], [])
    engine.start([np.array([*text, 6, 6, 6]), *(np.array([*text, n, n]) for n in range(7, 12))], [])
    assert engine.computed == 2 * 200 + 3 + 5 * 2
