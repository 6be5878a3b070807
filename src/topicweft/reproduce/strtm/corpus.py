"""Prepare a corpus as the strTM paper does, and fix its splits."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError
from topicweft.files import read_json, write_json
from topicweft.io import read_corpus
from topicweft.reproduce.scores.annotation import NO_LABEL, label_names, true_labels
from topicweft.reproduce.scores.splits import DEVELOPMENT, ORDERING_TEST, fifths
from topicweft.text.duplicates import near_duplicate_groups
from topicweft.text.stop_words import resolve_stop_words
from topicweft.text.tokens import choose_words, tokenize, word_ids

log = logging.getLogger(__name__)

_TOPICS_WITHOUT_LABELS = 8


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
        return Corpus(document for document in chosen if _own_labels(document))


def prepare_corpus(source: Path, corpus: Path, plan: Path, n_topics: int | None) -> None:
    given = read_corpus(source)
    documents = Corpus(document for document in given if len(document.sentences) > 1)
    log.info("left out %d documents of fewer than 2 sentences, as the paper does", len(given) - len(documents))
    if not documents.labels:
        documents = Corpus(replace(document, labels=_own_labels(document)) for document in documents)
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


def _own_labels(document: Document) -> tuple[str, ...]:
    return tuple(sorted({label for label in document.sentence_labels or () if label is not None}))


def _statistics(corpus: Corpus, fifth: np.ndarray) -> dict[str, Any]:
    tokens = tokenize(corpus)
    words = choose_words(tokens, resolve_stop_words("en"), min_documents=2)
    labels = true_labels(corpus, label_names(corpus))
    n_labelled = sum(bool(_own_labels(document)) for document in corpus)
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
