"""A model as plain data, for other programs."""

from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from topicweft.analysis.examples import AnnotatedCorpus
from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.models.base import TopicModel, takes_estimators
from topicweft.models.phrase.base import PhraseModel
from topicweft.runtime.files import StrPath, write_json

_N_EXAMPLES = 3


def describe_model(model: TopicModel, n_terms: int, corpus: Corpus | None = None) -> dict[str, Any]:
    """What `topics --json` prints. Matrices are in the order of the topics' numbers."""
    topics: list[dict[str, Any]] = [
        {
            "number": number,
            "name": model.topic_names_[number],
            "share": float(model.topic_shares_[number]),
            "terms": [{"term": term, "weight": weight} for term, weight in terms],
        }
        for number, terms in enumerate(model.top_terms(n_terms))
    ]
    if isinstance(model, PhraseModel):
        for topic, words in zip(topics, model.top_words(n_terms), strict=True):
            topic["words"] = [{"term": word, "weight": weight} for word, weight in words]
        for topic, quality in zip(topics, model.topic_quality_ or [], strict=False):
            topic |= quality._asdict()
    if model.stability_ is not None:
        for topic, stability in zip(topics, model.stability_.tolist(), strict=True):
            topic["stability"] = stability
    if corpus is not None:
        annotated = AnnotatedCorpus(model, corpus)
        for key, found in (
            ("typical_sentences", annotated.typical_sentences(_N_EXAMPLES)),
            ("typical_documents", annotated.typical_documents(_N_EXAMPLES)),
        ):
            for topic, examples in zip(topics, found, strict=True):
                topic[key] = [{"id": example.id, "text": example.text} for example in examples]
    description = {"method": model.method, "converged": model.converged_, "topics": topics}
    for name in ("transitions", "start", "end", "correlation", "miner", "k_evidence", "finding"):
        value = getattr(model, f"{name}_", None)
        if value is not None:
            description[name] = value.tolist() if isinstance(value, np.ndarray) else value
    if model.edits_:
        description |= {"edits": model.edits_, "themes": model.themes_}
    if (edges := getattr(model, "edges_", None)) is not None:
        description["edges"] = edges.to_dict("records")
    return description


@takes_estimators
def pyldavis_arrays(model: TopicModel, corpus: Any) -> dict[str, Any]:
    """The arguments of `pyLDAvis.prepare`, over the documents with a known word. Topics keep their numbers.

    >>> from topicweft import StrTM, pyldavis_arrays
    >>> model = StrTM(3).fit("reviews.csv")
    >>> arrays = pyldavis_arrays(model, "reviews.csv")  # for pyLDAvis.prepare(**arrays)

    model: A fitted model.
    corpus: Whatever `read_corpus` takes.
    """
    documents = model.read(corpus)
    inference = model.inference(documents)
    lengths = inference.known_per_document(documents)
    if not lengths.any():
        raise InputError("the model knows no word of these documents")
    terms, weights = model.topic_terms()
    # pyLDAvis checks that rows sum to 1, which those in single precision only nearly do.
    weights = normalize(weights.astype(float), norm="l1")
    shares = normalize(inference.shares[lengths > 0].astype(float), norm="l1")
    return {
        "topic_term_dists": weights,
        "doc_topic_dists": shares,
        "doc_lengths": lengths[lengths > 0],
        "vocab": list(map(model.tokenizer_.printed, terms)),
        "term_frequency": lengths[lengths > 0] @ shares @ weights,  # expected counts, which keep its bars consistent
        "sort_topics": False,
        "start_index": 0,
    }


def write_pyldavis(model: TopicModel, corpus: Any, path: StrPath) -> None:
    write_json(path, {name: np.asarray(value).tolist() for name, value in pyldavis_arrays(model, corpus).items()})
