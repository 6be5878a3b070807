"""The tables of PhraseCTM+, from the saved scores."""

from pathlib import Path

import pandas as pd

from topicweft.reproduce.phrasectm import EDGE_THRESHOLD, PLAIN, PLUS
from topicweft.reproduce.phrasectm.tables import read_rows
from topicweft.reproduce.tables import write_table

_OF_LISTS = ["listed", "stray", "list_correlation", "fragments", "fidelity", "npmi"]
_OF_MODELS = ["phrases", "diversity", "coverage", "purity", "completion", "marked", "weak_unmarked"]


def tabulate_plus(
    held_out: list[Path],
    planted: list[Path],
    summary: list[Path],
    ablations: list[Path],
    edges: list[Path],
    recovery: list[Path],
) -> None:
    fits = read_rows(held_out).astype({"purity": float})
    means = {name: (name, "mean") for name in _OF_LISTS + _OF_MODELS}
    table = fits.groupby(["corpus", "variant"], sort=False, as_index=False).agg(
        seeds=("seed", "size"), miner=("miner", "first"), **means
    )
    notes = [
        "Means over seeds, on a held-out quarter of the documents. Listed is the mean length of a list, up to 10. A"
        " phrase strays if more of the documents that hold it have one other topic as their largest; a phrase that no"
        " such document holds is not counted. List correlation is between a topic's share of a document and the number"
        " of its listed phrases that the document holds. Fidelity is the same for the terms of its name.",
        "Fragments is the share of names with a term that the topic's documents seldom use alone: 70% of its uses go on"
        " in the same way, or 90% are inside longer names. NPMI is between the phrases of a list. It is reported, but"
        " no list is chosen for it. PhraseCTM's names are the heads of its lists.",
    ]
    lists = table.loc[table["variant"].isin([PLAIN, PLUS]), ["corpus", "variant", "seeds", *_OF_LISTS]]
    write_table(lists, summary, "PhraseCTM+: are its lists and names true?", notes)

    notes = [
        "Each model has its defaults, mines its own phrases, and is scored on a held-out quarter. PhraseCTM's names are"
        " the heads of its lists. The other rows change one thing in PhraseCTM+, or give PhraseCTM its phrases.",
        "The first measures are those of the summary."
        " Coverage is the share of documents that hold a listed phrase. Purity is of each document's largest topic,"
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
