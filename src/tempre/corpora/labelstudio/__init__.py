"""Label Studio's JSON export."""

from tempre.corpora.labelstudio.labelstudio_reader import LINK_TYPES, files, read

__all__ = ["LINK_TYPES", "files", "read"]
