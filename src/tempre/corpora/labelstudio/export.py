"""The parts of a Label Studio export that are read: tasks, annotations and their results."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, ConfigDict, Field, model_validator

from tempre.corpora.common.files import MAX_FILE_BYTES, decode, read_bytes
from tempre.corpora.jsonl import Id, Text, parse_json
from tempre.errors import TempreError
from tempre.util.validation import Lenient, one_of, validate

Direction = Literal["right", "left", "bi"]
Offset = Annotated[int | Any, Field(union_mode="left_to_right")]
"""A number in a Text tag, and a path in a HyperText tag."""
BY_A_PERSON = ("submitted", "updated", "accepted", "fixed_and_accepted")
BY_A_PROGRAM = ("imported", "prediction", "propagated_annotation")
"""The last actions on an annotation, which only the Enterprise edition records."""


class _Object(Lenient):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Value(_Object):
    """The span and the labels that a result gives to a region."""

    start: Offset = None
    end: Offset = None
    text: Any = None
    """The span's words, or the lines that were typed into a TextArea."""
    labels: list[Text] = []


class Result(_Object):
    """A relation, or what one control says of a region or of the whole task."""

    type: str = ""
    id: Id | None = None
    to_name: str = ""
    value: Value = Value()
    from_id: Id | None = None
    to_id: Id | None = None
    direction: Annotated[Direction, one_of(Direction)] = "right"
    labels: list[Text] = []


class User(_Object):
    id: Text = "unnamed"
    email: Text | None = None


class Annotation(_Object):
    """One annotator's or model's results for a task."""

    created_at: Text = ""
    """The time of creation in ISO 8601 and UTC, so that it sorts as text."""
    result: list[Result]
    completed_by: User | Text = "unnamed"
    was_cancelled: bool = Field(False, validation_alias=AliasChoices("was_cancelled", "skipped"))
    ground_truth: bool = False
    lead_time: float | None = None
    """The seconds that a person had it open. None in a file that does not record them."""
    last_action: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: object) -> object:
        """Drop the keys whose value is null, but turn a null `lead_time` into 0.

        That says that nobody spent any time, which a missing key does not.
        """
        if not isinstance(data, dict):
            return data
        untimed = {"lead_time": 0} if "lead_time" in data else {}
        return untimed | {key: value for key, value in data.items() if value is not None}

    @property
    def is_draft(self) -> bool:
        """Tell whether it was imported or copied from a prediction, and nobody has submitted it.

        Label Studio gives such an annotation to the user who imported it, and marks an import as
        ground truth. But only its editor records a time, with each Submit and Update.
        """
        if self.lead_time or self.last_action in BY_A_PERSON:
            return False
        return self.lead_time == 0 or self.last_action in BY_A_PROGRAM

    @property
    def annotator(self) -> str:
        """Return the email or the id of the user who made the annotation."""
        user = self.completed_by
        return user if isinstance(user, str) else user.email or user.id


class Task(_Object):
    """One note in Label Studio, with its data, annotations and predictions."""

    id: Id | None = None
    data: dict[str, Any]
    annotations: list[Annotation] = Field(
        [], validation_alias=AliasChoices("annotations", "completions")
    )
    predictions: list[Annotation | int] = []
    """A model's predictions for the task, of which an export may give only the ids."""


def read_tasks(path: Path) -> Iterator[tuple[str, Task]]:
    """Yield each task of a Label Studio JSON export, with its location for error messages."""
    content = parse_json(decode(read_bytes(path, MAX_FILE_BYTES), path), str(path))
    for number, task in enumerate(content if isinstance(content, list) else [content], start=1):
        place = f"{path}, task number {number}"
        if isinstance(task, dict) and "data" not in task:
            raise TempreError(
                f"{place}: no key 'data'; export the project as JSON, since JSON-MIN and the "
                "other formats leave out the relations"
            )
        yield place, validate(Task, task, place, private=True)
