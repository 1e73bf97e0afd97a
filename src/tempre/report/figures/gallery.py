"""Which figure is drawn from which results."""

from matplotlib.figure import Figure

from tempre.report.figures import containment_figures, error_figures, ranking_figures
from tempre.report.figures.curve_figure import plot_learning_curve
from tempre.report.figures.token_figure import plot_tokens
from tempre.report.row_selection import Tables, ranking, select, shown_names


def draw(name: str, tables: Tables) -> Figure:
    """`name` is `{dataset}/{kind}/{subject}`, where the subject is mostly a pair set."""
    dataset, kind, subject = name.split("/")
    own = select(tables, dataset=dataset)
    if kind == "containment" and subject == "distance":
        return containment_figures.plot_link_distance(own["containment_distance"])
    if kind == "containment":
        return containment_figures.plot_chunk_size(own["containment"], own["chunks"], own["tuning"])
    (scheme,) = own["corpora"]["scheme"]
    own = select(own, pairs=own["scores"]["pairs"].iloc[0] if kind == "distance" else subject)
    rows = ranking(own)
    names = shown_names(rows)
    shown = dict(zip(rows["system"], names, strict=True))
    rows = rows.assign(system=names)
    own |= {
        key: each.assign(system=shown_names(each)) for key, each in own.items() if "covers" in each
    }
    raw = select(own, variant="raw")
    systems = rows["system"].tolist()
    models = [*rows.loc[~rows["floor"], "system"], "word-order"]
    return {
        "ranking": lambda: ranking_figures.plot_ranking(rows),
        "consistency": lambda: ranking_figures.plot_consistency(rows),
        "enforcement": lambda: ranking_figures.plot_enforcement(rows, own["enforcement"]),
        "tokens": lambda: plot_tokens(rows, own["provenance"]),
        "learning-curve": lambda: plot_learning_curve(
            rows, own["learning_curve"], own["provenance"]["system"]
        ),
        "distance": lambda: error_figures.plot_distance(raw["distance"], shown[subject]),
        "distances": lambda: error_figures.plot_distances(raw["distance"], models),
        "confusion": lambda: error_figures.plot_confusion(raw["confusion"], models, scheme),
        "kinds": lambda: error_figures.plot_kinds(raw["kinds"], systems),
    }[kind]()
