"""INCEpTION's and WebAnno's exports, as UIMA CAS XMI or UIMA CAS JSON."""

from tempre.corpora.uima.uima_reader import LINK_TYPES, files, read

__all__ = ["LINK_TYPES", "files", "read"]
