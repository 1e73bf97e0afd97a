"""How often Python looks for unreachable cycles."""

import gc


def collect_rarely() -> None:
    """Spare a process that makes millions of tuples, and no cycles, from scanning them often."""
    gc.set_threshold(200_000)
