"""Take an outside program's topics of phrases, to be scored as our own models' are."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from topicweft.errors import TopicweftError
from topicweft.phrases.encoded import PhraseCorpus
from topicweft.reproduce.outside import OutsideMethod
from topicweft.reproduce.phrasectm.fitting import KEPT_TERMS
from topicweft.reproduce.phrasectm.scoring import read_texts
from topicweft.runtime.files import write_json


def fit(
    corpus: Path,
    encoded: Path,
    programs: list[Path],
    summary: Path,
    program: OutsideMethod,
    n_topics: int,
    about: dict[str, Any],
) -> None:
    """`programs` are inputs only so that an edit to one reruns this."""
    data = PhraseCorpus.load(encoded)
    lines = program.run({"input": _records(corpus, data)}, topics=n_topics, seed=about["seed"])
    are_lists = all(isinstance(line, list) and all(isinstance(term, str) for term in line) for line in lines)
    if not are_lists or len(lines) != n_topics:
        raise TopicweftError(f"{about['model']} must write {n_topics} lines, each a list of one topic's phrases")
    topics = [list(dict.fromkeys(line))[:KEPT_TERMS] for line in lines]
    facts = {"settings": {"ranking": "its own order"}, "miner": data.miner["name"], "converged": None, "passes": None}
    write_json(summary, {**about, **facts, "topics": topics, "topics_by_probability": topics})


def _records(corpus: Path, data: PhraseCorpus) -> Iterator[dict[str, Any]]:
    for number, text in enumerate(read_texts(corpus)):
        words = data.words[data.word_starts[number] : data.word_starts[number + 1]]
        phrases = data.phrases[data.phrase_starts[number] : data.phrase_starts[number + 1]]
        yield {
            "text": text,
            "words": [data.vocabulary[word] for word in words.tolist()],
            "phrases": [data.phrase_list[phrase] for phrase in phrases.tolist()],
        }
