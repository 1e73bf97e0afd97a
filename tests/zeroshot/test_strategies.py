"""The strategies that take fewer tokens: `compact`, `graph` and `axis`."""

import json
import random
from dataclasses import replace
from itertools import combinations

import pytest
from fake_server import completion
from gold_server import FromGold, has_a_timeline
from tiny import ask, assert_same, job, note, save_tiny, tiny_backend

from tempre.backends.interface import Reply
from tempre.backends.reasoning import KNOWN_REASONING
from tempre.backends.transformers.engine import PlainEngine
from tempre.config import Config, Dataset, Model, Prompt
from tempre.core.documents import Document, Link, Mention
from tempre.core.relations import relate
from tempre.corpora import read_corpus
from tempre.errors import TempreError
from tempre.evaluation.consistency import consistency
from tempre.evaluation.scores import align, scores
from tempre.pairs.gold import gold_pairs
from tempre.pairs.tables import gold_table
from tempre.pipeline.plan.prompting_rows import plan
from tempre.util.validation import validate
from tempre.zeroshot.provenance import account
from tempre.zeroshot.replies import Exchange, Transcript, read_replies, write_replies
from tempre.zeroshot.reply_predictions import count_answers, predict
from tempre.zeroshot.reply_reading import count_failed, read_listing
from tempre.zeroshot.strategies import make_strategy

GRAPH, AXIS, COMPACT = (Prompt(strategy=name) for name in ("graph", "axis", "compact"))


def invented(seed, mentions=8, scheme="intervals"):
    """All its pairs are linked, as random intervals or moments lie."""
    draw, text = random.Random(seed), f"Note {seed}:"
    places = {}
    for number in range(mentions):
        word = draw.choice(["fever", "cough", "rash", "day 2"])
        kind = "time" if word == "day 2" else "event"
        mention = Mention(len(text) + 1, len(text) + 1 + len(word), f"m{number}", kind)
        start, text = draw.randrange(4), f"{text} {word},"
        places[mention] = start, start + (draw.randint(1, 3) if scheme == "intervals" else 1)
    links = [Link(a.id, b.id, relate(places[a], places[b])) for a, b in combinations(places, 2)]
    return Document(str(seed), text, tuple(places), tuple(links), scheme=scheme)


def answered(server, folder, prompt, documents):
    model = Model(backend="openai", id="m", base_url=server.url)
    shard = [(document, gold_pairs(document)) for document in documents]
    return job(model, prompt, folder, shard).transcripts()


def f1(documents, predictions, fine=False):
    return scores(align(gold_table(documents, "text"), predictions, fine))["f1"]


@pytest.mark.parametrize("scheme", ["intervals", "start-points"])
@pytest.mark.parametrize(
    ("prompt", "requests"),
    [(AXIS, 1), (GRAPH, 1), (Prompt(strategy="graph", pairs_per_request=10, timeline=True), 3)],
)
def test_a_server_that_knows_gold_scores_one(server, tmp_path, prompt, requests, scheme):
    documents = [invented(seed, scheme=scheme) for seed in range(5)]
    server.fault = FromGold(documents, scheme)
    transcripts = answered(server, tmp_path, prompt, documents)
    write_replies(transcripts, tmp_path / "replies")
    predictions = predict(read_replies([tmp_path / "replies"]), scheme=scheme)
    assert f1(documents, predictions, fine=True) == 1
    assert answered(server, tmp_path, prompt, documents) == transcripts
    assert len(server.requests) == requests * len(documents)


@pytest.mark.parametrize("prompt", [GRAPH, AXIS])
def test_and_so_it_does_on_maccrobat(server, tmp_path, maccrobat, prompt):
    dev = read_corpus(Dataset(format="maccrobat", split="dev"), maccrobat).documents
    documents = list(filter(has_a_timeline, dev))
    assert len(documents) >= 30
    server.fault = FromGold(documents)
    assert f1(documents, predict(answered(server, tmp_path, prompt, documents))) == 1


@pytest.mark.parametrize("prompt", [GRAPH, AXIS])
def test_only_what_a_reply_left_out_is_asked_again(server, tmp_path, prompt):
    documents = [invented(0)]
    server.fault = FromGold(documents, edit=lambda lines, request: lines[:1] + lines[3:])
    transcripts = answered(server, tmp_path, prompt, documents)
    listed = [len(exchange.listing.asked) for exchange in transcripts[0].exchanges]
    assert listed[1:] == [2, 1]
    assert f1(documents, predict(transcripts), fine=True) == 1
    counts = count_answers(predict(transcripts), transcripts)
    assert (counts["asked_again"], counts["left_out"]) == (2, 0)


@pytest.mark.parametrize(("prompt", "left_out"), [(GRAPH, 1), (AXIS, 7)])
def test_what_is_never_answered_is_counted_and_costs_recall(server, tmp_path, prompt, left_out):
    documents = [invented(0)]
    server.fault = FromGold(documents, edit=lambda lines, request: lines[1:])
    transcripts = answered(server, tmp_path, prompt, documents)
    predictions = predict(transcripts)
    assert len(server.requests) == 2
    assert count_answers(predictions, transcripts)["left_out"] == left_out
    assert len(predictions) == 28
    assert f1(documents, predictions) == pytest.approx(2 * (28 - left_out) / (56 - left_out))


