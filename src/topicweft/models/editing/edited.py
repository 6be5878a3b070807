"""An edited model: the fitted one, whole, with the steps that are applied to its answers."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import numpy as np
from pydantic import NonNegativeInt
from threadpoolctl import threadpool_limits

from topicweft.corpus import Corpus
from topicweft.errors import InputError, SettingsError
from topicweft.models.base import DROPPED, Inference, TopicModel
from topicweft.models.editing.steps import Step
from topicweft.models.editing.text import Placing, Text
from topicweft.models.naming import make_unique
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.phrase.naming import Holdings
from topicweft.models.phrase.quality import Quality
from topicweft.models.records import record
from topicweft.models.structure.base import StructureModel
from topicweft.models.structure.lexicon import Lexicon
from topicweft.models.structure.ordering import OrderScorer
from topicweft.text.tokens import tokenize

if TYPE_CHECKING:
    import pandas as pd

_BATCH = 10_000  # documents, since a step holds every sentence's probability of every topic


@record
class Edited(TopicModel):
    """Its own fields describe the edited topics, and play no part in its answers."""

    fitted: TopicModel
    themed: Any = None  # the same with one more step, which sums each theme's topics

    steps_: list[Step]
    requests_: list[dict[str, Any]]
    theme_topics_: dict[str, list[NonNegativeInt]]

    @property
    def edits_(self) -> list[dict[str, Any]]:
        return self.requests_

    @property
    def themes_(self) -> dict[str, list[int]]:
        return self.theme_topics_

    def by_themes(self) -> TopicModel:
        if self.themed is None:
            return super().by_themes()
        alone = [self.topic_names_[group[0]] for group in self.theme_groups()[len(self.themes_) :]]
        themed = replace(self.themed, settings=self.settings)
        return themed.renamed(dict(enumerate(make_unique([*self.themes_, *alone]))))

    def theme_groups(self) -> list[list[int]]:
        """Each theme's topics, and then each topic that is in no theme."""
        grouped = {topic for group in self.themes_.values() for topic in group}
        return [*self.themes_.values(), *([topic] for topic in range(self.n_topics_) if topic not in grouped)]

    def origins(self) -> list[list[int]]:
        """For each topic, the fitted ones that its text comes from."""
        found = [[topic] for topic in range(self.fitted.n_topics_)]
        for step in self.steps_:
            found = [sorted({topic for old in own for topic in found[old]}) for own in step.sources(len(found))]
        return found

    def text(self, corpus: Corpus) -> Text:
        fitted = replace(self.fitted, settings=self.settings)  # which say how many threads to use
        return Text(fitted, corpus, self.tokenizer_, self.vocabulary_)

    def place(self, text: Text) -> Placing:
        placing = text.placing
        with threadpool_limits(1):
            for step in self.steps_:
                placing = step.apply(placing, text)
        return placing

    def inference(self, corpus: Corpus) -> Inference:
        parts = (_as_inference(self.place(text), text) for text in self._batches(corpus))
        return Inference(*map(np.concatenate, zip(*parts, strict=True)))

    def share_table(self, corpus: Corpus, inference: Inference) -> "pd.DataFrame":
        """Even the equal shares of a document with no topic follow the steps, so that sums hold in every row."""
        table = super().share_table(corpus, inference)
        table.iloc[:, 2:] = inference.shares
        return table

    def infer(self, corpus: Any, vectors: Any = None, *, names: bool = False) -> "pd.DataFrame":
        return super().infer(self.read(corpus).with_vectors(vectors), names=names)

    def transform(self, corpus: Any, vectors: Any = None) -> Any:
        return super().transform(self.read(corpus).with_vectors(vectors))

    def predict(self, corpus: Any, vectors: Any = None) -> Any:
        return super().predict(self.read(corpus).with_vectors(vectors))

    def _contents(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The fitted model's as they were, and beside them this record's and the themes'."""
        header, arrays = self.fitted._contents()
        for part, model in ("edited", self), ("themed", self.themed):
            if model is not None:
                header[part], own = model._saved()
                arrays |= {f"{part}/{name}": array for name, array in own.items()}
        return header, arrays

    def _inner_models(self) -> dict[str, Any]:
        return {"fitted": self.fitted, "themed": self.themed}

    def _batches(self, corpus: Corpus) -> Iterator[Text]:
        for first in range(0, max(len(corpus), 1), _BATCH):
            vectors = None if corpus.vectors is None else corpus.vectors[first : first + _BATCH]
            documents = (corpus[place] for place in range(first, min(first + _BATCH, len(corpus))))
            yield self.text(Corpus(documents, corpus.reading).with_vectors(vectors))

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise SettingsError("an edited model has no likelihood of its own; use the model that it was edited from")

    _infer = _score = _score_encoded = _log_likelihood = _sample = document_shares = labelling = _refuse

    def _check(self) -> None:
        super()._check()
        n_topics, old = self.fitted.n_topics_, self.fitted.vocabulary_
        for step in self.steps_:
            if not step.is_sound(n_topics, len(self.vocabulary_)):
                raise ValueError("an edit names a topic or a word that it lacks")
            n_topics = len(step.sources(n_topics))
        groups = self.theme_groups()
        if n_topics != self.n_topics_ or self.vocabulary_[: len(old)] != old:
            raise ValueError("its edits do not give its topics")
        if sorted(topic for group in groups for topic in group) != list(range(n_topics)) or (
            (self.themed and self.themed.n_topics_) != (len(groups) if self.themes_ else None)
        ):
            raise ValueError("its themes do not match its topics")


@record
class EditedPhraseModel(Edited, PhraseModel):
    fitted: PhraseModel

    def measure_topics(self, corpus: Any) -> list[Quality]:
        documents = self.read(corpus)
        found = self.inference(documents)
        rows = np.flatnonzero(found.known_per_document(documents))
        if not len(rows):
            raise InputError("there is nothing to measure: the model knows no term of these documents")
        content = self._content(documents.take(rows))
        scores = self.measure(Holdings(self.encode(content)), found.shares[rows], tokenize(content, self.tokenizer_))
        return [one._replace(mark=own.mark) for one, own in zip(scores, self.topic_quality_ or scores, strict=True)]


@record
class EditedStructureModel(Edited, StructureModel):
    """It orders sentences as the fitted model does, since an order names no topic."""

    fitted: StructureModel

    topic_words_: Annotated[np.ndarray, "KV"]
    word_ranking_: Annotated[np.ndarray, "KV"]

    @property
    def lexicon(self) -> Lexicon:
        return self.fitted.lexicon

    def topic_terms(self) -> tuple[list[str], np.ndarray]:
        return self.vocabulary_, self.topic_words_

    def predict(self, corpus: Any, vectors: Any = None) -> Any:
        return [np.maximum(topics, -1) for topics in super().predict(corpus)]

    def sentence_posteriors(self, corpus: Corpus) -> np.ndarray:
        return np.vstack([self.place(text).posteriors for text in self._batches(corpus)])

    def order_scorers(self, corpus: Corpus) -> Iterator[OrderScorer]:
        return self.fitted.order_scorers(corpus)

    def was_labelled(self, corpus: Corpus) -> np.ndarray:
        return self.fitted.was_labelled(corpus)

    def given_topics(self) -> dict[str, int]:
        """A label follows its topic into a merge. One whose topic was split or dropped has none."""
        origins = self.origins()
        heirs = {
            name: [number for number, own in enumerate(origins) if topic in own]
            for name, topic in self.fitted.given_topics().items()
        }
        return {name: own[0] for name, own in heirs.items() if len(own) == 1}

    def _term_ranking(self) -> np.ndarray:
        return self.word_ranking_


def as_edited(model: TopicModel) -> Any:
    """The same topics, in a record that can take steps."""
    if isinstance(model, Edited):
        return model
    family: Any = StructureModel if isinstance(model, StructureModel) else PhraseModel
    shared = {item.name: getattr(model, item.name) for item in fields(family)}
    shared |= {"fitted": model, "steps_": [], "requests_": [], "theme_topics_": {}}
    if family is PhraseModel:
        return EditedPhraseModel(**shared)
    terms, topics = model.topic_terms()
    places, ranking = {term: place for place, term in enumerate(terms)}, np.zeros(topics.shape, dtype=np.float32)
    for row, ranked in zip(ranking, model.ranked_terms(len(terms)), strict=True):
        row[[places[term] for term, _ in ranked]] = np.arange(len(ranked), 0, -1)
    return EditedStructureModel(**shared, topic_words_=topics, word_ranking_=ranking)


def restore_edits(fitted: TopicModel, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Edited:
    """From what `save` wrote."""
    cls, model = EditedStructureModel if isinstance(fitted, StructureModel) else EditedPhraseModel, None
    for part in ("themed", "edited") if "themed" in header else ("edited",):
        own = {name.removeprefix(f"{part}/"): array for name, array in arrays.items() if name.startswith(f"{part}/")}
        model = cls.restored(fitted.settings, header[part] | own, fitted=fitted, themed=model)
    assert model is not None
    return model


def _as_inference(placing: Placing, text: Text) -> Inference:
    """A dropped sentence has no topic. Nor has a document of such sentences, or a phrase model's of that topic."""
    had_words, topics = text.by_document(placing.known_words) > 0, placing.topics
    known, is_dropped = placing.known_words * (topics != DROPPED), placing.is_dropped & had_words
    is_gone = had_words & (text.by_document(known) == 0) | (is_dropped & (not text.by_sentence))
    probabilities = np.minimum(placing.posteriors[np.arange(len(topics)), np.maximum(topics, 0)], 1) * (topics >= 0)
    known = known * ~is_gone[text.documents]
    return Inference(placing.shares, known, topics, probabilities, placing.misfits | is_gone, is_dropped | is_gone)
