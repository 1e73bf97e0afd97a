import os
import re
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from brute import read_back
from folders import DEMO_NOTES, table, with_other_ids, write_notes
from runs import DEMO, configure, rules, tempre
from standins import family_of

from tempre.cli import main
from tempre.config import BASELINES, Config
from tempre.config.files import from_arguments
from tempre.core.relations import READINGS
from tempre.core.tables import PAIR
from tempre.corpora import jsonl
from tempre.interchange.given_predictions import imported_systems
from tempre.pairs.nearby import near_pairs
from tempre.report.contents import TABLES
from tempre.timeline.users_notes import read_notes
from tempre.util import bundle

pytestmark = pytest.mark.slow

PAPER = bundle.ROOT / "config/dligach2022.yaml"
ONE_NOTE = DEMO | {"max_documents": 1, "restricted": True}


def report(folder, name):
    return pd.read_csv(folder / f"out dir/results/report/{name}.csv").set_index("system")


@pytest.fixture(scope="module")
def config(standins):
    pointer = {"id": str(standins / "bert"), "kind": "pointer", "threads": 1, "paper_row": 4}
    pointer |= {"rate": [1e-9, 0.0003], "epochs": [1, 8], "seeds": 2}
    return {
        "datasets": {"demo": ONE_NOTE},
        "supervised": {"tiny": pointer},
        "enforce": {"methods": []},
    }


@pytest.fixture(scope="module")
def finished(tmp_path_factory, config, standins):
    """With a classifier of pairs, a tagger, and a system that fails."""
    folder = tmp_path_factory.mktemp("supervised")
    wrong = {"id": str(standins / "bert"), "gpus": 0}
    more = {"wrong": wrong, "pairs": wrong | {"kind": "relation", "epochs": 1, "threads": 1}}
    more["finder"] = wrong | {"kind": "tagger", "rate": 0.003, "epochs": 20, "threads": 1}
    configure(folder, **config | {"supervised": config["supervised"] | more})
    output = tempre(folder, "all", "exports", ok=False)
    assert "the kind seq2seq needs an encoder-decoder" in output
    assert "unfinished: demo/wrong; results/report has all other systems" in output
    return folder


def test_the_best_on_dev_is_trained_from_each_seed_and_reported(finished):
    table, tuning, seeds = (report(finished, n) for n in ("containment", "tuning", "training"))
    assert list(table.columns[:4]) == ["dataset", "precision", "recall", "f1"]
    assert list(table.index) == ["tiny", "nearest-time", "oracle-pointer-175"]
    own, best = table.loc["tiny"], tuning.iloc[tuning["f1"].argmax()]
    assert len(tuning) == 4
    assert list(own[["rate", "epochs", "dev_f1"]]) == list(best[["rate", "epochs", "f1"]])
    assert own["f1"] == pytest.approx(seeds["f1"].mean())
    assert list(seeds["seed"]) == [0, 1]
    chunks = finished.glob("out dir/results/demo/supervised/tiny/examples/175/*.jsonl")
    assert set(seeds["train_examples"]) == {sum(len(p.read_text().splitlines()) for p in chunks)}

    page = (finished / "out dir/results/report/index.html").read_text()
    assert "Published, on THYME" in page and "corpus or config: demo/wrong (" in page
    assert len(re.findall('alt="CONTAINS by [a-z ]+" src="data:image/png;base64,iVBOR', page)) == 2


def test_a_classifier_ranks_with_the_baselines_and_is_marked_as_trained(finished):
    scores = report(finished, "scores").query("variant == 'raw'")
    assert scores["trained"].to_dict() == dict.fromkeys(BASELINES, False) | {"pairs": True}
    table = pd.read_parquet(finished / "out dir/results/demo/predictions/pairs/raw.parquet")
    assert len(table) == report(finished, "classifiers").loc["pairs", "outputs"] > 0
    assert table["p_before"].between(0, 1, inclusive="neither").all()

    folder = finished / "out dir/results/report"
    page = (folder / "index.html").read_text()
    assert 'pairs <span class="trained">' in page and "counted in the split <i>train</i>" in page
    assert "pairs (trained)" in (folder / "paper/demo/kougia-table-1.tex").read_text()


