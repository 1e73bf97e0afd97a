"""Everything that tempre knows about what its earlier releases stored.

Other modules read and write today's formats, and hand anything older to this one. The paths here
are spelled out, because they describe the layout of those releases, whatever today's is.
"""

import ast
import json
import logging
import shutil
from base64 import urlsafe_b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from math import exp
from pathlib import Path
from typing import Any, NamedTuple

from tempre.backends.interface import Conversation, Reply
from tempre.backends.openai.providers import is_from_ollama
from tempre.backends.openai.scored_answers import share_of_the_rest
from tempre.backends.openai.truncation import (
    SMALLEST_CONTEXT,
    Tokenizer,
    fewest_tokens,
    fills_a_context,
    tokenizer_of,
)
from tempre.backends.server_names import changing_addresses
from tempre.backends.weights import Weights
from tempre.config import Dataset, Model, Supervised
from tempre.core.documents import Document
from tempre.core.stable_ids import IdsOf, StableIds, digest_notes, ids_by_content
from tempre.corpora import jsonl
from tempre.errors import TempreError
from tempre.pairs.gold import contains_links, gold_pairs
from tempre.util.digests import digest
from tempre.util.files import close_to_others, link_folder, read_json, read_stored, write_json

Json = dict[str, Any]

log = logging.getLogger(__name__)


# Replies of the journal's formats 1 to 6


SHARING_KEYS = {
    "gemma3n_text": {"num_kv_shared_layers": 15, "sliding_window": 512},
    "gemma4_text": {"num_kv_shared_layers": 0, "sliding_window": 512},
    "gemma4_unified_text": {"num_kv_shared_layers": 0, "sliding_window": 1024},
}
"""The families whose layers share keys, with the values that hold where a config names none."""
WITHOUT_WINDOW = frozenset(
    """
    apertus arcee biogpt cohere deepseek_v2 deepseek_v3 ernie4_5 ernie4_5_moe exaone falcon gemma
    glm glm4 glm4_moe gpt2 gpt_neox granite granitemoe hunyuan_v1_dense hunyuan_v1_moe internlm3
    llama minimax_m2 nemotron olmo olmo2 olmoe opt phi seed_oss stablelm
    """.split()  # noqa: SIM905
)
WRONG_IN_16_BITS = {"bamba": 3, "falcon_mamba": 4, "jamba": 4, "mamba": 4, "zamba": 4}
"""The last journal format, for each model family, of a release that continued its cache wrongly.

In float32 the comparison with a plain forward pass noticed that, but in 16 bits it passed as
rounding.
"""
FINGERPRINTS = ("fp_", "vllm-", "b")
"""The prefixes of the build ids that OpenAI, vLLM and llama.cpp report."""
MOST_PROBABILITY = 1.01
"""The most that the probabilities of all choices may add up to, after a server's rounding."""


class KnownFaults(NamedTuple):
    """The facts about a model that identify replies spoilt by bugs of earlier releases."""

    window: int | None = None
    """Replies that reach past this many tokens had the wrong attention window. The releases that
    had it right stored theirs under an identity with the further key `mended_past`."""
    last_wrong_format: int = 0
    is_ollama: bool = False
    """Whether the config names Ollama as the provider. Most of its replies show that too."""
    tokenizer: Tokenizer | None = None


@cache
def _model_config(weights: Weights) -> Json:
    """Read a model's `config.json`, or warn and return an empty dict if it cannot be read."""
    try:
        config: Json = read_json(weights.config_file())
    except (TempreError, OSError, ValueError):
        log.warning(
            "The config.json of '%s' cannot be read, so its stored replies are used unchecked",
            weights.source,
        )
        return {}
    return config


def known_faults(model: Model, weights: Weights, base: Path = Path()) -> KnownFaults:
    """Return which bugs of earlier releases may have spoilt this model's stored replies."""
    if model.backend != "transformers":
        return KnownFaults(
            is_ollama=model.provider == "ollama", tokenizer=tokenizer_of(model, base)
        )
    return faults_by_config(_model_config(weights), model.dtype)


