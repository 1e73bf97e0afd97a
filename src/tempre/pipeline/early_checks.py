"""The checks of datasets, models and API keys that stop a faulty run at its start."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tempre.backends import hosts, weights
from tempre.backends.openai.batch_records import open_records
from tempre.backends.openai.providers import check_batch
from tempre.config import Dataset, Model, absolute
from tempre.corpora import Corpus, read_corpus, require_links, require_text
from tempre.errors import TempreError
from tempre.pairs.dependency_trees import open_parser
from tempre.pairs.listed import read_pair_list
from tempre.pipeline import paths
from tempre.pipeline.model_faults import Site, faults_of
from tempre.pipeline.run import Job, Run
from tempre.supervised.experiment_notes import read_notes, require_enough
from tempre.supervised.training_splits import read_splits, read_unlabelled, require_contains
from tempre.util.terminal import tell
from tempre.util.words import counted


def check_datasets(run: Run, jobs: Sequence[Any]) -> None:
    """Raise an error if a dataset cannot be read, or lacks what the planned `jobs` need.

    Nothing else is checked, since reading a corpus or loading spaCy takes seconds.
    """
    rules: dict[str | None, set[str]] = defaultdict(set)
    for job in jobs:
        rules[job.wildcards_dict.get("dataset")].add(job.name)
    for name, dataset in run.config.datasets.items():
        if "choose_pairs" in rules[name]:
            open_parser(dataset, run.base)
        path = Job(run, {"dataset": name}).corpus
        if rules[name] and dataset.path:
            _check_corpus(run, name, path)
            if "read_training" in rules[name]:
                read_splits(dataset, path, run.base, run.config.finds_contains_in(name))
            if "read_unlabelled" in rules[name]:
                read_unlabelled(dataset, path, run.base)
        elif rules[name] and path.exists():
            _tell_of_losses(name, dataset, read_corpus(dataset, path))
    _check_training_notes(run, jobs)


def _check_training_notes(run: Run, jobs: Sequence[Any]) -> None:
    """Raise an error if a system with folds, a transfer or a learning curve lacks training notes.

    One fold of each system stands for all. A corpus that is not yet downloaded must wait.
    """
    due = (Job(run, job.wildcards_dict).experiment for job in jobs if job.name == "choose_notes")
    for training in {(each.dataset, each.system): each for each in due}.values():
        if all(run.corpus(name).exists() for name in [*training.sources, *training.scored_on]):
            splits, _ = read_notes(training, run.corpus, run.base)
            require_enough(training, sum(map(len, splits)))


def check_models(run: Run, jobs: Sequence[Any], site: Site) -> None:
    """Raise an error if a model that the planned `jobs` use cannot be fetched or asked."""
    if checked := [job.wildcards_dict["model"] for job in jobs if job.name == "check"]:
        # Any other fault shows in the model's own check, where it does not hide the other models.
        _refuse([fault for name in sorted(checked) for fault in _faults(run, name, site)])
        return
    for job in jobs:
        own = Job(run, job.wildcards_dict)
        if job.name == "fetch_model":
            _check_weights(own.model, Path(own.path(paths.WEIGHTS)), run.base)
        elif job.name == "fetch_checkpoint":
            _check_weights(own.trained.checkpoint, Path(own.path(paths.CHECKPOINT)), run.base)
        elif job.name == "prompt" and not own.model.has_weights:
            hosts.api_key(own.model)
            check_batch(own.model)
    asked = {job.wildcards_dict["model"] for job in jobs if job.name == "prompt"}
    faults = []
    for name in sorted(asked):
        if (found := _faults(run, name, site)) and _needs_requests(run, name, jobs):
            faults += found
    _refuse(faults)
    for record in open_records(Path(paths.JOURNAL)):
        tell(record.describe())


def check_solver(run: Run, jobs: Sequence[Any]) -> None:
    """Warn if the config names Gurobi for a planned job, but it is not installed here.

    The jobs' own environment may still have it, so this does not stop the run.
    """
    is_needed = run.config.enforce.solver == "gurobi" and any(job.name == "enforce" for job in jobs)
    if is_needed and not find_spec("gurobipy"):
        tell(
            "The config names the solver 'gurobi', which is not installed here. Install gurobipy "
            "before enforcement begins, or choose the solver 'cp-sat'. No reply is lost either way."
        )


def _faults(run: Run, name: str, site: Site) -> list[str]:
    """Return an error message for each problem that keeps the named model from being asked."""
    record = Path(paths.fill(paths.WEIGHTS, model=name))
    faults = faults_of(run.config.models[name], record, site)
    return [f"the model '{name}' cannot be asked: {fault}" for fault in faults]


def _refuse(faults: Sequence[str]) -> None:
    """Raise one error that lists the faults, if there are any."""
    if faults:
        raise TempreError("\n  ".join(faults))


def _needs_requests(run: Run, name: str, jobs: Sequence[Any]) -> bool:
    """Tell whether the planned jobs will send the named model any request.

    A job that finds all its replies in the journal never opens its model.
    """
    if not Path(paths.JOURNAL).exists():
        return True
    from tempre.pipeline.plan.prompting_rows import plan  # It is slow, but runs only after a fault.

    prompting = [Job(run, job.wildcards_dict).keys for job in jobs if job.name == "prompt"]
    alone = run.config.model_copy(update={"models": {name: run.config.models[name]}})
    directory = Path.cwd()
    with chdir(run.base):
        return any(
            row["requests"] and {key: row[key] for key in ("dataset", "system")} in prompting
            for row in plan(alone, directory, notify=lambda message: None)
        )


def _check_weights(model: Model, record: Path, base: Path) -> None:
    """Raise an error if a model not yet fetched cannot be found, or its local adapter is bad."""
    if not record.exists() or weights.read_weights(record).source != model.id:
        weights.check(model, weights.local_folder(model, base))
    if model.adapter and (folder := absolute(model.adapter, base)).is_dir():
        weights.check_adapter(model.adapter, folder)


def _tell_of_losses(name: str, dataset: Dataset, corpus: Corpus) -> None:
    """Print the warnings about what was dropped on reading a dataset's corpus."""
    for warning in (corpus if dataset.is_public else corpus.without_labels()).loss_warnings():
        tell(f"{name}: {warning}")


def _check_corpus(run: Run, name: str, path: Path) -> None:
    """Read a corpus, and raise an error if it lacks the links, text or scheme the run needs."""
    dataset = run.config.datasets[name]
    corpus = read_corpus(dataset, path, run.base)
    _tell_of_losses(name, dataset, corpus)
    documents = corpus.documents
    require_links(documents, f"the dataset '{name}'")
    if run.config.systems or run.config.scored_on(name):
        require_text(documents, f"the models need it for the dataset '{name}'")
    if run.config.systems and (scheme := documents[0].scheme) not in dataset.likely_schemes:
        raise TempreError(
            f"the notes of the dataset '{name}' have the scheme {scheme}, but the config does not "
            f"say so; give it 'scheme: {scheme}' too, since the scheme decides the prompts"
        )
    if run.config.finds_contains_in(name):
        require_contains(documents, f"the dataset '{name}'")
        corpus.require_all_mentions(f"the CONTAINS pairs of the dataset '{name}'")
    if "candidates" in dataset.pairs:
        require_text(documents, f"the candidate pairs of the dataset '{name}' need it")
    if missing := sum(document.lacks_text for document in documents):
        tell(
            f"{name}: the text is missing for {counted(missing, 'note')}; scoring works without it"
        )
    if dataset.pair_list:
        read_pair_list(absolute(dataset.pair_list, run.base), documents, Counter())
