"""The PhraseCTM paper's tables, and those of the experiments that it lacks, from the saved scores."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from topicweft.analysis.coherence import TOP_TERMS
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.datasets.plan import Corpora
from topicweft.reproduce.phrasectm import EDGE_THRESHOLD
from topicweft.reproduce.phrasectm.settings import OTHER_BASELINES, VARIANTS
from topicweft.reproduce.tables import out_of, read_paper, tuning_rows, write_table
from topicweft.runtime.files import read_json

_MINERS = {"autophrase": "AutoPhrase", "builtin": "the built-in miner"}

TITLES = {
    **{name: variant.title for name, variant in VARIANTS.items()},
    **OTHER_BASELINES,
    "sparsetp": "SparseTP, as published",
}

_OWN_HALF = ["own_half", "own_half_by_probability"]
_BESIDE_NPMI = ("npmi_minus_one", "npmi_padded", "pairs_seen", "pairs_nested", "diversity", "short_topics")
_REFERENCES = {
    "wikipedia": "Reference: {sizes} English Wikipedia articles; the paper took all of Wikipedia.",
    "held-out": "Reference: held-out documents of each corpus ({sizes}), not Wikipedia as in the paper.",
}

_STAGE_TWO = {"variational": "variational, as printed", "monte-carlo": "Monte Carlo EM"}
_EDGE = f"An edge is a centred correlation over {EDGE_THRESHOLD}."


def title_of(model: str) -> str:
    """An outside method goes by its name."""
    return TITLES.get(model, model)


def read_rows(paths: Sequence[Path]) -> pd.DataFrame:
    return pd.DataFrame([row for path in paths for row in read_json(path)])


def source_notes(rows: pd.DataFrame, facts: Corpora) -> list[str]:
    """Say which miner found the phrases of the rows' corpora, and which of those corpora are stand-ins."""
    mined = rows.dropna(subset="miner").groupby("miner")["corpus"].unique()
    notes = [
        f"Phrases mined by {_MINERS.get(str(miner), miner)}: {', '.join(names)}." for miner, names in mined.items()
    ]
    if stand_ins := [name for name in rows["corpus"].unique() if facts[name].stand_in]:
        notes.append(f"Stand-ins, not the paper's own corpora: {', '.join(stand_ins)}.")
    if others := [name for name in rows["corpus"].unique() if not facts[name].stands_for]:
        notes.append(f"The paper has no corpus like these: {', '.join(others)}.")
    return notes


def tabulate_corpora(encoded: list[Path], paper: Path, table: list[Path], facts: Corpora) -> None:
    theirs = read_paper(paper)["table1"]
    rows = []
    for (name, about), path in zip(facts.items(), encoded, strict=True):
        data = PhraseCorpus.load(path)
        totals = {"words": len(data.words), "phrases": len(data.phrases)}
        rows.append(
            {
                "corpus": name,
                "source": "ours",
                "word_types": len(data.vocabulary),
                "phrase_types": len(data.phrase_list),
                **totals,
                "documents": data.n_documents,
                **{f"{kind}_per_document": total / data.n_documents for kind, total in totals.items()},
                "miner": data.miner["name"],
            }
        )
        if about.stands_for in theirs["rows"]:
            printed = dict(zip(theirs["columns"], theirs["rows"][about.stands_for], strict=True))
            rows.append({"corpus": name, "source": "paper", **printed})
    frame = pd.DataFrame(rows)
    for kind in ("words", "phrases"):
        frame[f"{kind}_per_document"] = frame[f"{kind}_per_document"].map("{:.1f}".format)
    notes = ["Our words leave out stop words, numbers and rare words. A phrase counts as itself and as its words."]
    caption = "PhraseCTM, Table 1: the corpora, ours beside the paper's"
    write_table(frame.drop(columns="miner"), table, caption, notes + source_notes(frame, facts))


def tabulate_top_phrases(summaries: list[Path], table: list[Path], facts: Corpora) -> None:
    fits = [read_json(path) for path in summaries]
    rows = [
        (title_of(fit["model"]), number, "; ".join(terms[:TOP_TERMS]))
        for fit in fits
        for number, terms in enumerate(fit["topics"])
    ]
    caption = f"The top {TOP_TERMS} terms of each model's topics on {fits[0]['corpus']}, at seed {fits[0]['seed']}"
    orders = " or ".join(sorted({fit["settings"]["ranking"] for fit in fits}))
    notes = [f"Terms are ranked by {orders}.", *source_notes(pd.DataFrame(fits), facts)]
    write_table(pd.DataFrame(rows, columns=["model", "topic", "terms"]), table, caption, notes)


