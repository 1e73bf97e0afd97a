import os
from pathlib import Path

import pytest
from fake_server import FakeServer

from tempre import bundle
from tempre.config import Dataset
from tempre.corpora import read_corpus

# Two workers run the tests. More threads than cores would spend their time waiting for each other.
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def e3c():
    folder = Path(os.environ.get("TEMPRE_CORPORA", "")) / "e3c"
    if "TEMPRE_CORPORA" not in os.environ or not folder.is_dir():
        pytest.skip("set TEMPRE_CORPORA to a folder that holds E3C-Corpus as e3c/")
    return folder.resolve()


@pytest.fixture(scope="session")
def demo():
    return read_corpus(Dataset(format="jsonl", path="-"), bundle.DEMO_CORPUS).documents


@pytest.fixture
def server():
    with FakeServer() as running:
        yield running
        running.shutdown()


@pytest.fixture(scope="session")
def tokenizer():
    from tiny import train_tokenizer

    return train_tokenizer()
