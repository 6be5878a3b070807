"""The tables of planted effects and of false findings, and one real case: film reviews by their sentiment."""

from pathlib import Path

import pandas as pd

from topicweft.analysis.effects import Regression
from topicweft.corpus import Corpus
from topicweft.io import read_corpus
from topicweft.models.recipes import fit_model, make_settings
from topicweft.report.comparisons import effect_intervals
from topicweft.reproduce.datasets.fetch import dataset_files
from topicweft.reproduce.tables import write_table
from topicweft.runtime.files import read_json


def tabulate_effects(scores: Path, table: list[Path]) -> None:
    rows = pd.DataFrame(read_json(scores))
    means = rows.groupby(["case", "method"], sort=False, as_index=False).agg(
        replicates=("ratio", "size"),
        **{name: (name, "mean") for name in ("given", "ratio", "coverage", "false_positives")},
    )
    notes = [
        f"Planted text: {rows['documents'][0]:,} documents on 8 topics, of which 4 depend on a group. Topics share a"
        " Zipf law, or if separated no word. Ratio is the estimate over the population's true difference, and coverage"
        " how often the 95% interval holds that. Both are of the estimates that are given: a corrected one is blank"
        " where it is not identified. False positives are for a permuted column, at 5%."
    ]
    if not rows["method"].str.startswith("topica").any():
        notes.append("topica is not installed, so its STM is left out.")
    write_table(means, table, "Effects of metadata on planted text", notes)


def tabulate_findings(scores: Path, table: list[Path]) -> None:
    found = read_json(scores)
    rows = pd.DataFrame(found["findings"])
    rates = rows.pivot_table("rate", "design", "texts", sort=False).rename_axis(columns=None).reset_index()
    notes = [
        f"PhraseCTM+ on {rows['documents'][0]:,} documents, with {rows['trials'][0]:,} trials of each design. Each is"
        " the share of trials with any q under 0.05, which should be 0.05 at most. For the real difference it is the"
        " share in which that topic's q is under 0.05. A cluster's documents are alike in subject.",
        f"On planted text, {found['covered']:,} of {found['edges']:,} edges have their true correlation over their"
        " lower bound.",
    ]
    write_table(rates, table, "How often the effects give a finding", notes)


def compare_sentiments(checksums: Path, table: list[Path], figure: list[Path], threads: int) -> None:
    """`checksums` is an input so that the reviews are there."""
    reviews = read_corpus(dataset_files("imdb")[0], text_column="text", label_column="label")
    sentiments = pd.DataFrame({"sentiment": [document.labels[0] for document in reviews]})
    corpus = Corpus(reviews.without_labels(), metadata=sentiments)
    regression = Regression(fit_model(make_settings("phrasectm-plus", n_threads=threads), corpus), corpus, "sentiment")
    found = regression.effects().sort_values("estimate", ascending=False)
    notes = [
        f"PhraseCTM+ with its defaults on {len(corpus):,} IMDB reviews. Each is the difference in a topic's share."
    ]
    write_table(found, table, "What positive film reviews talk about, against negative ones", notes)
    effect_intervals(found, regression.references()).save(figure)
