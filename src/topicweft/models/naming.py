"""Names made from the head of each topic's list."""

from collections.abc import Collection, Iterable, Sequence

from topicweft.models.base import TopicModel
from topicweft.text.stop_words import function_words_of, stop_words_of
from topicweft.text.words import is_plain_word

_LONG_ENOUGH = 22  # characters: about three words or two phrases
_MOST_TERMS = 3


def names_by_rank(model: TopicModel, given: Sequence[str] = ()) -> list[str]:
    """The first topics keep the names that labels or seed words have `given` them."""
    skipped = {*model.stop_words_, *stop_words_of("en"), *function_words_of(model.tokenizer_)}
    printed = model.tokenizer_.printed
    names = [", ".join(map(printed, head_of((term for term, _ in terms), skipped))) for terms in model.ranked_terms(50)]
    return make_unique([*given, *names[len(given) :]])


def head_of(terms: Iterable[str], stop_words: Collection[str]) -> list[str]:
    """A topic's first telling terms, skipping those that only repeat a word already in the name."""
    chosen: list[str] = []
    used: set[str] = set()
    for term in terms:
        words = {
            word.removesuffix("s") for word in term.lower().split() if word not in stop_words and is_plain_word(word)
        }
        if words and not words & used:
            chosen.append(term)
            used |= words
        if len(chosen) == _MOST_TERMS or (len(chosen) > 1 and len(", ".join(chosen)) >= _LONG_ENOUGH):
            break
    return chosen


def make_unique(names: Sequence[str]) -> list[str]:
    """Give an empty or repeated name its topic's number."""
    unique: list[str] = []
    for number, name in enumerate(names):
        name = name or f"topic {number}"
        while name in unique:
            name = f"{name} ({number})"
        unique.append(name)
    return unique
