"""The `data` section of the config."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from topicweft.errors import suggest
from topicweft.settings import Name, Section
from topicweft.settings.reading import ReadOptions

Kind = Literal["structure", "phrases"]
PaperCorpus = Literal["Ads", "Review", "20 Newsgroups", "PubMed", "Mathematics", "Chemistry", "Argentina"]

BUILT_IN_SUBJECTS = ("mathematics", "chemistry", "argentina")
BUILT_IN_CORPORA: dict[Kind, tuple[str, ...]] = {
    "structure": ("pubmed", "samd", "mred", "hotels", "ads", "imdb"),
    "phrases": ("pubmed", "newsgroups", *BUILT_IN_SUBJECTS),
}


class OwnCorpus(ReadOptions):
    path: str
    """A file or folder in any form that `read_corpus` takes."""
    title: str | None = None
    """What tables call it. By default, its name."""
    original: PaperCorpus | None = None
    """Declares that it is this corpus of a paper's own, so that tables compare the two and mark no stand-in."""
    sentence_labels: bool | None = None
    """Whether it has sentence labels to score against. By default, whether a JSON record in the file has them."""


class Subject(Section):
    """An article belongs to the subject if it meets any of the conditions that are given."""

    titles: str | None = None
    """A file with one article title a line."""
    category: str | None = None
    """A category whose articles belong. It needs `wikipedia_dump`."""
    depth: NonNegativeInt = 2
    """How many levels of subcategories belong as well."""
    words: list[str] = Field(default_factory=list)
    """Strings to look for, in their own case, in an article's first 500 characters."""

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.titles or self.category or self.words):
            raise ValueError("give titles, a category or words")
        return self


class SizeCaps(Section):
    structure: dict[Name, PositiveInt | None] = Field(default_factory=dict)
    """The most documents to draw from each named corpus for strTM. By default, all."""
    phrases: dict[Name, PositiveInt | None] = Field(default_factory=dict)
    """The most documents to draw from each named corpus for PhraseCTM. By default, all."""
    held_out: PositiveInt | None = None
    """The most documents in a held-out reference. By default, all that are not trained on."""


class DataSettings(Section):
    reference: Literal["held-out", "wikipedia"] = "held-out"
    """What NPMI is counted in: documents of the same corpus that no model saw, or Wikipedia."""
    max_documents: SizeCaps = SizeCaps()
    """Size caps for each corpus."""
    seed: NonNegativeInt = 0
    """Decides the order of the documents, and so which of them a size cap keeps."""
    own: dict[Name, OwnCorpus] = Field(default_factory=dict)
    """Your own corpora by name. Either paper's experiments can use them."""
    pubmed_files: list[str] = Field(default_factory=list)
    """NLM baseline and update files, or patterns with `*`, oldest first. They replace the built-in abstracts."""
    wikipedia_dump: list[str] = Field(default_factory=list)
    """A pages-articles dump or its parts, or patterns with `*`. It replaces the built-in sample."""
    subjects: dict[Name, Subject] = Field(default_factory=dict)
    """Corpora of Wikipedia articles by name: new ones, or new definitions of the three that are built in."""

    def corpus_names(self, kind: Kind) -> set[str]:
        return {*BUILT_IN_CORPORA[kind], *self.own, *(self.subjects if kind == "phrases" else ())}

    @model_validator(mode="after")
    def _names_are_sound(self) -> Self:
        built_in = {name for names in BUILT_IN_CORPORA.values() for name in names}
        # Names become file names, which some systems compare without case.
        taken = built_in | {name.lower() for name in self.subjects}
        if clashes := sorted(name for name in self.own if name.lower() in taken):
            raise ValueError(f"own.{clashes[0]} has the name of a built-in corpus or a subject; choose another")
        for name, subject in self.subjects.items():
            if name.lower() in built_in and name not in BUILT_IN_SUBJECTS:
                raise ValueError(f"subjects.{name} has the name of a built-in corpus; choose another")
            if subject.category and not self.wikipedia_dump:
                raise ValueError(f"subjects.{name}.category needs wikipedia_dump: the sample has no categories")
        for kind in BUILT_IN_CORPORA:
            known = self.corpus_names(kind)
            if unknown := sorted(getattr(self.max_documents, kind).keys() - known):
                raise ValueError(f"max_documents.{kind} has no corpus {unknown[0]!r}; {suggest(unknown[0], known)}")
        return self
