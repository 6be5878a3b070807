"""The report, the figures and the effects of a model of a user's own corpus."""

import logging
from pathlib import Path

from topicweft.analysis.effects import Regression
from topicweft.errors import TopicweftError
from topicweft.io import read_corpus
from topicweft.io.spreadsheets import to_csv
from topicweft.models.loading import read_model
from topicweft.report.page import write_report
from topicweft.report.plots import choose_drawing, finding_drawings
from topicweft.reproduce.datasets.plan import OwnCorpus
from topicweft.runtime.files import write_text

log = logging.getLogger(__name__)


def present_analysis(
    model: Path, report: Path, findings: Path, own: OwnCorpus, formula: str | None, cluster: str | None
) -> None:
    fitted, corpus = read_model(model), read_corpus(own.path, **own.reading_options())
    drawings = {}
    if formula is not None:
        regression = Regression(fitted, corpus, formula, cluster)
        table = regression.effects()
        write_text(findings / "effects.csv", to_csv(table, exact=("p", "q")))
        drawings = finding_drawings(regression, table)
    for kind in "topics", "graph", "positions":
        try:
            drawings[kind] = choose_drawing(fitted, corpus, kind)
        except TopicweftError as error:
            log.info("no figure of the %s: %s", kind, error)
    for kind, drawing in drawings.items():
        drawing.save([findings / f"{kind}.{form}" for form in ("pdf", "png")])
    write_report(fitted, corpus, report, formula=formula, cluster=cluster, columns=own.keep)
