"""Mine a corpus's phrases. It is the slowest step before fitting, so it stands apart from what follows."""

from pathlib import Path

from topicweft.io import read_corpus
from topicweft.phrases.mining import mine
from topicweft.phrases.preparing import clean_tokens
from topicweft.settings.phrases import MiningSettings, TextSettings


def mine_phrases(corpus: Path, phrases: Path, text: TextSettings, mining: MiningSettings, program: str) -> None:
    """`program` only makes the job run again when AutoPhrase is installed, removed or rebuilt."""
    mine(clean_tokens(read_corpus(corpus), text), text, mining).save(phrases)
