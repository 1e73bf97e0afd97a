import re
import runpy

import pytest
import yaml

from tempre.config import Config, Dataset, Prompt
from tempre.config.files import check_file, from_arguments, resolve
from tempre.errors import TempreError
from tempre.util import bundle
from tempre.util.validation import descriptions

DATASETS = {"datasets": {"mine": {"format": "e3c"}}}


def test_a_config_with_datasets_stands_alone():
    settings = resolve(DATASETS | {"models": None})
    assert (list(settings.datasets), settings.systems) == (["mine"], [])


def test_a_config_without_datasets_replaces_sections_of_the_demo():
    config = {"models": {"mine": {"id": "a/b"}}}
    settings = resolve(config)
    assert (list(settings.datasets), list(settings.models)) == (["demo"], ["mine"])
    assert list(config["datasets"]) == ["demo"]


def test_the_demos_systems_are_replaced_together():
    assert resolve({}).supervised and not resolve({"models": {}}).supervised
    assert not resolve({"supervised": {"mine": {"id": "a/b"}}}).models
    without = resolve({"supervised": {"minilm-pointer": False}})
    assert without.models and not without.supervised


def test_a_grid_as_users_type_it():
    text = "supervised: {m: {id: a, kind: Pointer, rate: [1e-4, 5e-5, 0.0001], epochs: 3, decay: }}"
    system = resolve(yaml.safe_load(text)).supervised["m"]
    assert (system.kind, system.epochs, system.has_choices) == ("pointer", [3], True)
    assert [trial.rate for trial in system.trials.values()] == [5e-5, 1e-4]


@pytest.mark.parametrize(
    ("dataset", "system", "message"),
    [
        ({"split": None}, {}, "name the 'split' that is scored"),
        ({"split": " Train"}, {}, "must all differ"),
        ({"dev_split": "test"}, {}, "must all differ"),
        ({}, {"kind": "pairwise", "self_training": 0.9}, "as 'unlabelled'"),
        ({}, {"self_training": 0.9}, "is for the kind pairwise"),
        ({}, {"kind": "softmax", "representation": "relations"}, "is for the kind seq2seq"),
        ({}, {"kind": "pointer", "beams": 3}, "is for the kind seq2seq"),
        ({}, {"kind": "pointr"}, "did you mean 'pointer'"),
        ({}, {"epoch": 3}, "did you mean 'epochs'"),
        ({}, {"rate": []}, "supervised.m.rate"),
        ({}, {"datasets": "other"}, "unknown dataset 'other'; choose from d"),
        ({}, {"chunk_size": [*range(2, 1003)]}, "limit of 1000 trainings"),
        ({"predictions": {"m": "file"}}, {}, "names both"),
    ],
)
def test_a_training_that_would_be_unsound_is_refused(dataset, system, message):
    datasets = {"d": {"format": "e3c", "split": "test"} | dataset}
    with pytest.raises(TempreError, match=message):
        resolve({"datasets": datasets, "supervised": {"m": {"id": "a/b"} | system}})


def test_a_fault_in_the_edited_demo_config_names_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "DEFAULT_CONFIG", tmp_path / "config.yaml")
    bundle.DEFAULT_CONFIG.write_text("models:\n  a: {id: a}\n b: {id: b}\n")
    with pytest.raises(TempreError, match=r"config\.yaml, line 3: not valid YAML"):
        resolve({})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: {}", "unknown key 'model'; did you mean 'models'"),
        ("models: {m: {id: a, dtyp: x}}", r"models\.m: unknown key 'dtyp'; did you mean 'dtype'"),
        ("models: {m: {id: a, dtype: float23}}", r"models\.m\.dtype: .*did you mean 'float32'"),
        ("models: {m: {dtype: auto}}", r"models\.m\.id: this key is required"),
        ("models: {m: {id: a, shards: 0}}", r"models\.m\.shards: .* 1"),
        ("models: {a+b: {id: a}}", r"models\.a\+b: a name has"),
        ("models: [a]", "models: expected keys with values"),
        ("prompts: {p: {strategy: cot, answers: score, temperature: 1}}", "answers: generate"),
        ("models: {m: {id: a, base_url: b}}", "'base_url' is for the backend openai"),
        (
            "models: {m: {id: a, prompts: cto}}",
            r"models\.m\.prompts: unknown prompt 'cto'; choose from",
        ),
        ("models: {m: {id: a, runtime: long}}", "such as 90m, 12h or 2d"),
        ("models: {m: {id: a, backend: openai, max_cost: 1}}", "needs a 'price'"),
        ("models: {m: {id: a, backend: openai, api_key_env: sk-1}}", "never the key$"),
        ("models: {m: {id: a, backend: vllm, command: serve}}", "its {port}"),
        ("models: {m: {id: a, backend: vllm, command: 's {port}', context: 9}}", "no {context}"),
        ("datasets: {d: {format: e3c, allow_hosts: 'https://a.b'}}", "a host alone"),
        ("prompts: {}", "'prompts' is empty"),
        ("datasets: {d: {format: jsonl}}", "needs a 'path'"),
        ("datasets: {d: {format: timeml, path: 'builtin:demo'}}", "formats jsonl and i2b2"),
        ("datasets: {d: {format: e3c, link_list: a}}", "'link_list' is for the format timeml"),
        ("datasets: {d: {format: e3c, pairs: candidate}}", "did you mean 'candidates'"),
        ("datasets: {d: {format: e3c, pair_list: a}}", "'listed' and a 'pair_list' go together"),
        ("datasets: {d: {format: e3c, parser: a}}", "'parser' needs 'dependency'"),
        ("datasets: {d: {format: e3c, predictions: {Gold: a}}}", "rename the predictions 'Gold'"),
        ("datasets: {report: {format: e3c}}", "rename the dataset 'report'"),
        ("enforce: {solver: cpsat}", r"enforce\.solver: .*did you mean 'cp-sat'"),
        ("enforce: {methods: [ilp, timelines]}", "did you mean 'timeline'"),
        ("enforce: {time_limit: 0}", r"enforce\.time_limit: .* 0"),
        ("enforce: {other_score: 1}", "'predicted_score' must be above 'other_score'"),
    ],
)
def test_faults_name_their_key(text, message):
    with pytest.raises(TempreError, match=message):
        resolve(yaml.safe_load(text))


