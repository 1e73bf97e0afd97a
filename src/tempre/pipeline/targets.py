"""The targets of a run, which the Snakefile needs before Snakemake has told them.

They decide which rules exist and which files some rules make. With the target `figures`, no rule
can run a model. With the file of one system, the scoring job waits for no other system. Snakemake
hands a workflow its targets only after it has read the Snakefile, so its own parser is asked here.
"""

import sys
from os.path import normpath

from tempre.pipeline import paths


def from_command_line() -> list[str]:
    from snakemake.cli import get_argument_parser

    # Other targets change no rule, and building the parser takes time in every job.
    if not any("figures" in word or f"{paths.RESULTS}/" in word for word in sys.argv):
        return []
    options, _ = get_argument_parser().parse_known_args()
    return [normpath(target) for target in options.targets or []]
