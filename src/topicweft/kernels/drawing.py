"""What the Gibbs samplers share: random numbers, and drawing from unnormalised chances."""

import numpy as np

from topicweft.kernels.compiling import kernel
from topicweft.kernels.simd import (
    LANES,
    Lanes,
    count_up_to,
    lane,
    load,
    load_rest,
    running_sums,
    spread,
    store,
    without_lane,
)
from topicweft.kernels.vectors import IN_PLACE, f32, u64

Index = int | np.int64


@kernel(**IN_PLACE)
def uniform(seed: np.uint64, place: int) -> np.float32:
    """Number `place` of a SplitMix64 stream, in [0, 1). It needs no state."""
    bits = seed + u64(place) * u64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return f32(np.int32(bits >> u64(40))) * f32(2.0**-24)


@kernel(**IN_PLACE)
def draw(chances: np.ndarray, target: np.float32, likely: Index) -> Index:
    """The place on which `target`, uniform up to the sum of `chances`, falls. `likely` is tried first, and zeroed."""
    left = target - chances[likely]
    if left < 0:
        return likely
    chances[likely] = 0
    place = 0
    while place + 8 < len(chances):
        c = chances[place : place + 8]
        block = ((c[0] + c[1]) + (c[2] + c[3])) + ((c[4] + c[5]) + (c[6] + c[7]))
        if left < block:
            break
        left, place = left - block, place + 8
    rest = chances[place : min(place + 7, len(chances) - 1)]
    for i in range(len(rest)):
        left -= rest[i]
        place += int(left >= 0)
    return place


@kernel(**IN_PLACE)
def _chances(counts: np.ndarray, priors: Lanes, factors: np.ndarray, first: int) -> Lanes:
    return (load(counts, first) + priors) * load(factors, first)


@kernel(**IN_PLACE)
def redraw(
    counts: np.ndarray,
    prior: np.float32,
    factors: np.ndarray,
    old: Index,
    stay: np.float32,
    fraction: np.float32,
    sums: np.ndarray,
) -> Index:
    """Draw k with chance (counts[k] + prior) * factors[k], but `old` with chance `stay`. `fraction` is uniform.

    Most words keep their topic, and those cost one vector sum. The rest pick a lane, then search its running sums,
    for which `sums` is scratch space of LANES more than the counts.
    """
    priors, end, running = spread(prior), len(factors) & -LANES, spread(f32(0))
    for k in range(0, end, LANES):
        store(sums, k, running)
        running = running + without_lane(_chances(counts, priors, factors, k), old - k)
    store(sums, end, running)
    running = running + without_lane((load_rest(counts, end) + priors) * load_rest(factors, end), old - end)
    across = running_sums(running)
    left = fraction * (lane(across, LANES - 1) + stay) - stay
    if left < 0:
        return old
    new = chosen = min(count_up_to(across, left), LANES - 1)
    left -= lane(across, chosen - 1) if chosen else f32(0)
    for k in range(chosen + LANES, len(factors), LANES):
        new += LANES * int(sums[u64(k)] <= left)
    return min(new, len(factors) - 1)
