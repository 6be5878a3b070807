"""Compare curves of quality against time."""

from collections.abc import Sequence
from typing import NamedTuple

NEAR = 0.05  # in log likelihood per word, so 5% in perplexity


class Point(NamedTuple):
    seconds: float
    score: float


class Curve(NamedTuple):
    points: Sequence[Point]
    converged: bool

    @property
    def target(self) -> float:
        """The final score, or the best if time ran out."""
        return max(self.points).score if self.converged else max(point.score for point in self.points)

    def seconds_to(self, score: float) -> float | None:
        return min((point.seconds for point in self.points if point.score >= score), default=None)


def race(peer: Curve, ours: Curve) -> dict[str, float | None]:
    """When each first comes near the peer's target. A peer spends most of its time on its last small gains."""
    theirs, own = peer.seconds_to(peer.target - NEAR), ours.seconds_to(peer.target - NEAR)
    return {"target": peer.target, "peer_seconds": theirs, "our_seconds": own, "ratio": theirs and own and theirs / own}
