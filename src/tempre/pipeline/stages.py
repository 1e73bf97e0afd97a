"""What each stage depends on besides its input files. A stage has the name of its script.

Keys count only where they differ from their defaults, so a new key repeats no work. A stage also
lists the keys that decide which files it reads and writes, such as `shards`.

Every job loads this module, so what only the stages of a model need is imported where it is used.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tempre import corpora
from tempre.config import Dataset, Model, Prompt, absolute
from tempre.config.key_marks import Changes, set_values
from tempre.corpora.common.files import files_under
from tempre.pipeline import paths
from tempre.pipeline.code_digests import digest_code
from tempre.pipeline.experiment_files import model_folders
from tempre.pipeline.run import Job
from tempre.supervised import model_store
from tempre.util.digests import digest, digest_files
from tempre.util.files import opening, read_json, write_json

Facts = Callable[[Job], object]
"""A function that returns the values whose change makes a job run again."""


def _no_dependencies(job: Job) -> None:
    return None


class Stage(NamedTuple):
    """What a workflow stage depends on besides its input files, so that a change reruns it."""

    settings: Facts = _no_dependencies
    """The values that it takes from the config."""
    sources: Facts = _no_dependencies
    """What it takes from outside the config and `results/`. Files count by their content."""
    version: int | None = None
    """A number to raise to rerun a stage that needs a model, or comes before one.

    Any other stage has a digest of its code in place of a number.
    """
    is_shareable: bool = False
    """Whether its files may be open to other users, since they hold no text of a note."""


def _corpus(job: Job) -> object:
    """Return the dataset settings that decide what is read from a corpus."""
    keys = set_values(job.dataset, Changes.EVERYTHING, Changes.SAMPLE)
    return keys | {"orientation": job.dataset.orientation, "restricted": not job.dataset.is_public}


def _training_notes(job: Job) -> object:
    """Return the dataset settings that decide which notes are used for training."""
    return set_values(job.dataset, Changes.EVERYTHING, Changes.TRAINING_NOTES)


def _corpus_files(job: Job) -> object:
    """Return a digest of the job's corpus and whether it is the demo, or None before a download."""
    if not (job.dataset.path or job.corpus.exists()):
        return None
    keys = job.dataset.model_dump_json(include={*set_values(job.dataset, Changes.EVERYTHING)})
    return [_digest_corpus(keys, job.corpus, job.base), job.dataset.is_demo(job.base)]


@cache
def _digest_corpus(keys: str, path: Path, base: Path) -> str:
    """Hash a corpus's content, caching the result while its files and the readers are unchanged.

    Reading a corpus takes seconds.
    """
    dataset = Dataset(**json.loads(keys), path=str(path))
    readers = digest_code(Path(corpora.__file__))
    name = digest([keys, readers, corpora.digest_corpus_files(dataset, path, base)])[:20]
    known = Path(paths.RUN_FILES, f"corpus-{name}.json")
    with suppress(FileNotFoundError, ValueError):
        return str(read_json(known))
    write_json(content := corpora.digest_corpus(dataset, path, base), known)
    return content


def _digest(path: Path) -> str:
    """Hash the content of a file, or of all files in a folder."""
    with opening(path):
        return digest_files(files_under(path))


def _pair_list(job: Job) -> object:
    """Hash the dataset's file of listed pairs, if it has one."""
    return job.dataset.pair_list and _digest(absolute(job.dataset.pair_list, job.base))


def _imported_file(job: Job) -> object:
    """Hash the file from which the job's system is imported."""
    return _digest(absolute(job.system.file or "", job.base))


def _prompt(job: Job) -> object:
    """Return the settings of the job's prompt that differ from their defaults."""
    return job.prompt.model_dump(exclude_defaults=True)


def _prompting(job: Job) -> object:
    """Return the model and prompt settings whose change reruns a prompting job."""
    model = set_values(job.model, Changes.EVERYTHING, Changes.PROMPTING_JOBS, Changes.SERVER)
    if job.model.server:
        model.pop("base_url", None)
    return {"model": model, "prompt": _prompt(job)}


