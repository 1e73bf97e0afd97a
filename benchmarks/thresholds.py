"""Score a run's trained encoders at several thresholds, to see what a threshold alone gains.

This looks at the scored notes, so it explains a result and must choose nothing.
"""

import argparse
from pathlib import Path

from tempre.config.supervised import Decoding
from tempre.corpora import jsonl
from tempre.evaluation.extraction import LinkScorer
from tempre.supervised import models
from tempre.supervised.prediction import extract_links
from tempre.workflow.settings import from_arguments

THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configfile", type=Path)
    parser.add_argument("--directory", type=Path, default=Path(), help="the run's folder")
    options = parser.parse_args()
    settings = from_arguments([options.configfile], [])
    print(f"| system | {' | '.join(map(str, THRESHOLDS))} |\n" + "|---" * 6 + "|")
    for title, dataset in settings.datasets.items():
        folder = options.directory / "results" / title
        scorer = LinkScorer(documents := jsonl.load(folder / "documents.jsonl"))
        for name, system in settings.trained_on(title).items():
            if system.kind != "seq2seq":
                trained = folder / f"supervised/{name}/seed-0/model"
                extractor, record = models.load(system, trained, dataset.language)
                lowest = Decoding(threshold=THRESHOLDS[0])
                links = extract_links(extractor, documents, record["chunk_size"], lowest).links
                f1s = (scorer.scores(links[links["p_includes"] >= t])["f1"] for t in THRESHOLDS)
                print(f"| {name} | {' | '.join(f'{f1:.3f}' for f1 in f1s)} |", flush=True)


if __name__ == "__main__":
    main()
