import logging
import threading

import numpy as np
import pytest

from topicweft.engine.loop import Chunks, levelled_off, relative_change_below, run_em
from topicweft.errors import TopicweftError
from topicweft.kernels.some_rows import SomeRows, renumber
from topicweft.runtime.threads import chunk_bounds, fold_in_order, keeping_threads, map_in_order


def noisy_sum(parameters, chunk, state, stream):
    return {"total": np.float32(stream.generator().normal() * chunk)}, (state or 0) + 1


def run(m_step, n_threads=1, max_iter=5, chunks=None, **options):
    chunks = chunks or Chunks([10.0**power for power in range(9)])
    stop = relative_change_below(1e-9)
    return run_em(
        0, chunks, noisy_sum, m_step, stop=stop, max_iter=max_iter, seed=3, n_threads=n_threads, label="toy", **options
    )


def test_sums_and_random_numbers_do_not_depend_on_threads():
    one, four = (run(lambda _, sums: (0, sums["total"]), n_threads, monotone=False) for n_threads in (1, 4))
    assert one.history == four.history
    assert len(set(one.history)) == 5
    assert not one.converged


def test_a_chunks_state_goes_from_pass_to_pass():
    chunks = Chunks([1.0, 2.0], states=[None, 10])
    run(lambda _, sums: (0, sums["total"]), chunks=chunks, monotone=False)
    assert chunks.states() == [5, 15]


def test_counts_of_some_terms_sum_to_a_whole_table():
    def count(parameters, terms, state, stream):
        present, places = renumber(terms, 7)
        return {"counts": SomeRows((7, 1), present, np.bincount(places)[:, None] * [1.0, np.nan])}, None

    chunks = [np.array(terms, dtype=np.int32) for terms in ([5, 1, 5], [], [0, 5])]
    settings = {"stop": bool, "max_iter": 1, "seed": 0, "n_threads": 2, "label": "toy"}
    fit = run_em(None, Chunks(chunks), count, lambda _, sums: (sums["counts"], 0), **settings)
    assert fit.parameters.T.tolist() == [[1, 1, 0, 0, 0, 3, 0]]


def test_kept_threads_serve_every_map_and_end_with_their_block():
    def own_thread(number):
        assert list(map_in_order(abs, [-1, -2], 2)) == [1, 2]  # would wait for ever on the kept pool
        return threading.current_thread()

    with keeping_threads(2):
        threads = {thread for _ in range(5) for thread in map_in_order(own_thread, range(6), 2)}
    assert len(threads) <= 2
    assert not any(thread.is_alive() for thread in threads)


def test_a_fold_takes_results_in_order_though_they_end_out_of_order():
    third_began, taken = threading.Event(), []

    def first_ends_late(number):
        if number == 2:
            third_began.set()
        assert number or third_began.wait(60)
        return number

    fold_in_order(first_ends_late, range(50), taken.append, 2)
    assert taken == list(range(50))


@pytest.mark.parametrize("in_the_caller", [True, False])
def test_a_fold_raises_the_error_of_any_thread(in_the_caller):
    caller, both_began = threading.current_thread(), threading.Barrier(2)

    def fail_in_one(number):
        both_began.wait(60)
        if (threading.current_thread() is caller) == in_the_caller:
            raise TopicweftError("this chunk is bad")

    with pytest.raises(TopicweftError, match="this chunk is bad"):
        fold_in_order(fail_in_one, range(2), print, 2)


def test_a_fall_is_reported_and_a_plateau_is_convergence(caplog):
    objectives = [-5.0, -6.0, -6.0]
    with caplog.at_level(logging.WARNING):
        fit = run(lambda number, _: (number + 1, objectives[number]))
    assert "fell from -5 to -6" in caplog.text
    assert fit.converged
    assert fit.history == objectives


def test_nan_is_an_error_and_not_a_model():
    with pytest.raises(TopicweftError, match="nan"):
        run(lambda parameters, _: (parameters, float("nan")))


def test_levelling_off_looks_past_noise():
    stop = levelled_off(1e-3, window=2)
    assert not stop([-100, -101, -90, -91])
    assert stop([-90, -91, -91, -90])


def test_chunks_cover_every_document_once():
    lengths = np.random.default_rng(0).poisson(80, 5000) * (np.arange(5000) % 7 > 0)
    bounds = chunk_bounds(np.concatenate(([0], np.cumsum(lengths))))
    assert len(bounds) > 2
    assert [document for first, last in bounds for document in range(first, last)] == list(range(5000))
