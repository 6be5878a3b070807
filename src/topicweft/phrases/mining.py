"""Mine phrases with AutoPhrase or with the built-in miner, which follows ToPMine (El-Kishky et al. 2014)."""

import logging
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from topicweft.phrases.autophrase import mine_autophrase, sample_documents
from topicweft.phrases.autophrase_folder import AutoPhraseError, find_autophrase
from topicweft.phrases.encoded import is_content_word
from topicweft.phrases.matching import Mined, count_support, resolve_support
from topicweft.phrases.stop_lists import resolve_stop_words
from topicweft.phrases.wholes import linked_phrases, roles_of, whole_phrases
from topicweft.runtime.threads import map_runs
from topicweft.settings.phrases import FilterSettings, MiningSettings, TextSettings
from topicweft.text.tokens import Tokens

log = logging.getLogger(__name__)

# With less to learn from, AutoPhrase finds little but the titles that it was given, so `auto` passes it over.
_FEWEST_TOKENS = 30_000
_FEWEST_EXAMPLES = 30

_FILTERS = FilterSettings()
_MAX_WORDS = 6  # in a phrase of the built-in miner
_SIGNIFICANCE = 0.7  # standard deviations over chance, as a share of the most that a pair of least support can have


def mine(tokens: Tokens, text: TextSettings, mining: MiningSettings, filters: FilterSettings = _FILTERS) -> Mined:
    """Run the miner that the settings name. If `auto` falls back to the built-in one, a warning says why."""
    stop_words = resolve_stop_words(text.stop_words, text.extra_stop_words, tokens.tokenizer)
    min_support = resolve_support(tokens, text.min_support)
    if mining.miner == "builtin":
        return mine_builtin(tokens, stop_words, min_support, filters)
    required = mining.miner == "autophrase"
    try:
        folder = find_autophrase(mining.autophrase_folder)
        if not required and len(tokens.ids) < _FEWEST_TOKENS:
            raise AutoPhraseError(f"the corpus is too small for AutoPhrase: it has {len(tokens.ids):,} tokens")
        sample = sample_documents(tokens, mining.autophrase_tokens, mining.seed)
        log.info("AutoPhrase learns from %s of %s tokens", f"{len(sample.ids):,}", f"{len(tokens.ids):,}")
        return mine_autophrase(tokens, sample, folder, stop_words, min_support, 1 if required else _FEWEST_EXAMPLES)
    except AutoPhraseError as error:
        if required:
            raise AutoPhraseError(f"{error}; the built-in miner needs no setup (--miner builtin)") from error
        log.warning("using the built-in phrase miner, since %s", error)
        mined = mine_builtin(tokens, stop_words, min_support, filters)
        return replace(mined, record={**mined.record, "reason": str(error)})


def mine_builtin(
    tokens: Tokens, stop_words: Collection[str], min_support: int, filters: FilterSettings = _FILTERS
) -> Mined:
    """The phrases, the best first. Under the plain rules for words, they are only runs of content words."""
    record = {"name": "builtin", "min_support": min_support}
    if tokens.tokenizer.is_plain:
        is_content = np.array([is_content_word(word, stop_words) for word in tokens.types], dtype=bool)
        return Mined(_ranked(_frequent_runs(tokens, is_content[tokens.ids], min_support)), record)
    roles = roles_of(tokens, stop_words)
    scores = _frequent_runs(tokens, roles.in_phrase, min_support) | linked_phrases(tokens, roles, min_support)
    scores = {
        phrase: score for phrase, score in _ranked(scores).items() if phrase.count(" ") < filters.max_phrase_words
    }
    if not filters.complete_phrases:
        return Mined(scores, record)
    return Mined(
        _ranked(whole_phrases(tokens, roles, scores, min_support, filters.max_phrase_words)), record, is_whole=True
    )


def _ranked(scores: dict[str, float]) -> dict[str, float]:
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))


