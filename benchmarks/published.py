"""Score and enforce the outputs that other groups have published.

    python benchmarks/published.py /data/corpora /data/published

The first folder holds `omnitemp/` and `matres/`. The second holds these files, as rows of
`document`, `source`, `target` and `relation` unless they are TimeML:

- `omnitemp/deepseek-r1-sample-0.csv` to `-4.csv`, and their vote as `deepseek-r1-vote.csv`, from
  `mikey641/GlobalZeroShotTRE`, commit 9999e771;
- `matres/ning-2019.csv`, with a `score` for each label, from
  `qiangning/NeuralTemporalRelation-EMNLP19`, commit f3015d55, seed 102;
- the TimeML folders `timebank-dense/gold`, `caevo` and `ning-2017`, from
  `qiangning/TemProb-NAACL18`, commit 76529206.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import tempre
from tempre.core.tables import PAIR

METHODS = ("unique", "ilp", "timeline")
SEEDS = 5
TIES = {"before": 0.003, "after": 0.002, "equal": 0.001, "vague": 0.0}
"""Added to the votes, so that a tie goes to the label that the published vote gives it."""

Case = tuple[str, tempre.Corpus, Path | pd.DataFrame]


def count_votes(published: Path) -> pd.DataFrame:
    """Return DeepSeek-R1's votes for each label as its score. An unanswered pair has no vote."""
    files = sorted(published.glob("omnitemp/deepseek-r1-sample-*.csv"))
    samples = pd.concat(pd.read_csv(file, dtype=str) for file in files)
    votes = samples.groupby([*PAIR, "relation"]).size().rename("score").reset_index()
    return votes.assign(score=votes["score"] + votes["relation"].map(TIES))


def likeliest(path: Path) -> pd.DataFrame:
    rows = pd.read_csv(path, dtype=dict.fromkeys(PAIR, str))
    return rows.loc[rows.groupby(PAIR)["score"].idxmax()].drop(columns="score")


def cases(corpora: Path, published: Path) -> Iterator[Case]:
    omnitemp = tempre.read_corpus(corpora / "omnitemp", format="omnitemp", split="test")
    yield "DeepSeek-R1, answers", omnitemp, published / "omnitemp/deepseek-r1-vote.csv"
    yield "DeepSeek-R1, votes", omnitemp, count_votes(published)
    matres = tempre.read_corpus(corpora / "matres", format="omnitemp", split="test")
    yield "Ning 2019, answers", matres, likeliest(published / "matres/ning-2019.csv")
    yield "Ning 2019, probabilities", matres, published / "matres/ning-2019.csv"
    dense = tempre.read_corpus(published / "timebank-dense/gold", format="timeml")
    yield "CAEVO", dense, published / "timebank-dense/caevo"
    yield "Ning 2017", dense, published / "timebank-dense/ning-2017"


def broken_triangles(scores: tempre.Scores) -> str:
    triangles, share = (scores.consistency[key] or 0 for key in ("triangles", "transitivity"))
    return f"{round(triangles * (1 - share)):,} of {triangles:,}"


def row(name: str, method: str, scores: tempre.Scores, more: str) -> str:
    awareness = scores.table.loc["predictions"].get("five_awareness_f1")
    cells = [name, method, f"{scores.f1:.4f}", broken_triangles(scores), more]
    return f"| {' | '.join(cells)} | {'' if awareness is None else f'{awareness:.6f}'} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("published", type=Path)
    options = parser.parse_args()
    print("| system | method | F1 | broken triangles | p, and F1 over the seeds | awareness |")
    for name, corpus, predictions in cases(options.corpora, options.published):
        print(row(name, "raw", tempre.score(predictions, corpus), ""))
        for method in METHODS:
            first, *others = (
                tempre.make_consistent(predictions, corpus, method=method, seed=seed)
                for seed in range(SEEDS)
            )
            test = tempre.compare(first, predictions, corpus)
            f1 = [test.first.f1, *(tempre.score(each, corpus).f1 for each in others)]
            more = f"{test.p:.3f}, {min(f1):.4f} to {max(f1):.4f}"
            print(row(name, method, test.first, more), flush=True)


if __name__ == "__main__":
    main()
