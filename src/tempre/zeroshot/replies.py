"""What a shard's job hands to parsing: each conversation's questions and raw replies."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tempre.backends.interface import Reply
from tempre.errors import TempreError
from tempre.migrations import upgrade_transcript
from tempre.util.files import write_json_lines
from tempre.zeroshot.line_answers import Listing
from tempre.zeroshot.prompt_templates import is_choice

FORMAT = 6


@dataclass(frozen=True)
class Exchange:
    """The questions of one turn, by name and in the order asked, and the reply to them."""

    questions: dict[str, str]
    reply: Reply
    listing: Listing | None = None

    @property
    def is_choice(self) -> bool:
        """Whether the reply gives a pair one relation, rather than a Yes or No for each."""
        return bool(self.listing or is_choice(self.questions))


@dataclass(frozen=True)
class Transcript:
    """The stored questions and replies of one conversation, up to any failed request."""

    document: str
    pairs: list[tuple[str, str]]
    """The ids of each source and target. Only a conversation with listings has several."""
    exchanges: list[Exchange]
    sample: int = 0
    """A pair has a transcript for each sample of a vote."""


def write_replies(transcripts: Iterable[Transcript], path: Path | str) -> None:
    write_json_lines(map(_record, transcripts), path)


def _record(transcript: Transcript) -> dict[str, Any]:
    """Return what `dataclasses.asdict` would, which takes ten times as long with its copies."""
    exchanges = [
        vars(each) | {"reply": vars(each.reply), "listing": each.listing and vars(each.listing)}
        for each in transcript.exchanges
    ]
    return {"format": FORMAT, **vars(transcript), "exchanges": exchanges}


def read_replies(paths: Iterable[Path | str]) -> list[Transcript]:
    """Read the conversations that prompting jobs stored, and upgrade those of earlier formats."""
    transcripts = []
    for path in paths:
        for line in Path(path).read_bytes().splitlines():
            try:
                record = json.loads(line)
            except ValueError:
                raise TempreError(f"{path} is damaged; delete it to have it made again") from None
            if (version := record.pop("format")) > FORMAT:
                raise TempreError(f"{path} has replies format {version}; upgrade tempre")
            transcripts.append(_transcript(upgrade_transcript(record)))
    return transcripts


def _transcript(record: dict[str, Any]) -> Transcript:
    """Build a transcript from one line of a file of replies."""
    pairs = record["pairs"]
    exchanges = [
        Exchange(
            turn["questions"],
            Reply(**turn["reply"]),
            Listing(**turn["listing"]) if turn.get("listing") else None,
        )
        for turn in record["exchanges"]
    ]
    return Transcript(record["document"], [*map(tuple, pairs)], exchanges, record.get("sample", 0))
