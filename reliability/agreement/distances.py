"""How far apart two categories are, and sums of that over many pairs of ratings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping

Metric = Literal["nominal", "linear", "quadratic", "ratio"]

_BLOCK_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Distances:
    """Categories are codes into `positions`, which rise."""

    metric: Metric
    positions: Floats

    def between(self, first: Integers, second: Integers) -> Floats:
        if self.metric == "nominal":
            return np.not_equal(first, second).astype(float)
        a, b = self.positions[first], self.positions[second]
        if self.metric == "ratio":
            return ((a - b) / np.maximum(a + b, np.finfo(float).tiny)) ** 2
        return np.abs(a - b) if self.metric == "linear" else (a - b) ** 2

    def matrix(self) -> Floats:
        codes = np.arange(len(self.positions))
        return self.between(codes[:, None], codes)

    def from_chance(self, shares: Floats) -> Floats:
        """Each category's mean distance from a rating drawn with these shares."""
        if self.metric == "nominal":
            return 1 - shares
        if self.metric == "quadratic":
            squares = (self.positions - shares @ self.positions) ** 2
            return squares + shares @ squares
        codes = np.arange(len(shares))
        blocks = np.array_split(codes, 1 + len(codes) ** 2 // _BLOCK_CELLS)
        return np.concatenate([self.between(block[:, None], codes) @ shares for block in blocks])

    def within(self, subjects: Grouping, codes: Integers) -> Floats:
        """For each subject, the sum over every ordered pair of its ratings."""
        if self.metric == "quadratic":
            values = self.positions[codes]
            # Taking off one of the subject's own values keeps exact agreement exactly zero.
            values = values - values[subjects.representatives][subjects.codes]
            return 2 * subjects.counts * subjects.sums(subjects.centred(values) ** 2)
        cells = subjects.cross(Grouping(codes, len(self.positions)))
        owners, counts = cells.parents(subjects), cells.counts.astype(float)
        if self.metric == "nominal":
            return subjects.counts**2.0 - owners.sums(counts**2)
        categories, sums = codes[cells.representatives], np.zeros(cells.size)
        # A subject's cells are adjacent, so its pairs are found lag by lag.
        ends, first = np.cumsum(owners.counts)[owners.codes], np.arange(cells.size)
        for lag in range(1, owners.counts.max()):
            first = first[first + lag < ends[first]]
            apart = self.between(categories[first], categories[first + lag])
            sums[first] += counts[first] * counts[first + lag] * apart
        return 2 * owners.sums(sums)

    def likeliest_confusion(self, shares: Floats) -> tuple[int, int, float]:
        """The commonest category, its nearest neighbour in use, and their distance."""
        # Measurements are all equally common, and the central one is the most typical of them.
        off_centre = np.abs(np.cumsum(shares) - shares / 2 - 0.5)
        order = np.lexsort((off_centre, -shares))[: np.count_nonzero(shares)]
        apart = self.between(order[:1], order[1:])
        return order[0], order[1 + apart.argmin()], apart.min()
