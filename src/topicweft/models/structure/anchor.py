"""Learning from labelled sentences: a regression that anchors the topics, and sentence vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from topicweft.engine.loop import Statistics
from topicweft.kernels.chain.emissions import sum_rows
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.emissions import Emission, Fixed
from topicweft.models.structure.encoding import Encoded

_LATENT = 50  # dimensions of the corpus's own word vectors
_COMPONENTS = 128  # of an encoder's vectors, for their Gaussian
_VARIANCE = 10.0  # of the prior on the regression's weights
_ITERATIONS = 60
_PRIOR_POWER = 0.8  # how much of a label's share is divided out, since the chain has the shares too
_NAME_BONUS = 4.0  # for a sentence that holds its label's own name
_STEM_VALUE = 0.2  # of a stem's rarity, beside a sentence's terms, whose vector has length 1
_STEM = 5  # letters
_MEAN_PRIOR = 5.0  # sentences at the origin, in each topic's mean vector


@dataclass(frozen=True)
class Features:
    """What the regression sees of a sentence: its terms by TF-IDF, a latent vector of its words, and any encoder's."""

    rarity: np.ndarray  # (T,)
    latent: np.ndarray  # (T, L) each term's vector; zero for clues and stop words
    centre: np.ndarray  # (L + E,) the mean vector of the corpus

    @classmethod
    def fit(cls, data: Encoded, is_content: np.ndarray, seed: int) -> Self:
        """The latent vectors carry a label from the words that its examples have to words that are used alike."""
        from sklearn.utils.extmath import randomized_svd  # slow to import, and only a fit with labels needs it

        rarity = np.log((1 + data.n_sentences) / (1 + np.bincount(data.words, minlength=data.n_words))) + 1
        content = _unit_terms(data, rarity * is_content)
        size = min(_LATENT, *content.shape)
        _, strengths, axes = randomized_svd(content, size, n_iter=3, random_state=seed % 2**32)
        latent = (axes * (strengths > 1e-9)[:, None] * rarity * is_content).T
        uncentred = cls(rarity, np.ascontiguousarray(latent, dtype=np.float32), np.zeros(0))
        return replace(uncentred, centre=np.concatenate([part.mean(axis=0) for part in uncentred._raw(data)]))

    def of(self, data: Encoded) -> tuple[sparse.csr_array, np.ndarray]:
        """(S, T) and (S, L + E)."""
        parts = zip(self._raw(data), np.split(self.centre, [self.latent.shape[1]]), strict=True)
        return _unit_terms(data, self.rarity), np.hstack([within_document(data, *part) for part in parts])

    def _raw(self, data: Encoded) -> tuple[np.ndarray, np.ndarray]:
        given = np.zeros((data.n_sentences, 0)) if data.vectors is None else data.vectors
        return _unit(sum_rows(data.words, data.sentence_starts, self.latent)), given


@dataclass(frozen=True)
class Anchor(Fixed):
    """A softmax regression's log probability of each label, with a bias against the common ones. Other topics get 0."""

    features: Features
    weights: np.ndarray  # (T + L + E + 1, K): of the terms, the vectors and a constant
    counts: np.ndarray  # (K,) the labelled sentences of each topic
    names: np.ndarray  # (T, K) bool: the words that are a label's name
    stem_weights: np.ndarray  # (T, K) what a word adds by its stem, however long its sentence is
    prior_power: float = _PRIOR_POWER
    name_bonus: float = _NAME_BONUS

    @classmethod
    def fit(cls, features: Features, data: Encoded, names: np.ndarray, stems: np.ndarray) -> Self:
        """`stems` (T,) gives the words of one stem one number, and -1 to the terms that are not content words."""
        words, n_topics = np.flatnonzero(stems >= 0), names.shape[1]
        uses = np.bincount(stems[words], np.bincount(data.words, minlength=data.n_words)[words])
        values = _STEM_VALUE * (np.log((1 + data.n_sentences) / (1 + np.minimum(uses, data.n_sentences))) + 1)
        by_stem = sparse.csr_array((values[stems[words]], (words, stems[words])), shape=(data.n_words, len(uses)))

        data = data.take(data.documents_with_known_topics())
        given = data.given_topics
        rows, counts = np.flatnonzero(given.any(axis=1)), given.sum(axis=0)
        terms, vectors = features.of(data)
        terms, vectors = sparse.hstack([terms, data.counts @ by_stem], format="csr")[rows], vectors[rows]
        used = np.unique(terms.indices)  # the other terms' weights stay at zero
        truth = normalised(given[rows][:, counts > 0] * 1.0)
        found = _regress(terms[:, used], np.column_stack([vectors, np.ones(len(rows))]), truth)
        weights = np.zeros((terms.shape[1] + vectors.shape[1] + 1, n_topics))
        weights[np.ix_(np.r_[used, terms.shape[1] : len(weights)], counts > 0)] = found
        of_terms, of_stems, of_vectors = np.split(weights, [data.n_words, terms.shape[1]])
        return cls(features, np.vstack([of_terms, of_vectors]), counts, names, by_stem @ of_stems)

    def observe(self, data: Encoded) -> np.ndarray:
        terms, vectors = self.features.of(data)
        logits = terms @ self.weights[: data.n_words] + vectors @ self.weights[data.n_words : -1] + self.weights[-1]
        logits += sum_rows(data.words, data.sentence_starts, self.stem_weights)
        logs, labelled = np.zeros(logits.shape), self.counts > 0
        shares = normalised(self.counts[labelled] + 1.0)
        logs[:, labelled] = log_softmax(logits[:, labelled], axis=1) - np.log(normalised(shares**self.prior_power))
        return logs + self.name_bonus * (sum_rows(data.words, data.sentence_starts, self.names) > 0)


