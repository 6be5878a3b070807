"""Probabilities that mean what they say, and the accuracy that a fit can expect."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import stdtrit

from topicweft.models.structure.chain import normalised
from topicweft.models.structure.encoding import Encoded

USUAL_TEMPERATURE = 2.0  # where no labels can calibrate it
_FOLDS, _FEWER_FOLDS, _MANY_SENTENCES = 5, 3, 3000
_SHARED_TRAINING = 1.5  # a factor on the variance, since folds that share their examples err together
_OTHER_DOCUMENTS = 1000  # unlabelled ones in each fold's fit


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
        posteriors, scored = label(train, test.without_labels()), test.given_topics.any(axis=1)
        found.append((posteriors[scored], test.given_topics[scored], held_out[test.sentence_documents][scored]))
    posteriors, given, documents = map(np.concatenate, zip(*found, strict=True))
    right = given[np.arange(len(given)), posteriors.argmax(axis=1)]
    low, high = share_interval(right, documents, _SHARED_TRAINING)
    unknown = np.diff(data.document_starts)[labelled].sum() - len(right)
    estimate = {"accuracy": right.mean(), "low": low, "high": high}
    estimate |= {"documents": len(labelled), "sentences": len(right), "unknown": unknown}
    return {name: np.asarray(value).item() for name, value in estimate.items()}, fit_temperature(posteriors, right)


def share_interval(right: np.ndarray, documents: np.ndarray, inflation: float = 1.0) -> tuple[float, float]:
    """Wilson's 95% interval for the share of (S,) sentences that are right, where those of a document go together."""
    share, groups = right.mean(), np.unique(documents, return_inverse=True)[1]
    n_groups, residuals = groups.max() + 1, np.bincount(groups, right - share)
    variance = residuals @ residuals / len(right) ** 2 * n_groups / max(n_groups - 1, 1)
    n = np.clip(share * (1 - share) / variance, n_groups, len(right)) if variance else n_groups  # the effective size
    t = np.sqrt(inflation) * stdtrit(max(n_groups - 1, 1), 0.975)
    centre, half = share + t**2 / (2 * n), t * np.sqrt(share * (1 - share) / n + (t / n) ** 2 / 4)
    return tuple(np.clip(np.array([centre - half, centre + half]) / (1 + t**2 / n), 0, 1).tolist())


def fit_temperature(posteriors: np.ndarray, right: np.ndarray) -> float:
    """The temperature at which the likeliest topic's probability best predicts that it is right, by squared error.

    A weak prior holds it in place where the examples are few, or all right.
    """
    from scipy.optimize import minimize_scalar

    def loss(log_temperature: float) -> float:
        confidence = tempered(posteriors, np.exp(log_temperature)).max(axis=1)
        return ((confidence - right) ** 2).sum() + 0.5 * (log_temperature - np.log(USUAL_TEMPERATURE)) ** 2

    return float(np.exp(minimize_scalar(loss, bounds=(-1, 3), method="bounded").x))


def temperature_for(posteriors: np.ndarray, confidence: float) -> float:
    """The temperature, from 1 to 20, at which the likeliest topic has that probability on average."""
    temperatures = np.geomspace(1, 20, 30)
    reached = np.array([tempered(posteriors, one).max(axis=1).mean() for one in temperatures])
    return float(temperatures[np.abs(reached - confidence).argmin()])


def tempered(posteriors: np.ndarray, temperature: float) -> np.ndarray:
    return posteriors if temperature == 1 else normalised(posteriors ** (1 / temperature))
