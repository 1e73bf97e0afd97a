import os
from collections import Counter
from pathlib import Path

import pytest
from fake_server import FakeServer

from tempre.config import Dataset
from tempre.corpora import read_corpus
from tempre.util import bundle

# Two workers run the tests. More threads than cores would spend their time waiting for each other.
os.environ["OMP_NUM_THREADS"] = "1"
_STARTUP = str(Path(__file__).parent / "support" / "startup")
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_STARTUP, os.environ.get("PYTHONPATH")]))


def pytest_collection_modifyitems(items):
    """Run files with slow or many tests first, so that no worker waits long for the other."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    counts = Counter(item.path for item in items)
    items.sort(key=lambda item: (item.path not in slow, -counts[item.path], item.path))


@pytest.fixture(autouse=True)
def blank_figures(request, monkeypatch):
    """Have a run that a test of the pipeline starts leave its figures blank, to save time.

    The run that a module's tests share starts before this fixture, and so draws them.
    """
    if request.path.parent.name == "pipeline":
        monkeypatch.setenv("TEMPRE_TEST_BLANK_FIGURES", "1")


@pytest.fixture
def drawn_figures(blank_figures, monkeypatch):
    """Have the runs of a test draw their figures, where no other test draws such results."""
    monkeypatch.delenv("TEMPRE_TEST_BLANK_FIGURES")


def outside_corpus(name, holding):
    folder = Path(os.environ.get("TEMPRE_CORPORA", "")) / name
    if "TEMPRE_CORPORA" not in os.environ or not folder.is_dir():
        pytest.skip(f"set TEMPRE_CORPORA to a folder that holds {holding} as {name}/")
    return folder.resolve()


@pytest.fixture(scope="session")
def e3c():
    return outside_corpus("e3c", "E3C-Corpus")


@pytest.fixture(scope="session")
def thyme():
    return outside_corpus("thyme", "the annotations of 18 THYME dev notes")


@pytest.fixture(scope="session")
def timeml():
    return outside_corpus("timeml", "the nine TimeBank-Dense test documents and their link lists")


@pytest.fixture(scope="session")
def maccrobat():
    return outside_corpus("maccrobat", "MACCROBAT2020")


@pytest.fixture(scope="session")
def omnitemp():
    return outside_corpus("omnitemp", "OmniTemp")


@pytest.fixture(scope="session")
def matres():
    return outside_corpus("matres", "MATRES in OmniTemp's format")


@pytest.fixture(scope="session")
def published():
    return outside_corpus("../published", "other groups' predictions")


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


@pytest.fixture(scope="session")
def standins(tmp_path_factory):
    from standins import SIZES, save_standin

    folder = tmp_path_factory.mktemp("standins")
    for family in SIZES:
        save_standin(family, folder / family)
    return folder


@pytest.fixture
def sbatch(tmp_path, monkeypatch):
    """Put a SLURM that refuses every job on the PATH, and return the file of sbatch's arguments."""
    (programs := tmp_path / "bin").mkdir()
    scripts = dict.fromkeys(["squeue", "sacct", "sacctmgr", "sinfo", "scancel"], "")
    scripts["sbatch"] = f'printf "%s\\n" "$@" >> "{tmp_path}/arguments"; exit 1'
    for name, script in scripts.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    return tmp_path / "arguments"
