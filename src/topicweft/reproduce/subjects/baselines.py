"""The rivals, at the true number of subjects. All but the printed PhraseCTM read PhraseCTM+'s own words."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer
from threadpoolctl import threadpool_limits

from topicweft.corpus import Corpus
from topicweft.models.phrase.lda import PhraseLDASettings
from topicweft.models.phrase.phrasectm import AS_PRINTED, PhraseCTMSettings
from topicweft.models.phrase.plus import PhraseCTMPlusSettings
from topicweft.models.recipes import fit_model, shared_work
from topicweft.reproduce.subjects.samples import Sample, read_sample
from topicweft.runtime.files import write_json


@threadpool_limits.wrap(limits=1)
def fit_baselines(corpus: Path, vectors: Path, found: Path, seeds: list[int], threads: int) -> None:
    sample = read_sample(corpus, vectors)
    rows = [
        {"method": title, "seed": seed, "topics": topics.tolist()}
        for title, seed, topics in _fits(sample, seeds, threads)
    ]
    write_json(found, rows)


def _fits(sample: Sample, seeds: list[int], threads: int) -> Iterator[tuple[str, int, np.ndarray]]:
    fitted, everything = Corpus(sample.fitted), Corpus([*sample.fitted, *sample.held_out])
    shared: dict[str, Any] = {"n_topics": sample.n_subjects, "n_threads": threads}
    printed = replace(PhraseCTMSettings(**shared, **AS_PRINTED), stage_two="none", miner="builtin")
    as_printed, ours = shared_work(printed, fitted), shared_work(PhraseCTMPlusSettings(**shared), fitted)

    def words_alone(data: Any) -> Any:
        return replace(data, phrases=data.phrases[:0], spans=data.spans[:0])

    for seed in seeds:
        yield (
            "PhraseCTM as printed",
            seed,
            fit_model(replace(printed, random_state=seed), as_printed).predict(everything),
        )
        lda = fit_model(PhraseLDASettings(**shared, random_state=seed, ranking="probability"), words_alone(ours))
        encoded = words_alone(lda.encode(everything))
        yield "LDA", seed, lda.document_shares(encoded).argmax(axis=1)

        counts = encoded.word_counts()
        weights = TfidfTransformer(sublinear_tf=True).fit(counts[: len(fitted)]).transform(counts)
        nmf = NMF(sample.n_subjects, init="nndsvda", max_iter=300, tol=1e-3, random_state=seed).fit(
            weights[: len(fitted)]
        )
        yield "NMF", seed, (nmf.transform(weights) * np.linalg.norm(nmf.components_, axis=1)).argmax(axis=1)
        if sample.fitted.vectors is not None:
            clusters = KMeans(sample.n_subjects, n_init=5, random_state=seed).fit(sample.fitted.vectors)
            yield "k-means on the vectors", seed, np.append(clusters.labels_, clusters.predict(sample.held_out.vectors))
