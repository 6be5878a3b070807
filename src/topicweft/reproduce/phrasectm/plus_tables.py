"""The tables of PhraseCTM+, from the saved scores."""

from pathlib import Path

import pandas as pd

from topicweft.reproduce.phrasectm import EDGE_THRESHOLD
from topicweft.reproduce.phrasectm.tables import TITLES, read_rows, with_headline, with_own_half
from topicweft.reproduce.tables import write_table

_BASELINES = ["phraselda", "tng", "lda", "ctm", "nmf", "clusters"]
_MEASURES = ("phrases", "npmi", "diversity", "coverage", "purity", "completion", "fidelity", "marked", "weak_unmarked")


def tabulate_plus(
    npmi: Path,
    halves: list[Path],
    held_out: list[Path],
    planted: list[Path],
    summary: list[Path],
    ablations: list[Path],
    edges: list[Path],
    recovery: list[Path],
) -> None:
    notes = [
        "Means over the seeds of Figure 3, on its phrases. The reference holds no fitted page, and a pair that a short"
        " topic lacks scores 0. A gain is relative. The best baseline is among PhraseLDA, TNG, LDA, CTM, NMF and"
        " k-means. In the own half, models were fitted to one half of the corpus and scored in the other."
    ]
    fits = with_own_half(with_headline(read_rows([npmi])), halves)
    write_table(summary_table(fits), summary, "PhraseCTM+: NPMI at a glance", notes)

    fits = read_rows(held_out).astype({"purity": float})
    table = fits.groupby(["corpus", "variant"], sort=False, as_index=False).agg(
        seeds=("seed", "size"), miner=("miner", "first"), **{name: (name, "mean") for name in _MEASURES}
    )
    notes = [
        "Each model has its defaults, mines its own phrases, and is scored on a held-out quarter. PhraseCTM's names are"
        " the heads of its lists. The other rows change one thing in PhraseCTM+, or give PhraseCTM its phrases.",
        "Coverage is the share of documents that hold a listed phrase. Purity is of each document's largest topic,"
        " against its label. Completion is a log likelihood, and compares only rows with the same phrases. Weak"
        " unmarked counts the topics with no mark whose name has a fidelity under 0.2.",
    ]
    write_table(table, ablations, "PhraseCTM+ from raw text, on held-out documents", notes)

    links = pd.DataFrame({"corpus": row["corpus"], **row["links"]} for _, row in fits.dropna(subset="links").iterrows())
    notes = [
        f"Edges are the pairs that the words support. Edges from phrases are over {EDGE_THRESHOLD} in PhraseCTM's stage"
        " two, on the same topics. Agreement is the correlation of the two estimates over all pairs."
    ]
    write_table(links, edges, "PhraseCTM+: do words and phrases give the same edges?", notes)

    table = (
        read_rows(planted).drop(columns="seed").groupby(["case", "topics", "model"], sort=False, as_index=False).mean()
    )
    notes = [
        "Planted text, fitted from raw text; means over seeds. Similarity is the cosine with the planted topics' words."
        " Correlated topics come in blocks of five, in documents of 70 words and 3 phrases. Found is the share of"
        " planted pairs that are edges, and false the share of edges that were not planted."
    ]
    write_table(table, recovery, "PhraseCTM+ on planted topics and edges", notes)


def summary_table(fits: pd.DataFrame) -> pd.DataFrame:
    scores, diversity = (fits.pivot_table(name, "corpus", "model", sort=False) for name in ("headline", "diversity"))
    ours, best = scores["phrasectm-plus"], scores[_BASELINES].max(axis=1)
    columns = {
        "npmi": ours,
        "diversity": diversity["phrasectm-plus"],
        "as_printed": scores["phrasectm-printed"],
        "gain_over_printed": ours / scores["phrasectm-printed"] - 1,
        "best_baseline": scores[_BASELINES].idxmax(axis=1).map(TITLES),
        "its_npmi": best,
        "gain_over_it": ours / best - 1,
        "PhraseLDA_with_our_start_and_lists": scores["phraselda-plus"],
    }
    if "own_half" in fits:
        own = fits.pivot_table("own_half", "corpus", "model").reindex(index=scores.index, columns=scores.columns)
        columns |= {"own_half": own["phrasectm-plus"], "best_baseline_in_own_half": own[_BASELINES].max(axis=1)}
    return pd.DataFrame(columns).reset_index()
