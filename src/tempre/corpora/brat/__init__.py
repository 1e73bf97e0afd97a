"""brat standoff: `X.txt` beside `X.ann`."""

from tempre.corpora.brat.brat_reader import LINK_TYPES, files, read

__all__ = ["LINK_TYPES", "files", "read"]