def _template(prompt: Prompt, job: Job) -> str | None:
    """Return the text of a prompt's own template, if it has one."""
    from tempre.zeroshot.prompt_inputs import read_template

    return read_template(prompt, job.base)


def _weights(model: Model, job: Job) -> object:
    """Return what identifies a model's weights, such as their id and revision or their folder."""
    from tempre.backends import weights

    return weights.source(model, job.base)


def _templates_and_server(job: Job) -> object:
    """Return the templates, strategy, server URL and backend version that replies depend on."""
    from tempre.backends import hosts, weights
    from tempre.zeroshot.prompt_templates import FOLDERS, digest_templates
    from tempre.zeroshot.strategies import digest_strategy

    url = None if job.model.has_weights or job.model.server else hosts.endpoint(job.model).url
    templates = [digest_templates(job.prompt, scheme) for scheme in FOLDERS]
    templates.append(digest_strategy(job.prompt))
    return {"templates": templates, "url": url, "backend": weights.BACKEND_VERSION}


def _model_keys(*names: str) -> Facts:
    """Return a function that gives the named settings of a job's model."""
    return lambda job: job.model.model_dump(include={*names})


def _trained_keys(*marks: Changes, also: tuple[str, ...] = ()) -> Facts:
    """Return a function that gives the settings of a job's trained system that a stage uses.

    These are the keys that change everything, those with the `marks`, those named in `also`, the
    prompt's wording and the language.
    """

    def settings(job: Job) -> object:
        keys = set_values(job.trained, Changes.EVERYTHING, *marks)
        keys |= model_store.bundled_wording(job.trained)
        return keys | job.trained.model_dump(include={*also}) | {"language": job.dataset.language}

    return settings


def _models(job: Job) -> object:
    """Return the training datasets and the model folders of the job's trained system.

    Another `train_on`, or `folds`, has a job read other files than its record names.
    """
    return [job.experiment.sources, model_folders(job.experiment)]


def _with_train_on(settings: Facts) -> Facts:
    """Wrap a settings function so that it also gives `train_on`, where that is set.

    No report then shows earlier answers as those of a transfer.
    """
    return lambda job: (
        [settings(job), job.trained.train_on] if job.trained.train_on else settings(job)
    )


def _notes(job: Job) -> object:
    """Return the files of the system's own training notes, or None if it uses the dataset's."""
    return job.training_notes if job.experiment.has_own_notes else None


def _of_each_dataset(facts: Facts) -> Facts:
    """Return a function that applies `facts` to each dataset that a system trains or scores on."""

    def of_each(job: Job) -> object:
        names = [*job.experiment.sources, *job.experiment.scored_on]
        return {name: facts(Job(job.run, {"dataset": name})) for name in names}

    return of_each


def _own_notes(job: Job) -> object:
    """Return the settings that select the notes of a transfer, a fold or a learning curve."""
    training = job.experiment
    keys = _of_each_dataset(lambda own: [_training_notes(own), own.dataset.documents])(job)
    return [training.sources, training.scored_on, job.trained.finds_contains, keys]


def _seeds_of_all(job: Job) -> object:
    """Return the number of seeds of each trained system that is scored on the job's dataset."""
    return {name: each.seeds for name, each in job.config.scored_on(job.names["dataset"]).items()}


def _enforcing(job: Job) -> object:
    """Return the enforcement settings that can change the job's result."""
    without_effect = {"weights", "threads"}
    if job.config.enforce.methods == ["unique"]:
        without_effect |= {"solver", "time_limit"}
    may_tie = "system" in job.names and job.system.may_tie
    if job.names.get("weights"):
        without_effect |= {"predicted_score", "other_score", *([] if may_tie else ["seeds"])}
    return job.config.enforce.model_dump(exclude=without_effect) | {"may_tie": may_tie}


def _solving(job: Job) -> object:
    """Return the solver and its time limit from the config."""
    return job.config.enforce.model_dump(include={"solver", "time_limit"})


