"""The figure of F1 against tokens."""

import pandas as pd

from tempre.report.figures.token_figure import plot_tokens

ROWS = pd.DataFrame(
    [
        ("local+cot", 0.6, False, False),
        ("api+graph", 0.5, False, False),
        ("imported", 0.4, False, False),
        ("bert", 0.8, False, True),
        ("majority", 0.3, True, False),
    ],
    columns=["system", "f1", "floor", "trained"],
).assign(f1_low=0.1, f1_high=0.9)
PROVENANCE = pd.DataFrame(
    [("local+cot", 4000, 200), ("api+graph", 20, None)],
    columns=["system", "tokens_per_pair", "computed_per_pair"],
)


def test_prompted_systems_are_points_and_the_others_lines():
    billed, computed = (
        {line.get_label(): line.get_xydata().tolist() for line in axes.lines}
        for axes in plot_tokens(ROWS, PROVENANCE).axes
    )
    assert billed == {
        "local+cot": [[4000, 0.6]],
        "api+graph": [[20, 0.5]],
        "bert (trained)": [[0, 0.8], [1, 0.8]],
        "majority (baseline)": [[0, 0.3], [1, 0.3]],
    }
    assert computed["local+cot"] == [[200, 0.6]]


def test_the_figure_tells_which_systems_it_lacks():
    figure = plot_tokens(ROWS, PROVENANCE)
    assert figure.get_supxlabel().endswith("not known: imported")
    assert [axes.get_title() for axes in figure.axes] == ["", "Not counted for 1 of 2 systems"]
    assert plot_tokens(ROWS.query("system != 'imported'"), PROVENANCE).get_supxlabel() == ""
