"""The memory and the cores that a job asks of a cluster, unless the config names them."""

from math import ceil

from tempre.config import Model, Supervised
from tempre.pipeline.model_sizes import ModelFiles

MB_FOR_A_JOB = 4000
"""The memory for Snakemake, Python with its libraries, the notes, and a server's front end."""
MB_FOR_A_GPU, MB_FOR_A_WORKER = 2000, 6000
"""The host memory for CUDA itself, and for the process that vLLM runs for each GPU."""
LEAST_MB_TO_TRAIN = 16000
TOKENS_ON_A_CPU = 10_000
"""The tokens whose keys and values a job holds: a long note and the default `token_budget`."""
LEAST_THREADS, MOST_THREADS = 2, 16


def least_memory_mb(entry: Model | Supervised) -> int:
    """Return the least memory that a job which prompts or trains asks for, in MB."""
    return LEAST_MB_TO_TRAIN if isinstance(entry, Supervised) else MB_FOR_A_JOB


def memory_mb(entry: Model | Supervised, files: ModelFiles) -> int:
    """Estimate the host memory that a model's job needs, in MB rounded up to whole GB.

    The weights count on GPUs too, since they pass through the host.
    """
    if isinstance(entry, Supervised) and entry.kind == "lora":
        # Only the adapter is trained, so the weights are held once, in the working precision.
        is_wide = entry.precision == "float32" or (entry.precision == "auto" and not entry.gpus)
        held = files.parameters * (4 if is_wide else 2) * (1 if entry.gpus else 1.25)
        return _whole_gb(LEAST_MB_TO_TRAIN + held / 1e6)
    if isinstance(entry, Supervised):
        # With its gradient and AdamW's two moments, a parameter takes 16 bytes before activations.
        held = files.parameters * (12 if entry.gpus else 24)
        return max(LEAST_MB_TO_TRAIN, _whole_gb(MB_FOR_A_JOB + held / 1e6))
    held = files.loaded_bytes(entry)
    if not entry.gpus:
        tokens = TOKENS_ON_A_CPU + (entry.token_budget or 0)
        held = 1.25 * held + tokens * files.bytes_for_a_token(entry)
    own = MB_FOR_A_WORKER * max(1, entry.gpus) if entry.is_served else MB_FOR_A_GPU * entry.gpus
    return _whole_gb(MB_FOR_A_JOB + own + held / 1e6)


def threads(entry: Model | Supervised, files: ModelFiles) -> int:
    """Return the number of CPU threads that a model's job asks of a cluster."""
    least = LEAST_THREADS * max(1, entry.gpus)
    if isinstance(entry, Model) and entry.is_served:
        # vLLM needs two cores and one for each GPU, and a cluster may count a core as two CPUs.
        least = 2 * (2 + max(1, entry.gpus))
    # On a CPU, the work grows with the model: a thread for every 250 million parameters.
    return least if entry.gpus else max(least, min(ceil(files.parameters / 250e6), MOST_THREADS))


def _whole_gb(mb: float) -> int:
    """Round a size in MB up to a multiple of 1,000."""
    return 1000 * ceil(mb / 1000)
