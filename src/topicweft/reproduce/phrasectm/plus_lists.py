"""Score lists and names by the text and the topics' shares alone, so that any model's can be compared."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from topicweft.arrays.ragged import owners
from topicweft.corpus import Corpus
from topicweft.models.phrase.naming import fidelity, terms_of
from topicweft.text.forms import with_forms
from topicweft.text.stop_words import stop_words_of
from topicweft.text.terms import find_phrases
from topicweft.text.tokens import INITIAL_CAPITAL, Tokens, tokenize
from topicweft.text.word_classes import LINKS, words_in
from topicweft.text.words import RULES_VERSION, Tokenizer, is_plain_word

_FEWEST_USES = 5
_SAME_NEIGHBOUR, _IN_ANY_NAME = 0.7, 0.9  # the shares of its uses that make a term a fragment


class ListScorer:
    """A term is found in any of its inflections and in any case, whichever way the model counted it."""

    def __init__(self, corpus: Corpus) -> None:
        self._function_words = stop_words_of(corpus.language)
        tokens = tokenize(corpus, Tokenizer(corpus.language, RULES_VERSION))
        self._tokens: Tokens = with_forms(tokens, self._function_words)
        self._documents = owners(tokens.document_token_starts)

    def score(
        self, names: Sequence[str], lists: Sequence[Sequence[str]], shares: np.ndarray, is_held_out: np.ndarray
    ) -> dict[str, float]:
        """`shares` is (D, K), with NaN for a document that the model cannot read.

        Fragments are a fact about the text, so they are sought in all the documents. The rest is of those held out.
        """
        is_read = ~np.isnan(shares).any(axis=1)
        largest, scored = np.where(is_read, shares.argmax(axis=1), -1), is_read & is_held_out
        places = self._find(
            {*(term for terms in lists for term in terms), *(t for one in names for t in terms_of(one))}
        )

        def held(terms: Sequence[str]) -> np.ndarray:
            table = np.zeros((len(shares), len(terms)), dtype=bool)
            for column, term in enumerate(terms):
                table[self._documents[places[term]], column] = True
            return table[scored]

        strays, correlations, fidelities, fragments = [], [], [], []
        is_covered = np.zeros(scored.sum(), dtype=bool)
        for topic, (name, terms) in enumerate(zip(names, lists, strict=True)):
            table, own = held(terms), shares[scored, topic]
            is_covered |= table.any(axis=1)
            votes = [np.bincount(largest[scored][column], minlength=len(names)) for column in table.T if column.any()]
            strays += [one.max() > one[topic] for one in votes]
            correlations.append(fidelity(table.sum(axis=1), own))
            fidelities.append(fidelity(held(terms_of(name)).sum(axis=1), own))
            uses = {term: places[term][largest[self._documents[places[term]]] == topic] for term in terms_of(name)}
            fragments.append(any(self.is_fragment(term, firsts) for term, firsts in uses.items()))
        return {
            "listed": float(np.mean(list(map(len, lists)))),
            "stray": float(np.mean(strays)) if strays else 0.0,
            "list_correlation": float(np.mean(correlations)),
            "coverage": float(is_covered.mean()) if scored.any() else 0.0,
            "fragments": float(np.mean(fragments)),
            "fidelity": float(np.mean(fidelities)),
        }

    def _find(self, terms: set[str]) -> dict[str, np.ndarray]:
        """The tokens at which each term starts."""
        tokens = self._tokens
        spelled = {term: " ".join(tokens.tokenizer.words(term)) for term in terms}
        found = find_phrases(tokens, set(spelled.values()))
        for word in {one for one in spelled.values() if one in tokens.type_numbers}:
            found[word] = np.flatnonzero(tokens.ids == tokens.type_numbers[word])
        return {term: found.get(one, np.zeros(0, dtype=int)) for term, one in spelled.items()}

    def is_fragment(self, term: str, firsts: np.ndarray) -> bool:
        """Whether these uses mostly go on in the same way on one side, or nearly all lie inside longer names."""
        if len(firsts) < _FEWEST_USES:
            return False
        tokens, lasts = self._tokens, firsts + len(self._tokens.tokenizer.words(term)) - 1
        in_name = np.zeros(len(firsts), dtype=bool)
        for ends, step in (firsts, -1), (lasts, 1):
            beside = [self._beside(end, step) for end in ends.tolist()]
            if max(Counter(filter(None, beside)).values(), default=0) >= _SAME_NEIGHBOUR * len(firsts):
                return True
            for number, (end, words) in enumerate(zip(ends.tolist(), beside, strict=True)):
                pair = slice(min(end, end + step), max(end, end + step) + 1)
                is_name = (tokens.case[pair] & INITIAL_CAPITAL).all() and tokens.case_tells[pair][-1]
                in_name[number] |= len(words) == 1 and is_name
        return bool(in_name.mean() >= _IN_ANY_NAME) and len(tokens.tokenizer.words(term)) == 1

    def _beside(self, end: int, step: int) -> tuple[str, ...]:
        """The next content word, with the link before it if there is one. A capital makes any word content."""
        tokens, words = self._tokens, list[str]()
        for place in end + step, end + 2 * step:
            if not (0 <= place < len(tokens.ids) and tokens.joined[max(place, place - step)]):
                break
            words.append(word := tokens.types[tokens.ids[place]])
            is_name = tokens.case[place] & INITIAL_CAPITAL and tokens.case_tells[place] and len(word) > 1
            if is_plain_word(word) and (is_name or word not in self._function_words):
                return tuple(words)
            if word not in {"and", *words_in(LINKS, [tokens.tokenizer.language])}:
                break
        return ()
