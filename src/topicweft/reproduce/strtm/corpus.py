"""Prepare a corpus as the strTM paper does, number its labels, and fix its splits."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.io import read_corpus
from topicweft.reproduce.datasets.records import label_set, with_document_labels
from topicweft.runtime.files import read_json, write_json
from topicweft.text.duplicates import near_duplicate_groups
from topicweft.text.stop_words import stop_words_of
from topicweft.text.terms import choose_words, word_ids
from topicweft.text.tokens import tokenize

log = logging.getLogger(__name__)

DEVELOPMENT, ORDERING_TEST = 0, 1  # two of the fifths
NO_LABEL = -1
_TOPICS_WITHOUT_LABELS = 8


def fifths(corpus: Corpus, groups: np.ndarray | None = None) -> np.ndarray:
    """(D,) each document's fifth, from 0 to 4. Defaults are chosen on DEVELOPMENT, and results reported on the rest.

    It is a hash of the smallest id in the document's group of near-duplicates. So the fifths are only about equal,
    but a document keeps its fifth when the corpus is shuffled, or cut in a way that spares its group.
    """
    groups = near_duplicate_groups(corpus) if groups is None else groups
    smallest: dict[int, str] = {}
    for group, document in zip(groups, corpus, strict=True):
        smallest[group] = min(smallest.get(group, document.id), document.id)
    digests = (hashlib.sha256(smallest[group].encode(errors="replace")).digest() for group in groups)
    return np.array([int.from_bytes(digest) % 5 for digest in digests], dtype=int)


def ordering_split(corpus: Corpus, fifth: np.ndarray) -> tuple[Corpus, Corpus]:
    """The reported 80/20 split, as (train, test). No test document is a development document."""
    return _split(corpus, fifth != ORDERING_TEST, fifth == ORDERING_TEST)


def development_split(corpus: Corpus, fifth: np.ndarray) -> tuple[Corpus, Corpus]:
    """For choosing settings: test on the development fifth, and keep the ordering test documents out altogether."""
    return _split(corpus, (fifth != DEVELOPMENT) & (fifth != ORDERING_TEST), fifth == DEVELOPMENT)


def _split(corpus: Corpus, train: np.ndarray, test: np.ndarray) -> tuple[Corpus, Corpus]:
    return corpus.take(np.flatnonzero(train)), corpus.take(np.flatnonzero(test))


@dataclass(frozen=True)
class Prepared:
    corpus: Corpus
    fifth: np.ndarray  # (D,)
    group: np.ndarray  # (D,) near-duplicates share a number
    labels: list[str]
    n_topics: int

    def sample(self, most: int | None) -> "Prepared":
        kept = np.sort(np.random.default_rng(0).permutation(len(self.corpus))[:most])
        return replace(self, corpus=self.corpus.take(kept), fifth=self.fifth[kept], group=self.group[kept])

    def annotated(self, among: np.ndarray) -> Corpus:
        """Those of the (D,) chosen documents that have a labelled sentence."""
        chosen = self.corpus.take(np.flatnonzero(among))
        return Corpus(document for document in chosen if label_set(document.sentence_labels))


def prepare_corpus(source: Path, corpus: Path, plan: Path, n_topics: int | None) -> None:
    given = read_corpus(source)
    documents = with_document_labels(Corpus(document for document in given if len(document.sentences) > 1))
    log.info("left out %d documents of fewer than 2 sentences, as the paper does", len(given) - len(documents))
    group = near_duplicate_groups(documents)
    fifth = fifths(documents, group)
    if not {DEVELOPMENT, ORDERING_TEST} < set(fifth.tolist()):
        raise InputError(
            f"{source} is too small to split into fifths: "
            f"it has {len(set(group.tolist()))} distinct documents of 2 or more sentences"
        )
    n_topics = n_topics or len(label_names(documents)) or _TOPICS_WITHOUT_LABELS
    documents.save(corpus)
    statistics = _statistics(documents, fifth)
    write_json(plan, {"n_topics": n_topics, "statistics": statistics, "fifth": fifth.tolist(), "group": group.tolist()})


def read_prepared(corpus: Path, plan: Path) -> Prepared:
    documents, saved = read_corpus(corpus), read_json(plan)
    fifth, group = np.array(saved["fifth"]), np.array(saved["group"])
    return Prepared(documents, fifth, group, label_names(documents), saved["n_topics"])


def _statistics(corpus: Corpus, fifth: np.ndarray) -> dict[str, Any]:
    tokens = tokenize(corpus)
    words = choose_words(tokens, stop_words_of("en"), min_documents=2)
    labels = true_labels(corpus, label_names(corpus))
    n_labelled = sum(bool(label_set(document.sentence_labels)) for document in corpus)
    return {
        "documents": len(corpus),
        "vocabulary": len(words),
        "sentences_per_document": len(labels) / len(corpus),
        "labelled_documents": n_labelled,
        "labelled_sentences_per_document": np.count_nonzero(labels != NO_LABEL) / n_labelled if n_labelled else None,
        "tokens_per_sentence": np.count_nonzero(word_ids(tokens, words) >= 0) / len(labels),
        "labels": len(label_names(corpus)),
        "development_documents": int(np.count_nonzero(fifth == DEVELOPMENT)),
    }


def label_names(corpus: Corpus) -> list[str]:
    """Every label that a document or a sentence has, sorted. Label numbers point into this list."""
    on_sentences = {label for document in corpus for label in document.sentence_labels or () if label is not None}
    return sorted(on_sentences.union(corpus.labels))


def label_numbers(labels: Sequence[str | None], names: Sequence[str]) -> np.ndarray:
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(label, NO_LABEL) for label in labels], dtype=int)


def true_labels(corpus: Corpus, names: Sequence[str]) -> np.ndarray:
    """(S,) each sentence's label number, or NO_LABEL."""
    labels = [label for document in corpus for label in document.sentence_labels or [None] * len(document.sentences)]
    return label_numbers(labels, names)


def sentence_documents(corpus: Corpus) -> np.ndarray:
    """(S,) the document that each sentence is in."""
    return np.repeat(np.arange(len(corpus)), [len(document.sentences) for document in corpus])


def sentences_of(corpus: Corpus) -> list[str]:
    return [text for document in corpus for text in document.sentences]
