"""The link lists of TimeBank-Dense and TDDiscourse: a document, two ids and a label a line."""

import re
from collections import defaultdict
from collections.abc import Container
from pathlib import Path

from tempre.corpora.corpus import LinkTypes, Tally, read_text
from tempre.errors import TempreError

CELL = re.compile(r"""[^\s,;|"'\ufeff]+""")


def read(
    path: Path, documents: Container[str], types: LinkTypes, tally: Tally
) -> dict[str, list[tuple[str, str, str]]]:
    """The links of each of the `documents`, whose names are in lower case."""
    links = defaultdict(list)
    has_begun = False
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if not (cells := CELL.findall(line)):
            continue
        name = cells[0].lower().removesuffix(".tml")
        has_begun |= name in documents or (len(cells) == 4 and cells[3].upper() in types)
        if not has_begun:
            tally.noticed["line above the first link of the list"] += 1
        elif len(cells) != 4:
            raise TempreError(
                f"{path}, line {number}: {len(cells)} cells; "
                "expected a document, two ids and a label"
            )
        elif name in documents:
            links[name].append((cells[1], cells[2], cells[3]))
        else:
            tally.dropped["link of a document that is not there"] += 1
    if not links:
        raise TempreError(f"{path}: no line begins with the name of one of the TimeML documents")
    return dict(links)
