"""Learning curves: how well sentences are labelled from a few labelled documents (docs/labelling-curves.md)."""

# What a fit is given.
SEED_WORDS, SENTENCE_LABELS, ALL_LABELS = "seed words", "sentence labels", "all sentence labels"
LABEL_SETS, PICKED = "label sets", "sentence labels of picked documents"
WITH_BLANKS = "sentence labels, with the commonest left blank"
AS_MANY = "sentence labels of as many sentences as the picked documents have"

KEYWORDS = "keyword rule"
PLAIN, WITH_VECTORS = "strTM+", "strTM+ with vectors"
TFIDF, VECTORS, CRF, MAJORITY = "regression on TF-IDF", "regression on vectors", "CRF", "majority label"
