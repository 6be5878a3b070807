"""The tables of the experiments that the paper lacks."""

from pathlib import Path

from topicweft.reproduce.phrasectm.notes import Facts, out_of, read_rows, source_notes
from topicweft.reproduce.scores.edges import EDGE_THRESHOLD, RECURRENCE_THRESHOLD
from topicweft.reproduce.tables import write_table

_STAGE_TWO = {"variational": "variational, as printed", "monte-carlo": "Monte Carlo EM"}
_EDGE = f"An edge is a centred correlation over {EDGE_THRESHOLD}."


def links(scores: list[Path], table: list[Path], facts: Facts) -> None:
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


def planted(scores: Path, table: list[Path]) -> None:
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


def recurrence(scores: list[Path], table: list[Path], facts: Facts) -> None:
    fits = read_rows(scores)
    fits["stage_two"] = fits["stage_two"].map(_STAGE_TWO)
    notes = [
        f"{_EDGE} Largest r and edges are for the whole corpus, with the topics of Figure 4.",
        "Each random half is fitted to those same topics from a diagonal covariance; near-duplicates share a half."
        f" Recurring is the share of both halves' edges that the other half has over {RECURRENCE_THRESHOLD}.",
    ]
    caption = "PhraseCTM's stage two on real text: do the edges recur?"
    write_table(fits.drop(columns="miner"), table, caption, notes + source_notes(fits, facts))
