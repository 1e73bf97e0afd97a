"""What the config, the templates and the report know of each strategy, without importing it."""

from typing import Literal, NamedTuple

from tempre.core.relations import Relation

RELATIONS = tuple(map(str, Relation))


class Traits(NamedTuple):
    """How a strategy asks, and which keys of a prompt it takes."""

    description: str
    """The sentence that explains the strategy in the report."""
    questions_file: str = "questions.yaml"
    """The file in `config/prompts/` with the wording of its questions."""
    questions: tuple[str, ...] = RELATIONS
    """The names of the questions that a prompt's `questions` may reword."""
    names_mentions: Literal["always", "optionally", "never"] = "always"
    """Whether the question or statement about a relation names the two mentions."""
    answers: Literal["generate", "score"] = "generate"
    """The default of a prompt's `answers`."""
    marks_mentions: bool = False
    """Whether it always marks the mentions in the note."""
    is_whole_note: bool = False
    """Whether one written reply covers many pairs."""
    is_two_way: bool = False
    """Whether it asks each pair in both directions, and joins the two answers."""
    obstacle_to_training: str | None = "only a multiple choice can be learned"
    """Why a system of the kind lora cannot learn it, or None if it can."""


_WRITTEN = "its answers are written and have no probabilities"

TRAITS = {
    "batchqa": Traits(
        "For each pair, one message holds the note and a yes/no question for every relation.",
        obstacle_to_training="each of its five answers depends on the model's earlier ones",
    ),
    "cot": Traits(
        "For each pair, a conversation (chain of thought) first asks whether the two mentions are "
        "the same event, and then asks a yes/no question for each relation in turn.",
        questions=(*RELATIONS, "same_event"),
        obstacle_to_training="each of its questions depends on the model's earlier replies",
    ),
    "choice": Traits(
        "For each pair, one multiple-choice question has a letter for each relation.",
        questions_file="options.yaml",
        questions=(*RELATIONS, "which"),
        names_mentions="optionally",
        obstacle_to_training=None,
    ),
    "compact": Traits(
        "The note comes with a list of the relations, and each pair is then one short "
        "multiple-choice question.",
        questions_file="statements.yaml",
        questions=(*RELATIONS, "which"),
        names_mentions="never",
        answers="score",
        marks_mentions=True,
        obstacle_to_training=None,
    ),
    "two-way": Traits(
        "The mentions are numbered in the note. Each pair is one short question with a word as its "
        "answer, and is asked in both directions. The two answers are joined.",
        questions_file="words.yaml",
        questions=("word", "same_time"),
        names_mentions="never",
        answers="score",
        marks_mentions=True,
        is_two_way=True,
        obstacle_to_training="its answer comes from two replies",
    ),
    "graph": Traits(
        "One request lists many pairs of a note, and the model writes a relation for each.",
        questions_file="statements.yaml",
        names_mentions="never",
        marks_mentions=True,
        is_whole_note=True,
        obstacle_to_training=_WRITTEN,
    ),
    "axis": Traits(
        "The model gives each mention of a note a place on a time axis, and the relations follow "
        "from those places.",
        questions_file="statements.yaml",
        questions=(),
        marks_mentions=True,
        is_whole_note=True,
        obstacle_to_training=_WRITTEN,
    ),
}
QUESTIONS = tuple(dict.fromkeys(name for each in TRAITS.values() for name in each.questions))
