"""A start that finds subjects: rotated factors of the documents, of which those with the best phrases are kept.

A sampler gives topics to long posts and to chatter, since those hold the most words. Here no document weighs more than
a short one. Varimax turns latent semantic analysis into factors that few documents have (Rohe and Zeng 2023), and
unlike clusters it can tell apart subjects that nearly always come together.
"""

import numpy as np
from scipy import sparse

from topicweft.arrays.matrices import Shared, leading_axes, unit_length
from topicweft.models.phrase.lists import LISTED, affinity, expected_counts
from topicweft.models.phrase.start import Start
from topicweft.runtime.threads import map_blocks, side_by_side

_FACTORED_DOCUMENTS = 20_000  # any others are projected on their factors
_FEWEST_DOCUMENTS, _DOCUMENTS_PER_SUPPORT = (2, 10), 500  # that a term must be in; it rises with the corpus
_LONG = 100  # terms; a longer document weighs no more
_ROTATIONS = 20
_REFINEMENTS = 3  # passes of non-negative least squares; more would bring the chatter back
_COHESION, _REPEATS = 4.0, 2.0  # what they add to a factor's merit and take from it, beside its phrases' log support
_COVERAGE = 0.25  # and what it gains by the log of the span that it adds
_DOUBT = 0.3  # the share that is spread evenly, so that EM can still move a term or a document
_TINY = 1e-5


