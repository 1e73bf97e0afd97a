"""What a shard's job hands to parsing: each pair's questions and raw replies."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from tempre.backends.base import Reply
from tempre.errors import TempreError
from tempre.files import write_json_lines

FORMAT = 4
"""As in the journal, the earlier formats only lack fields."""


@dataclass(frozen=True)
class Exchange:
    """The questions of one turn, by name and in the order asked, and the reply to them."""

    questions: dict[str, str]
    reply: Reply


@dataclass(frozen=True)
class Transcript:
    """Ends early if a request failed."""

    document: str
    source: str
    target: str
    exchanges: list[Exchange]
    sample: int = 0
    """A pair has a transcript for each sample of a vote."""


def samples_by_pair(
    transcripts: Iterable[Transcript],
) -> dict[tuple[str, str, str], list[Transcript]]:
    """By document, source and target. Without a vote, a pair has one."""
    samples = defaultdict(list)
    for each in transcripts:
        samples[each.document, each.source, each.target].append(each)
    return dict(samples)


def write_replies(transcripts: Iterable[Transcript], path: Path | str) -> None:
    write_json_lines(({"format": FORMAT, **asdict(each)} for each in transcripts), path)


def read_replies(paths: Iterable[Path | str]) -> list[Transcript]:
    transcripts = []
    for path in paths:
        for line in Path(path).read_bytes().splitlines():
            try:
                record = json.loads(line)
            except ValueError:
                raise TempreError(f"{path} is damaged; delete it to have it made again") from None
            if (version := record.pop("format")) > FORMAT:
                raise TempreError(f"{path} has replies format {version}; upgrade tempre")
            turns = record.pop("exchanges")
            exchanges = [Exchange(turn["questions"], Reply(**turn["reply"])) for turn in turns]
            transcripts.append(Transcript(**record, exchanges=exchanges))
    return transcripts
