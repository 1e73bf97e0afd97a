"""Which datasets are the bundled demo, and what a reader must be told of it."""

from pathlib import Path

from tempre.config import Config
from tempre.util import bundle

DEMO_NOTICE = (
    "This is tempre's demo corpus. Its notes are invented and model-labelled: a language model "
    "wrote them and their labels, and no note describes a real patient. The scores show that a "
    "run works, and support no claim about any model."
)


def demo_datasets(settings: Config, base: Path) -> list[str]:
    """Also those that name the demo's files by their path instead of `builtin:demo`."""
    demo_files = {path.resolve() for path in bundle.DEMO_FORMS.values()}
    return [
        name
        for name, dataset in settings.datasets.items()
        if dataset.path and dataset.locate(dataset.path, base).resolve() in demo_files
    ]
