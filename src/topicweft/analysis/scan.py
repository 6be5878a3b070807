"""Find the stretch of time in which each topic's share differs most clearly from the rest.

Every step (from some period to the end) and every burst (a run of periods inside) is a candidate. The p values and the
intervals allow for all of them (Bonferroni), so they hold for the one that is chosen.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import erfc, rel_entr

from topicweft.analysis.design import LEAST_DOCUMENTS, shortage
from topicweft.analysis.formulas import Variable
from topicweft.analysis.least_squares import benjamini_hochberg
from topicweft.analysis.observations import Observations
from topicweft.analysis.periods import Periods, cut

_MOST_DATES, _MOST_NUMBERS = 1200, 100  # periods
_WIDER = 1.4  # each length of burst, over the one before
_STEADY = 20  # documents, in which a burst's own variance can be judged


class _Candidates(NamedTuple):
    """Runs of periods from `starts` up to `ends`, with the number of tests that each must allow for."""

    starts: np.ndarray
    ends: np.ndarray
    n_tests: np.ndarray


def find_changes(seen: Observations, variable: Variable, others: np.ndarray) -> pd.DataFrame:
    """The table of `changes` along a variable. `others` is the (n, p) design of what is adjusted for."""
    periods = cut(variable, seen.rows, _MOST_NUMBERS if variable.first_date is None else _MOST_DATES)
    counts = np.concatenate([[0], np.cumsum(np.bincount(periods.places))])
    candidates, fit = _candidates(counts), seen.regress(others)
    residuals, tests = fit.residuals(seen.shares), {}

    def test(number: int) -> pd.DataFrame:
        if number not in tests:
            start, end, n_tests = (column[number] for column in candidates)
            inside = (periods.places >= start) & (periods.places < end)
            is_new = np.abs(fit.residuals(inside[:, None] * 1.0)).max() > 1e-6
            is_able = is_new and not shortage(inside, seen.clusters) and not shortage(~inside, seen.clusters)
            found = _test(seen, others, residuals, inside, n_tests) if is_able else _untested(seen)
            tests[number] = found.assign(start=periods.first[start], end=periods.last[end - 1])
        return tests[number]

    is_step = candidates.ends == len(counts) - 1
    rows, plain = [], []
    for topic, column in enumerate(residuals.T if is_step.any() else ()):
        shortlist = _shortlist(seen.shares[:, topic], column, periods, candidates, is_step)
        tried = [test(number).iloc[topic] for number in shortlist]
        clear = [row for row in tried if row["p"] < 0.05 / len(residuals.T)]
        rows.append(clear[0] if clear else min(tried, key=lambda row: np.nan_to_num(row["p"], nan=2)))
        middle = np.where(is_step, np.abs(counts[candidates.starts] - counts[-1] / 2), np.inf).argmin()
        plain.append(test(int(middle)).iloc[topic])
    table, halves = (pd.DataFrame(one).reset_index(drop=True) if one else _untested(seen) for one in (rows, plain))
    p = table["p"].to_numpy()
    q = benjamini_hochberg(p)
    # The largest of many chance differences is no estimate of anything, so a steady topic shows its two halves.
    table = pd.concat([table[q < 0.05], halves[~(q < 0.05)]]).sort_index().assign(p=p, q=q)
    is_up, is_lasting = table["difference"] > 0, table["end"] == periods.last[-1]
    kinds = np.where(is_lasting, np.where(is_up, "rise", "fall"), np.where(is_up, "burst", "dip"))
    table["change"] = np.where(q < 0.05, kinds, np.where(np.isnan(q), "too few documents", "none"))
    table = table.assign(**{name: variable.as_given(table[name].to_numpy()) for name in ("start", "end")})
    table = table.assign(topic_number=range(seen.model.n_topics_), topic=seen.model.topic_names_)
    named = ["change", "start", "end", "share", "share_otherwise", "difference", "low", "high", "p", "q"]
    return table[["topic_number", "topic", *named]]


def _candidates(counts: np.ndarray) -> _Candidates:
    """From the running count of documents. Steps are few, so they get as much of the error rate as all the bursts."""
    n_periods = len(counts) - 1
    widths = np.unique(np.round(_WIDER ** np.arange(np.log(n_periods) / np.log(_WIDER) + 1))).astype(int)
    steps = np.arange(1, n_periods)
    starts = np.concatenate([steps, np.tile(steps, len(widths))])
    ends = np.concatenate([np.full(len(steps), n_periods), (steps + widths[:, None]).ravel()])
    is_step = np.arange(len(starts)) < len(steps)
    sizes = counts[np.minimum(ends, n_periods)] - counts[starts]
    is_able = (is_step | (ends < n_periods)) & (np.minimum(sizes, counts[-1] - sizes) >= LEAST_DOCUMENTS)
    n_tests = np.where(is_step, (is_step & is_able).sum(), (~is_step & is_able).sum())
    return _Candidates(starts[is_able], ends[is_able], (n_tests * len(set(is_step[is_able])))[is_able])


def _shortlist(
    shares: np.ndarray, residuals: np.ndarray, periods: Periods, candidates: _Candidates, is_step: np.ndarray
) -> list[int]:
    """The candidates worth a full test, the likeliest first: the best step, the best burst, and the steadiest one."""
    (starts, ends, n_tests), mean, n = candidates, shares.mean(), len(shares)
    running = (np.concatenate([[0], np.cumsum(np.bincount(periods.places, residuals**power))]) for power in range(3))
    sizes, sums, squares = (one[ends] - one[starts] for one in running)
    deviance = sizes * _deviance(mean + sums / sizes, mean) + (n - sizes) * _deviance(mean - sums / (n - sizes), mean)
    scores = deviance / _dispersion(shares, residuals) - 2 * np.log(n_tests)
    variances = np.maximum(squares / sizes - (sums / sizes) ** 2, max(float(residuals.var()), 1e-18))
    steady = sums**2 / (sizes * (1 - sizes / n)) / variances * (sizes >= _STEADY)
    lists = np.where(is_step, scores, -np.inf), np.where(is_step, -np.inf, scores), steady * ~is_step
    return sorted({int(one.argmax()) for one in lists}, key=lambda number: (-scores[number], number))


def _deviance(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The binomial one, for each document."""
    observed, expected = observed.clip(0, 1), np.clip(expected, 1e-9, 1 - 1e-9)
    return 2 * np.maximum(rel_entr(observed, expected) + rel_entr(1 - observed, 1 - expected), 0)


