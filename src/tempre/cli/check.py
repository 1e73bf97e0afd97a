"""`tempre check`: running the checks as jobs of the workflow, and showing what they found."""

import argparse
import json
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import shorten

from tempre.cli.options import add_config_options
from tempre.cli.run import snakemake_command
from tempre.config import Config
from tempre.config.experiments import Experiment
from tempre.config.files import from_arguments
from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.supervised.training_check import TrainingResult
from tempre.util.files import writing
from tempre.util.terminal import duration
from tempre.util.validation import unknown_word
from tempre.util.words import joined
from tempre.zeroshot.check.results import ModelResult, PromptResult

LONGEST_SAMPLE = 300

Result = ModelResult | TrainingResult


def main(arguments: list[str]) -> None:
    """Run `tempre check`, which tries each model and trained system before a full run."""
    own = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    own.add_argument(
        "--model",
        nargs="+",
        default=[],
        metavar="NAME",
        help="the models and trained systems to check (default: all)",
    )
    own.add_argument("--json", action="store_true", help="print a JSON list")
    parser = argparse.ArgumentParser(
        prog="tempre check",
        description="Other arguments go to snakemake, such as --profile slurm.",
        parents=[own],
        allow_abbrev=False,
    )
    add_config_options(parser)
    parser.add_argument("--directory", "-d", type=Path, default=Path(), help="the run's folder")
    options = parser.parse_known_args(arguments)[0]
    settings = from_arguments(options.configfile, options.config)
    snakemake = snakemake_command(own.parse_known_args(arguments)[1])
    check_models(settings, options.model, snakemake, options.directory, options.json)


def check_models(
    settings: Config, names: Sequence[str], snakemake: Sequence[str], folder: Path, as_json: bool
) -> None:
    """Run the checks of the named models as Snakemake jobs, and print their results.

    `snakemake` is the command of a run, so a check gets the same node and environment. A check that
    fails or does not finish raises an error.
    """
    targets = _targets(settings, names)
    with writing(folder):
        for target in targets:
            (folder / target).unlink(missing_ok=True)
    subprocess.run([*snakemake, "--quiet", "all", "--", *targets], check=False)

    results, unchecked = [], []
    for target, (name, kind) in targets.items():
        if (folder / target).exists():
            results.append(kind.model_validate_json((folder / target).read_bytes()))
        else:
            unchecked.append(name)
    if as_json:
        print(json.dumps([each.model_dump(mode="json") for each in results], indent=2))
    else:
        print("\n\n".join("\n".join(_lines(each)) for each in results))
    problems = []
    if failed := dict.fromkeys(each.model for each in results if each.faults):
        problems.append(f"the check failed for {joined(failed)}; fix the faults above before a run")
    if unchecked:
        problems.append(
            f"the check of {joined(dict.fromkeys(unchecked))} did not finish; the cause is in the "
            f"messages above, or in {folder / 'logs'}"
        )
    if problems:
        raise TempreError("\n  ".join(problems))


def _targets(settings: Config, names: Sequence[str]) -> dict[str, tuple[str, type[Result]]]:
    """Map each check's output file to the model or system that it checks, and its result type."""
    known = [*settings.models, *settings.supervised]
    if not known:
        raise TempreError(
            "there is nothing to check; add a model under 'models' in the config, or a system to "
            "train under 'supervised'"
        )
    if unknown := [name for name in names if name not in known]:
        raise TempreError(f"--model: {unknown_word('model', unknown[0], known)}")
    targets: dict[str, tuple[str, type[Result]]] = {}
    for name in names or known:
        if name in settings.models:
            targets[paths.fill(paths.CHECK, model=name)] = name, ModelResult
        for dataset in settings.datasets:
            if name in settings.scored_on(dataset):
                first = Experiment(settings, dataset, name).trainings[0]
                targets[paths.fill(paths.TRAINING_CHECK, **first.keys)] = name, TrainingResult
    return targets


def _lines(result: Result) -> Iterator[str]:
    """Yield the lines that report one check: passed or failed, then its details."""
    if isinstance(result, TrainingResult):
        title, rows = f"{result.model} on {result.dataset}", [*_about_a_training(result)]
    else:
        title, rows = result.model, [*_about_the_model(result)]
        for prompt in result.prompts:
            rows += _about_a_prompt(prompt)
    yield f"{title}: {'FAILED' if result.faults else 'passed'}"
    rows += [("warning", warning) for warning in result.warnings]
    rows += [("fault", fault) for fault in result.faults]
    width = max(len(label) for label, _ in rows)
    yield from (f"  {label:<{width}}  {text}" for label, text in rows)


def _about_a_training(result: TrainingResult) -> Iterator[tuple[str, str]]:
    """Yield labelled lines on a training check's hardware, memory and speed."""
    if result.epoch_seconds is not None:
        yield "ran on", f"{result.hardware} in {result.dtype}; {result.packages}"
        yield "peak memory", f"{result.peak_memory_mb:,} MB"
        epoch = duration(result.epoch_seconds)
        yield "training", f"{result.steps} steps and one prediction; an epoch takes about {epoch}"


def _about_the_model(result: ModelResult) -> Iterator[tuple[str, str]]:
    """Yield labelled lines on a model check's hardware, way of running and memory."""
    if result.packages:
        yield "ran on", f"{result.hardware}; {result.packages}"
    memory = [f"{result.peak_memory_mb:,} MB"] if result.peak_memory_mb else []
    if inspection := result.inspection:
        yield "path", f"{inspection.path}; {inspection.dtype} on {inspection.device}"
        if inspection.disagreement is not None:
            difference = f"{inspection.disagreement:.1e} on {inspection.checked_tokens:,} tokens"
            yield "agreement", f"differs from a plain forward pass by {difference}"
        if inspection.peak_memory_bytes:
            memory.append(f"{inspection.peak_memory_bytes / 2**20:,.0f} MB on the GPUs")
    elif result.served_as:
        yield "path", f"a server, which calls the model {result.served_as}"
    if memory:
        yield "peak memory", ", and ".join(memory)


def _about_a_prompt(result: PromptResult) -> Iterator[tuple[str, str]]:
    """Yield labelled lines on one checked prompt: its usable replies, speed and a sample."""
    prompt, reply = (
        count / result.seconds for count in (result.prompt_tokens, result.reply_tokens)
    )
    speed = f"{prompt:,.0f} prompt and {reply:,.1f} reply tokens a second"
    counts = f"{result.useful} of {result.replies} replies usable in {result.seconds:.1f} s"
    yield result.prompt, f"{counts}; {speed}"
    if result.thinking_tokens:
        yield "  thinking", f"{result.thinking_tokens / result.replies:,.0f} tokens a reply"
    if result.cached_tokens:
        yield "  cached", f"{result.cached_tokens / result.prompt_tokens:.0%} of the prompt tokens"
    yield "  a reply", shorten(repr(result.sample), LONGEST_SAMPLE, placeholder=" …")
    yield "  read as", ", ".join(map(": ".join, result.read_as.items())) or "failed"
