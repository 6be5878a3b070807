"""Bring the contents of an older phrase model's file up to the newest format."""

from typing import Any

import numpy as np

from topicweft.models.phrase.base import KEPT_WORDS, as_shares, heaviest
from topicweft.models.phrase.ranking import EXCLUSIVITY, by_probability

_EVIDENCE = (
    *("subject_idf_", "subject_words_", "subject_vectors_", "subject_spreads_"),
    *("landmarks_", "bounds_", "passage_length_", "encoder_sha256_"),
)


def migrate_phrases(version: int, method: str, settings: dict[str, Any], fitted: dict[str, Any]) -> None:
    if version < 2:  # its words can be had from its topics, but its scores would need its documents
        fitted |= {"top_words_": _words_of_format_1(fitted), "topic_quality_": None}
    if version < 3:
        for name in "correlation_low_", "correlation_high_", "smoothing_":
            fitted.setdefault(name, None)
        # These were settings. The first two bear on new documents, so they stay with the model.
        fitted["repeat_power_"] = settings.pop("repeat_power", 1.0)
        fitted["phrase_weight_"] = settings.pop("phrase_weight", 1.0)
        settings.pop("seed_weight", None)
        settings.pop("spare_factors", None)
        if settings.get("start") == "factors":  # it says only how a refit would begin
            settings["start"] = "neighbours"
        fitted |= dict.fromkeys(_EVIDENCE)
        if settings.get("ranking") == "together":  # the file has the lists that it gave
            settings["ranking"] = "documents"
        if method == "phrasectm-plus" and "fallback" in fitted["miner_"]:
            fitted["phrase_weight_"] = 0.01


def _words_of_format_1(fitted: dict[str, Any]) -> list:
    if fitted["phrase_topics_"] is None:
        return heaviest(fitted["vocabulary_"], fitted["term_weights_"], KEPT_WORDS)
    if fitted["word_topics_"] is None:
        return [[] for _ in fitted["topic_names_"]]
    overall = np.maximum(fitted["topic_shares_"] @ fitted["word_topics_"], 1e-30)
    weights = by_probability(fitted["word_topics_"]) / overall**EXCLUSIVITY
    return heaviest(fitted["vocabulary_"], as_shares(weights), KEPT_WORDS)
