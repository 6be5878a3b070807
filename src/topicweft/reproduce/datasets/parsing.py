"""Fetch the sources and parse the big ones. Apart from building.py, so that an edit there repeats neither."""

import logging
import re
from pathlib import Path

from pooch import file_hash

from topicweft.reproduce.datasets import pubmed, wikipedia
from topicweft.reproduce.datasets.fetch import dataset_files
from topicweft.reproduce.datasets.records import record_writer, write_records
from topicweft.runtime.files import write_json
from topicweft.runtime.progress import show_progress

log = logging.getLogger(__name__)


def download_dataset(checksums: Path, dataset: str, fingerprint: str) -> None:
    """The files themselves are no outputs, since Snakemake would delete them before a rerun."""
    log.info("the catalogue's fingerprint of %s is %s", dataset, fingerprint)
    with show_progress():
        record_checksums(dataset_files(dataset), checksums)


def record_checksums(local: list[Path], checksums: Path) -> None:
    write_json(checksums, {path.as_posix(): file_hash(str(path)) for path in local})


def parse_pubmed(checksums: Path, local: list[Path], abstracts: Path) -> None:
    with show_progress(bool(local)):
        write_records(abstracts, pubmed.parse(local or dataset_files("pubmed")))


def parse_wikipedia(checksums: Path, local: list[Path], articles: Path, categories: Path, threads: int) -> None:
    if local:
        from topicweft.reproduce.datasets.wikipedia_dump import parse_dump

        pages = parse_dump(local, threads)
    else:
        pages = wikipedia.parse_extracts(dataset_files("wikipedia"))
    with show_progress(), record_writer(articles) as write_article, record_writer(categories) as write_category:
        for page in pages:
            (write_article if "sentences" in page else write_category)(page)


def read_sparsetp_topics(checksums: Path, topics: Path) -> None:
    write_json(topics, sparsetp_topics(dataset_files("sparsetp")[0]))


def sparsetp_topics(path: Path) -> list[list[str]]:
    """The topics that SparseTP's author published for 20 Newsgroups, by number, each with its phrases best first."""
    topics = {}
    for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
        name, _, phrases = line.split("\t")
        topics[int(name.removeprefix("topic").rstrip(":"))] = re.findall(r"([^,]+)\([\d.]+\)", phrases)
    return [topics[number] for number in sorted(topics)]
