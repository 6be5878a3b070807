"""Judge the claims at each step, say where each stops holding, and draw that."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from topicweft.models.methods import METHODS
from topicweft.report.style import figure_to, model_colour
from topicweft.reproduce.claims.evidence import Evidence, no_phrase_evidence, npmi_scores, strtm_evidence
from topicweft.reproduce.claims.overview import joined
from topicweft.reproduce.claims.tables import read_claims
from topicweft.reproduce.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, NOT_TESTED, exactly, judge
from topicweft.reproduce.tables import read_table, write_table
from topicweft.runtime.files import read_json

_MEASURES = {"strtm": ("accuracy", "kl", "tau"), "phrasectm": ("npmi", "edges")}
_TEXTS = {
    "strtm": "Planted text from strTM, with the shape of the paper's Ads. The step's share of the words then comes from"
    " one of 20 subjects, which all the sentences of a document share. Every model has its defaults, and the same"
    " choice of starts.",
    "phrasectm": "Planted text from PhraseCTM, with the shape of the paper's 20 Newsgroups. A step gives the phrases in"
    " a document, and the chance that a phrase's word comes from the phrase's topic. NPMI is counted in a second draw."
    " Every model is fitted from its sampler and from neighbours, and keeps the fit with the higher objective.",
}
_SHADES = {HOLDS: "#BFE6D8", INCONCLUSIVE: "#EEEEEE", NOT_TESTED: "#FFFFFF", FAILS: "#F6CDB0"}
_HOLLOW = {"linestyle": "--", "markerfacecolor": "white"}
_LOOKS: dict[str, dict[str, Any]] = {
    "truth": {"color": "black", "linestyle": ":", "marker": ""},
    "phrasectm-minus": {"linewidth": 5, "marker": ""},  # or the printed model would hide it
    "phrasectm-strong": {**_HOLLOW, "color": model_colour("phrasectm"), "marker": "s"},
}
_CLAIM = "the claim"


def judge_steps(
    listed: Path,
    printed: Path,
    results: list[Path],
    verdicts: list[Path],
    scores: list[Path],
    paper: str,
    steps: list[str],
) -> None:
    """`results` lie in a folder for each step, which is named by its number."""
    evidence = _structure_evidence(printed, results) if paper == "strtm" else _phrase_evidence(results)
    rows = {}
    for claim in (claim for claim in read_claims(listed).claims if claim.planted and claim.measure):
        lower_is_better = evidence.measures[str(claim.measure)].lower_is_better
        at_each = (evidence.ours[str(claim.measure), str(number)] for number in range(len(steps)))
        rows[claim.short] = [judge(claim, found, lower_is_better=lower_is_better).verdict for found in at_each]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=steps)
    means = [
        (evidence.measures[measure].title, step, model, evidence.title(model), found.mean)
        for measure in _MEASURES[paper]
        for number, step in enumerate(steps)
        for model, found in evidence.ours[measure, str(number)].items()
        if "/" not in model
    ]
    frame = pd.DataFrame(means, columns=["measure", "step", "name", "model", "score"])
    title, notes = METHODS[paper].title, [" ".join(sum_up(table)), _TEXTS[paper]]
    write_table(table.reset_index(names=_CLAIM), verdicts, f"Planted: where the {title} paper's claims hold", notes)
    write_table(frame, scores, f"Planted: the scores behind the {title} paper's claims", [_TEXTS[paper]])


def _structure_evidence(printed: Path, results: list[Path]) -> Evidence:
    def named(stage: str, suffix: str) -> list[Path]:
        return [path for path in results if (path.parent.name, path.suffix) == (stage, suffix)]

    return strtm_evidence(
        {}, printed, named("annotation", ".json"), named("annotation", ".jsonl"), named("ordering", ".jsonl")
    )


def _phrase_evidence(results: list[Path]) -> Evidence:
    evidence = no_phrase_evidence({})
    for path in results:
        step, saved = path.parent.name, read_json(path)
        topics = pd.DataFrame(saved["topics"])
        for model, own in topics.groupby("model"):
            evidence.ours["npmi", step][model] = npmi_scores(own, "npmi", step, padded=True)
        evidence.ours["edges", step]["variational"] = exactly(min(saved["edges"]))
    return evidence


def sum_up(verdicts: pd.DataFrame) -> Iterator[str]:
    """A sentence for each group of claims that hold at the same steps. `verdicts` is claims by steps."""
    holds, steps = verdicts == HOLDS, list(verdicts)
    yield f"The first step bears out {holds[steps[0]].sum()} of these {len(holds)} claims."
    groups: dict[tuple[str, ...], list[str]] = {}
    for claim, row in holds.iterrows():
        groups.setdefault(tuple(row.index[row]), []).append(f'"{claim}"')
    for held, claims in sorted(groups.items(), key=lambda group: -len(group[0])):
        named, ending = "All" if len(groups) == 1 < len(claims) else joined(claims), "s" * (len(claims) == 1)
        if len(held) == len(steps):
            yield f"{named} hold{ending} at every step, so these changes do not explain a failure on real text."
        elif not held:
            yield f"{named} hold{ending} at no step, so the stand-ins are not needed to explain a failure."
        elif list(held) == steps[: len(held)]:
            yield f"{named} stop{ending} holding at ({steps[len(held)]}), which points to the data."
        else:
            yield f"{named} hold{ending} only at {joined([f'({step})' for step in held])}."


def draw_steps(verdicts: Path, scores: Path, figure: list[Path], paper: str) -> None:
    """A panel for each measure, above the verdicts, all along the same steps."""
    table, means = read_table(verdicts).set_index(_CLAIM), read_table(scores)
    measures = list(means.groupby("measure", sort=False))
    heights = [*(max(0.9, 0.33 * rows["name"].nunique()) for _, rows in measures), 0.3 * len(table)]
    with figure_to(figure, (9, 1.1 + sum(heights))) as canvas:
        *panels, strip = canvas.subplots(len(heights), sharex=True, height_ratios=heights)
        for axes, (measure, rows) in zip(panels, measures, strict=True):
            for (name, model), line in rows.groupby(["name", "model"], sort=False):
                look = {"color": model_colour(name), "marker": "o", **_LOOKS.get(name, {})}
                axes.plot(range(len(line)), line["score"], markersize=4, label=model, **look)
            axes.set_ylabel(measure)
            if not rows["score"].any():  # or the axis would show negative counts
                axes.set(ylim=(-0.1, 1), yticks=[0, 1])
            axes.grid(axis="y", alpha=0.25)
            axes.legend(loc="center right", bbox_to_anchor=(-0.12, 0.5), fontsize=8)
        _draw_verdicts(strip, table)
        canvas.suptitle(
            f"Planted text: the {METHODS[paper].title} paper's claims, from its own model towards real text"
        )


def _draw_verdicts(axes: Axes, table: pd.DataFrame) -> None:
    for row, verdicts in enumerate(table.to_numpy()):
        for step, verdict in enumerate(verdicts):
            axes.barh(row, 0.96, left=step - 0.48, height=0.9, color=_SHADES.get(verdict, "white"))
            axes.text(step, row, verdict, ha="center", va="center", fontsize=8)
    axes.set_yticks(range(len(table)), table.index, fontsize=8)
    axes.set_xticks(range(table.shape[1]), [step.replace(", ", "\n") for step in table])
    axes.set(xlim=(-0.5, table.shape[1] - 0.5), ylim=(len(table) - 0.5, -0.5))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
