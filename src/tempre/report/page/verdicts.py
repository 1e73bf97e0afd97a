"""The results in plain sentences: which system is best, and whether it beats the baseline."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import pandas as pd

from tempre.config.reserved_names import DICTIONARY, NEAREST_TIME
from tempre.core.relations import spell
from tempre.core.system_names import is_prompted
from tempre.core.variants import ENFORCED
from tempre.evaluation.analysis import SAID
from tempre.evaluation.uncertainty import LEVEL
from tempre.report.number_formats import p_equals, score, share
from tempre.report.row_selection import (
    PAIR_SET_TITLES,
    Row,
    Tables,
    against,
    all_variants,
    between_systems,
    by_pair_set,
    ranking,
    select,
    with_raw_scores,
)
from tempre.report.score_warnings import NEARLY_ALL_LABELS, are_too_few
from tempre.util.words import counted, joined
from tempre.zeroshot.yes_no_answers import Answer

NEARLY_ALL = 0.99
CONSISTENCY = {
    "uniqueness": "pairs with exactly one relation",
    "transitivity": "transitive triangles",
}


class Verdict(NamedTuple):
    """The result on one task in plain sentences."""

    answer: str
    """One sentence that can be read alone."""
    details: list[str]
    systems: list[str]
    """The systems that it names, which the page must therefore explain."""
    task: Literal["pairs", "containment", "mentions"] = "pairs"


class Tests(NamedTuple):
    """The paired tests of a task's systems with each other."""

    table: pd.DataFrame
    documents: int

    def between(self, one: Row, other: Row) -> float:
        """Return the corrected p of the test between two systems."""
        return against(self.table, one["system"])[other["system"]]

    def of(self, family: str) -> "Tests":
        """Return only the tests of one family."""
        return self._replace(table=self.table[self.table["family"] == family])

    @property
    def are_powerless(self) -> bool:
        """Tell whether there are too few notes for any corrected p of this family to be low."""
        return are_too_few(self.documents, len(self.table))

    def tell_apart(self, one: Row, other: Row) -> bool:
        """Tell whether two systems' F1 differ significantly."""
        return not self.are_powerless and self.between(one, other) <= LEVEL


def verdicts(tables: Tables) -> Iterator[Verdict]:
    """Yield a verdict for each pair set of a dataset, and for each of its other tasks."""
    (documents,) = tables["corpora"]["documents"]
    for pairs, own in by_pair_set(tables).items():
        yield _on_pairs(f"On {PAIR_SET_TITLES[pairs]}", own, documents)
    if len(tables["training"]):
        yield _on_containment(tables, documents)
    if len(tables["mentions"]):
        yield _on_mentions(tables["mentions"])


def enforcement_verdict(tables: Tables, documents: int) -> str:
    """Say what enforcement did to F1 and to consistency on one pair set.

    Baselines are left out, since enforcing them only gives a reference.
    """
    rows = with_raw_scores(all_variants(tables)).query("not floor")
    enforced = rows[rows["variant"].isin(ENFORCED)]
    if enforced.empty:
        return ""
    is_debiased = enforced["variant"].map(lambda name: ENFORCED[name].basis == "debiased")
    sentences = []
    if not is_debiased.all():
        sentences.append(_on_enforcement(enforced[~is_debiased], tables, documents))
        sentences += _on_consistency(enforced[~is_debiased])
    if is_debiased.any():
        sentences.append(
            "The change of a debiased variant also holds the effect of debiasing, so it is not "
            "counted as an effect of enforcement."
        )
    return " ".join(sentences)


def _on_enforcement(enforced: pd.DataFrame, tables: Tables, documents: int) -> str:
    """Say how often enforcement raised or lowered F1, and how often significantly."""
    changes = enforced["f1"].round(3) - enforced["f1_raw"].round(3)
    counts = f"Leaving out the baselines, enforcement {_effects(changes)}."
    if are_too_few(documents, sum(tables["comparisons"]["family"] == "variants")):
        return f"{counts} There are too few notes to tell any change from chance."
    significant = changes[enforced["p_raw"] <= LEVEL]
    if significant.empty:
        return f"{counts} Every change may be chance."
    return f"{counts} Counting only significant changes, it {_effects(significant)}."


