"""The bundled predictions on MACCROBAT, and the manual's figures that come from them."""

import runpy
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from systems import systems_of

from tempre import read_corpus
from tempre.config import Config
from tempre.core.tables import prediction_table
from tempre.util import bundle

ROOT = Path(__file__).parents[1]
EXPORTS = sorted(bundle.REFERENCE.glob("*.parquet"))


def test_they_join_a_run_under_their_names_or_with_a_prefix():
    def imported(**keys):
        datasets = {
            "d": {"format": "maccrobat", "split": "test", "predictions": "builtin:reference"}
        }
        systems = systems_of(Config(datasets=datasets, **keys))
        return {each.name: each.is_trained for each in systems if each.source == "imported"}

    assert imported() == {path.stem: "+" not in path.stem for path in EXPORTS} != {}
    assert "imported.minilm" in imported(supervised={"minilm": {"id": "x", "kind": "relation"}})


@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: path.stem)
def test_they_hold_no_text_and_no_gold(export, maccrobat):
    table = pq.read_table(export)
    assert {*table.column_names} <= {*prediction_table([])}
    stored = str(table.schema.metadata)
    texts = read_corpus(maccrobat, format="maccrobat", split="test").texts()
    assert not [id for id, text in texts.items() if text[20:50] in stored]
    assert "/tmp" not in stored and "/home" not in stored


@pytest.mark.slow
def test_the_manual_has_their_scores(maccrobat, tmp_path):
    script = runpy.run_path(str(ROOT / "docs/reference_results.py"))
    report = script["run"](maccrobat, tmp_path)
    written = script["PAGE"].read_text(encoding="utf-8")
    assert written == script["page"](report), "run docs/reference_results.py"
    assert {*pd.read_csv(report / "imports.csv")["unmatched"]} == {"nothing"}
    f1 = pd.read_csv(report / "scores.csv").query("variant == 'raw'").set_index("system")["f1"]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    quoted = ["roberta-from-maccrobat", "smollm2-lora", "smollm2+compact", "distance"]
    assert [name for name in quoted if f"{f1[name]:.3f}" not in readme] == []
