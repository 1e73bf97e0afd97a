"""The plan's row for each dataset and system."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from tempre import migrations
from tempre.backends import weights
from tempre.backends.server_names import claim, known_addresses
from tempre.backends.weights import Weights
from tempre.config import Config, Dataset, Model
from tempre.core.documents import Document, scheme_of_corpus
from tempre.core.system_names import model_and_prompt
from tempre.corpora import read_corpus, require_text
from tempre.corpora.downloads import download
from tempre.errors import TempreError
from tempre.pairs.asked import Asked
from tempre.pairs.choice import choose
from tempre.pipeline import paths
from tempre.pipeline.folder_lock import upgrade_unless_locked
from tempre.pipeline.plan import token_counters
from tempre.pipeline.plan.prompting_time import TIMES, Speed, Work, shared_jobs
from tempre.pipeline.plan.token_demand import JournalOf, count_cached, demand_by_note, total_demand
from tempre.pipeline.run import corpus_path
from tempre.util.words import counted
from tempre.zeroshot.check.results import ModelResult
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.prompt_inputs import gather
from tempre.zeroshot.shards import split
from tempre.zeroshot.strategies import make_strategy

COUNTS = ["pairs", "cached", "jobs", "requests", "prompt_tokens", "shared_tokens", "reply_tokens"]
COSTS = ["cost", "least_cost", "most_cost"]

Result = TypeVar("Result", bound=BaseModel)


def plan(
    settings: Config, directory: Path, notify: Callable[[str], None]
) -> Iterator[dict[str, Any]]:
    """Yield for each prompted system and dataset the requests, tokens, cost and time still due."""
    journals = directory / paths.JOURNAL
    if not upgrade_unless_locked(directory):
        notify(
            "another run is at work in this folder, and has not yet upgraded the results of an "
            "earlier release. This plan may count work that is already done"
        )
    ids_of = migrations.stable_ids(journals)
    corpora = {name: _work(each, directory) for name, each in settings.datasets.items()}
    addresses = known_addresses(journals)
    elsewhere = Counter[tuple[str, str]]()
    for name, systems in groupby(settings.systems, lambda system: model_and_prompt(system)[0]):
        model = settings.models[name]
        try:
            tokenizer = token_counters.load(model, Path.cwd())
        except TempreError as error:
            tokenizer = token_counters.ROUGH
            notify(f"the tokens of '{name}' are a rough guess, since {error}")
        record = directory / paths.fill(paths.WEIGHTS, model=name)
        known = known_weights(model, record) if journals.exists() else None
        address = None if model.has_weights else claim(model, addresses)
        checked = read_check(ModelResult, directory / paths.fill(paths.CHECK, model=name))
        rows, work = [], []
        for system in systems:
            prompt = settings.prompts[model_and_prompt(system)[1]]
            speed = Speed.of(checked, model, prompt, tokenizer) if checked else None
            for title, (path, documents, asked) in corpora.items():
                require_text(documents, "a model needs it")
                prompt_inputs = gather(prompt, settings.datasets[title], path, ids_of=ids_of)
                scheme = scheme_of_corpus(documents)
                strategy = make_strategy(prompt, prompt_inputs, model, scheme, ids_of)
                shards = split(documents, asked, prompt, model.shards, prompt_inputs)
                journal = _journal_of(model, known, address, journals)
                by_note = demand_by_note(shards, model, strategy, tokenizer, journal)
                demand = total_demand(shards, by_note)
                counts = {key: demand[key] for key in COUNTS}
                is_rough = tokenizer is token_counters.ROUGH
                row = {"dataset": title, "system": system, **counts, "rough": is_rough}
                rows.append(row | _costs(demand, model) | dict.fromkeys(TIMES))
                work.append(Work(speed, by_note))
                if address and demand["requests"]:
                    for other in addresses.keys() - {address}:
                        journal = _journal_of(model, known, other, journals)
                        elsewhere[name, other] += count_cached(shards, strategy, journal)
        if model.has_weights:
            rows = [row | jobs for row, jobs in zip(rows, shared_jobs(work), strict=True)]
        yield from rows
    for (name, address), count in sorted((+elsewhere).items()):
        notify(
            f"the journal has replies of '{name}' about {counted(count, 'pair')} from the server "
            f"{address}. They do not count, since another server may run another model under the "
            f"same id. If the server has only moved, give the model 'server: {address}'"
        )


def read_check(kind: type[Result], file: Path) -> Result | None:
    """Read a stored result of `tempre check`, or return None if it is missing or invalid."""
    with suppress(FileNotFoundError, ValidationError):
        return kind.model_validate_json(file.read_bytes())
    return None


def _journal_of(
    model: Model, known: Weights | None, address: str | None, journals: Path
) -> JournalOf:
    """Return a function that opens the model's stored replies for a decoding and a note.

    That function returns None if the model's weights are not known.
    """
    if not known:
        return lambda decoding, note: None
    faults = migrations.known_faults(model, known)
    return partial(Journal, journals, known.identity(model, address), faults=faults)


def _work(dataset: Dataset, directory: Path) -> tuple[Path, list[Document], Asked]:
    """Read a dataset, downloading it if needed, and return its path, notes and pairs to ask."""
    path = corpus_path(dataset, directory)
    if not (dataset.path or path.exists()):
        download(dataset, path)
    documents = read_corpus(dataset, path).documents
    return path, documents, choose(documents, dataset).asked


def known_weights(model: Model, record: Path) -> Weights | None:
    """Return the revision of a model's weights that a run would use, or None if it is unknown.

    It downloads no weights other than an adapter's.
    """
    folder = weights.local_folder(model, Path.cwd())
    if fixed := weights.fixed_in(record, model, folder, Path.cwd()):
        return fixed
    with suppress(TempreError):
        if model.has_weights and not folder:
            adapter = weights.fetch_adapter(model, Path.cwd())
            return Weights(model.id, weights.fetch_small_files(model).name, adapter=adapter)
        return weights.fetch(model, folder)
    return None


def _costs(demand: Counter[str], model: Model) -> dict[str, float | None]:
    """Return the expected, least and most cost of the requests, or None for each without a price.

    The least has each repeated token cached and no thinking, and the most has the longest replies.
    """
    if not model.price:
        return dict.fromkeys(COSTS)
    prompt, reply = demand["prompt_tokens"], demand["reply_tokens"]
    costs = [
        model.price.of(prompt, reply),
        model.price.of(
            prompt, demand["least_reply_tokens"], max(0, prompt - demand["shared_tokens"])
        ),
        model.price.at_most(demand["most_prompt_tokens"], demand["most_reply_tokens"]),
    ]
    factor = model.price.batch_factor if model.batch else 1
    return {name: round(factor * cost, 6) for name, cost in zip(COSTS, costs, strict=True)}
