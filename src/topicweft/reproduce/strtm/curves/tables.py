"""The tables of the learning curves, from the saved scores."""

from pathlib import Path
from typing import Any

import pandas as pd

from topicweft.reproduce.strtm.curves import (
    ALL_LABELS,
    AS_MANY,
    CRF,
    KEYWORDS,
    LABEL_SETS,
    MAJORITY,
    PICKED,
    PLAIN,
    SEED_WORDS,
    SENTENCE_LABELS,
    TFIDF,
    VECTORS,
    WITH_BLANKS,
    WITH_VECTORS,
)
from topicweft.reproduce.strtm.curves.draws import Design
from topicweft.reproduce.strtm.tables import read_fits
from topicweft.reproduce.tables import out_of, write_table

_MODELS = (PLAIN, WITH_VECTORS, TFIDF, VECTORS, CRF, KEYWORDS, MAJORITY)
_EASIEST = "pubmed"  # its labels are its authors' headings, which follow a fixed order

_SCORES_NOTE = (
    "Mean ± standard deviation over draws. A sentence that gets no label is wrong. The calibration error has 10 bins, "
    "of the chosen label's probability. Own estimate is the cross-validated accuracy that the fit reports. With 0 "
    "documents, a fit has only seed words; those of the built-in corpora are model-written. The keyword rule "
    "gives the label with the most seeds in the sentence, or else `other`. The regressions and the CRF "
    "also see position."
)


def tabulate_curves(
    fits: list[Path],
    summary: list[Path],
    curves: list[Path],
    label_sets: list[Path],
    steering: list[Path],
    picking: list[Path],
    design: Design,
    encoder: str | None,
) -> None:
    records = read_fits(fits)
    for column in "own_estimate", "covered", "calibration_error":
        records[column] = pd.Series(records.get(column), index=records.index).astype(float)
    records["labelled"] = records["documents"].astype(str).where(records["given"] != ALL_LABELS, "all")
    notes = [
        f"A fit reads at most {design.fitted_documents:,} documents, unless more are labelled. It is scored on at most "
        f"{design.scored_documents:,} others, which carry no labels. The development fifth is never scored. "
        f"A corpus of over {design.labelled_sentences:,} labelled sentences is first cut to a sample of that size."
    ]
    of_vectors = []
    if WITH_VECTORS not in set(records["model"]):
        reason = "topicweft[embeddings] is not installed" if encoder else "strtm.curves.encoder is not set"
        of_vectors = [f"The rows with sentence vectors are left out, since {reason}."]
    by_size, by_sets, by_picks = curve_table(records, design), label_set_table(records), picking_table(records)
    write_table(by_size, curves, "Labelling sentences from few labelled documents", [_SCORES_NOTE, *notes, *of_vectors])
    write_table(
        by_sets,
        label_sets,
        f"Accuracy of strTM+ from the label sets of {design.label_set_documents} documents",
        [
            "The majority label is that of all labelled sentences outside the test fifth. A fit is refused where the "
            "sets cannot tell two common labels apart, and the scores are of the other draws.",
            *notes,
        ],
    )
    write_table(
        steering_table(records, design),
        steering,
        "strTM+ from seed words, from labels with blanks, and its own estimate",
        [
            "A lead is a difference of means over draws. With blanks, the commonest label is left blank in "
            f"{design.label_set_documents} documents, and not typed. An interval holds if the test fifth's accuracy "
            "lies in it.",
            *notes,
            *of_vectors,
        ],
    )
    write_table(
        by_picks,
        picking,
        "Accuracy of strTM+ from the documents that to_label picks, and from random ones",
        ["A fit with no labels picks them all at once. The random ones have about as many sentences.", *notes],
    )
    write_table(
        summary_table(by_size, by_sets, by_picks),
        summary,
        "strTM+ with few labels, at a glance",
        ["Means over draws. A lead is a difference in accuracy. Figure 3 has the ordering.", *notes, *of_vectors],
    )


def curve_table(records: pd.DataFrame, design: Design) -> pd.DataFrame:
    at_a_size = (records["given"] == SENTENCE_LABELS) & records["documents"].isin(design.sizes)
    shown = records[at_a_size | records["given"].isin([SEED_WORDS, ALL_LABELS])]
    table = shown.groupby(["corpus", "labelled", "model"], as_index=False).agg(
        documents=("documents", "mean"),
        draws=("draw", "size"),
        accuracy=("accuracy", "mean"),
        accuracy_sd=("accuracy", "std"),
        macro_f1=("macro_f1", "mean"),
        calibration_error=("calibration_error", "mean"),
        own_estimate=("own_estimate", "mean"),
    )
    table["documents"] = table["documents"].round().astype(int)
    corpora = list(records["corpus"].unique())
    places = [
        (corpora.index(row.corpus), row.labelled == "all", row.documents, _MODELS.index(row.model))
        for row in table.itertuples()
    ]
    return table.iloc[sorted(range(len(table)), key=places.__getitem__)]


