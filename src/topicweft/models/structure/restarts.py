"""Restarts, for the models whose objective tells a good fit from a poor one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import PositiveInt

from topicweft.engine.loop import Chunks, P, Statistics, Stream, run_em
from topicweft.models.estimator import estimator
from topicweft.models.structure.base import StructureModel

_TRIAL_PASSES = 10


@estimator
class RestartedModel(StructureModel):
    """EM finds the optimum nearest its start, and a poor one shows within a few passes.

    n_init: Try this many random starts for ten passes each, and fit from the one whose objective is then highest.
    """

    n_init: PositiveInt = 4

    def _best_start(
        self,
        draw: Callable[[np.random.Generator], P],
        chunks: Callable[[], Chunks],
        e_step: Callable[[P, Any, Any, Stream], tuple[Statistics, Any]],
        m_step: Callable[[P, Statistics], tuple[P, float]],
    ) -> P:
        """The start itself, so that `history_` and `max_iter` cover a whole fit. `chunks` gives them without states."""
        rng = np.random.default_rng(self.random_state_)

        def objective(start: P) -> float:
            trial = run_em(
                start,
                chunks(),
                e_step,
                m_step,
                stop=lambda history: False,
                max_iter=_TRIAL_PASSES,
                seed=self.random_state_,
                n_threads=self.n_threads,
                label="trying a start",
            )
            return trial.history[-1]

        return draw(rng) if self.n_init == 1 else max((draw(rng) for _ in range(self.n_init)), key=objective)