def factor_start(
    counts: sparse.csr_array,
    n_words: int,
    n_topics: int,
    seed: int,
    *,
    spare_factors: float = 1.0,
    seed_terms: sparse.csr_array | None = None,
    n_threads: int | None = 1,
) -> Start:
    """`counts` is (D, terms), with the words first. `seed_terms` is (S, terms), and marks the first S topics' terms."""
    rng = np.random.default_rng(seed)
    spread = np.bincount(counts.indices, minlength=counts.shape[1])
    fewest = np.clip(counts.shape[0] // _DOCUMENTS_PER_SUPPORT, *_FEWEST_DOCUMENTS)
    usable = np.flatnonzero(spread >= min(fewest, spread.max()))
    table = _weigh(counts[:, usable], counts.sum(axis=1))
    some = np.sort(rng.permutation(counts.shape[0])[:_FACTORED_DOCUMENTS])
    n_factors = n_topics + int(spare_factors * n_topics)
    (projection, loadings, rotation), (rows, columns) = side_by_side(
        lambda: _rotated_factors(table[some], n_factors, rng, n_threads),
        lambda: (Shared(table, n_threads), Shared(table.T, n_threads)),
        n_threads,
    )
    scores = rows @ projection
    kept = _best_factors(counts[some][:, n_words:], scores[some], rotation[:n_topics], n_topics)
    scores, loadings = (np.maximum(part, 0) + _TINY for part in (scores[:, kept], loadings[:, kept]))
    _refine(rows, columns, scores, loadings)
    if seed_terms is not None:
        evidence = unit_length(((seed_terms / np.sqrt(np.maximum(spread, 1))) @ (counts > 0).T).toarray()).T
        scores, loadings = _steer(table, scores, loadings, evidence)

    shares = (scores * np.linalg.norm(loadings, axis=0)).astype(float) ** 2 + 1e-30
    shares /= shares.sum(axis=1, keepdims=True)
    topics = np.ones((counts.shape[1], n_topics), dtype=np.float32)  # a rare term follows its documents
    topics[usable] = loadings / loadings.sum(axis=0)
    topics += _DOUBT * topics.mean(axis=1, keepdims=True)
    logits = np.log(shares + _DOUBT / n_topics)
    expected = expected_counts(topics, counts, shares.astype(np.float32), n_threads)
    return Start(expected, logits - logits.mean(axis=1, keepdims=True))


def _weigh(counts: sparse.csr_array, lengths: np.ndarray) -> sparse.csr_array:
    """Log counts over their Poisson noise. A row's length rises with its document's only up to a usual length."""
    table, longest = counts.log1p(), np.clip(np.quantile(lengths, 0.75), 1, _LONG)
    frequencies = table.sum(axis=0)
    table = unit_length(table @ sparse.diags_array(1 / np.sqrt(frequencies + frequencies.mean() / 2)))
    return sparse.csr_array(sparse.diags_array(np.sqrt(np.minimum(lengths / longest, 1))) @ table, dtype=np.float32)


def _rotated_factors(
    table: sparse.csr_array, n_factors: int, rng: np.random.Generator, n_threads: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(terms, F) weights that give a document's scores, (terms, F) loadings, and the (axes, F) rotation.

    Factors past the table's rank are 0.
    """
    scores, strengths, axes = leading_axes(table, n_factors, rng, n_threads)
    real = strengths > 1e-3 * strengths[0]
    scores, strengths, axes = scores[:, real], strengths[real], axes[real].T
    rotation = np.eye(len(strengths), dtype=np.float32)

    def cubed(rows: slice) -> np.ndarray:
        turned = scores[rows] @ rotation
        return scores[rows].T @ (turned * turned * turned)

    for _ in range(_ROTATIONS):
        # The scores are orthonormal, so every factor's mean square is the same.
        left, _, right = np.linalg.svd(sum(map_blocks(cubed, scores.shape, n_threads)) - rotation / len(scores))
        rotation = left @ right
    turned = scores @ rotation
    rotation *= np.where((turned * turned * turned).sum(axis=0) < 0, -1, 1)
    rotation = np.pad(rotation, ((0, 0), (0, n_factors - len(rotation))))
    return axes / strengths @ rotation, axes * strengths @ rotation, rotation


def _best_factors(
    phrase_counts: sparse.csr_array, scores: np.ndarray, on_main_axes: np.ndarray, n_topics: int
) -> list[int]:
    """Greedily, those whose top phrases are well attested, go together and are not the top phrases of one before.

    So that no large subject is left out, a factor also gains by what it adds to the span of the corpus's main axes.
    """
    n_documents, n_factors = scores.shape
    present = sparse.csc_array(phrase_counts > 0, dtype=np.float32)
    members = sparse.csr_array(
        (np.ones(n_documents), (scores.argmax(axis=1), np.arange(n_documents))), scores.shape[::-1]
    )
    support = (members @ present).toarray()
    own = support**2 / np.maximum(support.sum(axis=0), 1)
    tops = np.argsort(-own, axis=1, kind="stable")[:, :LISTED]
    merits = np.log(np.take_along_axis(support, tops, axis=1) + 0.5).mean(axis=1)
    merits += _COHESION * np.array([affinity(present[:, top]).mean() for top in tops])
    kept: list[int] = []
    uses, new = np.zeros(support.shape[1]), on_main_axes.astype(float)
    for _ in range(min(n_topics, n_factors)):
        added = (new**2).sum(axis=0) + 1e-9
        kept.append(int(np.argmax(merits - _REPEATS * uses[tops].mean(axis=1) + _COVERAGE * np.log(added))))
        new -= np.outer(new[:, kept[-1]], new[:, kept[-1]] @ new) / added[kept[-1]]
        merits[kept[-1]] = -np.inf
        uses[tops[kept[-1]]] += 1
    return kept


def _refine(table: Shared, transposed: Shared, scores: np.ndarray, loadings: np.ndarray) -> None:
    """In place, by hierarchical alternating least squares, so that the kept factors take over the others' documents."""
    for _ in range(_REFINEMENTS):
        for free, fixed, rows in (scores, loadings, table), (loadings, scores, transposed):
            gram, wanted, columns = fixed.T @ fixed, (rows @ fixed).T, free.T.copy()
            for k, column in enumerate(columns):
                column[:] = np.maximum(column + (wanted[k] - gram[k] @ columns) / gram[k, k], 1e-8)
            free[:] = columns.T


def _steer(
    table: sparse.csr_array, scores: np.ndarray, loadings: np.ndarray, evidence: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each seeded topic comes first, in place of the factor most like it, which it keeps as far as they are alike.

    `evidence` is (D, S) unit columns: the weight of each topic's seeds in each document.
    """
    from scipy.optimize import linear_sum_assignment

    sizes = np.linalg.norm(scores, axis=0)
    scores, loadings = scores / sizes, loadings * sizes
    likeness = evidence.T @ scores
    seeded, replaced = linear_sum_assignment(likeness, maximize=True)
    own = unit_length((evidence + 2 * likeness[seeded, replaced] * scores[:, replaced]).T).T
    terms = np.maximum(table.T @ (own - own.mean(axis=0)), 0) + _TINY
    return np.hstack([own, np.delete(scores, replaced, axis=1)]), np.hstack(
        [terms, np.delete(loadings, replaced, axis=1)]
    )
