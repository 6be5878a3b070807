import numpy as np
import pytest
from pydantic import ValidationError
from scipy import stats

from topicweft.reproduce.claims.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOT_TESTED,
    Claim,
    Scores,
    exactly,
    judge,
    lead_of,
    share_of,
)

WAVE = np.tile([-1.0, 1.0], 50)  # 100 values whose mean has a standard error of 0.1


def claim(**keys):
    return Claim(**{"id": "x", "short": "x", "claim": "x", "measure": "m", **keys})


def over_documents(values, pairing="corpus", seeds=(0,)):
    return Scores(values.mean() + np.array(seeds), values, "documents", pairing)


def verdict(scores, lower_is_better=False, **keys):
    return judge(claim(**keys or {"beats": {"a": ["b"]}}), scores, lower_is_better=lower_is_better).verdict


def test_the_intervals_are_those_of_the_paired_and_of_welchs_t_test():
    a, b = np.random.default_rng(0).normal(size=(2, 30))
    paired = stats.ttest_rel(a, b).confidence_interval()
    assert lead_of(over_documents(a), over_documents(b)).interval(0.05) == pytest.approx(paired)
    assert lead_of(Scores(a), Scores(b)).interval(0.05) == pytest.approx(paired)
    welch = stats.ttest_ind(a, 3 * b[:9], equal_var=False).confidence_interval()
    assert lead_of(over_documents(a), over_documents(3 * b[:9], "other")).interval(0.05) == pytest.approx(welch)


@pytest.mark.parametrize(
    ("lead", "noise", "expected", "finding"),
    [
        (0.1, 0.1, HOLDS, "beats"),
        (-0.1, 0.1, FAILS, "is worse than"),
        (0.1, 1, INCONCLUSIVE, "may or may not beat"),
        (-0.1, 1, INCONCLUSIVE, "may or may not beat"),
        (0, 1, INCONCLUSIVE, "may or may not beat"),
        (0, 0, FAILS, "scores exactly the same as"),
        (0.001, 0.001, FAILS, "has no lead that matters over"),
        (0.004, 0.01, INCONCLUSIVE, "may or may not beat"),
    ],
)
def test_a_lead_must_be_both_sure_and_worth_having(lead, noise, expected, finding):
    scores = {"a": over_documents(lead + noise * WAVE), "b": over_documents(0 * WAVE)}
    judgement = judge(claim(beats={"a": ["b"]}), scores)
    assert (judgement.verdict, judgement.comparisons[0].finding) == (expected, finding)


def test_pairing_finds_a_lead_that_the_documents_spread_would_hide():
    assert verdict({"a": over_documents(WAVE + 0.1), "b": over_documents(WAVE)}) == HOLDS
    assert verdict({"a": over_documents(WAVE + 0.1), "b": over_documents(WAVE, "other")}) == INCONCLUSIVE


def test_seeds_that_disagree_undo_a_lead_over_documents():
    def with_seeds(*seeds):
        return {"a": over_documents(0.1 + 0.1 * WAVE, seeds=seeds), "b": over_documents(0 * WAVE, seeds=[0] * 3)}

    assert verdict(with_seeds(-0.01, 0, 0.01)) == HOLDS
    assert verdict(with_seeds(-0.2, 0, 0.2)) == INCONCLUSIVE


def test_one_observation_decides_nothing_unless_it_is_a_count():
    assert verdict({"a": Scores(np.array([0.9])), "b": Scores(np.array([0.1]))}) == NOT_TESTED
    assert verdict({"a": over_documents(np.array([9.0]), None), "b": over_documents(WAVE, None)}) == NOT_TESTED
    assert verdict({"a": exactly(9), "b": exactly(1)}) == HOLDS
    assert verdict({"a": exactly(9), "b": exactly(1)}, lower_is_better=True) == FAILS
    assert verdict({"a": exactly(9), "b": exactly(1)}, beats={"a": ["b"]}, times=10) == FAILS


@pytest.mark.parametrize(("share", "n", "expected"), [(1, 2, INCONCLUSIVE), (1, 40, HOLDS), (0, 40, FAILS)])
def test_a_share_of_few_is_unsure(share, n, expected):
    assert verdict({"a": share_of(np.array([share]), n, "edges")}, beats={"a": [0.5]}) == expected


@pytest.mark.parametrize(("hits", "n"), [(20, 20), (17, 20), (300, 400)])
def test_a_shares_interval_reaches_as_low_as_wilsons(hits, n):
    lead = lead_of(share_of(np.array([hits / n]), n, "edges"), exactly(0))
    assert lead.interval(0.05)[0] == pytest.approx(
        stats.binomtest(hits, n).proportion_ci(method="wilson").low, abs=1e-4
    )


def test_a_claim_needs_every_rival_and_falls_to_one():
    scores = {name: over_documents(mean + WAVE) for name, mean in {"weak": -1, "level": 0, "strong": 1}.items()}
    scores |= {"a": over_documents(0 * WAVE), "just stronger": over_documents(0.21 + WAVE)}
    assert verdict(scores, beats={"a": ["weak"]}) == HOLDS
    assert verdict(scores, beats={"a": ["weak", "level"]}) == INCONCLUSIVE
    assert verdict(scores, beats={"a": ["weak", "level", "strong"]}) == FAILS
    assert verdict(scores, beats={"a": ["weak", "absent"]}) == NOT_TESTED
    assert verdict(scores, beats={"a": ["just stronger"]}) == FAILS
    assert verdict(scores, beats={"a": ["weak", "level", "just stronger"]}) == INCONCLUSIVE


@pytest.mark.parametrize(
    ("lead", "noise", "expected"),
    [(0, 0, HOLDS), (0.05, 0.1, HOLDS), (0, 1, INCONCLUSIVE), (0.2, 0.1, FAILS), (-0.2, 0.1, FAILS)],
)
def test_being_level_has_to_be_shown(lead, noise, expected):
    scores = {"a": over_documents(lead + noise * WAVE), "b": over_documents(0 * WAVE)}
    assert verdict(scores, matches={"a": ["b"]}, within=0.1) == expected


@pytest.mark.parametrize("keys", [{}, {"matches": {"a": ["b"]}}, {"beats": {"a": ["b"]}, "untestable": "x"}])
def test_a_claim_is_of_one_kind(keys):
    with pytest.raises(ValidationError):
        claim(**keys)
