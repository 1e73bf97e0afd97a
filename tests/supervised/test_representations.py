"""Chunks, and the way from gold links to text and back."""

import random
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest
from standins import marked, reader

from tempre.config import Dataset
from tempre.core.documents import Document, Link, Mention, Section
from tempre.core.relations import Relation
from tempre.corpora import read_corpus
from tempre.pairs.gold import contains_links
from tempre.supervised import chunks as cutting
from tempre.supervised.containment.chunk_examples import read_chunks, write_chunks
from tempre.supervised.containment.representations import REPRESENTATIONS, TAGS

EXACT = ["relations", "containers", "1-container", "pointer"]
WORDS = ["pain", "Fever", "120/80", "|", "| 3", "<e>", "</t>", "</s>", "[SEP]", "x/1", "é😀", "_"]
WORDS += ["contains(0; 1)", "rash.", "Then.", "\r\n", "\n\n", "\u200b"]
STAY = marked(
    "stay",
    "{Friday}: [Admitted] with [fever]. A [scan] ran for {two hours}.",
    [(0, 1), (0, 2), (4, 3)],
)


def cut(document, size=1000, fits=lambda chunk: True, noticed=None):
    chunker = cutting.Chunker(document, "English", fits, Counter() if noticed is None else noticed)
    return list(chunker.chunks(size, lambda text: len(text.split())))


def encode(name, document):
    return REPRESENTATIONS[name].encode(*cut(document))


def round_trip(name, chunks):
    """As documents and the spans of container and item."""
    representation, found = REPRESENTATIONS[name], set()
    for chunk in chunks:
        for example in representation.encode(chunk):
            decoded = representation.decode(example, example.output)
            assert not +decoded.faults
            found |= {(chunk.mentions[a], chunk.mentions[b]) for a, b in decoded.links}
    return found


def check_round_trip(name, document, chunks):
    place = {mention: number for number, chunk in enumerate(chunks) for mention in chunk.mentions}
    held = {(a, b) for a, b in contains_links(document) if place.get(a, -1) == place.get(b, -2)}
    found = round_trip(name, chunks)
    if name == "relations":
        assert found == held
    else:
        assert found <= held
        assert sorted(item for _, item in found) == sorted({item for _, item in held})
    return len(held)


