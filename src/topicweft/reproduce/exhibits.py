"""A run's tables and figures, in the order in which they are read. Rule files import this, so it stays light."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple


class Exhibit(NamedTuple):
    part: str
    heading: str
    files: str  # a pattern for names in tables/ and figures/, without their suffixes
    caption: str  # the name of a file in workflow/report/
    folded: bool = False  # it is for looking things up, so a page opens it only on request


_CLAIMS, _STRTM, _PHRASECTM, _EXTRA, _APPENDIX = (
    "1. Claims",
    "2. The strTM paper",
    "3. The PhraseCTM paper",
    "4. Extra experiments",
    "5. Appendix",
)

EXHIBITS = (
    Exhibit(_CLAIMS, "The papers' claims at a glance", "claims_summary_*", "claims_summary"),
    Exhibit(_CLAIMS, "Why claims fail: planted text", "planted_claims_*", "planted_claims"),
    Exhibit(_CLAIMS, "Our own questions at a glance", "questions_summary_*", "questions"),
    Exhibit(_CLAIMS, "Our improvements at a glance", "improvements_summary_*", "improvements_summary"),
    Exhibit(_STRTM, "Table 1: the corpora", "strtm_table1_*", "strtm_table1"),
    Exhibit(_STRTM, "Figure 2: topics and transitions", "strtm_figure2_*.strtm", "strtm_figure2"),
    Exhibit(_STRTM, "Tables 2 to 5: transitions, annotation and fitness", "paper_strtm_table*", "paper_strtm_tables"),
    Exhibit(_STRTM, "Figure 3: ordering", "paper_strtm_figure3", "strtm_figure3"),
    Exhibit(_STRTM, "Table 6: sample reorderings", "strtm_table6_*", "strtm_table6"),
    Exhibit(_PHRASECTM, "Table 1: the corpora", "phrasectm_table1_*", "phrasectm_table1"),
    Exhibit(_PHRASECTM, "Figure 3: coherence", "paper_phrasectm_figure3*", "phrasectm_figure3"),
    Exhibit(_PHRASECTM, "Figure 4: the topic graph", "phrasectm_figure4_*", "phrasectm_figure4"),
    Exhibit(_PHRASECTM, "Table 2: the labelling study", "phrasectm_table2_*", "phrasectm_table2"),
    Exhibit(_EXTRA, "Your sweeps", "sweep_*", "sweeps"),
    Exhibit(_EXTRA, "strTM+: topics and transitions", "strtm_figure2_*", "strtm_figure2"),
    Exhibit(_EXTRA, "strTM+: few labels, at a glance", "strtm_curves_summary", "strtm_curves_summary"),
    Exhibit(_EXTRA, "strTM+: learning curves", "strtm_curves", "strtm_curves"),
    Exhibit(_EXTRA, "strTM+: seeds, blanks and estimates", "strtm_curves_steering", "strtm_curves_steering"),
    Exhibit(_EXTRA, "strTM+: a few label sets", "strtm_curves_label_sets", "strtm_curves_label_sets"),
    Exhibit(_EXTRA, "strTM+: which documents to label", "strtm_curves_picking", "strtm_curves_picking"),
    Exhibit(_EXTRA, "strTM+: ablations", "strtm_ablations", "strtm_ablations"),
    Exhibit(_EXTRA, "strTM: tuning", "strtm_tuning", "strtm_tuning", folded=True),
    Exhibit(_EXTRA, "PhraseCTM+: subjects", "subjects*", "subjects"),
    Exhibit(_EXTRA, "PhraseCTM+: lists and names", "phrasectm_plus_summary", "phrasectm_plus_summary"),
    Exhibit(_EXTRA, "PhraseCTM+: ablations", "phrasectm_plus_held_out", "phrasectm_plus_held_out"),
    Exhibit(_EXTRA, "PhraseCTM+: edges and planted topics", "phrasectm_plus_*", "phrasectm_plus_planted"),
    Exhibit(_EXTRA, "PhraseCTM: TNG's priors", "phrasectm_tng_priors", "phrasectm_tng_priors", folded=True),
    Exhibit(_EXTRA, "PhraseCTM: the links", "phrasectm_link_sweep", "phrasectm_links"),
    Exhibit(_EXTRA, "PhraseCTM: stage two", "phrasectm_stage_two_*", "phrasectm_stage_two"),
    Exhibit(_EXTRA, "Effects of metadata: planted", "effects_planted", "effects_planted"),
    Exhibit(_EXTRA, "Effects of metadata: false findings", "effects_chance", "effects_chance"),
    Exhibit(_EXTRA, "Effects of metadata: film reviews", "effects_imdb", "effects_imdb"),
    Exhibit(_APPENDIX, "The papers' claims in full", "claims", "claims"),
    Exhibit(_APPENDIX, "Our own questions in full", "questions", "questions", folded=True),
    Exhibit(_APPENDIX, "Our improvements in full", "improvements", "improvements", folded=True),
    Exhibit(_APPENDIX, "Every comparison", "claims_comparisons", "claims_comparisons", folded=True),
    Exhibit(_APPENDIX, "The scores on planted text", "planted_scores_*", "planted_scores", folded=True),
    Exhibit(_APPENDIX, "strTM's Table 2 in full", "strtm_table2_*", "strtm_table2", folded=True),
    Exhibit(_APPENDIX, "strTM's Tables 3 and 4 in full", "strtm_table*_annotation", "strtm_annotation", folded=True),
    Exhibit(_APPENDIX, "strTM's Table 5 in full", "strtm_table5_*", "strtm_table5", folded=True),
    Exhibit(_APPENDIX, "strTM's Figure 3 in full", "strtm_figure3_ordering", "strtm_figure3", folded=True),
    Exhibit(_APPENDIX, "strTM's Figure 3: the bars", "strtm_figure3_histograms", "strtm_figure3_bars", folded=True),
    Exhibit(_APPENDIX, "PhraseCTM's Figure 3 in full", "phrasectm_figure3_*", "phrasectm_figure3", folded=True),
    Exhibit(_APPENDIX, "PhraseCTM: every topic", "phrasectm_topics_*", "phrasectm_topics", folded=True),
)


def exhibit_of(name: str) -> Exhibit:
    for exhibit in EXHIBITS:
        if fnmatchcase(name, exhibit.files):
            return exhibit
    raise LookupError(f"{name} has no entry in reproduce/exhibits.py")


def in_reading_order(results: Iterable[str]) -> Iterator[tuple[Exhibit, list[PurePosixPath]]]:
    """Each exhibit that a run has, with its PNG figures and then its Markdown tables."""
    paths = [PurePosixPath(result) for result in results]
    shown = [path for kind in ("figures/*.png", "tables/*.md") for path in paths if fnmatchcase(str(path), kind)]
    for exhibit in EXHIBITS:
        if own := [path for path in shown if exhibit_of(path.stem) == exhibit]:
            yield exhibit, own
