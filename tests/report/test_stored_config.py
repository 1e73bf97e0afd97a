"""The config that goes into the report."""

import json
from pathlib import Path

import pytest

from tempre.config import Config
from tempre.config.files import from_arguments
from tempre.report.stored_config import shareable
from tempre.util import bundle


def test_it_names_no_path_host_key_or_note(tmp_path):
    (tmp_path / "secret/llama").mkdir(parents=True)
    dataset = {"format": "table", "path": "/data/secret_4471203.csv", "text_path": "~/secret/texts"}
    dataset |= {"documents": ["secret-1"], "annotators": "secret", "allow_hosts": "secret.org"}
    dataset |= {"link_types": {"Precedes": "before", "Mr Secret": "ignore"}}
    dataset |= {"predictions": {"mine": "../secret.csv"}}
    api = {"backend": "openai", "id": "/secret/m.gguf", "base_url": "https://secret.org/v1"}
    api |= {"server": "secret", "request_options": {"reasoning_effort": "low", "top_p": 0.9}}
    api["request_options"] |= {"extra_body": {"proxy": "http://secret.org", "key": "sk-secret123"}}
    command = "/secret/serve --port {port} --api-key=sk-secret --host secret --api-key secret42"
    models = {
        "api": api,
        "own": {
            "id": "secret/llama",
            "adapter": "./secret/lora",
            "template_options": {"a": "/secret"},
        },
        "served": {"backend": "vllm", "id": "owner/model", "command": command},
    }
    prompts = {"p": {"strategy": "cot", "template": "secret/my.jinja"}}
    shared = shareable(Config(datasets={"d": dataset}, models=models, prompts=prompts), tmp_path)
    assert "secret" not in json.dumps(shared).lower()
    assert shared["datasets"]["d"]["link_types"] == {"PRECEDES": "before", "hidden-2": "ignore"}
    assert [model["id"] for model in shared["models"].values()] == [
        "m.gguf",
        "llama",
        "owner/model",
    ]
    assert shared["models"]["api"]["request_options"]["reasoning_effort"] == "low"
    assert shared["models"]["served"]["command"][1:3] == ["--port", "{port}"]
    assert shared["enforce"]["seeds"] == 5


@pytest.mark.parametrize("name", ["config", "kougia2024", "dligach2022", "two-way", "strategies"])
def test_a_reviewer_can_run_it_as_it_is(name):
    settings = from_arguments([bundle.ROOT / f"config/{name}.yaml"], [])
    again = Config.model_validate(shareable(settings, Path("nowhere")))
    for section in ("models", "prompts", "enforce", "supervised"):
        assert again.model_dump(include={section}) == settings.model_dump(include={section})
