"""A note's own `[SEP]` or `</s>` is text to every kind of trained system."""

from collections import Counter

import pytest
from standins import reader
from tiny import note

from tempre.pairs.gold import gold_pairs
from tempre.supervised import model_kinds
from tempre.supervised.mentions.passages import cut_passages

OWN = "[SEP] [MASK] [PAD] [CLS] </s> <pad> <mask> <s>"


def inputs_of(own, text):
    document = note(f"A fever {text} began on Monday. {text}", (f"fever {text}", "Monday"))
    model = model_kinds.build(own)
    if own.system.finds_mentions:
        return model.inputs(cut_passages(document, own, 400))
    if own.system.answers_pairs:
        return model.inputs(model.examples(document, gold_pairs(document), 400))
    return model.inputs(own.examples(own.cut([document], 400, Counter()))[:1])


@pytest.mark.parametrize(
    ("family", "keys"),
    [
        *(("bert", {"kind": kind}) for kind in ("pointer", "tagger", "relation", "softmax")),
        ("bert", {"kind": "relation", "encoding": "pair"}),
        ("t5", {"representation": "natural"}),
        ("bart", {"representation": "relations"}),
    ],
)
def test_a_note_adds_no_special_token(standins, family, keys):
    own = reader(standins, family, **keys)
    special = {*own.tokenizer.all_special_ids} - {own.tokenizer.unk_token_id}
    found, expected = (
        [id for id in inputs_of(own, text)["input_ids"][0].tolist() if id in special]
        for text in (OWN, "rash")
    )
    assert found == expected != []


def test_the_word_pieces_after_a_special_token_keep_their_offsets(standins):
    text = f"{OWN} fever"
    start, end = reader(standins, kind="pointer").piece_offsets(text)[-1]
    assert text[start:end] == "fever"
