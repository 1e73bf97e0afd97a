"""What was decoded from chunks, as a table of links between the mentions of notes."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from tempre.evaluation.containment_links import ContainsLink, link_table
from tempre.supervised.containment.representations import FAULTS, Decoded, Example


def as_links(examples: Sequence[Example], outputs: Iterable[Decoded]) -> pd.DataFrame:
    """Return the links decoded from the examples as one table of links between mentions."""
    links = []
    for example, decoded in zip(examples, outputs, strict=True):
        document, mentions = example.chunk.document, example.chunk.mentions
        for (container, item), probability in decoded.links.items():
            links.append(ContainsLink(document, mentions[container], mentions[item], probability))
    return link_table(links)


def count_faults(outputs: Iterable[Decoded]) -> dict[str, int]:
    """Count each kind of decoding error over all the outputs."""
    total: Counter[str] = Counter()
    for decoded in outputs:
        total.update(decoded.faults)
    return {name: total[name] for name in FAULTS}
