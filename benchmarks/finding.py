"""Span F1 of a language model that finds mentions as in `tempre timeline`, beside a dictionary's.

    python benchmarks/finding.py /data/MACCROBAT2020 HuggingFaceTB/SmolLM2-135M-Instruct

It takes the shortest dev cases of MACCROBAT.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tempre.config import Dataset, Model
from tempre.corpora import read_corpus
from tempre.evaluation.dictionary_baseline import Dictionary
from tempre.evaluation.end_to_end import score_spans
from tempre.timeline.language_model import LanguageModel
from tempre.timeline.roles import PROMPT
from tempre.util.terminal import aligned, figure

COLUMNS = ["gold", "found", "precision", "recall", "f1", "overlap_f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model")
    parser.add_argument("--notes", type=int, default=4)
    options = parser.parse_args()

    train, dev = (
        read_corpus(Dataset(format="maccrobat", split=split), options.corpus).documents
        for split in ("train", "dev")
    )
    gold = sorted(dev, key=lambda note: len(note.text))[: options.notes]
    model = Model(id=options.model, template_options={"enable_thinking": False})
    began = time.monotonic()
    with TemporaryDirectory() as folder:
        listed = LanguageModel("model", model, PROMPT, Path(folder)).find(gold, "English")
    print(f"{time.monotonic() - began:.0f} s")

    lines = [["", *COLUMNS]]
    found = {options.model: listed, "dictionary": list(map(Dictionary(train).tag, gold))}
    for name, notes in found.items():
        scores = score_spans(gold, notes)
        lines.append([name, *(figure(scores[column]) for column in COLUMNS)])
    print(aligned(lines))


if __name__ == "__main__":
    main()
