"""Score a structure model against labelled sentences, or a phrase model's topics and names in some documents."""

import logging
from itertools import zip_longest
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.stats import binomtest

from topicweft.arrays.ragged import offsets, owners
from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError, listing
from topicweft.models.base import TopicModel, takes_estimators
from topicweft.models.sentence_labels import OTHER, SentenceLabels, alternatives, label_key, label_names
from topicweft.models.structure.base import StructureModel

log = logging.getLogger(__name__)

TOPIC_SCORES = ("coherence", "exclusivity", "fidelity")

_RESAMPLES = 1000
_ENDS = (0.025, 0.975)
_FEW_DOCUMENTS = 10
_MOST_LABELS = 200  # each resample has a whole confusion matrix
_BINS = 10  # of probability, all of one width


@takes_estimators
def evaluate(model: TopicModel, corpus: Any, sentence_labels: Any = None) -> dict[str, Any]:
    """How well the model does on these documents, as `topicweft evaluate --json` prints it.

    A structure model gets `accuracy`, `macro_f1`, `calibration_error`, `confusion`, and under `labels` each label's
    `precision`, `recall`, `f1` and `support`. A name with `_low` or `_high` after it is an end of a 95% interval. The
    documents' own label sets are withheld, and a sentence that gets no topic is an error.

    A phrase model needs no labels. It gets `coherence`, `exclusivity` and `fidelity`, as means and under `topics`.

    >>> from topicweft import StrTMPlus, evaluate
    >>> model = StrTMPlus(3, seed_words={"purchase": ["ordered", "arrived"]}).fit("reviews.csv")
    >>> labels = {"id": [0, 1], "sentence": [0, 0], "label": ["purchase", "purchase"]}
    >>> accuracy = evaluate(model, "reviews.csv", labels)["accuracy"]

    model: A fitted model.
    corpus: Whatever `read_corpus` takes.
    sentence_labels: The right answers, in any form that `StrTMPlus.fit` takes. By default, the corpus's own.
    """
    if not isinstance(model, StructureModel) and sentence_labels is not None:
        raise SettingsError(f"a {model.method} model learns no labels; use one from `topicweft fit structure`")
    documents = model.read(corpus)
    if not isinstance(model, StructureModel):
        return _score_topics(model, documents)
    documents = SentenceLabels.read(True if sentence_labels is None else sentence_labels).attach(documents)
    return _score_sentences(model, Corpus((one for one in documents if one.sentence_labels), documents.reading))


