"""Take out signatures, templates and quotations that many documents repeat word for word."""

import logging
from collections import defaultdict
from itertools import count, pairwise

import numpy as np

from topicweft.ragged import offsets
from topicweft.text.tokens import Tokens, count_matrix

log = logging.getLogger(__name__)

_FEWEST_TOKENS = 4  # shorter sentences repeat by chance
_LARGEST_SHARE = 0.5  # past this, the repeated sentences are the corpus


def without_boilerplate(tokens: Tokens, min_documents: int | None, *, quiet: bool = False) -> Tokens:
    """Empty all but the first copy of each sentence that is in `min_documents` or more. Case and marks are ignored."""
    if min_documents is None or not len(tokens.ids):
        return tokens
    numbers: dict[bytes, int] = defaultdict(count().__next__)
    text, bounds = tokens.ids.tobytes(), (tokens.sentence_starts * tokens.ids.itemsize).tolist()
    wordings = np.array([numbers[text[start:end]] for start, end in pairwise(bounds)])
    spread = np.bincount(count_matrix(wordings, tokens.document_starts, len(numbers)).indices)
    lengths = np.diff(tokens.sentence_starts)
    dropped = (spread[wordings] >= min_documents) & (lengths >= _FEWEST_TOKENS)
    dropped[np.unique(wordings, return_index=True)[1]] = False
    share = lengths[dropped].sum() / len(tokens.ids)
    if quiet:
        return tokens if share > _LARGEST_SHARE else keep_sentences(tokens, ~dropped)
    if share > _LARGEST_SHARE:
        log.warning("%.0f%% of the text is repeated sentences: too much to be boilerplate, so it is kept", 100 * share)
        return tokens
    if share:
        log.info("left out %d copies of repeated sentences, %.1f%% of the text", dropped.sum(), 100 * share)
    return keep_sentences(tokens, ~dropped)


def keep_sentences(tokens: Tokens, kept: np.ndarray) -> Tokens:
    """The same documents, with the sentences where `kept` (S,) is false left empty."""
    lengths = np.diff(tokens.sentence_starts)
    stays = np.repeat(kept, lengths)
    starts = offsets(lengths * kept)
    return Tokens(
        tokens.types, tokens.ids[stays], tokens.case[stays], tokens.joined[stays], starts, tokens.document_starts
    )
