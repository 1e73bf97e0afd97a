"""No command upgrades a folder of results in which another is at work."""

import pytest
from runs import DEMO, WHERE, configure, tempre

from tempre.cli import main
from tempre.pipeline.folder_lock import lock_folder


@pytest.fixture
def records(tmp_path, monkeypatch):
    """The folder that an upgrade adds to a dataset of an earlier release."""
    configure(tmp_path, datasets={"demo": DEMO})
    (dataset := tmp_path / "out dir/results/demo").mkdir(parents=True)
    (dataset / "corpus.json").write_text("{}")
    monkeypatch.chdir(tmp_path)
    return dataset / "records"


def test_a_plan_upgrades_a_folder_only_while_it_can_lock_it(tmp_path, records, capsys):
    with lock_folder(tmp_path / "out dir"):
        main(["plan", *WHERE])
    assert not records.exists()
    assert "may count work that is already done" in capsys.readouterr().err

    main(["plan", *WHERE])
    assert records.exists()
    with lock_folder(tmp_path / "out dir"):
        main(["plan", *WHERE])
    assert "already done" not in capsys.readouterr().err


def test_a_run_that_is_refused_upgrades_nothing(tmp_path, records):
    with lock_folder(tmp_path / "out dir"):
        assert "another run is at work" in tempre(tmp_path, ok=False)
    assert not records.exists()