@pytest.mark.parametrize(
    ("keys", "quotable"),
    [
        ({"format": "e3c"}, True),
        ({"format": "e3c", "restricted": True}, False),
        ({"format": "e3c", "path": "ours"}, False),
        ({"format": "jsonl", "path": "ours"}, False),
        ({"format": "i2b2", "path": "ours"}, False),
        ({"format": "anafora", "path": "ours"}, False),
        ({"format": "jsonl", "path": "ours", "restricted": False}, True),
        ({"format": "jsonl", "path": "builtin:demo"}, True),
    ],
)
def test_a_users_own_files_are_restricted_by_default(keys, quotable):
    assert Dataset(**keys).is_public == quotable


def test_values_as_users_type_them():
    text = "prompts: {2024: {strategy: CoT, temperature: 2e-1, max_new_tokens: }}"
    assert resolve(yaml.safe_load(text)).prompts == {
        "2024": Prompt(strategy="cot", temperature=0.2)
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("models:\n  m: {id: a}\n  m: {id: b}\n", "line 3: 'm' is repeated"),
        ("models:\n\tm: {id: a}\n", "line 2: not valid YAML"),
        ("models:\n  m: {runtime: 12:00:00}\n", "line 2: YAML would misread this time; write 90m"),
        ("", "expected keys"),
    ],
)
def test_faults_of_the_file_name_their_line(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(TempreError, match=message):
        check_file(tmp_path / "c.yaml")


@pytest.mark.parametrize("path", sorted((bundle.ROOT / "config").glob("*.yaml")), ids=str)
def test_shipped_configs_are_valid(path):
    below = {"i2b2": ["kougia2024"], "thyme": ["dligach2022"]}.get(path.stem, [])
    settings = from_arguments([*map(path.with_stem, below), path], [])
    imports = [dataset.predictions for dataset in settings.datasets.values()]
    assert settings.systems or settings.supervised or any(imports)


def test_a_later_file_takes_entries_away():
    settings = from_arguments(
        [bundle.ROOT / f"config/{n}.yaml" for n in ("kougia2024", "i2b2")], []
    )
    assert (list(settings.datasets), len(settings.models)) == (["i2b2"], 4)


@pytest.fixture(scope="module")
def generator():
    return runpy.run_path(bundle.ROOT / "docs" / "config.py")


def test_the_reference_is_what_the_model_gives(generator):
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["page"](), "run `make docs`"


def test_the_reference_describes_every_key(generator):
    sections = generator["SECTIONS"]
    assert {each.__name__ for each in sections} == {"Config", *Config.model_json_schema()["$defs"]}
    for section in sections:
        assert descriptions(section).keys() == section.model_fields.keys()
    listed = re.findall(r"^\| `(\w+)` \|", generator["page"](), re.MULTILINE)
    assert listed == [key for section in sections for key in section.model_fields]


def test_conda_environments_agree_with_the_pins():
    pins = {*(bundle.ROOT / "envs" / "pins.txt").read_text().split(), "vllm==0.35.0"}
    for path in (bundle.ROOT / "envs").glob("*.yaml"):
        assert set(yaml.safe_load(path.read_text())["dependencies"][-1]["pip"]) <= pins
