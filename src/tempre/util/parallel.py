"""Calls that are spread over processes."""

from collections.abc import Callable, Collection, Iterable
from itertools import starmap
from typing import Any, TypeVar

T = TypeVar("T")


def in_processes(
    function: Callable[..., T], calls: Collection[Iterable[Any]], most: int
) -> list[T]:
    """Call the function with each set of arguments, in at most `most` parallel processes.

    With one process, joblib is not loaded.
    """
    if (processes := min(most, len(calls))) <= 1:
        return [*starmap(function, calls)]
    from joblib import Parallel, delayed

    return [*Parallel(processes)(starmap(delayed(function), calls))]
