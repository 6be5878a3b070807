"""What the HTML report shows of a corpus, cut to a size that can be sent by mail."""

from typing import Any

import numpy as np

from topicweft.analysis.examples import Excerpts

N_STRETCHES = 10
ORDER_CANDIDATES = 2000  # scoring shuffles is the dearest step, so a large corpus is screened first
_N_EXAMPLES = 5
_N_UNUSUAL = 20
_EXCERPT_CHARACTERS = 1200
_DOCUMENT_CHARACTERS, _DOCUMENT_SENTENCES = 12_000, 200
_SAMPLE_DOCUMENTS, _SAMPLE_CHARACTERS = 2000, 1_500_000


def document_examples(reading: Excerpts) -> list[list[dict[str, Any]]]:
    """For each topic, the opening of its typical documents."""
    return [
        [
            {
                "id": reading.corpus[position].id,
                "share": round(float(reading.inference.shares[position, topic]), 3),
                "text": _excerpt(reading.corpus[position].text),
            }
            for position, _ in examples
        ]
        for topic, examples in enumerate(reading.typical_documents(_N_EXAMPLES))
    ]


def sentence_examples(reading: Excerpts) -> list[list[dict[str, Any]]]:
    owners = np.repeat(np.arange(len(reading.corpus)), np.diff(reading.starts))
    return [
        [{"id": reading.corpus[owners[at]].id, "text": _excerpt(reading.sentences[at])} for at, _ in examples]
        for examples in reading.typical_sentences(_N_EXAMPLES)
    ]


def position_profiles(reading: Excerpts) -> np.ndarray:
    """(topics, stretches): how each topic's sentences spread from the start of their documents to the end.

    Sentence i of n covers the part from i / n to (i + 1) / n, so short documents leave no false peaks.
    """
    lengths = np.diff(reading.starts)
    n = np.repeat(lengths, lengths)
    place = np.arange(len(n)) - np.repeat(reading.starts[:-1], lengths)
    known = reading.inference.known_words > 0
    topics, n_topics = reading.inference.sentence_topics[known], reading.model.n_topics_
    passed = [
        np.bincount(topics, np.clip(edge * n - place, 0, 1)[known], minlength=n_topics)
        for edge in np.linspace(0, 1, N_STRETCHES + 1)
    ]
    return np.diff(passed, axis=0).T / np.maximum(passed[-1], 1)[:, None]


def sample_documents(reading: Excerpts) -> list[dict[str, Any]]:
    """Every document that has a known word, or a random sample where they are too many, in input order."""
    sample: dict[int, dict[str, Any]] = {}
    size = 0
    for position in np.random.default_rng(0).permutation(np.flatnonzero(reading.statuses == "ok")).tolist():
        if len(sample) == _SAMPLE_DOCUMENTS or size > _SAMPLE_CHARACTERS:
            break
        sample[position] = _labelled(reading, position)
        size += sum(len(text.encode(errors="replace")) for text in sample[position]["sentences"])
    return [sample[position] for position in sorted(sample)]


def unusual_documents(reading: Excerpts) -> list[dict[str, Any]]:
    found = reading.unusual_orders(_N_UNUSUAL, ORDER_CANDIDATES)
    return [_labelled(reading, position) | {"score": round(score, 2)} for position, score in found]


def _labelled(reading: Excerpts, position: int) -> dict[str, Any]:
    document, first = reading.corpus[position], reading.starts[position]
    sentences = [_excerpt(sentence) for sentence in document.sentences[:_DOCUMENT_SENTENCES]]
    n_shown = int(np.searchsorted(np.cumsum(list(map(len, sentences))), _DOCUMENT_CHARACTERS))
    return {
        "id": document.id,
        "length": len(document.sentences),
        "sentences": sentences[:n_shown],
        "topics": reading.inference.sentence_topics[first : first + n_shown].tolist(),
    }


def _excerpt(text: str) -> str:
    if len(text) <= _EXCERPT_CHARACTERS:
        return text
    last_space = text.rfind(" ", _EXCERPT_CHARACTERS // 2, _EXCERPT_CHARACTERS)
    return text[: last_space if last_space > 0 else _EXCERPT_CHARACTERS] + " […]"
