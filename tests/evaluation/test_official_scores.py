"""The closure-based scores against the official scorer of CONTAINS links."""

import random
import re
import subprocess
import sys
from itertools import combinations, pairwise

import pandas as pd
import pytest
from anafora.evaluate import TemporalClosureScores
from notes import anafora, command, gold_file, read, save

from tempre.core.relations import Relation
from tempre.core.tables import PAIR, write_table
from tempre.evaluation import official_scores
from tempre.evaluation.containment_links import ContainsLink, LinkScorer, link_table
from tempre.evaluation.containment_score import ContainmentScorer
from tempre.evaluation.gold_consistency import gold_consistency
from tempre.pairs.gold import contains_links
from tempre.pairs.tables import gold_table


def table(links, spans=str):
    rows = [("d", str(i), str(j), list(names)) for (i, j), names in links.items()]
    made = pd.DataFrame(rows, columns=[*PAIR, "relations"])
    places = {f"{end}_span": made[end].map(spans) for end in ("source", "target")}
    return made.assign(**places, order=made.index, distance=made.index)


def random_links(rng, mentions, count, names):
    pairs = rng.sample(list(combinations(range(mentions), 2)), count)
    return {
        tuple(rng.sample(pair, 2)): sorted(
            rng.sample(names, rng.choice([1, 1, 1, 2])), key=[*Relation].index
        )
        for pair in pairs
    }


def test_awareness_takes_every_overlap_as_simultaneous():
    gold = table({(0, 1): ["overlap"], (1, 2): ["before"]})
    said = table({(0, 1): ["includes", "is_included"], (0, 2): ["before"], (7, 8): ["after"]})
    found = official_scores.OfficialScorer(gold, has_five=False).scores(said)
    assert (found["awareness_precision"], found["awareness_recall"]) == (2 / 3, 1)


def test_a_system_that_predicts_nothing_has_no_precision():
    gold, said = table({(0, 1): ["includes"]}), table({(0, 1): []})
    found = official_scores.OfficialScorer(gold, has_five=True).scores(said)
    assert (len(found), set(found.values())) == (9, {0})


@pytest.mark.parametrize("seed", range(12))
def test_the_faster_closure_gives_the_counts_of_anaforatools(seed):
    """With cycles, and with mentions that share a span."""
    rng, names = random.Random(seed), ["includes", "is_included", "before"]
    gold, said = (random_links(rng, 9, rng.randint(5, 14), names) for _ in "gs")

    def span(mention):
        return str(int(mention) % 6)

    def annotations(links):
        return {
            ((span(i), span(j))[:: 1 if name == "includes" else -1], "TLINK", ("Type", "CONTAINS"))
            for (i, j), own in links.items()
            for name in {*own} - {"before"}
        }

    scores = TemporalClosureScores()
    scores.add(annotations(gold), annotations(said))
    expected = scores.precision_correct, scores.predicted, scores.recall_correct, scores.reference
    assert list(ContainmentScorer(table(gold, span)).counts(table(said, span))) == [expected]


def test_a_document_past_the_limit_gets_no_official_score(monkeypatch, caplog):
    monkeypatch.setattr(official_scores, "MOST_MENTIONS", 2)
    monkeypatch.setattr(
        official_scores, "AwarenessScorer", None
    )  # Not even gold's closure is begun.
    gold = table({(0, 1): ["before"], (1, 2): ["before"]})
    assert official_scores.OfficialScorer(gold, has_five=False).scores(gold) == {}
    assert "over 2 mentions" in caplog.text


def official_command(gold, predicted):
    options = [
        "-x",
        "(?i).*clin.*[.]Temporal.*[.]xml",
        "-i",
        "TLINK:Type:CONTAINS",
        "--temporal-closure",
    ]
    arguments = [sys.executable, "-m", "anafora.evaluate", "-r", gold, "-p", predicted, *options]
    output = subprocess.check_output(arguments, text=True)
    line = re.search(r"^TLINK:Type:CONTAINS.*", output, re.MULTILINE)[0]
    gold, predicted, right, found = map(int, re.findall(r"\d+", line)[:4])
    return gold, right / predicted, found / gold


