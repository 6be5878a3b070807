"""Tables 1 to 5 of the strTM paper, and the settings that tuning chose."""

from pathlib import Path

import numpy as np
import pandas as pd

from topicweft.files import read_json
from topicweft.reproduce.strtm.rows import LABELS
from topicweft.reproduce.strtm.summaries import (
    STAND_IN_NOTE,
    Corpora,
    annotation_rows,
    converged,
    corpus_columns,
    corpus_of,
    mean_and_spread,
    model_title,
    read_documents,
    read_fits,
    read_paper,
    spread_note,
    t_test,
)
from topicweft.reproduce.tables import write_table

_SAW_NOTE = (
    "No model saw a sentence label. Aligned rows had their topics matched to labels afterwards by Kuhn-Munkres, which "
    "does use sentence labels. The majority label and position alone read no words, and learn from the sentence labels "
    "of the development fifth. That fifth is never scored."
)


def tabulate_statistics(plans: list[Path], paper: Path, table: list[Path], corpora: Corpora) -> None:
    printed = read_paper(paper)["table1"]
    rows = [
        {**corpus_columns(name, corpora), **read_json(plan)["statistics"]}
        for name, plan in zip(corpora, plans, strict=True)
    ]
    rows += [{"corpus": f"the paper's {name}", "paper_corpus": name, **figures} for name, figures in printed.items()]
    counts = ["documents", "vocabulary", "labelled_documents", "labels", "development_documents"]
    notes = [
        "As in the paper, without stop words, words in fewer than 2 documents, and documents under 2 sentences.",
        "Labelled sentences are averaged over the documents that have any. The last rows are the authors' figures.",
    ]
    caption = "strTM paper, Table 1: the corpora"
    write_table(pd.DataFrame(rows).astype(dict.fromkeys(counts, "Int64")), table, caption, notes)


def tabulate_transitions(fits: list[Path], paper: Path, table: list[Path], corpora: Corpora) -> None:
    whole = read_fits(fits).query("task == 'whole'")
    rows = []
    for columns, runs, theirs in annotation_rows(whole, corpora, read_paper(paper)["table2"]):
        by_label, reference = (
            np.mean(each["kl"].tolist(), axis=0) for each in (runs, _strtm(whole, columns["corpus"]))
        )
        rows.append(
            {
                **columns,
                **mean_and_spread("kl", runs["kl"].map(np.mean)),
                "p": t_test(by_label, reference, paired=True),
                "paper_kl": theirs.get("kl"),
                "paper_p": theirs.get("p"),
                **mean_and_spread("counted_kl", runs["counted_kl"].map(np.mean)),
                **converged(runs),
            }
        )
    notes = [
        "Eq. 10; lower is better. As in the paper, strTM and strTM+ give their own transitions, and the others' are "
        "counted from their sentence labels by Eq. 9. Counted kl counts every row's that way.",
        "p: a paired t-test over the labels' divergences against strTM with document labels. The paper leaves out its "
        "Review corpus, where few neighbouring sentences are both labelled.",
        _SAW_NOTE,
        f"{spread_note(whole['seed'].nunique())} {STAND_IN_NOTE}",
    ]
    write_table(pd.DataFrame(rows), table, "strTM paper, Table 2: divergence from the true transitions", notes)


def tabulate_annotation(fits: list[Path], paper: Path, table: list[Path], corpora: Corpora, number: int) -> None:
    whole = read_fits(fits).query("task == 'whole'")
    rows = []
    for columns, runs, theirs in annotation_rows(whole, corpora, read_paper(paper)[f"table{number}"]):
        for measure in ("accuracy", "recall", "precision"):
            columns |= {**mean_and_spread(measure, runs[measure]), f"paper_{measure}": theirs.get(measure)}
        rows.append({**columns, **converged(runs)})
    notes = [
        "Recall and precision are means over the labels. Every topic model has a NULL topic, which is wrong on any "
        "labelled sentence.",
        _SAW_NOTE,
        f"{spread_note(whole['seed'].nunique())} {STAND_IN_NOTE}",
    ]
    write_table(pd.DataFrame(rows), table, f"strTM paper, Table {number}: sentence annotation", notes)


def tabulate_fitness(fits: list[Path], documents: list[Path], paper: Path, table: list[Path], corpora: Corpora) -> None:
    held_out = read_fits(fits).query("task == 'fitness'")
    scored = read_documents(documents, task="fitness")
    rows = []
    for columns, runs, theirs in annotation_rows(held_out, corpora, read_paper(paper)["table5"]):
        own = scored[(scored["corpus"] == columns["corpus"]) & (scored["model"] == runs["model"].iloc[0])]
        reference = _strtm(scored, columns["corpus"])
        columns["documents"] = own["document"].nunique()
        for half in ("top", "bottom"):
            by_seed = own[own["half"] == half].groupby("seed")[["right", "labelled"]].sum()
            columns |= {
                **mean_and_spread(half, by_seed["right"] / by_seed["labelled"]),
                f"{half}_p": t_test(_by_document(own, half), _by_document(reference, half), paired=True),
                f"paper_{half}": theirs.get(half),
                f"paper_{half}_p": theirs.get(f"{half}_p"),
            }
        drop_p = t_test(_by_document(own, "top"), _by_document(own, "bottom"), paired=False)
        rows.append({**columns, "halves_p": drop_p, **converged(runs)})
    notes = [
        "Accuracy on held-out documents, halved by structural fitness (Eq. 11). Top p and bottom p: paired t-tests "
        "over the documents' accuracies against strTM. Halves p: Welch's test of the top half against the bottom.",
        _SAW_NOTE,
        f"{spread_note(held_out['seed'].nunique())} {STAND_IN_NOTE}",
    ]
    write_table(pd.DataFrame(rows), table, "strTM paper, Table 5: annotation by structural fitness", notes)


def tabulate_tuning(tuned: list[Path], table: list[Path]) -> None:
    rows = []
    for path in tuned:
        search = read_json(path)
        chosen = next(trial for trial in search["trials"] if trial["settings"] == search["best"])
        for setting, values in search["grid"].items():
            rows.append(
                {
                    "corpus": corpus_of(path),
                    "model": model_title(path.stem),
                    "setting": setting,
                    "chosen": search["best"][setting],
                    "at_edge_of_grid": search["best"][setting] in (values[0], values[-1]),
                    "held_out_score": chosen["score"],
                    **converged(pd.DataFrame(search["trials"])),
                }
            )
    notes = [
        "The score is the log likelihood per word of the development fifth, under a fit to three other fifths. Each "
        "model estimates it in its own way, so it compares settings, not models. Converged counts the fits tried.",
    ]
    write_table(pd.DataFrame(rows), table, "strTM paper: settings chosen by held-out likelihood", notes)


def _strtm(scores: pd.DataFrame, corpus: str) -> pd.DataFrame:
    return scores[(scores["corpus"] == corpus) & (scores["model"] == "strtm") & (scores["saw"] == LABELS)]


def _by_document(scored: pd.DataFrame, half: str) -> np.ndarray:
    """Each document's accuracy, averaged over the seeds."""
    sums = scored[scored["half"] == half].groupby("document")[["right", "labelled"]].sum()
    return (sums["right"] / sums["labelled"]).to_numpy()
