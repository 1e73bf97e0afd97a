"""What the check of one model found. None of it tells of a real note."""

from pydantic import BaseModel

from tempre.backends.interface import Inspection
from tempre.config import Model, Prompt
from tempre.util.digests import digest


def settings_digest(model: Model, prompt: Prompt) -> str:
    """Hash the settings on which the speed of one sample depends."""
    free = {"shards", "runtime", "mem_mb", "prompts", "stop_early", "max_failures"}
    return digest(
        [
            model.model_dump(mode="json", exclude=free),
            prompt.model_dump(mode="json", exclude={"samples", "symmetry", "seed"}),
        ]
    )


class Timing(BaseModel):
    """The time that some invented notes took. The other fields are enough to make them again."""

    first_note: int
    notes: int
    parts: int
    pairs: int
    seconds: float = 0.0


class PromptResult(BaseModel):
    """What one prompt gave in the check, with a sample reply and its timings."""

    prompt: str
    replies: int
    useful: int
    seconds: float
    prompt_tokens: int
    """The tokens of all requests, each counted with its note."""
    reply_tokens: int
    thinking_tokens: int
    cached_tokens: int
    sample: str
    read_as: dict[str, str]
    """The sample's answer to each of its questions."""
    settings: str | None = None
    timings: list[Timing] = []
    """The timings on invented notes. An API has none, since they would cost money."""


class ModelResult(BaseModel):
    """What the check of one model found, for all its prompts."""

    model: str
    note_characters: int | None = None
    inspection: Inspection | None = None
    """How the model ran, if it ran inside the job."""
    served_as: str | None = None
    packages: str | None = None
    hardware: str | None = None
    peak_memory_mb: int | None = None
    """The peak memory of the job and of a server that it started, without that of the GPUs."""
    gpus: int = 0
    start_seconds: float = 0.0
    """What a job spends on loading the model, or on starting and stopping its server."""
    prompts: list[PromptResult] = []
    warnings: list[str] = []
    faults: list[str] = []
    """The problems that would waste a full run."""
