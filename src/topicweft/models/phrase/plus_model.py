"""A fitted PhraseCTM+: a correlated topic model in which each document also brings evidence as a whole."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from scipy import sparse

from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.models.base import Inference
from topicweft.models.phrase.bags import make_bags
from topicweft.models.phrase.correlated import CorrelatedModel
from topicweft.models.phrase.evidence import Subjects
from topicweft.models.phrase.judging import Judge
from topicweft.models.phrase.misfits import Bounds
from topicweft.models.phrase.units import find_non_answers, with_units
from topicweft.models.phrase.variational import evidence_rows, infer_shares
from topicweft.models.records import record
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.text.vectors import load_encoder

if TYPE_CHECKING:
    import pandas as pd

_LEAST_FITTING = 0.2  # of a long document's words, that must be in passages which some topic fits


@record
class SubjectModel(CorrelatedModel):
    """A model that began from the sampler, or that a file of format 2 holds, has no evidence and turns nothing away.

    passage_length_: The number of words in a passage, if the documents are judged by passages.
    vector_size_: The number of entries in the documents' vectors, or None if the model reads words alone.
    """

    subject_idf_: Annotated[np.ndarray | None, "V"] = None
    subject_words_: Annotated[np.ndarray | None, "VK"] = None
    subject_vectors_: Annotated[np.ndarray | None, "FK"] = None
    subject_spreads_: Annotated[np.ndarray | None, "S"] = None
    landmarks_: Annotated[np.ndarray | None, "LE"] = None
    bounds_: Bounds | None = None
    passage_length_: int | None = None
    encoder_sha256_: str | None = None

    @property
    def vector_size_(self) -> int | None:
        return None if self.landmarks_ is None else self.landmarks_.shape[1]

    @property
    def judge(self) -> Judge | None:
        if self.subject_idf_ is None or self.subject_words_ is None or self.subject_spreads_ is None:
            return None
        subjects = Subjects(self.subject_words_, self.subject_vectors_, self.subject_spreads_)
        return Judge(self.subject_idf_, subjects, self.landmarks_, self.bounds_)

    def infer(self, corpus: Any, vectors: Any = None, *, names: bool = False) -> "pd.DataFrame":
        """A row for every document, in input order: `id`, `status`, `topic_0`, `topic_1` and so on.

        A DataFrame's or Series's index is kept. With `names`, the columns have the topics' names. A model that
        was fitted with `vectors` needs these documents' too.
        """
        return super().infer(self.read(corpus).with_vectors(vectors), names=names)

    def transform(self, corpus: Any, vectors: Any = None) -> Any:
        return super().transform(self.read(corpus).with_vectors(vectors))

    def predict(self, corpus: Any, vectors: Any = None) -> Any:
        """Each document's largest topic, or -1 where no topic fits it or it has no known word."""
        return super().predict(self.read(corpus).with_vectors(vectors))

    def inference(self, corpus: Corpus) -> Inference:
        """The arrays behind `infer` and `annotate`."""
        found = super().inference(corpus)
        if self.judge is None:
            return found
        misfits = find_non_answers(corpus) | (False if found.misfits is None else found.misfits)
        lengths = [len(document.sentences) for document in corpus]
        return found._replace(known_words=found.known_words * np.repeat(~misfits, lengths), misfits=misfits)

    def encode(self, corpus: Corpus) -> PhraseCorpus:
        """With the passages and the vectors that the model reads."""
        name, size = getattr(self.settings, "encoder", None), self.vector_size_
        if name is None and size is not None:
            if corpus.vectors is None:
                raise InputError("this model was fitted with --vectors, so give these documents' vectors too")
            if corpus.vectors.shape[1] != size:
                raise InputError(f"the vectors have {corpus.vectors.shape[1]} entries each, but the model's had {size}")
        elif corpus.vectors is not None:
            raise InputError("this model was not fitted with --vectors, so it cannot use any")
        encoder = None if name is None else load_encoder(name, self.encoder_sha256_, last_layer=True)
        return with_units(super().encode(corpus), corpus, self.passage_length_, encoder, self.settings.n_threads)

    def document_shares(self, data: PhraseCorpus) -> np.ndarray:
        return self._judged(data)[0]

    def readable(self, data: PhraseCorpus) -> np.ndarray:
        """The positions of the documents in which the model reads anything, and which some topic fits."""
        rows = super().readable(data)
        if (judge := self.judge) is None:
            return rows
        passages, documents = data.passages()
        fits = judge.verdicts(passages, self.settings.n_threads).fits
        return rows[_pooling(passages, documents, data.n_documents)[rows] @ fits >= _LEAST_FITTING]

    def _infer(self, corpus: Corpus) -> Inference:
        data = self.encode(corpus)
        shares, fits, of_passages = self._judged(data)
        found = self._label_sentences(data.passages()[0], of_passages)._replace(shares=shares)
        if data.vectors is not None:  # a vector can place a document none of whose words is known
            found = found._replace(known_words=np.maximum(found.known_words, 1))
        return found._replace(misfits=~fits & (found.known_per_document(corpus) > 0))

    def _judged(self, data: PhraseCorpus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The documents' (D, K) shares, (D,) whether some topic fits each, and their passages' shares."""
        if (judge := self.judge) is None:
            shares = super().document_shares(data)
            return shares, np.ones(data.n_documents, dtype=bool), shares
        passages, documents = data.passages()
        tokens, fits = judge.verdicts(passages, self.settings.n_threads)
        parameters = self._parameters()
        rows = np.vstack([parameters.p_term_given_topic, evidence_rows(self.n_topics_)])
        bags = make_bags(passages, self._counting(), tokens)
        own = infer_shares(parameters._replace(p_term_given_topic=rows), bags, self.settings.n_threads)
        if passages is data:
            return own, fits, own
        pooling = _pooling(passages, documents, data.n_documents)
        shares = pooling @ (own * (fits[:, None] + 1e-6)) + 1e-15
        return shares / shares.sum(axis=1, keepdims=True), pooling @ fits >= _LEAST_FITTING, own

    def _check(self) -> None:
        super()._check()
        n_kinds = 2 if self.landmarks_ is None else 3
        rows = None if self.subject_vectors_ is None else len(self.subject_vectors_) - 1
        sizes = [] if self.bounds_ is None else [len(self.bounds_.curves), len(self.bounds_.deviations)]
        sizes += [] if self.subject_spreads_ is None else [len(self.subject_spreads_)]
        if rows != self.vector_size_ or set(sizes) - {n_kinds} or (self.passage_length_ or 1) < 1:
            raise ValueError("the parts of its evidence do not agree")


def with_judge(model: SubjectModel, judge: Judge) -> SubjectModel:
    words, vectors, spreads = judge.subjects
    return replace(
        model,
        subject_idf_=judge.idf,
        subject_words_=words,
        subject_vectors_=vectors,
        subject_spreads_=spreads,
        landmarks_=judge.landmarks,
        bounds_=judge.bounds,
    )


def _pooling(passages: PhraseCorpus, documents: np.ndarray, n_documents: int) -> sparse.csr_array:
    """(D, passages): each passage's part in its document, by its words."""
    sizes = np.diff(passages.word_starts) + 1e-3
    parts = sizes / np.bincount(documents, sizes, n_documents)[documents]
    return sparse.csr_array((parts, (documents, np.arange(len(parts)))), shape=(n_documents, len(parts)))