@dataclass(frozen=True)
class VectorGaussian(Emission):
    """An encoder's vectors, whitened, about a mean for each topic."""

    centre: np.ndarray  # (E,)
    basis: np.ndarray  # (E, C) the principal components, scaled to unit variance
    means: np.ndarray  # (K, C)

    @classmethod
    def start(cls, data: Encoded, n_topics: int) -> Self:
        assert data.vectors is not None
        centre = data.vectors.mean(axis=0, dtype=float)
        vectors = within_document(data, data.vectors, centre)
        variances, axes = (part[..., -_COMPONENTS:] for part in np.linalg.eigh(vectors.T @ vectors / len(vectors)))
        basis = axes / np.sqrt(np.maximum(variances, 1e-3 * variances[-1] + 1e-12))
        return cls(centre, basis, np.zeros((n_topics, basis.shape[1])))

    def observe(self, data: Encoded) -> np.ndarray:
        assert data.vectors is not None
        return (within_document(data, data.vectors, self.centre) @ self.basis).astype(np.float32)

    def log_likelihoods(self, data: Encoded, observed: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
        return observed @ self.means.T - (self.means**2).sum(axis=1) / 2

    def statistics(self, data: Encoded, observed: np.ndarray, posteriors: np.ndarray) -> Statistics:
        return {"vectors": posteriors.T @ observed, "sentences": posteriors.sum(axis=0)}

    def updated(self, totals: Statistics, n_threads: int | None) -> Self:
        return replace(self, means=totals["vectors"] / (totals["sentences"] + _MEAN_PRIOR)[:, None])


def within_document(data: Encoded, vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Unit vectors without what a sentence shares with the corpus and with its document, mostly its subject."""
    centred = vectors - centre
    shared = data.document_sums(centred) / (np.diff(data.document_starts) + 1)[:, None]
    return _unit(centred - shared[data.sentence_documents])


def known_steps(data: Encoded, n_topics: int) -> Statistics:
    """The starts, transitions and ends that the labelled sentences show, with a little of every other."""
    known, (places, lengths) = data.known_topics, data.places
    paired = np.flatnonzero((known[:-1] >= 0) & (known[1:] >= 0) & (places[1:] > 0))
    transitions = np.zeros((n_topics, n_topics))
    np.add.at(transitions, (known[paired], known[paired + 1]), 1)
    start, end, counts = (
        np.bincount(known[(known >= 0) & where], minlength=n_topics)
        for where in (places == 0, places == lengths - 1, True)
    )
    spare = n_topics / 2 * normalised(counts + 1.0)
    return {"start": start + spare, "transitions": transitions + spare, "end": end + 0.5}


def name_terms(labels: Sequence[Sequence[str]], vocabulary: Sequence[str], shape: tuple[int, int]) -> np.ndarray:
    """(T, K) bool, from the words of each label: "cleanliness" names "clean" and "cleaned" too."""
    found = np.zeros(shape, dtype=bool)
    for topic, words in enumerate(labels):
        for word in words:
            stem = word[:_STEM]
            found[: len(vocabulary), topic] |= [
                term == word
                or (min(len(stem), len(term)) >= _STEM - 1 and (term.startswith(stem) or stem == term + "s"))
                for term in vocabulary
            ]
    return found & (found.sum(axis=1, keepdims=True) == 1)  # a word that several names share tells none apart


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


def _unit_terms(data: Encoded, weights: np.ndarray) -> sparse.csr_array:
    """(S, T). Each term is in a sentence at most once."""
    values, lengths = weights[data.words], np.diff(data.sentence_starts)
    norms = np.sqrt(np.bincount(np.repeat(np.arange(data.n_sentences), lengths), values**2, data.n_sentences))
    values = values / np.repeat(np.maximum(norms, 1e-9), lengths)
    return sparse.csr_array((values, data.words, data.sentence_starts), shape=(data.n_sentences, data.n_words))


def _regress(terms: Any, dense: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """A softmax regression's weights. scikit-learn would have to make the dense columns sparse too."""
    from scipy.optimize import minimize

    n_terms, by_term = terms.shape[1], terms.T.tocsr()

    def penalised_loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, truth.shape[1])
        logs = log_softmax(terms @ weights[:n_terms] + dense @ weights[n_terms:], axis=1)
        errors = np.exp(logs) - truth
        gradient = np.vstack([by_term @ errors, dense.T @ errors]).ravel() + flat / _VARIANCE
        return flat @ flat / (2 * _VARIANCE) - np.vdot(truth, logs), gradient

    first = np.zeros((n_terms + dense.shape[1]) * truth.shape[1])
    options = {"maxiter": _ITERATIONS, "maxcor": 5, "ftol": 1e-5}
    return minimize(penalised_loss, first, jac=True, method="L-BFGS-B", options=options).x.reshape(-1, truth.shape[1])
