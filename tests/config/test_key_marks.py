"""A new key is one field. It repeats work when it is set, and none while it has its default."""

from typing import Annotated

import pytest
from systems import stage_settings

from tempre.backends.weights import Weights
from tempre.config import Config, Dataset, Model, Supervised
from tempre.config.backends import BACKENDS
from tempre.config.dataset import FORMATS
from tempre.config.key_marks import Changes, OnlyFor, keys_that_change, only_for
from tempre.errors import TempreError
from tempre.supervised.chosen_settings import GRID, WEIGHTS
from tempre.util.validation import validate

API = {"backend": "openai", "id": "m", "base_url": "http://localhost:1/v1"}


class LaterModel(Model):
    top_k: int = 0
    effort: Annotated[str, Changes.SERVER] = "low"
    patience: Annotated[int, Changes.NOTHING, OnlyFor("openai")] = 0


class LaterSystem(Supervised):
    dropout: float = 0.1
    warm_up: Annotated[int, Changes.TRAINING] = 0
    workers: Annotated[int, Changes.NOTHING] = 0


def config(**sections):
    return Config(datasets={"d": Dataset(format="e3c", split="test")}, **sections)


def test_a_models_key_enters_the_journals_key_and_the_job_unless_it_changes_nothing():
    def keys(model):
        settings = stage_settings("prompt", config(models={"m": model}), model="m", prompt="cot")
        return Weights("m", "main").identity(model), settings["model"]

    today = keys(Model(**API))
    assert keys(LaterModel(**API)) == keys(LaterModel(**API, top_k=0, patience=3)) == today
    for change in ({"top_k": 5}, {"effort": "high"}):
        assert keys(LaterModel(**API, **change)) == tuple(each | change for each in today)


def test_a_supervised_systems_key_repeats_the_stages_that_its_mark_names():
    def stages(system):
        settings, names = config(supervised={"s": system}), {"dataset": "d", "system": "s"}
        return [stage_settings(name, settings, **names) for name in ("examples", "tune", "train")]

    def changed(**keys):
        later, today = stages(LaterSystem(id="a", **keys)), stages(Supervised(id="a"))
        return [new != old for new, old in zip(later, today, strict=True)]

    assert changed() == changed(workers=4) == [False, False, False]
    assert changed(warm_up=5) == [False, True, True]
    assert changed(dropout=0.2) == [True, True, True]


def test_a_key_is_refused_where_its_mark_does_not_name_the_backend():
    with pytest.raises(TempreError, match="'patience' is for the backend openai"):
        validate(LaterModel, {"id": "a", "patience": 1}, "config")


@pytest.mark.parametrize(("section", "known"), [(Dataset, FORMATS), (Model, BACKENDS)])
def test_the_marks_name_formats_and_backends_that_exist(section, known):
    named = {name for key in section.model_fields for name in only_for(section, key)}
    assert named and named <= {*known}


@pytest.mark.parametrize(
    ("section", "marks_that_suffice", "with_code_of_their_own"),
    [
        (
            Dataset,
            [Changes.SAMPLE, Changes.PAIRS, Changes.TRAINING_NOTES],
            {"path", "pair_list", "predictions", "unlabelled"},
        ),
        (Model, [Changes.SERVER, Changes.PROMPTING_JOBS], {"id", "revision", "adapter"}),
        (Supervised, [Changes.TRAINING], {"id", "revision", *GRID, WEIGHTS}),
    ],
)
def test_no_key_has_a_mark_that_nothing_acts_on(
    section, marks_that_suffice, with_code_of_their_own
):
    """Such a key would leave stale results. Drop its mark, or write its code and list it here."""
    covered = keys_that_change(section, Changes.EVERYTHING, Changes.NOTHING, *marks_that_suffice)
    assert section.model_fields.keys() - covered == with_code_of_their_own


@pytest.mark.parametrize("section", [Dataset, Model, Supervised])
def test_no_mark_lies_in_an_inner_annotation_where_it_would_be_missed(section):
    for key, field in section.model_fields.items():
        assert "Changes." not in repr(field.annotation), key
        assert "OnlyFor" not in repr(field.annotation), key
