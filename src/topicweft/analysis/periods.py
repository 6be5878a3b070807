"""Cut dates into calendar periods, and numbers into ranges."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from topicweft.analysis.formulas import Variable

# pandas's name for each length of period, and how such a period is written.
_CALENDAR = {
    "min": "%Y-%m-%d %H:%M",
    "h": "%Y-%m-%d %H:00",
    "D": "%Y-%m-%d",
    "W": "week of %Y-%m-%d",
    "M": "%Y-%m",
    "Q": "%Y Q{quarter}",
    "Y": "%Y",
}
_YEARS = (5, 10, 25, 100)
_OUTER = 0.02  # so many documents at each end are strays, which do not decide the periods' length


class Periods(NamedTuple):
    """The P periods that have documents, in order."""

    places: np.ndarray  # (n,) each document's period
    names: list[str]
    first: np.ndarray  # (P,) the least value of the variable in each
    last: np.ndarray


def cut(variable: Variable, rows: np.ndarray, most: int) -> Periods:
    """The shortest periods of which `most` cover nearly all of these documents."""
    values = variable.values.to_numpy(dtype=float)[rows]
    keys = _ranges(values, most) if variable.first_date is None else _calendar(variable.as_given(values), most)
    places, distinct = pd.factorize(keys, sort=True)
    first, last = (pd.Series(values).groupby(places).agg(end).to_numpy() for end in ("min", "max"))
    if variable.first_date is not None:
        return Periods(places, list(distinct), first, last)
    ends = zip(map(variable.show, first), map(variable.show, last), strict=True)
    return Periods(places, [one if one == other else f"{one} to {other}" for one, other in ends], first, last)


def _ranges(values: np.ndarray, most: int) -> np.ndarray:
    """Each value by itself if they are few, or else ranges with about as many documents each."""
    if len(np.unique(values)) <= most:
        return values
    edges = np.quantile(values, np.linspace(0, 1, most + 1)[1:-1], method="nearest")
    is_common = np.isin(values, edges[1:][np.diff(edges) == 0])  # such a value is a range by itself
    return 2 * np.searchsorted(edges, values) + is_common


def _calendar(dates: pd.DatetimeIndex, most: int) -> np.ndarray:
    """Each date's period by name. Such names sort as their periods do."""
    dates = dates.tz_localize(None)
    ends = dates.sort_values()[[int(_OUTER * len(dates)), -1 - int(_OUTER * len(dates))]]
    has_times, best = (dates != dates.normalize()).any(), None
    for length in list(_CALENDAR)[0 if has_times else 2 :]:
        periods, (start, end) = dates.to_period(length), ends.to_period(length)
        # Dates that only stand for their month or year are named as that, and a longer period must not join them all.
        if best is not None and periods.nunique() < max(best[1].nunique(), 2):
            break
        if best is not None or (end - start).n < most:
            best = length, periods
    if best is None:
        span = next((years for years in _YEARS if (ends[1].year - ends[0].year) // years < most), _YEARS[-1])
        return np.array([f"{year:04} to {year + span - 1:04}" for year in dates.year // span * span], dtype=object)
    places, distinct = pd.factorize(best[1])
    names = [one.start_time.strftime(_CALENDAR[best[0]].format(quarter=one.quarter)) for one in distinct]
    return np.array(names, dtype=object)[places]