def faults_by_config(config: Mapping[str, Any], dtype: str = "auto") -> KnownFaults:
    """Work out from a model's `config.json` which bugs of earlier releases affected it."""
    text = config.get("text_config", config) or {}
    family = text.get("model_type") or f"{config.get('model_type')}_text"
    text = {**SHARING_KEYS.get(family, {}), **text}
    shares_keys = family in SHARING_KEYS and text["num_kv_shared_layers"]
    window = text.get("sliding_window") if shares_keys or family in WITHOUT_WINDOW else None
    if dtype == "auto":
        dtype = config.get("dtype") or config.get("torch_dtype") or "unknown"
    return KnownFaults(window, 0 if dtype == "float32" else WRONG_IN_16_BITS.get(family, 0))


class EarlierReplies:
    """The replies about one note that earlier releases stored, without the wrong ones."""

    def __init__(self, faults: KnownFaults) -> None:
        self._faults = faults
        self._replies: dict[str, list[tuple[Reply, int]]] = defaultdict(list)
        """The replies to each prompt, with their formats. A later release may have asked again."""
        self._largest_count = 0
        self._unchecked_counts = Counter[int]()
        """The prompt token counts from before format 3, when truncation went unnoticed."""
        self._counts_by_job: dict[str, list[int]] = defaultdict(list)
        self._has_content = False

    def other_identity(self, identity: Mapping[str, object]) -> Json | None:
        """Return the second cache identity under which the model's replies may be stored."""
        return {**identity, "mended_past": self._faults.window} if self._faults.window else None

    def add(self, key: str, reply: Reply, format: int, has_other_identity: bool) -> None:
        """Upgrade and keep a reply of an earlier format, unless a known bug has spoilt it."""
        tokens_read = reply.prompt_tokens + reply.reply_tokens - 1
        is_past_the_window = self._faults.window and tokens_read > self._faults.window
        if format < 6 and is_past_the_window and not has_other_identity:
            return
        if format <= self._faults.last_wrong_format:
            return
        if format < 6:
            reply = with_served_model(reply)
        if reply.logprobs:
            reply = replace(reply, logprobs=[*map(_with_bounded_choices, reply.logprobs)])
        if format < 3 and reply.served_as:
            self._unchecked_counts[reply.prompt_tokens] += key not in self._replies
        self._largest_count = max(self._largest_count, _prompt_count(reply))
        self._counts_by_job[_job_of(reply)].append(_prompt_count(reply))
        self._has_content |= bool(reply.text or reply.logprobs)
        self._replies[key].append((reply, format))

    def get(self, key: str, conversation: Conversation) -> Reply | None:
        """Return a conversation's stored reply, unless it was lost or its prompt truncated."""
        for reply, format in self._replies.get(key, ()):
            # The server took all that the model wrote for reasoning, in every reply.
            is_lost = not self._has_content and reply.stop == "empty" and reply.thinking_tokens
            if not (is_lost or self._was_cut(conversation, reply, format)):
                return reply
        return None

    def __len__(self) -> int:
        return len(self._replies)

    def _was_cut(self, conversation: Conversation, reply: Reply, format: int) -> bool:
        """Tell from a reply's token counts whether the server truncated its prompt."""
        if not reply.prompt_tokens:
            return False
        if format < 3 and reply.served_as and self._reached_a_ceiling(conversation, reply):
            return True
        if self._faults.is_ollama or is_from_ollama(reply):
            return self._was_cut_by_ollama(conversation, _prompt_count(reply))
        return self._lost_its_note(conversation, _prompt_count(reply))

    def _reached_a_ceiling(self, conversation: Conversation, reply: Reply) -> bool:
        """Tell whether a reply's prompt token count looks capped by the server's context.

        A count below the note's largest may be due to the server's cache, and not to a cut.
        """
        count = reply.prompt_tokens
        if count != max(self._unchecked_counts) or count < SMALLEST_CONTEXT:
            return False
        is_a_ceiling = fills_a_context(count) and self._unchecked_counts[count] > 1
        return is_a_ceiling or count + reply.cached_tokens < fewest_tokens(conversation)

    def _was_cut_by_ollama(self, conversation: Conversation, count: int) -> bool:
        """Tell from its reported token count whether Ollama truncated a conversation.

        Ollama counts all that the model read. It drops whole messages, or cuts the only one.
        """
        if count < fewest_tokens(conversation):
            return True
        if len(conversation) > 1:
            opening = self._opening(conversation)
            later = fewest_tokens(("", *conversation[1:]))
            return bool(opening and count < _prompt_count(opening) + later)
        # The config's tokenizer may be another model's, but a cut also gives the largest count.
        tokenizer = self._faults.tokenizer
        is_largest = count == self._largest_count
        return bool(tokenizer and is_largest and count <= fewest_tokens(conversation, tokenizer))

    def _lost_its_note(self, conversation: Conversation, count: int) -> bool:
        """Tell whether a server dropped the first message, with the note, from a later turn.

        The turn then has fewer tokens than its note, on a server that counts them all. That is
        known if the job that began the conversation got a whole count each time. A server that
        leaves out its cache would have done so from that job's second request on.
        """
        if len(conversation) == 1 or 2 * count >= self._largest_count:
            return False
        words = fewest_tokens(conversation[:1])
        if count >= words or not (opening := self._opening(conversation)):
            return False
        counts = self._counts_by_job[_job_of(opening)]
        return len(counts) > 1 and min(counts) >= max(words, SMALLEST_CONTEXT)

    def _opening(self, conversation: Conversation) -> Reply | None:
        """Return the stored reply to a conversation's first message, if it is usable."""
        return self.get(digest(conversation[:1]), conversation[:1])


