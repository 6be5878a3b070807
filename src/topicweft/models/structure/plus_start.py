"""Where strTM+ starts, and what then steers it: labelled sentences, label sets, seed words, or else position."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from topicweft.errors import InputError, listing
from topicweft.kernels.chain.constrained import BARRED
from topicweft.models.records import record
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.few_labels import guess_labels
from topicweft.models.structure.plus_model import MARK_BONUS, constraints_of, mixture_of
from topicweft.models.structure.plus_preparing import PlusPrepared, label_terms
from topicweft.models.structure.plus_settings import StrTMPlusSettings
from topicweft.models.structure.seeding import seed_marks, with_room
from topicweft.models.structure.steering import Marks, label_contrasts, stretches

log = logging.getLogger(__name__)

# Documents and a number of topics -> the (S, K) posteriors of a fit that saw no label.
FitUnnamed = Callable[[Encoded, int], np.ndarray]

SLACK = 1.3  # a label's share of the text may be so many times the share that its labels show

_FEW_SETS = 300  # so many label sets, or fewer, say too little about words
_SHARPNESS = 3  # the power on guessed labels, which would else start the topics too much alike
_UNNAMED_DOCUMENTS = 2000  # in the fits without labels that a few label sets then name
_LOWEST_BIAS = -1.0  # since a few label sets show the shares only roughly
_TELLING_SETS = 3  # of a few label sets, so many must have one of two common labels without the other
_REMEDY = (
    "add documents that have one of these labels without the others, give them --seed-words, or use --sentence-labels"
)


@record
class Guidance:
    counts: np.ndarray  # (T, K) the first counts of the terms
    marks: Marks | None = None
    is_brief: bool = False  # whether to stop after a few passes, since later ones drift from what steers the fit
    confidence: float | None = None  # the mean probability of a sentence's likeliest label that the evidence supports


def guidance(settings: StrTMPlusSettings, text: PlusPrepared, fit_unnamed: FitUnnamed) -> Guidance:
    marks = seed_marks(settings, text) if text.lexicon.named_topics else None
    if marks is None:
        return Guidance(counts=_guessed_counts(settings, text, None))
    if text.sample.clamps is not None:
        return _from_sentence_labels(settings, text, marks)
    if not text.lexicon.labels:
        return _from_seeds(settings, text, marks)
    has_set = text.sample.labels.any(axis=1) & (np.diff(text.sample.document_starts) > 0)
    are_few = 0 < has_set.sum() <= min(_FEW_SETS, text.sample.n_documents / 2)
    _check_label_sets(text, text.sample.labels[has_set], _TELLING_SETS if are_few else 1)
    if are_few:
        return _from_few_sets(settings, text, marks, fit_unnamed)
    return Guidance(counts=_guessed_counts(settings, text, marks), marks=marks)


def first_terms(settings: StrTMPlusSettings, text: PlusPrepared, counts: np.ndarray) -> np.ndarray:
    background = normalised(text.term_counts)
    return normalised(counts + settings.gamma * len(background) * background[:, None], axis=0)


def _from_seeds(settings: StrTMPlusSettings, text: PlusPrepared, marks: Marks) -> Guidance:
    """A lone topic for the rest stays the background. Several are free topics, and start from the unmarked text."""
    data, n_seeded = text.sample, len(text.lexicon.seed_words)
    guess, n_free = marks.observe(data), text.lexicon.n_topics - n_seeded
    if n_free > 1:
        free = np.random.default_rng(settings.seed).gamma(1, size=(data.n_sentences, n_free))
        free *= stretches(data, n_free) if settings.position_start else 1
        guess[:, n_seeded:] = free * ~guess.any(axis=1, keepdims=True)
    counts = settings.pi * data.count_words(guess / np.maximum(guess.sum(axis=1, keepdims=True), 1e-30))
    mixture = mixture_of(settings, first_terms(settings, text, counts), normalised(text.term_counts))
    return Guidance(counts=counts, marks=with_room(settings, text, marks, mixture), is_brief=n_free < 2)


def _from_sentence_labels(settings: StrTMPlusSettings, text: PlusPrepared, marks: Marks) -> Guidance:
    """A topic starts from its labelled sentences if it has any, and else from a guess of about the same weight."""
    data, lexicon = text.sample, text.lexicon
    if lexicon.n_topics == 1:
        raise InputError(
            f"every labelled sentence is {lexicon.labels[0]!r}, so all the others would be too; a second label is "
            "needed: add rows with a blank label, or `other`, for sentences that it does not fit"
        )
    given = data.given_topics / np.maximum(data.given_topics.sum(axis=1, keepdims=True), 1)
    counts, sizes = settings.pi * data.count_words(given), given.sum(axis=0)
    if (unseen := sizes == 0).any():
        guessed = normalised(_guessed_counts(settings, text, marks)[:, unseen] + 1e-12, axis=0)
        counts[:, unseen] = guessed * counts.sum() / np.count_nonzero(~unseen)
    # A share is known only to within its sampling error, and a seeded topic only by its marks.
    room = (SLACK * sizes + np.sqrt(sizes)) / sizes.sum()
    marked = (marks.observe(data) > 0).mean(axis=0)
    room[unseen] = np.where((marked > 0) & ~data.labels.any(axis=0), marked, 1)[unseen]
    return Guidance(counts=counts, marks=replace(marks, room=room, highest=marks.biases), is_brief=True)


def _from_few_sets(settings: StrTMPlusSettings, text: PlusPrepared, marks: Marks, fit_unnamed: FitUnnamed) -> Guidance:
    """Fits of two sizes are averaged, since either may cut the parts otherwise than the labels."""
    data, n_labels, counts = text.sample, len(text.lexicon.labels), _guessed_counts(settings, text, marks)
    marks = replace(marks, terms=np.maximum(marks.terms, MARK_BONUS * label_terms(text.lexicon)))
    is_labelled = data.labels.any(axis=1)
    others = np.random.default_rng(settings.seed).permutation(np.flatnonzero(~is_labelled))
    data = data.take(np.union1d(np.flatnonzero(is_labelled), others[:_UNNAMED_DOCUMENTS]))
    named, sets = marks.observe(data)[:, :n_labels] > 0, data.labels[:, :n_labels]
    sizes = max(8, n_labels), max(14, n_labels + 5)
    guesses = [
        guess_labels(fit_unnamed(data, size), data.document_starts, sets, named, settings.seed) for size in sizes
    ]
    guess = np.mean(guesses, axis=0)
    of_labels = data.count_words(normalised(guess**_SHARPNESS))
    counts[:, :n_labels] = of_labels * counts[:, :n_labels].sum() / of_labels.sum()

    # A doubtful sentence is likeliest to have the commonest label, so only that one has any slack.
    room, shares = np.ones(text.lexicon.n_topics), _shares_in_sets(sets, np.diff(data.document_starts))
    room[:n_labels] = shares * np.where(shares == shares.max(), SLACK, 1)
    marks = replace(marks, room=room, highest=marks.biases, lowest=_LOWEST_BIAS)
    return Guidance(counts=counts, marks=marks, is_brief=True, confidence=float(guess.max(axis=1).mean()))


def _shares_in_sets(sets: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(L,) a document gives one sentence to each of its labels, and shares out the rest as the labels are common."""
    is_labelled = sets.any(axis=1)
    sets, spare = sets[is_labelled] * 1.0, np.maximum(lengths - sets.sum(axis=1), 0)[is_labelled]
    shares = normalised(sets.sum(axis=0))
    for _ in range(20):
        shares = normalised(sets.sum(axis=0) + spare @ normalised(sets * shares))
    return shares


