from benchmarks.stopwatch import timed_steps
from tests.invented import reviews, small_model


def test_the_stopwatch_sees_each_pass():
    with timed_steps() as steps:
        small_model("strtm", max_iter=4, tol=0, n_init=1).fit(reviews())
    assert len(steps["strtm"]) == 4
