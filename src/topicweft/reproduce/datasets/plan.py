"""The corpora that a config asks for: its `data` section, what each corpus stands for, and what it is made from.

Rule files import this, so it stays light.
"""

import glob
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

import yaml
from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, model_validator

from topicweft.errors import InputError, SettingsError, suggest
from topicweft.reproduce.datasets.records import open_compressed, read_records
from topicweft.runtime.sources import project_root
from topicweft.settings import Name, Section
from topicweft.settings.reading import ReadOptions

Kind = Literal["structure", "phrases"]
PaperCorpus = Literal["Ads", "Review", "20 Newsgroups", "PubMed", "Mathematics", "Chemistry", "Argentina"]


@dataclass(frozen=True)
class CorpusFacts:
    title: str
    stands_for: str | None  # the paper's corpus whose figures go beside ours
    stand_in: bool  # it is compared with that corpus, but is not that corpus
    sentence_labels: bool = False
    candidate: str | None = None  # the corpus as built, if it may be the paper's own; it is a stand-in until counted


def _settled(facts: CorpusFacts) -> CorpusFacts:
    """A corpus is the paper's only if it has as many documents as the paper's Table 1. Only a job can count them."""
    if facts.candidate is None:
        return facts
    strtm, phrasectm = (
        yaml.safe_load((project_root() / "config" / "papers" / f"{paper}.yaml").read_bytes())["table1"]
        for paper in ("strtm", "phrasectm")
    )
    printed = {name: row["documents"] for name, row in strtm.items()}
    printed |= {name: row[phrasectm["columns"].index("documents")] for name, row in phrasectm["rows"].items()}
    n_documents = sum("sentences" in record for record in read_records(Path(facts.candidate)))
    return replace(facts, stand_in=n_documents != printed[facts.stands_for])


SettledFacts = Annotated[CorpusFacts, AfterValidator(_settled)]
Corpora = dict[str, SettledFacts]

_BUILT_IN: dict[tuple[Kind, str], CorpusFacts] = {
    ("structure", "pubmed"): CorpusFacts("PubMed", "Ads", stand_in=True, sentence_labels=True),
    ("structure", "samd"): CorpusFacts("SAMD", "Ads", stand_in=True, sentence_labels=True),
    ("structure", "mred"): CorpusFacts("MReD", "Ads", stand_in=True, sentence_labels=True),
    ("structure", "hotels"): CorpusFacts("Hotels", "Review", stand_in=True, sentence_labels=True),
    ("structure", "tvs"): CorpusFacts("TV reviews", None, stand_in=False, sentence_labels=True),
    ("structure", "boots"): CorpusFacts("Boot reviews", None, stand_in=False, sentence_labels=True),
    ("structure", "bags"): CorpusFacts("Bag reviews", None, stand_in=False, sentence_labels=True),
    ("structure", "ads"): CorpusFacts("Apartment ads", "Ads", stand_in=True),
    ("structure", "imdb"): CorpusFacts("IMDB", "Review", stand_in=True),
    ("phrases", "newsgroups"): CorpusFacts("20 Newsgroups", "20 Newsgroups", stand_in=False),
    ("phrases", "pubmed"): CorpusFacts("PubMed", "PubMed", stand_in=True),
    ("phrases", "mathematics"): CorpusFacts("Mathematics", "Mathematics", stand_in=True),
    ("phrases", "chemistry"): CorpusFacts("Chemistry", "Chemistry", stand_in=True),
    ("phrases", "argentina"): CorpusFacts("Argentina", "Argentina", stand_in=True),
    ("phrases", "imdb"): CorpusFacts("IMDB", None, stand_in=False),
    ("phrases", "agnews"): CorpusFacts("AG News", None, stand_in=False),
    ("phrases", "banking"): CorpusFacts("Banking", None, stand_in=False),
    ("phrases", "stackoverflow"): CorpusFacts("Stack Overflow", None, stand_in=False),
}
TITLE_LISTS = {"mathematics": "mathematics-titles", "chemistry": "chemistry-titles"}  # datasets in the catalogue
BUILT_IN_SUBJECTS = ("mathematics", "chemistry", "argentina")


class OwnCorpus(ReadOptions):
    path: str
    """A file or folder in any form that `read_corpus` takes."""
    title: str | None = None
    """What tables call it. By default, its name."""
    original: PaperCorpus | None = None
    """The paper's corpus that this one is, so that tables compare the two. They mark it as a stand-in unless it has as
    many documents as the paper's Table 1."""
    sentence_labels: bool | None = None
    """Whether it has sentence labels to score against. By default, whether a JSON record in the file has them."""
    keep: list[str] | str = Field(default_factory=list)
    """Columns to copy into the tables and reports of its analysis, or `all`."""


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
    authors: dict[Literal["mathematics", "chemistry", "argentina"], str] = Field(default_factory=dict)
    """For any of those three corpora, the address or the path of the PhraseCTM author's own file, to replace ours."""
    subjects: dict[Name, Subject] = Field(default_factory=dict)
    """Corpora of Wikipedia articles by name: new ones, or new definitions of the three that are built in."""

    def corpus_names(self, kind: Kind) -> set[str]:
        built_in = [name for its_kind, name in _BUILT_IN if its_kind == kind]
        return {*built_in, *self.own, *(self.subjects if kind == "phrases" else ())}

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        built_in = {name for _, name in _BUILT_IN}
        # Names become file names, which some systems compare without case.
        taken = built_in | {name.lower() for name in self.subjects}
        if clashes := sorted(name for name in self.own if name.lower() in taken):
            raise ValueError(f"own.{clashes[0]} has the name of a built-in corpus or a subject; choose another")
        for name, subject in self.subjects.items():
            if name.lower() in built_in and name not in BUILT_IN_SUBJECTS:
                raise ValueError(f"subjects.{name} has the name of a built-in corpus; choose another")
            if subject.category and not self.wikipedia_dump:
                raise ValueError(f"subjects.{name}.category needs wikipedia_dump: the sample has no categories")
        for kind in get_args(Kind):
            known = self.corpus_names(kind)
            if unknown := sorted(getattr(self.max_documents, kind).keys() - known):
                raise ValueError(f"max_documents.{kind} has no corpus {unknown[0]!r}; {suggest(unknown[0], known)}")
        return self


