"""What strTM and strTM+ share: a hidden Markov model, which is a chain of topics and an emission."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from topicweft.corpus import Corpus, Document
from topicweft.engine.loop import Chunks, Source, Statistics, Stream
from topicweft.kernels.chain.constrained import BARRED
from topicweft.models.records import record
from topicweft.models.structure.base import Labelling, StructureModel
from topicweft.models.structure.chain import Chain, draw, normalised
from topicweft.models.structure.emissions import Emission, Sentences
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.ordering import ChainScorer
from topicweft.models.structure.preparing import Prepared

_LEAST_SHARE = 1e-6


class HMM(NamedTuple):
    chain: Chain
    emission: Any  # an Emission
    log_prior: float = 0.0  # what the priors add to the objective


def expect(hmm: HMM, chunk: Sentences, counted: np.ndarray | None, stream: Stream) -> tuple[Statistics, Any]:
    return hmm.emission.expect(hmm.chain.opening_with(chunk.openings), chunk, counted)


def barred(log_emissions: np.ndarray, data: Encoded, constraints: np.ndarray | None) -> np.ndarray:
    """With minus infinity for each topic that a sentence's document may not use."""
    if constraints is None:
        return log_emissions
    return np.where(constraints[data.sentence_documents] == BARRED, -np.inf, log_emissions)


def chunks_of(text: Prepared, source: Source, lay_out: Callable[[Encoded], Sentences]) -> tuple[Chunks, int, int]:
    """The whole corpus, and its numbers of tokens and sentences."""
    encode = partial(text.lexicon.encode_shard, n_threads=source.n_threads)
    chunks = source.chunks(text.sample, encode, partial(_with_sizes, lay_out))
    n_tokens, n_sentences = np.sum(list(chunks.summaries()), axis=0)
    return chunks, n_tokens, n_sentences


def _with_sizes(lay_out: Callable[[Encoded], Sentences], data: Encoded, number: int) -> tuple[Sentences, tuple]:
    return lay_out(data), (len(data.words), data.n_sentences)


def mean_lengths(text: Prepared) -> dict[str, float]:
    sample = text.sample
    return {
        "document": float(sample.n_sentences / np.count_nonzero(np.diff(sample.document_starts))),
        "sentence": float(text.lexicon.known_words(sample).mean()),
    }


@record
class ChainModel(StructureModel):
    """It is applied as it was fitted: the emission scores each sentence, and the chain joins them."""

    mean_lengths_: dict[str, float]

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

    @property
    def hmm(self) -> HMM:
        return HMM(self._chain(), self._emission())

    def _evidence(self, data: Encoded) -> tuple[Chain, np.ndarray, np.ndarray | None]:
        """The fitted chain for these documents, their (S, K) log emissions, and their constraints."""
        emission = self._emission()
        chunk = self._sentences(data, emission.observe(data))
        chain = self._chain().opening_with(chunk.openings)
        return chain, emission.log_likelihoods(data, chunk.observed), chunk.constraints

    def labelling(self, data: Encoded) -> Labelling:
        """Each sentence's topic and uncalibrated posteriors, in text that the model's `lexicon` has encoded."""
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
            yield ChainScorer(chain._replace(start=start), log_emissions[first:stop], self.sentence_shares_, *terms)

    def _chain(self) -> Chain:
        if self.start_ is None or self.transitions_ is None:  # no topic depends on the one before
            shares = normalised(self.sentence_shares_ + _LEAST_SHARE)
            return Chain(shares, np.tile(shares, (self.n_topics_, 1)), np.ones(self.n_topics_))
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
