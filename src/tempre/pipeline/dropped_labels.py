"""The labels that earlier versions dropped from a corpus, and that are now read.

Only a corpus that has one must be read and trained on again. Raising `versions.CORPUS` would
repeat the training on all others too.
"""

import re
from pathlib import Path

from tempre.config import Dataset
from tempre.corpora import corpus_files
from tempre.util.files import opening

ONCE_DROPPED = {
    "anafora": rb"<type>\s*(after|contains[-_ ]subevent|noted[-_ ]on|(begins|ends)[_ ]on)\s*<",
    "e3c": rb'role="\s*(after|contains[-_ ]subevent|noted[-_ ]on|(begins|ends)[_ ]on)\s*"',
    "i2b2": rb"""type=["']\s*(contains|before[- ]overlap|(begun|ended)[- ]by)\s*["']""",
    "maccrobat": rb"(?m)^(r\S+|\*)\s+contains ",
    "omnitemp": rb'"_relation"\s*:\s*"\s*(contains|is[- ]included)\s*"',
    "timeml": rb"""(?m)(reltype=["']|[\t,;|]"?)\s*"""
    rb"""(contains|is[- ]included|(begun|ended)[- ]by|during[- ]inv)\s*(["']|$)""",
}
"""For each format, how they stand in a file that has been put into lower case."""


def has_labels_once_dropped(dataset: Dataset, path: Path, base: Path) -> bool:
    if not (pattern := ONCE_DROPPED.get(dataset.format)):
        return False
    with opening(path):
        files = corpus_files(dataset, path, base)
        return any(re.search(pattern, file.read_bytes().lower()) for file in files)
