"""The frame around every script: its log, its settings, and errors without a traceback."""

import gc
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from tempre.config import Config
from tempre.config.config_files import resolve
from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.pipeline.parent_watch import end_with_parent
from tempre.util.files import closed_to_others, make_closed_folder
from tempre.util.terminal import CLEAR_BELOW, shows_progress


@contextmanager
def job(snakemake: Any) -> Iterator[Config]:
    log = logging.getLogger("tempre")
    log.setLevel(logging.INFO)
    log.propagate = False
    file = logging.FileHandler(snakemake.log[0], encoding="utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    terminal = logging.StreamHandler()
    name = " ".join([snakemake.rule, *filter(None, snakemake.wildcards)])
    clear = CLEAR_BELOW if shows_progress() and sys.stderr.isatty() else ""
    terminal.setFormatter(logging.Formatter(f"{clear}[{name}] %(message)s"))
    terminal.setLevel(logging.WARNING if shows_progress() else logging.INFO)
    log.handlers = [file, terminal]
    # A scheduler's first signal leaves time to store replies and to stop a server.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    end_with_parent()
    try:
        with ExitStack() as stack:
            dataset = snakemake.wildcards.get("dataset")
            if dataset:
                make_closed_folder(Path(paths.RESULTS, dataset))
            if dataset and not snakemake.rule.endswith("export"):
                stack.enter_context(closed_to_others())
            yield resolve(snakemake.config)
    except TempreError as error:
        log.error(error.line())
        raise SystemExit(1) from None
    except Exception:
        log.exception("Unexpected error")
        raise SystemExit(1) from None
    gc.freeze()  # Or the exit searches all of torch for cycles, which takes over a second.
