"""Which notes are learned from, the baseline, and the tables and figures of CONTAINS extraction."""

import json
from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest
from standins import NOTES, marked, reader

from tempre.config import Dataset
from tempre.errors import TempreError
from tempre.evaluation.containment_links import (
    ContainsLink,
    LinkScorer,
    link_table,
    nearest_time,
    score_nearest_time,
)
from tempre.report.figures.containment import plot_chunk_size, plot_link_distance
from tempre.report.tables.containment import gather
from tempre.supervised.containment.oracle import oracles
from tempre.supervised.training_splits import read_splits, read_unlabelled
from tempre.util import bundle


def splits(folder, names, **keys):
    """The demo's notes, each in the split that its letter stands for."""
    full = {"t": "train", "d": "dev", "s": "test"}
    notes = map(json.loads, bundle.DEMO_CORPUS.read_text().splitlines())
    lines = [note | {"split": full[name]} for note, name in zip(notes, names, strict=False)]
    lines.append(lines[0] | {"id": "copy", "split": "train", "text": lines[0]["text"] + " \r\n"})
    lines.append(lines[0] | {"id": "unlinked", "text": lines[0]["text"] + ".", "links": []})
    lines[-1]["split"] = "train"
    (folder / "notes.jsonl").write_text("\n".join(map(json.dumps, lines)))
    dataset = Dataset(**{"format": "jsonl", "path": "-", "split": "test"} | keys)
    where = dataset, folder / "notes.jsonl", folder
    parts = [*read_splits(*where), read_unlabelled(*where) if dataset.unlabelled else []]
    return [[note.id for note in part] for part in parts]


def test_a_dev_split_is_used_and_nothing_scored_is_learned(tmp_path, caplog):
    train, dev, unlabelled = splits(tmp_path, "sddtt", unlabelled="builtin:demo")
    assert (train, dev) == (["test-04", "test-05"], ["test-02", "test-03"])
    assert unlabelled == ["test-06", *(f"train-0{n}" for n in range(1, 7))]
    assert "1 note without any link" in caplog.text
    assert "1 notes have the id or text of a scored note" in caplog.text


@pytest.mark.parametrize(("first", "split"), [("s", "test"), ("d", "dev")])
def test_without_a_free_dev_split_a_fifth_of_train_is_held_out(tmp_path, first, split):
    train, dev, _ = splits(tmp_path, first + "t" * 10, split=split)
    assert (len(train), len(dev), len({*train, *dev} - {"test-01"})) == (8, 2, 10)
    assert splits(tmp_path, first + "t" * 10, split=split, max_documents=1)[1] == dev


def test_an_edited_copy_of_a_scored_note_is_no_unlabelled_one(tmp_path):
    note = {"id": "test-01", "text": "Well.", "mentions": []}
    (tmp_path / "more.jsonl").write_text(json.dumps(note))
    with pytest.raises(TempreError, match="each 'unlabelled' note has the id or text of one"):
        splits(tmp_path, "sdt", unlabelled="more.jsonl")


def test_natural_finds_a_mention_that_t5_cannot_spell(standins):
    note = marked("n", "In {May} a [Ω wave] was seen.", [(0, 1)])
    own = reader(standins, "t5", representation="natural")
    (example,) = own.examples(own.cut([note], 50, Counter()))
    written = own.tokenizer.decode(own.tokenizer.encode(example.output), skip_special_tokens=True)
    assert written == "May contains wave."
    assert list(own.representation.decode(example, written).links) == [(0, 1)]


def test_too_few_training_notes_are_told(tmp_path):
    with pytest.raises(TempreError, match=r"training part .* with 0 notes, has no CONTAINS links"):
        splits(tmp_path, "st")


