"""Label Studio's JSON export.

The reader follows Label Studio's documentation and source. A field `split` of a task's data gives
its split. An annotator is named as in the export: by number, or by email.
"""

from tempre.corpora.labelstudio.reader import LINK_TYPES, files, read

__all__ = ["LINK_TYPES", "files", "read"]
