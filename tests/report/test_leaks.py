"""No free text of a restricted corpus, in any format, reaches what can be shared."""

import pyarrow.parquet as pq
import pytest
from folders import words_in_figures
from markers import WRITERS, dataset_of, has_marker
from notes import save
from runs import configure, tempre

from tempre.config.dataset import FORMATS

pytestmark = pytest.mark.slow


def test_no_marker_reaches_the_report_its_figures_the_exports_or_the_logs(tmp_path, monkeypatch):
    datasets = {}
    for format in FORMATS:
        save(tmp_path / format, WRITERS[format]())
        # The corpus's own files also serve as predictions, which have their own counts.
        datasets[format] = dataset_of(format) | {"predictions": {"own": format}}
    del datasets["jsonl"]["predictions"]
    configure(tmp_path, datasets=datasets, enforce={"methods": []})
    shown = [tempre(tmp_path, "all", "exports")]

    out = tmp_path / "out dir"
    assert len([*out.glob("results/*/exports/own.parquet")]) == len(FORMATS) - 1
    for export in out.glob("results/*/exports/*"):
        table = pq.read_table(export)
        shown += [str(table.to_pylist()), str(table.schema.metadata)]
    for folder in ("results/report", "logs", ".snakemake/log"):
        files = [
            path for path in (out / folder).rglob("*.*") if path.suffix not in (".png", ".pdf")
        ]
        shown += [path.read_text().partition("base64,")[0] for path in files if path.is_file()]
    shown += words_in_figures(out / "results", monkeypatch)
    shown.append((out / "results/report/index.html").read_text())
    assert all(has_marker(path.read_text()) for path in out.glob("results/*/documents.jsonl"))
    assert [line for text in shown for line in text.splitlines() if has_marker(line)] == []
