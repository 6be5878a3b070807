"""Topics from seed words alone. A seeded topic learns only from the sentences that its seeds mark.

What it may take beyond those depends on three findings. Where the seeds come in an order and a topic has its own place
in it, the topic is a part, which has many sentences without a seed. Where its other words point to it firmly, it can be
followed by them. And where those words are seldom seen without a seed, the seeds have found nearly all of it.
"""

import logging
from dataclasses import replace

import numpy as np

from topicweft.errors import listing
from topicweft.models.sentence_labels import OTHER, label_key
from topicweft.models.structure.chain import normalised
from topicweft.models.structure.emissions import DocumentMixture
from topicweft.models.structure.encoding import Encoded
from topicweft.models.structure.lexicon import Lexicon
from topicweft.models.structure.plus_model import MARK_BONUS
from topicweft.models.structure.plus_preparing import PlusPrepared, is_content
from topicweft.models.structure.plus_settings import StrTMPlusSettings
from topicweft.models.structure.steering import Marks
from topicweft.models.structure.zones import ZONES, zones_of
from topicweft.text.inflections import stems_of
from topicweft.text.vectors import load_encoder

log = logging.getLogger(__name__)

DOUBT = 0.2  # nothing checks the seeds, and answers from them hold about four fifths as often as the model believes

_HINT = 0.5  # the weight of a word that only hints at a topic, beside a seed's
_SEED_ODDS = 5.0  # that a marked sentence has the topic
_RAREST_SHARE = 1e-3
_REACH = 1.3  # a topic's share over that of its marked sentences, in text without order
_REACH_PER_NAT, _LIFT_PER_NAT = 6, 3.5  # what order adds to the log of that, and to the topic's log emission
_FIRM = 1.5  # a log likelihood ratio
_ZONE_PRIOR = 20  # sentences
_NEAR_DEVIATIONS = 2.3  # above the mean likeness to a description
_NEAR_WAY = 0.7  # or so much of the way to the nearest sentences, since a large topic widens the deviation
_LEAST_DESCRIBED = 0.02  # of the sentences


def seed_marks(settings: StrTMPlusSettings, text: PlusPrepared) -> Marks:
    """Each seed adds MARK_BONUS, each hint half of that, and no topic is held back."""
    lexicon = text.lexicon
    seeds = lexicon.seeds()
    hints = (lexicon.seeds(with_hints=True) | _relatives(lexicon, seeds)) & ~seeds.any(axis=0)
    terms = np.ascontiguousarray(MARK_BONUS * (seeds + _HINT * hints).T)
    return Marks(terms, np.zeros(lexicon.n_topics), _descriptions(settings, text))


def with_room(settings: StrTMPlusSettings, text: PlusPrepared, marks: Marks, mixture: DocumentMixture) -> Marks:
    """For a fit without labels: how much a mark counts, and how far each topic may go beyond its marks."""
    data, n_seeded = text.sample, len(text.lexicon.seed_words)
    scores = marks.observe(data)[:, :n_seeded]
    is_marked, shares = scores > 0, scores / np.maximum(scores.sum(axis=1, keepdims=True), 1e-9)
    evidence = settings.emission_weight * _other_evidence(data, mixture, is_marked, shares)

    # Half of a topic's marked sentences reach their median, and so would half of its unmarked ones.
    medians = np.array([np.median(evidence[own, k]) if own.any() else np.inf for k, own in enumerate(is_marked.T)])
    most = 2 * ((evidence >= medians) & ~is_marked).mean(axis=0)
    firm = 2 * ((evidence > _FIRM) & ~is_marked.any(axis=1, keepdims=True)).mean(axis=0) * (medians > _FIRM)
    # A set wording, such as a template's, has its place without being a part, so such topics weigh little here.
    order = _order_information(data, shares / (1 + np.maximum(medians, 0)) ** 2)
    order = np.minimum(order, 2 * _place_information(data, shares))
    beyond = (_REACH * np.exp(_REACH_PER_NAT * order) - 1) * shares.mean(axis=0)

    unseeded = (0, text.lexicon.n_topics - n_seeded)
    room = np.pad(np.minimum(most, np.maximum(firm, beyond)), unseeded, constant_values=1)
    room[[k for k, name in enumerate(text.lexicon.seed_words) if label_key(name) == OTHER]] = 1
    lift = np.pad(_LIFT_PER_NAT * order, unseeded)
    # The chain is against a rare topic, so its seeds must count for more.
    scale = np.pad(np.log1p(_SEED_ODDS / np.maximum(is_marked.mean(axis=0), _RAREST_SHARE)) / MARK_BONUS, unseeded)
    described = marks.descriptions
    if described is not None:
        described = np.vstack([described[:-1], described[-1] * scale])
    return replace(marks, terms=marks.terms * scale, descriptions=described, biases=lift, room=room, highest=lift)


