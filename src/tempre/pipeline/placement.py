"""What each job asks of the machine or the cluster."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from math import ceil
from pathlib import Path
from typing import Any

from snakemake.common.tbdstring import TBDString

from tempre.config import Config, Model, Supervised
from tempre.config.experiments import Experiment, all_experiments
from tempre.pipeline import paths, placement
from tempre.pipeline.model_faults import Site
from tempre.pipeline.model_sizes import ModelFiles, fixed_revision, folder_at_hand
from tempre.pipeline.module_import import Import

MB_FOR_A_JOB = 4000
"""The memory for Snakemake, Python with its libraries, the notes, and a server's front end."""
MB_FOR_A_GPU, MB_FOR_A_WORKER = 2000, 6000
"""The host memory for CUDA itself, and for the process that vLLM runs for each GPU."""
LEAST_MB_TO_TRAIN = 16000
TOKENS_ON_A_CPU = 10_000
"""The tokens whose keys and values a job holds: a long note and the default `token_budget`."""
LEAST_THREADS, MOST_THREADS = 2, 16
MINUTES_FOR_A_CHECK = 90
"""The time limit of a check's job, which allows for a server that takes an hour to start."""


def least_memory_mb(entry: Model | Supervised) -> int:
    """Return the least memory that a job which prompts or trains asks for, in MB."""
    return LEAST_MB_TO_TRAIN if isinstance(entry, Supervised) else MB_FOR_A_JOB


def memory_mb(entry: Model | Supervised, files: ModelFiles) -> int:
    """Estimate the host memory that a model's job needs, in MB rounded up to whole GB.

    The weights count on GPUs too, since they pass through the host.
    """
    if isinstance(entry, Supervised) and entry.kind == "lora":
        # Only the adapter is trained, so the weights are held once, in the working precision.
        is_wide = entry.precision == "float32" or (entry.precision == "auto" and not entry.gpus)
        held = files.parameters * (4 if is_wide else 2) * (1 if entry.gpus else 1.25)
        return _whole_gb(LEAST_MB_TO_TRAIN + held / 1e6)
    if isinstance(entry, Supervised):
        # With its gradient and AdamW's two moments, a parameter takes 16 bytes before activations.
        held = files.parameters * (12 if entry.gpus else 24)
        return max(LEAST_MB_TO_TRAIN, _whole_gb(MB_FOR_A_JOB + held / 1e6))
    held = files.loaded_bytes(entry)
    if not entry.gpus:
        tokens = TOKENS_ON_A_CPU + (entry.token_budget or 0)
        held = 1.25 * held + tokens * files.bytes_for_a_token(entry)
    own = MB_FOR_A_WORKER * max(1, entry.gpus) if entry.is_served else MB_FOR_A_GPU * entry.gpus
    return _whole_gb(MB_FOR_A_JOB + own + held / 1e6)


def threads(entry: Model | Supervised, files: ModelFiles) -> int:
    """Return the number of CPU threads that a model's job asks of a cluster."""
    least = LEAST_THREADS * max(1, entry.gpus)
    if isinstance(entry, Model) and entry.is_served:
        # vLLM needs two cores and one for each GPU, and a cluster may count a core as two CPUs.
        least = 2 * (2 + max(1, entry.gpus))
    # On a CPU, the work grows with the model: a thread for every 250 million parameters.
    return least if entry.gpus else max(least, min(ceil(files.parameters / 250e6), MOST_THREADS))


def _whole_gb(mb: float) -> int:
    """Round a size in MB up to a multiple of 1,000."""
    return 1000 * ceil(mb / 1000)


