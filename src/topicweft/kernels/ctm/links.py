"""The Markov random field between a phrase and its own words: Eq. 2 and 4 of the PhraseCTM paper.

A link is a block of float32 `rows` (1 + words, K): the phrase's probability under each topic, then each word's. Its
`fields` are the terms that the equations add to lambda. Multiplying each row by the exponential of its field turns a
linked term into an ordinary one, so the same optimiser serves both.
"""

import math

import numpy as np

from topicweft.kernels.simd.compiling import in_place
from topicweft.kernels.simd.vectors import (
    add_scaled,
    dot,
    exp32,
    f32,
    fill,
    largest,
    set_product,
    set_scaled,
)

WORK_ROWS = 5  # scratch space is (WORK_ROWS, K)
_SEVERAL_MODES = 1.0  # below this kappa the updates are a contraction, so every start leads to the same place


@in_place()
def _respond(phi: np.ndarray, row: np.ndarray, shares: np.ndarray, tilt: np.ndarray) -> float:
    """Set phi in proportion to the product of the three, and return their sum."""
    total = f32(0)
    for k in range(len(phi)):
        phi[k] = row[k] * tilt[k] * shares[k]
        total += phi[k]
    for k in range(len(phi)):
        phi[k] *= f32(1) / total
    return total


@in_place()
def _set_field(field: np.ndarray, tilt: np.ndarray, strength: np.float32, phi: np.ndarray) -> None:
    """The field is shifted to peak at 0, which changes no responsibility and lets kappa be large."""
    top = largest(phi) if strength > 1 else f32(0)
    for k in range(len(phi)):
        field[k] = strength * (phi[k] - top)
        tilt[k] = exp32(field[k])


@in_place(inline="never")
def _update_words(
    phrase_phi: np.ndarray,
    rows: np.ndarray,
    shares: np.ndarray,
    strength: np.float32,
    fields: np.ndarray,
    work: np.ndarray,
) -> float:
    """Eq. 4. Leaves the sum of the words' responsibilities in work[0], and returns their part of the bound."""
    summed, tilt, phi = work[0], work[1], work[2]
    _set_field(fields[1], tilt, strength, phrase_phi)
    fill(summed, f32(0))
    value = 0.0
    for j in range(1, len(rows)):
        value += math.log(_respond(phi, rows[j], shares, tilt)) + strength * phrase_phi[0] - fields[1, 0]
        add_scaled(summed, f32(1), phi)
    return value


@in_place(inline="never")
def _sweep(
    phrase_phi: np.ndarray,
    rows: np.ndarray,
    shares: np.ndarray,
    strength: np.float32,
    weight: np.float32,
    fields: np.ndarray,
    work: np.ndarray,
) -> float:
    """Eq. 4, Eq. 2, and Eq. 4 again. Returns the link's part of the bound, up to a constant."""
    _update_words(phrase_phi, rows, shares, strength, fields, work)
    _set_field(fields[0], work[3], strength / weight, work[0])
    value = math.log(_respond(phrase_phi, rows[0], shares, work[3])) - dot(phrase_phi, fields[0])
    return weight * value + _update_words(phrase_phi, rows, shares, strength, fields, work)


@in_place()
def tilt_link(
    phrase_phi: np.ndarray,
    rows: np.ndarray,
    shares: np.ndarray,
    kappa: float,
    weight: np.float32,
    fields: np.ndarray,
    work: np.ndarray,
) -> None:
    """Update the link from its phrase's last responsibilities, and fold the two `fields` (phrase, words) into `rows`.

    `weight` is how many words the phrase counts as.
    """
    strength = f32(kappa / (len(rows) - 1))
    value = _sweep(phrase_phi, rows, shares, strength, weight, fields, work)
    if kappa > _SEVERAL_MODES:
        # A strong link would keep its first topic for ever, so also try the topics that suit all its terms at once.
        fresh = work[4]
        set_scaled(fresh, f32(1), shares)
        for j in range(len(rows)):
            set_product(work[0], f32(1) / dot(fresh, rows[j]), fresh, rows[j])
            set_scaled(fresh, f32(1), work[0])
        if _sweep(fresh, rows, shares, strength, weight, fields, work) > value:
            set_scaled(phrase_phi, f32(1), fresh)
        else:
            _sweep(phrase_phi, rows, shares, strength, weight, fields, work)
    for j in range(len(rows)):
        row, tilt = rows[j], work[1] if j else work[3]
        for k in range(len(row)):
            row[k] *= tilt[k]


@in_place()
def link_correction(
    phrase_phi: np.ndarray,
    rows: np.ndarray,
    shares: np.ndarray,
    kappa: float,
    weight: np.float32,
    fields: np.ndarray,
    work: np.ndarray,
) -> float:
    """What turns the bound of the tilted `rows` into the true one. Also sets `phrase_phi` for these `shares`.

    The potential is counted from full agreement, so it is never positive.
    """
    phi, n_words = work[0], len(rows) - 1
    set_product(phrase_phi, f32(1) / dot(rows[0], shares), rows[0], shares)
    value = -weight * dot(phrase_phi, fields[0]) - kappa
    for j in range(1, len(rows)):
        set_product(phi, f32(1) / dot(rows[j], shares), rows[j], shares)
        value += kappa / n_words * dot(phi, phrase_phi) - dot(phi, fields[1])
    return value
