"""The terms that set a group's talk about one topic apart from the other groups', and sentences that show them.

A topic's text is the sentences that the model gives it. A term counts once for each voice, which is a document, or with
clusters a cluster's documents in one group. So neither one long text nor one busy author makes a group's wording.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.stats import hypergeom

from topicweft.analysis.design import LEAST_DOCUMENTS
from topicweft.analysis.least_squares import benjamini_hochberg
from topicweft.analysis.observations import Observations
from topicweft.arrays.ragged import owners
from topicweft.phrases.matching import match_phrases
from topicweft.text.counting import count_matrix
from topicweft.text.stop_words import function_words_of
from topicweft.text.terms import word_ids

_FALSE_DISCOVERIES = 0.01  # among all the terms of a table
_FALSE_PLACINGS = 0.05  # among the topics of the terms that differ throughout the corpus
_CLEAR = 3.0  # standard errors
_LEAST_RATIO = 1.5  # of a term's rate in the group to that in the others
# A term's rate in a topic, over its highest in any. Another topic's term would only show more talk of that topic.
_AT_HOME, _STRAY = 0.5, 0.1
_PRIOR_TERMS = 200  # so that a tiny topic has no highest rates by chance
_MOST_TERMS, _N_QUOTATIONS = 8, 3
_SAME_USES = 0.7  # the share of a word's sentences that a phrase must hold to stand for it
_READABLE, _LONGEST = (8, 40), 400  # a quotation's tokens, at best; and its characters, at most


class _Tally(NamedTuple):
    """Of the T terms that enough of some text's voices hold, out of `n_terms`."""

    terms: np.ndarray  # (T,)
    holders: np.ndarray  # (groups, T)
    sizes: np.ndarray  # (groups, T) the voices that each group counts as
    n_voices: int
    n_terms: int

    def p_values(self, is_tested: np.ndarray) -> np.ndarray:
        """(groups, n_terms) by Fisher's exact test, of whether a group uses a term more. NaN is no test."""
        holders, sizes, n = self.holders, self.sizes, self.n_voices
        totals = np.broadcast_to(holders.sum(axis=0), holders.shape)
        p = np.where(is_tested[self.terms] & (sizes >= LEAST_DOCUMENTS), 1.0, np.nan)
        is_more = holders * (n - sizes) > _LEAST_RATIO * (totals - holders) * sizes
        is_more &= (holders >= LEAST_DOCUMENTS) & (p == 1)
        p[is_more] = hypergeom.sf(holders[is_more] - 1, n, totals[is_more], sizes[is_more])
        return self._of_all_terms(p, np.nan)

    def excess(self) -> np.ndarray:
        """(2, groups, n_terms) the holders beyond those that chance would give, and their variance by chance."""
        totals, n = self.holders.sum(axis=0), max(self.n_voices, 2)
        expected = totals * self.sizes / n
        variance = expected * (1 - self.sizes / n) * (n - totals) / (n - 1)
        return np.array([self._of_all_terms(self.holders - expected, 0), self._of_all_terms(variance, 0)])

    def _of_all_terms(self, values: np.ndarray, elsewhere: float) -> np.ndarray:
        table = np.full((len(values), self.n_terms), elsewhere, dtype=float)
        table[:, self.terms] = values
        return table


