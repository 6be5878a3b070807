"""The term counts from which strTM+ starts: from labelled sentences, label sets, seed words, or else position."""

import logging
from collections.abc import Callable

import numpy as np

from topicweft.kernels.chain.constrained import BARRED
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.emissions import TermScores
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.few_labels import guess_labels
from topicweft.models.structure.plus_model import StrTMPlusSettings, constraints_of
from topicweft.models.structure.plus_preparing import PlusPrepared, label_terms
from topicweft.models.structure.steering import label_contrasts, stretches

log = logging.getLogger(__name__)

# Documents and a number of topics -> the (S, K) posteriors of a fit that saw no label.
FitUnnamed = Callable[[Encoded, int], np.ndarray]

_FEW_SETS = 300  # so many label sets, or fewer, say too little about words
_SHARPNESS = 3  # the power on guessed labels, which would else start the topics too much alike
_UNNAMED_DOCUMENTS = 2000  # in the fits without labels that a few label sets then name
_TELLING_SETS = 5  # that have a label, and as many that lack it


def has_few_label_sets(data: Encoded) -> bool:
    n_sets = int(np.count_nonzero(data.labels.any(axis=1) & (np.diff(data.document_starts) > 0)))
    return data.clamps is None and 0 < n_sets <= min(_FEW_SETS, data.n_documents / 2)


def first_counts(settings: StrTMPlusSettings, text: PlusPrepared, fit_unnamed: FitUnnamed) -> np.ndarray:
    """(T, K) counts: a topic's labelled sentences if it has any, and else a guess of about the same weight."""
    data, n_topics, n_labels = text.sample, text.lexicon.n_topics, len(text.lexicon.labels)
    if has_few_label_sets(data):
        counts, of_labels = _guessed_counts(settings, text, quiet=True), _from_few_sets(settings, text, fit_unnamed)
        counts[:, :n_labels] = of_labels * counts[:, :n_labels].sum() / of_labels.sum()
        return counts
    if data.clamps is None:
        return _guessed_counts(settings, text)
    counts = settings.pi * data.count_words((data.clamps[:, None] == np.arange(n_topics)) * 1.0)
    if (unseen := np.bincount(data.clamps + 1, minlength=n_topics + 1)[1:] == 0).any():
        guessed = normalised(_guessed_counts(settings, text, quiet=True)[:, unseen] + 1e-12, axis=0)
        counts[:, unseen] = guessed * counts.sum() / np.count_nonzero(~unseen)
    return counts


def _guessed_counts(settings: StrTMPlusSettings, text: PlusPrepared, quiet: bool = False) -> np.ndarray:
    """(T, K) counts from a first guess at each sentence's topic."""
    data, lexicon, n_labels = text.sample, text.lexicon, len(text.lexicon.labels)
    seeded = lexicon.seeds().sum(axis=1) > 0
    contrasts = label_contrasts(data, n_labels)
    distinct = contrasts.sum(axis=0) > 0
    alike = [label for k, label in enumerate(lexicon.labels) if not distinct[k] and not seeded[k]]
    if len(alike) > 1 and not quiet:
        log.warning("every labelled document has %s, so only seed words can tell which is which", ", ".join(alike))
    unguided = ~seeded
    unguided[:n_labels] &= ~distinct
    unguided[-1] &= not (settings.null_topic and n_labels)

    guess = np.random.default_rng(settings.seed).gamma(1, size=(data.n_sentences, lexicon.n_topics))
    if settings.position_start:
        guess[:, unguided] *= stretches(data, int(unguided.sum()))
    if seeded.any():
        hits = TermScores(lexicon.seeds(with_hints=True).T * 1.0).observe(data)
        guess[:, seeded] *= np.where(hits[:, seeded] > 0, 100, 0.001)
    guess *= constraints_of(settings, text.label_counts, data)[data.sentence_documents] != BARRED
    counts = settings.pi * data.count_words(normalised(guess))
    for k in np.flatnonzero(distinct & ~seeded[:n_labels] & settings.contrast_start):
        counts[:, k] = counts[:, k].sum() * normalised(contrasts[:, k])
    return counts


def _from_few_sets(settings: StrTMPlusSettings, text: PlusPrepared, fit_unnamed: FitUnnamed) -> np.ndarray:
    """(T, L) counts. Fits of two sizes are averaged, since either may cut the parts otherwise than the labels."""
    data, labels, seeds = text.sample, text.lexicon.labels, text.lexicon.seeds()
    n_labels, is_labelled, seeded = len(labels), data.labels.any(axis=1), seeds.sum(axis=1) > 0
    doubtful = np.minimum(text.label_counts, is_labelled.sum() - text.label_counts) < _TELLING_SETS
    if names := [label for k, label in enumerate(labels) if doubtful[k] and not seeded[k]]:
        log.warning(
            "only %d documents have labels, and nearly all or hardly any have %s, so these names may be on the "
            "wrong topics; give them --seed-words, or label sentences with --sentence-labels",
            is_labelled.sum(),
            ", ".join(names),
        )
    others = np.random.default_rng(settings.seed).permutation(np.flatnonzero(~is_labelled))
    data = data.take(np.union1d(np.flatnonzero(is_labelled), others[:_UNNAMED_DOCUMENTS]))
    named = (data.counts @ (label_terms(text.lexicon) + seeds.T * 1.0) > 0)[:, :n_labels]
    guesses = [
        guess_labels(fit_unnamed(data, size), data.document_starts, data.labels[:, :n_labels], named, settings.seed)
        for size in (max(8, n_labels), max(14, n_labels + 5))
    ]
    return data.count_words(normalised(np.mean(guesses, axis=0) ** _SHARPNESS))
