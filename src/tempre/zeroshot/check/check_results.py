"""What the check of one model found. None of it tells of a real note."""

from pydantic import BaseModel

from tempre.backends.backend_interface import Inspection


class PromptResult(BaseModel):
    prompt: str
    replies: int
    useful: int
    seconds: float
    prompt_tokens: int
    """With the note in every request."""
    reply_tokens: int
    thinking_tokens: int
    cached_tokens: int
    sample: str
    read_as: dict[str, str]
    """The sample's answer to each of its questions."""


class ModelResult(BaseModel):
    model: str
    note_characters: int | None = None
    inspection: Inspection | None = None
    """For a model inside the job."""
    served_as: str | None = None
    packages: str | None = None
    hardware: str | None = None
    peak_memory_mb: int | None = None
    """Of the job and of a server that it started, without the GPUs'."""
    prompts: list[PromptResult] = []
    warnings: list[str] = []
    faults: list[str] = []
    """Each would waste a full run."""
