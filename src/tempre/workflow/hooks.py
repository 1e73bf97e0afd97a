"""Before the first job, and after a run in which some failed."""

import fcntl
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from tempre import bundle
from tempre.backends import hosts, weights
from tempre.corpora import read_corpus
from tempre.errors import TempreError
from tempre.files import read_json
from tempre.workflow.wiring import Run, one_message

REPORT = ("tables", "page", "all")

_held: list[IO[str]] = []


def start(run: Run, dag: Any) -> None:
    """A fault in any dataset, model id or key stops the run here, and not hours into it."""
    to_ask = {job.wildcards.model for job in dag.needrun_jobs() if "shard" in job.wildcards_dict}
    with one_message():
        _lock()
        for name, path in run.paths.items():
            corpus = read_corpus(run.settings.datasets[name], path)
            if not any(document.links for document in corpus.documents):
                raise TempreError(f"the dataset '{name}' has no links, so nothing can be scored")
        for name, model in run.settings.models.items():
            record = Path(f"results/models/{name}.json")
            if not record.exists() or read_json(record)["source"] != model.id:
                weights.check(model, weights.local_folder(model, run.base))
            if model.backend == "openai" and name in to_ask:
                hosts.api_key(model)


def report_the_rest(run: Run, dag: Any) -> None:
    """Snakemake makes no report while one system is unfinished, so it is run again without it."""
    unfinished = list(dag.needrun_jobs())
    missing = {_system(job) for job in unfinished if job.name not in REPORT} - {""}
    models = {
        f"{name}/{system}" for name in run.settings.datasets for system in run.settings.systems
    }
    if not (missing and missing <= models and any(job.name == "page" for job in unfinished)):
        return
    replace(run.handover, missing=sorted(missing)).give()
    options = ["--profile", "none", "--cores", "1", "--no-hooks", "--quiet", "all"]
    done = subprocess.run([*bundle.SNAKEMAKE, *options, "--allowed-rules", *REPORT], check=False)
    made = "results/report has all other systems" if not done.returncode else "no report was made"
    print(f"tempre: unfinished: {', '.join(sorted(missing))}; {made}", file=sys.stderr)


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
