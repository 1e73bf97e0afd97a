"""The pair lists that Kougia et al. publish for i2b2: a Report for each note, with its Pairs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from tempre.core.documents import Document, Mention
from tempre.core.name_lookup import by_name, find, find_document
from tempre.corpora.common.safe_xml import in_lower_case, read_xml
from tempre.corpora.i2b2 import is_same_text
from tempre.errors import TempreError
from tempre.pairs.candidate_pairs import Ends, in_text_order
from tempre.util.files import opening


def read_pair_list(
    path: Path, documents: Sequence[Document], left_out: Counter[str]
) -> dict[str, set[Ends]]:
    """In text order, for the documents that it names."""
    with opening(path):
        root = in_lower_case(read_xml(path))
    known = by_name((document.id, document) for document in documents)
    listed: dict[str, set[Ends]] = {}
    for report in root.iter("report"):
        document = find_document(report.get("filename", "").strip(), known)
        if document is None:
            left_out["pair of a note that is not in the dataset"] += len(report)
            continue
        mentions = by_name((mention.id, mention) for mention in document.mentions)
        own = listed.setdefault(document.id, set())
        for pair in report.iter("pair"):
            one, other = (_mention(pair, end, mentions, document) for end in ("from", "to"))
            if one is None or other is None or one is other:
                left_out["pair with an unknown id, another text, or one mention twice"] += 1
            elif (ends := in_text_order(one, other)) in own:
                left_out["repeated pair"] += 1
            else:
                own.add(ends)
    if not any(listed.values()):
        raise TempreError(
            f"{path}: no pair fits the dataset's notes; expected a <Report filename> for a note "
            "of this split, with <Pair fromID toID> inside"
        )
    if unlisted := len(documents) - len(listed):
        left_out["note that the list does not name"] = unlisted
    return listed


def _mention(
    pair: Element, end: str, mentions: dict[str, Mention], document: Document
) -> Mention | None:
    """The text is compared, since the same ids occur in every note and every release."""
    mention, text = find(pair.get(f"{end}id", "").strip(), mentions), pair.get(f"{end}text")
    if mention and text and document.text and not is_same_text(text, document.surface(mention)):
        return None
    return mention
