"""The Snakemake logger plugin behind `tempre run`, which Snakemake finds by this package's name.

Every Snakemake process on the machine imports it, so tempre itself loads only when it is chosen.
"""

import logging
import os

from snakemake_interface_logger_plugins.base import LogHandlerBase


class LogHandler(LogHandlerBase):
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        from tempre.cli.run_progress import Terminal
        from tempre.util.terminal import PROGRESS_VARIABLE

        self._terminal = Terminal(self.format) if self.writes_to_stream else None
        if not self._terminal:
            os.environ.pop(PROGRESS_VARIABLE, None)

    @property
    def writes_to_stream(self) -> bool:
        """It stays out of a dry run, and of one for which the user has chosen what is shown."""
        settings = self.common_settings
        return not (settings.dryrun or settings.verbose or settings.quiet)

    def emit(self, record: logging.LogRecord) -> None:
        if self._terminal:
            self._terminal.show(record)

    def close(self) -> None:
        terminal, self._terminal = self._terminal, None  # Python closes it again at its exit.
        if terminal:
            terminal.close()
        super().close()
