"""Bring a structure model's file up to the newest format."""

from typing import Any

import numpy as np

_PLUS_FORMAT_2 = """cross_validation_ labelled_documents_ encoder_sha256_ term_rarity_ latent_terms_ feature_centre_
anchor_weights_ sentence_counts_ name_terms_ vector_centre_ vector_basis_ vector_means_ precedence_codes_
precedence_rarity_ precedence_weights_"""
_PLUS_FORMAT_3 = """mark_terms_ topic_biases_ descriptions_ labelled_sentences_ labelled_topics_ stem_weights_
prior_power_ name_bonus_ other_words_"""


def migrate_structure(version: int, method: str, settings: dict[str, Any], fitted: dict[str, Any]) -> None:
    """In place. A retired setting that still bears on the answers becomes a field of the model."""
    if version < 2 and method == "strtm-plus":
        fitted |= dict.fromkeys(_PLUS_FORMAT_2.split()) | {"temperature_": 1.0}
    if version < 3:
        fitted["sentence_shares_"] = fitted["topic_shares_"]
        for name in "few_label_sets", "anchored_passes", "label_prior":
            settings.pop(name, None)
        if method == "strtm-plus":
            fitted["anchor_weight_"] = settings.pop("anchor_weight", 0.7)
            fitted["vector_weight_"] = settings.pop("vector_weight", 0.25)
            fitted |= dict.fromkeys(_PLUS_FORMAT_3.split()) | {"doubt_": 0.0, "has_parts_": True}
            if (names := fitted["name_terms_"]) is not None:
                fitted |= {"stem_weights_": np.zeros(names.shape), "prior_power_": 1.2, "name_bonus_": 2.5}
        if method == "lperm":
            fitted["inference_sweeps_"] = settings.pop("inference_sweeps")
