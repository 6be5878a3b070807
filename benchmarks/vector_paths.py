"""What each hand-written vector path gains over a plain loop: `python -m benchmarks.vector_paths [PATH...]`.

A path is timed where it works: a kernel that the models call is compiled once more, with the plain version in the
path's place. The two must agree, and then take turns on made-up text of a realistic shape. The gain is that of the
whole kernel, in processor time, so the losses from deleting several paths of one kernel add up.
"""

import hashlib
import sys
import time
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from topicweft.kernels.chain import emissions, free
from topicweft.kernels.ctm import monte_carlo, variational
from topicweft.kernels.ctm.logistic_normal import _add_rows, _block, _dots
from topicweft.kernels.gibbs import lda, ngrams
from topicweft.kernels.simd.compiling import in_place, kernel
from topicweft.kernels.simd.lanes import LANES, MANY_REGISTERS, lane, load_rest, spread
from topicweft.kernels.simd.vectors import (
    EXP_LIMIT,
    add_scaled,
    aligned_rows,
    dot,
    exp64,
    f32,
    fill,
    largest,
    store_some,
    u64,
)

WORTHWHILE, ROUNDS = 1.3, 9
N_DOCUMENTS, N_TERMS, LENGTH = 2000, 30_000, 100


def no_prefetch(row: ndarray, place: int = 0) -> None:
    pass


def library_exp32(x: float) -> float:
    return np.exp(min(max(x, -EXP_LIMIT), EXP_LIMIT))


def plain_sums(words: ndarray, sentence_starts: ndarray, table: ndarray, sums: ndarray) -> None:
    for s in range(len(sums)):
        fill(sums[s], f32(0))
        for token in range(u64(sentence_starts[s]), u64(sentence_starts[s + 1])):
            add_scaled(sums[s], f32(1), table[u64(words[token])])


def plain_add_rows(target: free.Rows, source: free.Rows, far: free.Rows, first: int, stop: int, way: int) -> None:
    for i in range(first, stop, way):
        add_scaled(target[0][u64(target[1][u64(i)])], f32(1), source[0][u64(source[1][u64(i)])])


def plain_likelihood(rows: ndarray, counts: ndarray, shares: ndarray, gradient: ndarray) -> float:
    fill(gradient, f32(0))
    value = 0.0
    for i in range(len(counts)):
        probability = dot(rows[i], shares)
        add_scaled(gradient, counts[i] / probability, rows[i])
        value += counts[i] * np.log(probability)
    return value


def likelihood_with_library_log(rows: ndarray, counts: ndarray, shares: ndarray, gradient: ndarray) -> float:
    fill(gradient, f32(0))
    value, rest, rows = 0.0, spread(f32(0)), rows[: len(counts)]
    for first in range(0, len(counts), LANES):
        block, weights = _block(rows, first), load_rest(counts, first)
        probabilities = _dots(block, shares)
        rest = _add_rows(gradient, rest, weights / probabilities, block)
        for i in range(LANES):
            value += lane(weights, i) * np.log(lane(probabilities, i))
    store_some(gradient, len(shares) & -LANES, rest)
    return value


def plain_draw(chances: ndarray, target: float, likely: int) -> int:
    left = target - chances[likely]
    if left < 0:
        return likely
    chances[likely] = 0
    for k in range(len(chances) - 1):
        left -= chances[k]
        if left < 0:
            return k
    return len(chances) - 1


def plain_redraw(
    counts: ndarray, prior: float, factors: ndarray, old: int, stay: float, fraction: float, sums: ndarray
) -> int:
    kept, total = factors[old], f32(0)
    factors[old] = 0
    for k in range(len(factors)):
        total += (counts[k] + prior) * factors[k]
    left, new = fraction * (total + stay) - stay, old
    if left >= 0:
        for new in range(len(factors)):
            left -= (counts[new] + prior) * factors[new]
            if left < 0:
                break
    factors[old] = kept
    return new


