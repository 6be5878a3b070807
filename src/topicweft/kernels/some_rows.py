"""Tables of counts with rows only for the terms that a chunk holds, which are often a small part of the vocabulary."""

from typing import NamedTuple

import numpy as np

from topicweft.kernels.simd.compiling import in_place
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


def renumber(terms: np.ndarray, n_terms: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct terms in order, and the place of each of `terms` among them."""
    present, places = np.empty(n_terms, np.int32), np.empty(len(terms), np.int32)
    return present[: _renumber(terms, np.zeros(n_terms, np.int32), present, places)].copy(), places


@in_place()
def _renumber(terms: np.ndarray, numbers: np.ndarray, present: np.ndarray, places: np.ndarray) -> int:
    n_present = 0
    for i in range(len(terms)):
        numbers[u64(terms[i])] = 1
    for term in range(len(numbers)):
        present[n_present], is_present = term, numbers[term]
        numbers[term] = n_present
        n_present += is_present
    for i in range(len(terms)):
        places[i] = numbers[u64(terms[i])]
    return n_present
