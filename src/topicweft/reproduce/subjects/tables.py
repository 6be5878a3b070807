"""Score each method's topics against the subjects."""

from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score

from topicweft.reproduce.subjects.samples import read_sample
from topicweft.reproduce.tables import write_table
from topicweft.runtime.files import read_json

_NOTES = [
    "Accuracy is the share of documents whose largest topic is their subject, under the best one-to-one match of the"
    " fitted documents, which the held-out ones then keep. A document with no topic counts as wrong. K is the number of"
    " subjects unless a method says that it is its own. Agreement is the accuracy of one seed against another.",
    "For unseen, a tenth of the subjects are left out of the fit: it is the share of their documents that get no topic,"
    " and false is that share among the other subjects' held-out documents. Figures are means over the seeds.",
]


def match(subjects: np.ndarray, topics: np.ndarray, n_fitted: int) -> np.ndarray:
    """(D,) bool: the documents whose topic stands for their subject, by the best match of the first `n_fitted`."""
    counts, is_placed = np.zeros((topics.max() + 2, subjects.max() + 2)), (topics >= 0) & (subjects >= 0)
    np.add.at(counts, (topics[:n_fitted], subjects[:n_fitted]), is_placed[:n_fitted])
    partners = np.full(len(counts), -1)
    rows, columns = linear_sum_assignment(counts[:-1, :-1], maximize=True)
    partners[rows] = columns
    return is_placed & (partners[topics] == subjects)


def score_method(fits: list[dict[str, Any]], subjects: np.ndarray | None, n_fitted: int) -> dict[str, float]:
    runs, rows = [np.array(fit["topics"]) for fit in fits], []
    for fit, topics in zip(fits, runs, strict=True):
        row = {"topics": len(np.unique(topics[topics >= 0]))}
        if subjects is not None:
            is_right = match(subjects, topics, n_fitted)
            row |= {"accuracy": is_right[:n_fitted].mean(), "held_out": is_right[n_fitted:].mean()}
            row["nmi"] = normalized_mutual_info_score(subjects[:n_fitted], topics[:n_fitted])
            row["held_out_nmi"] = normalized_mutual_info_score(subjects[n_fitted:], topics[n_fitted:])
        rows.append(row | {name: fit[name] for name in ("unseen", "false") if name in fit})
    pairs = [match(one, other, n_fitted)[:n_fitted].mean() for one, other in combinations(runs, 2)]
    return pd.DataFrame(rows).mean().to_dict() | {"agreement": np.mean(pairs) if pairs else np.nan}


def tabulate_subjects(
    corpora: list[Path],
    vectors: list[Path],
    found: list[Path],
    table: list[Path],
    summary: list[Path],
    titles: list[str],
) -> None:
    rows = []
    for corpus, own_vectors, title in zip(corpora, vectors, titles, strict=True):
        sample = read_sample(corpus, own_vectors)
        fits = [fit for path in found if path.parent == corpus.parent for fit in read_json(path)]
        for method in dict.fromkeys(fit["method"] for fit in fits):
            scores = score_method([fit for fit in fits if fit["method"] == method], sample.subjects, len(sample.fitted))
            rows.append({"corpus": title, "documents": len(sample.fitted), "method": method, **scores})
    scores = pd.DataFrame(rows)
    notes = _NOTES + [
        "On PubMed, the documents are sections of abstracts, and their headings stand in for subjects."
    ] * ("PubMed" in titles)
    if not scores["method"].str.startswith("BERTopic").any():
        notes.append("BERTopic is left out, since it is not installed or the run has no encoder.")
    write_table(scores, table, "Subjects on each corpus", notes)
    labelled = scores.dropna(subset="accuracy") if "accuracy" in scores else scores
    means = labelled.drop(columns=["corpus", "documents"]).groupby("method", sort=False, as_index=False).mean()
    write_table(means, summary, f"Subjects: means over {', '.join(labelled['corpus'].unique())}", notes)
