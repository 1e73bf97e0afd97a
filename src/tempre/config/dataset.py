"""A dataset's keys: where its corpus lies, which pairs are asked, and who may see it."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final, Literal, Self, get_args
from unicodedata import normalize

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from tempre.config.key_marks import Changes, OnlyFor, refuse_foreign_keys
from tempre.config.reserved_names import BASELINES, GOLD, Name
from tempre.core.languages import Language
from tempre.core.relations import Scheme
from tempre.util import bundle
from tempre.util.validation import Strict, one_of, one_or_several

DEMO_PATH = "builtin:demo"
REFERENCE_PATH = "builtin:reference"

FORMATS = (
    "anafora",
    "brat",
    "e3c",
    "i2b2",
    "jsonl",
    "labelstudio",
    "maccrobat",
    "omnitemp",
    "table",
    "timeml",
    "uima",
)
"""The one list of readers. Each is the name of a module in `tempre.corpora`."""

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[*FORMATS]
Orientation = Literal["text", "annotated"]
PairSet = Literal["gold", "candidates", "listed"]
Rule = Literal["anchors", "consecutive", "dependency", "adjacent", "head"]
LinkMeaning = Literal[
    "before",
    "after",
    "includes",
    "is_included",
    "simultaneous",
    "equal",
    "overlap",
    "vague",
    "ignore",
]
MentionMeaning = Literal["event", "time", "ignore"]
Text = Annotated[str, Field(min_length=1)]

DOWNLOADED = ("e3c", "maccrobat")
IGNORE: Final = "ignore"
PAIR_SETS: tuple[PairSet, ...] = get_args(PairSet)
RULES: tuple[Rule, ...] = get_args(Rule)


def _host(text: str) -> str:
    """Return a host name in lower case, or refuse one with a port, a path or a wildcard."""
    host = text.strip().strip("[]").lower()
    if not re.fullmatch(r"[\w.-]+|[0-9a-f]*(:[0-9a-f]*){2,}", host):
        raise ValueError("give a host alone, such as api.openai.com, without a port, path or *")
    return host


@lru_cache(maxsize=1024)
def type_name(name: str) -> str:
    """Return a label in its standard spelling, so that `Is included` is `IS_INCLUDED`."""
    return re.sub(r"[\s-]+", "_", normalize("NFC", name.strip().upper()))


def _each_once(meanings: dict[str, str]) -> dict[str, str]:
    """Standardise the labels of a mapping, and refuse one that then has two meanings."""
    found: dict[str, str] = {}
    for name, meaning in meanings.items():
        if found.setdefault(type_name(name), meaning) != meaning:
            raise ValueError(
                f"'{name}' has two meanings; letter case does not tell types apart, "
                "so keep one of them"
            )
    return found


def _in_order(known: tuple[str, ...]) -> AfterValidator:
    """Return a validator that puts the chosen names into the order of the known ones."""
    return AfterValidator(lambda chosen: [each for each in known if each in chosen])


class Dataset(Strict):
    format: Annotated[Format, one_of(Format)]
    """How the [corpus](corpora.md) is written."""
    path: Annotated[Text | None, Changes.FILES] = None
    """The corpus's folder or file, or `builtin:demo`. Without it, E3C or MACCROBAT is
    downloaded."""
    language: Annotated[Language, one_of(Language)] = "English"
    """The part of E3C, and the language of sentences."""
    text_path: Annotated[Text | None, OnlyFor("anafora", "labelstudio", "table")] = None
    """The folder with the texts, if they lie apart."""
    note_type: Annotated[Text | None, OnlyFor("anafora")] = None
    """Keep the notes with this word in their name, such as `clinic`. Default: all."""
    link_list: Annotated[Text | None, OnlyFor("timeml")] = None
    """A file of links to take in place of the TLINKs."""
    link_layers: Annotated[list[Text], one_or_several, OnlyFor("uima")] = []
    """The layers with the temporal links, each as `Layer` or `Layer.feature`.
    Default: the only one."""
    annotators: Annotated[list[Text], one_or_several, OnlyFor("labelstudio", "table", "uima")] = []
    """[Whose annotations](corpora.md#several-annotators) of a note are read, in order of
    preference. Default: the curated ones, or the only ones."""
    link_types: Annotated[
        dict[Text, Annotated[LinkMeaning, one_of(LinkMeaning)]], AfterValidator(_each_once)
    ] = {}
    """What [your labels](corpora.md#your-own-labels) for links mean, as in `{Precedes: before}`.
    `ignore` marks a label that is not temporal. Letter case does not matter, and a space or `-`
    equals `_`."""
    mention_types: Annotated[
        dict[Text, Annotated[MentionMeaning, one_of(MentionMeaning)]],
        AfterValidator(_each_once),
        OnlyFor("anafora", "brat", "jsonl", "labelstudio", "maccrobat", "table", "uima"),
    ] = {}
    """What your labels for spans are, as in `{Drug: event, Visit: time, Age: ignore}`."""
    scheme: Annotated[Scheme, one_of(Scheme)] | None = None
    """[What the labels compare](corpora.md#label-schemes). Default: what the format says."""
    split: str | None = None
    """Such as `train` or `test`. Default: all documents."""
    documents: Annotated[
        Annotated[list[Text], Field(min_length=1), one_or_several] | None, Changes.SAMPLE
    ] = None
    """Keep the documents of the split that have these ids. Default: all."""
    max_documents: Annotated[PositiveInt | None, Changes.SAMPLE] = None
    """Keep the first so many of them, by id. Default: all."""
    pairs: Annotated[
        list[Annotated[PairSet, one_of(PairSet)]],
        Field(min_length=1),
        one_or_several,
        _in_order(PAIR_SETS),
        Changes.PAIRS,
    ] = ["gold"]
    """The [pair sets](pairs.md) that are asked."""
    candidate_rules: Annotated[
        list[Annotated[Rule, one_of(Rule)]],
        Field(min_length=1),
        one_or_several,
        _in_order(RULES),
        Changes.PAIRS,
    ] = ["anchors", "consecutive", "adjacent", "head"]
    """The [rules](pairs.md#candidates) that find the set `candidates`."""
    parser: Annotated[Text | None, Changes.PAIRS] = None
    """For `dependency`: the name or the folder of a spaCy model.
    Default: spaCy's small model for the language."""
    pair_list: Annotated[Text | None, Changes.FILES] = None
    """The [sheet or XML file](pairs.md#listed-pairs) behind the set `listed`."""
    scorable_only: Annotated[bool, Changes.PAIRS] = False
    """Ask only the pairs that are also gold."""
    orientation: Annotated[Orientation, one_of(Orientation), Changes.PAIRS] = "text"
    """`text` asks about the earlier mention first. `annotated` keeps the file's direction, which
    can give the answer away."""
    predictions: Annotated[
        dict[Name, Text],
        BeforeValidator(lambda value: {"imported": value} if isinstance(value, str) else value),
        Changes.FILES,
    ] = {}
    """[Files of predictions](scoring.md) or [folders of exports](report.md#exports) to rank with
    the models, as `name: path`. A path alone gets the name `imported`. `builtin:reference` is
    our own systems on MACCROBAT's test cases."""
    train_split: Annotated[Text, Changes.TRAINING_NOTES] = "train"
    """What [supervised systems](containment.md) learn from, and a prompt's examples come from. Both
    are scored on `split`."""
    dev_split: Annotated[Text | None, Changes.TRAINING_NOTES] = None
    """What their settings are chosen on.
    Default: `dev` if the corpus has one, else a fifth of train."""
    max_train_documents: Annotated[PositiveInt | None, Changes.TRAINING_NOTES] = None
    """Keep the first so many notes of train, and as many again of a dev split. The final model
    learns from both, so 10 means up to 20 notes if there is a dev split. Default: all."""
    folds: Annotated[Annotated[int, Field(ge=2, le=100)] | None, Changes.TRAINING_NOTES] = None
    """[Cross-validate](experiments.md#cross-validation) the trained systems on the scored notes,
    in so many folds. Default: they learn from `train_split`."""
    unlabelled: Annotated[Text | None, Changes.FILES] = None
    """For self-training: notes with mentions in [JSON Lines](corpora.md#your-own-notes). Their
    links are not read."""
    restricted: Annotated[bool | None, Changes.NOTHING] = None
    """Keeps the text out of the [report's figures](outputs.md#the-report) and away from
    [other hosts](servers.md#privacy). Default: `true`, except for a download and the demo."""
    allow_hosts: Annotated[
        list[Annotated[str, AfterValidator(_host)]], one_or_several, Changes.NOTHING
    ] = []
    """Hosts that may receive its notes although they are restricted."""

    @property
    def is_public(self) -> bool:
        """Tell whether its text may be shown or sent anywhere.

        Any path can lead to a user's notes.
        """
        if self.restricted is None:
            return self.path in (None, DEMO_PATH)
        return not self.restricted

    @property
    def likely_schemes(self) -> tuple[Scheme, ...]:
        """Return the label schemes that it may have, as far as the config tells.

        The files of `omnitemp` can have either scheme.
        """
        if self.scheme:
            return (self.scheme,)
        return get_args(Scheme) if self.format == "omnitemp" else ("intervals",)

    @property
    def needs_parser(self) -> bool:
        """Tell whether its candidate pairs need a dependency parser."""
        return "candidates" in self.pairs and "dependency" in self.candidate_rules

    def locate(self, path: str, base: Path = Path()) -> Path:
        """Return the file or folder that a path names, which may be the bundled demo."""
        return bundle.DEMO_FORMS[self.format] if path == DEMO_PATH else absolute(path, base)

    def is_demo(self, base: Path) -> bool:
        """Tell whether it is the bundled demo, also where the path names the demo's files."""
        demo_files = {path.resolve() for path in bundle.DEMO_FORMS.values()}
        return bool(self.path) and self.locate(self.path or "", base).resolve() in demo_files

    def locate_unlabelled(self, base: Path) -> Path:
        """Return the file or folder of its unlabelled notes."""
        path = self.unlabelled or ""
        return bundle.DEMO_CORPUS if path == DEMO_PATH else absolute(path, base)

    def part(self, split: str | None, most: int | None = None) -> Self:
        """Return the same dataset with another split, and with at most `most` documents."""
        return self.model_copy(update={"split": split, "documents": None, "max_documents": most})

    def obstacle_to_training(self, self_training: bool) -> str | None:
        """Return why no system can be trained on it, or None if one can."""
        splits = [s.strip().lower() for s in (self.split, self.train_split, self.dev_split) if s]
        if not self.split:
            return "name the 'split' that is scored, so that it is kept out of training"
        if len(set(splits)) < len(splits):
            return "'split', 'train_split' and 'dev_split' must all differ"
        if self_training and not self.unlabelled:
            return "name its notes for self-training as 'unlabelled'"
        return None

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        """Refuse keys that contradict each other, or that lack a key they need."""
        if self.path is None and self.format not in DOWNLOADED:
            raise ValueError(f"the format {self.format} needs a 'path'")
        if self.path == DEMO_PATH and self.format not in bundle.DEMO_FORMS:
            raise ValueError(f"the demo has the formats {' and '.join(bundle.DEMO_FORMS)}")
        refuse_foreign_keys(Dataset, self.model_dump(exclude_defaults=True), "format", self.format)
        if ("listed" in self.pairs) != bool(self.pair_list):
            raise ValueError(
                "the pair set 'listed' and a 'pair_list' go together; give both or neither"
            )
        if self.parser and "dependency" not in self.candidate_rules:
            raise ValueError("'parser' needs 'dependency' among the 'candidate_rules'")
        if self.folds and (self.dev_split or self.max_train_documents):
            raise ValueError(
                "with 'folds', each fold learns from all the others, so leave out 'dev_split' and "
                "'max_train_documents'"
            )
        for name in self.predictions:
            if name.lower() in (*BASELINES, GOLD):
                raise ValueError(f"rename the predictions '{name}': the report uses that name")
        return self


def absolute(path: str, base: Path) -> Path:
    """Resolve a path of the config against `base`, the home folder or the bundled reference."""
    if Path(path).is_relative_to(REFERENCE_PATH):
        return bundle.REFERENCE / Path(path).relative_to(REFERENCE_PATH)
    # Path.expanduser raises on a name like `~data`, which is no user's.
    return base / os.path.expanduser(path)  # noqa: PTH111