def plain_chain(
    table: ndarray, text: tuple[ndarray, ...], chain: tuple[ndarray, ...], out: tuple[ndarray, ...]
) -> None:
    """Forward-backward for one document after another, with loops over the states."""
    (words, sentence_starts, document_starts), (start, steps, reverse, end) = text, chain
    counts, pairs, log_likelihoods, emitted, forward, (backward, posterior) = out
    for d in range(len(log_likelihoods)):
        starts = sentence_starts[document_starts[d] : document_starts[d + 1] + 1]
        n = len(starts) - 1
        for t in range(n):
            emission, now = emitted[t], forward[t]
            fill(emission, f32(0))
            for token in range(u64(starts[t]), u64(starts[t + 1])):
                add_scaled(emission, f32(1), table[u64(words[token])])
            top = largest(emission)
            for h in range(len(end)):
                emission[h] = exp64(max(emission[h] - top, free.LOWEST_LOG)) * (end[h] if t == n - 1 else 1.0)
                now[h] = 0 if t else start[h]
            for h in range(len(end) if t else 0):
                add_scaled(now, forward[t - 1, h], steps[h])
            total = dot(now, emission)
            log_likelihoods[d] += top + np.log(total)
            for h in range(len(end)):
                emission[h] *= 1 / total
                now[h] *= emission[h]
        fill(backward, f32(1))
        for t in range(n - 1, -1, -1):
            emission, now = emitted[t], forward[t]
            for h in range(len(end)):
                posterior[h] = now[h] * backward[h]
                emission[h] *= backward[h]
                backward[h] = 0
            for token in range(u64(starts[t]), u64(starts[t + 1])):
                add_scaled(counts[u64(words[token])], f32(1), posterior)
            for h in range(len(end) if t else 0):
                add_scaled(pairs[h], forward[t - 1, h], emission)
                add_scaled(backward, emission[h], reverse[h])


def plain_forward_backward(table: ndarray, text: Any, start: ndarray, steps: ndarray, end: ndarray) -> Any:
    counts, pairs, log_likelihoods = np.zeros(table.shape), np.zeros(steps.shape), np.zeros(len(text[2]) - 1)
    emitted, forward = np.empty((2, np.diff(text[2]).max(), len(end)))
    out: Any = counts, pairs, log_likelihoods, emitted, forward, tuple(np.empty((2, len(end))))
    _compiled(plain_chain)(table, text, (start, steps, steps.T.copy(), end), out)
    return free.Expected(
        free.SomeRows((N_TERMS, len(end)), np.arange(N_TERMS), counts), start, pairs * steps, end, out[2]
    )


def _copy(function: Any, names: dict[str, Any], tag: str = "") -> Any:
    """With other global names, and a name of its own in the cache of kernels."""
    copy = FunctionType(function.__code__, {**function.__globals__, **names}, None, function.__defaults__)
    copy.__qualname__ += hashlib.sha256(Path(__file__).read_bytes() + tag.encode()).hexdigest()[:12]
    copy.__module__ = function.__module__ if function.__module__.startswith("topicweft") else variational.__name__
    return copy


@cache
def _compiled(function: Any) -> Any:
    return in_place()(_copy(function, {}))


def _changes(path: str, used: tuple[str, ...], scope: dict[str, Any]) -> dict[str, Any]:
    """Of the names that a function uses, those that need another value without this path."""
    changes = {}
    for name in set(used) & set(scope):
        new = old = scope[name]
        if name in PATHS[path][0]:
            new = PATHS[path][0][name]
        elif callable(old):
            new = without(path, old)
        elif isinstance(old, ModuleType) and old.__name__.startswith("topicweft."):
            within = _changes(path, used, vars(old))
            if within:
                new = ModuleType(old.__name__)
                vars(new).update(vars(old), **within)
        if new is not old:
            changes[name] = new
    return changes


@cache
def without(path: str, function: Any) -> Any:
    """The function or kernel, with the plain version of this path in all that it calls."""
    source = getattr(function, "py_func", function)
    if not isinstance(source, FunctionType) or not source.__module__.startswith("topicweft.kernels"):
        return function
    names = _changes(path, source.__code__.co_names, source.__globals__)
    if not names:
        return function
    if source is function:
        return _copy(source, names)
    math = function.targetoptions["fastmath"]
    return (kernel() if math is False else in_place(math))(_copy(source, names, path))


class Case(NamedTuple):
    function: Any
    arguments: tuple[Any, ...]
    answer: Callable[[Any, Any], Any]  # from the arguments after the call, and its result
    tolerance: float = 1e-9
    copies: bool = True  # of the arguments, for each call


@cache
def text(n_topics: int) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """From LDA with Zipf's law: (V, K) topics, and each token's document, word and topic."""
    rng = np.random.default_rng(0)
    table = rng.gamma(0.2, size=(N_TERMS, n_topics)) / rng.permutation(np.arange(10, N_TERMS + 10))[:, None] + 1e-9
    table /= table.sum(axis=0)
    topics = np.concatenate([rng.choice(n_topics, LENGTH, p=p) for p in rng.dirichlet([0.1] * n_topics, N_DOCUMENTS)])
    words = np.empty(len(topics), np.int32)
    for k in range(n_topics):
        words[topics == k] = rng.choice(N_TERMS, np.sum(topics == k), p=table[:, k])
    return table, np.arange(len(words)) // LENGTH, words, topics.astype(np.int32)


def _runs(n_items: int, mean: float) -> ndarray:
    starts = np.cumsum(1 + np.random.default_rng(0).poisson(mean - 1, n_items))
    return np.r_[0, starts[starts < n_items], n_items]


