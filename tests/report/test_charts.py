"""The charts: what they show, and whether they can be read in one column of an article."""

from itertools import combinations

import pandas as pd
import pytest
from large_report import DEMO, LONG_MODEL, LONG_PROMPT, SETTINGS, large_tables
from matplotlib.collections import PathCollection
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from reports import report

from tempre.config import Report
from tempre.core.variants import ENFORCED
from tempre.report.figures.gallery import draw
from tempre.report.figures.ranking import plot_consistency, plot_enforcement

COLUMN = 3.03
"""The inches of a column in the ACL's style."""
SIDE_BY_SIDE = ["ranking", "consistency", "enforcement", "distances", "confusion", "kinds"]


@pytest.fixture(scope="module")
def large(demo):
    return large_tables(demo)


def texts(figure):
    figure.draw_without_rendering()
    return [each for each in figure.findobj(Text) if each.get_visible() and each.get_text()]


def words(figure):
    return " ".join(" ".join(each.get_text() for each in texts(figure)).split())


@pytest.mark.parametrize("kind", SIDE_BY_SIDE)
def test_a_chart_is_legible_and_tells_the_kinds_of_system_apart(large, kind):
    names = {LONG_MODEL: "Meta-Llama-3.1-70B-Instruct-AWQ-INT4", LONG_PROMPT: "Chain of thought"}
    figure = draw(f"{DEMO}/{kind}/gold", large, Report(names=SETTINGS.report.names | names))
    smallest = min(each.get_size() for each in texts(figure))
    assert smallest * COLUMN / figure.get_figwidth() > 6
    assert figure.get_tightbbox().width <= figure.get_figwidth()
    written = words(figure)
    assert "BERT <base>" in written and "trained" in written and "best baseline" in written
    assert "bert" not in written and "floor" not in written


@pytest.mark.parametrize("kind", SIDE_BY_SIDE)
def test_the_config_chooses_the_systems_but_the_best_baseline_stays(demo, kind):
    tables = report(demo, {"kept": (0.9, 0.1), "hidden": (0.5, 0.1)}, gap=0)
    written = words(draw(f"d/{kind}/gold", tables, Report(systems=["kept"])))
    assert "kept" in written and "majority" in written
    assert "hidden" not in written and "word-order" not in written


def test_the_confusion_matrices_show_counts(demo):
    tables = report(demo, {"a": (0.7, 0.1)})
    (axes,) = draw("d/confusion/gold", tables, Report()).axes
    counts = tables["confusion"].query("system == 'a'").loc[:, "before":"none"]
    assert [each.get_text() for each in axes.texts][: counts.size] == [*map(str, counts.stack())]


def test_no_two_numbers_cover_each_other_with_30_systems():
    """With three baselines. Most lie on one spot, as do models that say Yes to everything."""
    points = [(0.5, 0) if number % 3 else (0.7 - number / 90, number / 33) for number in range(33)]
    rows = pd.DataFrame(points, columns=["f1", "uniqueness"])
    rows["system"], rows["floor"] = rows.index.map("m{}+p".format), rows.index >= 30
    more = {"transitivity": rows["uniqueness"], "rank": rows.index + 1, "kind": "prompted"}
    figure = plot_consistency(rows.assign(**more))
    figure.draw_without_rendering()
    for axes in figure.axes[:2]:
        boxes = [Text.get_window_extent(text) for text in axes.texts]
        assert len(boxes) == 33
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("count", [1, 12])
def test_no_two_marks_of_enforcement_cover_each_other(count):
    """In the worst case, where all variants of all systems score the same."""
    names = [f"m{number}+p" for number in range(count)]
    rows = pd.DataFrame({"system": names, "label": names, "f1": 0.5, "floor": True})
    variants = pd.DataFrame({"variant": [*ENFORCED], "f1_before": 0.5, "f1_after": 0.4})
    figure = plot_enforcement(rows, rows[["system"]].merge(variants, "cross"))
    figure.draw_without_rendering()
    boxes = []
    for marks in figure.findobj(PathCollection):
        size = marks.get_sizes().max() ** 0.5 * figure.dpi / 72
        for x, y in marks.get_offset_transform().transform(marks.get_offsets()):
            boxes.append(Bbox.from_bounds(x - size / 2, y - size / 2, size, size))
    assert len(boxes) == count * len(ENFORCED)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