def test_a_reply_that_was_cut_off_is_taken_up_at_its_last_line(server, tmp_path):
    documents = [invented(0)]
    gold = FromGold(documents)

    def cut_off(number, request):
        text = gold(number, request).body["choices"][0]["message"]["content"]
        if number:
            return completion(request, message={"content": text})
        lines = text.splitlines()
        cut = "\n".join([*lines[:3], lines[3].split()[0] + " 0"])
        return completion(request, message={"content": cut}, finish_reason="length")

    server.fault = cut_off
    (transcript,) = answered(server, tmp_path, AXIS, documents)
    assert len(transcript.exchanges[1].listing.asked) == 5
    assert f1(documents, predict([transcript]), fine=True) == 1


@pytest.mark.parametrize(
    "keys",
    [
        {"message": {"content": ""}},
        {"message": {"content": None, "refusal": "I cannot help."}},
        {
            "message": {"content": "Here is my thought process:\ne1: 1, 2\n"},
            "finish_reason": "length",
        },
    ],
)
def test_a_reply_without_an_answer_is_not_continued(server, tmp_path, keys):
    server.fault = lambda number, request: completion(request, **keys)
    transcripts = answered(server, tmp_path, AXIS, [invented(0)])
    assert len(server.requests) == 1
    assert count_answers(predict(transcripts), transcripts)["left_out"] == 28


def test_a_failed_repeat_counts_only_the_pairs_that_it_was_for(server, tmp_path):
    documents = [invented(0)]
    server.fault = FromGold(documents, edit=lambda lines, request: lines[2:])
    (transcript,) = answered(server, tmp_path, GRAPH, documents)
    first, repeat = transcript.exchanges
    transcript.exchanges[1] = replace(repeat, reply=Reply("", "failed"))
    assert count_failed(transcript, KNOWN_REASONING) == 2
    transcript.exchanges[:] = [replace(first, reply=Reply("", "failed"))]
    assert count_failed(transcript, KNOWN_REASONING) == 28


@pytest.mark.parametrize("prompt", [GRAPH, AXIS])
def test_the_other_direction_does_not_make_a_pair_look_cheaper(server, tmp_path, prompt):
    document = invented(0)
    server.fault = lambda number, request: completion(request, message={"content": ""})
    model, pairs = Model(backend="openai", id="m", base_url=server.url), gold_pairs(document)
    turned = [pair._replace(source=pair.target, target=pair.source) for pair in pairs]
    one, both = (
        account(job(model, prompt, tmp_path, [(document, asked)]).transcripts(), model, tmp_path)
        for asked in (pairs, pairs + turned)
    )
    assert both["tokens_per_pair"] == pytest.approx(one["tokens_per_pair"], rel=0.01)


def test_any_places_on_an_axis_are_a_possible_timeline(server, tmp_path):
    documents, draw = [invented(seed) for seed in range(20)], random.Random(0)

    def anywhere(lines, request):
        starts = [draw.randrange(4) for _ in lines]
        tags = [line.split(":")[0] for line in lines]
        return [f"{t}: {s}, {s + draw.randrange(3)}" for t, s in zip(tags, starts, strict=True)]

    server.fault = FromGold(documents, edit=anywhere)
    figures = consistency(predict(answered(server, tmp_path, AXIS, documents)))
    assert figures["timelines"] == figures["uniqueness"] == figures["transitivity"] == 1


def test_the_votes_on_a_graph_become_probabilities(server, tmp_path):
    documents, seeds = [invented(0)], []

    def one_is_wrong(lines, request):
        seeds.append(request["seed"])
        return [" ".join([*x.split()[:2], "after"]) for x in lines] if len(seeds) == 1 else lines

    server.fault = FromGold(documents, edit=one_is_wrong)
    prompt = Prompt(strategy="graph", samples=4, temperature=0.7)
    predictions = predict(answered(server, tmp_path, prompt, documents))
    assert len(set(seeds)) == 4
    assert f1(documents, predictions, fine=True) == 1
    is_after = predictions["relations"].map(lambda said: said == ["after"])
    assert predictions["p_after"].tolist() == [1 if each else 0.25 for each in is_after]


def test_a_graph_never_shows_both_directions_of_a_pair():
    pairs = gold_pairs(invented(0))
    turned = [pair._replace(source=pair.target, target=pair.source) for pair in pairs]
    groups = make_strategy(Prompt(strategy="graph", pairs_per_request=20)).subjects(pairs + turned)
    assert [len(group.pairs) for group in groups] == [14] * 4
    for group in groups:
        assert len({frozenset((pair.source, pair.target)) for pair in group.pairs}) == 14


@pytest.mark.parametrize("prompt", [GRAPH, AXIS])
def test_a_job_stops_if_no_reply_has_the_form(server, tmp_path, prompt):
    with pytest.raises(TempreError, match="in another form"):
        answered(server, tmp_path, prompt, [invented(seed) for seed in range(100)])
    assert len(server.requests) < 100