def _tally(rows: ndarray, topics: ndarray, n_rows: int, k: int) -> ndarray:
    return np.bincount(rows * k + topics, minlength=n_rows * k).reshape(n_rows, k).astype(f32)


def _sampled(function: Any, arguments: tuple[Any, ...], topics_of: Callable[[Any], ndarray]) -> Case:
    """Samplers may map one random number to different topics, so they agree in how often a topic changes."""
    return Case(function, arguments, lambda after, _: np.mean(topics_of(after) != topics_of(arguments)), 0.02)


def chain(k: int, path: str = "") -> Case:
    table, _, words, _ = text(k)
    sentences = _runs(len(words), 10)
    layout = words, sentences, _runs(len(sentences) - 1, 10)
    steps = np.random.default_rng(0).dirichlet(np.ones(k), k + 2)
    function: Any = plain_forward_backward
    logs, data = np.log(table), layout
    if path != "waves":
        function, data = free.free_forward_backward, free.lay_out(*layout)  # type: ignore[assignment]
        logs = (without(path, aligned_rows) if path else aligned_rows)(N_TERMS, k)
        logs[:, :k] = np.log(table)

    def answer(_: Any, found: Any) -> ndarray:
        return np.r_[found.terms.whole().ravel(), found.transitions.ravel(), found.log_likelihoods]

    return Case(function, (logs, data, steps[0], steps[2:], steps[1]), answer, copies=False)


def sum_rows(k: int) -> Case:
    table, _, words, _ = text(k)
    return Case(emissions.sum_rows, (words, _runs(len(words), 10), table), lambda _, sums: sums, copies=False)


def log_mixture(k: int) -> Case:
    arguments = np.empty((N_TERMS, k - 1)), text(k)[0].T.copy(), 0.8, 0, np.empty(N_TERMS)
    return Case(emissions.set_log_mixture, arguments, lambda after, _: after[0])


def expect_logs(k: int) -> Case:
    counts = 1e4 * text(k)[0].T.copy()
    arguments = counts, np.full(counts.shape, 0.01), 1e-100, np.empty(counts.shape)
    return Case(emissions.expect_logs, arguments, lambda after, _: after[3])


def ctm_e_step(k: int) -> Case:
    table, documents, words, _ = text(k)
    keys, counts = np.unique(documents * N_TERMS + words, return_counts=True)
    starts = np.searchsorted(keys, np.arange(N_DOCUMENTS + 1) * N_TERMS)
    bags = variational.Bags(starts, (keys % N_TERMS).astype(np.int32), counts.astype(f32), 0 * starts, starts[:0])
    posterior = variational.Posterior(np.zeros((N_DOCUMENTS, 2 * k), f32), np.zeros((0, k), f32))
    model = table.astype(f32), np.zeros(k, f32), np.eye(k, dtype=f32) / 4, 0.0, variational.Effort(0.05, 3, 1)
    return Case(variational.infer_documents, (bags, posterior, *model, True), lambda _, found: found[0].sum(), 1e-5)


