"""The memory of a GPU, from a cluster's name for it."""

import re

MOST_GIB = {
    "p100": 16,
    "t4": 16,
    "a10": 24,
    "a10g": 24,
    "a30": 24,
    "a5000": 24,
    "l4": 24,
    "v100": 32,
    "v100s": 32,
    "a40": 48,
    "a6000": 48,
    "l40": 48,
    "l40s": 48,
    "a100": 80,
    "h100": 96,
    "h200": 141,
    "b200": 192,
    "mi300x": 192,
}
"""The memory of each GPU model in GiB. Where several cards share a name, it is the largest."""


def most_gib(gpu_model: str) -> int | None:
    """Return the most memory that a GPU of this name can have, or None for an unknown name."""
    name = gpu_model.lower()
    kinds = MOST_GIB.keys() & re.split("[^a-z0-9]+", name)
    sizes = re.findall(r"(?<![a-z0-9])(\d+)gb(?![a-z0-9])", name)
    is_slice = re.search(r"\dg\.\d+gb", name)  # As in 1g.5gb, of a GPU that is divided.
    if len(sizes) == 1 and (kinds or is_slice):
        return int(sizes[0])
    return max(map(MOST_GIB.__getitem__, kinds), default=None)
