"""The figure of F1 against tokens."""

import pandas as pd
from matplotlib.collections import PathCollection

from tempre.report.figures.tokens import plot_tokens

ROWS = pd.DataFrame(
    [
        ("local+cot", "local", "cot", 0.6, False, False),
        ("api+graph", "api", "graph", 0.5, False, False),
        ("imported", "imported", "", 0.4, False, False),
        ("bert", "bert", "", 0.8, False, True),
        ("majority", "majority", "", 0.3, True, False),
        ("word-order", "word-order", "", 0.2, True, False),
    ],
    columns=["system", "model", "prompt", "f1", "floor", "trained"],
).assign(f1_low=0.1, f1_high=0.9, label=lambda rows: rows["system"])
PROVENANCE = pd.DataFrame(
    [("local+cot", 4000, 200), ("api+graph", 20, None)],
    columns=["system", "tokens_per_pair", "computed_per_pair"],
)


def test_prompted_systems_are_points_and_the_others_lines():
    figure = plot_tokens(ROWS, PROVENANCE)
    billed, computed = (axes.findobj(PathCollection)[0].get_offsets() for axes in figure.axes)
    assert billed.tolist() == [[4000, 0.6], [20, 0.5]] and computed.tolist() == [[200, 0.6]]
    lines = [line for line in figure.axes[0].lines if len(line.get_ydata())]
    assert {line.get_label(): line.get_ydata()[0] for line in lines} == {
        "bert": 0.8,
        "majority": 0.3,
    }


def test_the_figure_tells_which_systems_it_lacks():
    figure = plot_tokens(ROWS, PROVENANCE)
    assert figure.get_supxlabel().split()[-2:] == ["known:", "imported"]
    assert [axes.get_title() for axes in figure.axes] == ["", "Not counted for 1 of 2 systems"]
    assert plot_tokens(ROWS.query("system != 'imported'"), PROVENANCE).get_supxlabel() == ""
