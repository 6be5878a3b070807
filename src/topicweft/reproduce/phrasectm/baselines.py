"""What an analyst would try in place of a topic model: NMF, and clusters of documents in BERTopic's style."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from topicweft.errors import SettingsError
from topicweft.models.phrase.ranking import by_cohesion
from topicweft.reproduce.phrasectm.fitting import KEPT_TERMS, read_encoded
from topicweft.runtime.files import write_json

_LEAST_DOCUMENTS, _DIMENSIONS, _MOST_PASSES = 5, 100, 100


@threadpool_limits.wrap(limits=1)
def fit_baseline(
    encoded: Path, summary: Path, n_topics: int, about: dict[str, Any], groups: Path | None = None
) -> None:
    """Both read the TF-IDF of words and phrases, and list their phrases by cohesion, as the other baselines do."""
    data = read_encoded(encoded, groups)
    words, phrases = data.word_counts(), data.phrase_counts()
    counts = sparse.hstack([words[:, (words > 0).sum(axis=0) >= _LEAST_DOCUMENTS], phrases], format="csr")
    table = TfidfTransformer(sublinear_tf=True).fit_transform(sparse.csr_matrix(counts, dtype=np.float32))
    if about["model"] == "nmf":
        fit = NMF(n_topics, init="nndsvda", tol=1e-3, max_iter=_MOST_PASSES, random_state=about["seed"])
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the summary says so
            weights = fit.fit(table).components_[:, -phrases.shape[1] :]
    elif about["model"] == "clusters":
        points = TruncatedSVD(min(_DIMENSIONS, *table.shape), random_state=about["seed"]).fit_transform(table)
        fit = KMeans(n_topics, n_init=3, max_iter=_MOST_PASSES, random_state=about["seed"]).fit(normalize(points))
        by_cluster = (phrases.T @ np.eye(n_topics)[fit.labels_]).T
        weights = by_cluster * np.log1p(by_cluster.sum() / n_topics / np.maximum(by_cluster.sum(axis=0), 1))
    else:
        raise SettingsError(f"there is no baseline {about['model']!r}; add your own under phrasectm.outside")
    topics = normalize(weights.astype(float), "l1")
    filled = topics.any(axis=1)
    ranked = np.zeros_like(topics)
    ranked[filled] = by_cohesion(topics[filled], phrases)
    lists = {
        name: [
            [data.phrase_list[i] for i in np.argsort(-row, kind="stable")[:KEPT_TERMS] if row[i] > 0] for row in rows
        ]
        for name, rows in (("topics", ranked), ("topics_by_probability", topics))
    }
    facts = {"miner": data.miner["name"], "converged": fit.n_iter_ < _MOST_PASSES, "passes": int(fit.n_iter_)}
    write_json(summary, {**about, "settings": {"ranking": "cohesion"}, **facts, **lists})
