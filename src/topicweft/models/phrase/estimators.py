"""The phrase models as scikit-learn estimators."""

from typing import TYPE_CHECKING, Any, Self

from topicweft.models.estimator import Estimator, estimator
from topicweft.models.phrase.ctm import CTMSettings, WordCTMSettings
from topicweft.models.phrase.lda import LDASettings, PhraseLDASettings
from topicweft.models.phrase.phrasectm import PhraseCTMSettings
from topicweft.models.phrase.plus import PhraseCTMPlusSettings
from topicweft.models.phrase.tng import TNGSettings

if TYPE_CHECKING:
    from topicweft.models.phrase.base import PhraseModel

    class _Estimator(Estimator, PhraseModel):
        """Tells type checkers of the methods and attributes that an estimator takes from its record."""

else:
    _Estimator = Estimator


@estimator
class PhraseCTMPlus(_Estimator, PhraseCTMPlusSettings, auto_wrap_output_keys=None):
    """PhraseCTM with topics that are the subjects of whole documents. Each step beyond the paper is a setting.

    >>> from topicweft import PhraseCTMPlus
    >>> model = PhraseCTMPlus(3, seed_words={"coffee": ["espresso machine", "beans"]}).fit("reviews.csv")
    >>> topics, shares = model.topics(), model.infer("reviews.csv")
    """

    def fit(self, corpus: Any, y: Any = None, vectors: Any = None) -> Self:
        """Learn the topics. `y` is ignored. `vectors` is an array, or a .npy file, with a row for each document."""
        return super().fit(corpus if vectors is None else self.settings.checked().read(corpus).with_vectors(vectors))

    def transform(self, corpus: Any, vectors: Any = None) -> Any:
        """(documents, topics) shares. A document that no topic fits gets equal shares; `infer` flags it."""
        return super().transform(corpus if vectors is None else self.read(corpus).with_vectors(vectors))

    def fit_transform(self, corpus: Any, y: Any = None, vectors: Any = None) -> Any:  # type: ignore[override]
        """Learn the topics, and give each document's shares."""
        if vectors is not None:
            corpus = self.settings.checked().read(corpus).with_vectors(vectors)
        return super().fit_transform(corpus)


@estimator
class PhraseCTM(_Estimator, PhraseCTMSettings):
    """Stage one fits topics of words and of phrases together. Stage two finds `correlation_` from the phrases alone.

    >>> from topicweft import PhraseCTM
    >>> model = PhraseCTM(3).fit("reviews.csv")
    >>> topics, shares = model.topics(), model.infer("reviews.csv")
    """


@estimator
class CTM(_Estimator, CTMSettings):
    """A correlated topic model that sees each document's phrases and none of its words.

    >>> from topicweft import CTM
    >>> correlations = CTM(3).fit("reviews.csv").correlation_
    """


@estimator
class WordCTM(_Estimator, WordCTMSettings):
    """A correlated topic model of single words. It mines no phrases.

    >>> from topicweft import WordCTM
    >>> shares = WordCTM(3).fit_transform("reviews.csv")
    """


@estimator
class LDA(_Estimator, LDASettings):
    """Latent Dirichlet allocation in which each phrase is one token, and all other words are ignored.

    `score` is the log likelihood per token of every other phrase of a document, given the rest.

    >>> from topicweft import LDA
    >>> topics = LDA(3).fit("reviews.csv").topics()
    """


@estimator
class PhraseLDA(_Estimator, PhraseLDASettings):
    """LDA on words, in which the words of a phrase all take one topic. A topic lists the phrases that it took most.

    `score` is the log likelihood per token of every other word or phrase of a document, given the rest.

    >>> from topicweft import PhraseLDA
    >>> topics = PhraseLDA(3).fit("reviews.csv").topics()
    """


@estimator
class TNG(_Estimator, TNGSettings):
    """Finds its own phrases in the running text: a word is drawn from its topic, or is bound to the word before it.

    A phrase is a longest run of bound words, and has the topic of its last word. It must pass the same filters as a
    mined one. `score` is the log likelihood per word of every other unbroken run of a document, given the rest.

    >>> from topicweft import TNG
    >>> topics = TNG(3).fit("reviews.csv").topics()
    """