def tabulate_tng_priors(tuned: list[Path], table: list[Path]) -> None:
    rows = [row for path in tuned for row in tuning_rows(path, path.parent.name, "TNG")]
    notes = [
        "The score is padded NPMI, by probability. A trial fits a sample, with fewer topics in proportion, and is"
        " scored in other documents of the same half of the corpus. No other phrase model is tuned for each corpus."
    ]
    write_table(pd.DataFrame(rows), table, "PhraseCTM paper: TNG's priors, chosen on held-out text", notes)


def with_headline(fits: pd.DataFrame) -> pd.DataFrame:
    """The NPMI that flatters least: no fitted page is in the reference, and short topics are padded."""
    padded = {"headline": "npmi_padded", "headline_by_probability": "npmi_padded_by_probability"}
    return fits.assign(**{new: fits.get(f"{old}_unfitted", fits[old]).fillna(fits[old]) for new, old in padded.items()})


def with_own_half(fits: pd.DataFrame, halves: list[Path]) -> pd.DataFrame:
    if not halves:
        return fits
    scores = read_rows(halves).groupby(["corpus", "model"])[["npmi_padded", "npmi_padded_by_probability"]].mean()
    return fits.join(scores.set_axis(_OWN_HALF, axis=1), on=["corpus", "model"])


def tabulate_npmi(
    scores: Path, halves: list[Path], paper: Path, table: list[Path], facts: Corpora, reference: str
) -> None:
    fits = with_own_half(with_headline(read_rows([scores])), halves)
    fits = fits.sort_values("corpus", key=lambda names: names.map(list(facts).index), kind="stable")
    frame = (
        fits.groupby(["corpus", "model"], sort=False)
        .agg(
            topics=("topics", "first"),
            seeds=("seed", "size"),
            headline=("headline", "mean"),
            headline_sd=("headline", "std"),
            headline_by_probability=("headline_by_probability", "mean"),
            **{name: (name, "mean") for name in _OWN_HALF if halves},
            npmi=("npmi", "mean"),
            npmi_sd=("npmi", "std"),
            npmi_by_probability=("npmi_by_probability", "mean"),
            npmi_by_probability_sd=("npmi_by_probability", "std"),
            **{name: (name, "mean") for name in ("npmi_unfitted", *_BESIDE_NPMI) if name in fits},
            converged=("converged", out_of),
        )
        .reset_index()
    )
    frame.insert(2, "comparable", ~frame["model"].isin(["word-ctm", "sparsetp"]))
    frame["model"] = frame["model"].map(title_of)
    frame["short_topics"] = frame["short_topics"].map("{:.3g}".format)
    sizes = ", ".join(f"{size:,}" for size in fits["reference_documents"].unique())
    notes = [_REFERENCES[reference].format(sizes=sizes), *_npmi_notes(fits, paper), *source_notes(fits, facts)]
    write_table(frame, table, f"PhraseCTM, Figure 3: NPMI of each topic's top {TOP_TERMS} phrases", notes)


def _npmi_notes(fits: pd.DataFrame, paper: Path) -> list[str]:
    theirs = read_paper(paper)["figure3"]
    ranking = " > ".join(", ".join(TITLES[name] for name in level) for level in theirs["ranking"])
    notes = [
        "The headline is npmi padded, in a reference that holds no fitted page, with each model's own order of phrases."
        " The paper's claims are judged by npmi by probability, with the baselines as the paper ran them. On equal"
        " terms they are judged with our baselines, by own half by probability, or else by headline by probability.",
        "Means over seeds, ± one standard deviation. A pair that never shares a document scores 0 in npmi and -1 in"
        " npmi minus one. Npmi padded also gives 0 for each pair that a short topic lacks. A pair is nested if one"
        " phrase holds the other, and diversity is the share of distinct phrases: nesting and repeats both raise NPMI.",
        "PhraseCTM(-) is the model as printed without its links. TNG finds its own phrases. CTM on words is not"
        " comparable, since it is scored on single words. The paper lacks PhraseCTM+, NMF, k-means, and PhraseLDA with"
        " the start and lists of PhraseCTM+.",
        f"The paper has {theirs['n_topics']} topics throughout; the topics column shows where we have fewer. Our copy"
        f" of it lacks the figure's values. Its text gives this ranking: {ranking}.",
    ]
    if (fits["miner"] == "autophrase").any():
        notes.append(
            "AutoPhrase learns from Wikipedia's titles. Where Wikipedia is also the reference, that favours the mined"
            " phrases over TNG's."
        )
    if "own_half" in fits:
        notes.append(
            "Own half is the headline's score in a second reference: each model is fitted again to half of the corpus,"
            " and scored in the other half. The mined phrases are still those of the whole corpus."
        )
    if (fits["ranking"] == "cohesion").any():
        notes.append(
            "Our models, baselines included, list first the phrases that share fitted documents, which raises NPMI."
            " Npmi by probability scores the same fits in the paper's plain order."
        )
    if "npmi_unfitted" in fits:
        inside = ", ".join(fits.dropna(subset="npmi_unfitted")["corpus"].unique())
        notes.append(
            f"As in the paper, the reference holds the fitted pages of {inside}, which raises their NPMI for every"
            " model. Npmi unfitted leaves those pages out of it."
        )
    short = fits[fits["short_topics"] > 0].groupby("model", sort=False)["corpus"].unique()
    if len(short):
        listed = "; ".join(f"{title_of(str(model))} ({', '.join(corpora)})" for model, corpora in short.items())
        notes.append(f"Some topics have under {TOP_TERMS} phrases, which raises npmi but not the headline: {listed}.")
    if "sparsetp" in set(fits["model"]):
        notes.append("SparseTP is an outside row: its author's topics, from his own phrases, in the plain order.")
    return notes


