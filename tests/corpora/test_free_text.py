"""What a run shows of a restricted corpus quotes none of its labels."""

import json

import pytest
from markers import WRITERS, dataset_of, has_marker
from notes import read, save

from tempre.config import Dataset
from tempre.config.dataset import FORMATS
from tempre.corpora import read_corpus
from tempre.corpora.common.loss_warnings import count_links
from tempre.pairs.corpus_counts import summarise


def shown(corpus):
    return json.dumps([summarise(corpus), corpus.loss_warnings()])


@pytest.mark.parametrize("format", FORMATS)
def test_the_counts_lose_their_labels_and_keep_their_sums(tmp_path, format):
    corpus = read_corpus(Dataset(**dataset_of(format)), save(tmp_path, WRITERS[format]()))
    shareable = corpus.without_labels()
    assert corpus.documents[0].links and has_marker(shown(corpus))
    assert not has_marker(shown(shareable))
    before, after = corpus.tally, shareable.tally
    assert count_links(after.link_types, after.dropped) == count_links(
        before.link_types, before.dropped
    )
    assert after.noticed.total() == before.noticed.total()


def test_a_label_of_harmless_words_is_still_named(tmp_path):
    files = WRITERS["brat"]()
    files["n1.ann"] += "R8\tPrecedes Arg1:T1 Arg2:T2\n"
    warnings = "\n".join(read(save(tmp_path, files), "brat").without_labels().loss_warnings())
    assert "link_types: {PRECEDES: MEANING}" in warnings
    assert "link of an unknown type, which `tempre corpus` names: 2" in warnings
