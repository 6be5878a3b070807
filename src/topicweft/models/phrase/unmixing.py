"""Share out the documents' terms among topics, given each document's shares."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from topicweft.kernels.ctm.variational import share_counts
from topicweft.runtime.processes import available_cores
from topicweft.runtime.threads import map_together

_STRIDE = 101  # one entry in so many is enough to share out the work evenly


def expected_counts(
    topics: np.ndarray, counts: sparse.csr_array, shares: np.ndarray, n_threads: int | None = 1
) -> np.ndarray:
    """(terms, K): the (D, terms) counts shared out among (terms, K) topics, given the documents' (D, K) shares."""
    rows, weights = (np.ascontiguousarray(table, dtype=float) for table in (topics, shares))
    found, n_parts = np.zeros(topics.shape), n_threads or available_cores()

    def share(terms: slice) -> None:
        own = counts if n_parts == 1 else counts[:, terms]
        entries = own.indptr.astype(np.int64), own.indices.astype(np.int32), own.data.astype(float)
        share_counts(*entries, rows[terms], weights, found[terms])

    # A term's row depends on no other's, so the cuts change no bit.
    cuts = np.quantile(counts.indices[::_STRIDE] if counts.nnz else 0, np.arange(1, n_parts) / n_parts).astype(int)
    map_together(share, [slice(*ends) for ends in pairwise([0, *cuts, len(rows)])], n_parts)
    return found.astype(topics.dtype, copy=False)