def test_the_report_and_the_logs_say_how_many_notes_each_system_learned_from(finished):
    for name, system in (("classifiers", "pairs"), ("containment", "tiny"), ("mentions", "finder")):
        assert list(report(finished, name).loc[system, ["training_notes", "dev_notes"]]) == [6, 1]
    page = (finished / "out dir/results/report/index.html").read_text()
    assert page.count("trained on 6 labelled notes of this corpus (5 of train and 1 of dev)") >= 3
    log = (finished / "out dir/logs/demo/train/pairs/seed-0.log").read_text()
    assert "learns from 6 labelled notes: 5 of train and 1 of dev" in log


def test_a_tagger_is_scored_on_spans_and_with_the_classifier_on_relations(finished):
    results = finished / "out dir/results/demo"
    (gold,) = jsonl.load(results / "documents.jsonl")
    (found,) = jsonl.load(results / "supervised/finder/tagged.jsonl")
    true, said = ({(m.start, m.end, m.kind) for m in each.mentions} for each in (gold, found))
    spans = report(finished, "mentions")
    assert list(spans.index) == ["finder", "dictionary"]
    assert spans.loc["finder", "f1"] == pytest.approx(
        2 * len(true & said) / (len(true) + len(said))
    )
    assert true & said

    relations = report(finished, "end_to_end").loc["pairs"].set_index(["mentions_from", "variant"])
    assert relations["found"].to_dict() == {
        (name, variant): len(near_pairs(note, "English"))
        for name, note in (("finder", found), ("gold", gold))
        for variant in ("raw", "timeline-probabilities")
    }
    answers = pd.read_parquet(results / "supervised/finder/ordered/gold/pairs.parquet")
    labels = pd.read_parquet(results / "pairs/gold.parquet")[[*PAIR, "labels"]].merge(answers)
    right = sum(READINGS[row.relations[0]].coarse in row.labels for row in labels.itertuples())
    assert relations.loc[("gold", "raw"), "precision"] == pytest.approx(right / len(answers))
    assert right > 0
    assert "From plain text to relations" in (results / "../report/index.html").read_text()


def test_an_untagged_note_becomes_the_timeline_that_was_scored(finished, tmp_path, capsys):
    (found,) = jsonl.load(finished / "out dir/results/demo/supervised/finder/tagged.jsonl")
    (tmp_path / "case.txt").write_text(found.text)
    trained = ["--configfile", str(finished / "my.yaml"), "-d", str(finished / "out dir")]
    main(["timeline", str(tmp_path / "case.txt"), *trained, "-o", str(tmp_path / "out")])
    assert "not a medical record" in capsys.readouterr().err
    (tagged,) = read_notes(tmp_path / "out/tagged")
    assert (tagged.text, tagged.mentions) == (found.text, found.mentions)
    table = pd.read_csv(tmp_path / "out/relations.csv")
    scored = pd.read_parquet(
        finished / "out dir/results/demo/supervised/finder/ordered/finder/pairs.parquet"
    )
    assert {*zip(table["source"], table["target"], table["answered"], strict=True)} == {
        *zip(scored["source"], scored["target"], scored["relations"].str[0], strict=True)
    }
    ends = table[["source_begin", "source_finish", "target_begin", "target_finish"]].to_numpy()
    assert [read_back(*each) for each in ends] == list(table["relation"])
    assert (tmp_path / "out/case.png").exists()


def test_a_classifier_of_start_points_draws_no_intervals(finished, tmp_path):
    own = "results/demo/supervised/pairs/seed-0/model"
    record = shutil.copytree(finished / "out dir" / own, tmp_path / own) / "tempre.json"
    record.write_text(record.read_text().replace('"intervals"', '"start-points"'))
    (tmp_path / "a.txt").write_text("<e>Fever</e>, then <e>rash</e>.")
    options = ["--configfile", finished / "my.yaml", "-d", tmp_path, "-o", tmp_path / "out"]
    with pytest.raises(SystemExit, match="has learned to compare start points"):
        main(["timeline", str(tmp_path / "a.txt"), *map(str, options)])