def _job_of(reply: Reply) -> str:
    """Return the id of the job that obtained a reply."""
    return (reply.id or "").partition("/")[0]


def _prompt_count(reply: Reply) -> int:
    """Return the token count of a reply's prompt, averaged if each answer took its own request."""
    is_stepwise = reply.logprobs and len(reply.logprobs) == reply.reply_tokens
    return reply.prompt_tokens // (reply.reply_tokens if is_stepwise else 1)


def _with_bounded_choices(scores: list[float]) -> list[float]:
    """Lower the log probabilities of unlisted choices, if all choices add up to more than 1.

    Earlier releases gave such a choice the probability of the last token that a server listed.
    """
    if sum(map(exp, scores)) <= MOST_PROBABILITY:
        return scores
    unlisted = min(scores)
    listed = [score for score in scores if score != unlisted]
    bound = min(unlisted, share_of_the_rest(listed, len(scores) - len(listed)))
    return [bound if score == unlisted else score for score in scores]


def with_served_model(reply: Reply) -> Reply:
    """Fill in an old reply's `served_model` from `served_as`, which may also name a build."""
    words = (reply.served_as or "").split()
    is_clear = len(words) == 1 or (len(words) == 2 and words[1].startswith(FINGERPRINTS))
    return replace(reply, served_model=words[0]) if is_clear else reply


def upgrade_transcript(stored: Json) -> Json:
    """Add `pairs` to a transcript from before format 5, which was about a single pair."""
    if "pairs" in stored:
        return stored
    return stored | {"pairs": [(stored["source"], stored["target"])]}


# The ids that seeded the order of questions, the examples and the dev split


def stable_ids(journals: Path) -> IdsOf:
    """Return the function that gives each note the ids that seed its random choices.

    Earlier releases took the corpus's own ids. Their folders go on with those, as they were when
    a note was first seen, so that the replies and the models there stay in use.
    """
    folder = journals / "former-ids"
    if not folder.is_dir() and not _has_earlier_replies(journals):
        return ids_by_content
    folder.mkdir(exist_ok=True)
    return partial(_former_ids, folder)


def _has_earlier_replies(journals: Path) -> bool:
    """Tell whether the journal was begun by a release that seeded with the corpus's own ids."""
    for job in journals.glob("jobs/*.json"):
        with suppress(ValueError):
            if read_json(job)["format"] == 1:
                return True
    for file in journals.glob("*/*/*.jsonl"):  # Format 1 has no job records.
        with file.open("rb") as lines, suppress(ValueError):
            return bool(json.loads(lines.readline())["format"] < 6)
    return False


def _former_ids(folder: Path, document: Document, is_former: bool = False) -> StableIds:
    """Return the ids first stored for this note's text, and store its own if there are none.

    With `is_former`, its own ids are stored in any case. Where a text has several sets of ids, the
    most similar one is taken.
    """
    places = ids_by_content(document).mentions
    own = [document.id, {place: id for id, place in places.items()}]
    file = folder / f"{digest(document.text)[:20]}.json"
    known = read_stored(file)["ids"] if file.exists() else []
    if not known or (is_former and own not in known):
        known.append(own)
        write_json({"format": 1, "ids": known}, file)

    def likeness(ids: Any) -> tuple[bool, int]:
        """Rank stored ids by whether the note's id agrees, then by the mention ids that agree."""
        return ids[0] == document.id, sum(ids[1].get(at) == id for id, at in places.items())

    name, by_place = max(known, key=likeness)
    return StableIds(name, {id: by_place.get(place, id) for id, place in places.items()})


