"""Tables of counts with rows only for the terms that a chunk holds, which are often a small part of the vocabulary."""

from typing import NamedTuple

import numpy as np

from topicweft.kernels.simd.compiling import in_place, kernel
from topicweft.kernels.simd.vectors import u64


class SomeRows(NamedTuple):
    """A table whose other rows are zero."""

    shape: tuple[int, int]
    numbers: np.ndarray  # (R,) int32
    values: np.ndarray  # (R, columns); any past the table's are padding

    def whole(self) -> np.ndarray:
        return self.add_to(np.zeros(self.shape, self.values.dtype))

    def add_to(self, table: np.ndarray) -> np.ndarray:
        _add_rows(table, self.numbers, self.values)
        return table


@in_place()
def _add_rows(table: np.ndarray, numbers: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(numbers)):
        target, source = table[u64(numbers[i])], values[i]
        for k in range(len(target)):
            target[k] += source[k]


@kernel()
def renumber(terms: np.ndarray, n_terms: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct terms in order, and the place of each of `terms` among them."""
    places = np.zeros(n_terms, np.int32)
    for term in terms:
        places[term] = 1
    present = np.flatnonzero(places).astype(np.int32)
    for place, term in enumerate(present):
        places[term] = place
    return present, places[terms]
