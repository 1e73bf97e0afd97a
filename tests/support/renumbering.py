"""A note as a new export from an annotation tool has it."""

from dataclasses import replace


def renumbered(document):
    """With other ids for the note and its mentions, and its links in the reverse order."""
    count = len(document.mentions)
    ids = {each.id: f"x{count - place}" for place, each in enumerate(document.mentions)}
    return replace(
        document,
        id=f"new-{document.id}",
        mentions=tuple(each._replace(id=ids[each.id]) for each in document.mentions),
        links=tuple(
            link._replace(source=ids[link.source], target=ids[link.target])
            for link in reversed(document.links)
        ),
    )