# Folders without records, and their trained models


def upgrade_folder(results: Path) -> None:
    """Migrate an earlier release's results, so that its replies and trained models stay in use.

    This must happen before any job replaces them.
    """
    for dataset in datasets_without_records(results):
        if not _is_earlier(dataset / "corpus.json"):
            continue
        _remember_ids(dataset, results / "journal")
        _remember_addresses(dataset, results / "journal")
        for system in dataset.glob("supervised/*/"):
            with suppress(FileNotFoundError, ValueError):  # It is a baseline, or unfinished.
                _keep_trainings(system, results)
        for private in (dataset, results / "journal", results / "models/trained"):
            for path in [private, *private.rglob("*")] if private.exists() else []:
                close_to_others(path)
        (dataset / "records").mkdir()


def datasets_without_records(results: Path) -> list[Path]:
    """Return the folders of the datasets that have no records, and so may need an upgrade."""
    datasets = (counts.parent for counts in results.glob("*/corpus.json"))
    return [dataset for dataset in datasets if not (dataset / "records").exists()]


def _is_earlier(counts: Path) -> bool:
    """Tell from a dataset's `corpus.json` whether an earlier release wrote it."""
    try:
        return "restricted" not in read_json(counts)
    except ValueError:
        return False


def _remember_ids(dataset: Path, journals: Path) -> None:
    """Store the note and mention ids of an earlier release's dataset, to keep them as seeds."""
    if not (_has_earlier_replies(journals) or (dataset / "training").exists()):
        return
    folder = journals / "former-ids"
    folder.mkdir(parents=True, exist_ok=True)
    documents = []
    for file in [*dataset.glob("documents.jsonl"), *dataset.glob("training/*.jsonl")]:
        with suppress(ValueError):
            documents += jsonl.load(file)
    for file in dataset.glob("prompts/*.json"):
        with suppress(ValueError):
            documents += [jsonl.as_document(**note) for note in read_json(file)["examples"]]
    for document in documents:
        _former_ids(folder, document, is_former=True)


def _remember_addresses(dataset: Path, journals: Path) -> None:
    """Register in the journal the server URLs that an earlier release's replies came from."""
    for replies in dataset.glob("replies/*/*.jsonl"):
        if url := _settings_in(_snakemake_record(replies, dataset.parent)).get("url"):
            with changing_addresses(journals) as known:
                known.setdefault(url, {})


def _snakemake_record(output: Path, results: Path) -> Json:
    """Return what Snakemake noted of the job behind a file, if `.snakemake/` is still there."""
    name = urlsafe_b64encode(f"results/{output.relative_to(results)}".encode()).decode()
    try:
        record: Json = read_json(results.parent / ".snakemake/metadata" / name)
    except (OSError, ValueError):
        return {}
    return record


def _settings_in(snakemake_record: Json) -> Json:
    """Return the settings among the parameters in a job's Snakemake metadata, if any."""
    for text in snakemake_record.get("params") or []:
        with suppress(ValueError, SyntaxError):
            if isinstance(settings := ast.literal_eval(text), dict):
                return settings
    return {}


