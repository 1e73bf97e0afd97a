"""Before the first job, and after a run in which some failed."""

import fcntl
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from tempre import bundle
from tempre.backends import hosts, weights
from tempre.config import Model, absolute
from tempre.corpora import read_corpus, require_links, require_text
from tempre.errors import TempreError
from tempre.files import read_json
from tempre.pairs.listed import read_pair_list
from tempre.pairs.syntax import open_parser
from tempre.supervised.splits import read_splits, read_unlabelled, require_contains
from tempre.terminal import tell
from tempre.workflow.wiring import Run, one_message

REPORT = (
    *("analyse", "tables", "containment_tables", "paper_tables"),
    *("plot_results", "plot_triangles", "page", "figures", "all"),
)
EXTRAS = ("export", "browse_system", "browse")
READERS = {"read_training": read_splits, "read_unlabelled": read_unlabelled}

_held: list[IO[str]] = []


def start(run: Run, dag: Any) -> None:
    """A fault in any dataset, model id or key stops the run here, and not hours into it."""
    to_ask = {job.wildcards.model for job in dag.needrun_jobs() if "shard" in job.wildcards_dict}
    to_run = {(job.name, job.wildcards_dict.get("dataset")) for job in dag.needrun_jobs()}
    with one_message():
        _lock()
        if run.from_stored:
            if run.handover.missing:
                missing = ", ".join(run.handover.missing)
                tell(f"left out, as their results for this config are not stored: {missing}")
            return
        for name, dataset in run.settings.datasets.items():
            open_parser(dataset, run.base)
            if dataset.path:
                _check_corpus(run, name)
            for rule, read in READERS.items():
                if dataset.path and (rule, name) in to_run:
                    read(dataset, run.datasets.paths[name], run.base)
        for name, model in run.settings.models.items():
            _check_weights(model, Path(f"results/models/{name}.json"), run.base)
            if not model.has_weights and name in to_ask:
                hosts.api_key(model)
        for name, system in run.settings.supervised.items():
            record = Path(f"results/models/supervised/{name}.json")
            _check_weights(system.checkpoint, record, run.base)


def report_the_rest(run: Run, dag: Any) -> None:
    """Snakemake makes no report while one system is unfinished, so it is run again without it."""
    unfinished = list(dag.needrun_jobs())
    missing = {_system(job) for job in unfinished if job.name not in REPORT + EXTRAS} - {""}
    systems = {
        f"{name}/{system}"
        for name in run.settings.datasets
        for system in [*run.settings.systems_of(name), *run.settings.trained_on(name)]
    }
    if run.from_stored:
        return
    if not (missing and missing <= systems and any(job.name == "page" for job in unfinished)):
        return
    replace(run.handover, missing=sorted(missing)).give()
    options = ["--profile", "none", "--cores", "1", "--no-hooks", "--quiet", "all"]
    done = subprocess.run([*bundle.SNAKEMAKE, *options, "--allowed-rules", *REPORT], check=False)
    made = "results/report has all other systems" if not done.returncode else "no report was made"
    tell(f"unfinished: {', '.join(sorted(missing))}; {made}")


def _check_weights(model: Model, record: Path, base: Path) -> None:
    if not record.exists() or read_json(record)["source"] != model.id:
        weights.check(model, weights.local_folder(model, base))


def _check_corpus(run: Run, name: str) -> None:
    dataset = run.settings.datasets[name]
    documents = read_corpus(dataset, run.datasets.paths[name], run.base).documents
    require_links(documents, f"the dataset '{name}'")
    if run.settings.systems or run.settings.trained_on(name):
        require_text(documents, f"the models need it for the dataset '{name}'")
    if run.settings.trained_on(name):
        require_contains(documents, f"the dataset '{name}'")
    if "candidates" in dataset.pairs:
        require_text(documents, f"the candidate pairs of the dataset '{name}' need it")
    if missing := sum(document.lacks_text for document in documents):
        tell(f"{name}: the text is missing for {missing} notes, which scoring does not need")
    if dataset.pair_list:
        read_pair_list(absolute(dataset.pair_list, run.base), documents, Counter())


def _system(job: Any) -> str:
    """`{dataset}/{system}`. A job for a whole dataset gives no system, and a download nothing."""
    names = job.wildcards_dict
    if "dataset" not in names:
        return ""
    system = f"{names['model']}+{names['prompt']}" if "model" in names else names.get("system", "")
    return f"{names['dataset']}/{system}"


def _lock() -> None:
    _held.append(file := Path(".snakemake/tempre.lock").open("w"))  # noqa: SIM115
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise TempreError(f"another run is at work in {Path.cwd()}") from None
    except OSError:
        pass  # Some cluster file systems have no locks.