def calibration_error(probabilities: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error: the mean gap between probability and accuracy, over bins of probability."""
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, right - probabilities)).sum() / len(right))


def _score_topics(model: Any, corpus: Corpus) -> dict[str, Any]:
    topics = [
        {"number": number, "name": name, **quality._asdict()}
        for number, (name, quality) in enumerate(zip(model.topic_names_, model.measure_topics(corpus), strict=True))
    ]
    means = {score: float(np.mean([topic[score] for topic in topics])) for score in TOPIC_SCORES}
    return {"documents": len(corpus), **means, "topics": topics}


def _score_sentences(model: StructureModel, corpus: Corpus) -> dict[str, Any]:
    """Every document of `corpus` has a labelled sentence."""
    given = [label for document in corpus for label in document.sentence_labels or ()]
    is_scored = np.array([label is not None for label in given])
    documents = owners(offsets([len(document.sentences) for document in corpus]))[is_scored]
    answers = model.annotate(corpus.without_labels())[is_scored]
    topics = answers["topic_number"].fillna(-1).to_numpy(dtype=int)

    names = label_names(corpus)
    if len(names) > _MOST_LABELS:
        raise InputError(f"there are {len(names):,} different labels; at most {_MOST_LABELS} can be scored")
    known = set(map(label_key, names))
    choices = [alternatives(label, known) for label in given if label is not None]
    topic_of, matching = _match_by_name(model, names), "names"
    if not topic_of:
        firsts = np.array([label_key(labels[0]) for labels in choices], dtype=object)
        topic_of, matching = _match_by_agreement(names, firsts, topics), "best"
    elif rest := [name for name in names if label_key(name) == OTHER]:
        # Boilerplate and the topics that no label or seed named are what `other` stands for.
        is_rest = ~np.isin(topics, [*topic_of.values(), *range(len(model.lexicon.named_topics))])
        spare = topics[is_rest & (topics >= 0)]
        if rest[0] in topic_of or len(spare):
            topic_of.setdefault(rest[0], int(np.bincount(spare, minlength=1).argmax()))
            has_answer = (topics >= 0) | (answers["status"] == "boilerplate").to_numpy()
            topics = np.where(is_rest & has_answer, topic_of[rest[0]], topics)
    # A topic's old and new names are one label, so a row is a topic, or else a label that has none.
    row_of = {label_key(name): topic_of.get(name, name) for name in names}
    rows = {topic_of.get(name, name): name for name in names}
    guessed = set(topics.tolist()) - rows.keys()
    columns = rows | {k: name for k, name in [*enumerate(model.topic_names_), (-1, None)] if k in guessed}
    place = {column: number for number, column in enumerate(columns)}
    guesses = np.array([place[k] for k in topics.tolist()])
    # Of several labels that a sentence may have, the model's answer counts if it is one.
    allowed = ([place[row_of[label_key(label)]] for label in labels] for labels in choices)
    truth = np.array([guess if guess in own else own[0] for guess, own in zip(guesses, allowed, strict=True)])

    has_topic = answers["topic_number"].notna().to_numpy()
    probabilities = answers["probability"].to_numpy()[has_topic]
    scores = _score_confusion(*_resample_confusion(truth, guesses, documents, (len(rows), len(columns))))
    scores["labels"] = [
        {"label": name, "topic": model.topic_names_[topic_of[name]] if name in topic_of else None, **entry}
        for name, entry in zip(rows.values(), scores["labels"], strict=True)
    ]
    result = {
        "documents": len(corpus),
        "sentences": len(truth),
        "documents_in_fit": int(model.was_labelled(corpus).sum()),
        "without_topic": {status: int(n) for status, n in answers["status"][topics < 0].value_counts().items()},
        "matching": matching,
        "calibration_error": calibration_error(probabilities, (truth == guesses)[has_topic])
        if any(has_topic)
        else None,
        **scores,
        "confusion_columns": list(columns.values()),
        "cross_validation": getattr(model, "cross_validation_", None),
    }
    _warn(result)
    return result


def _match_by_name(model: StructureModel, labels: list[str]) -> dict[str, int]:
    """The topic of each label that has one. A topic's present name counts before the one that it was fitted with."""
    fitted = [(number, name) for name, number in model.given_topics().items()]
    numbers: dict[str, int] = {}
    for number, name in [*enumerate(model.topic_names_), *fitted]:
        numbers.setdefault(label_key(name), number)
    return {label: numbers[label_key(label)] for label in labels if label_key(label) in numbers}


def _match_by_agreement(labels: list[str], keys: np.ndarray, topics: np.ndarray) -> dict[str, int]:
    """The one-to-one matching under which most sentences are right."""
    size = topics.max() + 2
    agreement = np.array([np.bincount(topics[keys == label_key(one)] + 1, minlength=size)[1:] for one in labels])
    pairs = zip(*linear_sum_assignment(agreement, maximize=True), strict=True)
    return {labels[row]: int(topic) for row, topic in pairs if agreement[row, topic]}


def _resample_confusion(
    truth: np.ndarray, guesses: np.ndarray, documents: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The confusion matrix, and a stack of those of resampled documents: a document's errors tend to go together."""
    n_documents, cells = documents.max() + 1, np.ravel_multi_index((truth, guesses), shape)
    ones = np.ones(len(cells), dtype=np.int32)
    counts = sparse.csr_array((ones, (cells, documents)), shape=(shape[0] * shape[1], n_documents))
    rng = np.random.default_rng(0)
    draws = (np.bincount(rng.integers(n_documents, size=n_documents), minlength=n_documents) for _ in range(_RESAMPLES))
    return counts.sum(axis=1).reshape(shape), np.array([(counts @ times).reshape(shape) for times in draws])


def _score_confusion(confusion: np.ndarray, resampled: np.ndarray) -> dict[str, Any]:
    """From (labels, columns) counts, whose first columns are the labels themselves."""
    stack = np.concatenate([confusion[None], resampled])  # so row 0 below is the sample itself
    right, support = stack.diagonal(axis1=1, axis2=2), stack.sum(axis=2)
    guessed = stack.sum(axis=1)[:, : len(confusion)]
    either = support + guessed - right
    labels: list[dict[str, Any]] = [
        {
            **_with_interval("precision", _share(right[:, k], guessed[:, k])),
            **_with_interval("recall", _share(right[:, k], support[:, k])),
            **_with_interval("f1", [2 * jaccard / (1 + jaccard) for jaccard in _share(right[:, k], either[:, k])]),
            "support": int(support[0, k]),
        }
        for k in range(len(confusion))
    ]
    return {
        **_with_interval("accuracy", _share(right.sum(axis=1), support.sum(axis=1))),
        "macro_f1": float(np.mean([entry["f1"] for entry in labels])),
        "labels": labels,
        "confusion": confusion.tolist(),
        "confusion_low": np.quantile(resampled, _ENDS[0], axis=0, method="lower").tolist(),
        "confusion_high": np.quantile(resampled, _ENDS[1], axis=0, method="higher").tolist(),
    }


def _share(parts: np.ndarray, wholes: np.ndarray) -> list[float]:
    """The first share and the ends of its interval, from the resampled rest; or nothing, for a share of nothing.

    Resampling cannot show an error that the sample lacks, so the interval is never narrower than Wilson's.
    """
    if not wholes[0]:
        return []
    share, shares = parts[0] / wholes[0], parts[wholes > 0] / wholes[wholes > 0]
    low, high = np.quantile(shares, _ENDS)
    wilson = binomtest(int(parts[0]), int(wholes[0])).proportion_ci(method="wilson")
    return [float(share), float(min(low, wilson.low)), float(max(high, wilson.high))]


def _with_interval(name: str, values: list[float]) -> dict[str, float | None]:
    return dict(zip_longest([name, f"{name}_low", f"{name}_high"], values))


def _warn(result: dict[str, Any]) -> None:
    """Say whatever makes the scores other than they seem."""
    if result["matching"] == "best":
        log.warning(
            "no topic has a label's name, so each label is matched to the topic that suits it best, which flatters the "
            "scores; name the topics with `topics --rename`, or fit with --sentence-labels"
        )
    if unmatched := [entry["label"] for entry in result["labels"] if entry["topic"] is None]:
        log.warning("the model has no topic for %s, so those sentences count as errors", listing(unmatched))
    for status, n_sentences in result["without_topic"].items():
        log.warning("%d labelled sentences get no topic (%s), and count as errors", n_sentences, status)
    if result["documents_in_fit"]:
        estimate = result["cross_validation"]
        log.warning(
            "the fit learnt from the labels of %d of these %d documents, so the scores are too high; label others%s",
            result["documents_in_fit"],
            result["documents"],
            ", or go by its cross-validated accuracy of {accuracy:.2f} ({low:.2f} to {high:.2f})".format(**estimate)
            if estimate
            else "",
        )
    if result["documents"] < _FEW_DOCUMENTS:
        log.warning("with under %d labelled documents, the intervals may be too narrow", _FEW_DOCUMENTS)
