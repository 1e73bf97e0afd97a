"""The tables of the two papers, laid out to be printed."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from tempre.core.documents import Mention
from tempre.core.tables import as_text
from tempre.report.latex import tabular
from tempre.report.row_selection import KEYS, Tables, ranking, select
from tempre.supervised.chunks import Chunk
from tempre.supervised.containment.representations import REPRESENTATIONS

Columns = Mapping[str, tuple[str, Callable[[Any], str]]]
"""For each heading, the column that it shows and how."""

SCORE, WHOLE, PERCENT = "{:.3f}".format, "{:.0f}".format, lambda share: f"{100 * share:.2f}"
PRF: Columns = {"P": ("precision", SCORE), "R": ("recall", SCORE), "F1": ("f1", SCORE)}
INTERVAL: Columns = {"95% interval": ("interval", str)}
CONSISTENCY: Columns = {
    "cU (%)": ("uniqueness", PERCENT),
    "# 0": ("none", WHOLE),
    "# >1": ("several", WHOLE),
    "cT (%)": ("transitivity", PERCENT),
}
EXAMPLE = Chunk(
    "example",
    0,
    "Friday: Admitted with fever.",
    (Mention(0, 6, "t", "time"), Mention(8, 16, "a", "event"), Mention(22, 27, "f", "event")),
    (0, 0, 0),
    ((0, 1), (0, 2)),
)


def write_paper(tables: Tables, folder: Path) -> None:
    for name, table in paper_tables(tables):
        (stem := folder / name).parent.mkdir(parents=True, exist_ok=True)
        flat = table.set_axis(table.columns.map(" ".join).str.strip(), axis="columns")
        flat.map(as_text).to_csv(f"{stem}.csv", index=False)
        Path(f"{stem}.tex").write_text(tabular(table), encoding="utf-8")


def paper_tables(tables: Tables) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each holds text, under a group and a heading."""
    for name in tables["corpora"]["dataset"]:
        own = select(tables, dataset=name)
        scores = own["scores"].merge(own["consistency"], on=KEYS).pipe(_with_intervals)
        ranked = ranking(select(own, pairs=scores["pairs"].iloc[0]))
        order = ranked.sort_values("floor", kind="stable")["system"].tolist()
        scores = scores.sort_values("system", key=lambda s: s.map(order.index), kind="stable")
        variant, is_floor = scores["variant"], scores["floor"]
        plain = scores[variant.isin(["raw", "fallback"])]
        yield f"{name}/kougia-table-1", _by_pairs(plain, {**PRF, **INTERVAL})
        repaired = scores[(variant == "raw") | (variant == "ilp") & ~is_floor]
        yield f"{name}/kougia-table-2", _by_pairs(repaired, CONSISTENCY)
        if len(enforced := scores[~is_floor & (variant != "fallback")].query("variant != 'raw'")):
            compared = scores[scores["system"].isin(enforced["system"]) & (variant != "fallback")]
            yield f"{name}/kougia-table-3", _by_pairs(compared, {**PRF, **INTERVAL})
        if len(own["training"]):
            yield f"{name}/dligach-table-2", _containment(own["containment"], name)
    yield "kougia-table-4", _plain(tables["composition"].replace(" ", ", ", regex=True))
    yield "kougia-table-5", _plain(tables["inverses"])
    examples = (
        (name, *REPRESENTATIONS[name].encode(EXAMPLE)[-1][1:3])
        for name in ("natural", "relations", "containers", "1-container")
    )
    yield "dligach-table-1", _plain(pd.DataFrame(examples, columns=["Variant", "Input", "Output"]))


def _by_pairs(rows: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    names = rows["system"].mask(rows["trained"], rows["system"] + " (trained)")
    rows = rows.assign(System=names, Variant=rows["variant"])
    sets = rows.set_index(["System", "Variant"]).groupby("pairs", sort=False)
    table = pd.concat({pairs: _cells(own, columns) for pairs, own in sets}, axis="columns")
    return table.reset_index(col_level=1)


def _containment(rows: pd.DataFrame, dataset: str) -> pd.DataFrame:
    about: Columns = {"System": ("system", str), "Representation": ("representation", str)}
    groups = {
        "": _cells(rows, {**about, "Chunk": ("chunk_size", WHOLE)}),
        f"Ours, on {dataset}": _cells(_with_intervals(rows), {**PRF, **INTERVAL}),
    }
    if rows["paper_row"].notna().any():
        theirs = {title: (f"published_{name}", form) for title, (name, form) in PRF.items()}
        groups["Published, on THYME"] = _cells(rows, {"Row": ("paper_row", WHOLE), **theirs})
    return pd.concat(groups, axis="columns")


def _cells(rows: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    cells = {
        title: rows[name].astype(object).map(form, na_action="ignore")
        for title, (name, form) in columns.items()
    }
    return pd.DataFrame(cells, dtype=object).fillna("")


def _with_intervals(rows: pd.DataFrame) -> pd.DataFrame:
    ends = zip(rows["f1_low"], rows["f1_high"], strict=True)
    return rows.assign(interval=["" if pd.isna(a) else f"{a:.3f}–{b:.3f}" for a, b in ends])


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    return pd.concat({"": table}, axis="columns")
