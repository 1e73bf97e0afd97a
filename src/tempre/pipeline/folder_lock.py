"""The lock that lets only one command at a time change a run's folder."""

from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from tempre import migrations
from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.util.files import locked


def lock_folder(directory: Path) -> AbstractContextManager[None]:
    """Hold the lock of a run's folder, or raise an error if another process has it."""
    holder = (
        f"another run is at work in {directory.absolute()}; wait until it ends, or choose "
        "another folder with --directory"
    )
    return locked(directory / paths.RUN_FILES / "lock", holder, wait=False)


def upgrade_unless_locked(directory: Path) -> bool:
    """Upgrade a folder's results under its lock, and return False if another process has that.

    A folder in which every dataset has records needs no upgrade, and is not locked.
    """
    if not migrations.datasets_without_records(directory / paths.RESULTS):
        return True
    with ExitStack() as stack:
        try:
            stack.enter_context(lock_folder(directory))
        except TempreError:
            return False
        migrations.upgrade_folder(directory / paths.RESULTS)
    return True
