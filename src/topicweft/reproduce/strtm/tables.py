"""The strTM paper's tables, with those of the tuning and the ablations, from the saved scores."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topicweft.models.methods import METHODS
from topicweft.reproduce.datasets.plan import Corpora
from topicweft.reproduce.strtm import LABELS, SUPERVISION
from topicweft.reproduce.strtm.corpus import ordering_split, read_prepared
from topicweft.reproduce.tables import out_of, read_paper, tuning_rows, write_table
from topicweft.runtime.files import read_json

_STAND_IN_NOTE = (
    "Columns named paper are the authors' figures on their own corpus. A stand-in is another corpus, "
    "so compare the ranking of the models there, not the values."
)

_SUPERVISION_NOTE = (
    "No model saw a sentence label. Aligned rows had their topics matched to labels afterwards by Kuhn-Munkres, which "
    "does use sentence labels. The majority label and position alone read no words, and learn from the sentence labels "
    "of the development fifth. That fifth is never scored. Document labels hold only strTM's first sentence, as in the "
    "paper, but every sentence of the other models; its second row is held as they are."
)

_BIN_WIDTH = 0.2
_SAMPLES, _SAMPLE_SENTENCES = 2, 8


def _seeds_note(n_seeds: int) -> str:
    return f"Mean ± standard deviation over {n_seeds} seeds." if n_seeds > 1 else "One seed, so no spread."


def corpus_of(path: Path) -> str:
    """Scores lie in <corpus>/<stage>/."""
    return path.parent.parent.name


def read_fits(paths: Iterable[Path]) -> pd.DataFrame:
    return pd.DataFrame([{"corpus": corpus_of(path), **record} for path in paths for record in read_json(path)])


def read_documents(paths: Iterable[Path], task: str | None = None) -> pd.DataFrame:
    lines = ((path, line) for path in paths for line in path.read_text(encoding="utf-8").splitlines())
    rows = ({"corpus": corpus_of(path), **json.loads(line)} for path, line in lines)
    return pd.DataFrame([row for row in rows if task is None or row["task"] == task])


def model_title(model: str) -> str:
    return METHODS[model].title if model in METHODS else model


def _corpus_columns(name: str, corpora: Corpora) -> dict[str, Any]:
    return {"corpus": name, "paper_corpus": corpora[name].stands_for, "stand_in": corpora[name].stand_in}


def _annotation_rows(
    fits: pd.DataFrame, corpora: Corpora, printed: dict[str, Any]
) -> Iterator[tuple[dict[str, Any], pd.DataFrame, dict[str, float]]]:
    """Each row's first columns, its fits and the paper's figures. A corpus's rows as in the paper come first."""
    for name, of_corpus in fits.groupby("corpus", sort=False):
        rows = [(model, saw, runs) for (model, saw), runs in of_corpus.groupby(["model", "saw"], sort=False)]
        for model, saw, runs in sorted(rows, key=lambda row: (row[0] not in SUPERVISION, not _as_printed(*row[:2]))):
            theirs = printed.get(corpora[name].stands_for or "", {}).get(model, {}) if _as_printed(model, saw) else {}
            yield {**_corpus_columns(name, corpora), "model": model_title(model), "saw": saw}, runs, theirs


def _mean_and_sd(name: str, by_seed: Iterable[float]) -> dict[str, float]:
    values = pd.Series(list(by_seed), dtype=float)
    return {name: values.mean(), f"{name}_sd": values.std()}


def _t_test(first: np.ndarray, second: np.ndarray, *, paired: bool) -> float:
    """The two-sided p-value, by Welch's test unless `paired`. NaN where nothing varies."""
    from scipy import stats  # slow to import, and most tables do without it

    if all(np.ptp(sample) < 1e-12 for sample in ([first - second] if paired else [first, second])):
        return np.nan
    return float((stats.ttest_rel(first, second) if paired else stats.ttest_ind(first, second, equal_var=False)).pvalue)


def _as_printed(model: str, saw: str) -> bool:
    return model in SUPERVISION and SUPERVISION[model][0] == saw


