"""Precision and recall of the sentence splitter, on corpora whose sentences are known.

    python -m benchmarks.sentences CORPUS.jsonl ...

Each document's sentences are joined with spaces and split again. A boundary is right if it falls between the same two
letters or digits. The end of a document is not counted. Every second document is scored, which leaves the others
for studying the splitter's mistakes.
"""

import sys
from collections.abc import Sequence
from itertools import accumulate

from topicweft import read_corpus
from topicweft.text.sentences import split_sentences


def boundaries(sentences: Sequence[str]) -> set[int]:
    """The number of letters and digits after each boundary. Those before it may lack the number of a list item."""
    places = [0, *accumulate(sum(map(str.isalnum, sentence)) for sentence in reversed(sentences))]
    return set(places) - {0, places[-1]}


def main(paths: list[str]) -> None:
    for path in paths:
        n_known = n_found = n_right = 0
        for document in read_corpus(path)[1::2]:
            known, found = boundaries(document.sentences), boundaries(split_sentences(document.text))
            n_known += len(known)
            n_found += len(found)
            n_right += len(known & found)
        print(f"{path}: {n_known:,} boundaries, precision {n_right / n_found:.4f}, recall {n_right / n_known:.4f}")


if __name__ == "__main__":
    main(sys.argv[1:])