def _keep_trainings(system: Path, results: Path) -> None:
    """Copy an earlier release's trials and models into the store, with their known settings."""
    checkpoint = results / "models/supervised" / f"{system.name}.json"
    revision = read_json(checkpoint)["revision"]
    notes = {file.stem: file for file in system.parents[1].glob("training/*.jsonl")}
    documents = {part: jsonl.load(file) for part, file in notes.items()}
    if not _learned_from(system, documents):
        return
    digests = {part: digest_notes(own) for part, own in documents.items()}
    shared = {"checkpoint": revision, **_stated_settings(system)}
    if (choice := system / "chosen.json").exists():
        rows = [read_json(choice)["chosen"], *read_json(choice)["trials"]]
        shared["most_epochs"] = max(row["epochs"] for row in rows)
    shared |= {part: digests.get(part) for part in ("train", "dev")}
    inputs = [checkpoint, *(notes[part] for part in ("train", "dev") if part in notes)]
    inputs_made = max(_snakemake_record(file, results).get("endtime") or 0 for file in inputs)

    for output, own in _trainings(system):
        record = _snakemake_record(output, results)
        if record and (record["incomplete"] or record["endtime"] < inputs_made):
            continue  # It was not made from the notes and the checkpoint that are stored.
        settings = _settings_in(record)
        for key in ("epochs", "beams", "threshold"):
            settings.pop(key, None)
        if settings:
            settings.setdefault("negatives", None)
        if settings.get("self_training"):
            settings["unlabelled"] = digests.get("unlabelled")
        known = _without_defaults(shared | own | settings)
        folder = results / "models/trained/former" / system.name / digest(known)[:20]
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        if output.is_dir():
            link_folder(output, folder / "model")
        else:
            write_json(read_json(output), folder / "scores.json")
        write_json(known, folder / "known.json")


def _learned_from(system: Path, notes: Mapping[str, Sequence[Document]]) -> bool:
    """Tell whether a system's files fit the stored notes, which a later run may have replaced."""
    if not notes.keys() >= {"train", "dev"}:
        return False
    if chunk_files := [*system.glob("examples/*/train.jsonl")]:
        ids = {note.id for note in notes["train"]}
        linked = {note.id for note in notes["train"] if contains_links(note)}
        return any(linked <= _documents_in(file) <= ids for file in chunk_files)
    if _stated_settings(system).get("kind") == "relation":
        pairs = sum(len(gold_pairs(note)) for note in [*notes["train"], *notes["dev"]])
        records = map(read_json, system.glob("seed-0/model/tempre.json"))
        return all(record["train_examples"] == pairs for record in records)
    return True


def _documents_in(chunks: Path) -> set[str]:
    """Return the ids of the notes that occur in a file of chunks."""
    return {json.loads(line)["document"] for line in chunks.read_bytes().splitlines()}


def _stated_settings(system: Path) -> Json:
    """Read an old system's kind, and its representation or encoding, from its result files."""
    if (scores := system / "scores.json").exists():
        stated = read_json(scores)
        own_form = stated["representation"] in ("pairwise", "pointer")
        return {key: stated[key] for key in ("kind", "representation")[: 1 if own_form else 2]}
    if (classifier := system / "classifier.json").exists():
        return {"kind": "relation", "encoding": read_json(classifier)["encoding"]}
    return {"kind": "tagger"} if (system / "tagger.json").exists() else {}


def _trainings(system: Path) -> Iterator[tuple[Path, Json]]:
    """Yield each trial's file and each model's folder, with the settings that it states."""

    def trial(row: Json) -> Json:
        """Return the hyperparameters of a trial from one of its stored rows."""
        stated = {key: row[key] for key in ("chunk_size", "rate", "decay")}
        return stated | {"class_weights": row.get("class_weights", "none")}

    for file in system.glob("trials/*.json"):
        rows = read_json(file)
        most_epochs = max(row["epochs"] for row in rows)
        yield file, {"trial": trial(rows[0]), "most_epochs": most_epochs, "seed": None}
    for file in system.glob("seed-*/model/tempre.json"):
        row = read_json(file)
        yield file.parent, {"trial": trial(row), "epochs": row["epochs"], "seed": row["seed"]}


def _without_defaults(settings: Json) -> Json:
    """Set to None each setting that has its default, since today's recipes leave those out."""
    defaults = {key: field.default for key, field in Supervised.model_fields.items()}
    return {key: None if value == defaults.get(key) else value for key, value in settings.items()}


def former_training(store: Path, system: str, recipe: Mapping[str, object]) -> Path | None:
    """Return the folder of an earlier training of this system that may have had this recipe."""
    for file in sorted(store.glob(f"former/{system}/*/known.json")):
        if all(recipe.get(key) == value for key, value in read_stored(file).items()):
            return file.parent
    return None


def scheme_of_model(record: Mapping[str, Any], dataset: Dataset) -> str:
    """Return the label scheme in a model's record, or else the dataset's likely one.

    The first classifiers did not store which label scheme they had learned.
    """
    return str(record.get("scheme", dataset.likely_schemes[-1]))