def random_note(seed):
    rng = random.Random(seed)
    text = " ".join(rng.choices(WORDS, k=rng.randint(1, 80)))
    starts = [rng.randrange(len(text)) for _ in range(rng.randint(2, 25))]
    mentions = sorted(
        Mention(s, min(len(text), s + rng.randint(1, 12)), f"m{n}", rng.choice(["event", "time"]))
        for n, s in enumerate(starts)
    )
    ends = [rng.sample([m.id for m in mentions[at : at + 5]], 2) for at in range(len(starts) - 1)]
    links = tuple(Link(*pair, rng.choice(list(Relation))) for pair in ends * 2)
    return Document("n", text, tuple(mentions), links, (Section(0, len(text) // 2, "s"),))


def test_the_papers_table_1(e3c):
    paper = e3c.parents[1] / "papers" / "dligach-2022-seq2seq.txt"
    if not paper.exists():
        pytest.skip("needs the paper's text, in papers/ beside TEMPRE_CORPORA")
    cells = [line.split("\t") for line in paper.read_text().splitlines() if line.count("\t") == 2]
    table = {name.lower(): (text, re.sub("</?pre>", "", out)) for name, text, out in cells}
    text = table["natural"][0]
    for tag, words in re.findall(r"<(.)> (.+?)/\d", table["relations"][0]):
        text = re.sub(rf"\b{words}\b", f"[{words}]" if tag == "e" else f"{{{words}}}", text)
    document = marked("table-1", text, [(0, 1), (3, 4), (6, 5)])

    for name in ("natural", "relations", "containers"):
        assert [example[1:3] for example in encode(name, document)] == [table[name]]
    examples = encode("1-container", document)
    assert len(examples) == 8
    # The text of the paper has lost the bar.
    assert (examples[1].input.replace(" | ", " "), examples[1].output) == table["1-container"]


def test_each_representation_on_one_note():
    text = (
        "task : relext; text : <t> Friday/0 </t> : <e> Admitted/2 </e> with <e> fever/3 </e> . "
        "A <e> scan/4 </e> ran for <t> two hours/1 </t> ."
    )
    assert [e[1:3] for e in encode("relations", STAY)] == [
        (text, "contains(0; 2) contains(0; 3) contains(1; 4)")
    ]
    assert encode("containers", STAY)[0].output == (
        "contains(0; _) contains(2; 0) contains(3; 0) contains(4; 1) contains(1; _)"
    )
    assert [e[1:3] for e in encode("1-container", STAY)] == [
        (f"{text} | {item}", container) for item, container in zip("02341", "_001_", strict=True)
    ]
    assert encode("natural", STAY)[0].output == (
        "Friday contains Admitted. Friday contains fever. two hours contains scan."
    )


@pytest.mark.parametrize("name", EXACT)
def test_gold_comes_back_from_awkward_notes(name):
    held = 0
    for seed in range(150):
        document = random_note(seed)
        chunks = cut(document, 3 + seed % 40, lambda chunk: len(chunk.text) < 150)
        held += check_round_trip(name, document, chunks)
        assert tuple(m for chunk in chunks for m in chunk.mentions) == document.mentions
        for chunk in chunks:
            for mention in chunk.mentions:
                words = chunk.text[mention.start - chunk.start : mention.end - chunk.start]
                assert words == document.surface(mention)
    assert held > 300


@pytest.mark.parametrize("size", [50, 75, 175])
@pytest.mark.slow
def test_gold_comes_back_from_all_of_e3c(e3c, standins, size):
    documents = read_corpus(Dataset(format="e3c"), e3c).documents
    own, held = reader(standins, "t5"), Counter()
    for document in documents:
        chunks = own.cut([document], size, Counter())
        assert tuple(m for chunk in chunks for m in chunk.mentions) == document.mentions
        held.update({name: check_round_trip(name, document, chunks) for name in EXACT})
    assert len(documents) == 84
    assert held["relations"] > 0.8 * sum(len(contains_links(each)) for each in documents)


@pytest.mark.parametrize("family", ["bert", "bart", "t5"])
def test_a_notes_own_text_is_never_read_as_a_tag(standins, family):
    own = reader(standins, family, kind="softmax" if family == "bert" else "seq2seq")
    tags = set(own.tokenizer.convert_tokens_to_ids(TAGS))
    ends = {own.tokenizer.eos_token_id, own.tokenizer.sep_token_id}
    for seed in range(20):
        for example in own.examples(own.cut([random_note(seed)], 60, Counter())):
            ids = own.tokenizer.encode(example.input)
            assert sum(id in tags for id in ids) == 2 * len(example.chunk.mentions)
            assert sum(id in ends for id in ids) == 1
            assert len(ids) <= own.context


def test_nested_mentions_give_nested_tags():
    mentions = (Mention(0, 4, "a", "event"), Mention(0, 9, "b", "event"))
    (example,) = encode("relations", Document("n", "knee pain", mentions, ()))
    assert example.input.endswith("text : <e> <e> knee/0 </e> pain/1 </e>")


def test_chunks_keep_to_sections_and_to_their_size():
    document = marked("n", "One [a] here. Two [b] here. Six [c] here. A [d] is far too long. [E].")
    noticed = Counter()
    texts = [chunk.text for chunk in cut(document, 5, noticed=noticed)]
    assert texts == ["One a here.", "Two b here.", "Six c here.", "A d is far too long.", "E."]
    assert +noticed == {cutting.LONG_SENTENCE: 1}
    assert [len(chunk.mentions) for chunk in cut(document, 7)] == [2, 1, 2]
    parted = replace(document, sections=(Section(12, len(document.text), "s"),))
    assert [len(chunk.mentions) for chunk in cut(parted, 7)] == [1, 2, 2]


def test_what_the_model_cannot_read_is_halved_or_counted():
    document, noticed = marked("n", "[ab] " * 300 + "[" + "long " * 300 + "]"), Counter()
    chunks = cut(document, 50, lambda chunk: len(chunk.text) < 1000, noticed)
    assert sum(len(chunk.mentions) for chunk in chunks) == 300
    assert max(len(chunk.mentions) for chunk in chunks) <= cutting.MOST_MENTIONS
    assert noticed[cutting.UNREADABLE] == 1 and noticed[cutting.HALVED]


def test_windows_are_all_pairs_within_so_many_tokens():
    for seed in range(40):
        document = random_note(seed)
        tokens = [token.span() for token in cutting.WORD.finditer(document.text)]
        windows = list(cutting.Chunker(document, "English", bool, Counter()).windows(12))
        spanned = {
            (a, b): sum(a.start < end and start < max(a.end, b.end) for start, end in tokens)
            for a, b in combinations(document.mentions, 2)
        }
        assert [w.mentions for w in windows] == [pair for pair, n in spanned.items() if n <= 12]
        near = {ends for ends in contains_links(document) if spanned[tuple(sorted(ends))] <= 12}
        found = round_trip("pairwise", windows)
        assert found <= near
        assert set(map(frozenset, found)) == set(map(frozenset, near))


def test_of_several_containers_the_inner_one_is_taught():
    document = marked("n", "[Surgery] had in {May} a [bleed].", [(1, 0), (1, 2), (0, 2)])
    assert [example.output for example in encode("1-container", document)] == ["0", "_", "1"]


@pytest.mark.parametrize(
    ("name", "output", "links", "faults"),
    [
        ("relations", "contains( 0;2 )contains(0; 2)", [(0, 1)], {}),
        ("relations", "contains(0; 9) contains(2; 2)", [], {"out_of_range": 2}),
        ("relations", f"contains(0; {'9' * 5000})", [], {"out_of_range": 1}),
        ("relations", "so contains(1; 4) contains(0; _) contains(0", [(4, 3)], {"malformed": 3}),
        (
            "containers",
            "contains(2; 0) contains(3; _) contains(7; _)",
            [(0, 1)],
            {"out_of_range": 1},
        ),
        ("1-container", " 4 ", [(3, 0)], {}),
        ("1-container", "0", [], {"out_of_range": 1}),
        ("1-container", "", [], {"malformed": 1}),
        ("1-container", "2 3", [], {"malformed": 1}),
        ("natural", "Friday contains scan. Friday contains", [(0, 3)], {"malformed": 1}),
        ("natural", "Friday contains CT scan. X contains scan.", [], {"out_of_range": 2}),
    ],
)
def test_faulty_outputs_are_counted(name, output, links, faults):
    decoded = REPRESENTATIONS[name].decode(encode(name, STAY)[0], output)
    assert (list(decoded.links), +decoded.faults) == (links, faults)


def test_natural_counts_repeated_words_and_takes_the_closest():
    (example,) = encode("natural", marked("n", "A [tumor] and in {1998} a [tumor].", [(1, 0)]))
    decoded = REPRESENTATIONS["natural"].decode(example, example.output)
    assert (list(decoded.links), +decoded.faults) == ([(1, 2)], {"ambiguous": 1})


@pytest.mark.parametrize("name", ["relations", "containers", "1-container", "natural"])
def test_no_output_is_fatal_or_names_a_missing_mention(name):
    rng, example = random.Random(0), encode(name, STAY)[0]
    parts = [
        "contains(",
        " contains ",
        "0",
        "3",
        "12",
        "٣",
        "²",
        "; ",
        ")",
        "_",
        ". ",
        "scan",
        "\n",
    ]
    for _ in range(2000):
        output = "".join(rng.choices(parts, k=rng.randint(0, 12)))
        links = REPRESENTATIONS[name].decode(example, output).links
        assert all(a != b and {a, b} <= set(range(5)) for a, b in links)


def test_chunks_come_back_from_their_file(tmp_path):
    broken = replace(
        STAY, mentions=(STAY.mentions[0]._replace(rest=((8, 10),)), *STAY.mentions[1:])
    )
    write_chunks(chunks := cut(broken) + cut(random_note(1), 9), tmp_path / "chunks")
    assert read_chunks(tmp_path / "chunks") == chunks
