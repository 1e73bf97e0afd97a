"""A dataset's counts beside the published ones, so that a wrong download shows."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from tempre.config.dataset import DEMO_PATH, Dataset
from tempre.pairs.reach import ALL

KOUGIA = "Kougia et al. 2024"
E3C = "E3C-Corpus at commit 8196181e, as read by tempre"


class Published(NamedTuple):
    name: str
    value: int
    source: str
    tolerance: float | None = 0
    """The share by which a sound copy can differ. None where the method differs too."""


CANDIDATES = [
    Published(f"{name}{part}", value, KOUGIA, None)
    for name in ("candidates", "listed")
    for part, value in (("", 60_840), (" that are gold", round(60_840 * 0.2816)))
]
PUBLISHED = {
    ("i2b2", None): [Published("documents", 310, KOUGIA)],
    ("i2b2", "train"): [Published("documents", 190, KOUGIA)],
    # The authors' program counts each TLINK as a pair, and leaves one note out.
    ("i2b2", "test"): [
        Published("documents", 120, KOUGIA),
        Published("links in the files", 27_540, KOUGIA, 0.02),
        *CANDIDATES,
    ],
    ("anafora", "test"): [Published("CONTAINS links", 5_894, "Clinical TempEval 2016", 0.005)],
    ("e3c English", "train"): [
        Published("documents", 36, E3C),
        Published("gold pairs", 2_051, E3C),
    ],
    ("e3c English", "test"): [Published("documents", 48, E3C), Published("gold pairs", 2_717, E3C)],
    ("tddmantest", None): [Published("links in the files", 1_500, "Naik et al. 2019")],
}


def statistics(
    dataset: Dataset, summary: Mapping[str, Any], reach: Sequence[Mapping[str, Any]]
) -> Iterator[dict[str, Any]]:
    published = {each.name: each for each in _published(dataset)}
    for name, ours in _counts(summary, reach).items():
        row = {"count": name, "ours": ours, "published": None, "source": None, "differs": False}
        if known := published.get(name):
            most = None if known.tolerance is None else known.tolerance * known.value
            differs = most is not None and abs(ours - known.value) > most
            row |= {"published": known.value, "source": known.source, "differs": differs}
        if ours or known:
            yield row


def _published(dataset: Dataset) -> list[Published]:
    corpus = f"e3c {dataset.language}" if dataset.format == "e3c" else dataset.format
    split = dataset.split and dataset.split.strip().lower()
    if dataset.link_list:
        corpus, split = PurePath(dataset.link_list).stem.lower(), None
    is_whole = not (dataset.documents or dataset.max_documents) and dataset.path != DEMO_PATH
    return PUBLISHED.get((corpus, split), []) if is_whole else []


def _counts(summary: Mapping[str, Any], reach: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    counts = {
        "documents": summary["documents"],
        "mentions": summary["mentions"],
        "links in the files": sum(summary["link_types"].values()),
        "gold pairs": summary["pairs"],
        **summary["labels"],
        "vague": summary["vague_pairs"],
        "CONTAINS links": summary["contains_links"],
    }
    for row in reach:
        if row["rule"] == ALL:
            counts |= {row["pairs"]: row["added"], f"{row['pairs']} that are gold": row["gold"]}
    return counts