def _dispersion(shares: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Each topic's variance over that of a coin, or more if its far tail needs it. Shares of only 0 and 1 give 1."""
    means = shares.mean(axis=0).clip(1e-9, 1 - 1e-9)
    second, third, fourth = (np.mean(np.abs(residuals) ** power, axis=0) for power in (2, 3, 4))
    leap = fourth / np.maximum(third, 1e-300)  # the size of the residuals that make the tail
    return np.maximum(second / (means * (1 - means)), leap / np.maximum(means, 1 - means)).clip(1e-6, 1)


def _test(
    seen: Observations, others: np.ndarray, residuals: np.ndarray, inside: np.ndarray, n_tests: int
) -> pd.DataFrame:
    """A row for each topic: the difference between the documents `inside` and the rest."""
    design = np.column_stack([others, inside])
    found = seen.differences(seen.regress(design), np.eye(design.shape[1])[-1:], 0.05 / n_tests)
    difference, low, high, p, allowance = (one[:, 0] for one in (found.plain.values, *found[1:]))
    weights = inside * (1.0 if seen.weights is None else seen.weights)
    weights = weights / weights.sum()
    share, excess = weights @ seen.shares, weights @ residuals

    # A t test is far too cautious with a short burst of a rare topic. A quasi-binomial test knows that a mean
    # share varies more where it is higher. Either may show the change, since allowing for the search is cautious too.
    size = 1 / (weights if seen.clusters is None else pd.Series(weights).groupby(seen.clusters).sum()).max()
    fractions = np.linspace(0, 1, 101)[:, None]  # of the excess, that might be real
    observed = (share - np.sign(excess) * np.minimum(allowance, np.abs(excess))).clip(0, 1)
    expected = observed - (1 - fractions) * (observed - share + excess)
    tails = erfc(np.sqrt(size * _deviance(observed, expected) / _dispersion(seen.shares, residuals) / 2))
    tails[:, excess * difference <= 0] = 1
    least = fractions[np.argmax(tails * n_tests > 0.05, axis=0), 0] * (difference - np.sign(difference) * allowance)
    is_sharper = (tails[0] < p) & (tails[0] * n_tests <= 0.05)
    low = np.where(is_sharper & (difference > 0), np.maximum(low, least), low)
    high = np.where(is_sharper & (difference < 0), np.minimum(high, least), high)
    columns = {"share": share, "share_otherwise": (share - difference).clip(0, 1)}
    columns |= {name: one.clip(-1, 1) for name, one in {"difference": difference, "low": low, "high": high}.items()}
    return pd.DataFrame({**columns, "p": np.minimum(np.minimum(p, tails[0]) * n_tests, 1)})


def _untested(seen: Observations) -> pd.DataFrame:
    columns = ["start", "end", "share", "share_otherwise", "difference", "low", "high", "p"]
    return pd.DataFrame(np.nan, range(seen.model.n_topics_), columns)
