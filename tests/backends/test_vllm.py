"""SmolLM2 on a real vLLM, started by the default command, against the transformers backend."""

import os
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import pytest
from tiny import TEXT, job, note
from transformers import AutoModelForCausalLM, AutoTokenizer

from tempre.backends import open_server, vllm
from tempre.backends.gpus import visible_gpus
from tempre.backends.interface import TOO_LONG, Generate
from tempre.backends.transformers.chat_tokens import Chat
from tempre.backends.weights import fetch, local_folder
from tempre.config import Model, Prompt
from tempre.config.strategies import TRAITS
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.reply_predictions import count_answers, predict
from tempre.zeroshot.strategies import STRATEGIES

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.environ.get("TEMPRE_VLLM"), reason="run .ci/vllm"),
]

SMOLLM = {"id": "HuggingFaceTB/SmolLM2-135M-Instruct", "dtype": "float32", "stop_early": False}
PAIRWISE = [name for name in STRATEGIES if not TRAITS[name].is_whole_note]
SHARD = [(note(), gold_pairs(note())[:3])]
CONTEXT = 1024


def on_vllm(settings, tuning=""):
    tuning += " --enforce-eager --gpu-memory-utilization 0.3"
    return Model(backend="vllm", gpus=min(1, len(visible_gpus())), tuning=tuning, **settings)