def test_the_baseline_takes_the_nearest_time_of_the_sentence():
    note = marked("n", "In {May} a [fever], and then a long [cough] in {June}. A [rash].", [(0, 1)])
    found = [(link.container.id, link.item.id) for link in nearest_time(note, "English")]
    assert found == [("m0", "m1"), ("m3", "m2")]
    assert score_nearest_time([note], "English")[0]["scores"] == {
        "precision": 0.5,
        "recall": 1,
        "f1": 2 / 3,
    }
    assert score_nearest_time([replace(note, links=())], "English") == []
    assert score_nearest_time([replace(note, text="")], "English") == []


def test_links_are_closed_over_the_note_and_then_binned():
    note = marked("n", "[a] [b] and far away [c].", [(0, 1), (1, 2), (0, 2)])
    a, b, c = note.mentions
    bins = LinkScorer([note]).evaluate(
        link_table([ContainsLink("n", a, b), ContainsLink("n", b, c)])
    )["distance"]
    assert [(each["max_distance"], each["recall"]) for each in bins] == [(1, 1), (14, 1), (16, 1)]
    nothing = LinkScorer([note]).evaluate(link_table([]))
    assert {(s["precision"], s["f1"]) for s in [nothing["scores"], *nothing["distance"]]} == {
        (0, 0)
    }


def test_the_oracle_loses_links_across_chunks_and_second_containers(standins):
    note = marked(
        "n", "A [fever] in {May} and on [leave]. Then a [rash].", [(1, 0), (2, 0), (1, 3)]
    )
    found = {
        name: [(row["reach"], row["recall"]) for row in oracles(own, [note], [2, 100])]
        for name in ("relations", "1-container")
        for own in [reader(standins, "t5", representation=name)]
    }
    assert found == {
        "relations": [(2 / 3, 2 / 3), (1, 1)],
        "1-container": [(2 / 3, 1 / 3), (1, 2 / 3)],
    }


def tables(standins, names, model="m"):
    (baseline,) = score_nearest_time(NOTES, "English")
    seeds = [
        baseline | {"chunk_size": 50, "seed": n, "scores": dict.fromkeys(baseline["scores"], f1)}
        for n, f1 in enumerate([0.2, 0.4])
    ]
    keys = [{"dataset": "d", "system": name} for name in names]
    rows = list(oracles(reader(standins, "t5"), NOTES, [50, 75, 175]))
    return gather(
        {names[0]: 12},
        [{"dataset": "d", "seeds": [baseline]}, {"dataset": "no links", "seeds": []}],
        [key | {"model": model, "representation": "1-container", "seeds": seeds} for key in keys],
        [[key | row for row in rows] for key in keys],
        [key | {"trials": [{"chunk_size": 50, "f1": 0.3}]} for key in keys],
    )


def test_our_table_has_means_baselines_and_the_published_row_apart(standins):
    table = tables(standins, ["a", "b"], model="=1+1")["containment"].set_index("system")
    assert list(table.index) == ["a", "b", "nearest-time", "oracle-1-container-50"]
    own = table.loc["a"]
    assert list(own[["f1", "f1_min", "f1_max", "seeds"]]) == pytest.approx([0.3, 0.2, 0.4, 2])
    assert list(own[["published_precision", "published_recall"]]) == [0.717, 0.675]
    assert table["published_f1"].count() == 1
    assert own["model"] == "'=1+1"


@pytest.mark.parametrize("count", [1, 15])
def test_no_titles_of_the_figures_overlap(standins, count):
    own = tables(standins, [f"a-rather-long-name-of-a-system-{n}" for n in range(count)])
    distance = own["containment_distance"]
    is_baseline = distance["system"] == "nearest-time"
    for figure in (
        plot_chunk_size(own["containment"], own["chunks"], own["tuning"]),
        plot_link_distance(distance[~is_baseline], distance[is_baseline], "baseline"),
    ):
        figure.draw_without_rendering()
        boxes = [
            each.get_window_extent() for each in [*(a.title for a in figure.axes), *figure.legends]
        ]
        assert len(boxes) == count + 1
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
