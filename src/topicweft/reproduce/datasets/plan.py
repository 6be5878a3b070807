"""Which sources each corpus is made from. Rule files import this, so it stays light."""

import glob
from dataclasses import dataclass
from pathlib import Path

from topicweft.errors import InputError
from topicweft.reproduce.config.data import BUILT_IN_SUBJECTS, DataSettings, Kind, OwnCorpus, Subject
from topicweft.reproduce.datasets.facts import TITLE_LISTS, check_corpus_name

_ARGENTINA = Subject(words=["Argentin", "Buenos Aires"])


@dataclass(frozen=True)
class Recipe:
    """All that decides a corpus's documents, so that no other setting reruns it."""

    name: str
    datasets: tuple[str, ...]  # the first holds the text, and a second one a list of titles
    own: OwnCorpus | None = None
    subject: Subject | None = None


def recipe(name: str, kind: Kind, data: DataSettings) -> Recipe:
    check_corpus_name(name, kind, data)
    if name in data.own:
        return Recipe(name, (f"own/{name}",), own=data.own[name])
    if name in data.subjects:
        subject = data.subjects[name]
        titles = [f"titles/{name}"] if subject.titles else []
        return Recipe(name, (wikipedia_dataset(data), *titles), subject=subject)
    if name in TITLE_LISTS:
        return Recipe(name, (wikipedia_dataset(data), TITLE_LISTS[name]))
    if name in BUILT_IN_SUBJECTS:
        return Recipe(name, (wikipedia_dataset(data),), subject=_ARGENTINA)
    return Recipe(name, (pubmed_dataset(data) if name == "pubmed" else name,))


def wikipedia_dataset(data: DataSettings) -> str:
    return "full/wikipedia" if data.wikipedia_dump else "wikipedia"


def pubmed_dataset(data: DataSettings) -> str:
    return "full/pubmed" if data.pubmed_files else "pubmed"


def local_files(dataset: str, data: DataSettings) -> list[str]:
    """The user's files behind a dataset. One with no slash in its name is in the catalogue, and has none."""
    group, _, name = dataset.rpartition("/")
    if group == "full":
        patterns = data.pubmed_files if name == "pubmed" else data.wikipedia_dump
    elif group == "own":
        patterns = [data.own[name].path]
    else:
        patterns = [str(data.subjects[name].titles)] if group else []
    return [file for pattern in patterns for file in _matching_files(Path(pattern).expanduser())]


def check_local_files(data: DataSettings) -> None:
    """Name a missing file before any job starts."""
    titles = [f"titles/{name}" for name, subject in data.subjects.items() if subject.titles]
    for dataset in ("full/pubmed", "full/wikipedia", *titles, *(f"own/{name}" for name in data.own)):
        local_files(dataset, data)


def _matching_files(pattern: Path) -> list[str]:
    if pattern.is_dir():
        paths = [path for path in pattern.rglob("*") if not path.name.startswith(".")]
    else:
        paths = [pattern] if pattern.exists() else [*map(Path, glob.glob(str(pattern)))]  # noqa: PTH207
    if files := sorted(str(path) for path in paths if path.is_file() and path.suffix != ".md5"):
        return files
    raise InputError(f"the config's data section names {pattern}, but there is no such file in {Path.cwd()}")
