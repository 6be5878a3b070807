import pytest

from tests.invented import reviews
from topicweft import StrTMPlus
from topicweft.errors import SettingsError
from topicweft.models.structure import strtm_plus


def fitted(**settings):
    return StrTMPlus(5, position_start=False, precedence_weight=0, place_weight=0, **settings).fit(
        reviews().without_labels()
    )


def test_momentum_climbs_sooner_and_ends_no_lower():
    plain, fast = (fitted(momentum=momentum, tol=0, max_iter=60).history_ for momentum in (0, 0.8))
    assert fast[:4] == plain[:4]
    assert fast[8] > plain[8]
    assert fast[-1] > plain[-1] - 0.02


def test_a_steered_fit_takes_no_momentum():
    one, other = (StrTMPlus(momentum=momentum).fit(reviews(labelled=True)) for momentum in (0, 0.8))
    assert one.history_ == other.history_
    with pytest.raises(SettingsError, match=r"momentum=0\.5 has no effect"):
        fitted(momentum=0.5, seed_words={"verdict": ["recommend"]})


def test_a_fit_stops_when_its_answers_do_even_if_the_objective_never_settles(monkeypatch):
    monkeypatch.setattr(strtm_plus, "_has_settled", lambda history, tolerance: False)
    stopped, endless = fitted(), fitted(tol=0, max_iter=150)
    assert stopped.converged_ and stopped.n_iter_ < 100
    assert stopped.history_[-1] == pytest.approx(endless.history_[-1], abs=0.1)
