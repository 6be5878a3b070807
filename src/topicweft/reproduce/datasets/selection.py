"""Turn what a loader yields into the corpus of one run."""

import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError
from topicweft.reproduce.datasets.records import seeded_sample
from topicweft.text.sentences import split_sentences

log = logging.getLogger(__name__)

_MIN_SENTENCES = 2
_LEAST_HELD_OUT_SHARE = 0.2


def split_passages(document: Document) -> Document:
    """Split a document whose "sentences" are still whole passages. A sentence takes its passage's label."""
    passages = [split_sentences(passage) for passage in document.sentences]
    labels = document.sentence_labels
    if labels is not None:
        labels = tuple(label for label, sentences in zip(labels, passages, strict=True) for _ in sentences)
    return replace(document, sentences=tuple(s for sentences in passages for s in sentences), sentence_labels=labels)


def structure_corpus(documents: Iterable[Document], size: int | None, seed: int) -> Corpus:
    """A sample of the documents that have an order to learn from, as in the strTM paper."""
    corpus = Corpus(seeded_sample(_long_enough(documents), size, seed))
    if not corpus:
        raise InputError(f"no document has {_MIN_SENTENCES} sentences or more, so there is no structure to learn")
    return corpus


def _long_enough(documents: Iterable[Document]) -> Iterator[Document]:
    kept = dropped = 0
    for document in documents:
        if len(document.sentences) >= _MIN_SENTENCES:
            kept += 1
            yield document
        else:
            dropped += 1
    log.info("%d documents have %d sentences or more; dropped %d that do not", kept, _MIN_SENTENCES, dropped)


def hold_out(
    documents: Iterable[Document], size: int | None, held_size: int | None, seed: int
) -> tuple[Corpus, Corpus]:
    """Up to `size` documents to train on, and up to `held_size` of the rest. At least a fifth is spared for those."""
    drawn = seeded_sample(documents, size + held_size if size and held_size else None, seed)
    spared = min(math.ceil(_LEAST_HELD_OUT_SHARE * len(drawn)), held_size or len(drawn))
    training = drawn[: len(drawn) - spared][:size]
    rest = drawn[len(training) :][:held_size]
    trained_on = {document.text for document in training}
    held_out = [document for document in rest if document.text not in trained_on]
    log.info(
        "held out %d documents, after dropping %d copies of training ones", len(held_out), len(rest) - len(held_out)
    )
    if not training or not held_out:
        raise InputError("too few distinct documents to hold some out: add more, or set data.reference to wikipedia")
    return Corpus(training), Corpus(held_out)
