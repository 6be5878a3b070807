"""From a corpus and a list of phrases to what the models are fitted on, with the links of Eq. 1."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy import sparse

from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.phrases.encoded import PhraseCorpus, encode, is_content_word, words_of
from topicweft.phrases.matching import Mined, match_phrases, resolve_support, supported, well_formed, with_completions
from topicweft.phrases.stop_lists import resolve_stop_words
from topicweft.runtime.processes import allowed_cores
from topicweft.runtime.threads import map_together
from topicweft.settings.phrases import FilterSettings, TextSettings
from topicweft.text.boilerplate import Wordings, find_boilerplate, without_repeats
from topicweft.text.forms import with_word_kinds, with_written_forms
from topicweft.text.terms import choose_vocabulary, without_stop_phrases
from topicweft.text.tokens import Tokens, tokenize
from topicweft.text.words import is_unspaced_word

log = logging.getLogger(__name__)

_PAIRS_AT_ONCE = 2000


def clean_tokens(corpus: Corpus, text: TextSettings) -> Tokens:
    """The corpus's tokens, without boilerplate, later copies of repeated sentences, and stop phrases."""
    return clean(tokenize(corpus), text)[0]


def clean(tokens: Tokens, text: TextSettings) -> tuple[Tokens, list[str]]:
    """As `clean_tokens`, and also the boilerplate that was found."""
    wordings = Wordings(tokens)
    boilerplate = find_boilerplate(wordings, text.boilerplate_documents)
    tokens = without_repeats(wordings, boilerplate, text.boilerplate_documents)
    stop_words = resolve_stop_words(text.stop_words, text.extra_stop_words, tokens.tokenizer)
    return without_stop_phrases(tokens, stop_words), boilerplate


def own_phrases(phrases: Iterable[str], tokens: Tokens) -> Mined:
    """The user's list, spelled as these tokens are."""
    known = set(tokens.types)
    spelled = (tokens.tokenizer.spell(phrase, known) for phrase in phrases)
    return Mined(dict.fromkeys(filter(None, spelled), 1.0), {"name": "user"})


def prepare_corpus(
    tokens: Tokens, mined: Mined | None, text: TextSettings, filters: FilterSettings, *, is_sample: bool = False
) -> PhraseCorpus:
    """Filter the phrases, choose the words, encode both and score the links. With `mined` None there are only words.

    The user's own phrases all stay if this `is_sample`, since the rest of the corpus may hold them.
    """
    stop_words = resolve_stop_words(text.stop_words, text.extra_stop_words, tokens.tokenizer)
    vocabulary = choose_vocabulary(tokens, stop_words, filters.min_documents)
    phrase_list, record = [], {"name": "none"}
    if mined is not None and mined.record["name"] == "user":
        listed, record = list(mined.scores), mined.record
        phrase_list = listed if is_sample else _occurring(tokens, listed)
    elif mined is not None:
        ends = {"stop_words_at_ends": filters.stop_words_at_ends or mined.is_whole}
        candidates = well_formed(mined, stop_words, filters.model_copy(update=ends))
        if filters.complete_phrases and not mined.is_whole:
            candidates = with_completions(tokens, candidates, stop_words, filters)
        # Scripts without spaces draw no line between a word of several characters and a phrase.
        candidates += filter(is_unspaced_word, vocabulary)
        phrase_list, record = supported(tokens, candidates, resolve_support(tokens, text.min_support)), mined.record
        if not phrase_list:
            log.warning("no phrase recurs in this corpus, so single words stand in for phrases")
            phrase_list, record = vocabulary, {**record, "fallback": "single words"}

    if mined is not None:
        single = [term for term in mined.required if " " not in term]
        vocabulary = [*vocabulary, *(word for word in single if is_content_word(word, stop_words))]
        phrase_list = list(dict.fromkeys([*(term for term in mined.required if " " in term), *phrase_list]))

    components = [words_of(phrase, stop_words) for phrase in phrase_list]
    vocabulary = list(dict.fromkeys([*vocabulary, *(word for words in components for word in words)]))
    if not vocabulary:
        raise InputError("there is no word to fit: the text holds only stop words, numbers and punctuation")
    matches = match_phrases(tokens, phrase_list)
    tokens = with_word_kinds(with_written_forms(tokens, vocabulary, phrase_list, *matches), vocabulary)
    data = encode(tokens, vocabulary, phrase_list, sorted(stop_words), np.zeros(0), matches)
    numbers = {word: number for number, word in enumerate(vocabulary)}
    scores = link_scores(data.word_counts(), [[numbers[word] for word in words] for words in components])
    log.info("%s words and %s phrases (miner: %s)", f"{len(vocabulary):,}", f"{len(phrase_list):,}", record["name"])
    if wordless := np.count_nonzero(np.diff(data.word_starts) == 0):
        log.info("%d of %d documents have no word left to fit", wordless, data.n_documents)
    return replace(data, link_scores=scores, miner=record)


def _occurring(tokens: Tokens, listed: list[str]) -> list[str]:
    found = supported(tokens, listed, 1)
    if not found:
        raise InputError(f"none of the {len(listed):,} given phrases is in the text; give one phrase a line")
    if missing := sorted(set(listed) - set(found)):
        log.warning("%d of the given phrases, such as %r, are not found and are left out", len(missing), missing[0])
    return found


def link_scores(word_counts: sparse.csr_array, phrase_words: Sequence[Sequence[int]]) -> np.ndarray:
    """(P,) the least NPMI, by document frequency, between two of each phrase's words. With one word it is -1."""
    pairs = [(phrase, *pair) for phrase, words in enumerate(phrase_words) for pair in combinations(words, 2)]
    scores = np.where([len(words) > 1 for words in phrase_words], 1.0, -1.0)
    if pairs:
        phrases, left, right = np.array(pairs).T
        np.minimum.at(scores, phrases, _npmi(sparse.csr_array(word_counts.T > 0), left, right))
    return scores


def _npmi(present: sparse.csr_array, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`present` is (V, D). A pair that is never together scores -1, and one that is in every document scores 1."""
    batches = [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(left), _PAIRS_AT_ONCE)]

    def count_shared(batch: slice) -> np.ndarray:
        return np.diff(present[left[batch]].multiply(present[right[batch]]).indptr)

    together = np.concatenate(map_together(count_shared, batches, allowed_cores()))
    p_word, p_pair = np.diff(present.indptr) / present.shape[1], together / present.shape[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.log(p_pair / (p_word[left] * p_word[right])) / -np.log(p_pair)
    return np.select([p_pair == 0, p_pair == 1], [-1.0, 1.0], npmi)
