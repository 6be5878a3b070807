import numpy as np
import pytest

from tests.invented import reviews, small_model
from topicweft import pyldavis_arrays


@pytest.mark.full
@pytest.mark.parametrize("method", ["strtm-plus", "phrasectm"])
def test_pyldavis_takes_the_arrays_and_keeps_our_numbers(method):
    import pyLDAvis

    model = small_model(method).fit(reviews())
    prepared = pyLDAvis.prepare(**pyldavis_arrays(model, [*(d.text for d in reviews()), ""]), n_jobs=1)
    assert prepared.topic_coordinates["topics"].tolist() == [0, 1, 2]
    np.testing.assert_allclose(prepared.topic_coordinates["Freq"] / 100, model.topic_shares_, atol=0.05)
