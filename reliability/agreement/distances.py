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

    @property
    def widest(self) -> float:
        return float(self.between(np.array(0), np.array(len(self.positions) - 1)))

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
        if self.metric == "linear":  # each step is crossed by the ratings that lie beyond it
            steps, lower, higher = np.diff(self.positions), shares[:-1], shares[:0:-1]
            down = np.cumsum(steps * np.cumsum(lower))
            up = np.cumsum(steps[::-1] * np.cumsum(higher))[::-1]
            return np.append(0, down) + np.append(up, 0)
        codes = np.arange(len(shares))
        blocks = np.array_split(codes, 1 + len(codes) ** 2 // _BLOCK_CELLS)
        return np.concatenate([self.between(block[:, None], codes) @ shares for block in blocks])

    def to_group(self, groups: Grouping, codes: Integers) -> Floats:
        """For each rating, the sum of its distances from the ratings of its group."""
        sizes = groups.counts[groups.codes]
        if self.metric == "quadratic":
            squares = groups.centred(self._offsets(groups, codes)) ** 2
            return sizes * squares + groups.sums(squares)[groups.codes]
        cells = groups.cross(Grouping(codes, len(self.positions)))
        counts = cells.counts.astype(float)
        if self.metric == "nominal":
            return sizes - counts[cells.codes]
        sums = self._linear_sums if self.metric == "linear" else self._pairwise_sums
        return sums(cells.parents(groups), codes[cells.representatives], counts)[cells.codes]

    def _offsets(self, groups: Grouping, codes: Integers) -> Floats:
        """Taking off one of the group's own values keeps exact agreement exactly zero."""
        values = self.positions[codes]
        return values - values[groups.representatives][groups.codes]

    def _linear_sums(self, owners: Grouping, categories: Integers, counts: Floats) -> Floats:
        """A group's cells are adjacent and rise, so running totals part lower from higher."""
        values, starts = self._offsets(owners, categories), np.cumsum(owners.counts) - owners.counts

        def lower_less_higher(terms: Floats) -> Floats:
            before = np.append(0, np.cumsum(terms)[:-1])
            return 2 * (before - before[starts][owners.codes]) - owners.sums(terms)[owners.codes]

        return values * lower_less_higher(counts) - lower_less_higher(counts * values)

    def _pairwise_sums(self, owners: Grouping, categories: Integers, counts: Floats) -> Floats:
        """A group's cells are adjacent, so its pairs are found lag by lag."""
        ends, first = np.cumsum(owners.counts)[owners.codes], np.arange(len(counts))
        sums = np.zeros(len(counts))
        for lag in range(1, owners.counts.max()):
            first = first[first + lag < ends[first]]
            apart = self.between(categories[first], categories[first + lag])
            sums[first] += counts[first + lag] * apart
            sums[first + lag] += counts[first] * apart
        return sums

    def likeliest_confusion(self, shares: Floats) -> tuple[int, int, float]:
        """The commonest category, its nearest neighbour in use, and their distance."""
        # Measurements are all equally common, and the central one is the most typical of them.
        off_centre = np.abs(np.cumsum(shares) - shares / 2 - 0.5)
        order = np.lexsort((off_centre, -shares))
        if np.count_nonzero(shares) > 1:
            order = order[: np.count_nonzero(shares)]
        apart = self.between(order[:1], order[1:])
        return order[0], order[1 + apart.argmin()], apart.min()
