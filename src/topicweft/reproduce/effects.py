"""Do the effects of metadata find planted differences?"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from topicweft.analysis.effects import effects
from topicweft.models.methods import METHODS
from topicweft.models.recipes import fit_model, make_settings
from topicweft.reproduce.phrasectm.planted_text import PlantedSurvey, match_topics, plant_survey, survey_shares
from topicweft.runtime.files import write_json
from topicweft.text.tokens import remembering_tokens

_CASES = {
    "20 words": (20, False),
    "150 words": (150, False),
    "20 words, separated": (20, True),
    "150 words, separated": (150, True),
}
_METHODS: dict[str, dict[str, Any]] = {"phrasectm-plus": {"stage_two": "none"}, "word-ctm": {}}
_AFFECTED = 4  # the first topics depend on the group
_POPULATION = 1_000_000
_FIRST_SEED = 100


@threadpool_limits.wrap(limits=1)
@remembering_tokens()
def recover_effects(scores: Path, replicates: int, documents: int, with_topica: bool, threads: int) -> None:
    rng = np.random.default_rng(0)
    time = rng.random(_POPULATION)
    without, within = (
        survey_shares(np.full(_POPULATION, group), time, np.random.default_rng(1)).mean(axis=0) for group in (0, 1)
    )
    rows = []
    for case, (length, separated) in _CASES.items():
        for seed in range(_FIRST_SEED, _FIRST_SEED + replicates):
            planted = plant_survey(length, seed, separated=separated, n_documents=documents)
            for method, real, permuted in [
                *_ours(planted, seed, threads),
                *(_topica(planted, seed) if with_topica else ()),
            ]:
                given = np.flatnonzero(~np.isnan(real[:_AFFECTED, 0]))
                (estimates, low, high), truth = real[given].T, (within - without)[given]
                found = {
                    "given": len(given) / _AFFECTED,
                    "ratio": estimates @ np.sign(truth) / np.abs(truth).sum() if len(given) else None,
                    "coverage": np.mean((low <= truth) & (truth <= high)) if len(given) else None,
                    "false_positives": np.mean((permuted[:, 1] > 0) | (permuted[:, 2] < 0)),
                }
                rows.append({"case": case, "method": method, "documents": documents, **found})
    write_json(scores, rows)


def _ours(planted: PlantedSurvey, seed: int, threads: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """A name, then (K, 3) estimates and intervals of the group and of the permuted column, in the planted order."""
    for method, settings in _METHODS.items():
        model = fit_model(
            make_settings(method, n_topics=8, random_state=seed, n_threads=threads, **settings), planted.corpus
        )
        matched, _ = match_topics(planted, model.vocabulary_, model.word_topics_)
        table = effects(model, planted.corpus, "group + permuted + bs(time, df=4)")
        for kind, columns in (
            ("plain", ["estimate", "low", "high"]),
            ("corrected", ["corrected", "corrected_low", "corrected_high"]),
        ):
            real, permuted = (
                table.loc[table["term"] == term, columns].to_numpy()[matched] for term in ("group", "permuted")
            )
            yield f"{METHODS[method].title}, {kind}", real, permuted


def _topica(planted: PlantedSurvey, seed: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """With the covariates in its prior, and the method of composition, as its help advises."""
    import topica
    from formulaic import model_matrix

    design = model_matrix("group + permuted + bs(time, df=4)", planted.corpus.metadata).to_numpy(dtype=float)[:, 1:]
    words = [document.text.replace(",", "").replace(".", "").split() for document in planted.corpus]
    model = topica.STM(8, seed=seed)
    model.fit(words, design)
    matched, _ = match_topics(planted, list(model.vocabulary), np.asarray(model.topic_word))
    found = np.array(
        [(one.coef, one.ci_low, one.ci_high) for one in topica.estimate_effect(model, design, nsims=25, seed=seed)]
    )
    yield "topica's STM", found[matched, :, 1], found[matched, :, 2]
