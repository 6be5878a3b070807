"""Run stage two as printed and by Monte Carlo EM, on planted correlations and on the halves of a real corpus."""

from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
from scipy import sparse
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from topicweft.arrays.ragged import offsets
from topicweft.models.loading import read_model
from topicweft.models.phrase.stage_two import Method, fit_correlation
from topicweft.models.phrase.variational import centred_correlation
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.phrasectm import EDGE_THRESHOLD
from topicweft.reproduce.phrasectm.planted_text import block_covariance, draw_from_rows
from topicweft.runtime.files import read_json, write_json
from topicweft.text.counting import count_matrix

_CONCENTRATION = 0.02  # of the Dirichlet that the topics come from


def pair_values(matrix: np.ndarray) -> np.ndarray:
    """One entry for each pair of topics."""
    return matrix[np.triu_indices(len(matrix), 1)]


def split_in_halves(groups: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers of two random halves. A group of near-duplicates stays whole, or its edges would recur for free."""
    distinct, members = np.unique(groups, return_inverse=True)
    in_first = (np.random.default_rng(seed).permutation(len(distinct)) % 2 == 0)[members]
    return np.flatnonzero(in_first), np.flatnonzero(~in_first)


def edge_recurrence(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    """From two halves' (K, K) correlations: the edges of each, and the share of them that the other has too."""
    values = np.array([pair_values(first), pair_values(second)])
    is_edge = values > EDGE_THRESHOLD
    others = values[::-1][is_edge]
    n_first, n_second = is_edge.sum(axis=1).tolist()
    shares = {"recurring": _mean(others > EDGE_THRESHOLD), "nearly_recurring": _mean(others > EDGE_THRESHOLD / 2)}
    return {"edges_first_half": n_first, "edges_second_half": n_second, **shares}


class Planted(NamedTuple):
    phrase_topics: np.ndarray  # (K, P), rows sum to 1; a fit is given them
    phrase_counts: sparse.csr_array  # (D, P)
    covariance: np.ndarray  # (K, K), not centred


class Recovery(NamedTuple):
    """Shares and means are NaN where there is no pair to take them over."""

    planted_pairs: int
    edges: int
    found: float  # the share of planted pairs that are edges
    false: float  # the share of edges that were not planted
    mean_r: float  # on planted pairs
    true_r: float  # the same for the true covariance, once centred


def plant_correlations(
    n_topics: int = 30,
    *,
    correlation: float = 0.7,
    variance: float = 4.0,
    block_size: int = 5,
    n_phrases: int = 1500,
    n_documents: int = 8000,
    phrases_per_document: float = 3.0,
    seed: int = 0,
) -> Planted:
    """Draw from a CTM whose topics are correlated within blocks and not between them. Lengths are Poisson."""
    rng = np.random.default_rng(seed)
    covariance = block_covariance(n_topics, correlation, variance, block_size)
    phrase_topics = rng.dirichlet(np.full(n_phrases, _CONCENTRATION), n_topics)
    eta = rng.multivariate_normal(np.zeros(n_topics), covariance, n_documents, method="cholesky")
    lengths = rng.poisson(phrases_per_document, n_documents)
    topic_counts = rng.multinomial(lengths, softmax(eta, axis=1))
    topics = np.repeat(np.tile(np.arange(n_topics), n_documents), topic_counts.ravel())
    phrases = draw_from_rows(phrase_topics, topics, rng)
    return Planted(phrase_topics, count_matrix(phrases, offsets(lengths), n_phrases), covariance)


def recovery(planted: Planted, correlation: np.ndarray, threshold: float = EDGE_THRESHOLD) -> Recovery:
    """Score a fitted, centred (K, K) correlation matrix."""
    is_planted = pair_values(planted.covariance) > 0
    fitted = pair_values(correlation)
    is_edge = fitted > threshold
    return Recovery(
        planted_pairs=int(is_planted.sum()),
        edges=int(is_edge.sum()),
        found=_mean(is_edge[is_planted]),
        false=_mean(~is_planted[is_edge]),
        mean_r=_mean(fitted[is_planted]),
        true_r=_mean(pair_values(centred_correlation(planted.covariance))[is_planted]),
    )


@threadpool_limits.wrap(limits=1)
def recover_planted(scores: Path, cases: list[dict[str, Any]], documents: int, seeds: list[int], threads: int) -> None:
    rows = []
    for case, seed in product(cases, seeds):
        planted = plant_correlations(**case, n_documents=documents, seed=seed)
        for method in get_args(Method):
            fit = fit_correlation(planted.phrase_topics, planted.phrase_counts, method, seed=seed, n_threads=threads)
            setting = {**case, "documents": documents, "seed": seed, "stage_two": method}
            rows.append({**setting, **recovery(planted, fit.correlation)._asdict(), "converged": bool(fit.converged)})
    write_json(scores, rows)


@threadpool_limits.wrap(limits=1)
def compare_halves(model_file: Path, encoded: Path, groups: Path, scores: Path, corpus_name: str, threads: int) -> None:
    model, counts = read_model(model_file), PhraseCorpus.load(encoded).phrase_counts()
    seed = model.random_state_
    halves = [counts[rows] for rows in split_in_halves(np.array(read_json(groups)), seed)]
    rows = []
    for method in get_args(Method):
        reused = method == model.settings.stage_two  # the model has fitted the whole corpus in this way already
        fits = [  # each with its own random numbers, so that the halves share no noise
            fit_correlation(model.phrase_topics_, part, method, seed=seed + number, n_threads=threads)
            for number, part in enumerate(halves if reused else [*halves, counts], start=1)
        ]
        whole = pair_values(model.correlation_ if reused else fits[2].correlation)
        rows.append(
            {
                "corpus": corpus_name,
                "topics": model.n_topics_,
                "stage_two": method,
                "largest_r": float(whole.max()),
                "edges": int((whole > EDGE_THRESHOLD).sum()),
                **edge_recurrence(fits[0].correlation, fits[1].correlation),
                "converged": all(fit.converged for fit in fits) and (model.converged_ or not reused),
                "miner": model.miner_["name"],
            }
        )
    write_json(scores, rows)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan
