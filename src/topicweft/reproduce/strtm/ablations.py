"""Settings that each switch off one of strTM+'s changes."""

from typing import Any

ABLATIONS: dict[str, dict[str, Any]] = {
    "no document component": {"document_weight": 0.0},
    "stop words removed": {"stop_words": "en"},
    "labels do not restrict": {"restrict_to_labels": False},
    "no end state": {"end_state": False},
    "no start from position": {"position_start": False},
    "labels need not be used": {"require_labels": False},
    "no start from label contrasts": {"contrast_start": False},
    "NULL not discouraged": {"null_weight": 1.0},
    "words only": {"clues": False},
    "unlabelled documents count in full": {"unlabelled_weight": 1.0},
    "emissions not tempered": {"emission_weight": 1.0},
    "own counts left in": {"leave_one_out": False},
    "no place term": {"place_weight": 0.0},
    "no cohesion term": {"cohesion_weight": 0.0},
}

# Settings that cannot change one of the two tasks, so that it need not be run for them.
LABELS_ONLY = {"restrict_to_labels", "require_labels", "contrast_start", "null_weight", "unlabelled_weight"}
ORDERING_ONLY = {"place_weight", "cohesion_weight"}
