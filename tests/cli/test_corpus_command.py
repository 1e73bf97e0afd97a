"""`tempre corpus`: every key of a dataset, and the notes whose gold contradicts itself."""

import random
from functools import cache
from itertools import combinations, permutations, product

import pytest
from exports import FALL, FEVER, as_brat, as_jsonl
from notes import command, save

from tempre.cli import corpus, main
from tempre.config import Dataset
from tempre.core.documents import Document, Link, Mention
from tempre.core.relations import READINGS, TRANSITIVE, Relation, meanings
from tempre.pairs import contradictions
from tempre.pairs.contradictions import shortest_cycle
from tempre.pairs.gold import gold_pairs
from tempre.util import bundle

DEMO = ["corpus", "builtin:demo", "--format", "jsonl"]


def test_every_key_of_a_dataset_is_an_option():
    assert vars(corpus._parser().parse_args(DEMO[1:])).keys() >= Dataset.model_fields.keys()


def test_the_keys_have_their_effect(tmp_path, capsys):
    def counts(*options):
        return command(capsys, *DEMO, "--split", "test", *options)

    plain = counts()
    assert counts("--max-documents", 2)["documents"] == 2
    assert counts("--documents", "test-03")["pairs"] == 16
    assert counts("--documents", "test-03", "--documents", "test-01")["documents"] == 2
    head = ["--candidate-rules", "head"]
    assert counts("--candidate-rules", "anchors", *head) == counts(*head)
    asked = [counts("--pairs", "candidates", *more) for more in ([], ["--scorable-only"])]
    assert asked[0]["pairs_to_ask"] > asked[1]["pairs_to_ask"] == asked[0]["reach"][-1]["gold"]

    backwards = save(tmp_path / "brat", as_brat([FALL._replace(links=[("e2", "AFTER", "e1")])]))
    found = command(capsys, "corpus", backwards, "--format", "brat", "--orientation", "annotated")
    assert found["labels"] == {"before": 0, "after": 1, "overlap": 0}

    options = ["--max-train-documents", 5, "--unlabelled", save(tmp_path, as_jsonl([FALL]))]
    assert counts(*options)["documents_to_learn_from"] == {"train": 4, "dev": 1, "unlabelled": 1}
    folds = counts("--folds", 4)["documents_in_each_fold"].values()
    assert len(folds) == 4 and sum(folds) == plain["documents"]
    predicted = counts("--predictions", f"own={bundle.DEMO_CORPUS}")["predicted_pairs"]
    assert predicted == {"own": plain["pairs"]}
    hosts = counts("--restricted", "--allow-hosts", "llm.example")["text_may_go_to"]
    assert hosts == "this machine, llm.example"
    assert counts("--no-restricted")["text_may_go_to"] == "any host"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max-documents 0", "max_documents: Input should be greater than 0"),
        ("--train-split train", "name the 'split' that is scored"),
        ("--split test --dev-split val", "no documents in the split 'val'"),
        ("--predictions a=gone.csv", "cannot read gone.csv"),
        ("--allow-hosts https://a/b", "give a host alone"),
        ("--link-layers A", "'link_layers' is for the format uima"),
    ],
)
def test_a_key_that_cannot_be_met_is_refused(options, message):
    with pytest.raises(SystemExit, match=message):
        main([*DEMO, *options.split()])


@cache
def can_hold(cycle):
    """By the table of transitivity: what the first mention can be to each later one in turn."""
    possible = set(meanings(cycle[0]))
    for reading in cycle[1:]:
        possible = {c for a, b, c in TRANSITIVE if a in possible and b in meanings(reading)}
    return Relation.SIMULTANEOUS in possible


def impossible_cycles(document):
    said = {}
    for source, target, relations in gold_pairs(document):
        said[source.id, target.id] = relations
        said[target.id, source.id] = {each.inverse for each in relations}
    ids = [mention.id for mention in document.mentions]
    for size in range(2, len(ids) + 1):
        for path in permutations(ids, size):
            sides = list(zip(path, path[1:] + path[:1], strict=True))
            if not all(side in said for side in sides):
                continue
            for cycle in product(*map(said.get, sides)):
                if not can_hold(cycle):
                    yield [(a, each, b) for (a, b), each in zip(sides, cycle, strict=True)]


def test_the_cycle_is_one_of_the_shortest_that_cannot_hold():
    chance, lengths = random.Random(0), set()
    mentions = tuple(Mention(n, n + 1, f"e{n}", "event") for n in range(5))
    ring = [(n, (n + 1) % 5) for n in range(5)]
    for _ in range(250):
        sides = ring + chance.sample(list(combinations(range(5), 2)), chance.randint(0, 2))
        readings = chance.sample(list(READINGS.values()), 3)
        links = [Link(f"e{a}", f"e{b}", chance.choice(readings)) for a, b in sides]
        document = Document("n", "abcde", mentions, tuple(links))
        cycles, found = list(impossible_cycles(document)), shortest_cycle(document)
        assert (
            found in [each for each in cycles if len(each) == len(cycles[0])]
            or [] == cycles == found
        )
        lengths.add(len(found))
    assert lengths == {0, 2, 3, 4, 5}


CIRCULAR = FEVER._replace(
    links=[("e1", "BEFORE", "e2"), ("e3", "AFTER", "e2"), ("e3", "OVERLAP", "e1")]
)


@pytest.mark.parametrize("format", ["brat", "maccrobat"])
def test_contradictions_are_listed_without_words_also_of_notes_left_out(tmp_path, capsys, format):
    arguments = ["corpus", str(save(tmp_path, as_brat([CIRCULAR, FALL]))), "--format", format]
    is_left_out = format == "maccrobat"
    closing = "simultaneous" if is_left_out else "overlap"
    steps = [("T1", "before", "T3"), ("T3", "before", "T4"), ("T4", closing, "T1")]
    cycle = [dict(zip(["source", "relation", "target"], step, strict=True)) for step in steps]
    assert command(capsys, *arguments)["contradictions"] == [
        {"document": "007", "left_out": is_left_out, "cycle": cycle}
    ]
    main(arguments)
    line = f"007{' (left out)' * is_left_out}: T1 before T3 before T4 {closing} T1\n"
    assert capsys.readouterr().out.endswith(line)


def test_a_note_past_the_limit_of_the_search_is_named(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(contradictions, "MOST_STEPS", 0)
    long = FEVER._replace(links=[(f"e{n}", "BEFORE", f"e{n % 4 + 1}") for n in range(1, 5)])
    main(["corpus", str(save(tmp_path, as_brat([long]))), "--format", "brat"])
    assert "'007' was not checked for contradictions" in capsys.readouterr().err


def test_the_note_that_maccrobats_test_split_leaves_out(maccrobat, capsys):
    found = command(capsys, "corpus", maccrobat, "--format", "maccrobat", "--split", "test")
    assert [(each["document"], len(each["cycle"])) for each in found["contradictions"]] == [
        ("19214295", 2)
    ]
