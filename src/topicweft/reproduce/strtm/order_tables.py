"""The tables behind Figure 3 of the strTM paper, its Table 6, and the strTM+ ablations."""

from pathlib import Path

import numpy as np
import pandas as pd

from topicweft.reproduce.scores.splits import ordering_split
from topicweft.reproduce.strtm.corpus import read_prepared
from topicweft.reproduce.strtm.summaries import (
    STAND_IN_NOTE,
    Corpora,
    converged,
    corpus_columns,
    mean_and_spread,
    model_title,
    read_documents,
    read_fits,
    read_paper,
    spread_note,
)
from topicweft.reproduce.tables import write_table

_BIN_WIDTH = 0.2
_SAMPLES, _SAMPLE_SENTENCES = 2, 8


def tabulate_ordering(
    fits: list[Path], documents: list[Path], paper: Path, table: list[Path], histograms: list[Path], corpora: Corpora
) -> None:
    printed, scored, every_fit = read_paper(paper)["figure3"], read_documents(documents), read_fits(fits)
    edges = np.arange(-1 - _BIN_WIDTH / 2, 1 + _BIN_WIDTH, _BIN_WIDTH).round(6)
    rows, bars = [], []
    for (name, model), runs in every_fit.groupby(["corpus", "model"], sort=False):
        theirs = printed.get(corpora[name].stands_for, {}).get(model, {})
        own = scored[(scored["corpus"] == name) & (scored["model"] == model)]
        rows.append(
            {
                **corpus_columns(name, corpora),
                "model": model_title(model),
                "documents": own["document"].nunique(),
                **mean_and_spread("tau", runs["tau"]),
                "paper_tau": theirs.get("tau"),
                **mean_and_spread("perfect", runs["perfect"]),
                "paper_perfect": theirs.get("perfect"),
                **mean_and_spread("free_tau", runs["free_tau"]),
                **converged(runs),
            }
        )
        shares = np.histogram(own["tau"], edges)[0] / len(own)
        bars += [(name, model_title(model), *bar) for bar in zip(edges[:-1], edges[1:], shares, strict=True)]
    notes = [
        "Kendall's tau on a held-out fifth; no model saw any label. Tau follows the paper: the best of all orders, or "
        "of the original and 200 others, with ties broken at random. Perfect is the share of documents put back "
        "exactly. Free tau is under the model's own search, which is not handed the original.",
        f"{spread_note(every_fit['seed'].nunique())} {STAND_IN_NOTE}",
    ]
    write_table(pd.DataFrame(rows), table, "strTM paper, Figure 3: sentence ordering", notes)
    columns = ["corpus", "model", "tau_from", "tau_to", "share"]
    write_table(pd.DataFrame(bars, columns=columns), histograms, "strTM paper, Figure 3: the bars, over all seeds")


def tabulate_reorderings(
    prepared: list[Path],
    plans: list[Path],
    documents: list[Path],
    table: list[Path],
    with_text: list[Path],
    corpora: Corpora,
    seed: int,
) -> None:
    scored = read_documents(documents)
    mismatched = scored[(scored["seed"] == seed) & (scored["tau"] < 1)]
    ranked = mismatched.assign(length=mismatched["sentences"].clip(lower=_SAMPLE_SENTENCES), fall=1 - mismatched["tau"])
    samples = (
        ranked.sort_values(["length", "fall", "document"]).groupby(["corpus", "model"]).head(_SAMPLES).sort_index()
    )
    rows = []
    for name, corpus, plan in zip(corpora, prepared, plans, strict=True):
        whole = read_prepared(corpus, plan)
        test = ordering_split(whole.corpus, whole.fifth).test
        for sample in samples[samples["corpus"] == name].itertuples():
            sentences = [f"({number}) {text}" for number, text in enumerate(test[sample.document].sentences)]
            about = [*corpus_columns(name, corpora).values(), model_title(sample.model), sample.id]
            texts = " ".join(sentences), " ".join(sentences[number] for number in sample.order)
            rows.append([*about, " ".join(map(str, sample.order)), sample.tau, *texts])
    columns = ["corpus", "paper_corpus", "stand_in", "model", "id", "order", "tau", "original", "reordered"]
    full = pd.DataFrame(rows, columns=columns)
    caption = "strTM paper, Table 6: sample reorderings"
    notes = [
        f"Like the paper's samples, these are near misses: of the test documents with up to {_SAMPLE_SENTENCES} "
        "sentences, or else the shortest, those with the highest tau below 1. They are not typical. "
        "Sentences count from 0."
    ]
    write_table(full, with_text, caption, notes)
    write_table(full.drop(columns=["original", "reordered"]), table, caption, notes)


def tabulate_ablations(ablated: list[Path], table: list[Path], corpora: Corpora) -> None:
    fits = read_fits(ablated).reindex(
        columns=["corpus", "variant", "documents", "seed", "converged", "accuracy", "tau"]
    )
    rows = []
    for name, own in fits.groupby("corpus", sort=False):
        whole_model = own[own["variant"] == own["variant"].iloc[0]]
        for variant, runs in own.groupby("variant", sort=False):
            row = {**corpus_columns(name, corpora), "documents": runs["documents"].iloc[0], "variant": variant}
            for measure in ("accuracy", "tau"):
                change = runs[measure].mean() - whole_model[measure].mean()
                row |= {**mean_and_spread(measure, runs[measure].dropna()), f"{measure}_change": change}
            rows.append({**row, **converged(runs)})
    notes = [
        "Each row switches off one change. Accuracy is from document labels, as in Tables 3 and 4; tau is without "
        "labels, under the paper's protocol, as in Figure 3. A cell is empty where the change cannot matter.",
        f"{spread_note(fits['seed'].nunique())} Those tables may use more seeds and more documents.",
    ]
    write_table(pd.DataFrame(rows), table, "What each change in strTM+ is worth", notes)
