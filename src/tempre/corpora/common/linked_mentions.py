"""Whether a corpus's gold links decided which of its spans are mentions.

That is harmless for gold pairs. But pairs that are generated from such mentions lack the wrong
pairs that a system would meet in new notes, and reach gold pairs that they should miss.
"""

from collections.abc import Collection

from tempre.corpora.common.drafts import Entry


def explain_mention_bias(entries: Collection[Entry], format: str) -> str | None:
    """Explain how gold links decided which spans are mentions, or return None if they did not.

    They did not if all spans of unknown types were taken, or none of them. The text includes a
    remedy.
    """
    if format == "table":
        return (
            "A table has only the mentions that its rows link. Keep to gold pairs, or give all "
            "mentions in a format such as jsonl or brat"
        )
    linked = sum(entry.unmapped.linked for entry in entries)
    unlinked = sum(entry.unmapped.unlinked for entry in entries)
    if not (linked and unlinked):
        return None
    return (
        f"Of the spans whose type is not mapped, only the {linked:,} with a temporal link are "
        f"mentions, and not the other {unlinked:,}. Map their types, as in 'mention_types: "
        f"{{Symptom: event}}' or --mention-types Symptom=event. `tempre corpus` lists the types "
        "if it is given no pair set"
    )
