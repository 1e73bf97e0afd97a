"""The plan's times, for a machine whose speed is simulated."""

import json
from math import ceil
from types import SimpleNamespace

import pytest
from runs import DEMO
from tiny import save_tiny

from tempre.backends.interface import Reply
from tempre.cli.plan import print_plan
from tempre.config import Config
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.check import speed
from tempre.zeroshot.check.results import ModelResult, PromptResult, settings_digest
from tempre.zeroshot.dialogue import dialogues_about
from tempre.zeroshot.strategies import make_strategy

START, GPUS = 100, 2


def seconds_for(work, slowness):
    """A note costs a fixed time and more for its text. A pair costs more in a longer note."""
    return slowness * sum(
        0.2 + len(note.text) / 5000 + len(pairs) * (0.02 + len(note.text) / 200_000)
        for note, pairs in work
    )


@pytest.fixture
def planned(tokenizer, tmp_path, monkeypatch, capsys):
    model = {"id": str(save_tiny(tmp_path / "tiny", tokenizer)), "gpus": GPUS}

    def config(datasets="d", **changes):
        return Config(
            datasets=dict.fromkeys(datasets, DEMO | {"max_documents": 6}),
            models={"m": model | changes},
            prompts={"p": {"strategy": "batchqa", "answers": "score"}},
        )

    def planned(slowness=1, allowed=10**6, seconds_for=seconds_for, at_once=1, **changes):
        def ask(work):
            clock.now += seconds_for(work, slowness)
            (dialogue, *_) = dialogues_about(*work[0], make_strategy(prompt))
            dialogue.record(Reply("Yes"))
            return [dialogue]

        clock, prompt = SimpleNamespace(now=0, monotonic=lambda: clock.now), config().prompts["p"]
        monkeypatch.setattr(speed, "time", clock)
        timed = PromptResult.model_validate(
            dict.fromkeys(PromptResult.model_fields, 1)
            | {"prompt": "p", "sample": "", "read_as": {}}
            | {"settings": settings_digest(config().models["m"], prompt)}
            | {"timings": [*speed.measure(ask, 0, allowed, at_once)]}
        )
        checked = ModelResult(model="m", gpus=GPUS, start_seconds=START, prompts=[timed])
        (tmp_path / "results/checks").mkdir(parents=True, exist_ok=True)
        (tmp_path / "results/checks/m.json").write_text(checked.model_dump_json())
        print_plan(config(**changes), tmp_path, as_json=True)
        printed = capsys.readouterr()
        return *json.loads(printed.out), printed.err

    return planned


def test_the_time_follows_the_notes_and_each_job_starts_anew(planned, demo):
    work = 10 * seconds_for([(note, gold_pairs(note)) for note in demo[:6]], 1)
    whole, advice = planned(slowness=10)
    assert whole["seconds"] - START == pytest.approx(work, rel=0.05)
    assert whole["gpu_hours"] == pytest.approx(GPUS * whole["seconds"] / 3600, abs=0.001)
    assert "set 'shards: 1' and 'runtime: 1h' for 'm'" in advice
    split, _ = planned(slowness=10, shards=3)
    assert split["seconds"] == pytest.approx(whole["seconds"] + 2 * START, abs=1)
    assert split["longest_job_seconds"] - START == pytest.approx(work / 3, rel=0.05)


def test_seven_hours_of_work_become_two_jobs_with_twice_their_time(planned):
    row, advice = planned(slowness=5000)
    assert row["seconds"] / 3600 == pytest.approx(7, abs=0.3)
    assert "'shards: 2' and 'runtime: 8h'" in advice


def test_the_datasets_of_a_shard_share_one_job_and_its_start(planned):
    alone, _ = planned(slowness=10, shards=3)
    first, second, _ = planned(slowness=10, shards=3, datasets="de")
    assert (first["jobs"], second["jobs"], first["seconds"]) == (3, 0, alone["seconds"])
    assert second["seconds"] == pytest.approx(alone["seconds"] - 3 * START, abs=1)
    longest = 2 * alone["longest_job_seconds"] - START
    assert first["longest_job_seconds"] == pytest.approx(longest, abs=2)
    assert "'shards: 4' and 'runtime: 8h'" in planned(slowness=5000, datasets="de")[-1]


def test_a_slow_server_is_timed_with_as_many_pairs_as_it_answers_at_once(planned, demo):
    def in_rounds(work, slowness):
        return slowness * ceil(sum(len(pairs) for _, pairs in work) / 32)

    row, _ = planned(slowness=40, seconds_for=in_rounds, at_once=32)
    real = in_rounds([(note, gold_pairs(note)) for note in demo[:6]], 40)
    assert row["seconds"] - START == pytest.approx(real, rel=0.1)


def test_a_check_that_has_time_for_one_timing_errs_on_the_long_side(planned):
    assert planned(slowness=100, allowed=100)[0]["seconds"] > planned(slowness=100)[0]["seconds"]


def test_a_speed_that_was_measured_with_other_settings_is_not_used(planned):
    row, advice = planned(dtype="bfloat16")
    assert row["seconds"] is None
    assert "run `tempre check` with these settings first" in advice
