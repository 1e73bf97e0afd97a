"""Where a score would mislead. Each warning names all the systems that it concerns."""

from collections.abc import Iterable, Iterator
from itertools import chain

import pandas as pd

from tempre.config import GOLD
from tempre.config.reserved_names import DICTIONARY
from tempre.corpora.common.loss_warnings import loss
from tempre.evaluation.uncertainty import FEW_DOCUMENTS, LEVEL
from tempre.report.row_selection import PAIR_SET_TITLES, Tables, by_pair_set, ranking
from tempre.zeroshot.yes_no_answers import Answer

NOTABLE_SHARE = 0.1
NEARLY_ALL_LABELS = 2.5


def warnings(tables: Tables) -> Iterator[str]:
    """Yield a warning for each way in which one dataset's scores could mislead."""
    (corpus,) = tables["corpora"].to_dict("records")
    if lost := loss(int(corpus["dropped_links"]), int(corpus["links"])):
        yield f"{lost}. Dropped: {corpus['dropped']}."
    if isinstance(others := corpus["other_losses"], str) and others:
        yield f"{others}."
    for row in tables["statistics"].query("differs").to_dict("records"):
        yield (
            f"{row['count']}: {row['ours']:,.0f} here, but {row['published']:,.0f} in "
            f"{row['source']}. If this is meant to be that corpus, check the download."
        )
    for row in tables["imports"].query("unmatched != 'nothing'").to_dict("records"):
        yield f"Not all of the file behind {row['system']} fits this dataset: {row['unmatched']}."
    for row in tables["imports"].dropna(subset="covers").to_dict("records"):
        yield (
            f"{row['system']} covers only {row['covers']}, and the others count against its "
            "recall. shared_notes.csv compares it with each system on the notes that both cover."
        )
    documents = corpus["documents"]
    if documents < FEW_DOCUMENTS:
        yield f"There are no 95% intervals, since they need {FEW_DOCUMENTS} documents."
    for pairs, own in by_pair_set(tables).items():
        for warning in chain(_of_scores(own, documents), _of_solving(own)):
            yield f"On {PAIR_SET_TITLES[pairs]}, {warning}"
    yield from _of_answers(tables["answers"])
    yield from _of_taggers(tables["mentions"])
    idle = tables["provenance"].query("thinking_budget > 0 and thinking_tokens == 0")["system"]
    if len(idle):
        yield f"These have a thinking budget, but no reply shows any reasoning: {_listed(idle)}."
    for row in tables["provenance"].dropna(subset="served_models").to_dict("records"):
        if "; " in row["served_models"]:
            yield f"{row['system']} mixes the replies of several models: {row['served_models']}."
    if undecided := tables["consistency"].set_index("system").loc[GOLD, "undecided"]:
        yield (
            f"For {undecided!s} documents, no timeline of the gold labels was found or ruled out "
            "in time. They count as impossible."
        )


def are_too_few(documents: int, tests: int) -> bool:
    """Tell whether even a lead in every document leaves a corrected p above the level."""
    return tests * 2.0 ** (1 - documents) > LEVEL


def _of_scores(tables: Tables, documents: int) -> Iterator[str]:
    """Yield warnings on systems that do not clearly beat the baseline, or say Yes to all."""
    rows = ranking(tables)
    baseline, models = rows[rows["floor"]].iloc[0], rows[~rows["floor"]]
    is_above = models["f1"] > baseline["f1"]
    if weak := [*models.loc[~is_above, "system"]]:
        yield (
            f"{len(weak)} of {len(models)} systems score no better than the {baseline['system']} "
            f"baseline (F1 {baseline['f1']:.3f}): {_listed(weak)}."
        )
    tests = sum(tables["comparisons"]["family"] == "baselines")
    if len(models) and are_too_few(documents, tests):
        yield (
            f"there are too few documents ({documents}) for {tests} comparisons with baselines. No "
            f"corrected p-value can fall below {LEVEL}, however large a difference is. "
            "comparisons.csv also has the uncorrected ones."
        )
    elif close := [*models.loc[is_above & (models["p_baseline"] > LEVEL), "system"]]:
        yield f"the lead over the {baseline['system']} baseline may be chance for {_listed(close)}."
    if eager := [*models.loc[models["labels_per_pair"] > NEARLY_ALL_LABELS, "system"]]:
        yield f"these systems answer Yes to nearly everything, which F1 rewards: {_listed(eager)}."


def _of_solving(tables: Tables) -> Iterator[str]:
    """Yield warnings on undecided timelines, and on repairs that are not proven optimal."""
    undecided = tables["consistency"].query("undecided > 0 and system != @GOLD")
    if len(undecided):
        counts = (
            f"{row['system']}, {row['variant']} ({row['undecided']:,.0f})"
            for row in undecided.to_dict("records")
        )
        yield (
            "the label overlap leaves it undecided whether some documents fit a timeline. They "
            f"count as not fitting one: {'; '.join(counts)}."
        )
    unproven = tables["enforcement"].query("unproven > 0")
    if len(unproven):
        counts = (
            f"{row['system']}, {row['variant']} ({row['unproven']} of {row['documents']}, "
            f"gap up to {row['gap']:.1%})"
            for row in unproven.to_dict("records")
        )
        yield (
            "enforcement made some documents consistent without proving its solution optimal. A "
            f"higher enforce.time_limit can help: {'; '.join(counts)}."
        )


def _of_answers(answers: pd.DataFrame) -> Iterator[str]:
    """Yield warnings on systems with many failed, cut-off or unreadable answers."""
    if failed := answers.query("failed > 0").to_dict("records"):
        counts = (
            f"{r['system']} ({r['failed']:,}; prompts too long for it: {r['prompt_too_long']:,})"
            for r in failed
        )
        yield f"Some questions got no answer, which lowers recall: {_listed(counts)}."
    if cut := [r for r in answers.to_dict("records") if 2 * r["cut_off"] > r["replies"]]:
        counts = (f"{r['system']} ({r['cut_off']:,} of {r['replies']:,})" for r in cut)
        yield (
            "Most replies were cut off, so what was read may be a draft and not the answer. A "
            f"higher max_new_tokens or thinking_budget can prevent this: {_listed(counts)}."
        )
    shares = answers["unparsed"] / answers[[each.value for each in Answer]].sum(axis="columns")
    named = zip(answers["system"], shares, strict=True)
    if unread := [f"{system} ({share:.1%})" for system, share in named if share > NOTABLE_SHARE]:
        yield (
            "Many questions got no readable answer. That lowers recall, and can make a system look "
            f"more consistent than it is: {_listed(unread)}."
        )


def _of_taggers(scores: pd.DataFrame) -> Iterator[str]:
    """Yield a warning if any tagger is no better than the dictionary baseline."""
    is_baseline = scores["system"] == DICTIONARY
    baseline = scores.loc[is_baseline, "f1"].max()
    if weak := [*scores.loc[~is_baseline & (scores["f1"] <= baseline), "system"]]:
        yield (
            f"These taggers are no better than a dictionary of the training notes' mentions "
            f"(F1 {baseline:.3f}): {_listed(weak)}."
        )


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)