class Wording:
    """Of the groups that (n,) `places` gives the documents."""

    def __init__(self, seen: Observations, places: np.ndarray) -> None:
        model, tokens, self._seen = seen.model, seen.tokens, seen
        skipped = {*model.stop_words_, *function_words_of(model.tokenizer_)}
        words = [word for word in model.vocabulary_ if word not in skipped and " " not in word]
        phrases = [phrase for phrase in getattr(model, "phrase_list_", ()) if " " in phrase]
        found = match_phrases(tokens, phrases)
        by_kind = [
            count_matrix(word_ids(tokens, words), tokens.sentence_starts, len(words)),
            count_matrix(found.phrases, np.searchsorted(found.spans[:, 0], tokens.sentence_starts), len(phrases)),
        ]
        self._terms, self._held = [*words, *phrases], (sparse.hstack(by_kind, format="csr") > 0).astype(float)
        self._documents, self._lengths = owners(tokens.document_starts), np.diff(tokens.sentence_starts)
        self._topics = np.where(np.diff(self._held.indptr) > 0, seen.annotated.inference.sentence_topics, -1)
        self._groups, self._n_groups = places[self._documents], int(places.max()) + 1
        clusters = np.arange(len(places)) if seen.clusters is None else np.unique(seen.clusters, return_inverse=True)[1]
        self._voices = clusters[self._documents] * self._n_groups + self._groups
        self._found = self._find()

    def terms(self, group: int, topic: int) -> list[str]:
        return [self._seen.model.tokenizer_.printed(self._terms[term]) for term in self._found.get((group, topic), ())]

    def quotations(self, group: int, topic: int) -> list[tuple[str, str]]:
        """Ids and sentences of different voices, which hold the group's wording or else are typical of the topic."""
        rows = np.flatnonzero((self._groups == group) & (self._topics == topic))
        annotated, lengths = self._seen.annotated, self._lengths[rows]
        quality = annotated.inference.sentence_probabilities[rows] * self._seen.shares[self._documents[rows], topic]
        quality *= np.minimum(1, np.minimum(lengths / _READABLE[0], _READABLE[1] / lengths))
        held = self._held[rows]
        typical = held @ (held.mean(axis=0) if len(rows) else np.zeros(held.shape[1])) / np.sqrt(lengths)
        marks = held[:, self._found.get((group, topic), [])].toarray()
        worth, chosen = 1 / np.sqrt(1 + np.arange(marks.shape[1])), list[tuple[str, str]]()
        while len(chosen) < _N_QUOTATIONS and quality.any():
            best = int(np.argmax(quality * (marks @ worth + 0.01 * typical / typical.max())))
            document = self._documents[rows[best]]
            text = annotated.corpus[document].sentences[rows[best] - annotated.sentence_starts[document]]
            chosen.append((annotated.corpus[document].id, text if len(text) <= _LONGEST else text[:_LONGEST] + "…"))
            overlap = held @ held[[best]].toarray()[0] / np.maximum(np.diff(held.indptr), held[[best]].nnz)
            quality[(self._voices[rows] == self._voices[rows[best]]) | (overlap > 0.7)] = 0
            worth = worth * np.where(marks[best], 0.3, 1)
        return chosen

    def _find(self) -> dict[tuple[int, int], list[int]]:
        """Each group's and topic's terms, the clearest first."""
        rates, spoken = self._rates(), np.flatnonzero(self._topics >= 0)
        homes, homeliness = rates.argmax(axis=0), rates / np.maximum(rates.max(axis=0), 1e-300)
        tallies = [self._tally(np.flatnonzero(self._topics == topic), homes) for topic in range(len(rates))]

        # One topic has little text, so a term that differs throughout the corpus needs less proof in each. Sums over
        # the topics (Mantel and Haenszel's) show that it is no difference in subject, nor one in a single topic.
        overall = self._tally(spoken, np.zeros_like(homes)).p_values(np.ones(len(self._terms), dtype=bool))
        differs = benjamini_hochberg(overall) < _FALSE_DISCOVERIES
        excesses = np.array([tally.excess()[:, differs] for tally in tallies])
        excess, variance = excesses.sum(axis=0)
        is_within, is_general = differs.copy(), differs.copy()
        is_within[differs] = excess > _CLEAR * np.sqrt(variance)
        rest = np.sqrt(np.maximum(variance - excesses[:, 1], 0))
        is_general[differs] = (excess - excesses[:, 0] > _CLEAR * rest).all(axis=0)

        parts = []
        for topic, tally in enumerate(tallies):
            p = tally.p_values(homeliness[topic] >= _STRAY)
            groups, terms = np.nonzero(~np.isnan(p) & (is_within | (homeliness[topic] >= _AT_HOME)))
            parts.append((groups, np.full(len(groups), topic), terms, p[groups, terms]))
        groups, topics, terms, p = map(np.concatenate, zip(*parts, strict=True))
        is_clear = (
            (benjamini_hochberg(np.where(homeliness[topics, terms] >= _AT_HOME, p, np.nan)) < _FALSE_DISCOVERIES)
            | (benjamini_hochberg(np.where(is_within[groups, terms], p, np.nan)) < _FALSE_PLACINGS)
            | (is_general[groups, terms] & (p < _FALSE_PLACINGS))
        )
        cells: dict[tuple[int, int], list[int]] = defaultdict(list)
        for place in sorted(np.flatnonzero(is_clear), key=p.__getitem__):
            cells[int(groups[place]), int(topics[place])].append(int(terms[place]))
        return {cell: self._without_repeats(*cell, terms[: 5 * _MOST_TERMS]) for cell, terms in cells.items()}

    def _rates(self) -> np.ndarray:
        """(K, terms) each term's share of each topic's text."""
        rows = np.flatnonzero(self._topics >= 0)
        shape = self._seen.model.n_topics_, len(self._topics)
        uses = (sparse.csr_array((np.ones(len(rows)), (self._topics[rows], rows)), shape) @ self._held).toarray()
        rates = uses + _PRIOR_TERMS * uses.sum(axis=0) / max(uses.sum(), 1)
        return rates / (uses.sum(axis=1, keepdims=True) + _PRIOR_TERMS)

    def _tally(self, rows: np.ndarray, homes: np.ndarray) -> _Tally:
        """Of these sentences. `homes` gives each term its topic."""
        voices, places = np.unique(self._voices[rows], return_inverse=True)
        n, held = len(voices), self._held[rows]
        by_voice = sparse.csr_array((np.ones(len(rows)), (places, np.arange(len(rows)))), (n, len(rows)))
        by_group = sparse.csr_array((np.ones(n), (voices % self._n_groups, np.arange(n))), (self._n_groups, n))
        holders = by_group @ (by_voice @ held > 0).astype(float)
        terms = np.flatnonzero(holders.sum(axis=0) >= LEAST_DOCUMENTS)
        # A group holds a term more often if it writes more, or mixes in more of that term's topic. It then counts as
        # that many more voices.
        kinds = sparse.csr_array((np.ones(len(homes)), (np.arange(len(homes)), homes)))
        exposures = (by_group @ by_voice @ (held @ kinds)).toarray()[:, homes[terms]]
        weighted = np.round(n * exposures / np.maximum(exposures.sum(axis=0), 1e-300))
        sizes = np.maximum(by_group.sum(axis=1)[:, None], weighted)
        return _Tally(terms, holders[:, terms].toarray(), sizes, n, len(self._terms))

    def _without_repeats(self, group: int, topic: int, terms: list[int]) -> list[int]:
        """A phrase stands for the words that are mostly used in it, and is left out if its word has wider use."""
        uses = self._held[np.flatnonzero((self._groups == group) & (self._topics == topic))][:, terms].sum(axis=0)
        words = [set(self._terms[term].split()) for term in terms]
        chosen: list[int] = []
        for place in range(len(terms)):
            longer = (one for one in range(len(terms)) if words[place] < words[one])
            best = next((one for one in longer if uses[one] >= _SAME_USES * uses[place]), place)
            if not any(words[best] <= words[one] or words[one] <= words[best] for one in chosen):
                chosen.append(best)
        return [terms[place] for place in chosen[:_MOST_TERMS]]
