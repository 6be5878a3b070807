"""The E-step and M-step of a correlated topic model, with or without links.

The E-step takes each document in turn: `links` tilts its linked terms' rows, `logistic_normal` maximises its bound,
and its terms' responsibilities are added to the expected counts. The M-step normalises those (terms, K) counts.
"""

from typing import NamedTuple

import numpy as np

from topicweft.kernels.ctm import links, logistic_normal
from topicweft.kernels.simd.compiling import EXACT, in_place
from topicweft.kernels.simd.vectors import dot, f32, prefetch, set_scaled, set_softmax
from topicweft.kernels.some_rows import SomeRows, renumber

LEAST_PROBABILITY = 1e-12  # keeps every sum over topics positive in float32
_FACTORS_A_LOG = 24  # so many probabilities cannot underflow a float64


class Bags(NamedTuple):
    """D documents as E entries, each a term and its count. Words and phrases share one numbering.

    A document's L links come last among its entries, each as its phrase followed by its words.
    """

    starts: np.ndarray  # (D + 1,) int64 into the entries
    terms: np.ndarray  # (E,) int32
    counts: np.ndarray  # (E,) float32
    link_starts: np.ndarray  # (D + 1,) int64 into the links
    link_entries: np.ndarray  # (L,) int64: where each link's phrase stands among its document's entries


class Posterior(NamedTuple):
    points: np.ndarray  # (D, 2 K) float32: the logits' means, then their log variances
    link_phi: np.ndarray  # (L, K) float32: each linked phrase's responsibilities


class Effort(NamedTuple):
    tolerance: float  # in nats a document
    max_evaluations: int
    link_rounds: int  # how often the links and the logits take turns


class _Scratch(NamedTuple):
    rows: np.ndarray  # (entries, K): one document's rows of the topics
    fields: np.ndarray  # (links, 2, K)
    link_work: np.ndarray
    work: np.ndarray
    shares: np.ndarray  # (K,)
    previous: np.ndarray  # (2 K,): the point before a round


def infer_documents(
    bags: Bags,
    posterior: Posterior,
    p_term_given_topic: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    kappa: float,
    effort: Effort,
    with_counts: bool,
) -> tuple[np.ndarray, SomeRows]:
    """Improve `posterior` in place, and return each document's bound less (K + log det precision) / 2.

    `p_term_given_topic` is (terms, K) and positive. The expected counts have its shape, and no rows unless they are
    wanted. All are float32.
    """
    n_terms, n_topics = p_term_given_topic.shape
    present, places = renumber(bags.terms[: None if with_counts else 0], n_terms)
    counts = np.zeros((len(present), n_topics), dtype=np.float32)
    shapes = [
        (np.diff(bags.starts).max(initial=0), n_topics),
        (np.diff(bags.link_starts).max(initial=0), 2, n_topics),
        (links.WORK_ROWS, n_topics),
        (logistic_normal.WORK_ROWS, 2 * n_topics),
        (n_topics,),
        (2 * n_topics,),
    ]
    scratch = _Scratch(*(np.zeros(shape, dtype=np.float32) for shape in shapes))
    bounds = np.zeros(len(posterior.points))
    strength = float(kappa) if len(bags.link_entries) else None
    _infer(bags, posterior, p_term_given_topic, mean, precision, strength, effort, places, counts, bounds, scratch)
    return bounds, SomeRows((n_terms * with_counts, n_topics), present, counts)


@in_place(inline="never")
def _visit_links(
    tilt: bool,
    point: np.ndarray,
    entries: np.ndarray,
    link_phi: np.ndarray,
    counts: np.ndarray,
    kappa: float,
    scratch: _Scratch,
) -> float:
    """Set the document's shares, tilt its links if asked to, and return the sum of their corrections."""
    shares, work, total = scratch.shares, scratch.link_work, 0.0
    set_softmax(shares, point[: len(shares)])
    for link in range(len(entries)):
        first, end = entries[link], entries[link + 1] if link + 1 < len(entries) else len(counts)
        rows, fields, repeats = scratch.rows[first:end], scratch.fields[link], counts[first + 1]
        weight = counts[first] / repeats
        if tilt:
            links.tilt_link(link_phi[link], rows, shares, kappa, weight, fields, work)
        total += repeats * links.link_correction(link_phi[link], rows, shares, kappa, weight, fields, work)
    return total


