"""The section `report`: display names, the systems in the figures, and planned comparisons."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from tempre.core.system_names import is_prompted, model_and_prompt, with_coverage
from tempre.util.validation import Strict, one_or_several

DisplayName = Annotated[str, Field(min_length=1, max_length=64)]
Compared = tuple[str, str]
"""A system and one of its variants."""


def _two_systems(value: object) -> object:
    """Refuse a planned comparison that is not a list of two systems."""
    if not (isinstance(value, list) and len(value) == 2):
        raise ValueError("each comparison is a list of two systems, as in [[a, b], [a, c]]")
    return value


class Report(Strict):
    names: dict[str, DisplayName] = {}
    """What the figures and the paper's tables call a dataset, a system, a model or a prompt, as in
    `{minilm: MiniLM}`."""
    systems: Annotated[list[str], Field(min_length=1), one_or_several] | None = None
    """The systems that the figures put side by side. The best baseline is always shown.
    Default: all."""
    comparisons: list[Annotated[list[str], BeforeValidator(_two_systems)]] = []
    """Pairs of systems to test, which are corrected only for each other. A variant follows a
    slash, as in `[[llama+cot, minilm], [minilm/ilp, minilm]]`."""

    def display(self, name: str, covers: object = None) -> str:
        """Return the display name of a dataset or a system, with the notes that a file covers."""
        parts = model_and_prompt(name) if is_prompted(name) else ()
        if name not in self.names and self.names.keys() & parts:
            return with_coverage(" + ".join(map(self.display, parts)), covers)
        return with_coverage(self.names.get(name, name), covers)

    @property
    def planned(self) -> list[tuple[Compared, Compared]]:
        """Return each planned comparison as two pairs of a system and a variant."""
        return [(_with_variant(one), _with_variant(other)) for one, other in self.comparisons]


def _with_variant(name: str) -> Compared:
    """Split `system/variant` into its parts. The variant is `raw` if none is given."""
    system, _, variant = name.partition("/")
    return system, variant or "raw"
