"""The sentences with which a report opens. Each is worked out from one of its tables, and says no more than that."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from topicweft.report.differences import Changes, Differences, Effect, Grouping
from topicweft.report.routes import Routes

Sentence = list[str | int]  # a number stands for that topic's name
Topics = Sequence[Mapping[str, Any]]

GOOD_STABILITY, POOR_STABILITY = 0.6, 0.3

_N_NAMED = 3  # topics or routes in a sentence
_MOST_DIFFERENCES = 6  # sentences, unless the columns are more
_COMMON_ROUTE = 0.05  # of the documents
_LONGEST_ROUTE = 8  # steps that a sentence can hold


def points(share: float, like: float | None = None) -> str:
    """A difference in shares as percentage points, with the digits that a difference `like` it needs."""
    size = abs(100 * (share if like is None else like))
    digits = 0 if size >= 9.95 or not size else min(6, max(1, -math.floor(math.log10(size))))
    return f"{round(100 * share, digits) + 0:.{digits}f}".replace("-", "\u2212")


def interval(low: float, high: float, like: float) -> str:
    """An end that lies near 0 gets more digits, so that its side of 0 shows."""
    ends = (points(end, like if float(points(abs(end), like)) else max(abs(end), 1e-5)) for end in (low, high))
    return " to ".join(ends)


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 else f"{share:.1%}"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def overview(topics: Topics, counts: Mapping[str, int] | None, noun: str) -> list[Sentence]:
    """`noun` is what a topic is called."""
    if counts is not None and not counts["ok"]:
        return [["None of these documents has a topic, so the shares below are those of the fitted text."]]
    sound = [topic for topic in topics if not topic.get("mark")] or topics
    largest = sorted(sound, key=lambda topic: -topic["share"])[:_N_NAMED]
    skips = any(topic["share"] > largest[-1]["share"] for topic in topics if topic not in largest)
    where = "" if counts is None else f" in {counted(counts['total'], 'document')}"
    opening = f"The model has {counted(len(topics), noun)}{where}. The largest "
    opening += "without a mark of doubt " * skips
    named: list[Sentence] = [[topic["number"], f" ({percent(topic['share'])})"] for topic in largest]
    named[0][1] = f" ({percent(largest[0]['share'])} of the average document)"
    sentences: list[Sentence] = [[opening + ("are " if len(named) > 1 else "is "), *_joined(named), "."]]
    if counts is not None and (n_without := counts["total"] - counts["ok"]):
        reasons = {"empty": "with no text", "unknown-words": "with no known word", "no-topic": "that no topic fits"}
        parts = [[f"{counts[status]:,} {reason}"] for status, reason in reasons.items() if counts[status]]
        share = percent(n_without / counts["total"])
        sentences[0] += [f" The shares leave out {share} of the documents: ", *_joined(parts), "."]
    return sentences


def largest_themes(themes: Topics) -> list[Sentence]:
    named = [[f"“{theme['name']}” ({percent(theme['share'])})"] for theme in themes[:_N_NAMED]]
    opening = f"There are {len(themes)} themes. The largest are " if len(themes) > 1 else "There is one theme, "
    return [[opening, *_joined(named), "."]] if themes else []


def strongest_tie(topics: Topics, least: float) -> list[Sentence]:
    """Among the correlations over `least`, which the graph shows."""
    ties = [(tie[1], topic["number"], tie[0]) for topic in topics for tie in topic["neighbours"] if tie[1] >= least]
    ties = [tie for tie in ties if not any(topics[number].get("mark") for number in tie[1:])]
    if not ties:
        return []
    value, *pair = max(ties, key=lambda tie: tie[0])
    return [[min(pair), " and ", max(pair), f" tend to come up in the same documents (correlation {value:.2f})."]]


def route_findings(routes: Routes) -> list[Sentence]:
    total = len(routes.of_document)
    if not total:
        return [["No document has more than one part, so there is no order to describe."]] * bool(routes.n_single)
    among = f"the {counted(total, 'document')}" + " with more than one part" * bool(routes.n_single)
    if not routes.commonest:
        first: Sentence = [f"No two of {among} take the same route through the parts."]
    elif routes.commonest[0][1] < _COMMON_ROUTE * total:
        first = [f"No route is usual: {among} take {routes.n_different:,} different ones. The commonest is "]
    else:
        first = [f"Among {among}, the commonest route is "]
    sentences = [first]
    for place, (route, count) in enumerate(routes.commonest[:_N_NAMED]):
        steps = [piece for topic in route[:_LONGEST_ROUTE] for piece in (" → ", topic)][1:]
        steps += [f" and {counted(len(route) - _LONGEST_ROUTE, 'more step')}"] * (len(route) > _LONGEST_ROUTE)
        if place:
            sentences.append(["As common is " if count == routes.commonest[place - 1][1] else "Next comes "])
        sentences[-1] += [*steps, f": {counted(count, 'document')} ({percent(count / total)})."]
    (opening, n_opening), (ending, n_ending) = routes.openings.most_common(1)[0], routes.endings.most_common(1)[0]
    if min(n_opening, n_ending) > 1:
        sentences.append(["The commonest opening is ", opening, f" ({n_opening:,} of {total:,} documents), "])
        sentences[-1] += ["and the commonest ending is ", ending, f" ({n_ending:,})."]
    return sentences


def difference_findings(differences: Differences, topics: Topics) -> list[Sentence]:
    """The largest sure differences of each column, or that it has none."""
    changes = differences.changes
    slopes = [effect for effect in differences.effects if effect.kind == "slope"]
    by_column = [_group_findings(grouping, differences.effects, topics) for grouping in differences.groupings]
    for effect in slopes:
        is_along = changes is not None and effect.columns == [changes.along.column]
        if not is_along or (
            changes and len(effect.clear) and (changes.along.first_date is None or changes.clear.empty)
        ):
            by_column.append(_slope_findings(effect, topics))
            changes = None if is_along else changes
    if changes is not None:
        by_column.append(_change_findings(changes, topics))
    told = {column for effect in slopes for column in effect.columns}
    told |= {differences.changes.along.column} if differences.changes else set()
    by_column += _joint_findings([effect for effect in differences.effects if effect.kind == "interaction"])
    by_column += _curve_findings([one for one in differences.effects if one.kind in ("curve", "nested")], told)
    each = max(1, min(_N_NAMED, _MOST_DIFFERENCES // max(len(by_column), 1)))
    return [sentence for sentences in by_column for sentence in sentences[:each]]


def _surest_first(rows: pd.DataFrame, topics: Topics, weights: Any = 1.0) -> pd.DataFrame:
    """By the end of the interval that is nearer to 0. A doubtful topic comes after all the others."""
    is_marked = [bool(topics[number].get("mark")) for number in rows["topic_number"]]
    return rows.iloc[np.lexsort((-np.minimum(rows["low"].abs(), rows["high"].abs()) * weights, is_marked))]


def _amount(estimate: float, low: float, high: float) -> str:
    low, high = (low, high) if estimate > 0 else (-high, -low)
    return f"{points(abs(estimate))} points {'more' if estimate > 0 else 'less'} ({interval(low, high, estimate)})"


def _allowing(columns: Sequence[str]) -> str:
    return f", allowing for {''.join(map(str, _joined([[column] for column in columns])))}" if columns else ""


def _group_findings(grouping: Grouping, effects: Iterable[Effect], topics: Topics) -> list[Sentence]:
    """Two groups can differ from each other, though neither differs from all the rest."""
    column = grouping.column
    pairs = [effect.clear for effect in effects if effect.kind == "level" and effect.columns == [column]]
    clear = pd.concat(pairs) if grouping.clear.empty and pairs else grouping.clear
    parts = clear["group"].map(dict(zip(grouping.names, grouping.sizes, strict=True))).astype(float) / sum(
        grouping.sizes
    )
    clear = _surest_first(clear, topics, np.sqrt(parts * (1 - parts)).to_numpy())  # a tiny group is seldom the news
    if grouping.contrasts["p"].isna().all():
        return [[f"The groups of {column} are too small to compare."]]
    if clear.empty:
        return [[f"No topic's share differs clearly by {column}{_allowing(grouping.adjusted_for)}."]]
    rows = clear[clear["estimate"] > 0] if (clear["estimate"] > 0).any() else clear
    rows = rows.iloc[np.argsort(rows.groupby("group").cumcount().to_numpy(), kind="stable")]  # each group in turn
    sentences: list[Sentence] = []
    for row in rows.itertuples():
        others = f"where it is {row.other}" if row.other else "elsewhere"
        sentences.append(
            [f"Where {column} is {row.group}, documents say {'more' if row.estimate > 0 else 'less'} about "]
        )
        sentences[-1] += [row.topic_number, f" than {others}: {_amount(row.estimate, row.low, row.high)}"]
        sentences[-1] += [f", {row.note}." if row.note else "."]
    return sentences


def _slope_findings(effect: Effect, topics: Topics) -> list[Sentence]:
    if effect.clear.empty:
        return [[f"No topic's share clearly rises or falls with {effect.columns[0]}."]]
    return [
        [
            "The share of ",
            row.topic_number,
            f" {'rises' if row.estimate > 0 else 'falls'} with {effect.columns[0]}: "
            f"{_amount(row.estimate, row.low, row.high)} {effect.meaning}{f', {row.note}' * bool(row.note)}.",
        ]
        for row in _surest_first(effect.clear, topics).itertuples()
    ]


def _change_findings(changes: Changes, topics: Topics) -> list[Sentence]:
    along = "over time" if changes.along.first_date is not None else f"with {changes.along.column}"
    if changes.table["q"].isna().all():
        return [[f"There are too few documents to tell how the topics change {along}."]]
    if changes.clear.empty:
        return [[f"No topic's share changes clearly {along}{_allowing(changes.adjusted_for)}."]]
    return [change_sentence(row, changes) for row in _surest_first(changes.clear, topics).itertuples()]


def change_sentence(row: Any, changes: Changes) -> Sentence:
    """From a clear row of the table of changes."""
    others = "before" if row.change in ("rise", "fall") else "at other times"
    return [
        f"{row.when[0].upper()}{row.when[1:]}, documents say {'more' if row.difference > 0 else 'less'} about ",
        row.topic_number,
        f" than {'elsewhere' if changes.along.first_date is None else others}: "
        f"{_amount(row.difference, row.low, row.high)}.",
    ]


def _clear_topics(effects: Iterable[Effect]) -> dict[tuple[str, ...], list[int]]:
    """For each set of columns, the topics with a clear effect, the clearest first."""
    tables: dict[tuple[str, ...], list[pd.DataFrame]] = {}
    for effect in effects:
        tables.setdefault(tuple(effect.columns), []).append(effect.clear)
    return {
        columns: pd.concat(own).sort_values("p", kind="stable")["topic_number"].unique().tolist()
        for columns, own in tables.items()
    }


def _joint_findings(effects: Iterable[Effect]) -> list[list[Sentence]]:
    return [
        [["For ", *_some(numbers), f", the difference that {columns[0]} makes depends on {', '.join(columns[1:])}."]]
        for columns, numbers in _clear_topics(effects).items()
        if numbers
    ]


def _curve_findings(effects: Iterable[Effect], told: set[str]) -> list[list[Sentence]]:
    """Of the curves and nested terms that no other sentence is about."""
    return [
        [
            [
                f"The share changes with {' and '.join(columns)}{' together' * (len(columns) > 1)} for ",
                *_some(numbers),
                ".",
            ]
        ]
        for columns, numbers in _clear_topics(effects).items()
        if numbers and (len(columns) > 1 or columns[0] not in told)
    ]


def doubts(topics: Topics, noun: str) -> list[Sentence]:
    """Which topics not to lean on, and how stable they are."""
    sentences: list[Sentence] = []
    if marked := [topic["number"] for topic in topics if topic.get("mark")]:
        verb = "is" if len(marked) == 1 else "are"
        sentences.append(
            [f"{len(marked)} of the {len(topics)} {noun}s {verb} marked as doubtful: ", *_some(marked), "."]
        )
    if "stability" in topics[0]:
        good = sum(topic["stability"] > GOOD_STABILITY for topic in topics)
        poor = sum(topic["stability"] < POOR_STABILITY for topic in topics)
        sentences.append(
            [
                f"Stability says how well a {noun} comes back when the model is fitted again. It is good (over "
                f"{GOOD_STABILITY}) for {good} of the {len(topics)}, and poor (under {POOR_STABILITY}) for "
                f"{poor or 'none'}."
            ]
        )
    return sentences


def choice_of_size(evidence: Sequence[Mapping[str, Any]] | None, noun: str) -> list[Sentence]:
    chosen = next((row for row in evidence or () if row["chosen"]), None)
    if not evidence or chosen is None:
        return []
    sizes = [row["n_topics"] for row in evidence]
    if len(sizes) == 1:
        return [[f"Only one number of {noun}s was tried, which was {sizes[0]}."]]
    reason = "gave the best balance between predicting unseen text and having coherent, distinct terms"
    if "modularity" in chosen:
        is_best = chosen["modularity"] >= max(row["modularity"] for row in evidence)
        reason = f"kept similar documents together {'best' if is_best else 'nearly as well as any'}"
    end = " That is the most that was tried, so there may be more." * (chosen["n_topics"] == max(sizes))
    return [
        [f"Of the numbers of {noun}s tried, from {min(sizes)} to {max(sizes)}, {chosen['n_topics']} {reason}.{end}"]
    ]


def _some(numbers: Sequence[int]) -> Sentence:
    rest = len(numbers) - _N_NAMED
    return _joined([*([number] for number in numbers[:_N_NAMED]), *[[f"{rest} more"]] * (rest > 0)])


def _joined(items: Sequence[Sequence[str | int]]) -> Sentence:
    separators = ["", *[", "] * (len(items) - 2), " and "]
    return [piece for separator, item in zip(separators, items, strict=False) for piece in (separator, *item)]
