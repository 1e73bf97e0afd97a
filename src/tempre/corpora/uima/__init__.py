"""INCEpTION's and WebAnno's exports, as UIMA CAS XMI or UIMA CAS JSON.

The reader follows INCEpTION's user guide and source. On E3C's 84 English files, which WebAnno
exported, it gives the same 4,768 pairs as the format `e3c`, with a type system reconstructed from
those files.
"""

from tempre.corpora.uima.reader import LINK_TYPES, files, read

__all__ = ["LINK_TYPES", "files", "read"]
