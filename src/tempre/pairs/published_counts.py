"""A dataset's counts beside the published ones, so that a wrong download shows."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from tempre.config.dataset import DEMO_PATH, Dataset
from tempre.core.relations import EQUAL
from tempre.pairs.gold_coverage import ALL

KOUGIA = "Kougia et al. 2024"
E3C = "E3C-Corpus at commit 8196181e, as read by tempre"
MACCROBAT = "MACCROBAT2020, as read by tempre"
EIREW = "event-relation-resources at commit 684963d4, as read by tempre"


class Published(NamedTuple):
    """A count that a paper or a release gives for a corpus, with its source."""

    name: str
    value: int
    source: str
    tolerance: float | None = 0
    """The share by which a correct copy can differ, or None if it was counted another way."""


def _sizes(source: str, *counts: int, last: str = "overlap") -> list[Published]:
    """Name published counts that are given as documents, gold pairs, and then each label."""
    names = ("documents", "gold pairs", "before", "after", last, "vague")
    return [Published(name, count, source) for name, count in zip(names, counts, strict=False)]


KOUGIA_CANDIDATES = 60_840
KOUGIA_GOLD_CANDIDATES = round(KOUGIA_CANDIDATES * 0.2816)
CANDIDATES = [
    Published("candidates", KOUGIA_CANDIDATES, KOUGIA, None),
    Published("candidates that are gold", KOUGIA_GOLD_CANDIDATES, KOUGIA, None),
    Published("listed", KOUGIA_CANDIDATES, KOUGIA, None),
    Published("listed that are gold", KOUGIA_GOLD_CANDIDATES, KOUGIA, None),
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
    ("maccrobat", "train"): _sizes(MACCROBAT, 112, 34_425, 15_027, 1_449, 17_949),
    ("maccrobat", "dev"): _sizes(MACCROBAT, 41, 13_372, 5_889, 568, 6_915),
    ("maccrobat", "test"): _sizes(MACCROBAT, 43, 13_680, 5_909, 644, 7_127),
    ("omnitemp", "train"): _sizes(EIREW, 20, 2_401, 1_119, 916, 90, 276, last=EQUAL),
    ("omnitemp", "test"): _sizes(EIREW, 10, 1_082, 419, 431, 60, 172, last=EQUAL),
    ("matres", "train"): _sizes(EIREW, 182, 6_336, 3_229, 2_044, 208, 855, last=EQUAL),
    ("matres", "test"): _sizes(EIREW, 20, 837, 424, 269, 31, 113, last=EQUAL),
    ("tddmantest", None): [Published("links in the files", 1_500, "Naik et al. 2019")],
}


def statistics(
    dataset: Dataset, summary: Mapping[str, Any], coverage: Sequence[Mapping[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Yield a row for each count of the dataset, with the published one and whether they differ."""
    published = {count.name: count for count in _published(dataset)}
    for name, ours in _counts(summary, coverage).items():
        row = {"count": name, "ours": ours, "published": None, "source": None, "differs": False}
        if known := published.get(name):
            most = None if known.tolerance is None else known.tolerance * known.value
            differs = most is not None and abs(ours - known.value) > most
            row |= {"published": known.value, "source": known.source, "differs": differs}
        if ours or known:
            yield row


def _published(dataset: Dataset) -> list[Published]:
    """Return the published counts of the dataset's split, or none if only a part of it is used."""
    corpus = f"e3c {dataset.language}" if dataset.format == "e3c" else dataset.format
    split = dataset.split and dataset.split.strip().lower()
    if dataset.format == "omnitemp":
        # Several corpora have this format, so only a folder's name tells which is meant.
        folders = PurePath((dataset.path or "").lower()).parts[-2:]
        corpus = next((name for name in ("matres", "omnitemp") if name in folders), "")
    if dataset.link_list:
        corpus = PurePath(dataset.link_list).stem.lower()
        split = None
    is_whole = not (dataset.documents or dataset.max_documents) and dataset.path != DEMO_PATH
    return PUBLISHED.get((corpus, split), []) if is_whole else []


def _counts(summary: Mapping[str, Any], coverage: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    """Return the dataset's own counts, under the names that the published counts have."""
    counts = {
        "documents": summary["documents"],
        "mentions": summary["mentions"],
        "links in the files": sum(summary["link_types"].values()),
        "gold pairs": summary["pairs"],
        **summary["labels"],
        "vague": summary["vague_pairs"],
        "CONTAINS links": summary["contains_links"],
    }
    for row in coverage:
        if row["rule"] == ALL:
            counts |= {row["pairs"]: row["added"], f"{row['pairs']} that are gold": row["gold"]}
    return counts
