"""Every path under `results/`, spelled once. `docs/outputs.md` tells what each file holds.

The braces are Snakemake's wildcards, so a rule uses a pattern as it is. Other code calls `fill`.
"""

RESULTS = "results"

JOURNAL = f"{RESULTS}/journal"
WEIGHTS = f"{RESULTS}/models/{{model}}.json"
CHECKPOINT = f"{RESULTS}/models/supervised/{{system}}.json"
MODEL_STORE = f"{RESULTS}/models/trained"
CHECK = f"{RESULTS}/checks/{{model}}.json"

_DATASET = f"{RESULTS}/{{dataset}}"
DOCUMENTS = _DATASET + "/documents.jsonl"
CORPUS_COUNTS = _DATASET + "/corpus.json"
GOLD_TABLE = _DATASET + "/pairs/gold.parquet"
ASKED_TABLE = _DATASET + "/pairs/asked.parquet"
ASKED_PAIRS = _DATASET + "/pairs/asked.jsonl"
REACH = _DATASET + "/pairs/reach.json"
DISTANCE_BASELINE = _DATASET + "/pairs/distance.json"
IMPORT_COUNTS = _DATASET + "/imports/{system}.json"

PROMPT_INPUTS = _DATASET + "/prompts/{prompt}.json"
REPLIES = _DATASET + "/replies/{system}/{shard}-of-{shards}.jsonl"
ANSWER_COUNTS = _DATASET + "/answers/{system}.json"
PROVENANCE = _DATASET + "/provenance/{system}.json"
SYMMETRY = _DATASET + "/symmetry/{system}.json"

# `on` names the pair set, and is empty for gold pairs.
PREDICTIONS = _DATASET + "/predictions/{system}/{variant}{on}.parquet"
LABELLINGS = _DATASET + "/enforcement/{system}/{variant}{on}/labellings.parquet"
SOLVES = _DATASET + "/enforcement/{system}/{variant}{on}/solves.parquet"
ENFORCEMENT_DONE = _DATASET + "/enforcement/{system}/done"
SCORES = _DATASET + "/scores/{system}/{variant}{on}.json"
GOLD_SCORES = _DATASET + "/scores/gold.json"
ANALYSIS = _DATASET + "/analysis.json"

TRAIN_NOTES = _DATASET + "/training/train.jsonl"
DEV_NOTES = _DATASET + "/training/dev.jsonl"
UNLABELLED_NOTES = _DATASET + "/training/unlabelled.jsonl"

_TRAINED = _DATASET + "/supervised/{system}"
EXAMPLES = _TRAINED + "/examples/{size}"
TRIAL = _TRAINED + "/trials/{trial}.json"
CHOSEN_SETTINGS = _TRAINED + "/chosen.json"
TRAINED_MODEL = _TRAINED + "/seed-{seed}/model"
CONTAINMENT_LINKS = _TRAINED + "/seed-{seed}/links.parquet"
CONTAINMENT_OUTPUTS = _TRAINED + "/seed-{seed}/outputs.jsonl"
CONTAINMENT_RECORD = _TRAINED + "/seed-{seed}/record.json"
CONTAINMENT_SCORES = _TRAINED + "/scores.json"
ORACLE = _TRAINED + "/oracle.json"
CLASSIFIER_RECORD = _TRAINED + "/classifier.json"
TAGGED_NOTES = _TRAINED + "/tagged.jsonl"
TAGGER_ORDERINGS = _TRAINED + "/ordered"
TAGGER_RECORD = _TRAINED + "/tagger.json"
TAGGER_SCORES = _TRAINED + "/mentions.json"

EXPORT = _DATASET + "/exports/{system}.parquet"
BROWSER_PAGE = _DATASET + "/errors/index.html"
BROWSER_DATA = _DATASET + "/errors/systems/{system}"

REPORT = f"{RESULTS}/report"
REPORT_PAGE = REPORT + "/index.html"
REPORT_TABLE = REPORT + "/{table}.csv"
PAPER_TABLES = REPORT + "/paper"
FIGURES = REPORT + "/figures"


def fill(pattern: str, **values: object) -> str:
    """The wildcards that get no value stay in the pattern."""
    return pattern.format_map(_KeepingWildcards(values))


def of_prompted(pattern: str) -> str:
    """For a rule that needs the model and the prompt of its system as two wildcards."""
    return fill(pattern, system="{model}+{prompt}")


class _KeepingWildcards(dict[str, object]):
    def __missing__(self, wildcard: str) -> str:
        return f"{{{wildcard}}}"


RAW_PREDICTIONS = fill(PREDICTIONS, variant="raw", on="")
