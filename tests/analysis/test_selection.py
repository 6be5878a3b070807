import numpy as np
import pytest

from tests.invented import reviews, small_model
from topicweft import Corpus, Document, choose_n_topics, load_model, measure_stability
from topicweft.errors import InputError

WORDS = np.array([f"w{number}" for number in range(300)])


def three_parts(noise=False):
    """Each part has 20 words of its own; or with `noise`, all parts draw from all words."""
    rng = np.random.default_rng(0)
    pools = [WORDS if noise else WORDS[20 * part : 20 * part + 20] for part in range(3)]
    return Corpus(Document(str(n), tuple(" ".join(rng.choice(pool, 8)) for pool in pools)) for n in range(150))


@pytest.mark.parametrize(("method", "corpus"), [("strtm-plus", three_parts()), ("phrasectm", reviews(200))])
def test_the_planted_number_of_topics_is_chosen_and_its_evidence_saved(method, corpus, tmp_path):
    model = small_model(method)
    evidence = choose_n_topics(model, corpus, [1, 3, 12])
    assert evidence.loc[evidence["chosen"], "n_topics"].tolist() == [3] == [model.n_topics_]
    model.save(tmp_path / "model")
    assert load_model(tmp_path / "model").k_evidence_ == evidence.to_dict("records")


def test_too_few_documents_to_compare():
    with pytest.raises(InputError, match="at least 10"):
        choose_n_topics(small_model("strtm"), reviews(4))


def test_real_topics_are_stable_and_topics_of_noise_are_not():
    def stability(corpus):
        return measure_stability(small_model("strtm-plus").fit(corpus), corpus, n_seeds=2)

    assert stability(three_parts()).min() > 0.9
    assert stability(three_parts(noise=True)).mean() < 0.2
