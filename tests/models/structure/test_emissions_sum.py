import numpy as np

from tests.invented import reviews, small_model
from topicweft.engine.loop import Stream
from topicweft.models.structure.emissions import Emission, Sentences
from topicweft.models.structure.hmm import HMM, expect
from topicweft.models.structure.steering import Marks

CORPUS = reviews()


def test_emissions_add_and_scale_as_their_log_likelihoods_do():
    model = small_model("strtm", max_iter=3).fit(CORPUS).model_
    data, words = model._encode(CORPUS), model._emission()
    scores = Marks(np.random.default_rng(0).normal(size=(data.n_words, 3)), np.zeros(3))

    def logs(emission):
        return emission.log_likelihoods(data, emission.observe(data))

    np.testing.assert_allclose(logs(2 * (0.25 * words + scores) + words), 1.5 * logs(words) + 2 * logs(scores))


def test_the_fused_step_of_strtm_equals_the_general_one():
    model = small_model("strtm", max_iter=3).fit(CORPUS).model_
    hmm, chunk = HMM(model._chain(), model._emission()), Sentences(model._encode(CORPUS), None)
    fused, _ = expect(hmm, chunk, None, Stream(0, 0, 0))
    general, _ = Emission.expect(hmm.emission, hmm.chain, chunk, None)
    fused["words"] = fused["words"].whole()[:, :3]
    assert fused.keys() == general.keys()
    for name, value in general.items():
        np.testing.assert_allclose(fused[name], value, rtol=1e-9, atol=1e-9)
