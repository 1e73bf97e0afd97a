"""Several samples with a vote, and constrained answers inside the job."""

import random
from collections import Counter

import pytest
import torch
from fake_server import completion
from systems import variants
from tiny import TEXT, job, note, save_tiny, tiny_backend

from tempre.backends.interface import Choose, Score
from tempre.config import Config, Model, Prompt
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.util.validation import validate
from tempre.zeroshot.reply_predictions import count_answers, predict, vote
from tempre.zeroshot.reply_reading import ReadAnswer
from tempre.zeroshot.yes_no_answers import Answer

SHARD = [(note(), gold_pairs(note()))]
WORDS = {"Y": Answer.YES, "N": Answer.NO, "?": Answer.UNCERTAIN, "-": Answer.UNPARSED}


@pytest.mark.parametrize(
    ("said", "answer", "share"),
    [
        ("YNY", "Y", 2 / 3),
        ("NY", "N", 0.5),
        ("YN", "Y", 0.5),
        ("--Y", "Y", 1 / 3),
        ("?Y?", "?", 1 / 3),
        ("--", "-", None),
    ],
)
def test_the_vote_on_one_question(said, answer, share):
    samples = [{"before": ReadAnswer(WORDS[letter])} for letter in said]
    assert vote(samples, is_choice=False) == {"before": ReadAnswer(WORDS[answer], share)}


def test_a_choice_has_one_winner_and_shares_that_add_up():
    draw = random.Random(0)
    for _ in range(200):
        chosen = draw.choices("abcde", k=draw.randint(2, 7))
        samples = [
            {name: ReadAnswer(WORDS["NY"[name == one]]) for name in "abcde"} for one in chosen
        ]
        found = vote(samples, is_choice=True)
        winners = [name for name, read in found.items() if read.answer is Answer.YES]
        assert winners == [max(chosen, key=chosen.count)]
        assert [read.probability for read in found.values()] == [
            chosen.count(name) / len(chosen) for name in "abcde"
        ]


@pytest.mark.parametrize("strategy", ["choice", "cot"])
def test_more_samples_ask_only_for_the_new_ones(server, tmp_path, strategy):
    def answer(number, request):
        word = ("A", "B") if strategy == "choice" else ("Yes", "No")
        return completion(request, message={"content": word[request["seed"] % 2]})

    def ask(samples):
        prompt = Prompt(strategy=strategy, order="fixed", temperature=0.7, samples=samples)
        return job(model, prompt, tmp_path, SHARD).transcripts()

    server.fault, model = answer, Model(backend="openai", id="m", base_url=server.url)
    first, once = ask(1), len(server.requests)
    three, five = ask(3), ask(5)
    assert len(server.requests) == 5 * once == len({each["seed"] for each in server.requests})
    assert (three[:5], five[:15]) == (first, three)

    alone = [predict([each for each in five if each.sample == n]) for n in range(5)]
    shares = sum(each["answer_before"].eq("yes") for each in alone) / 5
    assert predict(five)["p_before"].tolist() == shares.tolist()
    assert shares.between(0.1, 0.9).any()
    without_relation = sum(each["relations"].map(len).eq(0) for each in alone) / 5
    assert predict(five)["vague_probability"].tolist() == without_relation.tolist()


@pytest.mark.parametrize("strategy", ["batchqa", "cot", "choice"])
def test_a_model_that_writes_nonsense_gives_only_answers_when_constrained(
    tokenizer, tmp_path, strategy
):
    def unparsed(**keys):
        prompt = Prompt(strategy=strategy, temperature=1, samples=2, **keys)
        transcripts = job(model, prompt, tmp_path, SHARD).transcripts()
        return count_answers(predict(transcripts), transcripts)["unparsed"]

    model = Model(id=str(save_tiny(tmp_path / "model", tokenizer)), stop_early=False)
    assert unparsed(answers="constrained") == 0 < unparsed(max_new_tokens=2)


def test_samples_without_an_answer_are_counted_though_the_vote_has_one(server, tmp_path):
    server.fault = lambda n, request: completion(
        request, message={"content": "Hm" if n > 4 else "A"}
    )
    model = Model(backend="openai", id="m", base_url=server.url, concurrency=1)
    prompt = Prompt(strategy="choice", temperature=1, samples=3)
    transcripts = job(model, prompt, tmp_path, SHARD).transcripts()
    counts = count_answers(predict(transcripts), transcripts)
    assert (counts["yes"], counts["no"], counts["unparsed"]) == (5, 20, 50)


@pytest.mark.parametrize("options", [{"seed": 0}, {"temperature": 0}])
def test_request_options_cannot_make_all_samples_the_same(options):
    config = {
        "datasets": {"d": {"format": "jsonl", "path": "-"}},
        "models": {"m": {"backend": "openai", "id": "m", "request_options": options}},
        "prompts": {"vote": {"strategy": "choice", "temperature": 1, "samples": 3}},
    }
    with pytest.raises(TempreError, match="all samples of 'vote' the same"):
        validate(Config, config, "config")


def test_constrained_samples_follow_the_scored_probabilities(tokenizer):
    backend, asked, letters = tiny_backend(tokenizer), [(TEXT,)], tuple("ABCDE")
    (scored,) = backend.answer(asked, Score(("",), letters))
    assert backend.answer(asked, Choose(("",), letters))[0].text == scored.text
    drawn = Counter(backend.answer(asked, Choose(("",), letters, 1, n))[0].text for n in range(300))
    expected = torch.tensor(scored.logprobs[0]).softmax(0).tolist()
    assert max(expected) < 0.9
    assert [drawn[letter] / 300 for letter in letters] == pytest.approx(expected, abs=0.08)


def test_a_vote_is_also_enforced_by_its_shares():
    settings = Config(
        datasets={"d": {"format": "jsonl", "path": "-"}},
        models={"m": {"id": "m"}},
        prompts={"vote": {"strategy": "choice", "temperature": 1, "samples": 3}},
        enforce={"methods": ["ilp"]},
    )
    assert variants(settings, "d", "m+vote") == ["raw", "fallback", "ilp", "ilp-probabilities"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"samples": 3}, "needs a 'temperature'"),
        ({"samples": 3, "answers": "score"}, "'samples' needs 'answers: generate'"),
        ({"samples": 0}, "greater than or equal to 1"),
        ({"answers": "constrained", "max_new_tokens": 9}, "'max_new_tokens' needs"),
    ],
)
def test_keys_without_an_effect_are_refused(keys, message):
    with pytest.raises(TempreError, match=message):
        validate(Prompt, {"strategy": "choice"} | keys, "p")
