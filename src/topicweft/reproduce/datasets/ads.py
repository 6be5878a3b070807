"""Apartment ads (UCI Machine Learning Repository, set 555)."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl

from topicweft.corpus import Corpus, Document
from topicweft.reproduce.datasets.records import opaque_id
from topicweft.text.duplicates import near_duplicate_groups
from topicweft.text.sentences import split_sentences

log = logging.getLogger(__name__)

_TEMPLATE = "This unit is located at"
_CUT_SHORT_AT = 985  # characters; the source truncates longer bodies, so they have lost their endings


def load(files: Sequence[Path]) -> list[Document]:
    bodies = [body for path in files for body in _bodies(path)]
    written = [body for body in bodies if _TEMPLATE not in body]
    whole = [body for body in written if len(body) < _CUT_SHORT_AT]
    ads = Corpus(Document(opaque_id(f"ads {n}"), tuple(split_sentences(body))) for n, body in enumerate(whole))
    firsts = np.unique(near_duplicate_groups(ads), return_index=True)[1]
    log.info(
        "dropped %d ads made from a template, %d cut short and %d near-duplicates",
        len(bodies) - len(written),
        len(written) - len(whole),
        len(whole) - len(firsts),
    )
    return list(ads.take(firsts))


def _bodies(path: Path) -> Iterator[str]:
    with closing(openpyxl.load_workbook(path, read_only=True)) as workbook:
        rows = workbook.worksheets[0].iter_rows(values_only=True)
        column = next(rows).index("body")
        yield from (str(row[column] or "") for row in rows)
