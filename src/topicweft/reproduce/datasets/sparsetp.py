"""The phrase topics that SparseTP's author published for 20 Newsgroups."""

import re
from pathlib import Path


def load_topics(path: Path) -> list[list[str]]:
    """Each topic's phrases, best first, in the order of the topics' numbers."""
    topics = {}
    for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
        name, _, phrases = line.split("\t")
        topics[int(name.removeprefix("topic").rstrip(":"))] = re.findall(r"([^,]+)\([\d.]+\)", phrases)
    return [topics[number] for number in sorted(topics)]
