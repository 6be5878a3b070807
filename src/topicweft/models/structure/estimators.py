"""The structure models as scikit-learn estimators."""

from typing import TYPE_CHECKING, Any, Self

from topicweft.models.estimator import Estimator, estimator
from topicweft.models.recipes import fit_model
from topicweft.models.structure.htmm import HTMMSettings
from topicweft.models.structure.lperm import LPermSettings
from topicweft.models.structure.nb_em import NaiveBayesSettings
from topicweft.models.structure.plsa import PLSASettings
from topicweft.models.structure.plus_settings import StrTMPlusSettings
from topicweft.models.structure.strtm import StrTMSettings

if TYPE_CHECKING:
    from topicweft.models.structure.base import StructureModel

    class _Estimator(Estimator, StructureModel):
        """Tells type checkers of the methods and attributes that an estimator takes from its record."""

else:
    _Estimator = Estimator


@estimator
class StrTMPlus(_Estimator, StrTMPlusSettings):
    """A term comes from the sentence's topic, the background, or the other sentences of its document.

    >>> from topicweft import StrTMPlus
    >>> model = StrTMPlus(3, seed_words={"verdict": ["recommend", "overall"]}).fit("reviews.csv")
    >>> sentences, orders = model.annotate("reviews.csv"), model.order("reviews.csv")
    >>> labels = {"id": [0, 0], "sentence": [0, 1], "label": ["purchase", "trial"]}
    >>> model = StrTMPlus().fit("reviews.csv", sentence_labels=labels)
    """

    def fit(self, corpus: Any, y: Any = None, *, sentence_labels: Any = None) -> Self:
        """Learn the topics. `y` is ignored.

        sentence_labels: A file or DataFrame with `id`, `sentence` (from 0) and `label`; a corpus that has
            `sentence_labels`; a list of these; or True for those of `corpus` itself. Without it, a fit sees none.
        """
        self.model_ = fit_model(self.settings, corpus, sentence_labels=sentence_labels)
        return self


@estimator
class StrTM(_Estimator, StrTMSettings):
    """Each sentence has one topic, which depends on the one before; its words come from that topic or the background.

    Document labels give the topics their first words, and limit the topic of a document's first sentence.

    >>> from topicweft import StrTM
    >>> model = StrTM(3).fit("reviews.csv")
    >>> sentences, transitions = model.annotate("reviews.csv"), model.transitions_
    """


@estimator
class HTMM(_Estimator, HTMMSettings):
    """A sentence keeps the last one's topic, or with probability `switch_` draws a topic from its document's mix.

    EM maximises the likelihood times the priors. `score` predicts each sentence with a mix estimated from those before
    it. Orders are compared under one mix that is estimated without regard to order; an order and its reverse tie.

    >>> from topicweft import HTMM
    >>> sentences = HTMM(3).fit("reviews.csv").annotate("reviews.csv")
    """


@estimator
class LPerm(_Estimator, LPermSettings):
    """A document draws a bag of topics, one for each sentence, and sorts it by a draw from a generalized Mallows model.

    So a topic fills at most one stretch of a document. The fit is by collapsed Gibbs sampling, on one thread.

    >>> from topicweft import LPerm
    >>> orders = LPerm(3).fit("reviews.csv").order("reviews.csv")
    """


@estimator
class PLSA(_Estimator, PLSASettings):
    """Each word draws a topic from its document's mix. EM maximises the likelihood times the priors.

    A sentence gets the topic that is likeliest to have made all its words. `score` predicts every other word of a
    document from the rest, and the reverse, since a mix fitted to the words that it is scored on would flatter it.

    >>> from topicweft import PLSA
    >>> shares = PLSA(3).fit_transform("reviews.csv")
    """


@estimator
class NaiveBayesEM(_Estimator, NaiveBayesSettings):
    """A sentence inherits its document's labels, in equal parts. EM shares out the sentences that have none.

    The objective is the log probability of the labelled sentences with their labels, plus `unlabelled_weight` times
    that of the others, plus the priors. With no label at all that weight is 1, which fits a mixture of unigrams.

    >>> from topicweft import NaiveBayesEM
    >>> sentences = NaiveBayesEM(3).fit("reviews.csv").annotate("reviews.csv")
    """
