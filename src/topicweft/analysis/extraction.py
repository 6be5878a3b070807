"""Cut one topic out of a corpus, so that both kinds of model can work together."""

import logging
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError, SettingsError, suggest
from topicweft.models.base import TopicModel, takes_estimators
from topicweft.models.sentence_labels import label_key
from topicweft.models.structure.base import StructureModel

log = logging.getLogger(__name__)


@takes_estimators
def extract(model: TopicModel, corpus: Any, topic: str | int) -> Corpus:
    """The documents cut down to one part's sentences; or with a phrase model, those whose largest topic this is.

    They keep their ids and metadata. Documents without the topic are left out, with a count.

    >>> from topicweft import StrTMPlus, extract
    >>> model = StrTMPlus(3, seed_words={"verdict": ["recommend", "overall"]}).fit("reviews.csv")
    >>> verdicts = extract(model, "reviews.csv", "verdict")

    model: A fitted model.
    corpus: Whatever `read_corpus` takes.
    topic: Its name or its number.
    """
    documents = model.read(corpus)
    number = find_topic(model, topic)
    found = _cut_out(AnnotatedCorpus(model, documents), number)
    if not found:
        raise InputError(f"none of the {len(documents):,} documents has the topic {model.topic_names_[number]!r}")
    log.info(
        "%s of %s documents have the topic %r", f"{len(found):,}", f"{len(documents):,}", model.topic_names_[number]
    )
    return found


@takes_estimators
def subjects_by_part(parts: TopicModel, subjects: TopicModel, corpus: Any) -> pd.DataFrame:
    """A row for each subject and a column for each part, with the subject's mean share of that part's text.

    >>> from topicweft import PhraseCTMPlus, StrTMPlus, subjects_by_part
    >>> parts, subjects = StrTMPlus(3).fit("reviews.csv"), PhraseCTMPlus(3).fit("reviews.csv")
    >>> table = subjects_by_part(parts, subjects, "reviews.csv")

    parts: A fitted structure model.
    subjects: A fitted phrase model.
    corpus: Whatever `read_corpus` takes.
    """
    if not isinstance(parts, StructureModel) or isinstance(subjects, StructureModel):
        raise SettingsError("give a structure model first, and then a phrase model")
    annotated, columns = AnnotatedCorpus(parts, parts.read(corpus)), {}
    for number, name in enumerate(parts.topic_names_):
        shares = subjects.infer(_cut_out(annotated, number))
        columns[name] = shares[shares["status"] == "ok"].iloc[:, 2:].astype(float).mean().to_numpy()
    return pd.DataFrame(columns, index=pd.Index(subjects.topic_names_, name="subject"))


def find_topic(model: TopicModel, topic: str | int) -> int:
    """A name wins over a number."""
    names = model.topic_names_
    if isinstance(topic, str):
        alike = [number for number, name in enumerate(names) if label_key(name) == label_key(topic)]
        if alike:
            return names.index(topic) if topic in names else alike[0]
        if not topic.strip().isdecimal():
            raise SettingsError(f"there is no topic {topic!r}; {suggest(topic, names)}")
        topic = int(topic)
    if not isinstance(topic, Integral) or topic not in range(len(names)):
        raise SettingsError(f"there is no topic {topic!r}; the numbers run from 0 to {len(names) - 1}")
    return int(topic)


def _cut_out(annotated: AnnotatedCorpus, topic: int) -> Corpus:
    corpus, inference = annotated.corpus, annotated.inference
    if not isinstance(annotated.model, StructureModel):
        return corpus.take(np.flatnonzero(annotated.has_known_word & (inference.shares.argmax(axis=1) == topic)))
    chosen = np.split(inference.sentence_topics == topic, annotated.sentence_starts[1:-1])
    positions = [position for position in np.flatnonzero(annotated.has_known_word).tolist() if chosen[position].any()]
    documents = [_keep(corpus[position], np.flatnonzero(chosen[position])) for position in positions]
    return corpus.take(positions).with_documents(documents)


def _keep(document: Document, places: np.ndarray) -> Document:
    labels = document.sentence_labels and tuple(document.sentence_labels[place] for place in places)
    return replace(document, sentences=tuple(document.sentences[place] for place in places), sentence_labels=labels)