def tabulate_statistics(plans: list[Path], paper: Path, table: list[Path], corpora: Corpora) -> None:
    printed = read_paper(paper)["table1"]
    rows = [
        {**_corpus_columns(name, corpora), **read_json(plan)["statistics"]}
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
    for columns, runs, theirs in _annotation_rows(whole, corpora, read_paper(paper)["table2"]):
        by_label, reference = (
            np.mean(each["kl"].tolist(), axis=0) for each in (runs, _strtm(whole, columns["corpus"]))
        )
        rows.append(
            {
                **columns,
                **_mean_and_sd("kl", runs["kl"].map(np.mean)),
                "p": _t_test(by_label, reference, paired=True),
                "paper_kl": theirs.get("kl"),
                "paper_p": theirs.get("p"),
                **_mean_and_sd("counted_kl", runs["counted_kl"].map(np.mean)),
                "converged": out_of(runs["converged"]),
            }
        )
    notes = [
        "Eq. 10; lower is better. As in the paper, strTM and strTM+ give their own transitions, and the others' are "
        "counted from their sentence labels by Eq. 9. Counted kl counts every row's that way.",
        "p: a paired t-test over the labels' divergences against strTM with document labels. The paper leaves out its "
        "Review corpus, where few neighbouring sentences are both labelled.",
        _SUPERVISION_NOTE,
        f"{_seeds_note(whole['seed'].nunique())} {_STAND_IN_NOTE}",
    ]
    write_table(pd.DataFrame(rows), table, "strTM paper, Table 2: divergence from the true transitions", notes)


def tabulate_annotation(fits: list[Path], paper: Path, table: list[Path], corpora: Corpora, number: int) -> None:
    every_fit = read_fits(fits)
    whole = every_fit.query("task == 'whole'")
    held_out = every_fit.query("task == 'held-out'").groupby(["corpus", "model", "saw"])["accuracy"]
    rows = []
    for columns, runs, theirs in _annotation_rows(whole, corpora, read_paper(paper)[f"table{number}"]):
        columns |= _mean_and_sd(
            "held_out_accuracy", held_out.get_group(tuple(runs.iloc[0][["corpus", "model", "saw"]]))
        )
        for measure in ("accuracy", "recall", "precision"):
            columns |= {**_mean_and_sd(measure, runs[measure]), f"paper_{measure}": theirs.get(measure)}
        rows.append({**columns, "converged": out_of(runs["converged"])})
    notes = [
        "Held out accuracy is what a user would get: on documents that were not fitted, and that bring no labels. The "
        "other columns follow the paper, where the scored documents were fitted and bring their own sets of labels.",
        "Recall and precision are means over the labels. Every topic model has a NULL topic, which is wrong on any "
        "labelled sentence.",
        _SUPERVISION_NOTE,
        f"{_seeds_note(whole['seed'].nunique())} {_STAND_IN_NOTE}",
    ]
    write_table(pd.DataFrame(rows), table, f"strTM paper, Table {number}: sentence annotation", notes)


def tabulate_fitness(fits: list[Path], documents: list[Path], paper: Path, table: list[Path], corpora: Corpora) -> None:
    held_out = read_fits(fits).query("task == 'fitness'")
    scored, withheld = (read_documents(documents, task) for task in ("fitness", "fitness, withheld"))
    rows = []
    for columns, runs, theirs in _annotation_rows(held_out, corpora, read_paper(paper)["table5"]):
        own, own_withheld = (_rows_of(each, *runs.iloc[0][["corpus", "model", "saw"]]) for each in (scored, withheld))
        reference = _strtm(scored, columns["corpus"])
        columns["documents"] = own["document"].nunique()
        for half in ("top", "bottom"):
            columns |= {
                f"{half}_withheld": _by_seed(own_withheld, half).mean(),
                **_mean_and_sd(half, _by_seed(own, half)),
                f"{half}_p": _t_test(_by_document(own, half), _by_document(reference, half), paired=True),
                f"paper_{half}": theirs.get(half),
                f"paper_{half}_p": theirs.get(f"{half}_p"),
            }
        drop_p = _t_test(_by_document(own, "top"), _by_document(own, "bottom"), paired=False)
        rows.append({**columns, "halves_p": drop_p, "converged": out_of(runs["converged"])})
    notes = [
        "Accuracy on held-out documents, halved by structural fitness (Eq. 11). As in the paper they bring their sets "
        "of labels, except in the columns named withheld. Top p and bottom p: paired t-tests over the documents' "
        "accuracies against strTM. Halves p: Welch's test of the top half against the bottom.",
        _SUPERVISION_NOTE,
        f"{_seeds_note(held_out['seed'].nunique())} {_STAND_IN_NOTE}",
    ]
    write_table(pd.DataFrame(rows), table, "strTM paper, Table 5: annotation by structural fitness", notes)


def tabulate_tuning(tuned: list[Path], table: list[Path]) -> None:
    rows = [row for path in tuned for row in tuning_rows(path, corpus_of(path), model_title(path.stem))]
    notes = [
        "The score is the log likelihood per word of the development fifth, under a fit to three other fifths. Each "
        "model estimates it in its own way, so it compares settings, not models. Every model has the same budget of "
        "fits, and stops when no step gains. strTM+ spends none of it: it keeps the defaults that a user gets.",
    ]
    write_table(pd.DataFrame(rows), table, "strTM paper: settings chosen by held-out likelihood", notes)


def _rows_of(scores: pd.DataFrame, corpus: str, model: str, saw: str) -> pd.DataFrame:
    return scores[(scores["corpus"] == corpus) & (scores["model"] == model) & (scores["saw"] == saw)]


def _strtm(scores: pd.DataFrame, corpus: str) -> pd.DataFrame:
    return _rows_of(scores, corpus, "strtm", LABELS)


def _by_seed(scored: pd.DataFrame, half: str) -> pd.Series:
    sums = scored[scored["half"] == half].groupby("seed")[["right", "labelled"]].sum()
    return sums["right"] / sums["labelled"]


def _by_document(scored: pd.DataFrame, half: str) -> np.ndarray:
    """Each document's accuracy, averaged over the seeds."""
    sums = scored[scored["half"] == half].groupby("document")[["right", "labelled"]].sum()
    return (sums["right"] / sums["labelled"]).to_numpy()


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
                **_corpus_columns(name, corpora),
                "model": model_title(model),
                "documents": own["document"].nunique(),
                **_mean_and_sd("free_tau", runs["free_tau"]),
                **_mean_and_sd("tau", runs["tau"]),
                "paper_tau": theirs.get("tau"),
                **_mean_and_sd("perfect", runs["perfect"]),
                "paper_perfect": theirs.get("perfect"),
                "converged": out_of(runs["converged"]),
            }
        )
        shares = np.histogram(own["tau"], edges)[0] / len(own)
        bars += [(name, model_title(model), *bar) for bar in zip(edges[:-1], edges[1:], shares, strict=True)]
    notes = [
        "Kendall's tau on a held-out fifth; no model saw any label. Free tau is what a user would get: the model's own "
        "search, which is not handed the original order. Tau follows the paper: the best of all orders, or of the "
        "original and 200 others, with ties broken at random. Perfect is the share of documents put back exactly so. "
        "Ridge, which the paper lacks, sorts sentences by a regression from their TF-IDF to their position.",
        f"{_seeds_note(every_fit['seed'].nunique())} {_STAND_IN_NOTE}",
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
        _, test = ordering_split(whole.corpus, whole.fifth)
        for sample in samples[samples["corpus"] == name].itertuples():
            sentences = [f"({number}) {text}" for number, text in enumerate(test[sample.document].sentences)]
            about = [*_corpus_columns(name, corpora).values(), model_title(sample.model), sample.id]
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
    measures = ["held_out_accuracy", "accuracy", "free_tau", "tau"]
    fits = read_fits(ablated).reindex(columns=["corpus", "variant", "documents", "seed", "converged", *measures])
    rows = []
    for name, own in fits.groupby("corpus", sort=False):
        whole_model = own[own["variant"] == own["variant"].iloc[0]]
        for variant, runs in own.groupby("variant", sort=False):
            row = {**_corpus_columns(name, corpora), "documents": runs["documents"].iloc[0], "variant": variant}
            for measure in measures:
                change = runs[measure].mean() - whole_model[measure].mean()
                row |= {**_mean_and_sd(measure, runs[measure].dropna()), f"{measure}_change": change}
            rows.append({**row, "converged": out_of(runs["converged"])})
    notes = [
        "Each row switches off one change, and is scored on a held-out fifth. Both accuracies are of a fit to document "
        "labels; in the second, the scored documents bring their own. The taus are without labels, as in Figure 3. A "
        "cell is empty where the change cannot matter.",
        f"{_seeds_note(fits['seed'].nunique())} Those tables may use more seeds and more documents.",
    ]
    write_table(pd.DataFrame(rows), table, "What each change in strTM+ is worth", notes)