class Placement:
    """The resources and wildcard patterns that send each job to a GPU, a CPU or an API."""

    def __init__(
        self, workflow: Any, settings: Config, importing: Import, base: Path = Path()
    ) -> None:
        self._base = base
        self._known_files: dict[tuple[Path, str | None], ModelFiles] = {}
        self._workflow, self._settings, self._importing = workflow, settings, importing
        self._trained = all_experiments(settings)
        self._apis = [name for name, model in settings.models.items() if not model.has_weights]
        for name in [*self.api_turns, "server_turn", "solver_turn"]:
            workflow.register_resource(name, 1)

    def models(self, *places: str) -> str:
        """Return a regex for the models that run in these places: `gpu`, `cpu` or `api`."""
        models = self._settings.models.items()
        return any_of(name for name, model in models if _place(model) in places)

    def supervised(self, *places: str) -> str:
        """Return a regex for the trained systems that run in these places: `gpu` or `cpu`."""
        return any_of({each.name: None for each in self._trained if _device(each.entry) in places})

    def classifiers(self, place: str) -> str:
        """Return a regex for the trained classifiers of pairs that run on a `gpu` or a `cpu`."""
        there = (each for each in self._trained if _device(each.entry) == place)
        return any_of({each.name: None for each in there if each.entry.answers_pairs})

    def setting(self, key: str) -> Callable[[Any], Any]:
        """Return the function that gives a job its value of a key, be it set or derived."""
        if key == "mem_mb":
            return self._memory
        return lambda wildcards: getattr(self._entry(wildcards), key)

    @property
    def without_gpus(self) -> dict[str, Callable[[Any], Any]]:
        """Return the Snakemake resources of a job without GPUs: its memory and its time limit."""
        return {key: self.setting(key) for key in ("mem_mb", "runtime")}

    @property
    def with_gpus(self) -> dict[str, object]:
        """Return the Snakemake resources of a job with GPUs: memory, time, GPUs and one node."""

        def asking_for(key: str) -> Callable[[Any], object]:
            """Return the function that gives a job its value of one GPU resource."""
            return lambda wildcards: self._gpus(self._entry(wildcards)).get(key)

        gpus = {key: asking_for(key) for key in ("gpu", "gpus", "gpu_model")}
        return {**self.without_gpus, **gpus, "nodes": 1}

    def for_a_check(self, resources: Mapping[str, object]) -> dict[str, object]:
        """Return the given resources with the shorter time limit of a check."""

        def minutes(wildcards: Any) -> int:
            return min(self._entry(wildcards).runtime, MINUTES_FOR_A_CHECK)

        return {**resources, "runtime": minutes}

    def share_profile(self, rule: str, like: str) -> None:
        """Give a rule the resources that a profile sets for another, such as its partition."""
        from_profile = self._workflow.resource_settings.overwrite_resources
        if own_name := self._importing.name_of(rule):
            for name in (self._importing.name_of(like), own_name):
                self._workflow.get_rule(own_name).resources.update(from_profile.get(name, {}))

    def threads(self, wildcards: Any) -> int:
        """Return a job's threads: as configured, estimated for a cluster, or else all cores."""
        entry = self._entry(wildcards)
        if entry.threads or not self._is_for_cluster:
            return int(entry.threads or self._workflow.cores)
        return placement.threads(entry, self._files(wildcards))

    def _memory(self, wildcards: Any) -> int | str:
        """Return a job's memory in MB: as configured, estimated for a cluster, or the least.

        Snakemake asks again when the job is ready, and by then the model is downloaded.
        """
        entry = self._entry(wildcards)
        is_api = isinstance(entry, Model) and not entry.has_weights
        if entry.mem_mb or is_api or not self._is_for_cluster:
            return entry.mem_mb or placement.least_memory_mb(entry)
        files = self._files(wildcards)
        if not (self.on_cluster or files.stored_bytes):
            still_unknown: str = TBDString()
            return still_unknown
        return placement.memory_mb(entry, files)

    @property
    def api_turns(self) -> dict[str, Callable[[Any], int]]:
        """Return a resource for each API model that lets only one of its jobs run at a time.

        Its concurrency and its spending cap then hold over all jobs.
        """
        return {f"api_turn_{index}": _is_model(name) for index, name in enumerate(self._apis)}

    def server_turn(self, wildcards: Any) -> int:
        """Return 1 if the job must take turns with other jobs that start a server, or else 0.

        Off a cluster nothing hands out GPUs, and a server takes all their memory.
        """
        return int(self._settings.models[wildcards.model].is_served and not self.on_cluster)

    def solver_turn(self, wildcards: Any) -> int:
        """Return 1 on a cluster, so that a system's enforcement jobs take turns, or else 0.

        Their cluster job is then as small as one of them.
        """
        return int(self.on_cluster)

    def minutes_to_enforce(self, wildcards: Any, input: Any, attempt: int) -> int:
        """Return the time limit of an enforcement job, which grows with each attempt."""
        methods = self._settings.enforce.methods
        return attempt * len(input.raw) * sum(10 if each == "unique" else 120 for each in methods)

    def only_on_cluster(self, files: list[str]) -> Callable[[Any], list[str]]:
        """Return an input function that gives these files on a cluster, and none elsewhere."""
        return lambda wildcards: files if self.on_cluster else []

    def _gpus(self, entry: Model | Supervised) -> dict[str, object]:
        """Return the Snakemake resources that ask for a model's number and type of GPUs.

        The SLURM plugin refuses a `gpu_model` such as `a100-80gb`, but takes any `gpu`. It writes
        that into a shell command, and inside the job it takes the count from `gpus`.
        """
        if self.on_cluster and re.search(r"[^\w.]", entry.gpu_model or "", re.ASCII):
            return {"gpu": shlex.quote(f"{entry.gpu_model}:{entry.gpus}"), "gpus": entry.gpus}
        return {"gpu": entry.gpus, "gpu_model": entry.gpu_model}

    def _entry(self, wildcards: Any) -> Model | Supervised:
        """Return the config entry of the model or the trained system that a job is for."""
        if name := wildcards.get("model"):
            return self._settings.models[name]
        return self._experiment(wildcards).entry

    def _experiment(self, wildcards: Any) -> Experiment:
        """Return the trained system that a job's wildcards name, on their dataset."""
        return Experiment.named(self._settings, wildcards.dataset, wildcards.system)

    def _files(self, wildcards: Any) -> ModelFiles:
        """Return the config and the stored size of a job's model.

        A model can have a thousand jobs, so its files are read once for each fixed revision.
        """
        entry = self._entry(wildcards)
        if isinstance(entry, Model):
            model, record = entry, Path(paths.fill(paths.WEIGHTS, model=wildcards["model"]))
        else:
            model = entry.checkpoint
            record = Path(paths.fill(paths.CHECKPOINT, system=self._experiment(wildcards).system))
        if (key := (record, fixed_revision(model, record))) not in self._known_files:
            self._known_files[key] = ModelFiles.of(folder_at_hand(model, record, self._base))
        return self._known_files[key]

    @property
    def site(self) -> Site:
        """Return whether the jobs run on a cluster and in environments of their own."""
        has_environments = bool(self._workflow.deployment_settings.deployment_method)
        return Site(self._base, self.on_cluster, has_environments)

    @property
    def _is_for_cluster(self) -> bool:
        """Tell whether the jobs run on a cluster, or would do so if this were no dry run.

        A dry run has no executor of a cluster, but only a cluster's profile limits the nodes.
        """
        return self.on_cluster or bool(self._workflow.dryrun and self._workflow.nodes)

    @property
    def on_cluster(self) -> bool:
        """Tell whether the jobs run on a cluster.

        Outside a job it is false while the rules are read: Snakemake has no executor yet.
        """
        return bool(self._workflow.non_local_exec or self._workflow.remote_exec)


def any_of(names: Iterable[str]) -> str:
    """Return a regex for a wildcard that matches any of the names, or nothing without names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def _place(model: Model) -> str:
    """Return where a model runs: `api`, `gpu` or `cpu`."""
    return "api" if not model.has_weights else _device(model)


def _device(entry: Model | Supervised) -> str:
    """Return `gpu` if the config entry asks for GPUs, or else `cpu`."""
    return "gpu" if entry.gpus else "cpu"


def _is_model(name: str) -> Callable[[Any], int]:
    """Return a resource function that gives 1 for the named model's jobs, and 0 for others."""
    return lambda wildcards: int(wildcards.model == name)
