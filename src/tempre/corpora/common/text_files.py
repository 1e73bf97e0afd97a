"""The text files that a sheet or an export names."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from tempre.corpora.common.drafts import Source
from tempre.corpora.common.files import files_under
from tempre.errors import TempreError


class TextFiles:
    """The `.txt` files under `text_path` or else the corpus's folder, by case-insensitive name."""

    def __init__(self, source: Source) -> None:
        own = source.path if source.path.is_dir() else source.path.parent
        self.folder = source.text_path or own
        self.folder.stat()
        self.paths = [path for path in files_under(self.folder) if path.suffix.lower() == ".txt"]
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in self.paths:
            self._by_name[_key(path.stem)].append(path)

    def find(self, names: Iterable[str], near: Path) -> Path | None:
        """Return the text file for the first name that has one, preferring one beside `near`."""
        for name in names:
            paths = self._by_name.get(_key(name).removesuffix(".txt"), [])
            paths = [path for path in paths if path.parent == near.parent] or paths
            if len(paths) > 1:
                raise TempreError(f"{paths[0]} and {paths[1]} are texts of one note; keep one")
            if paths:
                return paths[0]
        return None


def _key(name: str) -> str:
    """Normalise a file name's case and accents, which macOS stores apart from their letters."""
    return normalize("NFC", name).casefold()