def contains(capsys, predictions, thyme, *more):
    found = command(capsys, "score", predictions, "--corpus", thyme, "--format", "anafora", *more)
    own = found["systems"]["predictions"]
    return own["contains_precision"], own["contains_recall"]


def test_gold_through_the_writer_scores_1_officially(thyme, tmp_path, capsys):
    assert contains(capsys, thyme, thyme, "--write-anafora", tmp_path) == (1, 1)
    assert official_command(thyme, tmp_path) == (785, 1, 1)
    assert contains(capsys, tmp_path, thyme) == (1, 1)


def test_perturbed_predictions_score_as_with_the_official_command(thyme, tmp_path, capsys):
    rng, rows = random.Random(0), []
    for note in read(thyme, "anafora").documents:
        for source, target, relation in note.links:
            if (chance := rng.random()) < 0.6:
                rows.append((note.id, target, source, relation.inverse))
            elif chance < 0.7:
                rows.append((note.id, target, source, relation))
        for one, other in zip(note.mentions, note.mentions[2:], strict=False):
            rows += [(note.id, one.id, other.id, Relation.INCLUDES)] * (rng.random() < 0.1)
    pd.DataFrame(rows, columns=[*PAIR, "relation"]).to_csv(tmp_path / "said.csv", index=False)
    ours = contains(capsys, tmp_path / "said.csv", thyme, "--write-anafora", tmp_path / "out")
    assert (785, *ours) == official_command(thyme, tmp_path / "out")
    assert all(0.5 < score < 0.8 for score in ours)

    # A system that detects mentions has some that gold lacks.
    for path in (tmp_path / "out").rglob("*.xml"):
        path.write_text(re.sub(r"<span>(\d*)7,", r"<span>\g<1>6,", path.read_text()))
    worse = contains(capsys, tmp_path / "out", thyme)
    assert (785, *worse) == official_command(thyme, tmp_path / "out")
    assert worse[0] < ours[0]


def test_extracted_links_score_as_with_the_official_command(thyme, tmp_path, capsys):
    rng, documents = random.Random(1), read(thyme, "anafora").documents
    links = link_table(
        ContainsLink(note.id, *ends)
        for note in documents
        for ends in {*contains_links(note), *pairwise(note.mentions[::3])}
        if rng.random() < 0.7
    )
    write_table(links, tmp_path / "links.parquet")
    contains(capsys, tmp_path / "links.parquet", thyme, "--write-anafora", tmp_path / "out")
    found = LinkScorer(documents).evaluate(links)
    gold, precision, recall = official_command(thyme, tmp_path / "out")
    assert (found["scores"]["precision"], found["scores"]["recall"]) == (precision, recall)
    assert sum(bin["count"] for bin in found["distance"]) == gold
    assert sum(b["count"] * b["recall"] for b in found["distance"]) == pytest.approx(gold * recall)


def test_only_clinic_notes_count_as_with_the_official_command(tmp_path, capsys):
    notes = ["ID052_clinic_151a", "ID052_path_152a", "doc0002_CLIN", "doc0003_RAD"]
    save(tmp_path, {gold_file(note, "gold/"): anafora() for note in notes})
    wrong = [
        [("2", "CONTAINS", "4")] * (number % 2) + [("1", "CONTAINS", "3")] for number in range(4)
    ]
    save(
        tmp_path,
        {gold_file(n, "own/"): anafora(links=own) for n, own in zip(notes, wrong, strict=True)},
    )
    ours = contains(capsys, tmp_path / "own", tmp_path / "gold")
    assert (2, *ours) == official_command(tmp_path / "gold", tmp_path / "own") == (2, 1, 1)


def test_a_link_list_scores_1_against_itself(timeml, capsys):
    links = timeml / "TimebankDense.test.txt"
    found = command(
        capsys, "score", links, "--corpus", timeml, "--format", "timeml", "--link-list", links
    )
    assert {value for name, value in found["systems"]["predictions"].items() if "f1" in name} == {1}
    assert found["unmatched"] == {"prediction with an unknown id": 468}


def test_the_gold_of_tddiscourse_breaks_488_triangles(timeml):
    corpus = read(timeml, "timeml", link_list=str(timeml / "TDDManTest.tsv"))
    found = gold_consistency(gold_table(corpus.documents))
    assert (found["triangles"], found["transitivity"]) == (5103, (5103 - 488) / 5103)
