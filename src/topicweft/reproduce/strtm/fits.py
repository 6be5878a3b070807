"""Make the strTM paper's models, choose their settings by held-out likelihood, and fit Figure 2."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topicweft.corpus import Corpus
from topicweft.models.recipes import fit_model, make_settings
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.steering import stretches
from topicweft.reproduce.strtm.corpus import development_split, read_prepared
from topicweft.reproduce.tuning import search, with_tuned
from topicweft.runtime.files import write_json, write_text
from topicweft.text.tokens import remembering_tokens

WITHOUT_ORDERING: dict[str, Any] = {"place_weight": 0, "precedence_weight": 0}  # strTM+ labels the same, and sooner

_GRAPH_TERMS = 10


@dataclass(frozen=True)
class ModelSpec:
    """A method with all its settings but the seed."""

    method: str
    n_topics: int
    settings: dict[str, Any]
    threads: int
    tries_every_start: bool = True

    def fit(self, corpus: Corpus, seed: int, **more: Any) -> Any:
        shared = {"n_topics": self.n_topics, "random_state": seed, "n_threads": self.threads}
        every_sentence = {"boilerplate_documents": None}  # the experiments score them all
        chain = {"check_order": False} if self.method == "strtm-plus" else {}  # and the transitions, however weak
        settings = make_settings(self.method, **{**every_sentence, **chain, **self.settings, **more, **shared})
        if self.method == "strtm-plus" or not self.tries_every_start:
            return fit_model(settings, corpus)
        return fit_model(settings, corpus, guesses=self._guesses(corpus, seed, settings.null_topic))

    def _guesses(self, corpus: Corpus, seed: int, null_topic: bool) -> list[np.ndarray]:
        """Two starts for every model alike: strTM+'s labelling, and where topics are no labels, position.

        The paper names no start. A model that had only the worse one would lose by our choice.
        """
        plus = ModelSpec("strtm-plus", self.n_topics, WITHOUT_ORDERING, self.threads)
        guide = plus.fit(corpus, seed, null_topic=null_topic)
        data = guide.lexicon.encode(corpus)
        by_position = [] if corpus.labels else [normalised(stretches(data, guide.n_topics_))]
        return [np.ascontiguousarray(one, dtype=float) for one in (guide.labelling(data).posteriors, *by_position)]


def fit_record(model: Any) -> dict[str, Any]:
    return {"converged": bool(model.converged_), "passes": model.n_iter_}


def write_scores(fits: Path, documents: Path, records: list[dict[str, Any]], tables: list[pd.DataFrame]) -> None:
    """A record for each fit, and a row for each document under each fit."""
    write_json(fits, records)
    write_text(documents, pd.concat(tables).to_json(orient="records", lines=True))


@remembering_tokens()
def tune(
    corpus: Path,
    plan: Path,
    tuned: Path,
    method: str,
    fixed: dict[str, Any],
    grid: dict[str, list[float]],
    most_fits: int,
    seed: int,
    threads: int,
) -> None:
    prepared = read_prepared(corpus, plan)
    # The tuned settings also serve the ordering task, which may see no label. NB+EM is never used without labels.
    documents = prepared.corpus if method == "nb-em" else prepared.corpus.without_labels()
    train, held_out = development_split(documents, prepared.fifth)
    spec = ModelSpec(method, prepared.n_topics, fixed, threads, tries_every_start=False)

    def score(settings: dict[str, float]) -> dict[str, Any]:
        model = spec.fit(train, seed, **settings)
        return {"score": model.score(held_out), **fit_record(model)}

    write_json(tuned, search(grid, score, most_fits))


def fit_graph(
    corpus: Path,
    plan: Path,
    tuned: list[Path],
    model: Path,
    graph: Path,
    method: str,
    fixed: dict[str, Any],
    seed: int,
    threads: int,
) -> None:
    prepared = read_prepared(corpus, plan)
    fitted = ModelSpec(method, prepared.n_topics, with_tuned(fixed, tuned), threads).fit(prepared.corpus, seed)
    fitted.save(model)
    top = fitted.topics(_GRAPH_TERMS)
    chain = {name: getattr(fitted, f"{name}_") for name in ("transitions", "start", "end")}
    content = {
        "names": fitted.topic_names_ if fitted.labels_ else None,
        "terms": [top["term"][top["number"] == number].tolist() for number in range(fitted.n_topics_)],
        **{name: None if values is None else values.tolist() for name, values in chain.items()},
    }
    write_json(graph, {**content, **fit_record(fitted)})
