"""A system of the kind lora, from the config through check and plan to the report."""

import subprocess

import pandas as pd
import pytest
from runs import DEMO, TEMPRE, WHERE, configure, rules, tempre
from tiny import save_tiny

pytestmark = pytest.mark.slow


def test_an_adapter_is_checked_planned_tuned_and_ranked(tmp_path, tokenizer):
    pytest.importorskip("peft", reason="needs the extra 'lora'")
    save_tiny(tmp_path / "tiny", tokenizer)
    (tmp_path / "mine.jinja").write_text("{{ document }} {{ options }} {{ question }}")

    def write_config(prompt):
        system = {"id": "tiny", "kind": "lora", "prompt": prompt, "epochs": [1, 2], "gpus": 0}
        configure(
            tmp_path,
            datasets={"d": DEMO | {"max_documents": 1, "max_train_documents": 3}},
            prompts={prompt: {"strategy": "compact", "template": "mine.jinja"}},
            supervised={"tuned": system | {"threads": 1}},
            enforce={"methods": []},
        )

    def printed_by(command):
        options = {"cwd": tmp_path, "text": True, "stderr": subprocess.STDOUT}
        return subprocess.check_output([TEMPRE, command, *WHERE], **options)

    write_config("first")
    assert "passed" in printed_by("check")
    assert "tuned" in printed_by("plan")
    tempre(tmp_path)
    scores = pd.read_csv(tmp_path / "out dir/results/report/scores.csv")
    assert "tuned" in {*scores["system"]}
    (card,) = tmp_path.glob("out dir/results/d/supervised/tuned/**/README.md")
    assert "a LoRA adapter for `tiny`" in card.read_text()
    assert str(tmp_path) not in card.read_text()

    write_config("renamed")
    assert not any(rule.startswith(("tune", "train")) for rule in rules(tempre(tmp_path, "-n")))
    (tmp_path / "mine.jinja").write_text("{{ options }} {{ document }} {{ question }}")
    assert {"tune_cpu", "train_cpu"} <= rules(tempre(tmp_path, "-n"))