@pytest.mark.parametrize("scheme", ["intervals", "start-points"])
def test_a_compact_pair_adds_only_its_mentions_and_each_has_its_own_name(scheme):
    document, strategy = invented(0, 12, scheme), make_strategy(COMPACT, scheme=scheme)
    shared = strategy.shared(document)
    messages = [strategy.next_turn(document, pair, []).message for pair in gold_pairs(document)]
    assert len(set(messages)) == len(messages)
    assert ("\nE. " in shared) == (scheme == "intervals")
    for message in messages:
        first, second = message.removeprefix(shared).split("\n")
        assert f"{{{first}}}" in shared and f"{{{second}}}" in shared


def test_compact_gives_each_relation_the_probability_of_its_letter(tmp_path, tokenizer):
    model = Model(id=str(save_tiny(tmp_path / "tiny", tokenizer)), gpus=0)
    transcripts = job(model, COMPACT, tmp_path, [(note(), gold_pairs(note()))]).transcripts()
    backend = tiny_backend(tokenizer)
    backend.selection.engine = PlainEngine(backend.engine.model)
    backend.engine.model.set_attn_implementation("sdpa")
    backend.selection.due = float("inf")
    assert_same([each.exchanges[0].reply for each in transcripts], ask(backend, COMPACT, note()))
    assert predict(transcripts).filter(like="p_").sum(axis=1).tolist() == pytest.approx([1] * 5)
    counts = account(transcripts, model, tmp_path)
    assert counts["computed_per_pair"] < counts["tokens_per_pair"] / 3


@pytest.mark.parametrize("strategy", ["graph", "axis"])
def test_a_model_inside_the_job_is_asked_the_same_way(tmp_path, tokenizer, strategy):
    model = Model(id=str(save_tiny(tmp_path / "tiny", tokenizer)), gpus=0)
    prompt = Prompt(strategy=strategy, max_new_tokens=8)
    transcripts = job(model, prompt, tmp_path, [(note(), gold_pairs(note()))]).transcripts()
    counts = count_answers(predict(transcripts), transcripts)
    assert (counts["replies"], counts["cut_off"], counts["left_out"]) == (1, 1, 5)


@pytest.mark.slow
def test_a_real_model_inside_the_job_is_asked_again_for_what_it_left_out(tmp_path):
    model = Model(id="HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32", gpus=0)
    prompt = Prompt(strategy="graph", max_new_tokens=16)
    (transcript,) = job(model, prompt, tmp_path, [(note(), gold_pairs(note()))]).transcripts()
    first, second, *_ = transcript.exchanges
    answered = read_listing(first, KNOWN_REASONING)
    assert second.listing.asked == [each for each in first.listing.asked if each not in answered]
    assert second.reply.text


@pytest.mark.parametrize("strategy", ["compact", "graph", "axis"])
def test_the_plan_counts_the_requests_that_a_run_makes(server, tmp_path, demo, strategy):
    prompt = {"strategy": strategy} | ({"pairs_per_request": 5} if strategy == "graph" else {})
    documents = list(filter(has_a_timeline, demo))[:3]
    config = {
        "datasets": {
            "d": {"format": "jsonl", "path": "builtin:demo", "documents": [d.id for d in documents]}
        },
        "models": {"m": {"backend": "openai", "id": "m", "base_url": server.url}},
        "prompts": {"p": prompt},
    }
    letter = {"token": "A", "logprob": -0.1}
    logprobs = {"content": [letter | {"top_logprobs": [letter]}]}
    server.fault = FromGold(documents)
    if strategy == "compact":
        server.fault = lambda number, request: completion(request, logprobs=logprobs)
    settings = validate(Config, config, "config")
    (before,) = plan(settings, tmp_path, print)
    answered(server, tmp_path / "results/journal", settings.prompts["p"], documents)
    (after,) = plan(settings, tmp_path, print)
    assert before["requests"] == len(server.requests)
    assert (after["requests"], after["cached"]) == (0, before["pairs"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"strategy": "graph", "answers": "score"}, "needs 'answers: generate'"),
        ({"strategy": "axis", "timeline": True}, "'timeline' is for the strategy graph"),
        ({"strategy": "cot", "pairs_per_request": 9}, "is for the strategy graph"),
        ({"strategy": "axis", "questions": {"before": "?"}}, "has no 'questions'"),
        ({"strategy": "compact", "mentions": "plain"}, "always marks"),
    ],
)
def test_a_key_without_an_effect_is_refused(keys, message):
    with pytest.raises(TempreError, match=message):
        validate(Prompt, keys, "prompt")


def test_replies_of_format_4_open(tmp_path):
    exchange = {"questions": {"before": "?"}, "reply": {"text": "Yes", "stop": "end"}}
    line = {"format": 4, "document": "d", "source": "a", "target": "b", "sample": 2}
    (tmp_path / "replies").write_text(json.dumps(line | {"exchanges": [exchange]}) + "\n")
    expected = Transcript("d", [("a", "b")], [Exchange({"before": "?"}, Reply("Yes"))], 2)
    assert read_replies([tmp_path / "replies"]) == [expected]
