"""Hotel reviews: a few with aspects (Marcheggiani et al. 2014) and many without (Wang, Lu and Zhai 2010)."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from topicweft.corpus import Corpus, Document
from topicweft.reproduce.datasets.records import labelled_document, opaque_id, read_records
from topicweft.text.duplicates import near_duplicate_groups
from topicweft.text.sentences import split_sentences

log = logging.getLogger(__name__)

_NOT_ASPECTS = {"OTHER", "NOTRELATED"}
_TOKENISER_SPACE = re.compile(r" (?=(?:n't|'(?:s|re|m|ve|d|ll)|[.,!?;:%)]+)(?: |$))|(?<=[($]) ", re.IGNORECASE)
_MISREAD_AS_GBK = re.compile(r"[^\x00-\x7f]*[\u4e00-\u9fff][^\x00-\x7f]*")


def load(files: Sequence[Path]) -> list[Document]:
    labelled = [review for path in files if path.suffix == ".json" for review in _labelled_reviews(path)]
    unlabelled = list(_unlabelled_reviews(path for path in files if path.suffix == ".txt"))
    groups = near_duplicate_groups(Corpus(labelled + unlabelled)).tolist()
    taken = set(groups[: len(labelled)])
    fresh = [review for review, group in zip(unlabelled, groups[len(labelled) :], strict=True) if group not in taken]
    log.info("dropped %d unlabelled reviews that repeat a labelled one", len(unlabelled) - len(fresh))
    return labelled + fresh


def _labelled_reviews(path: Path) -> Iterator[Document]:
    for review in read_records(path):
        labelled = zip(map(_plain_text, review["segments"]), map(_sole_aspect, review["segmentLabels"]), strict=True)
        yield labelled_document(opaque_id(f"hotels {review['reviewId']}"), labelled)


def _plain_text(segment: str) -> str:
    """Undo `word/pos/lemma` and the tokeniser, so that both halves of the corpus share one vocabulary."""
    # A slash inside a word is inside its lemma too, so the word is the first half.
    words = ["/".join(parts[: max(1, len(parts) // 2)]) for parts in (token.split("/") for token in segment.split())]
    return _TOKENISER_SPACE.sub("", " ".join(words))


def _sole_aspect(opinions: dict[str, str]) -> str | None:
    aspects = opinions.keys() - _NOT_ASPECTS
    return aspects.pop().lower() if len(aspects) == 1 else None


def _unlabelled_reviews(files: Iterable[Path]) -> Iterator[Document]:
    stubs = 0
    for path in files:
        for number, text in enumerate(re.findall(r"^<Content>(.*)", path.read_text(encoding="utf-8"), re.MULTILINE)):
            if "showReview(" in text:
                stubs += 1
            else:
                sentences = split_sentences(_MISREAD_AS_GBK.sub(_decode_again, text))
                yield Document(opaque_id(f"hotels {path.name} {number}"), tuple(sentences))
    log.info("dropped %d stubs that hold a script call in place of the review", stubs)


def _decode_again(misread: re.Match[str]) -> str:
    """These files were once read as GBK, which made Chinese characters of curly quotes and accents."""
    return misread[0].encode("gb18030").decode("utf-8", errors="replace").replace("\ufffd", " ")
