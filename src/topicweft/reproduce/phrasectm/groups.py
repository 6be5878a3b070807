"""Group near-duplicates once, for the experiments that split a corpus."""

from pathlib import Path

from topicweft.files import write_json
from topicweft.io import read_corpus
from topicweft.text.duplicates import near_duplicate_groups


def group_documents(corpus: Path, groups: Path) -> None:
    write_json(groups, near_duplicate_groups(read_corpus(corpus)).tolist())
