from benchmarks.race import Curve, Point, race


def curve(*points, converged=True):
    return Curve([Point(*point) for point in points], converged)


OURS = curve((1, -8.0), (2, -7.6), (10, -7.4))


def test_a_peer_is_timed_to_when_it_first_came_near_its_final_score():
    overfitting = curve((20, -7.9), (40, -7.74), (50, -7.5), (400, -7.7))
    assert race(overfitting, OURS) == {"target": -7.7, "peer_seconds": 40, "our_seconds": 2, "ratio": 20}


def test_a_peer_that_ran_out_of_time_sets_its_best_score():
    assert race(curve((20, -7.9), (50, -7.5), (400, -7.7), converged=False), OURS)["ratio"] == 50 / 10


def test_a_target_that_we_never_come_near_gives_no_ratio():
    assert race(curve((100, -7.3)), OURS)["ratio"] is None