def _check_label_sets(text: PlusPrepared, sets: np.ndarray, n_needed: int) -> None:
    """Only a document that has one label without another can show which is which. Seed words can too."""
    labels = text.lexicon.labels
    unseeded = [k for k, label in enumerate(labels) if label not in text.lexicon.seed_words]
    held = sets[:, unseeded] * 1.0
    n_apart = held.T @ (1 - held) + (1 - held).T @ held + np.diag(np.full(len(unseeded), np.inf))
    is_common = held.sum(axis=0) > len(held) / 2
    if (alike := ((n_apart < n_needed) & is_common & is_common[:, None]).any(axis=1)).any():
        names = listing([labels[unseeded[k]] for k in np.flatnonzero(alike)])
        raise InputError(f"the label sets cannot tell {names} apart, since these nearly always go together; {_REMEDY}")
    if (alike := (n_apart == 0).any(axis=1)).any():
        names = listing([labels[unseeded[k]] for k in np.flatnonzero(alike)])
        log.warning("each of %s is in the same few documents as another, so they may be swapped; %s", names, _REMEDY)


def _guessed_counts(settings: StrTMPlusSettings, text: PlusPrepared, marks: Marks | None) -> np.ndarray:
    """(T, K) counts from a first guess at each sentence's topic."""
    data, lexicon, n_labels = text.sample, text.lexicon, len(text.lexicon.labels)
    seeded = np.isin(np.arange(lexicon.n_topics), [lexicon.named_topics.index(name) for name in lexicon.seed_words])
    contrasts = label_contrasts(data, n_labels)
    distinct = contrasts.sum(axis=0) > 0
    unguided = ~seeded
    unguided[:n_labels] &= ~distinct
    unguided[-1] &= not (settings.null_topic and n_labels)

    guess = np.random.default_rng(settings.seed).gamma(1, size=(data.n_sentences, lexicon.n_topics))
    if settings.position_start:
        guess[:, unguided] *= stretches(data, int(unguided.sum()))
    if marks is not None and seeded.any():
        guess[:, seeded] *= np.where(marks.observe(data)[:, seeded] > 0, 100, 0.001)
    guess *= constraints_of(settings, text.label_counts, data)[data.sentence_documents] != BARRED
    counts = settings.pi * data.count_words(normalised(guess))
    for k in np.flatnonzero(distinct & ~seeded[:n_labels] & settings.contrast_start):
        counts[:, k] = counts[:, k].sum() * normalised(contrasts[:, k])
    return counts
