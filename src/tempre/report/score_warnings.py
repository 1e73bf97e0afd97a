"""Where a score would mislead. Each warning names all the systems that it concerns."""

from collections.abc import Iterable, Iterator
from math import comb

import pandas as pd

from tempre.config import GOLD
from tempre.config.reserved_names import DICTIONARY
from tempre.corpora.common.loss_warnings import loss
from tempre.evaluation.uncertainty import FEW_DOCUMENTS, LEVEL
from tempre.report.row_selection import Tables, ranking, select
from tempre.zeroshot.yes_no_answers import Answer

NOTABLE_SHARE = 0.1
NEARLY_ALL_LABELS = 2.5
TITLES = {"gold": "gold pairs", "candidates": "candidate pairs", "listed": "listed pairs"}


def warnings(tables: Tables) -> Iterator[str]:
    """For the tables of one dataset."""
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
    documents = corpus["documents"]
    if 1 < documents < FEW_DOCUMENTS:
        yield f"With {documents} documents, the 95% intervals are too narrow."
    for pairs in tables["scores"]["pairs"].unique():
        for warning in _of_scores(select(tables, pairs=pairs), documents):
            yield f"On {TITLES[pairs]}, {warning}"
    yield from _of_answers(tables["answers"])
    yield from _of_taggers(tables["mentions"])
    idle = tables["provenance"].query("thinking_budget > 0 and thinking_tokens == 0")["system"]
    if len(idle):
        yield f"These have a thinking budget, but no reply shows any reasoning: {_listed(idle)}."
    if undecided := tables["consistency"].set_index("system").loc[GOLD, "undecided"]:
        yield (
            f"For {undecided!s} documents, no timeline of the gold labels was found or ruled out "
            "in time. They count as impossible."
        )


def _of_scores(tables: Tables, documents: int) -> Iterator[str]:
    rows = ranking(tables)
    is_floor = rows["floor"]
    floor, models = rows[is_floor].iloc[0], rows[~is_floor]
    is_above = models["f1"] > floor["f1"]
    if weak := [*models.loc[~is_above, "system"]]:
        yield (
            f"{len(weak)} of {len(models)} systems score no better than {floor['system']} "
            f"(F1 {floor['f1']:.3f}), which does not read the note: {_listed(weak)}."
        )
    tests = comb(len(rows), 2)
    if len(models) and tests * 2.0 ** (1 - documents) > LEVEL:
        yield (
            f"there are too few documents ({documents}) for {tests} comparisons: no corrected p "
            f"can fall below {LEVEL}, whatever the difference. comparisons.csv has the plain ones."
        )
    elif close := [*models.loc[is_above & (models["p_floor"] > LEVEL), "system"]]:
        yield f"the lead over {floor['system']} may be chance for {_listed(close)}."
    if eager := [*models.loc[models["labels_per_pair"] > NEARLY_ALL_LABELS, "system"]]:
        yield f"these answer Yes to nearly everything, which F1 rewards: {_listed(eager)}."
    open_ = tables["consistency"].query("undecided > 0 and system != @GOLD").to_dict("records")
    if open_:
        counts = (f"{r['system']}, {r['variant']} ({r['undecided']:,.0f})" for r in open_)
        yield (
            "overlaps leave it undecided whether some documents are timelines. They count as "
            f"impossible: {'; '.join(counts)}."
        )
    if unproven := tables["enforcement"].query("unproven > 0").to_dict("records"):
        counts = (
            f"{r['system']}, {r['variant']} ({r['unproven']} of {r['documents']}, "
            f"gap up to {r['gap']:.1%})"
            for r in unproven
        )
        yield (
            "some documents are consistent but not proven optimal, which a higher "
            f"enforce.time_limit can mend: {'; '.join(counts)}."
        )


def _of_answers(answers: pd.DataFrame) -> Iterator[str]:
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
            f"higher max_new_tokens or thinking_budget can mend this: {_listed(counts)}."
        )
    shares = answers["unparsed"] / answers[[each.value for each in Answer]].sum(axis="columns")
    named = zip(answers["system"], shares, strict=True)
    if unread := [f"{system} ({share:.1%})" for system, share in named if share > NOTABLE_SHARE]:
        yield (
            "Many questions got no readable answer, which lowers recall and can raise uniqueness: "
            f"{_listed(unread)}."
        )


def _of_taggers(scores: pd.DataFrame) -> Iterator[str]:
    is_baseline = scores["system"] == DICTIONARY
    baseline = scores.loc[is_baseline, "f1"].max()
    if weak := [*scores.loc[~is_baseline & (scores["f1"] <= baseline), "system"]]:
        yield (
            f"These taggers are no better than a dictionary of the training notes' mentions "
            f"(F1 {baseline:.3f}): {_listed(weak)}."
        )


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)