def _browsing(job: Job) -> object:
    """Return the settings that a prompted system's error browser depends on, or None for others."""
    return [job.model.shards, _prompting(job)] if job.system.source == "prompted" else None


def _templates(job: Job) -> object:
    """Return the text of the own template, if any, of each prompt in use."""
    return {name: _template(each, job) for name, each in job.config.prompts_in_use.items()}


_TRAINING = model_store.VERSION

STAGES = {
    "read_corpus": Stage(_corpus, _corpus_files, version=4),
    "choose_pairs": Stage(lambda job: set_values(job.dataset, Changes.PAIRS), _pair_list, 1),
    "gold_pairs": Stage(lambda job: [job.dataset.orientation, job.dataset.format]),
    "baselines": Stage(),
    "distance": Stage(_training_notes, _corpus_files),
    "import_predictions": Stage(lambda job: job.system.file, _imported_file),
    "import_trained": Stage(lambda job: [job.system.file, _solving(job)], _imported_file),
    "fetch_model": Stage(
        _model_keys("backend", "id", "revision", "adapter"),
        lambda job: _weights(job.model, job),
        version=1,
        is_shareable=True,
    ),
    "prompt_material": Stage(
        lambda job: [_training_notes(job), _prompt(job)],
        lambda job: [_corpus_files(job), _template(job.prompt, job)],
        version=2,
    ),
    "prompt": Stage(_prompting, _templates_and_server, version=4),
    "provenance": Stage(_model_keys("shards", "price")),
    "parse": Stage(_model_keys("shards", "reasoning_markers")),
    "symmetry": Stage(_model_keys("shards", "reasoning_markers")),
    "fetch_checkpoint": Stage(
        lambda job: [job.trained.id, job.trained.revision],
        lambda job: _weights(job.trained.checkpoint, job),
        version=1,
        is_shareable=True,
    ),
    "read_training": Stage(_training_notes, _corpus_files, version=5),
    "read_unlabelled": Stage(
        _training_notes,
        lambda job: [_corpus_files(job), _digest(job.dataset.locate_unlabelled(job.base))],
        version=5,
    ),
    "choose_notes": Stage(_own_notes, _of_each_dataset(_corpus_files), version=1),
    "count_notes": Stage(_trained_keys(also=("self_training",)), _models),
    "examples": Stage(_trained_keys(also=("self_training",)), _notes, _TRAINING),
    "tune": Stage(
        _trained_keys(Changes.TRAINING, also=("epochs", "beams", "threshold")), _notes, _TRAINING
    ),
    "choose_settings": Stage(_trained_keys(Changes.GRID), _models, version=2),
    "train": Stage(_trained_keys(Changes.TRAINING, also=("epochs",)), _notes, _TRAINING),
    "predict": Stage(_with_train_on(_trained_keys()), _models, version=2),
    "classify": Stage(_with_train_on(_trained_keys(also=("seeds",))), _models, version=2),
    "tag": Stage(
        _with_train_on(_seeds_of_all),
        lambda job: [_models(job), *job.classifiers.values()],
        version=2,
    ),
    "oracle": Stage(_trained_keys(also=("chunk_size",))),
    "score_links": Stage(_trained_keys(also=("seeds",))),
    "score_repeats": Stage(
        lambda job: [job.dataset.pairs, [each.name for each in job.experiment.repeats]]
    ),
    "ensemble": Stage(lambda job: job.system.members),
    "score_tagger": Stage(_solving),
    "enforce": Stage(_enforcing),
    "score_gold": Stage(lambda job: job.config.enforce.time_limit),
    "store_config": Stage(lambda job: job.run.without_base(), _templates),
    "report": Stage(is_shareable=True),
    "export": Stage(
        lambda job: [job.system.model_dump(exclude_defaults=True), job.place], is_shareable=True
    ),
    "browse_system": Stage(_browsing),
    "browse": Stage(lambda job: [each.name for each in job.run.systems]),
}