def _other_evidence(data: Encoded, mixture: DocumentMixture, is_marked: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """(S, seeded topics) log likelihood ratios against the background, from terms that also occur without a mark."""
    odds, evidence = mixture.observe(data), np.empty(shares.shape)
    occurs_unmarked = data.count_words(~is_marked * 1.0) > 0
    for k in range(shares.shape[1]):
        counted = np.column_stack([shares[:, k], np.zeros(len(shares))])
        pair = replace(mixture, terms=np.column_stack([mixture.terms[:, k], mixture.background]), momentum=0.0)
        pair = pair.updated(pair.statistics(data, odds, counted), 1)
        logs = pair.log_likelihoods(data, odds * occurs_unmarked[data.words, k], counted)
        evidence[:, k] = logs[:, 0] - logs[:, 1]
    return evidence


def _order_information(data: Encoded, weights: np.ndarray) -> float:
    """In nats, how much a marked sentence's place tells of its topic, when the sentence itself is left out."""
    rows = weights.sum(axis=1) > 0
    if not rows.any():
        return 0.0
    weights, zones = weights[rows][:, weights.sum(axis=0) > 0], zones_of(*data.places)[rows]
    overall = normalised(weights.sum(axis=0))
    in_zone = np.maximum((np.eye(ZONES)[zones].T @ weights)[zones] - weights, 0)
    return max(0.0, (weights * np.log(normalised(in_zone + _ZONE_PRIOR * overall) / overall)).sum() / weights.sum())


def _place_information(data: Encoded, weights: np.ndarray) -> np.ndarray:
    """For each topic, how far in nats its marked sentences' places are from all sentences', each left out in turn."""
    zones = zones_of(*data.places)
    usual = normalised(np.bincount(zones, minlength=ZONES) + 1e-9)[zones, None]
    in_zone, totals = np.maximum((np.eye(ZONES)[zones].T @ weights)[zones] - weights, 0), weights.sum(axis=0)
    chances = (in_zone + _ZONE_PRIOR * usual) / (totals - weights + _ZONE_PRIOR)
    return np.maximum((weights * np.log(chances / usual)).sum(axis=0), 0) / np.maximum(totals, 1e-9)


def _relatives(lexicon: Lexicon, seeds: np.ndarray) -> np.ndarray:
    """(K, T) bool: the content words that have the stem of a topic's seed, or of its name if that is one word."""
    language, found = lexicon.tokenizer.languages[0], np.zeros_like(seeds)
    stems = np.array(stems_of(lexicon.vocabulary, language), dtype=object)
    for name in lexicon.seed_words:
        k, words = lexicon.named_topics.index(name), lexicon.tokenizer.words(name.replace("_", " "))
        own = {*stems[seeds[k, : len(stems)]], *stems_of(words if len(words) == 1 else [], language)}
        found[k, : len(stems)] = [stem in own for stem in stems]
    return found & is_content(lexicon)


def _descriptions(settings: StrTMPlusSettings, text: PlusPrepared) -> np.ndarray | None:
    """As `Marks` holds them, for the seeds that were not looked up as words. They mark the sentences most like them."""
    lexicon, vectors = text.lexicon, text.sample.vectors
    described = {
        name: [one for one in own if one not in lexicon.seed_words[name]] for name, own in settings.seeds.items()
    }
    if lexicon.encoder is None or vectors is None or not any(described.values()):
        return None
    if absent := [name for name, words in lexicon.seed_words.items() if not words]:
        log.info("no seed word of %s is in the text, so the encoder finds the nearest sentences", listing(absent))
    encoder, centre = load_encoder(*lexicon.encoder), vectors.mean(axis=0)
    table = np.zeros((vectors.shape[1] + 2, lexicon.n_topics))
    for name, entries in described.items():
        if entries:
            direction = encoder.encode(entries).mean(axis=0) - centre
            likeness = vectors @ direction
            nearest, enough = np.quantile(likeness, [0.999, 1 - _LEAST_DESCRIBED])
            above = min(_NEAR_DEVIATIONS * likeness.std(), _NEAR_WAY * (nearest - likeness.mean()))
            least = min(likeness.mean() + above, enough)
            table[:, lexicon.named_topics.index(name)] = *direction, least, MARK_BONUS
    return table