def _frequent_runs(tokens: Tokens, is_usable: np.ndarray, min_support: int) -> dict[str, float]:
    """Of the (N,) usable tokens. A run's score is its NPMI times the log of its count."""
    places, grams, counts, lengths = _frequent_sequences(tokens, is_usable, min_support)
    starts = np.searchsorted(places, tokens.document_token_starts)

    def merge(first: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        firsts, sequences = _merge(grams[:, starts[first] : starts[end]], counts, min_support, len(tokens.ids))
        return firsts + starts[first], sequences

    firsts, sequences = map(np.concatenate, zip(*map_runs(merge, starts), strict=True))
    support, ids = count_support(tokens, sequences, places[firsts], len(counts)), tokens.ids[places]
    distinct, occurrences = np.unique(sequences, return_index=True)
    kept = support[distinct] >= min_support
    firsts, lengths = firsts[occurrences[kept]], lengths[distinct[kept]]
    spans = zip(firsts.tolist(), (firsts + lengths).tolist(), strict=True)
    phrases = (" ".join(map(tokens.types.__getitem__, ids[first:end].tolist())) for first, end in spans)
    return dict(zip(phrases, _scores(grams, counts, firsts, lengths, len(tokens.ids)).tolist(), strict=True))


def _frequent_sequences(tokens: Tokens, is_usable: np.ndarray, min_support: int) -> tuple[np.ndarray, ...]:
    """The places of the tokens that may be in a phrase, `grams`, and each sequence's count and length.

    grams[n - 1, i] numbers the n words from the i-th of those tokens on, or is -1 if they are rare.
    """
    n_types = len(tokens.types)
    counts = [np.bincount(tokens.ids, minlength=n_types)]
    is_usable = is_usable & (counts[0] >= min_support).take(tokens.ids)
    follows = is_usable & np.roll(is_usable, 1) & tokens.joined
    places = np.flatnonzero(follows | np.roll(follows, -1))
    ids, firsts = tokens.ids[places], np.flatnonzero(follows[places]) - 1
    grams = np.full((_MAX_WORDS, len(ids)), -1, dtype=np.int32)
    grams[0] = ids
    for n in range(1, _MAX_WORDS):
        # A sequence can be frequent only if it is so without its first word, and without its last.
        firsts = firsts[(grams[n - 1][firsts] >= 0) & (grams[n - 1][firsts + 1] >= 0)]
        keys = grams[n - 1, firsts].astype(np.int64) * n_types + ids[firsts + n]
        _, numbers, found = np.unique(keys, return_inverse=True, return_counts=True)
        grams[n, firsts] = np.where(found[numbers] >= min_support, numbers + sum(map(len, counts)), -1)
        counts.append(found)
    return places, grams, np.concatenate(counts), np.repeat(np.arange(1, _MAX_WORDS + 1), list(map(len, counts)))


def _merge(grams: np.ndarray, counts: np.ndarray, min_support: int, n_tokens: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each merged sequence starts, and its number. A round merges each pair that beats the pairs beside it."""
    paired = grams[1] >= 0
    firsts = np.flatnonzero(paired | np.roll(paired, 1))
    lengths = np.ones(len(firsts), dtype=np.int64)
    while True:
        own = counts[grams[lengths - 1, firsts]].astype(float)
        total = lengths[:-1] + lengths[1:]
        beside = (firsts[:-1] + lengths[:-1] == firsts[1:]) & (total <= _MAX_WORDS)
        merged = np.where(beside, grams[np.minimum(total, _MAX_WORDS) - 1, firsts[:-1]], -1)
        seen = np.where(merged >= 0, counts[merged], 1)
        significance = (seen - own[:-1] * own[1:] / n_tokens) / np.sqrt(seen)
        significance[(merged < 0) | (significance < _SIGNIFICANCE * np.sqrt(min_support))] = -np.inf
        around = np.pad(significance, 1, constant_values=-np.inf)
        winners = np.flatnonzero((significance > around[:-2]) & (significance >= around[2:]))
        if not len(winners):
            phrases = lengths > 1
            return firsts[phrases], grams[lengths[phrases] - 1, firsts[phrases]]
        lengths[winners] = total[winners]
        firsts, lengths = np.delete(firsts, winners + 1), np.delete(lengths, winners + 1)


def _scores(
    grams: np.ndarray, counts: np.ndarray, firsts: np.ndarray, lengths: np.ndarray, n_tokens: int
) -> np.ndarray:
    """NPMI across each phrase's weakest joint, times the log of its count."""
    seen, chance = counts[grams[lengths - 1, firsts]], np.zeros(len(firsts))
    for n in range(1, _MAX_WORDS):
        longer = lengths > n
        left, right = grams[n - 1, firsts[longer]], grams[lengths[longer] - n - 1, firsts[longer] + n]
        chance[longer] = np.maximum(chance[longer], counts[left].astype(float) * counts[right] / n_tokens)
    return np.log(seen / chance) / np.log(n_tokens / seen) * np.log(seen)
