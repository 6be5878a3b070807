"""Each group's share of each topic, and how it words the topic."""

import logging
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv, stdtrit
from threadpoolctl import threadpool_limits

from topicweft.analysis.design import LEAST_CLUSTERS, checked_levels
from topicweft.analysis.extraction import find_topic
from topicweft.analysis.formulas import Formula, Variable
from topicweft.analysis.observations import Observations
from topicweft.analysis.periods import cut
from topicweft.errors import SettingsError
from topicweft.models.base import TopicModel, takes_estimators

log = logging.getLogger(__name__)

_MOST_PERIODS, _DOCUMENTS_A_PERIOD = 24, 20
_MOST_VALUES, _N_RANGES = 30, 5  # of a column of numbers


@takes_estimators
def compare(
    model: TopicModel,
    corpus: Any,
    by: str,
    *,
    topic: str | int | None = None,
    cluster: str | None = None,
    weights: str | None = None,
) -> pd.DataFrame:
    """How much each group says about each topic, and in what words. The model is not fitted again.

    There is a row for each group and topic, and the last group is the total: `group`, `topic_number`, `topic`,
    `documents` (those whose largest topic it is), `share` (its mean over the group's documents, from 0 to 1), the
    share's 95% interval from `low` to `high`, and `wording`. That lists the terms, if there are any, which this group
    uses clearly more often than the others do when they speak of this topic.

    >>> from topicweft import PhraseCTMPlus, compare
    >>> model = PhraseCTMPlus(3).fit("reviews.csv")
    >>> table = compare(model, "reviews.csv", "shop")

    model: A fitted model.
    corpus: Whatever `read_corpus` takes.
    by: The column of groups. Dates are cut into calendar periods, and numbers with many values into ranges.
    topic: A name or a number. The table then has this topic alone, and a column of `quotations` with their ids.
    cluster: A column, such as the author, within whose groups the documents are not independent.
    weights: A column of survey weights. They count in `share` and its interval.
    """
    from topicweft.analysis.wording import Wording  # its import of scipy.stats is slow, and a figure needs no wording

    groups = Groups(model, corpus, by, cluster, weights)
    number = None if topic is None else find_topic(model, topic)
    table, wording = groups.table, Wording(groups.seen, groups.places)
    cells = [(group, one) for group in range(len(groups.names) + 1) for one in range(model.n_topics_)]
    table = table.assign(wording=[", ".join(wording.terms(*cell)) for cell in cells])
    if number is None:
        return table
    quotations = [wording.quotations(group, number) for group in range(len(groups.names))]
    shown = [" | ".join(f"[{name}] {text}" for name, text in own) for own in quotations]
    return table[table["topic_number"] == number].assign(quotations=[*shown, ""]).reset_index(drop=True)


class Groups:
    """The documents that `Observations` keeps, by one column. `places` (n,) is each one's place in `names`."""

    def __init__(
        self, model: TopicModel, corpus: Any, by: str, cluster: str | None = None, weights: str | None = None
    ) -> None:
        if not isinstance(by, str) or not by.strip():
            raise SettingsError("name the column of groups, with --by")
        documents = model.read(corpus)
        self.variable, *others = Formula(by, documents).variables.values()
        if others or self.variable.function not in ("", "C"):
            raise SettingsError(f"--by takes one column, not {by!r}; to adjust for other columns, use effects")
        self.seen = Observations(model, documents, [self.variable], cluster, weights)
        self.places, self.names = _divide(self.variable, self.seen.rows)
        self.sizes = np.bincount(self.places)

    @cached_property
    def table(self) -> pd.DataFrame:
        """That of `compare`, without the wording."""
        seen, total = self.seen, "total"
        while total in map(str.casefold, self.names):
            total = f"({total})"
        members = self.places[:, None] == np.arange(len(self.names))
        with threadpool_limits(1):
            shares, low, high = np.concatenate([self._means(members), self._means(members.any(axis=1)[:, None])], 2)
        counts = np.zeros(shares.shape, dtype=int)
        np.add.at(counts, (seen.shares.argmax(axis=1), self.places), ~seen.is_dropped)
        counts[:, -1] = counts.sum(axis=1)
        columns = {"documents": counts, "share": shares, "low": low, "high": high}
        table = seen.table({"group": [*self.names, total], "place": range(len(self.names) + 1)}, columns)
        table = table.sort_values("place", kind="stable", ignore_index=True)
        return table[["group", "topic_number", "topic", *columns]]

    def _means(self, members: np.ndarray) -> np.ndarray:
        """(3, K, G) the means of the groups that (n, G) `members` marks, and the ends of their intervals.

        These are Korn and Graubard's: the exact interval of a proportion, in a sample of the size that would give the
        same variance. So they stay within 0 to 1, and do not vanish for a group that happens to lack a topic.
        """
        seen, each = self.seen, np.eye(members.shape[1])
        fit = seen.regress(members.astype(float))
        found = fit.estimate(each, seen.shares)
        means, sizes = found.values.clip(1e-9, 1 - 1e-9), members.sum(axis=0)
        spreads = means * (1 - means)
        own = np.square(found.sandwich * stdtrit(found.sandwich_freedom, 0.975) / 1.96) / spreads
        usual = (spreads @ sizes / sizes.sum())[:, None]
        pooled = np.square(found.pooled * stdtrit(found.pooled_freedom, 0.975) / 1.96) / usual
        size = 1 / np.maximum(np.maximum(own, pooled), 1e-9)
        low = betaincinv(size * means, size * (1 - means) + 1, 0.025).round(12)
        high = betaincinv(size * means + 1, size * (1 - means), 0.975)
        if len(each) > 1:  # what a group's short or long documents may add to its distance from the total
            weights = sizes if seen.weights is None else seen.weights @ members
            apart = seen.differences(fit, each - weights / weights.sum())
            margins = apart.plain.margins()
            low -= apart.plain.values - margins - apart.low
            high += apart.high - apart.plain.values - margins
        if seen.clusters is not None:
            is_short = np.array([len(set(seen.clusters[column])) < LEAST_CLUSTERS for column in members.T])
            low[:, is_short] = high[:, is_short] = np.nan
            if is_short.any():
                log.info("%d groups get no interval, since they have under %d clusters", is_short.sum(), LEAST_CLUSTERS)
        return np.clip([found.values, np.minimum(low, found.values), np.maximum(high, found.values)], 0, 1)


def _divide(variable: Variable, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    if variable.levels is not None:
        present, places = np.unique(checked_levels(variable, rows), return_inverse=True)
        return places, [variable.levels[level] for level in present]
    if variable.first_date is not None:
        most = int(np.clip(len(rows) / _DOCUMENTS_A_PERIOD, 6, _MOST_PERIODS))
    else:
        most = _MOST_VALUES if variable.values.iloc[rows].nunique() <= min(_MOST_VALUES, len(rows) / 2) else _N_RANGES
    periods = cut(variable, rows, most)
    return periods.places, periods.names