def check_corpus_name(name: str, kind: Kind, data: DataSettings) -> None:
    if name not in (known := data.corpus_names(kind)):
        raise SettingsError(f"there is no {kind} corpus {name!r}; {suggest(name, known)} (data.own adds your own)")


def corpus_facts(name: str, kind: Kind, data: DataSettings, folder: str = "corpora") -> CorpusFacts:
    """`folder` is where the run builds its corpora."""
    check_corpus_name(name, kind, data)
    built = f"{folder}/{kind}/{name}.jsonl"
    if own := data.own.get(name):
        labelled = own.sentence_labels
        if labelled is None:
            labelled = kind == "structure" and _has_sentence_labels(Path(own.path).expanduser())
        return CorpusFacts(own.title or name, own.original, bool(own.original), labelled, own.original and built)
    facts = _BUILT_IN.get((kind, name), CorpusFacts(name, None, stand_in=False))
    is_whole = data.wikipedia_dump and name in TITLE_LISTS and name not in data.subjects
    return replace(facts, candidate=built) if is_whole or name in data.authors else facts


@cache
def _has_sentence_labels(path: Path) -> bool:
    if path.is_dir():
        return any(map(_has_sentence_labels, path.rglob("*.json*")))
    with open_compressed(path) as lines:
        return any(map(re.compile(rb'"sentence_labels"\s*:\s*\[').search, lines))


@dataclass(frozen=True)
class CorpusRecipe:
    """All that decides a corpus's documents, so that no other setting reruns it."""

    name: str
    datasets: tuple[str, ...]  # the first holds the text, and a second one a list of titles
    own: OwnCorpus | None = None
    subject: Subject | None = None


def corpus_recipe(name: str, kind: Kind, data: DataSettings) -> CorpusRecipe:
    check_corpus_name(name, kind, data)
    if name in data.own:
        return CorpusRecipe(name, (f"own/{name}",), own=data.own[name])
    if name in data.authors:
        return CorpusRecipe(name, (f"authors/{name}",))
    if name in data.subjects:
        subject = data.subjects[name]
        titles = [f"titles/{name}"] if subject.titles else []
        return CorpusRecipe(name, (wikipedia_dataset(data), *titles), subject=subject)
    if name in TITLE_LISTS:
        return CorpusRecipe(name, (wikipedia_dataset(data), TITLE_LISTS[name]))
    if name in BUILT_IN_SUBJECTS:
        return CorpusRecipe(name, (wikipedia_dataset(data),), subject=Subject(words=["Argentin", "Buenos Aires"]))
    return CorpusRecipe(name, (pubmed_dataset(data) if name == "pubmed" else name,))


def wikipedia_dataset(data: DataSettings) -> str:
    return "full/wikipedia" if data.wikipedia_dump else "wikipedia"


def pubmed_dataset(data: DataSettings) -> str:
    return "full/pubmed" if data.pubmed_files else "pubmed"


def local_files(dataset: str, data: DataSettings) -> list[str]:
    """The user's files behind a dataset. One with no slash in its name is in the catalogue, and has none."""
    group, _, name = dataset.rpartition("/")
    if group == "full":
        patterns = data.pubmed_files if name == "pubmed" else data.wikipedia_dump
    elif group == "authors":
        patterns = [source for key, source in data.authors.items() if key == name and "://" not in source]
    elif group == "own":
        patterns = [data.own[name].path]
    else:
        patterns = [str(data.subjects[name].titles)] if group else []
    return [file for pattern in patterns for file in _matching_files(Path(pattern).expanduser())]


def check_local_files(data: DataSettings) -> None:
    """Name a missing file before any job starts."""
    titles = [f"titles/{name}" for name, subject in data.subjects.items() if subject.titles]
    for dataset in (
        "full/pubmed",
        "full/wikipedia",
        *titles,
        *(f"own/{name}" for name in data.own),
        *(f"authors/{name}" for name in data.authors),
    ):
        local_files(dataset, data)


def _matching_files(pattern: Path) -> list[str]:
    if pattern.is_dir():
        paths = [path for path in pattern.rglob("*") if not path.name.startswith(".")]
    else:
        paths = [pattern] if pattern.exists() else [*map(Path, glob.glob(str(pattern)))]  # noqa: PTH207
    if files := sorted(str(path) for path in paths if path.is_file() and path.suffix != ".md5"):
        return files
    raise InputError(f"the config's data section names {pattern}, but there is no such file in {Path.cwd()}")
