"""THYME, and other corpora in Anafora's XML."""

from tempre.corpora.anafora.reader import LINK_TYPES, files, read

__all__ = ["LINK_TYPES", "files", "read"]
