"""The link lists of TimeBank-Dense and TDDiscourse: a document, two ids and a label a line.

Only the documents that a list names are read. On the nine test documents as cleaned for TempEval-3,
468 of TimeBank-Dense's 2,699 links have an unknown id. TDDMan's ids all fit, but its links break
488 of their 5,103 triangles.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tempre.core.documents import TimemlLink
from tempre.core.name_lookup import by_name, find_document
from tempre.corpora.common.files import read_text
from tempre.corpora.common.tally import ABSENT_DOCUMENT, Tally
from tempre.corpora.common.type_names import TypeNames
from tempre.errors import TempreError
from tempre.util.words import counted

CELL = re.compile(r"""[^\s,;|"'\ufeff]+""")


def read(
    path: Path, ids: Iterable[str] | None, names: TypeNames, tally: Tally
) -> dict[str, dict[int, TimemlLink]]:
    """Read a link list, and return each document's links by line number.

    If `ids` are given, the links of other documents are dropped and counted.
    """
    known = by_name((id, id) for id in ids or ())
    links: dict[str, dict[int, TimemlLink]] = defaultdict(dict)
    has_begun = False
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if not (cells := CELL.findall(line)):
            continue
        id = find_document(cells[0], known)
        has_begun |= bool(id) or (len(cells) == 4 and names.knows(cells[3]))
        id = cells[0] if ids is None else id
        if not has_begun:
            tally.noticed["line above the first link of the list"] += 1
        elif len(cells) != 4:
            raise TempreError(
                f"{path}, line {number}: the line has {counted(len(cells), 'cell')}, but a link "
                "list needs four: a document, two ids and a label"
            )
        elif id:
            links[id][number] = cells[1], cells[2], cells[3]
        else:
            tally.dropped[ABSENT_DOCUMENT] += 1
    if not links:
        wanted = (
            "holds a document, two ids and a label"
            if ids is None
            else "begins with the name of one of the TimeML documents"
        )
        raise TempreError(f"{path} is read as a link list, but no line {wanted}")
    return dict(links)
