"""Compile the default models' slowest kernels ahead of their use, by running each on nothing.

`python -m topicweft.kernels.ahead METHOD` does so in a process of its own. Kernels are imported late, so that a process
pays only for those that it compiles.
"""

import sys
from collections.abc import Callable

import numpy as np

from topicweft.runtime.startup import start_command

_ONE_START, _NO_TERMS = np.zeros(1, np.int64), np.zeros(0, np.int32)
_ROW, _TABLE = np.ones(1, np.float32), np.ones((1, 1), np.float32)


def _stage_one() -> None:
    from topicweft.kernels.ctm.variational import Bags, Effort, Posterior, infer_documents

    bags = Bags(_ONE_START, _NO_TERMS, _ROW[:0], _ONE_START, _ONE_START[:0])
    infer_documents(bags, Posterior(_TABLE[:0], _TABLE[:0]), _TABLE, _ROW, _TABLE, 0.0, Effort(0.0, 0, 0), True)


def _stage_two() -> None:
    from topicweft.kernels.ctm.augmented import draw_logits, draw_topics

    draw_topics(_TABLE, _ONE_START, _NO_TERMS, _TABLE, np.uint64(0), _TABLE, _ROW, _ROW)
    draw_logits(_TABLE[:0], _ROW, _TABLE, _TABLE, _TABLE, _ROW, _TABLE, _TABLE, _ROW)


def _loadings() -> None:
    from topicweft.kernels.ctm.monte_carlo import sweep_loadings

    sweep_loadings(_TABLE[:0], _TABLE, _TABLE, *np.ones((3, 1)), *np.ones((2, 1, 1)))


def _chain() -> None:
    from topicweft.kernels.chain.free import Waves, free_forward_backward

    numbers, lanes = np.zeros(0), np.zeros(0, np.uint8)
    waves = Waves(_ONE_START, _NO_TERMS, numbers, numbers, _ONE_START, _NO_TERMS, lanes, _NO_TERMS, _NO_TERMS, 0)
    free_forward_backward(np.ones((1, 1)), waves, np.ones(1), np.ones((1, 1)), np.ones(1))


def _mixed_counts() -> None:
    from topicweft.kernels.chain.emissions import mixed_counts

    mixed_counts(_NO_TERMS, _ONE_START, np.ones(0), np.ones((1, 1)), np.ones((0, 1)))


# The slowest comes first. A fit would reach the others only after waiting for that one.
JOBS: dict[str, tuple[Callable[[], None], ...]] = {
    "phrasectm-plus": (_stage_one, _stage_two, _loadings),
    "strtm-plus": (_chain, _mixed_counts),
}

if __name__ == "__main__":
    start_command()
    for job in JOBS[sys.argv[1]]:
        job()
