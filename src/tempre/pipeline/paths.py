"""Every path under `results/`, spelled once. `docs/outputs.md` tells what each file holds.

The braces are Snakemake's wildcards, so a rule uses a pattern as it is. Other code calls `fill`.
"""

from pathlib import Path

RESULTS = "results"
RUN_FILES = ".snakemake/tempre"
NEW_RUN = f"{RUN_FILES}/new-run"

CONFIG = f"{RESULTS}/config.json"
JOURNAL = f"{RESULTS}/journal"
WEIGHTS = f"{RESULTS}/models/{{model}}.json"
CHECKPOINT = f"{RESULTS}/models/supervised/{{system}}.json"
MODEL_STORE = f"{RESULTS}/models/trained"
CHECK = f"{RESULTS}/checks/{{model}}.json"
TRAINING_CHECK = f"{RESULTS}/checks/{{dataset}}/{{system}}.json"

PROMPTING = f"{RESULTS}/models/prompting"
DUE_PROMPTS = PROMPTING + "/due"
DUE_LIST = DUE_PROMPTS + "/list.json"
DUE_INPUTS = DUE_PROMPTS + "/{dataset}+{prompt}.json"
# On a shared file system, the files of one folder show together.
_SHARD = PROMPTING + "/shards/{model}/{shard}-of-{shards}"
SHARD_DONE = _SHARD + "/done"
SERVER_OUTPUT = _SHARD + "/server.txt"
NEW_REPLIES = _SHARD + "/{dataset}+{prompt}.jsonl"
PROMPT_ERROR = _SHARD + "/{dataset}+{prompt}.error.json"

DATASET = f"{RESULTS}/{{dataset}}"
RECORDS = DATASET + "/records"
DOCUMENTS = DATASET + "/documents.jsonl"
CORPUS_COUNTS = DATASET + "/corpus.json"
GOLD_TABLE = DATASET + "/pairs/gold.parquet"
ASKED_TABLE = DATASET + "/pairs/asked.parquet"
ASKED_PAIRS = DATASET + "/pairs/asked.jsonl"
REACH = DATASET + "/pairs/reach.json"
DISTANCE_BASELINE = DATASET + "/pairs/distance.json"
ENSEMBLE_RECORD = DATASET + "/ensembles/{system}.json"
IMPORT_COUNTS = DATASET + "/imports/{system}.json"
TRAINED_IMPORT = DATASET + "/imports/trained/{system}.json"

PROMPT_INPUTS = DATASET + "/prompts/{prompt}.json"
REPLIES = DATASET + "/replies/{system}/{shard}-of-{shards}.jsonl"
ANSWER_COUNTS = DATASET + "/answers/{system}.json"
PROVENANCE = DATASET + "/provenance/{system}.json"
SYMMETRY = DATASET + "/symmetry/{system}.json"

# `on` names the pair set, and is empty for gold pairs.
PREDICTIONS = DATASET + "/predictions/{system}/{variant}{on}.parquet"
LABELLINGS = DATASET + "/enforcement/{system}/{variant}{on}/labellings.parquet"
SOLVES = DATASET + "/enforcement/{system}/{variant}{on}/solves.parquet"
ENFORCEMENT_DONE = DATASET + "/enforcement/{system}/done"
SCORES = DATASET + "/scores/{system}/{variant}{on}.json"
GOLD_SCORES = DATASET + "/scores/gold.json"

TRAIN_NOTES = DATASET + "/training/train.jsonl"
DEV_NOTES = DATASET + "/training/dev.jsonl"
UNLABELLED_NOTES = DATASET + "/training/unlabelled.jsonl"

_TRAINED = DATASET + "/supervised/{system}"
OWN_TRAIN_NOTES = _TRAINED + "/notes/train.jsonl"
OWN_DEV_NOTES = _TRAINED + "/notes/dev.jsonl"
OWN_NOTES_RECORD = _TRAINED + "/notes/record.json"
REPEAT_SCORES = _TRAINED + "/repeats.json"
NOTE_COUNTS = _TRAINED + "/notes.json"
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

EXPORT = DATASET + "/exports/{system}.parquet"
BROWSER_PAGE = DATASET + "/errors/index.html"
BROWSER_LINK_STYLE = DATASET + "/errors/link.css"
BROWSER_DATA = DATASET + "/errors/systems/{system}"

REPORT = f"{RESULTS}/report"
REPORT_PAGE = REPORT + "/index.html"
REPORT_CONFIG = REPORT + "/config.yaml"
RANKING = REPORT + "/ranking.txt"
REPORT_TABLE = REPORT + "/{table}.csv"
PAPER_TABLES = REPORT + "/paper"
FIGURES = REPORT + "/figures"


def fill(pattern: str, **values: object) -> str:
    """Fill values into the wildcards of a path pattern, and leave the other wildcards in it."""
    return pattern.format_map(_KeepingWildcards(values))


def under(root: Path, path: str) -> Path:
    """Return where a file lies in a folder of results that may have been moved or renamed."""
    return root / Path(path).relative_to(RESULTS)


def of_prompted(pattern: str) -> str:
    """Replace `{system}` in a path pattern with the two wildcards `{model}+{prompt}`."""
    return fill(pattern, system="{model}+{prompt}")


class _KeepingWildcards(dict[str, object]):
    def __missing__(self, wildcard: str) -> str:
        return f"{{{wildcard}}}"


NEAREST_TIME_SCORES = fill(CONTAINMENT_SCORES, system="nearest-time")
RAW_PREDICTIONS = fill(PREDICTIONS, variant="raw", on="")
