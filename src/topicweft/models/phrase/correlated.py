"""A fitted correlated topic model, of words, of phrases or of both, and its settings."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeInt
from scipy.special import softmax

from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.models.phrase.bags import Counting, count_terms, make_bags
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.phrase.settings import PhraseModelSettings
from topicweft.models.phrase.variational import CorrelatedTopics, Gaussian, as_term_rows, infer_shares
from topicweft.models.records import record
from topicweft.models.settings import Amount
from topicweft.phrases.encoded import PhraseCorpus


@record
class CorrelatedSettings(PhraseModelSettings):
    """
    start: The first topics come from a Gibbs "sampler" of LDA, or from groups of documents that are "neighbours".
    start_sweeps: The sampler's sweeps. None means 100, or up to 400 if it is cheap, and 0 starts at random.
    smoothing: A count added to each term in each topic.
    covariance_prior: The weight of a prior of uncorrelated logits, as a share of the documents.
    tol: The fit has converged when a pass changes its objective by less than this share.
    """

    takes_shards: ClassVar[bool] = True
    reads_words: ClassVar[bool] = True

    start: Literal["neighbours", "sampler"] = "sampler"
    start_sweeps: NonNegativeInt | None = None
    smoothing: Amount = 0.01
    covariance_prior: Amount = 0.1
    tol: Amount = 5e-4

    def counting(self) -> Counting:
        return Counting(self.reads_words, phrases=self.phrases_from == "miner")

    def link_strength(self) -> float:
        return 0.0

    def idle(self) -> dict[str, str]:
        return super().idle() | ({} if self.start == "sampler" else {"start_sweeps": "start='sampler'"})


@record
class CorrelatedModel(PhraseModel):
    """Topic shares are the softmax of Gaussian logits.

    mean_, covariance_: The logits' (K,) mean and (K, K) covariance.
    smoothing_: The count that was added to each word and to each phrase in each topic, where the file holds it.
    """

    settings: CorrelatedSettings

    mean_: Annotated[np.ndarray, "K"]
    covariance_: Annotated[np.ndarray, "KK"]
    smoothing_: dict[str, float] | None
    phrase_weight_: Annotated[float, Field(ge=0.01, le=100)]
    repeat_power_: Annotated[float, Field(ge=0, le=1)] = 1.0

    def document_shares(self, data: PhraseCorpus) -> np.ndarray:
        return infer_shares(self._parameters(), make_bags(data, self._counting()), self.settings.n_threads)

    def _counting(self) -> Counting:
        return self.settings.counting()._replace(repeat_power=self.repeat_power_, phrase_weight=self.phrase_weight_)

    def _parameters(self) -> CorrelatedTopics:
        topics = np.hstack([part for part in (self.word_topics_, self.phrase_topics_) if part is not None])
        return CorrelatedTopics(
            as_term_rows(topics), Gaussian(self.mean_, self.covariance_), self.settings.link_strength()
        )

    def _score_encoded(self, data: PhraseCorpus) -> float:
        """Document completion: every second word or whole phrase is predicted from the others, without the links."""
        counting = self._counting()
        if counting.words:
            units = data.unit_starts()
            starts, spans = np.searchsorted(units, data.word_starts), np.column_stack([units[:-1], units[1:]])
        else:
            starts, spans = data.phrase_starts, data.spans
        second = spans[(np.arange(len(spans)) - np.repeat(starts[:-1], np.diff(starts))) % 2 == 1]
        edges = [np.bincount(edge, minlength=len(data.words) + 1) for edge in second.T]
        scored = np.cumsum(edges[0] - edges[1])[:-1] > 0
        counts = count_terms(data.keep_words(scored), Counting(counting.words, counting.phrases)).tocoo()
        if not counts.nnz:
            raise InputError("there is nothing to score: no document has two terms that the model knows")
        shares, topics = self.document_shares(data.keep_words(~scored)), self._parameters().p_term_given_topic
        batches = np.array_split(np.arange(counts.nnz), 1 + counts.nnz // 20_000)
        probabilities = [np.einsum("ik,ik->i", shares[counts.row[i]], topics[counts.col[i]]) for i in batches]
        return float(np.average(np.log(np.concatenate(probabilities)), weights=counts.data))

    def _sample(self, n_documents: int, rng: np.random.Generator) -> Corpus:
        logits = rng.multivariate_normal(self.mean_, self.covariance_, n_documents, method="cholesky")
        return self._draw_documents(softmax(logits, axis=1), rng)

    def _check(self) -> None:
        super()._check()
        counting = self._counting()
        if (counting.words, counting.phrases) != (self.word_topics_ is not None, self.phrase_topics_ is not None):
            raise ValueError("its topics are another method's")
        np.linalg.cholesky(self.covariance_)  # raises a ValueError unless it is positive definite