def _on_consistency(enforced: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence each on uniqueness and transitivity, before and after enforcement.

    Transitivity is told only of the methods that enforce it.
    """
    methods = enforced["variant"].map(lambda name: ENFORCED[name].method)
    for name, counted_things in CONSISTENCY.items():
        own = enforced if name == "uniqueness" else enforced[methods != "unique"]
        before, after = own[f"{name}_raw"].dropna(), own[name].dropna()
        if len(before) and len(after):
            by = "enforcement" if name == "uniqueness" else joined(methods[own.index].unique())
            yield (
                f"The share of {counted_things} is {_range(before)} before {by}, "
                f"and {_range(after)} after."
            )


def _range(shares: pd.Series) -> str:
    """Write the lowest and the highest of these shares, or one if they are the same."""
    return " to ".join(dict.fromkeys(map(share, (shares.min(), shares.max()))))


def _effects(changes: pd.Series) -> str:
    """Say in how many cases F1 rose, fell or stayed the same."""
    counts = {
        "raises F1": sum(changes > 0),
        "lowers F1": sum(changes < 0),
        "leaves F1 unchanged": sum(changes == 0),
    }
    return joined(f"{verb} in {counted(count, 'case')}" for verb, count in counts.items() if count)


def _on_pairs(subject: str, tables: Tables, documents: int) -> Verdict:
    """Return the verdict on the best system of one pair set, and on the best prompted one."""
    rows = ranking(tables).to_dict("records")
    baselines = [row for row in rows if row["floor"]]
    systems = [row for row in rows if not row["floor"]]
    baseline = baselines[0]
    if not systems:
        answer = f"{subject}, only baselines were scored. The best is {_scored(baseline)}."
        return Verdict(answer, [], [baseline["system"]])

    tests = Tests(between_systems(tables), documents)
    answer, details, named, _ = _compared(subject, systems, baseline, "the best baseline", tests)
    best = systems[0]
    details[:0] = _sameness(best, tables)
    best_strict_f1 = max(row["strict_f1"] for row in baselines)
    if best["f1"] > baseline["f1"] and best["strict_f1"] < best_strict_f1:
        details.append(
            f"On strict F1, which gives no credit for naming several labels at once, "
            f"{best['system']} is below a baseline ({score(best['strict_f1'])} against "
            f"{score(best_strict_f1)})."
        )
    prompted = [row for row in systems if is_prompted(row["system"])]
    if prompted and prompted[0] is not best:
        model = prompted[0]
        details.append(
            f"The best prompted language model, {_scored(model)}, "
            f"{_relation(model, baseline, tests)} the best baseline."
        )
        details += _sameness(model, tables)
        named.append(model["system"])
    return Verdict(answer, details, [*dict.fromkeys(named)])


def _sameness(system: Row, tables: Tables) -> list[str]:
    """Say so if a system answers nearly every pair alike, which its F1 does not show."""
    name = system["system"]
    for row in select(tables, system=name)["answers"].to_dict("records"):
        questions = sum(row[each.value] for each in Answer)
        if system["labels_per_pair"] > NEARLY_ALL_LABELS:
            part = "all" if row["yes"] == questions else f"{row['yes']:,} of"
            return [f"{name} answered Yes to {part} {questions:,} questions, which F1 rewards."]
    if system["labels_per_pair"] > NEARLY_ALL_LABELS:
        return [f"{name} gave nearly every pair all labels, which F1 rewards."]
    said = select(tables, system=name, variant="raw")["confusion"][[*map(str, SAID)]].sum()
    if said.sum() < 2 or said.max() < NEARLY_ALL * said.sum() or said.idxmax() == "several":
        return []
    (scheme,) = tables["corpora"]["scheme"]
    label = str(said.idxmax())
    given = "no label" if label == "none" else f"the label {spell(label, scheme)}"
    return [
        f"{name} gave {given} to {said.max():,} of the {said.sum():,} gold pairs that it was asked."
    ]


def _on_containment(tables: Tables, documents: int) -> Verdict:
    """Return the verdict on the best CONTAINS system."""
    rows = _best_first(tables["containment"])
    systems = [row for row in rows if pd.notna(row["seeds"])]
    baselines = [row for row in rows if row["system"] == NEAREST_TIME]
    subject = "In finding which events lie within a time or another event (CONTAINS links)"
    if not baselines:
        answer = f"{subject}, the best system is {_scored(systems[0])}. No baseline was scored."
        return Verdict(answer, [], [systems[0]["system"]], "containment")
    tests = Tests(between_systems(tables, "containment_comparisons"), documents)
    return _compared(subject, systems, baselines[0], "the baseline", tests)._replace(
        task="containment"
    )


def _on_mentions(scores: pd.DataFrame) -> Verdict:
    """Return the verdict on the best tagger, which rests on intervals and not on a test."""
    rows = _best_first(scores)
    (baseline,) = [row for row in rows if row["system"] == DICTIONARY]
    taggers = [row for row in rows if row is not baseline]
    best = taggers[0]
    relation = "scores above" if best["f1"] > baseline["f1"] else "does not beat"
    answer = (
        f"In finding the events and times in plain text, {_best_of(taggers)}, "
        f"{_scored(best)}, {relation} the baseline, {_scored(baseline)}."
    )
    test = "This task has no paired test."
    if pd.isna(best["f1_low"]) or pd.isna(baseline["f1_low"]):
        test += " There are too few documents for intervals, so the difference may be chance."
    elif best["f1_low"] > baseline["f1_high"] or best["f1_high"] < baseline["f1_low"]:
        test += " The two 95% intervals do not overlap."
    else:
        test += " The 95% intervals do not tell the two apart, so the difference may be chance."
    return Verdict(answer, [test, *_selection(taggers)], [best["system"], DICTIONARY], "mentions")


def _compared(subject: str, systems: list[Row], baseline: Row, title: str, tests: Tests) -> Verdict:
    """Return a verdict on the first and best of the systems, against the baseline."""
    best, named = systems[0], [systems[0]["system"], baseline["system"]]
    answer = (
        f"{subject}, {_best_of(systems)}, {_scored(best)}, "
        f"{_relation(best, baseline, tests)} {title}, {_scored(baseline)}."
    )
    details = [_evidence(best, baseline, tests)]
    if best["f1"] > baseline["f1"]:
        details += _selection(systems)
    if len(systems) > 1:
        second = systems[1]
        if second["f1"] == best["f1"]:
            details.append(f"{second['system']} has the same F1 as {best['system']}.")
            named.append(second["system"])
        elif best["f1"] > baseline["f1"] and not tests.of("systems").tell_apart(best, second):
            details.append(f"Its lead over the next system, {_scored(second)}, may be chance.")
            named.append(second["system"])
    return Verdict(answer, details, named)


def _relation(system: Row, baseline: Row, tests: Tests) -> str:
    """Return the words for how a system compares with the baseline, such as "beats"."""
    if system["f1"] <= baseline["f1"]:
        return "does not beat"
    is_clear = tests.of("baselines").tell_apart(system, baseline)
    return "beats" if is_clear else "is not clearly better than"


def _evidence(system: Row, baseline: Row, tests: Tests) -> str:
    """Say what the paired test of a system against the baseline shows."""
    notes, tests = counted(tests.documents, "note"), tests.of("baselines")
    if tests.are_powerless:
        return (
            f"With only {notes} for {counted(len(tests.table), 'comparison')} with baselines, "
            "the paired test cannot tell any difference from chance."
        )
    result = f"paired test on {notes}, {p_equals(tests.between(system, baseline))}"
    if not tests.tell_apart(system, baseline):
        return f"The difference may be chance ({result})."
    side = "higher" if system["f1"] > baseline["f1"] else "lower"
    return f"Its F1 is significantly {side} ({result})."


def _selection(systems: list[Row]) -> list[str]:
    """Return a caution that the best of several systems has an optimistic score."""
    if len(systems) == 1:
        return []
    return [
        f"It was picked as the best of {len(systems)} on these same notes, so its score may be "
        "somewhat optimistic."
    ]


def _best_first(scores: pd.DataFrame) -> list[Row]:
    return scores.sort_values("f1", ascending=False, kind="stable").to_dict("records")


def _best_of(rows: list[Row]) -> str:
    """Return "the only system", or "the best of" their number."""
    return "the only system" if len(rows) == 1 else f"the best of {len(rows)} systems"


def _scored(row: Row) -> str:
    """Write a system's name with its F1, and with the notes that it covers if not all."""
    covers = f", with answers for {row['covers']}" if pd.notna(row.get("covers")) else ""
    return f"{row['system']} (F1 {score(row['f1'])}{covers})"
