"""A spreadsheet of pairs beside text files."""

from tempre.corpora.table.reader import LINK_TYPES, files, read

__all__ = ["LINK_TYPES", "files", "read"]
