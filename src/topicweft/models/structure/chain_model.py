"""What a fitted strTM and a fitted strTM+ share: a chain of topics, from which documents can be drawn."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from topicweft.corpus import Corpus, Document
from topicweft.engine.job import Job
from topicweft.models.structure.base import StructureModel
from topicweft.models.structure.chain import Chain, draw
from topicweft.models.structure.encoding import Encoded


@dataclass(eq=False, repr=False, kw_only=True)
class ChainModel(StructureModel):
    _takes_shards: ClassVar[bool] = True
    _chosen: ClassVar[tuple[str, ...]] = ("labels_", "vocabulary_")  # what `_choose_terms` settles
    _saved: ClassVar[dict[str, str]] = {"transitions_": "KK", "start_": "K", "mean_lengths_": ""}

    @abstractmethod
    def _fit_encoded(self, data: Encoded, job: Job | None = None) -> None:
        """With a job, `data` is its sample, and the passes run over its shards."""

    @abstractmethod
    def _word_mixture(self) -> np.ndarray:
        """(K, V) weights of the words in a sentence of each topic."""

    def _fit_shards(self, job: Job) -> None:
        def prepare(sample: Corpus) -> tuple[Encoded, dict[str, Any]]:
            data = self._choose_terms(self._in_memory().prepare(sample))
            return data, {name: getattr(self, name) for name in self._chosen}

        data, chosen = job.prepare(prepare)
        vars(self).update(chosen)
        self._begin(self.labels_)
        self._fit_encoded(data, job)
        sizes = np.sum([self._label(chunk).posteriors.sum(axis=0) for chunk in data.chunks()], axis=0)
        self.topic_shares_ = sizes / data.n_sentences

    def _chain(self) -> Chain:
        assert self.start_ is not None and self.transitions_ is not None
        if self.end_ is None:
            return Chain(self.start_, self.transitions_, np.ones(self.n_topics_))
        return Chain(self.start_, self.transitions_ * (1 - self.end_[:, None]), self.end_)

    def _measure_lengths(self, data: Encoded) -> None:
        self.mean_lengths_ = {
            "document": float(data.n_sentences / np.count_nonzero(np.diff(data.document_starts))),
            "sentence": float(self._known_words(data).mean()),
        }

    def _sample(self, n_documents: int, rng: np.random.Generator) -> Corpus:
        """Lengths that the model does not describe are Poisson, about the means of the fitted corpus."""
        chain = self._chain()
        steps = np.vstack([chain.transitions, chain.start]).cumsum(axis=1)
        words = self._word_mixture().cumsum(axis=1)
        documents = []
        for number in range(n_documents):
            n_sentences = 1 + rng.poisson(self.mean_lengths_["document"] - 1)
            path = [int(draw(steps[-1], rng))]
            while len(path) < n_sentences if self.end_ is None else rng.random() >= self.end_[path[-1]]:
                path.append(int(draw(steps[path[-1]], rng)))
            lengths = 1 + rng.poisson(max(self.mean_lengths_["sentence"] - 1, 0), len(path))
            sentences = (self._write_sentence(draw(words[k], rng, n)) for k, n in zip(path, lengths, strict=True))
            names = tuple(self.topic_names_[topic] for topic in path)
            documents.append(Document(str(number), tuple(sentences), sentence_labels=names))
        return Corpus(documents)
