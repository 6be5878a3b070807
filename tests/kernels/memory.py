"""Arrays in awkward places."""

import numpy as np

from topicweft.kernels.simd.lanes import LANES

SIZES = [1, 7, 8, 9, 16, 37]


def fenced(values):
    """A float32 copy with NaN on both sides, which a read past its end would spread and a write would spoil."""
    space = np.full(np.size(values) + 2 * LANES, np.nan, dtype=np.float32)
    inside = space[LANES:-LANES].reshape(np.shape(values))
    inside[...] = values
    return inside


def fence_stands(inside):
    return np.isnan(inside.base).sum() == 2 * LANES


def _arrays(value):
    if isinstance(value, tuple):
        return [array for part in value for array in _arrays(part)]
    return [value] if isinstance(value, np.ndarray) else []


def _replaced(value, arrays):
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)([_replaced(part, arrays) for part in value])
    return next(arrays) if isinstance(value, np.ndarray) else value


def outcomes_by_placement(kernel, *arguments):
    """The distinct results, with all that is written, when the arrays lie far apart or any two lie side by side.

    Their alignment varies too, and the space between them holds NaN.
    """
    originals, outcomes, rng = _arrays(arguments), set(), np.random.default_rng(0)
    numbers = range(len(originals))
    space = np.empty(sum(array.nbytes + 2048 for array in originals), np.uint8)
    for first, second in np.ndindex(len(numbers), len(numbers)):
        space[:], end, copies = 255, 0, {}
        for i in dict.fromkeys([first, second, *numbers]):
            array = originals[i]
            start = end + (0 if i == second else 1024 + int(rng.integers(64)))
            start += -start % array.itemsize
            end = start + array.nbytes
            copies[i] = space[start:end].view(array.dtype).reshape(array.shape)
            copies[i][...] = array
        result = kernel(*_replaced(arguments, (copies[i] for i in numbers)))
        outcomes.add(b"".join(np.asarray(part).tobytes() for part in [result or 0, *(copies[i] for i in numbers)]))
    return outcomes
