"""Learning from labelled sentences: a regression that anchors the topics, and probabilities that mean what they say."""

from collections.abc import Callable, Sequence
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
_PRIOR_POWER = 1.2  # over 1, since a regression on few examples favours common labels by more than their share
_NAME_BONUS = 2.5  # for a sentence that holds its label's own name
USUAL_TEMPERATURE = 2.0  # where no labels can calibrate it
_STEM = 5  # letters
_FOLDS, _FEWER_FOLDS, _MANY_SENTENCES = 5, 3, 3000
_OTHER_DOCUMENTS = 1000  # unlabelled ones in each fold's fit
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
    """A softmax regression's log probability of each label, less that of its share. Other topics get 0."""

    features: Features
    weights: np.ndarray  # (T + L + E + 1, K): of the terms, the vectors and a constant
    counts: np.ndarray  # (K,) the labelled sentences of each topic
    names: np.ndarray  # (T, K) bool: the words that are a label's name

    @classmethod
    def fit(cls, features: Features, data: Encoded, names: np.ndarray) -> Self:
        data, n_topics = data.take(data.documents_with_known_topics()), names.shape[1]
        rows = np.flatnonzero(data.known_topics >= 0)
        counts = np.bincount(data.known_topics[rows], minlength=n_topics)
        terms, vectors = features.of(data)
        terms, vectors = terms[rows], vectors[rows]
        used = np.unique(terms.indices)  # the other terms' weights stay at zero
        truth = np.eye(n_topics)[data.known_topics[rows]][:, counts > 0]
        found = _regress(terms[:, used], np.column_stack([vectors, np.ones(len(rows))]), truth)
        weights = np.zeros((data.n_words + vectors.shape[1] + 1, n_topics))
        weights[np.ix_(np.r_[used, data.n_words : len(weights)], counts > 0)] = found
        return cls(features, weights, counts, names)

    def observe(self, data: Encoded) -> np.ndarray:
        terms, vectors = self.features.of(data)
        logits = terms @ self.weights[: data.n_words] + vectors @ self.weights[data.n_words : -1] + self.weights[-1]
        logs, labelled = np.zeros(logits.shape), self.counts > 0
        shares = normalised(self.counts[labelled] + 1.0)
        logs[:, labelled] = log_softmax(logits[:, labelled], axis=1) - np.log(normalised(shares**_PRIOR_POWER))
        return logs + _NAME_BONUS * (sum_rows(data.words, data.sentence_starts, self.names) > 0)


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
    members = sparse.csr_array(
        (np.ones(len(centred)), np.arange(len(centred)), data.document_starts), shape=(data.n_documents, len(centred))
    )
    shared = members @ centred / (np.diff(data.document_starts) + 1)[:, None]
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


def cross_validate(
    data: Encoded, label: Callable[[Encoded, Encoded], np.ndarray], seed: int
) -> tuple[dict[str, Any] | None, float]:
    """The accuracy on labelled documents that were held out, and the temperature that calibrates their probabilities.

    `label` fits its first argument, and gives the (S, K) posteriors of its second, which has no labels of any kind.
    """
    rng, labelled = np.random.default_rng(seed), data.documents_with_known_topics()
    if len(labelled) < 2:
        return None, USUAL_TEMPERATURE
    others = rng.permutation(np.setdiff1d(np.arange(data.n_documents), labelled))[:_OTHER_DOCUMENTS]
    n_folds = min(len(labelled), _FOLDS if (data.known_topics >= 0).sum() < _MANY_SENTENCES else _FEWER_FOLDS)
    found = []
    for held_out in np.array_split(rng.permutation(labelled), n_folds):
        test = data.take(held_out)
        train = data.take(np.setdiff1d(np.concatenate([labelled, others]), held_out))
        posteriors, scored = (
            label(train, replace(test, clamps=None, labels=test.labels & False)),
            test.known_topics >= 0,
        )
        found.append((posteriors[scored], test.known_topics[scored], held_out[test.sentence_documents][scored]))
    posteriors, truth, documents = map(np.concatenate, zip(*found, strict=True))
    right = posteriors.argmax(axis=1) == truth
    low, high = share_interval(right, documents)
    estimate = {"accuracy": right.mean(), "low": low, "high": high, "documents": len(labelled), "sentences": len(truth)}
    return {name: np.asarray(value).item() for name, value in estimate.items()}, fit_temperature(posteriors, truth)


def share_interval(right: np.ndarray, documents: np.ndarray) -> tuple[float, float]:
    """Wilson's 95% interval for the share of (S,) sentences that are right, where those of a document go together."""
    share, groups = right.mean(), np.unique(documents, return_inverse=True)[1]
    n_groups, residuals = groups.max() + 1, np.bincount(groups, right - share)
    variance = residuals @ residuals / len(right) ** 2 * n_groups / max(n_groups - 1, 1)
    n = np.clip(share * (1 - share) / variance, n_groups, len(right)) if variance else n_groups  # the effective size
    centre, half = share + 1.96**2 / (2 * n), 1.96 * np.sqrt(share * (1 - share) / n + (1.96 / n) ** 2 / 4)
    return tuple(np.clip(np.array([centre - half, centre + half]) / (1 + 1.96**2 / n), 0, 1).tolist())


def fit_temperature(posteriors: np.ndarray, truth: np.ndarray) -> float:
    """The temperature at which the likeliest topic's probability best predicts that it is right, by squared error.

    A weak prior holds it in place where the examples are few, or all right.
    """
    from scipy.optimize import minimize_scalar

    chosen = posteriors.argmax(axis=1)

    def loss(log_temperature: float) -> float:
        confidence = tempered(posteriors, np.exp(log_temperature)).max(axis=1)
        return ((confidence - (chosen == truth)) ** 2).sum() + 0.5 * (log_temperature - np.log(USUAL_TEMPERATURE)) ** 2

    return float(np.exp(minimize_scalar(loss, bounds=(-1, 3), method="bounded").x))


def tempered(posteriors: np.ndarray, temperature: float) -> np.ndarray:
    return posteriors if temperature == 1 else normalised(posteriors ** (1 / temperature))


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