def test_no_note_reaches_the_report_or_the_logs(finished, demo):
    files = [*finished.glob("out dir/results/report/*.*"), *finished.glob("out dir/logs/**/*.log")]
    written = "".join(path.read_text() for path in files)
    assert "Epoch 8" in written
    assert not [part for n in demo for part in re.findall(r".{30}", n.text) if part in written]


def test_only_what_a_change_affects_runs_again(finished, config, tmp_path):
    folder = shutil.copytree(finished, tmp_path / "copy")

    def planned(dataset=(), **keys):
        system = {"tiny": config["supervised"]["tiny"] | keys}
        configure(
            folder,
            **config | {"datasets": {"demo": ONE_NOTE | dict(dataset)}, "supervised": system},
        )
        output = tempre(folder, "-n")
        return [output.count(f"rule {name}:") for name in ("examples", "tune", "train", "predict")]

    unread = {"unlabelled": "absent.jsonl"}
    assert planned({"max_documents": 2} | unread, mem_mb=999, paper_row=5) == [0, 0, 0, 2]
    assert planned(seeds=3) == [0, 0, 1, 1]
    assert planned(rate=[1e-9, 0.0001, 0.0003]) == [0, 1, 2, 2]


def test_a_missing_training_split_stops_the_run_before_any_job(config, tmp_path):
    configure(tmp_path, **config | {"datasets": {"demo": ONE_NOTE | {"train_split": "training"}}})
    output = tempre(tmp_path, ok=False)
    assert "no documents in the split 'training'; choose from test, train" in output
    assert not rules(output)


@pytest.mark.skipif("TEMPRE_SLOW" not in os.environ, reason="too slow for CI; set TEMPRE_SLOW")
def test_the_papers_15_rows_run_with_stand_ins(tmp_path, standins):
    config = yaml.safe_load(PAPER.read_text())
    for name, system in from_arguments([PAPER], []).supervised.items():
        small = {"rate": 0.01, "decay": 0.01, "epochs": 1, "beams": 1, "seeds": 1, "threads": 1}
        config["supervised"][name] |= small | {"id": str(standins / family_of(system))}
    demo = ONE_NOTE | {"max_train_documents": 2, "unlabelled": "builtin:demo"}
    configure(tmp_path, **config | {"datasets": {"demo": demo}})
    tempre(tmp_path)
    rows = report(tmp_path, "containment").dropna(subset="paper_row")
    assert sorted(rows["paper_row"]) == list(range(1, 16))
    assert rows["f1"].between(0, 1).all() and rows["published_f1"].max() == 0.696


def test_the_exports_of_trained_systems_give_the_same_tables(finished, config, standins, tmp_path):
    exports = finished / "out dir/results/demo/exports"
    assert {path.stem for path in exports.iterdir()} == {"tiny", "pairs", "finder"}
    assert str(standins) not in "".join(str(pq.read_schema(p).metadata) for p in exports.iterdir())
    write_notes(tmp_path / "notes.jsonl", map(with_other_ids, DEMO_NOTES))
    datasets = {"demo": ONE_NOTE | {"path": "notes.jsonl", "predictions": str(exports)}}
    configure(tmp_path, datasets=datasets, enforce=config["enforce"])
    tempre(tmp_path, "all", "exports")
    for name in TABLES.keys() - {"imports", "corpora"}:
        pd.testing.assert_frame_equal(table(tmp_path, name), table(finished, name), obj=name)
    assert len(table(tmp_path, "end_to_end")) and len(table(tmp_path, "containment_comparisons"))
    assert len([*tmp_path.glob("out dir/results/demo/exports/*")]) == 3

    datasets = {"demo": ONE_NOTE | {"predictions": {"paper": str(exports)}}}
    imported = imported_systems(Config(**config | {"datasets": datasets}), "demo", tmp_path)
    assert [each.name for each in imported] == ["paper.finder", "paper.pairs", "paper.tiny"]
