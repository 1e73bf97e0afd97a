"""`tempre pairs`, and its sheet's way back through `tempre score` and `tempre enforce`."""

import csv
import json
import random
from itertools import pairwise

import pytest
from notes import anafora, command, gold_file, i2b2, save

from tempre.cli import main
from tempre.core.tables import PAIR
from tempre.pairs.context import CONTEXT_LENGTH, TEXTS

DEMO = ["--format", "jsonl", "--split", "test"]
AWKWARD = ['"', '""', ",", ";", "|", "\t", "\n", "\r", "\r\n", "=1+1", "'", "é", "😀", " ", "and"]


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        main(["pairs", *arguments, "-o", "pairs.csv"])
        with (tmp_path / "pairs.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return run


def save_as(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def chain(folder, text, spans):
    """A note in which each mention is before the next."""
    mentions = [{"id": id, "start": start, "end": end} for id, (start, end) in spans.items()]
    links = [{"source": a, "target": b, "relation": "before"} for a, b in pairwise(spans)]
    note = {"id": "=n", "text": text, "mentions": mentions, "links": links}
    save(folder, {"n.jsonl": json.dumps(note)})


def test_a_worked_example_has_no_labels_unless_asked_for(pairs, tmp_path):
    save(tmp_path, {"gold/1.xml": i2b2()})
    sentence = "Oxygen was given through the admission ."
    expected = {
        **{"document": "1", "source": "E2", "target": "E3", "relation": ""},
        **{"source_words": "Oxygen", "target_words": "the admission"},
        **{"source_sentence": sentence, "target_sentence": sentence, "distance": "19"},
    }
    rows = pairs("gold", "--format", "i2b2")
    assert (len(rows), list(rows[2].items())) == (3, list(expected.items()))
    with pytest.raises(SystemExit, match=r"pairs\.csv exists and may hold labels; add --force"):
        pairs("gold", "--format", "i2b2", "--gold")
    assert pairs("gold", "--format", "i2b2", "--gold", "--force")[2] == expected | {
        "gold": "overlap"
    }


@pytest.mark.parametrize(
    ("seed", "dialect"),
    [
        (0, {}),
        (1, {"delimiter": ";", "encoding": "utf-8-sig"}),
        (2, {"delimiter": "\t", "lineterminator": "\n"}),
        (3, {"delimiter": "|", "quoting": csv.QUOTE_ALL}),
    ],
)
def test_awkward_text_survives_a_spreadsheet(pairs, tmp_path, capsys, seed, dialect):
    chance, text, spans = random.Random(seed), "", {}
    for number in range(40):
        text += "".join(chance.choices(AWKWARD, k=4))
        words = f"{chance.choice(['', '=', '-', '@'])}x{chance.choice(AWKWARD)}y"
        spans[f"+m{number}"] = len(text), len(text) + len(words)
        text += words + chance.choice(["", ". The", ".\n\n"])
    chain(tmp_path, text, spans)
    rows = pairs("n.jsonl", "--format", "jsonl")

    def with_line_feeds(part):
        return part.replace("\r\n", "\n").replace("\r", "\n")

    assert len(rows) == 39
    for row, (start, end) in zip(rows, spans.values(), strict=False):
        assert not any(row[column].startswith(tuple("=+-@")) for column in [*PAIR, *TEXTS])
        words, sentence = (row[name].removeprefix("'") for name in TEXTS[::2])
        assert words == with_line_feeds(text[start:end])
        assert words in sentence
        assert sentence in with_line_feeds(text)

    chance.shuffle(rows)
    filled = save_as(tmp_path / "f.csv", [row | {"relation": "Before"} for row in rows], **dialect)
    capsys.readouterr()
    main(["enforce", str(filled), "-o", "out.csv"])
    assert (
        capsys.readouterr().err == "tempre: out.csv: 39 pairs in 1 document, all proven optimal\n"
    )
    for path in (filled, "out.csv"):
        main(["score", str(path), "--corpus", "n.jsonl", "--format", "jsonl", "--json"])
        printed = capsys.readouterr()
        assert (json.loads(printed.out)["systems"]["predictions"]["f1"], printed.err) == (1, "")


def test_a_note_without_full_stops_is_cut_around_each_mention(pairs, tmp_path):
    spans = {"a": (0, 4), "b": (100_000, 100_004), "c": (100_005, 199_999)}
    chain(tmp_path, "pain " * 40_000, spans)
    first, second = pairs("n.jsonl", "--format", "jsonl")
    assert first["source_sentence"] == "pain" + " pain" * (CONTEXT_LENGTH // 5) + "…"
    assert first["target_sentence"] == "…pain" + " pain" * (2 * CONTEXT_LENGTH // 5) + "…"
    assert max(map(len, second.values())) <= 3 * CONTEXT_LENGTH + 2


def test_candidates_are_scored_on_their_own_set(pairs, tmp_path, capsys):
    options = [*DEMO, "--pairs", "candidates"]
    rows = pairs("builtin:demo", *options, "--gold")
    assert "score it with --pairs candidates" in capsys.readouterr().err
    filled = save_as(tmp_path / "f.csv", [row | {"relation": row["gold"]} for row in rows])
    own = command(capsys, "score", filled, "--corpus", "builtin:demo", *options)["systems"]
    annotated = sum(bool(row["gold"]) for row in rows)
    assert (own["predictions"]["precision"], own["predictions"]["recall"]) == (1, annotated / 96)
    assert own["predictions"]["none"] == len(rows) - annotated > 0


def test_a_pair_list_tells_what_it_leaves_out(pairs, tmp_path, capsys):
    listed = '<Pair fromID="E2" toID="E0"/><Pair fromID="E0" toID="E9"/>'
    files = {"gold/1.xml": i2b2(), "l.xml": f'<P><Report filename="1.xml">{listed}</Report></P>'}
    save(tmp_path, files)
    (row,) = pairs("gold", "--format", "i2b2", "--pair-list", "l.xml")
    assert (row["source_words"], row["target_words"]) == ("Cough", "Oxygen")
    assert "l.xml: these were left out: pair with an unknown id" in capsys.readouterr().err


def test_a_corpus_without_text_has_ids_and_an_unfilled_sheet_a_warning(pairs, tmp_path, capsys):
    save(tmp_path, {gold_file("n", "thyme/"): anafora()})
    rows = pairs("thyme", "--format", "anafora")
    assert [row["source"] for row in rows] == ["1@e", "3@e"]
    assert {row[column] for row in rows for column in TEXTS} == {""}
    assert "the text is missing for 1 of 1 notes" in capsys.readouterr().err

    main(["score", "pairs.csv", "--corpus", "thyme", "--format", "anafora"])
    assert "no pair has a predicted relation" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="candidate pairs need it"):
        pairs("thyme", "--format", "anafora", "--pairs", "candidates", "--force")


def test_the_corpus_is_never_the_output(tmp_path):
    chain(tmp_path, "pain pain", {"a": (0, 4), "b": (5, 9)})
    path = str(tmp_path / "n.jsonl")
    with pytest.raises(SystemExit, match="is named twice"):
        main(["pairs", path, "--format", "jsonl", "-o", path, "--force"])
    with pytest.raises(SystemExit, match="would be read as gold"):
        main(["pairs", str(tmp_path), "--format", "table", "-o", str(tmp_path / "pairs.csv")])
