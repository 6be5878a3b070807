"""Each step from a file of text to the tokens of a fit, with the default settings."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from topicweft.corpus import Corpus
from topicweft.io import read_corpus
from topicweft.phrases.mining import mine
from topicweft.phrases.preparing import clean_tokens, prepare_corpus
from topicweft.settings.phrases import FilterSettings, Miner, MiningSettings, TextSettings
from topicweft.text.sentences import split_sentences


def prepare(folder: Path, text: str, documents: int | None, miner: Miner, program: str) -> dict[str, Any]:
    """`program` only makes this run again when AutoPhrase changes."""
    settings, seconds = TextSettings(), {}

    def timed(step: str, function: Callable[..., Any], *arguments: Any) -> Any:
        began = time.perf_counter()
        result = function(*arguments)
        seconds[step] = time.perf_counter() - began
        return result

    whole = read_corpus(text)[:documents]
    few = clean_tokens(whole[:150], settings)  # loads the kernels
    prepare_corpus(few, mine(few, settings, MiningSettings(miner="builtin")), settings, FilterSettings())
    whole.save(folder / "corpus.jsonl")
    corpus: Corpus = timed("read", read_corpus, folder / "corpus.jsonl")
    timed("split", list, map(split_sentences, [document.text for document in corpus]))
    tokens = timed("tokenise", clean_tokens, corpus, settings)
    mined = timed("mine", mine, tokens, settings, MiningSettings(miner=miner))
    data = timed("match", prepare_corpus, tokens, mined, settings, FilterSettings())
    (folder / "corpus.jsonl").unlink()
    return {"seconds": seconds, "tokens": len(tokens.ids), "phrases": len(data.phrase_list)}
