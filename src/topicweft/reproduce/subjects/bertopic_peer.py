"""BERTopic on the same vectors, where it is installed: by its defaults, and with k-means at the true K."""

from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from topicweft.reproduce.subjects.samples import read_sample
from topicweft.runtime.files import write_json


@threadpool_limits.wrap(limits=1)
def fit_bertopic(corpus: Path, vectors: Path, found: Path, seeds: list[int]) -> None:
    from bertopic import BERTopic
    from bertopic.dimensionality import BaseDimensionalityReduction

    sample, rows = read_sample(corpus, vectors), []
    texts, new = ([one.text for one in part] for part in (sample.fitted, sample.held_out))
    for seed in seeds:
        umap = BERTopic().umap_model.set_params(random_state=seed)  # its own, fitted once for both rows
        places = umap.fit_transform(sample.fitted.vectors), umap.transform(sample.held_out.vectors)
        at_k = KMeans(sample.n_subjects, n_init=5, random_state=seed)
        for title, clusterer in ("BERTopic at the true K", at_k), ("BERTopic, its own K", None):
            model = BERTopic(umap_model=BaseDimensionalityReduction(), hdbscan_model=clusterer)
            topics = [*model.fit_transform(texts, places[0])[0], *model.transform(new, places[1])[0]]
            if -1 in model.topics_:  # its manual's remedy, since an outlier would count as wrong
                topics = model.reduce_outliers(texts + new, topics, strategy="embeddings", embeddings=np.vstack(places))
            rows.append({"method": title, "seed": seed, "topics": list(map(int, topics))})
    write_json(found, rows)
