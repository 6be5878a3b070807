"""What tables say about each corpus. Rule files import this, so it stays light."""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from topicweft.errors import SettingsError, suggest
from topicweft.reproduce.config.data import DataSettings, Kind
from topicweft.reproduce.datasets.records import open_compressed


@dataclass(frozen=True)
class CorpusFacts:
    title: str
    stands_for: str | None  # the paper's corpus whose figures go beside ours
    stand_in: bool  # it is compared with that corpus, but is not that corpus
    sentence_labels: bool = False


_BUILT_IN = {
    ("structure", "pubmed"): CorpusFacts("PubMed", "Ads", stand_in=True, sentence_labels=True),
    ("structure", "samd"): CorpusFacts("SAMD", "Ads", stand_in=True, sentence_labels=True),
    ("structure", "mred"): CorpusFacts("MReD", "Ads", stand_in=True, sentence_labels=True),
    ("structure", "hotels"): CorpusFacts("Hotels", "Review", stand_in=True, sentence_labels=True),
    ("structure", "ads"): CorpusFacts("Apartment ads", "Ads", stand_in=True),
    ("structure", "imdb"): CorpusFacts("IMDB", "Review", stand_in=True),
    ("phrases", "newsgroups"): CorpusFacts("20 Newsgroups", "20 Newsgroups", stand_in=False),
    ("phrases", "pubmed"): CorpusFacts("PubMed", "PubMed", stand_in=True),
    ("phrases", "mathematics"): CorpusFacts("Mathematics", "Mathematics", stand_in=True),
    ("phrases", "chemistry"): CorpusFacts("Chemistry", "Chemistry", stand_in=True),
    ("phrases", "argentina"): CorpusFacts("Argentina", "Argentina", stand_in=True),
}
TITLE_LISTS = {"mathematics": "mathematics-titles", "chemistry": "chemistry-titles"}  # datasets in the catalogue


def check_corpus_name(name: str, kind: Kind, data: DataSettings) -> None:
    if name not in (known := data.corpus_names(kind)):
        raise SettingsError(f"there is no {kind} corpus {name!r}; {suggest(name, known)} (data.own adds your own)")


def corpus_facts(name: str, kind: Kind, data: DataSettings) -> CorpusFacts:
    check_corpus_name(name, kind, data)
    if own := data.own.get(name):
        labelled = own.sentence_labels
        if labelled is None:
            labelled = kind == "structure" and _has_sentence_labels(Path(own.path).expanduser())
        return CorpusFacts(own.title or name, own.original, stand_in=False, sentence_labels=labelled)
    facts = _BUILT_IN.get((kind, name), CorpusFacts(name, None, stand_in=False))
    # Only a whole dump, cut by the author's own list, is the paper's subset.
    if data.wikipedia_dump and name in TITLE_LISTS and name not in data.subjects:
        return replace(facts, stand_in=False)
    return facts


@cache
def _has_sentence_labels(path: Path) -> bool:
    if path.is_dir():
        return any(map(_has_sentence_labels, path.rglob("*.json*")))
    with open_compressed(path) as lines:
        return any(map(re.compile(rb'"sentence_labels"\s*:\s*\[').search, lines))
