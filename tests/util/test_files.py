"""Reading the JSON files that tempre keeps between runs."""

import pytest

from tempre.errors import TempreError
from tempre.util.files import read_stored


@pytest.mark.parametrize("text", ["", "{}", "[]", '{"format": "one"}'])
def test_a_stored_file_without_its_format_is_called_damaged(tmp_path, text):
    (tmp_path / "stored.json").write_text(text)
    with pytest.raises(TempreError, match=r"stored\.json is damaged"):
        read_stored(tmp_path / "stored.json", format=1)
