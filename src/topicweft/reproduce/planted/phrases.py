"""Draw documents from PhraseCTM, with fewer phrases and weaker links at each step, and run the paper's experiment."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from topicweft.analysis.coherence import TOP_TERMS, coherence_of_each
from topicweft.arrays.ragged import offsets
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.phrasectm import EDGE_THRESHOLD
from topicweft.reproduce.phrasectm.fitting import fit_method, likeliest_terms, with_own_links
from topicweft.reproduce.phrasectm.planted_text import block_covariance, draw_from_rows, invent_words
from topicweft.reproduce.phrasectm.stage_two import pair_values
from topicweft.reproduce.phrasectm.tng_priors import as_texts, choose_priors
from topicweft.runtime.files import write_json
from topicweft.settings import Grid

_CONCENTRATION = 300  # of the topics about Zipf's law
_CORRELATION, _VARIANCE = 0.7, 9.0
_SIDE_BY_SIDE = 0.35  # how often no stop word or mark parts two words that are no phrase
_REFERENCE_PHRASES = 10  # in a document of the reference, at every step
_MIN_SUPPORT = 5
_FEWEST_TOPICS = 10

# By row: the method, whether it starts from the paper's settings, and any others.
_MODELS: dict[str, tuple[str, bool, dict[str, Any]]] = {
    "phrasectm-printed": ("phrasectm", True, {}),
    "phrasectm-minus": ("phrasectm", True, {"links": False, "stage_two": "none"}),
    "phrasectm-strong": ("phrasectm", True, {"kappa": 10, "stage_two": "none"}),
    "phraselda": ("phraselda", False, {}),
    "tng": ("tng", False, {"min_support": _MIN_SUPPORT}),
    "lda": ("lda", False, {}),
    "ctm": ("ctm", False, {}),
}


class Language(NamedTuple):
    word_topics: np.ndarray  # (K, V)
    phrase_topics: np.ndarray  # (K, P)
    phrase_words: np.ndarray  # (P, 2)


def plant_language(n_topics: int, n_words: int, n_phrases: int, links: float, rng: np.random.Generator) -> Language:
    """Each phrase has one topic. Each of its words comes from that topic by the chance `links`, or else from any."""
    zipf = 1 / (np.arange(n_words) + 10)
    word_topics = rng.dirichlet(_CONCENTRATION * zipf / zipf.sum(), n_topics)
    topics = np.repeat(np.arange(n_phrases) % n_topics, 2)
    sources = np.where(rng.random(len(topics)) < links, topics, rng.integers(n_topics, size=len(topics)))
    # As in real text, phrases are made of a topic's own words, and not of those that every topic has.
    own = word_topics**2 / np.maximum(word_topics.sum(axis=0), 1e-300)
    pairs = draw_from_rows(own / own.sum(axis=1, keepdims=True), sources, rng).reshape(-1, 2)
    kept = np.sort(np.unique(pairs, axis=0, return_index=True)[1])
    kept = kept[pairs[kept, 0] != pairs[kept, 1]]
    weights = (kept % n_topics == np.arange(n_topics)[:, None]) / (kept // n_topics + 3)
    return Language(word_topics, weights / weights.sum(axis=1, keepdims=True), pairs[kept])


def plant_documents(
    language: Language, n_documents: int, n_words: float, n_phrases: float, rng: np.random.Generator
) -> PhraseCorpus:
    """A document has so many words and phrases on average, a phrase's words included. Its phrases need no mining."""
    n_topics, vocabulary = len(language.word_topics), invent_words(language.word_topics.shape[1])
    covariance = block_covariance(n_topics, _CORRELATION, _VARIANCE)
    shares = softmax(rng.multivariate_normal(np.zeros(n_topics), covariance, n_documents, method="cholesky"), axis=1)
    counts = rng.multinomial(1 + rng.poisson(n_words - n_phrases - 1, n_documents), shares)
    documents, topics = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), n_topics)
    topics = topics[np.lexsort((rng.random(len(topics)), documents))]
    is_phrase = rng.random(len(topics)) < n_phrases / (n_words - n_phrases)
    starts, phrases = offsets(1 + is_phrase), draw_from_rows(language.phrase_topics, topics[is_phrase], rng)
    spans = starts[:-1][is_phrase, None] + [0, 2]
    words = np.repeat(draw_from_rows(language.word_topics, topics, rng), 1 + is_phrase)
    words[spans - [0, 1]] = language.phrase_words[phrases]
    word_starts, joined = starts[offsets(counts.sum(axis=1))], rng.random(len(words)) < _SIDE_BY_SIDE
    joined[spans[:, 0] + 1], joined[word_starts[:-1]] = True, False
    phrase_list = [f"{vocabulary[first]} {vocabulary[second]}" for first, second in language.phrase_words]
    arrays = words, joined, phrases, spans, word_starts, np.arange(n_documents + 1)
    return with_own_links(PhraseCorpus(vocabulary, phrase_list, *arrays, np.zeros(0), miner={"name": "planted"}))


@threadpool_limits.wrap(limits=1)
def run_step(
    printed: dict[str, Any],
    scores: Path,
    phrases: float,
    links: float,
    scale: float,
    seeds: list[int],
    tng_grid: Grid,
    tng_words: int,
    most_fits: int,
    threads: int,
) -> None:
    """The text has the size of 20 Newsgroups in the paper's Table 1. A second draw of it is the reference."""
    rng = np.random.default_rng(0)
    shape = dict(zip(printed["table1"]["columns"], printed["table1"]["rows"]["20 Newsgroups"], strict=True))
    n_topics = max(round(scale * printed["figure3"]["n_topics"]), _FEWEST_TOPICS)
    in_proportion = n_topics / printed["figure3"]["n_topics"]
    n_words, n_phrases = (round(in_proportion * shape[name]) for name in ("word_types", "phrase_types"))
    language, n_documents = plant_language(n_topics, n_words, n_phrases, links, rng), round(scale * shape["documents"])
    data, reference = (
        plant_documents(language, n_documents, shape["words_per_document"], mean, rng)
        for mean in (phrases, _REFERENCE_PHRASES)
    )
    tng = {**_MODELS["tng"][2], "n_topics": n_topics, "random_state": seeds[0]}
    priors = choose_priors(data, np.arange(n_documents), tng, tng_grid, tng_words, most_fits)["best"]
    truth = [[data.phrase_list[n] for n in np.argsort(-row)[:TOP_TERMS]] for row in language.phrase_topics]
    fits, lists, edges = [{"model": "truth", "seed": seeds[0]}], [truth], []
    for name, (method, as_printed, settings) in _MODELS.items():
        for seed in seeds:
            chosen = {**settings, **(priors if method == "tng" else {}), "n_topics": n_topics, "random_state": seed}
            model = fit_method(data, method, chosen, as_printed, threads, both_starts=True)
            fits.append({"model": name, "seed": seed})
            lists.append(likeliest_terms(model))
            if name == "phrasectm-printed":
                edges.append(int((pair_values(model.correlation_) > EDGE_THRESHOLD).sum()))
    found = coherence_of_each(lists, as_texts(reference))
    topics = pd.concat(
        one.by_topic[["topic", "terms", "npmi"]].assign(**fit) for fit, one in zip(fits, found, strict=True)
    )
    write_json(scores, {"topics": topics.to_dict("list"), "edges": edges, "tng": priors})
