"""The vectors that a user brings for their documents."""

import os
from typing import Any

import numpy as np

from topicweft.errors import InputError

MAX_ENTRIES = 8192


def read_vectors(given: Any) -> np.ndarray:
    """(documents, entries) float32, from an array or a .npy file. A file of float32 stays on disk."""
    is_file = isinstance(given, str | os.PathLike)
    name = f"the vectors in {given}" if is_file else "the vectors"
    try:
        table = np.lib.format.open_memmap(given, "r") if is_file else np.asarray(given)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{name} are not a table of numbers as numpy.save writes one ({error!s:.100})") from error
    if table.ndim != 2 or table.dtype.kind not in "iuf" or not 0 < table.shape[1] <= MAX_ENTRIES:
        raise InputError(
            f"{name} must be numbers, with a row for each document and at most {MAX_ENTRIES:,} columns, "
            f"not {table.dtype} of shape {table.shape}"
        )
    table = np.asarray(table, dtype=np.float32)
    if not (is_finite := np.isfinite(table.sum(axis=1))).all():
        raise InputError(f"row {is_finite.argmin()} of {name}, counted from 0, holds NaN or infinity")
    return table


def check_rows(vectors: np.ndarray, n_documents: int) -> None:
    if len(vectors) != n_documents:
        raise InputError(
            f"there are {len(vectors):,} vectors for {n_documents:,} documents; "
            "give a row for each document, empty ones included, in the input's order"
        )