@in_place()
def _infer(
    bags: Bags,
    posterior: Posterior,
    p_term_given_topic: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
    kappa: float | None,
    effort: Effort,
    places: np.ndarray,
    expected_counts: np.ndarray,
    bounds: np.ndarray,
    scratch: _Scratch,
) -> None:
    """`kappa` is None if there are no links, and their code is then not compiled."""
    rows, shares = scratch.rows, scratch.shares
    for d in range(len(bounds)):
        start, end = bags.starts[d], bags.starts[d + 1]
        terms, counts, point = bags.terms[start:end], bags.counts[start:end], posterior.points[d]
        first_link, end_link = bags.link_starts[d], bags.link_starts[d + 1]
        entries, link_phi = bags.link_entries[first_link:end_link], posterior.link_phi[first_link:end_link]
        for turn in range(effort.link_rounds if len(entries) else 1):
            for i in range(entries[0] if turn else 0, len(terms)):
                prefetch(p_term_given_topic[terms[min(i + 4, len(terms) - 1)]])
                set_scaled(rows[i], f32(1), p_term_given_topic[terms[i]])
            if kappa is not None:
                set_scaled(scratch.previous, f32(1), point)
                correction = _visit_links(True, point, entries, link_phi, counts, kappa, scratch) if len(entries) else 0
            before, bounds[d] = logistic_normal.maximise(
                point, rows, counts, mean, precision, effort.tolerance, effort.max_evaluations, scratch.work
            )
            if kappa is None:
                set_softmax(shares, point[: len(shares)])
            else:
                bounds[d] += _visit_links(False, point, entries, link_phi, counts, kappa, scratch)
                if bounds[d] < before + correction:  # rare: the fields held still while both ends of a link moved apart
                    set_scaled(point, f32(1), scratch.previous)
                    bounds[d] = before + _visit_links(False, point, entries, link_phi, counts, kappa, scratch)
        if len(expected_counts):  # a term adds count * row * shares / (row @ shares)
            for i in range(len(terms)):
                prefetch(expected_counts[places[min(start + i + 4, end - 1)]])
                row, target = rows[i], expected_counts[places[start + i]]
                scale = counts[i] / dot(row, shares)
                for k in range(len(shares)):
                    target[k] += scale * row[k] * shares[k]


@in_place()
def share_counts(
    starts: np.ndarray, terms: np.ndarray, counts: np.ndarray, topics: np.ndarray, shares: np.ndarray, sums: np.ndarray
) -> None:
    """The same addition alone, to (terms, K) `sums`, for (D, K) shares that are known."""
    for d in range(len(shares)):
        for i in range(starts[d], starts[d + 1]):
            soon = terms[min(i + 4, len(terms) - 1)]
            prefetch(topics[soon])
            prefetch(sums[soon])
            row, own, target = topics[terms[i]], shares[d], sums[terms[i]]
            scale = counts[i] / max(dot(row, own), 1e-30)
            for k in range(len(own)):
                target[k] += scale * row[k] * own[k]


def smooth_and_sum(counts: np.ndarray, smoothing: np.float32) -> np.ndarray:
    """Add to every count in place, and return the columns' sums."""
    sums = np.zeros(counts.shape[1])
    _smooth(counts, smoothing, sums)
    return sums


@in_place(EXACT)
def _smooth(counts: np.ndarray, smoothing: np.float32, sums: np.ndarray) -> None:
    for i in range(len(counts)):
        for k in range(len(sums)):
            counts[i, k] += smoothing
            sums[k] += counts[i, k]


@in_place(EXACT)
def divide_columns(counts: np.ndarray, sizes: np.ndarray) -> None:
    for i in range(len(counts)):
        for k in range(len(sizes)):
            counts[i, k] = max(counts[i, k] / sizes[k], np.float32(LEAST_PROBABILITY))


def sum_logs(probabilities: np.ndarray) -> float:
    """sum(log(probabilities)), with one logarithm for each product of several."""
    products = np.ones((-(-len(probabilities) // _FACTORS_A_LOG), probabilities.shape[1]))
    _multiply_rows(probabilities, products)
    return float(np.log(products).sum())


@in_place(EXACT)
def _multiply_rows(factors: np.ndarray, products: np.ndarray) -> None:
    for i in range(len(factors)):
        row, target = factors[i], products[i // _FACTORS_A_LOG]
        for k in range(len(row)):
            target[k] *= row[k]
