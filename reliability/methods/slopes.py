"""Order statistics of the slopes between all pairs of points, without holding the slopes.

Sort the points by v - t u. Two of them change places as t passes the slope between them, so the
slopes between two values of t are the inversions between two orders. These can be counted and
sampled in n log n steps, and a sample narrows the range until its slopes are few enough to list
(Matousek 1991). Chance decides only how long that takes.
"""

import math
from dataclasses import dataclass

import numpy as np

from reliability.agreement.inversions import inversions, places
from reliability.arrays import Floats, Integers

_FEWEST_LISTED = 6_000
_SAME_SLOPE = 1e-11  # relative; slopes this close are one tie


@dataclass(frozen=True)
class _Cut:
    slope: float
    order: Integers
    below: int  # the number of smaller slopes


@dataclass(frozen=True)
class _Span:
    """The pairs between two cuts, or a sample if there are too many, sorted by slope."""

    low: _Cut
    high: _Cut
    pairs: Integers
    slopes: Floats

    @property
    def ranks(self) -> range:
        return range(self.low.below, self.high.below)

    def place(self, rank: int) -> int:
        return (rank - self.low.below) * len(self.slopes) // len(self.ranks)


class Slopes:
    """Of v on u. Two points with the same u have no slope."""

    def __init__(self, u: Floats, v: Floats) -> None:
        self._points = np.lexsort((v, u))
        self._u, self._v = (z[self._points] - np.median(z) for z in (u, v))
        # A sample of m narrows a range to 3 / sqrt(m) of it, so two of 2 n leave 2.25 n slopes.
        self._most_listed = max(3 * len(u), _FEWEST_LISTED)
        self._rng = np.random.default_rng(0)
        ties = np.unique(u, return_counts=True)[1]
        self.size = (len(u) ** 2 - int(ties @ ties)) // 2
        lowest = _Cut(-math.inf, np.arange(len(u)), 0)
        highest = _Cut(math.inf, np.argsort(-self._u, kind="stable"), self.size)
        self._spans = [self._between(lowest, highest)]

    def pair(self, rank: int) -> Integers:
        """The two points whose slope has `rank` others before it."""
        # A limit's rank is near the median's, so what was found for one serves the others.
        span = min((s for s in self._spans if rank in s.ranks), key=lambda s: len(s.ranks))
        while len(span.slopes) < len(span.ranks):
            low, high = span.low, span.high
            bracket = self._bracket(span.slopes, span.place(rank))
            cuts = [slope for slope in bracket if low.slope < slope < high.slope]
            if not cuts:  # all that is left is one tie
                break
            for cut in map(self._cut, cuts):
                if cut.below > rank:
                    high = cut
                    break
                low = cut
            span = self._between(low, high)
            self._spans.append(span)
        return self._points[span.pairs[span.place(rank)]]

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

    def _between(self, low: _Cut, high: _Cut) -> _Span:
        size = high.below - low.below
        if size > self._most_listed:
            drawn = np.sort(self._rng.integers(size, size=2 * self._most_listed // 3))
        else:
            drawn = np.arange(size)
        batches, passed = [np.empty((0, 2), int)], 0
        for later, earlier, starts, counts in inversions(places(low.order)[high.order]):
            ends = passed + np.cumsum(counts)
            wanted = drawn[slice(*np.searchsorted(drawn, [passed, ends[-1]]))]
            run = np.searchsorted(ends, wanted, side="right")
            partners = earlier[starts[run] + wanted - ends[run] + counts[run]]
            batches.append(np.column_stack([later[run], partners]))
            passed = ends[-1]
        pairs = low.order[np.concatenate(batches)]
        first, second = pairs.T
        slopes = (self._v[second] - self._v[first]) / (self._u[second] - self._u[first])
        order = np.argsort(slopes)
        return _Span(low, high, pairs[order], slopes[order])
