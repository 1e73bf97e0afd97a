"""How often Python looks for unreachable cycles."""

import gc


def collect_rarely() -> None:
    """Run the garbage collector less often, for jobs that make many tuples and no cycles."""
    gc.set_threshold(200_000)