def tabulate_link_sweep(scores: list[Path], table: list[Path], facts: Corpora) -> None:
    fits = read_rows(scores)
    fits["npmi"] = fits["npmi_padded"]
    gains: dict[str, tuple[str, str]] = {}
    for name in ("completion", "npmi"):
        without_links = (
            fits[name].where(fits["kappa"].isna()).groupby([fits["corpus"], fits["seed"]]).transform("first")
        )
        fits[f"{name}_gain"] = (fits[name] - without_links).where(fits["kappa"].notna())
        gains |= {
            name: (name, "mean"),
            f"{name}_gain": (f"{name}_gain", "mean"),
            f"{name}_gain_sd": (f"{name}_gain", "std"),
        }
    frame = (
        fits.groupby(["corpus", "topics", "documents", "kappa", "threshold"], sort=False, dropna=False)
        .agg(
            linked=("linked", "mean"),
            seeds=("seed", "size"),
            **gains,
            diversity=("diversity", "mean"),
            converged=("converged", out_of),
        )
        .reset_index()
    )
    for setting in ("kappa", "threshold"):
        frame[setting] = frame[setting].map("{:g}".format, na_action="ignore")
    notes = [
        "Our PhraseCTM, with the numbers of topics and of fitted documents shown, which can be lower than Figure 3's."
        " The row without a kappa has no links. Linked is the share of phrase occurrences that have a link.",
        "Both scores are on a held-out fifth of the same corpus, never on Wikipedia. Completion is the log likelihood"
        " per token of half of each document given the other half. Pairs that a short topic lacks score 0 in npmi.",
        "A gain is the difference from the fit without links at the same seed: the mean over seeds, ± one standard"
        " deviation. Higher is better.",
    ]
    write_table(frame, table, "Do PhraseCTM's links help?", notes + source_notes(fits, facts))


def tabulate_planted(scores: Path, table: list[Path]) -> None:
    fits = read_rows([scores]).rename(columns={"n_topics": "topics", "correlation": "planted_r"})
    fits["stage_two"] = fits["stage_two"].map(_STAGE_TWO)
    frame = (
        fits.groupby(["topics", "variance", "planted_r", "planted_pairs", "stage_two"], sort=False)
        .agg(
            seeds=("seed", "size"),
            **{name: (name, "mean") for name in ("edges", "found", "false", "mean_r", "true_r")},
            converged=("converged", out_of),
        )
        .reset_index()
    )
    for name in ("variance", "planted_r", "edges"):
        frame[name] = frame[name].map("{:g}".format)
    notes = [
        f"Each case has {fits['documents'][0]:,} documents of 3 phrases on average, from topics that are correlated in"
        " blocks of five. The fit is given the true topics.",
        f"{_EDGE} Found is the share of planted pairs that are edges, and false the share of edges that were not"
        " planted. Mean r is over the planted pairs, and true r is the planted value once centred.",
    ]
    write_table(frame, table, "PhraseCTM's stage two on planted correlations", notes)


def tabulate_recurrence(scores: list[Path], table: list[Path], facts: Corpora) -> None:
    fits = read_rows(scores)
    fits["stage_two"] = fits["stage_two"].map(_STAGE_TWO)
    notes = [
        f"{_EDGE} Largest r and edges are for the whole corpus, with the topics of Figure 4.",
        "Each random half is fitted to those same topics from a diagonal covariance; near-duplicates share a half."
        " Recurring is the share of both halves' edges that are edges of the other half too. Nearly recurring asks only"
        f" for {EDGE_THRESHOLD / 2} there.",
    ]
    caption = "PhraseCTM's stage two on real text: do the edges recur?"
    write_table(fits.drop(columns="miner"), table, caption, notes + source_notes(fits, facts))
