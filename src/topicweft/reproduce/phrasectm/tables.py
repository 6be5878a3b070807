"""Table 1, the topic lists, and Figure 3 as a table."""

from pathlib import Path

import pandas as pd

from topicweft.analysis.coherence import TOP_TERMS
from topicweft.files import read_json
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.config.phrasectm import VARIANTS
from topicweft.reproduce.phrasectm.notes import Facts, out_of, read_paper, read_rows, source_notes
from topicweft.reproduce.tables import write_table

TITLES = {**{name: variant.title for name, variant in VARIANTS.items()}, "sparsetp": "SparseTP, as published"}

_BESIDE_NPMI = ("npmi_minus_one", "npmi_padded", "pairs_seen", "pairs_nested", "diversity", "short_topics")
_REFERENCES = {
    "wikipedia": "Reference: {sizes} English Wikipedia articles; the paper took all of Wikipedia.",
    "held-out": "Reference: held-out documents of each corpus ({sizes}), not Wikipedia as in the paper.",
}


def statistics(encoded: list[Path], paper: Path, table: list[Path], facts: Facts) -> None:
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


def top_phrases(summaries: list[Path], table: list[Path], facts: Facts) -> None:
    fits = [read_json(path) for path in summaries]
    rows = [
        (TITLES[fit["model"]], number, "; ".join(terms[:TOP_TERMS]))
        for fit in fits
        for number, terms in enumerate(fit["topics"])
    ]
    caption = f"The top {TOP_TERMS} terms of each model's topics on {fits[0]['corpus']}, at seed {fits[0]['seed']}"
    orders = " or ".join(sorted({fit["settings"]["ranking"] for fit in fits}))
    notes = [f"Terms are ranked by {orders}.", *source_notes(pd.DataFrame(fits), facts)]
    write_table(pd.DataFrame(rows, columns=["model", "topic", "terms"]), table, caption, notes)


def npmi(scores: Path, paper: Path, table: list[Path], facts: Facts, reference: str) -> None:
    fits = read_rows([scores])
    fits = fits.sort_values("corpus", key=lambda names: names.map(list(facts).index), kind="stable")
    frame = (
        fits.groupby(["corpus", "model"], sort=False)
        .agg(
            topics=("topics", "first"),
            seeds=("seed", "size"),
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
    frame["model"] = frame["model"].map(TITLES)
    frame["short_topics"] = frame["short_topics"].map("{:.3g}".format)
    sizes = ", ".join(f"{size:,}" for size in fits["reference_documents"].unique())
    notes = [_REFERENCES[reference].format(sizes=sizes), *_npmi_notes(fits, paper), *source_notes(fits, facts)]
    write_table(frame, table, f"PhraseCTM, Figure 3: NPMI of each topic's top {TOP_TERMS} phrases", notes)


def _npmi_notes(fits: pd.DataFrame, paper: Path) -> list[str]:
    theirs = read_paper(paper)["figure3"]
    ranking = " > ".join(", ".join(TITLES[name] for name in level) for level in theirs["ranking"])
    notes = [
        "Means over seeds, ± one standard deviation. A pair that never shares a document scores 0 in npmi and -1 in"
        " npmi minus one. Npmi padded also gives 0 for each pair that a short topic lacks. A pair is nested if one"
        " phrase holds the other, and diversity is the share of distinct phrases: nesting and repeats both raise NPMI.",
        "PhraseCTM(-) is the model as printed without its links. TNG finds its own phrases. CTM on words is not"
        " comparable, since it is scored on single words.",
        f"The paper has {theirs['n_topics']} topics throughout; the topics column shows where we have fewer. Our copy"
        f" of it lacks the figure's values. Its text gives this ranking: {ranking}.",
    ]
    if (fits["ranking"] == "cohesion").any():
        notes.append(
            "Our models, baselines included, list first the phrases that share fitted documents, which raises NPMI."
            " Npmi by probability scores the same fits in the paper's plain order: use it to judge the paper's claims."
        )
    if "npmi_unfitted" in fits:
        inside = ", ".join(fits.dropna(subset="npmi_unfitted")["corpus"].unique())
        notes.append(
            f"As in the paper, the reference holds the fitted pages of {inside}, which raises their NPMI for every"
            " model. Npmi unfitted leaves those pages out of it."
        )
    short = fits[fits["short_topics"] > 0].groupby("model", sort=False)["corpus"].unique()
    if len(short):
        listed = "; ".join(f"{TITLES[str(model)]} ({', '.join(corpora)})" for model, corpora in short.items())
        notes.append(f"Some topics have under {TOP_TERMS} phrases, so compare these rows by npmi padded: {listed}.")
    if "sparsetp" in set(fits["model"]):
        notes.append("SparseTP is an outside row: its author's topics, from his own phrases, in the plain order.")
    return notes
