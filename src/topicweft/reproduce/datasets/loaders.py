"""Read the small public corpora into documents. PubMed and Wikipedia are too big for that, and are parsed first."""

import csv
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl

from topicweft.corpus import Corpus, Document
from topicweft.io.markup import strip_html
from topicweft.models.sentence_labels import OTHER
from topicweft.reproduce.datasets import newsgroups
from topicweft.reproduce.datasets.records import labelled_document, opaque_id, read_records
from topicweft.runtime.files import read_json
from topicweft.text.duplicates import near_duplicate_groups
from topicweft.text.sentences import split_sentences

log = logging.getLogger(__name__)

_AD_TEMPLATE = "This unit is located at"
_AD_TRUNCATED_AT = 985  # characters; the source truncates longer bodies, so they have lost their endings

_NOT_ASPECTS = {"OTHER", "NOTRELATED"}
_TOKENISER_SPACE = re.compile(r" (?=(?:n't|'(?:s|re|m|ve|d|ll)|[.,!?;:%)]+)(?: |$))|(?<=[($]) ", re.IGNORECASE)
_MISREAD_AS_GBK = re.compile(r"[^\x00-\x7f]*[\u4e00-\u9fff][^\x00-\x7f]*")

_AGNEWS_SECTIONS = {"1": "world", "2": "sports", "3": "business", "4": "science and technology"}
_BARE_REFERENCE = re.compile(r" ?(?<!&)(#\d+;|\b(?:quot|amp);)")

_SAMD_MOVES = {
    "BAC": "background",
    "GAP": "gap",
    "PUR": "purpose",
    "MTD": "method",
    "RST": "result",
    "CLN": "conclusion",
    "IMP": "implication",
    "CTN": "contribution",
}


def load_ads(files: Sequence[Path]) -> list[Document]:
    """Apartment ads (UCI Machine Learning Repository, set 555)."""
    bodies = [body for path in files for body in _ad_bodies(path)]
    written = [body for body in bodies if _AD_TEMPLATE not in body]
    whole = [body for body in written if len(body) < _AD_TRUNCATED_AT]
    ads = Corpus(Document(opaque_id(f"ads {n}"), tuple(split_sentences(body))) for n, body in enumerate(whole))
    firsts = np.unique(near_duplicate_groups(ads), return_index=True)[1]
    log.info(
        "dropped %d ads made from a template, %d cut short and %d near-duplicates",
        len(bodies) - len(written),
        len(written) - len(whole),
        len(whole) - len(firsts),
    )
    return list(ads.take(firsts))


def _ad_bodies(path: Path) -> Iterator[str]:
    with closing(openpyxl.load_workbook(path, read_only=True)) as workbook:
        rows = workbook.worksheets[0].iter_rows(values_only=True)
        column = next(rows).index("body")
        yield from (str(row[column] or "") for row in rows)


def load_hotels(files: Sequence[Path]) -> list[Document]:
    """Hotel reviews: a few with aspects (Marcheggiani et al. 2014) and many without (Wang, Lu and Zhai 2010)."""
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


def load_imdb(files: Sequence[Path]) -> Iterator[Document]:
    """Film reviews (apparently from Maas et al. 2011). The file's `label` is a sentiment, so it is left out."""
    for path in files:
        with path.open(encoding="utf-8", newline="") as file:
            for number, row in enumerate(csv.DictReader(file)):
                sentences = split_sentences(strip_html(row["text"]))
                yield Document(opaque_id(f"imdb {path.name} {number}"), tuple(sentences))


def load_mred(files: Sequence[Path]) -> list[Document]:
    """Meta-reviews with a label for each sentence (Shen et al. 2022)."""
    reviews = defaultdict(list)
    for path in files:
        for line in filter(str.strip, path.read_text(encoding="utf-8").split("\n")):
            key, *sentence, label = line.split("\t")
            reviews[key].append((" ".join(sentence).replace("<sep>", " "), label.strip()))
    return [labelled_document(opaque_id(f"mred {key}"), rows) for key, rows in reviews.items()]


def load_oposum(files: Sequence[Path]) -> Iterator[Document]:
    """Product reviews with aspects for each clause (Angelidis and Lapata 2018). A clause with several is not scored."""
    for path in files:
        header, *reviews = path.read_text(encoding="utf-8").strip().split("\n\n")
        names = [OTHER if name == "None" else name.lower() for name in header.split("|")]
        for review in reviews:
            key, *rows = review.strip().split("\n")
            clauses = [(text, numbers.split()) for text, numbers in (row.rsplit("\t", 1) for row in rows)]
            labelled = ((text, names[int(numbers[0])] if len(numbers) == 1 else None) for text, numbers in clauses)
            yield labelled_document(opaque_id(f"oposum {key}"), labelled)


def load_samd(files: Sequence[Path]) -> list[Document]:
    """Abstracts with a rhetorical move for each sentence (Lin et al. 2023)."""
    abstracts: list[list[tuple[str, str]]] = []
    for path in files:
        for row in read_json(path):
            if row["offset"] == 0:  # `idx` repeats, so it cannot tell abstracts apart
                abstracts.append([])
            abstracts[-1].append((row["sentence"], _SAMD_MOVES[row["labels"]]))
    return [labelled_document(opaque_id(f"samd {number}"), rows) for number, rows in enumerate(abstracts)]


def load_agnews(files: Sequence[Path]) -> Iterator[Document]:
    """Headlines with their first lines, each labelled with its section (Gulli's corpus, cut by Zhang et al. 2015)."""
    for path in files:
        with path.open(encoding="utf-8", newline="") as file:
            for number, (section, *parts) in enumerate(csv.reader(file)):
                # A backslash is a line break, and the source lost the ampersand of each character reference.
                texts = (strip_html(_BARE_REFERENCE.sub(r"&\1", part.replace("\\", " "))) for part in parts)
                sentences = tuple(sentence for text in texts for sentence in split_sentences(text))
                yield Document(opaque_id(f"agnews {number}"), sentences, (_AGNEWS_SECTIONS[section],))


def load_banking(files: Sequence[Path]) -> Iterator[Document]:
    """Customers' questions, each labelled with its intent (Casanueva et al. 2020)."""
    for path in files:
        with path.open(encoding="utf-8", newline="") as file:
            for number, row in enumerate(csv.DictReader(file)):
                sentences = tuple(split_sentences(row["text"]))
                yield Document(opaque_id(f"banking {path.name} {number}"), sentences, (row["category"],))


def load_stackoverflow(files: Sequence[Path]) -> Iterator[Document]:
    """Titles of questions, each labelled with the number of its tag (Xu et al. 2015)."""
    tags, titles = (path.read_text(encoding="utf-8").rstrip("\n").split("\n") for path in sorted(files))
    for number, (tag, title) in enumerate(zip(tags, titles, strict=True)):
        yield Document(opaque_id(f"stackoverflow {number}"), (title.strip(),), (f"tag {tag.strip()}",))


LOADERS: dict[str, Callable[[Sequence[Path]], Iterable[Document]]] = {
    "ads": load_ads,
    "agnews": load_agnews,
    "bags": load_oposum,
    "banking": load_banking,
    "boots": load_oposum,
    "hotels": load_hotels,
    "imdb": load_imdb,
    "mred": load_mred,
    "newsgroups": newsgroups.load,
    "samd": load_samd,
    "stackoverflow": load_stackoverflow,
    "tvs": load_oposum,
}
