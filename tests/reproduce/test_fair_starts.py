"""Every model of a paper gets the same kinds of start, and the objective alone chooses among them."""

import numpy as np
import pytest

from tests.invented import PARTS, PHRASES, part_of, reviews, small_model
from topicweft.models.recipes import fit_model, make_settings
from topicweft.reproduce.phrasectm.fitting import fit_method

CORPUS = reviews(80)
BY_SUBJECT = np.array([number % 3 for number, one in enumerate(CORPUS) for _ in one.sentences])
BY_PART = np.array([list(PARTS).index(part_of(text)) for one in CORPUS for text in one.sentences])


def topics_from(method, *guesses):
    restarts = {} if method == "lperm" else {"n_init": 1}
    settings = make_settings(method, n_topics=3, boilerplate_documents=None, random_state=0, **restarts)
    return np.concatenate(fit_model(settings, CORPUS, guesses=guesses).predict(CORPUS))


@pytest.mark.parametrize("method", ["strtm", "htmm", "lperm", "nb-em"])
def test_a_good_guess_is_taken_wherever_it_stands(method):
    truth = BY_SUBJECT if method in ("htmm", "lperm") else BY_PART  # which the model finds the likelier
    noise = np.random.default_rng(0).dirichlet(np.ones(3), len(truth))
    found = [topics_from(method, noise, np.eye(3)[(truth + turn) % 3]) for turn in range(3)]
    # Only a fit from the guess has its numbering. One of the three may be the model's own by chance.
    assert sum(np.mean(topics == (truth + turn) % 3) > 0.9 for turn, topics in enumerate(found)) >= 2


@pytest.mark.parametrize("method", ["phrasectm", "ctm", "lda", "phraselda", "tng"])
def test_of_both_starts_the_higher_objective_is_kept(method):
    data, settings = small_model("phraselda", phrases=PHRASES).prepare(CORPUS), {"n_topics": 3, "max_iter": 8}
    ends = [
        fit_method(data, method, settings | start, False, 1).history_[-1] for start in ({}, {"start": "neighbours"})
    ]
    assert ends[0] != ends[1]
    assert fit_method(data, method, settings, False, 1, both_starts=True).history_[-1] == max(ends)
