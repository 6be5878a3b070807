"""What strTM and strTM+ share: a hidden Markov model, which is a chain of topics and an emission."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from topicweft.corpus import Corpus, Document
from topicweft.engine.loop import Chunks, Source, Statistics, Stream
from topicweft.kernels.chain.constrained import BARRED
from topicweft.models.estimator import estimator
from topicweft.models.structure.base import Labelling, StructureModel
from topicweft.models.structure.chain import Chain, draw
from topicweft.models.structure.emissions import Emission, Sentences
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.ordering import ChainScorer


class HMM(NamedTuple):
    chain: Chain
    emission: Any  # an Emission
    log_prior: float = 0.0  # what the priors add to the objective


def expect(hmm: HMM, chunk: Sentences, counted: np.ndarray | None, stream: Stream) -> tuple[Statistics, Any]:
    return hmm.emission.expect(hmm.chain.opening_with(chunk.openings), chunk, counted)


def expect_and_compare(hmm: HMM, chunk: Sentences, counted: Any, stream: Stream) -> tuple[Statistics, Any]:
    """Also how many sentences' worth of probability has `moved` between topics since the last pass, of `weighed`."""
    statistics, posteriors = expect(hmm, chunk, counted, stream)
    weighed = posteriors.sum()
    moved = weighed if counted is None else np.abs(posteriors - counted).sum() / 2
    return statistics | {"moved": moved, "weighed": weighed}, posteriors


def barred(log_emissions: np.ndarray, data: Encoded, constraints: np.ndarray | None) -> np.ndarray:
    """With minus infinity for each topic that a sentence's document may not use."""
    if constraints is None:
        return log_emissions
    return np.where(constraints[data.sentence_documents] == BARRED, -np.inf, log_emissions)


@estimator
class ChainModel(StructureModel):
    _takes_shards: ClassVar[bool] = True
    _saved: ClassVar[dict[str, str]] = {"transitions_": "KK", "start_": "K", "mean_lengths_": ""}

    @abstractmethod
    def _emission(self) -> Emission:
        """The fitted one."""

    @abstractmethod
    def _sentences(self, data: Encoded, observed: Any) -> Sentences:
        """With what the documents' labels mean to this model."""

    @abstractmethod
    def _word_mixture(self) -> np.ndarray:
        """(K, V) weights of the words in a sentence of each topic."""

    def _order_terms(self, data: Encoded) -> Iterator[tuple]:
        """For each document, what `ChainScorer` is to add to the likelihood of an order."""
        return iter([()] * data.n_documents)

    def _chunks(self, sample: Encoded, source: Source, emission: Emission | None) -> tuple[Chunks, int, int]:
        """The corpus as `emission` observes it, and its numbers of tokens and sentences."""
        chunks = source.chunks(sample, self._encode_shard, partial(self._lay_out, emission))
        n_tokens, n_sentences = np.sum(list(chunks.summaries()), axis=0)
        self.mean_lengths_ = {
            "document": float(sample.n_sentences / np.count_nonzero(np.diff(sample.document_starts))),
            "sentence": float(self._known_words(sample).mean()),
        }
        return chunks, n_tokens, n_sentences

    def _encode_shard(self, corpus: Corpus) -> Encoded:
        return self._encode(self._without_boilerplate(corpus)[0])

    def _lay_out(self, emission: Emission | None, data: Encoded, number: int) -> tuple[Sentences, tuple[int, int]]:
        observed = None if emission is None else emission.observe(data)
        return self._sentences(data, observed), (len(data.words), data.n_sentences)

    def _evidence(self, data: Encoded) -> tuple[Chain, np.ndarray, np.ndarray | None]:
        """The fitted chain for these documents, their (S, K) log emissions, and their constraints."""
        emission = self._emission()
        chunk = self._sentences(data, emission.observe(data))
        chain = self._chain().opening_with(chunk.openings)
        return chain, emission.log_likelihoods(data, chunk.observed), chunk.constraints

    def _label(self, data: Encoded) -> Labelling:
        chain, log_emissions, constraints = self._evidence(data)
        posteriors, _ = chain.infer(log_emissions, data.outline, constraints)
        return Labelling(posteriors, posteriors.argmax(axis=1))

    def _log_likelihood(self, data: Encoded) -> float:
        chain, log_emissions, constraints = self._evidence(data)
        return float(chain.infer(log_emissions, data.outline, constraints)[1]["log_likelihood"])

    def _scorers(self, data: Encoded) -> Iterator[ChainScorer]:
        chain, log_emissions, constraints = self._evidence(data)
        log_emissions = barred(log_emissions, data, constraints)
        documents = zip(
            chain.starts(data.n_documents), pairwise(data.document_starts), self._order_terms(data), strict=True
        )
        for start, (first, stop), terms in documents:
            yield ChainScorer(chain._replace(start=start), log_emissions[first:stop], self.topic_shares_, *terms)

    def _chain(self) -> Chain:
        assert self.start_ is not None and self.transitions_ is not None
        if self.end_ is None:
            return Chain(self.start_, self.transitions_, np.ones(self.n_topics_))
        return Chain(self.start_, self.transitions_ * (1 - self.end_[:, None]), self.end_)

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
