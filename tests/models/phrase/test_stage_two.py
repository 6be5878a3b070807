import numpy as np
import pytest
from scipy import sparse

from topicweft.errors import SettingsError
from topicweft.models.phrase.stage_two import fit_correlation
from topicweft.models.phrase.variational import centred_correlation
from topicweft.reproduce.phrasectm.stage_two import plant_correlations, recovery


def test_centring_ignores_what_the_softmax_ignores():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(50, 4)) @ rng.normal(size=(4, 4))
    shifted = logits + 3 * logits[:, :1] + rng.normal(size=(50, 1))
    expected = np.corrcoef((logits - logits.mean(axis=1, keepdims=True)).T)
    np.testing.assert_allclose(centred_correlation(np.cov(shifted.T)), expected)


@pytest.mark.parametrize(
    "design", [{}, {"variance": 1.0}, {"n_documents": 600, "phrases_per_document": 40}], ids=["base", "weak", "long"]
)
def test_planted_correlations_are_recovered(design):
    planted = plant_correlations(**design, seed=7)
    fit = fit_correlation(planted.phrase_topics, planted.phrase_counts)
    found = recovery(planted, fit.correlation)
    assert fit.converged
    assert found.found >= 0.9
    assert found.false < 0.05
    assert found.mean_r == pytest.approx(found.true_r, abs=0.1)


@pytest.mark.parametrize("n_documents", [100, 4000])
def test_uncorrelated_topics_give_no_edges(n_documents):
    planted = plant_correlations(correlation=0, n_documents=n_documents, seed=7)
    assert recovery(planted, fit_correlation(planted.phrase_topics, planted.phrase_counts).correlation).edges == 0


def test_as_printed_needs_long_documents(caplog):
    found = []
    for length in (3, 100):
        planted = plant_correlations(15, n_documents=500, phrases_per_document=length, seed=7)
        fit = fit_correlation(planted.phrase_topics, planted.phrase_counts, "variational")
        found.append(recovery(planted, fit.correlation).found)
    assert found[0] < 0.5 < 0.9 < found[1]
    assert "fell" not in caplog.text


@pytest.mark.parametrize("method", ["monte-carlo", "variational"])
@pytest.mark.parametrize("counts", [[[0, 0, 0]], [[1, 0, 0], [0, 0, 1]], [[2, 1, 0]], [[500, 0, 0]] * 3])
def test_next_to_no_data_gives_a_valid_matrix(method, counts):
    fit = fit_correlation(0.1 + 0.7 * np.eye(3), sparse.csr_array(counts), method)
    assert np.linalg.eigvalsh(fit.covariance).min() > 0
    assert np.abs(fit.correlation).max() == 1


def test_an_unknown_method_is_named():
    with pytest.raises(SettingsError, match="monte-carlo"):
        fit_correlation(np.eye(2), np.eye(2), "montecarlo")
