"""The examples of `docs/extending.md`, applied to a copy of the checkout."""

import json
import os
import re
import shutil
import subprocess

import pandas as pd
import pytest
import yaml
from runs import TEMPRE, configure, rules, tempre

from tempre.backends import hosts
from tempre.backends.interface import Reply
from tempre.config import Config, Model, Prompt
from tempre.config.backends import BACKENDS, Traits
from tempre.config.strategies import TRAITS
from tempre.core.relations import Relation
from tempre.corpora import READERS, jsonl
from tempre.errors import TempreError
from tempre.util import bundle
from tempre.zeroshot.prompt_inputs import read_template
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.reply_predictions import predict
from tempre.zeroshot.strategies import STRATEGIES
from tempre.zeroshot.strategies.interface import Turn

GUIDE = (bundle.ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", GUIDE, re.DOTALL)
ANNOTATIONS = """\
T1\tEvent 0 5\tFever
T2\tDate 15 21\tMonday
T3\tEvent 34 38\trash
R1\tBEFORE Arg1:T1 Arg2:T3
R2\tCONTAINS Arg1:T2 Arg2:T1
"""


def apply(diff, file):
    lines = diff.splitlines(keepends=True)
    before = "".join(line[1:] for line in lines if line[0] in " -")
    after = "".join(line[1:] for line in lines if line[0] in " +")
    assert file.read_text().count(before) == 1
    file.write_text(file.read_text().replace(before, after))


def follow_the_guide(folder):
    """The config that its entries add up to."""
    for name in ("src", "workflow", "config", "envs", "profiles"):
        shutil.copytree(bundle.ROOT / name, folder / name)
    shutil.copy(bundle.SNAKEFILE, folder)
    config = {}
    for name, language, code in BLOCKS:
        if language == "yaml":
            for section, entries in yaml.safe_load(code).items():
                config.setdefault(section, {}).update(entries)
        elif language == "diff":
            apply(code, folder / name)
        elif name:
            (folder / name).write_text(code)

    (folder / "ward").mkdir()
    (folder / "ward/1.txt").write_text("Fever began on Monday, before the rash.")
    (folder / "ward/1.ann").write_text(ANNOTATIONS)
    (folder / "my-weights").mkdir()
    (folder / "my-weights/config.json").write_text("{}")
    (folder / "my-weights/model.safetensors").touch()
    return config


@pytest.mark.slow
def test_the_guides_examples_run(tmp_path):
    config, copy = follow_the_guide(tmp_path), str(tmp_path / "src")
    configure(tmp_path, **config, enforce={"methods": []})
    tempre(tmp_path, PYTHONPATH=copy)
    results = tmp_path / "out dir/results"
    scores = pd.read_csv(results / "report/scores.csv").query("variant == 'raw'")
    f1 = scores.set_index("system").f1
    assert f1["mine+terse"] == f1["all-yes"] > 0
    assert json.loads((results / "ward/provenance/mine+terse.json").read_text())["replies"] == 2
    assert f1["mine+in-turn"] == f1["all-yes"]
    assert json.loads((results / "ward/provenance/mine+in-turn.json").read_text())["replies"] == 10
    assert "in a turn of its own" in (results / "report/index.html").read_text()
    assert "clinician" in (results / "ward/prompts/terse.json").read_text()

    (note,) = jsonl.load(results / "ward/documents.jsonl")
    assert [mention.kind for mention in note.mentions] == ["event", "time", "event"]
    command = [TEMPRE, "corpus", "ward", "--format", "plain_brat", "--time-types", "Date"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": copy}, check=True)

    strategy = tmp_path / "src/tempre/zeroshot/strategies/in_turn.py"
    strategy.write_text(strategy.read_text().replace("[len(replies)]", "[-1 - len(replies)]"))
    planned = tempre(tmp_path, "--dry-run", PYTHONPATH=copy)
    assert "replies/mine+in-turn" in planned and "replies/mine+terse" not in planned

    config["datasets"]["ward"]["time_types"] = "Event"
    configure(tmp_path, **config, enforce={"methods": []})
    assert "read_corpus" in rules(tempre(tmp_path, "--dry-run", PYTHONPATH=copy))


@pytest.mark.parametrize("name", READERS)
def test_every_format_has_a_reader(name):
    lacking = {"LINK_TYPES", "files", "read"} - vars(READERS[name]).keys()
    assert not lacking, "see `Reader` in corpora/__init__.py"


def test_every_strategy_has_its_name_and_template():
    assert [*STRATEGIES] == [*TRAITS]
    assert all((bundle.PROMPTS / f"{name}.jinja").exists() for name in STRATEGIES)


@pytest.mark.parametrize(
    ("strategy", "names", "needs"),
    [
        ("batchqa", ["before", "after"], "2 'leads' and 2 'choices', but its class has 5 and 2"),
        ("choice", ["before"], "1 'leads' and 2 'choices', but its class has 1 and 5"),
    ],
)
def test_a_scored_turn_of_another_form_is_refused_before_any_request(
    monkeypatch, strategy, names, needs
):
    def next_turn(self, document, pair, replies):
        return None if replies else Turn(document.text, dict.fromkeys(names, "fever"))

    monkeypatch.setattr(STRATEGIES[strategy], "next_turn", next_turn)
    assert read_template(Prompt(strategy=strategy), bundle.ROOT) is None
    with pytest.raises(TempreError, match=needs):
        read_template(Prompt(strategy=strategy, answers="score"), bundle.ROOT)


def test_a_vote_on_a_choice_needs_no_majority_also_after_another_turn():
    opening = Exchange({"same_event": "The same?"}, Reply("No"))
    options = {"which": "Which?", **{each.value: f"It is {each.name}." for each in Relation}}
    transcripts = [
        Transcript("d", [("a", "b")], [opening, Exchange(options, Reply(letter))], sample)
        for sample, letter in enumerate("AABCD")
    ]
    assert [*predict(transcripts)["relations"][0]] == ["before"]


@pytest.mark.parametrize("name", BACKENDS)
def test_a_backend_names_an_environment(name):
    assert (bundle.ROOT / "envs" / f"{BACKENDS[name].environment}.yaml").exists()


def test_a_new_api_is_guarded(monkeypatch):
    monkeypatch.setitem(BACKENDS, "other", Traits("other", has_weights=False, is_served=True))
    model = Model.model_construct(backend="other", id="a")
    with pytest.raises(ValueError, match="needs a 'base_url'"):
        model._keys_have_an_effect()

    settings = Config(datasets={"ours": {"format": "jsonl", "path": "notes"}})
    settings.models["m"] = model.model_copy(update={"base_url": "https://llm.example/v1"})
    with pytest.raises(TempreError, match="would send the restricted dataset 'ours'"):
        hosts.guard(settings)
