"""Scores SmolLM3-3B with the strategy `two-way` on a sample of MACCROBAT's test pairs.

python benchmarks/two_way.py /data/MACCROBAT FOLDER [CORES]

Each test case keeps 16 of its pairs, drawn at random. That takes one core 100 minutes and 14 GB.
The baselines are scored on the same pairs. The run's report is in FOLDER.
"""

import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import yaml

from tempre.config import Dataset
from tempre.core.documents import Document
from tempre.corpora import jsonl, read_corpus
from tempre.util.files import write_json_lines

PAIRS = 16
MODEL = {
    "id": "HuggingFaceTB/SmolLM3-3B",
    "dtype": "float32",
    "template_options": {"enable_thinking": False},
}


def sampled(document: Document) -> Document:
    links = random.Random(document.id).sample(document.links, min(PAIRS, len(document.links)))
    return replace(document, links=tuple(links))


def main(corpus: str, folder: str, cores: str = "all") -> None:
    root = Path(folder).resolve()
    root.mkdir(parents=True, exist_ok=True)
    train, test = (
        read_corpus(Dataset(format="maccrobat", split=split), Path(corpus)).documents
        for split in ("train", "test")
    )
    notes = [jsonl.as_note(each) | {"split": "train"} for each in train]
    notes += [jsonl.as_note(sampled(each)) | {"split": "test"} for each in test]
    write_json_lines(notes, root / "sample.jsonl")
    dataset = {"format": "jsonl", "path": str(root / "sample.jsonl"), "split": "test"}
    config = {
        "datasets": {"maccrobat": dataset},
        "models": {"smollm3-3b": MODEL},
        "prompts": {"two-way": {"strategy": "two-way", "symmetry": True}},
        "enforce": {"methods": []},
    }
    (root / "config.yaml").write_text(yaml.safe_dump(config))
    options = ["--configfile", str(root / "config.yaml"), "--directory", str(root)]
    subprocess.run(["tempre", "run", *options, "--cores", cores], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
