"""Models and text for the report's tests."""

import numpy as np

from tests.invented import PHRASES, reviews, small_model
from topicweft.corpus import Corpus, Document

MARKUP = "</script><script>document.title='run'</script><!--\"'><img src=x>&amp; $x_1$"


def awkward_report(family):
    """A model and a corpus with markup in every document, id, term and name, and one empty and one unknown document."""
    if family == "structure":
        model = small_model("strtm").fit(reviews(labelled=True))
        terms = model.vocabulary_
    else:
        model = small_model("phrasectm", phrases=PHRASES).fit(reviews())
        model.correlation_ = np.array([[1, 0.6, 0.2], [0.6, 1, -0.4], [0.2, -0.4, 1]])
        terms = model.phrase_list_
    marked = [f"{term} {MARKUP}" for term in terms], model.topic_terms()[1]
    model.rename({number: f"name {number} {MARKUP}" for number in range(3)})
    model.stability_ = np.array([0.25, 0.75, 0.5])
    model.k_evidence_ = [
        {"n_topics": 2, "held_out": -5.125, "coherence": None, "diversity": 1.0, "chosen": False},
        {"n_topics": 3, "held_out": -4.875, "coherence": 0.25, "diversity": 0.875, "chosen": True},
    ]
    model = model.model_
    object.__setattr__(model, "topic_terms", lambda: marked)
    documents = [Document(f"{d.id} {MARKUP}", tuple(f"{s} {MARKUP}" for s in d.sentences)) for d in reviews(30)]
    documents[9] = Document(documents[9].id, documents[9].sentences[::-1])
    return model, Corpus([*documents, Document("empty", ()), Document("unknown", ("Zzyzx.",))])
