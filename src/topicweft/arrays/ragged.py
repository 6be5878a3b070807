"""Runs of unequal length, held as one flat array and the offsets at which they start."""

import numpy as np


def offsets(lengths: np.ndarray | list[int]) -> np.ndarray:
    """Where each run starts, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, dtype=np.int64)
    starts[1:] = lengths
    return np.cumsum(starts, out=starts)


def owners(starts: np.ndarray) -> np.ndarray:
    """The run that each item is in."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def members(starts: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """The positions that these runs cover, in turn."""
    lengths = starts[1:][runs] - starts[runs]
    positions = np.repeat(starts[runs] - offsets(lengths)[:-1], lengths)
    positions += np.arange(len(positions))
    return positions


def places_among(kept: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """For each position, how many items before it are `kept`. So runs' starts follow the removal of the others."""
    return np.searchsorted(np.flatnonzero(kept), positions)