def slice_chains(k: int) -> Case:
    table, _, words, _ = text(k)
    rng, (offsets, shares) = np.random.default_rng(0), np.zeros((2, N_DOCUMENTS, k), f32)
    phrases = 10 * np.arange(N_DOCUMENTS + 1), words[:: LENGTH // 10].copy(), table.astype(f32)
    draws = rng.normal(size=(N_DOCUMENTS + 4, k)).astype(f32), np.full(N_DOCUMENTS, 4), rng
    arguments = offsets, *phrases, np.zeros(k, f32), *draws, shares
    return Case(monte_carlo.slice_chains, arguments, lambda after, _: after[0].var(), 0.01)


def ctm_start(k: int) -> Case:
    _, documents, words, topics = text(k)
    runs = np.arange(N_DOCUMENTS), LENGTH * np.arange(N_DOCUMENTS + 1)
    entries = lda.Entries(*runs, words, np.ones(len(words), f32), topics)
    counts = _tally(words, topics, N_TERMS, k), f32(0.01), _tally(documents, topics, N_DOCUMENTS, k) + f32(0.1)
    rest = np.bincount(topics) + 0.01 * N_TERMS, u64(1), np.empty((3, k + LANES), f32)
    return _sampled(lda.sweep_entries, (entries, *counts, *rest), lambda arguments: arguments[0].topics)


def phrase_lda(k: int) -> Case:
    """Neighbours of one topic make a clique of two, at every second place."""
    _, documents, words, topics = text(k)
    firsts = np.flatnonzero((np.arange(len(words)) % 2 == 0) | (topics != np.roll(topics, 1)))
    layout = words, np.r_[firsts, len(words)], np.searchsorted(firsts, LENGTH * np.arange(N_DOCUMENTS + 1))
    counts = _tally(words, topics, N_TERMS, k), _tally(documents, topics, N_DOCUMENTS, k)
    rest = np.bincount(topics).astype(np.int32), np.full(k, 0.1, f32), f32(0.01), u64(1), np.empty((2, k + LANES), f32)
    return _sampled(lda.sweep_cliques, (*layout, topics[firsts], *counts, *rest), lambda arguments: arguments[3])


def tng(k: int) -> Case:
    """Half the words directly follow another, and all start free."""
    _, documents, words, topics = text(k)
    after = np.flatnonzero((np.random.default_rng(0).random(len(words)) < 0.5) & (np.arange(len(words)) % LENGTH > 0))
    keys = words[after - 1].astype(int) * N_TERMS + words[after]
    _, numbers, repeats = np.unique(keys, return_inverse=True, return_counts=True)
    places, pairs = np.r_[0, np.cumsum(1 + 2 * np.minimum(repeats, k))], np.full(len(words) + 1, -1)
    pairs[after], rows = places[numbers], np.zeros((N_TERMS, 4, k), f32)
    rows[:, ngrams.ALONE] = _tally(words, topics, N_TERMS, k)
    rows[:, ngrams.NEXT_FREE] = _tally(words[after - 1], topics[after - 1], N_TERMS, k)
    state = words, pairs, LENGTH * np.arange(N_DOCUMENTS + 1), topics, np.zeros(len(words), np.int8), rows
    counts = np.zeros(places[-1], np.int32), _tally(documents, topics, N_DOCUMENTS, k), np.bincount(topics)
    priors = np.full(k, 0.1, f32), f32(0.01), np.full(2, 0.1, f32), f32(0.01)
    arguments = *state, *counts[:2], counts[2].astype(np.int32), *priors, u64(1), np.empty(5 * k + LANES, f32)
    return _sampled(ngrams.sweep_ngrams, arguments, lambda arguments: arguments[3])


SIZES = dict.fromkeys((chain, sum_rows, log_mixture, expect_logs), (8, 30))  # states; the others have 20 or 100 topics

# Each path: what takes its place, by name, and the cases that use it.
PATHS: dict[str, tuple[dict[str, Any], list[Any]]] = {
    "waves": ({}, [chain]),
    "wave-blocks": ({"_add_rows": _compiled(plain_add_rows)}, [chain]),
    "alignment": ({"aligned_zeros": lambda *shape: np.zeros(shape)}, [chain]),
    "two-fours": ({"_FOURS": 1}, [chain] if MANY_REGISTERS else []),
    "sum-blocks": ({"_set_sums": _compiled(plain_sums)}, [sum_rows]),
    "row-blocks": ({"mixture_likelihood": _compiled(plain_likelihood)}, [ctm_e_step]),
    "log-lanes": ({"mixture_likelihood": _compiled(likelihood_with_library_log)}, [ctm_e_step]),
    "exp32": ({"exp32": _compiled(library_exp32)}, [ctm_e_step, slice_chains]),
    "exp64": ({"exp64": np.exp}, [expect_logs]),
    "log64": ({"log64": np.log}, [log_mixture, expect_logs]),
    "redraw": ({"redraw": _compiled(plain_redraw)}, [ctm_start, phrase_lda]),
    "draw": ({"draw": _compiled(plain_draw)}, [phrase_lda, tng]),
    "prefetch": (
        dict.fromkeys(("prefetch", "prefetch_from"), _compiled(no_prefetch)),
        [chain, sum_rows, ctm_e_step, ctm_start, phrase_lda, tng],
    ),
}


def _run(case: Case) -> tuple[float, Any]:
    arguments = deepcopy(case.arguments) if case.copies else case.arguments
    began = time.thread_time()
    result = case.function(*arguments)
    return time.thread_time() - began, case.answer(arguments, result)


def main() -> None:
    print(f"{'path':12} {'in':13} {'size':>4} {'ours, ms':>9} {'plain, ms':>9} {'gain':>5}")
    for path in sys.argv[1:] or PATHS:
        for make in PATHS[path][1]:
            for size in SIZES.get(make, (20, 100)):
                ours = make(size)
                plain = chain(size, path) if make is chain else ours
                plain = plain._replace(function=without(path, plain.function))
                assert plain.function is not ours.function, f"{make.__name__} does not use {path}"
                np.testing.assert_allclose(_run(plain)[1], _run(ours)[1], rtol=ours.tolerance, atol=1e-100)
                fast, slow = 1000 * np.median([(_run(ours)[0], _run(plain)[0]) for _ in range(ROUNDS)], axis=0)
                verdict = "" if slow / fast >= WORTHWHILE else f"  under {WORTHWHILE}"
                print(f"{path:12} {make.__name__:13} {size:4} {fast:9.2f} {slow:9.2f} {slow / fast:5.2f}{verdict}")


if __name__ == "__main__":
    main()
