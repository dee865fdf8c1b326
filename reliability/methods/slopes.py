"""Order statistics of the slopes between all pairs of points, without holding the slopes.

Sort the points by v - t u. Two of them change places as t passes the slope between them, so the
slopes between two values of t are the inversions between two orders. These can be counted and
sampled in n log n steps, and a sample narrows the range until its slopes are few enough to list
(Matousek 1991). Chance decides only how long that takes.
"""

import math
from dataclasses import dataclass

import numpy as np

from reliability.agreement.inversions import discordant, inversions, places
from reliability.arrays import Floats, Integers

_FEWEST_LISTED = 20_000
_SAME_SLOPE = 1e-11  # relative; slopes this close are one tie


@dataclass(frozen=True)
class _Cut:
    slope: float
    order: Integers
    below: int  # the number of smaller slopes


class Slopes:
    """Of v on u. Two points with the same u have no slope."""

    def __init__(self, u: Floats, v: Floats) -> None:
        self._points = np.lexsort((v, u))
        self._u, self._v = (z[self._points] - np.median(z) for z in (u, v))
        self._budget = max(2 * len(u), _FEWEST_LISTED)
        self._rng = np.random.default_rng(0)
        self._listed: dict[range, Integers] = {}
        ties = np.unique(u, return_counts=True)[1]
        self.size = (len(u) ** 2 - int(ties @ ties)) // 2
        self._ends = (
            _Cut(-math.inf, np.arange(len(u)), 0),
            _Cut(math.inf, np.argsort(-self._u, kind="stable"), self.size),
        )
        self._first_sample = self._between(*self._ends)

    def pair(self, rank: int) -> Integers:
        """The two points whose slope has `rank` others before it."""
        for ranks, pairs in self._listed.items():
            if rank in ranks:
                return self._points[pairs[rank - ranks.start]]
        (low, high), (pairs, slopes) = self._ends, self._first_sample
        while high.below - low.below > self._budget:
            place = (rank - low.below) * len(slopes) // (high.below - low.below)
            cuts = [t for t in self._bracket(slopes, place) if low.slope < t < high.slope]
            if not cuts:  # all that is left is one tie
                self._listed[range(low.below, high.below)] = np.broadcast_to(
                    pairs[place], (high.below - low.below, 2)
                )
                return self._points[pairs[place]]
            for cut in map(self._cut, cuts):
                if cut.below > rank:
                    high = cut
                    break
                low = cut
            pairs, slopes = self._between(low, high)
        self._listed[range(low.below, high.below)] = pairs
        return self._points[pairs[rank - low.below]]

    def _bracket(self, sample: Floats, place: int) -> tuple[float, float]:
        """Three SEs either side of the place or, if ties fill that range, the place's own tie."""
        margin = math.ceil(1.5 * math.sqrt(len(sample)))
        low, high = sample[np.clip([place - margin, place + margin], 0, len(sample) - 1)]
        gap = _SAME_SLOPE * (abs(sample[place]) + self._v.std() / self._u.std() or 1)
        if np.mean((sample >= low - gap) & (sample <= high + gap)) > 0.5:
            low = high = sample[place]
        return low - gap, high + gap

    def _cut(self, slope: float) -> _Cut:
        order = np.argsort(self._v - slope * self._u, kind="stable")
        return _Cut(slope, order, sum(int(counts.sum()) for *_, counts in inversions(order)))

    def _between(self, low: _Cut, high: _Cut) -> tuple[Integers, Floats]:
        """The pairs between two cuts, or a sample if there are too many, sorted by slope."""
        size = high.below - low.below
        drawn = (
            np.sort(self._rng.integers(size, size=self._budget)) if size > self._budget else None
        )
        batches, passed = [np.empty((0, 2), int)], 0
        for later, earlier, starts, counts in inversions(places(low.order)[high.order]):
            ends = np.cumsum(counts)
            total = int(counts.sum())
            if drawn is None:
                wanted = np.arange(total)
            else:
                wanted = drawn[slice(*np.searchsorted(drawn, [passed, passed + total]))] - passed
            run = np.searchsorted(ends, wanted, side="right")
            batches.append(np.c_[later[run], earlier[starts[run] + wanted - (ends - counts)[run]]])
            passed += total
        pairs = low.order[np.concatenate(batches)]
        first, second = pairs.T
        slopes = (self._v[second] - self._v[first]) / (self._u[second] - self._u[first])
        order = np.argsort(slopes)
        return pairs[order], slopes[order]


def kendall_scores(u: Floats, v: Floats) -> Floats:
    """For each point, the number of others that it is concordant with, less the discordant."""
    return (discordant(u, -v) - discordant(u, v)).astype(float)