def label_set_table(records: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for corpus, own in records[records["given"] == LABEL_SETS].groupby("corpus", sort=False):
        accuracy = own.pivot(index="draw", columns="model", values="accuracy")
        ours, lead = accuracy[PLAIN].dropna(), (accuracy[PLAIN] - accuracy[MAJORITY]).dropna()
        rows.append(
            {
                "corpus": corpus,
                "refused": out_of(accuracy[PLAIN].isna()),
                "accuracy": ours.mean(),
                "accuracy_sd": ours.std(),
                "worst_draw": ours.min(),
                "majority_label": accuracy[MAJORITY].mean(),
                "least_lead": lead.min(),
                "draws_not_behind": out_of(lead >= 0),
                "calibration_error": own.loc[own["model"] == PLAIN, "calibration_error"].mean(),
            }
        )
    return pd.DataFrame(rows)


def steering_table(records: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A row for each quantity that the run has, and a column for each corpus."""

    def mean(model: str, given: str, column: str = "accuracy", size: int = 0) -> pd.Series:
        own = records[(records["model"] == model) & (records["given"] == given) & (records["documents"] == size)]
        return own.groupby("corpus")[column].mean()

    quantities = {}
    for model, prefix in (PLAIN, "seed words"), (WITH_VECTORS, "seed words with vectors"):
        quantities[f"{prefix}: accuracy"] = mean(model, SEED_WORDS)
        for rival in KEYWORDS, MAJORITY:
            for column, name in ("accuracy", "accuracy"), ("macro_f1", "macro F1"):
                lead = mean(model, SEED_WORDS, column) - mean(rival, SEED_WORDS, column)
                quantities[f"{prefix}: lead in {name} over the {rival}"] = lead
        quantities[f"{prefix}: calibration error"] = mean(model, SEED_WORDS, "calibration_error")
    size, ours = design.label_set_documents, records[records["model"] == PLAIN]
    typed = mean(PLAIN, SENTENCE_LABELS, size=size)
    quantities |= {
        f"{size} labelled documents: accuracy": typed,
        f"{size} labelled documents: lead of blanks over a typed label": mean(PLAIN, WITH_BLANKS, size=size) - typed,
        "share of the fits whose interval holds": ours[ours["given"] == SENTENCE_LABELS]
        .groupby("corpus")["covered"]
        .mean(),
    }
    table = pd.DataFrame(quantities, index=records["corpus"].unique()).T.dropna(how="all")
    if table.shape[1] > 1:
        table["mean of all"] = table.mean(axis=1, skipna=False)
    return table.round(3).add(0.0).reset_index(names="what is measured")


def picking_table(records: pd.DataFrame) -> pd.DataFrame:
    ours = records[records["model"] == PLAIN]
    picked, random = (ours[ours["given"] == given] for given in (PICKED, AS_MANY))
    pairs = picked.merge(random, on=["corpus", "documents", "draw"], suffixes=("", "_random"))
    pairs["lead"] = pairs["accuracy"] - pairs["accuracy_random"]
    return pairs.groupby(["corpus", "documents"], as_index=False, sort=False).agg(
        draws=("draw", "size"),
        picked=("accuracy", "mean"),
        random=("accuracy_random", "mean"),
        lead=("lead", "mean"),
        lead_sd=("lead", "std"),
        picked_macro_f1=("macro_f1", "mean"),
        random_macro_f1=("macro_f1_random", "mean"),
        picked_sentences=("sentences", "mean"),
        random_sentences=("sentences_random", "mean"),
    )


def summary_table(curves: pd.DataFrame, label_sets: pd.DataFrame, picking: pd.DataFrame) -> pd.DataFrame:
    """A row for each quantity that the run has, and a column for each corpus."""

    def at(model: str, size: Any, column: str = "accuracy") -> pd.Series:
        return curves[(curves["model"] == model) & (curves["labelled"] == str(size))].set_index("corpus")[column]

    def of_picks(size: int, column: str) -> pd.Series:
        return picking[picking["documents"] == size].set_index("corpus")[column]

    sets, picks = label_sets.set_index("corpus"), sorted(set(picking["documents"]))
    quantities = {
        "accuracy from 20 documents": at(PLAIN, 20),
        "accuracy from 20 documents, with vectors": at(WITH_VECTORS, 20),
        **{f"lead over the {TFIDF}, from {size}": at(PLAIN, size) - at(TFIDF, size) for size in (20, 100, "all")},
        "lead of our 20 over its 200": at(PLAIN, 20) - at(TFIDF, 200),
        "lead of our 20 with vectors over its 200": at(WITH_VECTORS, 20) - at(TFIDF, 200),
        "label sets: accuracy of the worst draw": sets["worst_draw"],
        "label sets: least lead over the majority label": sets["least_lead"],
        **{f"lead of {size} picked over as many random sentences": of_picks(size, "lead") for size in picks},
        **{
            f"lead of {size} picked over {2 * size} random": of_picks(size, "picked") - of_picks(2 * size, "random")
            for size in picks
        },
        "calibration error from 100 documents": at(PLAIN, 100, "calibration_error"),
        "calibration error from 100 documents, with vectors": at(WITH_VECTORS, 100, "calibration_error"),
    }
    values = pd.DataFrame(quantities, index=sets.index).T.dropna(how="all")
    table = values.copy()
    if len(others := values.columns.drop(_EASIEST, errors="ignore")) > 1:
        name = f"mean without {_EASIEST}" if _EASIEST in values else "mean of all"
        table[name] = values[others].mean(axis=1, skipna=False)
    return table.round(3).add(0.0).reset_index(names="what is measured")  # adding 0 clears a negative zero