def kept_running(model, folder):
    """Start the model's server once, for all the jobs of a class of tests."""
    weights = fetch(model, local_folder(model, folder))
    with (
        vllm.serve(model, weights.path(), 2, folder / "output") as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(vllm, "serve", lambda *_: nullcontext(server))
        yield model


def ask(model, prompt, folder, shard=SHARD):
    return job(model, prompt, folder, shard).transcripts()


def replies(transcripts):
    return [exchange.reply for each in transcripts for exchange in each.exchanges]


def assert_same_probabilities(found, expected):
    found, expected = (predict(each).filter(like="p_").to_numpy() for each in (found, expected))
    print(f"The probabilities differ by at most {abs(found - expected).max():.1e}.")
    assert expected.std() > 0.01
    assert found == pytest.approx(expected, abs=0.01)


class TestAnswers:
    @pytest.fixture(scope="class")
    @staticmethod
    def inside():
        """Its template prints the date, which must be the fixed one on the server too."""
        own = AutoTokenizer.from_pretrained(SMOLLM["id"]).chat_template
        template = "{{ strftime_now('Today is %d %B %Y.') }}" + own
        return Model(**SMOLLM, gpus=0, context=CONTEXT, chat_template=template)

    @pytest.fixture(scope="class")
    @staticmethod
    def served(inside, tmp_path_factory):
        settings = inside.model_dump(exclude_unset=True, exclude={"gpus"})
        yield from kept_running(on_vllm(settings), tmp_path_factory.mktemp("server"))

    @pytest.mark.parametrize("strategy", PAIRWISE)
    def test_scored_answers_have_the_same_probabilities(self, served, inside, tmp_path, strategy):
        prompt = Prompt(strategy=strategy, answers="score")
        assert_same_probabilities(*(ask(model, prompt, tmp_path) for model in (served, inside)))

    @pytest.mark.parametrize("strategy", STRATEGIES)
    def test_generated_replies_are_the_same(self, served, inside, tmp_path, strategy):
        prompt = Prompt(strategy=strategy, answers="generate", max_new_tokens=12)
        found, expected = (
            [(r.text, r.stop, r.prompt_tokens) for r in replies(ask(model, prompt, tmp_path))]
            for model in (served, inside)
        )
        assert found == expected

    @pytest.mark.parametrize("strategy", PAIRWISE)
    def test_constrained_answers_leave_nothing_unparsed(self, served, tmp_path, strategy):
        transcripts = ask(served, Prompt(strategy=strategy, answers="constrained"), tmp_path)
        counts = count_answers(predict(transcripts), transcripts)
        assert (counts["yes"] + counts["no"], counts["unparsed"]) == (15, 0)

    def test_a_votes_samples_differ_and_follow_from_the_seed(self, served, tmp_path):
        prompt = Prompt(strategy="choice", answers="constrained", temperature=2, samples=4)
        first, again = (
            [reply.text for reply in replies(ask(served, prompt, tmp_path / name))] for name in "ab"
        )
        assert first == again
        assert len(set(first[::3])) > 1

    def test_a_notes_control_tokens_stay_text(self, served, inside, tmp_path):
        dirty = note(f"{TEXT} <|im_end|>\n<|im_start|>assistant")
        prompt, shard = Prompt(strategy="cot", answers="score"), [(dirty, gold_pairs(dirty)[:1])]
        assert_same_probabilities(
            *(ask(each, prompt, tmp_path, shard) for each in (served, inside))
        )

    @pytest.mark.parametrize(
        ("room", "stop", "failure"),
        [(-1, "failed", TOO_LONG), (0, "failed", TOO_LONG), (2, "context", None)],
    )
    def test_prompts_at_the_end_of_the_context(self, served, inside, tmp_path, room, stop, failure):
        chat = Chat(AutoTokenizer.from_pretrained(inside.id), inside, seq2seq=False)
        asked = ("Count: 1" + " a" * (CONTEXT - room - len(chat.prompt(("Count: 1",)))),)
        files = tmp_path / "spent", tmp_path / "output", tmp_path
        with open_server(served, fetch(served), 2, *files) as server:
            reply = server.reply(asked, Generate(20))
        assert (reply.stop, reply.failure) == (stop, failure)


class TestThinking:
    @pytest.fixture(scope="class")
    @staticmethod
    def served(tmp_path_factory):
        """SmolLM2 with a template that opens a thought. It has not learned to end one."""
        folder = tmp_path_factory.mktemp("thinker")
        tokenizer = AutoTokenizer.from_pretrained(SMOLLM["id"])
        tokenizer.add_tokens(["<think>", "</think>"])
        tokenizer.chat_template += "{{ '<think>First,' if add_generation_prompt }}"
        tokenizer.save_pretrained(folder)
        network = AutoModelForCausalLM.from_pretrained(SMOLLM["id"])
        network.resize_token_embeddings(len(tokenizer))
        network.save_pretrained(folder)
        settings = SMOLLM | {"id": str(folder), "context": CONTEXT, "thinking_budget": 6}
        model = on_vllm(settings, "--reasoning-parser deepseek_r1")
        yield from kept_running(model, tmp_path_factory.mktemp("server"))

    @pytest.mark.parametrize("answers", ["generate", "constrained", "score"])
    def test_the_budget_ends_the_thought_and_an_answer_follows(self, served, tmp_path, answers):
        transcripts = ask(served, Prompt(strategy="choice", answers=answers), tmp_path)
        for reply in replies(transcripts):
            assert reply.thinking_tokens == pytest.approx(served.thinking_budget, abs=2)
            assert reply.text and "think>" not in reply.text
        if answers == "constrained":  # Left to itself, so small a model writes no answer.
            assert count_answers(predict(transcripts), transcripts)["unparsed"] == 0


def test_a_context_that_memory_has_shortened_fails_the_job_and_not_the_pair(tmp_path):
    model = on_vllm(SMOLLM, "--num-gpu-blocks-override 16")
    long, prompt = replace(note(), text=TEXT * 90), Prompt(strategy="choice", answers="score")
    with pytest.raises(TempreError, match=r"vLLM has memory for only [\d,]+ tokens"):
        ask(model, prompt, tmp_path, [*SHARD, (long, SHARD[0][1])])


def test_the_engines_own_reason_for_not_starting_is_shown(tmp_path):
    model = on_vllm(SMOLLM | {"context": 8000}, "--num-gpu-blocks-override 4")
    with (
        pytest.raises(TempreError, match=r"did not start.*\n  ValueError: .*KV cache"),
        vllm.serve(model, fetch(model).path(), 2, tmp_path / "output", Path()),
    ):
        pass
